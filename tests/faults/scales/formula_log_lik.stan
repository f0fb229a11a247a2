data { int N; vector[N] x; vector[N] y; }
parameters { real a; real b; real<lower=0> sigma; }
model {
  a ~ normal(0, 2); b ~ normal(0, 2); sigma ~ exponential(1);
  y ~ normal(a + b * x, sigma);
}
generated quantities {
  vector[N] log_lik = -0.5 * square((y - a - b * x) / sigma) - log(sigma * sqrt(2 * pi()));
}
