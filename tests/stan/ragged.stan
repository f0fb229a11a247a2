// Growth curves of unequal length, on a B-spline basis that is built by recursion.
functions {
  vector basis(vector x, array[] real knots, int i, int order) {
    vector[num_elements(x)] b = zeros_vector(size(x));
    if (order == 1) {
      for (n in 1:size(x)) b[n] = knots[i] <= x[n] && x[n] < knots[i + 1];
      return b;
    }
    if (knots[i] != knots[i + order - 1])
      b += (x - knots[i]) / (knots[i + order - 1] - knots[i]) .* basis(x, knots, i, order - 1);
    if (knots[i + 1] != knots[i + order])
      b += (knots[i + order] - x) / (knots[i + order] - knots[i + 1]) .* basis(x, knots, i + 1, order - 1);
    return b;
  }
  void autoregressive_lp(vector e, real rho, real sigma) {
    int n = rows(e);
    if (n == 0) return;
    e[1] ~ normal(0, sigma / sqrt(1 - rho * rho));
    tail(e, n - 1) ~ normal(rho * e[1:(n - 1)], sigma);
  }
}
data {
  int N, J;
  array[J] int<lower=0> visits;
  vector<lower=0, upper=1>[N] age;
  vector[N] height;
}
transformed data {
  array[11] real knots = append_array(append_array(rep_array(0.0, 3), linspaced_array(5, 0, 1.001)), rep_array(1.001, 3));
  matrix[N, 7] B;
  for (k in 1:7) B[:, k] = basis(age, knots, k, 4);
}
parameters {
  real start;
  vector<lower=0>[6] gain;
  matrix[2, J] z;
  cholesky_factor_corr[2] L;
  vector<lower=[0.01, 0.02]', upper=[5, 3]'>[2] tau;
  real<lower=0> sigma;
  real<lower=-1, upper=1> rho;
}
model {
  matrix[J, 2] u = (diag_pre_multiply(tau, L) * z)';
  vector[N] residual = height - B * cumulative_sum(append_row(start, gain));
  int at = 1;
  for (j in 1:J) {
    if (visits[j] > 0)
      autoregressive_lp(segment(residual, at, visits[j]) - u[j, 1] - u[j, 2] * segment(age, at, visits[j]), rho, sigma);
    at += visits[j];
  }
  to_vector(z) ~ std_normal();
  L ~ lkj_corr_cholesky(2);
  gain ~ exponential(1);
  start ~ normal(0, 5);
  sigma ~ student_t(3, 0, 1);
}
generated quantities {
  corr_matrix[2] R = multiply_lower_tri_self_transpose(L);
}
