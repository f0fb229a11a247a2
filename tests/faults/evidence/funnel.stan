// A funnel. The likelihood is constant, so the log evidence is that of y.
data { real y; }
parameters { real v; vector[5] z; }
model { v ~ normal(0, 3); z ~ normal(0, exp(v / 2)); y ~ normal(0, 1); }
