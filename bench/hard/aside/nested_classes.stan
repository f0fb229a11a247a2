// Passes, y ~ x + (1 + x1 | school) + (1 | school:class). Generated style, non-centred.
functions {
  matrix correlated_effects(matrix scores, vector scales, matrix factor) {
    return transpose(diag_pre_multiply(scales, factor) * scores);
  }
}
data {
  int<lower=1> N, K, n_schools, n_classes;
  array[N] int<lower=0, upper=1> y;
  matrix[N, K] X;
  array[N] int<lower=1> school, classroom;
  vector[N] school_x1, school_x2, class_x1;
  int skip_likelihood;
}
parameters {
  vector[K] b;
  real level;
  vector<lower=0>[2] school_sd;
  matrix[2, n_schools] school_z;
  cholesky_factor_corr[2] school_L;
  vector<lower=0>[1] class_sd;
  array[1] vector[n_classes] class_z;
}
transformed parameters {
  matrix[n_schools, 2] by_school = correlated_effects(school_z, school_sd, school_L);
  vector[n_schools] school_1 = by_school[:, 1];
  vector[n_schools] school_2 = by_school[:, 2];
  vector[n_classes] class_1 = class_sd[1] * class_z[1];
  real log_prior = student_t_lpdf(level | 3, 0, 2.5) + lkj_corr_cholesky_lpdf(school_L | 1);
  log_prior += student_t_lpdf(school_sd | 3, 0, 2.5) - 2 * student_t_lccdf(0 | 3, 0, 2.5);
  log_prior += student_t_lpdf(class_sd | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
}
model {
  if (!skip_likelihood) {
    vector[N] eta = rep_vector(0, N);
    eta += level;
    for (n in 1:N) {
      eta[n] += school_1[school[n]] * school_x1[n] + school_2[school[n]] * school_x2[n]
                + class_1[classroom[n]] * class_x1[n];
    }
    target += bernoulli_logit_glm_lpmf(y | X, eta, b);
  }
  target += log_prior;
  target += std_normal_lpdf(to_vector(school_z));
  target += std_normal_lpdf(class_z[1]);
}
