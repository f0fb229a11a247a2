// A saturating response to a dose, with a maximum and a half-way dose for each patient.
data {
  int<lower=1> N, J;
  array[N] int<lower=1, upper=J> group;
  vector<lower=0>[N] dose, response;
}
parameters {
  real log_top, log_half;
  vector[J] z_top, z_half;
  real<lower=0> baseline, hill, tau_top, tau_half, sigma;
}
model {
  vector[J] top = exp(log_top + tau_top * z_top);
  vector[J] half = exp(log_half + tau_half * z_half);
  vector[N] expected;
  for (n in 1:N) expected[n] = baseline + top[group[n]] / (1 + pow(half[group[n]] / dose[n], hill));
  log_top ~ normal(2, 1);
  log_half ~ normal(0, 1);
  z_top ~ std_normal();
  z_half ~ std_normal();
  baseline ~ lognormal(0, 1);
  hill ~ lognormal(0, 0.5);
  tau_top ~ normal(0, 1);
  tau_half ~ normal(0, 1);
  sigma ~ normal(0, 1);
  response ~ lognormal(log(expected), sigma);
}
