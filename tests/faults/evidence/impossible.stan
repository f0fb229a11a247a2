data { real y; }
parameters { real<lower=0, upper=4> t; }
model { if (y < t) reject("too early"); y ~ exponential(1); }
