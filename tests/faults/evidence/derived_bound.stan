data { real y; }
parameters { real s; }
transformed parameters { real<lower=0> t = s; }
model { s ~ normal(0.5, 1); y ~ normal(0, abs(t)); }
