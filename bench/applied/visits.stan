// Overdispersed counts with an exposure, and an intercept for each clinic.
data {
  int<lower=1> N, K, J;
  matrix[N, K] X;
  array[N] int<lower=1, upper=J> group;
  vector<lower=0>[N] exposure;
  array[N] int<lower=0> visits;
}
transformed data {
  vector[N] log_exposure = log(exposure);
}
parameters {
  real a;
  vector[K] b;
  vector[J] z;
  real<lower=0> tau, phi;
}
model {
  a ~ normal(0, 3);
  b ~ normal(0, 1);
  z ~ std_normal();
  tau ~ exponential(1);
  phi ~ gamma(2, 0.2);
  visits ~ neg_binomial_2_log_glm(X, log_exposure + a + tau * z[group], b, phi);
}
