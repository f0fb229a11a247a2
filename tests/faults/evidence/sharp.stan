// A narrow exponential ridge. The likelihood is constant, so the log evidence is that of y.
data { real y; }
parameters { real x; real z; }
model { x ~ normal(0, 1.3); z ~ normal(exp(x), 0.3); y ~ normal(0, 1); }
