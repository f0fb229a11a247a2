// y ~ s(x1) + s(x2) + s(x3), each a line and a penalised basis. Generated style, non-centred.
data {
  int<lower=1> N, M;
  vector[N] y;
  matrix[N, 3] lines;
  matrix[N, M] basis_1, basis_2, basis_3;
  int skip_likelihood;
}
parameters {
  real level;
  vector[3] slopes;
  vector[M] z_1, z_2, z_3;
  vector<lower=0>[1] wiggle_1, wiggle_2, wiggle_3;
  real<lower=0> sigma;
}
transformed parameters {
  vector[M] weights_1 = wiggle_1[1] * z_1;
  vector[M] weights_2 = wiggle_2[1] * z_2;
  vector[M] weights_3 = wiggle_3[1] * z_3;
  real log_prior = student_t_lpdf(level | 3, 5, 2.5);
  log_prior += student_t_lpdf(wiggle_1 | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
  log_prior += student_t_lpdf(wiggle_2 | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
  log_prior += student_t_lpdf(wiggle_3 | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
  log_prior += student_t_lpdf(sigma | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
}
model {
  if (!skip_likelihood) {
    vector[N] eta = rep_vector(0, N);
    eta += level + lines * slopes + basis_1 * weights_1 + basis_2 * weights_2 + basis_3 * weights_3;
    target += normal_lpdf(y | eta, sigma);
  }
  target += log_prior;
  target += std_normal_lpdf(z_1);
  target += std_normal_lpdf(z_2);
  target += std_normal_lpdf(z_3);
}
