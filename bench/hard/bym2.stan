// Disease counts by area, with a spatial and an independent part (Riebler et al., 2016). Generated style.
data {
  int<lower=1> N, n_borders;
  array[N] int<lower=0> y;
  matrix[N, 1] X;
  vector[N] log_expected;
  array[N] int<lower=1> area;
  array[n_borders] int<lower=1> side_1, side_2;
  real<lower=0> field_variance;
  int skip_likelihood;
}
parameters {
  vector[1] b;
  real level;
  real<lower=0> area_sd;
  real<lower=0, upper=1> spatial_share;
  vector[N] field, noise;
}
transformed parameters {
  vector[N] by_area = (sqrt(1 - spatial_share) * noise + sqrt(spatial_share / field_variance) * field) * area_sd;
  real log_prior = student_t_lpdf(level | 3, 0, 2.5);
  log_prior += student_t_lpdf(area_sd | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
  log_prior += beta_lpdf(spatial_share | 1, 1);
}
model {
  if (!skip_likelihood) {
    vector[N] eta = rep_vector(0, N);
    eta += level + log_expected;
    for (n in 1:N) {
      eta[n] += by_area[area[n]];
    }
    target += poisson_log_glm_lpmf(y | X, eta, b);
  }
  target += log_prior;
  target += -0.5 * dot_self(field[side_1] - field[side_2]);
  target += normal_lpdf(sum(field) | 0, 0.001 * N);
  target += std_normal_lpdf(noise);
}
