data { int N; vector[N] x; vector[N] y; }
parameters { real a; real b; real<lower=0> sigma; }
model {
  a ~ normal(0, 2); b ~ normal(0, 2); sigma ~ exponential(1);
  for (n in 1:N)
    target += log_mix(0.3, normal_lpdf(y[n] | a + b * x[n], sigma), normal_lpdf(y[n] | b * x[n] + a, sigma));
}
