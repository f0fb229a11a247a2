// Returns whose log variance is an autoregression. Textbook style, written by its shocks.
data {
  int<lower=2> T;
  vector[T] y;
}
parameters {
  real mu;
  real<lower=-1, upper=1> phi;
  real<lower=0> sigma;
  vector[T] shock;
}
transformed parameters {
  vector[T] h;
  h[1] = mu + sigma * shock[1] / sqrt(1 - square(phi));
  for (t in 2:T) {
    h[t] = mu + phi * (h[t - 1] - mu) + sigma * shock[t];
  }
}
model {
  mu ~ normal(0, 5);
  sigma ~ normal(0, 1);
  shock ~ std_normal();
  y ~ normal(0, exp(h / 2));
}
