// Von Bertalanffy growth, with a final length and a rate for each lake.
data {
  int<lower=1> N, J;
  array[N] int<lower=1, upper=J> group;
  vector<lower=0>[N] age, fish_length;
}
parameters {
  real mu_final, mu_rate;
  vector[J] log_final, log_rate;
  real<lower=0> head_start, tau_final, tau_rate, sigma;
}
model {
  mu_final ~ normal(4, 1);
  mu_rate ~ normal(-1, 1);
  head_start ~ normal(0, 1);
  tau_final ~ normal(0, 0.5);
  tau_rate ~ normal(0, 0.5);
  sigma ~ normal(0, 0.5);
  log_final ~ normal(mu_final, tau_final);
  log_rate ~ normal(mu_rate, tau_rate);
  fish_length ~ lognormal(log_final[group] + log1m_exp(-exp(log_rate[group]) .* (age + head_start)), sigma);
}
