// Each part makes a stored draw hard to compute again.
parameters {
  unit_vector[3] direction;
  real<lower=0, upper=1> edge;
  simplex[3] shares;
}
model {
  direction[1] ~ normal(1, 1);
  edge ~ beta(0.02, 0.01);
  shares ~ dirichlet([0.1, 0.1, 2]');
}
generated quantities {
  real fixed = 2 * direction[1];
  array[200] int coins;
  for (i in 1:200) coins[i] = bernoulli_rng(0.5);
}
