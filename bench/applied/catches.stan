// Zero-inflated Poisson counts, with predictors for both parts.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  array[N] int<lower=0> caught;
}
parameters {
  real a, a_zero;
  vector[K] b, b_zero;
}
model {
  vector[N] log_rate = a + X * b;
  vector[N] zero = a_zero + X * b_zero;
  a ~ normal(0, 3);
  a_zero ~ normal(0, 2);
  b ~ normal(0, 1);
  b_zero ~ normal(0, 1);
  for (n in 1:N) {
    real counted = log1m_inv_logit(zero[n]) + poisson_log_lpmf(caught[n] | log_rate[n]);
    target += caught[n] == 0 ? log_sum_exp(log_inv_logit(zero[n]), counted) : counted;
  }
}
