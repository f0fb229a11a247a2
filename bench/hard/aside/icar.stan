// Prevalence by area, with an intrinsic autoregression between neighbours. Textbook style, centred.
data {
  int<lower=1> N, n_borders;
  array[n_borders] int<lower=1, upper=N> side_1, side_2;
  array[N] int<lower=0> tested, positive;
  vector[N] x;
}
parameters {
  real alpha, beta;
  real<lower=0> tau;
  vector[N] phi;
}
model {
  alpha ~ normal(0, 3);
  beta ~ normal(0, 1);
  tau ~ normal(0, 1);
  target += -(N - 1) * log(tau) - dot_self(phi[side_1] - phi[side_2]) / (2 * square(tau));
  mean(phi) ~ normal(0, 0.001);
  positive ~ binomial_logit(tested, alpha + beta * x + phi);
}
