// A parabola. The likelihood is constant, so the log evidence is that of y.
data { real y; }
parameters { real x; real z; }
model { x ~ normal(0, 1); z ~ normal(x ^ 2, 0.3); y ~ normal(0, 1); }
