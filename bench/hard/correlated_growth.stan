// A quadratic growth curve for each child, with correlated coefficients. Textbook style, centred.
data {
  int<lower=1> N, J, K;
  array[N] int<lower=1, upper=J> child;
  matrix[N, K] x;
  vector[N] y;
}
parameters {
  vector[K] mu;
  vector<lower=0>[K] tau;
  corr_matrix[K] Omega;
  array[J] vector[K] beta;
  real<lower=0> sigma;
}
model {
  vector[N] expected;
  mu ~ normal(0, 10);
  tau ~ cauchy(0, 2.5);
  Omega ~ lkj_corr(2);
  sigma ~ exponential(1);
  beta ~ multi_normal(mu, quad_form_diag(Omega, tau));
  for (n in 1:N) {
    expected[n] = x[n] * beta[child[n]];
  }
  y ~ normal(expected, sigma);
}
