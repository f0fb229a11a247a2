// A regression with heavy tails and a spread that varies.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  vector[N] wage;
}
parameters {
  real a, a_spread;
  vector[K] b, b_spread;
  real<lower=1> nu;
}
model {
  a ~ normal(0, 5);
  a_spread ~ normal(0, 2);
  b ~ normal(0, 2);
  b_spread ~ normal(0, 1);
  nu ~ gamma(2, 0.1);
  wage ~ student_t(nu, a + X * b, exp(a_spread + X * b_spread));
}
