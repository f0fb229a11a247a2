data { real y; }
parameters { real s; }
model { if (s < 0) reject("negative"); s ~ normal(0.5, 1); y ~ normal(0, abs(s)); }
