data { int N; vector[N] x; vector[N] y; }
parameters { real a; real b; real<lower=0> sigma; }
model {
  a ~ normal(0, 2); b ~ normal(0, 2); sigma ~ exponential(1);
  for (n in 1:N)
    if (x[n] > 1) target += normal_lccdf(y[n] | a + b * x[n], sigma);
    else y[n] ~ normal(a + b * x[n], sigma);
}
