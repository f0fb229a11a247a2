data {
  int N;
  vector[N] y;
}
parameters {
  real mu;
}
transformed parameters {
  real<lower=0> twice = 2 * mu;
}
model {
  mu ~ normal(0, 1);
  y ~ normal(twice, 3);
}
