// The chance of a success, from N trials. The introductions of Stan's clients look for a model of this name.
data {
  int<lower=0> N;
  array[N] int<lower=0, upper=1> y; // 1 for a success
}
parameters {
  real<lower=0, upper=1> theta; // flat on this range
}
model {
  y ~ bernoulli(theta);
}
