// Nothing is factored densely for the density, though the matrix is saved with the draws.
// after: stage
// lacks: kernel
data { int N; array[N] real x; vector[N] y; }
parameters { real<lower=0> alpha, rho, sigma; }
transformed parameters {
  matrix[N, N] K = gp_matern32_cov(x, alpha, rho);
  for (n in 1:N) K[n, n] += square(sigma);
}
model { y ~ multi_normal(rep_vector(0, N), K); }
