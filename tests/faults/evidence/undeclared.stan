data { real y; }
parameters { real s; }
model { s ~ normal(0.5, 1); y ~ normal(0, s); }
