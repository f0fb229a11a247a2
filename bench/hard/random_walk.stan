// Daily counts whose log rate is a random walk. Textbook style, centred.
data {
  int<lower=2> T;
  array[T] int<lower=0> y;
}
parameters {
  vector[T] log_rate;
  real<lower=0> tau;
}
model {
  tau ~ normal(0, 0.5);
  log_rate[1] ~ normal(2, 2);
  for (t in 2:T) {
    log_rate[t] ~ normal(log_rate[t - 1], tau);
  }
  y ~ poisson_log(log_rate);
}
