// Ratings from 1 to 5, with an intercept for each rater.
data {
  int<lower=1> N, K, J;
  matrix[N, K] X;
  array[N] int<lower=1, upper=J> group;
  array[N] int<lower=1, upper=5> rating;
}
parameters {
  ordered[4] cuts;
  vector[K] b;
  vector[J] z;
  real<lower=0> tau;
}
model {
  cuts ~ normal(0, 3);
  b ~ normal(0, 1);
  z ~ std_normal();
  tau ~ exponential(1);
  rating ~ ordered_logistic(X * b + tau * z[group], cuts);
}
