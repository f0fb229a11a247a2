// Zero-inflated counts with exposures, summed in slices, and truncated claim sizes.
functions {
#include claims.stanfunctions
  real partial_lpmf(array[] int y, int start, int end, vector eta, vector zero, real phi) {
    real total = 0;
    for (i in 1:size(y)) total += inflated_lupmf(y[i] | eta[start + i - 1], zero[start:end][i], phi);
    return total;
  }
}
data {
  int N, K, J;
  matrix[N, K] X;
  vector[N] exposure;
  array[N] int y, region, people;
  vector[N] amount;
}
parameters {
  vector[K] beta;
  row_vector[2] gamma;
  real<lower=0> inv_phi, tau, spread;
  sum_to_zero_vector[J] z;
  real<lower=0> household;
  real centre;
}
transformed parameters {
  vector[J] effect = scaled_lp(z, tau);
}
model {
  vector[N] eta = log(exposure);
  eta += X * beta;
  eta += effect[region];
  target += reduce_sum(partial_lupmf, y, 1, eta, X[:, 1:2] * gamma', inv_square(inv_phi));
  beta ~ normal(0, 1);
  gamma ~ logistic(0, 1);
  {inv_phi, tau, spread} ~ exponential(1);
  household ~ gamma(2, 1);
  centre ~ cauchy(0, 2);
  for (n in people) n ~ poisson(household) T[1, 9];
  amount ~ lognormal(centre + 0.1 * effect[region], spread) T[0.2, 50];
}
generated quantities {
  int zeros = 0;
  for (n in 1:N) zeros += !inflated_rng(log(exposure[n]) + X[n] * beta, dot_product(X[n, :2], gamma), inv_square(inv_phi));
}
