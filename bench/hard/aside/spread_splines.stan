// y ~ s(x) and log(sigma) ~ s(x). Generated style, non-centred.
data {
  int<lower=1> N, M;
  vector[N] y;
  matrix[N, 1] line;
  matrix[N, M] basis;
  int skip_likelihood;
}
parameters {
  real level, spread_level;
  vector[1] slope, spread_slope;
  vector[M] z, spread_z;
  vector<lower=0>[1] wiggle, spread_wiggle;
}
transformed parameters {
  vector[M] weights = wiggle[1] * z;
  vector[M] spread_weights = spread_wiggle[1] * spread_z;
  real log_prior = student_t_lpdf(level | 3, 0, 2.5) + student_t_lpdf(spread_level | 3, 0, 2.5);
  log_prior += student_t_lpdf(wiggle | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
  log_prior += student_t_lpdf(spread_wiggle | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
}
model {
  if (!skip_likelihood) {
    vector[N] eta = rep_vector(0, N);
    vector[N] spread = rep_vector(0, N);
    eta += level + line * slope + basis * weights;
    spread += spread_level + line * spread_slope + basis * spread_weights;
    spread = exp(spread);
    target += normal_lpdf(y | eta, spread);
  }
  target += log_prior;
  target += std_normal_lpdf(z);
  target += std_normal_lpdf(spread_z);
}
