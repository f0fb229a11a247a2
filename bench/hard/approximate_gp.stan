// A Gaussian process in a basis of sines (Solin and Särkkä, 2020). Generated style, non-centred.
functions {
  // The spectral density of the squared exponential kernel.
  vector spectrum(data array[] vector frequencies, real amplitude, vector length_scale) {
    int M = size(frequencies);
    real height = square(amplitude) * sqrt(2 * pi()) * length_scale[1];
    vector[M] density;
    for (m in 1:M) {
      density[m] = height * exp(-0.5 * square(length_scale[1]) * dot_self(frequencies[m]));
    }
    return density;
  }
}
data {
  int<lower=1> N, M;
  vector[N] y;
  matrix[N, M] basis;
  array[M] vector[1] frequencies;
  int skip_likelihood;
}
parameters {
  real level;
  vector<lower=0>[1] amplitude;
  array[1] vector<lower=0>[1] length_scale;
  vector[M] z;
  real<lower=0> sigma;
}
transformed parameters {
  real log_prior = student_t_lpdf(level | 3, 0, 2.5);
  log_prior += student_t_lpdf(amplitude | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
  log_prior += inv_gamma_lpdf(length_scale[1][1] | 4, 0.4);
  log_prior += student_t_lpdf(sigma | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
}
model {
  if (!skip_likelihood) {
    vector[M] weights = sqrt(spectrum(frequencies, amplitude[1], length_scale[1])) .* z;
    vector[N] eta = rep_vector(0, N);
    eta += level + basis * weights;
    target += normal_lpdf(y | eta, sigma);
  }
  target += log_prior;
  target += std_normal_lpdf(z);
}
