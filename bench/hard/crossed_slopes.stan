// Reading times, rt ~ a * b + (1 + a + b | subject) + (1 + a | item). Generated style, non-centred.
functions {
  matrix correlated_effects(matrix scores, vector scales, matrix factor) {
    return (diag_pre_multiply(scales, factor) * scores)';
  }
}
data {
  int<lower=1> N, K, n_subjects, n_items;
  vector<lower=0>[N] y;
  matrix[N, K] X; // the first column is ones
  array[N] int<lower=1> subject, item;
  vector[N] subject_x1, subject_x2, subject_x3, item_x1, item_x2;
  int skip_likelihood;
}
transformed data {
  vector[K - 1] centres;
  matrix[N, K - 1] centred;
  for (k in 1:(K - 1)) {
    centres[k] = mean(X[:, k + 1]);
    centred[:, k] = X[:, k + 1] - centres[k];
  }
}
parameters {
  vector[K - 1] b;
  real level;
  real<lower=0> sigma;
  vector<lower=0>[3] subject_sd;
  matrix[3, n_subjects] subject_z;
  cholesky_factor_corr[3] subject_L;
  vector<lower=0>[2] item_sd;
  matrix[2, n_items] item_z;
  cholesky_factor_corr[2] item_L;
}
transformed parameters {
  matrix[n_subjects, 3] by_subject = correlated_effects(subject_z, subject_sd, subject_L);
  vector[n_subjects] subject_1 = by_subject[:, 1];
  vector[n_subjects] subject_2 = by_subject[:, 2];
  vector[n_subjects] subject_3 = by_subject[:, 3];
  matrix[n_items, 2] by_item = correlated_effects(item_z, item_sd, item_L);
  vector[n_items] item_1 = by_item[:, 1];
  vector[n_items] item_2 = by_item[:, 2];
  real log_prior = student_t_lpdf(level | 3, 6, 2.5);
  log_prior += student_t_lpdf(sigma | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
  log_prior += student_t_lpdf(subject_sd | 3, 0, 2.5) - 3 * student_t_lccdf(0 | 3, 0, 2.5);
  log_prior += student_t_lpdf(item_sd | 3, 0, 2.5) - 2 * student_t_lccdf(0 | 3, 0, 2.5);
  log_prior += lkj_corr_cholesky_lpdf(subject_L | 1) + lkj_corr_cholesky_lpdf(item_L | 1);
}
model {
  if (!skip_likelihood) {
    vector[N] eta = rep_vector(0, N);
    eta += level + centred * b;
    for (n in 1:N) {
      eta[n] += subject_1[subject[n]] * subject_x1[n] + subject_2[subject[n]] * subject_x2[n]
                + subject_3[subject[n]] * subject_x3[n] + item_1[item[n]] * item_x1[n]
                + item_2[item[n]] * item_x2[n];
    }
    target += lognormal_lpdf(y | eta, sigma);
  }
  target += log_prior;
  target += std_normal_lpdf(to_vector(subject_z));
  target += std_normal_lpdf(to_vector(item_z));
}
generated quantities {
  real intercept = level - dot_product(centres, b);
  corr_matrix[3] subject_cor = multiply_lower_tri_self_transpose(subject_L);
  corr_matrix[2] item_cor = multiply_lower_tri_self_transpose(item_L);
}
