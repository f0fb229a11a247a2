// Three normal regressions, told apart by the order of their intercepts. Generated style.
data {
  int<lower=1> N, K;
  vector[N] y;
  matrix[N, K] X;
  vector[3] concentration;
  int skip_likelihood;
}
parameters {
  vector[K] b_1, b_2, b_3;
  real<lower=0> sigma_1, sigma_2, sigma_3;
  simplex[3] share;
  ordered[3] levels;
}
transformed parameters {
  real log_prior = dirichlet_lpdf(share | concentration) + student_t_lpdf(levels | 3, 1, 4);
  log_prior += normal_lpdf(b_1 | 0, 2) + normal_lpdf(b_2 | 0, 2) + normal_lpdf(b_3 | 0, 2);
  log_prior += student_t_lpdf(sigma_1 | 3, 0, 4) - student_t_lccdf(0 | 3, 0, 4);
  log_prior += student_t_lpdf(sigma_2 | 3, 0, 4) - student_t_lccdf(0 | 3, 0, 4);
  log_prior += student_t_lpdf(sigma_3 | 3, 0, 4) - student_t_lccdf(0 | 3, 0, 4);
}
model {
  if (!skip_likelihood) {
    vector[N] eta_1 = levels[1] + X * b_1;
    vector[N] eta_2 = levels[2] + X * b_2;
    vector[N] eta_3 = levels[3] + X * b_3;
    for (n in 1:N) {
      array[3] real joint;
      joint[1] = log(share[1]) + normal_lpdf(y[n] | eta_1[n], sigma_1);
      joint[2] = log(share[2]) + normal_lpdf(y[n] | eta_2[n], sigma_2);
      joint[3] = log(share[3]) + normal_lpdf(y[n] | eta_3[n], sigma_3);
      target += log_sum_exp(joint);
    }
  }
  target += log_prior;
}
