// Exponential GARCH: the log variance responds to the size and the sign of the last return.
data {
  int<lower=2> T;
  vector[T] returns;
}
parameters {
  real mu, level, size_effect, sign_effect;
  real<lower=0, upper=1> persistence;
}
model {
  vector[T] h;
  h[1] = level;
  for (t in 2:T) {
    real z = (returns[t - 1] - mu) * exp(-0.5 * h[t - 1]);
    h[t] = level + persistence * (h[t - 1] - level) + size_effect * (abs(z) - sqrt(2 / pi())) + sign_effect * z;
  }
  mu ~ normal(0, 1);
  level ~ normal(0, 2);
  size_effect ~ normal(0, 0.5);
  sign_effect ~ normal(0, 0.5);
  persistence ~ beta(8, 2);
  returns ~ normal(mu, exp(0.5 * h));
}
