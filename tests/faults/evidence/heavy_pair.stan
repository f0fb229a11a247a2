// Heavy tails along a diagonal. The likelihood is constant, so the log evidence is that of y.
data { real y; }
parameters { real x; real z; }
model { x ~ student_t(2, 0, 1); z ~ normal(x, 0.3); y ~ normal(0, 1); }
