data {
  int N;
  vector[N] y;
}
parameters {
  real mu;
}
model {
  if (mu < 0) reject("mu is negative");
  mu ~ normal(0, 1);
  y ~ normal(mu, 3);
}
