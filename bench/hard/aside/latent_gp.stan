// Counts round an exact Gaussian process. Generated style, non-centred.
functions {
  vector process(data array[] vector x, real amplitude, vector length_scale, vector scores) {
    matrix[size(x), size(x)] covariance = gp_exp_quad_cov(x, amplitude, length_scale[1]);
    for (n in 1:size(x)) {
      covariance[n, n] += 1e-8;
    }
    return cholesky_decompose(covariance) * scores;
  }
}
data {
  int<lower=1> N, n_points;
  array[N] int<lower=0> y;
  array[n_points] vector[1] x;
  array[N] int<lower=1> point;
  int skip_likelihood;
}
parameters {
  real level;
  vector<lower=0>[1] amplitude;
  array[1] vector<lower=0>[1] length_scale;
  vector[n_points] z;
}
transformed parameters {
  real log_prior = student_t_lpdf(level | 3, 1, 2.5) + inv_gamma_lpdf(length_scale[1][1] | 5, 0.6);
  log_prior += normal_lpdf(amplitude | 0, 1) - normal_lccdf(0 | 0, 1);
}
model {
  if (!skip_likelihood) {
    vector[n_points] f = process(x, amplitude[1], length_scale[1], z);
    vector[N] eta = rep_vector(0, N);
    eta += level + f[point];
    target += poisson_log_lpmf(y | eta);
  }
  target += log_prior;
  target += std_normal_lpdf(z);
}
