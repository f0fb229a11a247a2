// Proportions, with predictors for the mean and for the precision.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  vector<lower=0, upper=1>[N] cover;
}
parameters {
  real a, a_precision;
  vector[K] b, b_precision;
}
model {
  a ~ normal(0, 2);
  a_precision ~ normal(2, 2);
  b ~ normal(0, 1);
  b_precision ~ normal(0, 1);
  cover ~ beta_proportion(inv_logit(a + X * b), exp(a_precision + X * b_precision));
}
