// Two regressions in a mixture, whose weight depends on the predictors.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  vector[N] spending;
}
parameters {
  ordered[2] a;
  array[2] vector[K] b;
  real a_weight;
  vector[K] b_weight;
  vector<lower=0>[2] sigma;
}
model {
  a ~ normal(0, 5);
  for (k in 1:2) b[k] ~ normal(0, 1);
  a_weight ~ normal(0, 1);
  b_weight ~ normal(0, 1);
  sigma ~ lognormal(0, 0.5);
  for (n in 1:N)
    target += log_mix(inv_logit(a_weight + X[n] * b_weight),
                      normal_lpdf(spending[n] | a[1] + X[n] * b[1], sigma[1]),
                      normal_lpdf(spending[n] | a[2] + X[n] * b[2], sigma[2]));
}
