// Logistic regression under the plain horseshoe (Carvalho, Polson and Scott, 2010). Textbook style, centred.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  array[N] int<lower=0, upper=1> y;
}
parameters {
  real alpha;
  vector[K] beta;
  vector<lower=0>[K] lambda;
  real<lower=0> tau;
}
model {
  alpha ~ normal(0, 2);
  tau ~ cauchy(0, 0.1);
  lambda ~ cauchy(0, 1);
  beta ~ normal(0, tau * lambda);
  y ~ bernoulli_logit(alpha + X * beta);
}
