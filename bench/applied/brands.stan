// A choice among three brands by their price and quality, with a price sensitivity for each household.
data {
  int<lower=1> N, J;
  array[N] int<lower=1, upper=J> group;
  array[N] vector[3] price, quality;
  array[N] int<lower=1, upper=3> brand;
}
parameters {
  vector[2] appeal;
  real b_price, b_quality;
  vector[J] z;
  real<lower=0> tau;
}
model {
  vector[3] intercept = append_row(0, appeal);
  vector[J] sensitivity = b_price + tau * z;
  appeal ~ normal(0, 2);
  b_price ~ normal(0, 2);
  b_quality ~ normal(0, 2);
  z ~ std_normal();
  tau ~ normal(0, 1);
  for (n in 1:N) brand[n] ~ categorical_logit(intercept + sensitivity[group[n]] * price[n] + b_quality * quality[n]);
}
