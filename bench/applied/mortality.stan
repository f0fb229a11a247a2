// Gompertz proportional hazards by age, with delayed entry and censoring.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  vector<lower=0>[N] entry, exit_age;
  array[N] int<lower=0, upper=1> died;
}
parameters {
  real a;
  vector[K] b;
  real<lower=0> ageing;
}
model {
  vector[N] eta = a + X * b;
  a ~ normal(0, 3);
  b ~ normal(0, 1);
  ageing ~ lognormal(0, 1);
  for (n in 1:N) {
    if (died[n] == 1) target += eta[n] + ageing * exit_age[n];
    target += -exp(eta[n]) / ageing * (exp(ageing * exit_age[n]) - exp(ageing * entry[n]));
  }
}
