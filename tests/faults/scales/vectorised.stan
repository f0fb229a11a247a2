data { int N; vector[N] x; vector[N] y; }
parameters { real a; real b; real<lower=0> sigma; }
model {
  a ~ normal(0, 2); b ~ normal(0, 2); sigma ~ exponential(1);
  log1p(y) ~ normal(a + b * x, sigma);
}
