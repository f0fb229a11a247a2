// A hurdle model: whether a person sees a doctor at all, and then how often.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  array[N] int<lower=0> consultations;
}
parameters {
  real a, a_any;
  vector[K] b, b_any;
  real<lower=0> phi;
}
model {
  vector[N] mu = exp(a + X * b);
  vector[N] theta = inv_logit(a_any + X * b_any);
  a ~ normal(0, 3);
  a_any ~ normal(0, 2);
  b ~ normal(0, 1);
  b_any ~ normal(0, 1);
  phi ~ gamma(2, 0.5);
  for (n in 1:N) {
    (consultations[n] > 0) ~ bernoulli(theta[n]);
    if (consultations[n] > 0) consultations[n] ~ neg_binomial_2(mu[n], phi) T[1, ];
  }
}
