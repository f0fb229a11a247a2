// Weibull survival times, some censored, with a frailty for each hospital.
data {
  int<lower=1> N, K, J;
  matrix[N, K] X;
  array[N] int<lower=1, upper=J> group;
  vector<lower=0>[N] time;
  array[N] int<lower=0, upper=1> died;
}
parameters {
  real a;
  vector[K] b;
  vector[J] z;
  real<lower=0> tau, shape;
}
model {
  vector[N] scale = exp(-(a + X * b + tau * z[group]) / shape);
  a ~ normal(0, 3);
  b ~ normal(0, 1);
  z ~ std_normal();
  tau ~ exponential(1);
  shape ~ gamma(2, 1);
  for (n in 1:N) {
    if (died[n]) target += weibull_lupdf(time[n] | shape, scale[n]);
    else target += weibull_lccdf(time[n] | shape, scale[n]);
  }
}
