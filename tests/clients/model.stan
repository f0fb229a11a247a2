data {
  int<lower=0> n;
  int<lower=0> y;
  array[3] int counts;
}
parameters {
  real<lower=0, upper=1> theta;
  simplex[3] shares;
  array[2] vector[3] b;
}
transformed parameters {
  real odds = theta / (1 - theta);
}
model {
  y ~ binomial(n, theta);
  counts ~ multinomial(shares);
  for (i in 1 : 2) {
    b[i] ~ normal(10 * i + [1, 2, 3]', 0.5);
  }
}
generated quantities {
  real twice = 2 * theta;
  int y_rep = binomial_rng(n, theta);
}
