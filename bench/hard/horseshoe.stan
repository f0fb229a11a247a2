// More predictors than rows, under the regularised horseshoe (Piironen and Vehtari, 2017). Generated style.
functions {
  vector shrunken_scales(vector local_scale, real global_scale, real slab_variance) {
    vector[rows(local_scale)] squared = square(local_scale);
    return global_scale * sqrt(slab_variance * squared ./ (slab_variance + global_scale ^ 2 * squared));
  }
}
data {
  int<lower=1> N, K;
  vector[N] y;
  matrix[N, K] X;
  real<lower=0> local_df, global_df, slab_df, global_width, slab_width;
  int skip_likelihood;
}
transformed data {
  vector[K] centres;
  matrix[N, K] centred;
  for (k in 1:K) {
    centres[k] = mean(X[:, k]);
    centred[:, k] = X[:, k] - centres[k];
  }
}
parameters {
  vector[K] z;
  real level;
  real<lower=0> global_scale, slab;
  vector<lower=0>[K] local_scale;
  real<lower=0> sigma;
}
transformed parameters {
  vector<lower=0>[K] scales = shrunken_scales(local_scale, global_scale, slab_width ^ 2 * slab);
  vector[K] b = z .* scales;
  real log_prior = student_t_lpdf(level | 3, 0, 2.5);
  log_prior += student_t_lpdf(global_scale | global_df, 0, global_width * sigma) - log(0.5);
  log_prior += inv_gamma_lpdf(slab | slab_df / 2, slab_df / 2);
  log_prior += student_t_lpdf(sigma | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
}
model {
  if (!skip_likelihood) {
    target += normal_id_glm_lpdf(y | centred, level, b, sigma);
  }
  target += log_prior;
  target += std_normal_lpdf(z);
  target += student_t_lpdf(local_scale | local_df, 0, 1) - K * log(0.5);
}
generated quantities {
  real intercept = level - dot_product(centres, b);
}
