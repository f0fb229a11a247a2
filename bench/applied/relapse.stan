// Log-logistic times to relapse, some censored, with an effect for each centre.
data {
  int<lower=1> N, K, J;
  matrix[N, K] X;
  array[N] int<lower=1, upper=J> group;
  vector<lower=0>[N] time;
  array[N] int<lower=0, upper=1> relapsed;
}
parameters {
  real a;
  vector[K] b;
  vector[J] centre;
  real<lower=0> tau, shape;
}
model {
  a ~ normal(0, 3);
  b ~ normal(0, 1);
  tau ~ normal(0, 1);
  shape ~ gamma(2, 1);
  centre ~ normal(0, tau);
  for (n in 1:N) {
    real median = exp(a + X[n] * b + centre[group[n]]);
    if (relapsed[n]) time[n] ~ loglogistic(median, shape);
    else target += -log1p(pow(time[n] / median, shape));
  }
}
