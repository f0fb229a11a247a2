// Poisson counts with an exposure, an effect for each district, and noise for each row.
data {
  int<lower=1> N, K, J;
  matrix[N, K] X;
  array[N] int<lower=1, upper=J> group;
  vector<lower=0>[N] traffic;
  array[N] int<lower=0> accidents;
}
parameters {
  real a;
  vector[K] b;
  vector[J] z;
  vector[N] noise;
  real<lower=0> tau, sigma;
}
model {
  a ~ normal(0, 3);
  b ~ normal(0, 1);
  z ~ std_normal();
  noise ~ std_normal();
  tau ~ normal(0, 1);
  sigma ~ normal(0, 1);
  accidents ~ poisson(traffic .* exp(a + X * b + tau * z[group] + sigma * noise));
}
