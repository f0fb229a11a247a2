data { int N; vector[N] x; vector[N] y; }
parameters { real a; real b; real<lower=0> sigma; }
model {
  a ~ normal(0, 2); b ~ normal(0, 2); sigma ~ exponential(1);
  for (n in 1:N) target += normal_lpdf(log1p(y[n]) | a + b * x[n], sigma) - log1p(y[n]);
}
