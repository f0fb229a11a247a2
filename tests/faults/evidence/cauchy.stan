// Heavy tails. The likelihood is constant, so the log evidence is that of y.
data { real y; }
parameters { vector[3] x; }
model { x ~ cauchy(0, 1); y ~ normal(0, 1); }
