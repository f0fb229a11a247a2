data { real y; }
parameters { real<lower=0> s; }
model { s ~ normal(0.5, 1); y ~ normal(0, s); }
