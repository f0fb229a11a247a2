// Returns whose log variance follows an autoregression.
data {
  int<lower=2> T;
  vector[T] returns;
}
parameters {
  real level;
  real<lower=0, upper=1> persistence;
  real<lower=0> sigma;
  vector[T] shock;
}
model {
  vector[T] h;
  h[1] = sigma * shock[1] / sqrt(1 - square(persistence));
  for (t in 2:T) h[t] = persistence * h[t - 1] + sigma * shock[t];
  level ~ normal(0, 3);
  persistence ~ beta(10, 2);
  sigma ~ normal(0, 1);
  shock ~ std_normal();
  returns ~ normal(0, exp((level + h) / 2));
}
