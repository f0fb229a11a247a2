// Kriging in two dimensions, with the field integrated out. Textbook style.
data {
  int<lower=1> N;
  array[N] vector[2] site;
  vector[N] y;
}
parameters {
  real mu;
  real<lower=0> rho, alpha, sigma;
}
model {
  matrix[N, N] K = gp_exp_quad_cov(site, alpha, rho);
  for (n in 1:N) {
    K[n, n] += square(sigma);
  }
  mu ~ normal(0, 3);
  rho ~ inv_gamma(5, 5);
  alpha ~ normal(0, 2);
  sigma ~ std_normal();
  y ~ multi_normal_cholesky(rep_vector(mu, N), cholesky_decompose(K));
}
