// Answers from 1 to 4, whose latent spread also depends on the predictors.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  array[N] int<lower=1, upper=4> answer;
}
parameters {
  ordered[3] cuts;
  vector[K] b, b_spread;
}
model {
  vector[N] location = X * b;
  vector[N] spread = exp(X * b_spread);
  cuts ~ normal(0, 3);
  b ~ normal(0, 1);
  b_spread ~ normal(0, 0.5);
  for (n in 1:N) answer[n] ~ ordered_logistic(location[n] / spread[n], cuts / spread[n]);
}
