// Counts with autoregressive residuals on the log scale, in several series. Generated style, non-centred.
data {
  int<lower=1> N, K;
  array[N] int<lower=0> y;
  matrix[N, K] X;
  array[N] int<lower=0, upper=1> has_past;
  int skip_likelihood;
}
parameters {
  vector[K] b;
  real level;
  vector<lower=-1, upper=1>[1] persistence;
  real<lower=0> shock_sd;
  vector[N] z;
}
transformed parameters {
  vector[N] shocks = shock_sd * z;
  real log_prior = student_t_lpdf(level | 3, 2, 2.5);
  log_prior += student_t_lpdf(shock_sd | 3, 0, 2.5) - student_t_lccdf(0 | 3, 0, 2.5);
}
model {
  if (!skip_likelihood) {
    vector[N] residual = shocks;
    vector[N] eta = rep_vector(0, N);
    for (n in 2:N) {
      if (has_past[n]) {
        residual[n] += persistence[1] * residual[n - 1];
      }
    }
    eta += level + X * b + residual;
    target += poisson_log_lpmf(y | eta);
  }
  target += log_prior;
  target += std_normal_lpdf(z);
}
