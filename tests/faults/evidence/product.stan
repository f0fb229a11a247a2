// A saddle. The likelihood is constant, so the log evidence is that of y.
data { real y; }
parameters { real a; real b; real z; }
model { a ~ normal(0, 1); b ~ normal(0, 1); z ~ normal(a * b, 0.2); y ~ normal(0, 1); }
