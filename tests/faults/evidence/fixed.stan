data { real y; }
model { log(y) ~ normal(0, 1); }
