// Correlated factors with triangular loadings, and missing cells as parameters.
data {
  int N, P, D, M;
  matrix[N, P] Y;
  array[M, 2] int missing;
}
transformed data {
  int free = D * (P - D) + (D * (D - 1)) %/% 2;
}
parameters {
  vector[free] below;
  positive_ordered[D] diagonal_part;
  vector<lower=0>[P] psi;
  row_vector[P] mu;
  corr_matrix[D] Omega;
  array[M] real imputed;
}
transformed parameters {
  cholesky_factor_cov[P, D] L = rep_matrix(0, P, D);
  {
    int at = 1;
    for (d in 1:D) {
      L[d, d] = reverse(diagonal_part)[d];
      L[(d + 1):, d] = segment(below, at, P - d);
      at += P - d;
    }
  }
  cov_matrix[P] Sigma = quad_form_sym(Omega, L') + diag_matrix(psi .^ 2);
}
model {
  array[N] row_vector[P] rows_of_Y;
  for (n in 1:N) rows_of_Y[n] = Y[n];
  for (m in 1:M) rows_of_Y[missing[m, 1], missing[m, 2]] = imputed[m];
  below ~ double_exponential(0, 1);
  diagonal_part ~ normal(0, 2);
  psi ~ inv_gamma(3, 2);
  mu ~ normal(0, 3);
  Omega ~ lkj_corr(3);
  rows_of_Y ~ multi_normal_cholesky(mu, cholesky_decompose(Sigma));
}
generated quantities {
  vector[P] communality = 1 - square(psi) ./ diagonal(Sigma);
  vector[D] score = Omega * L' * (Sigma \ (Y[1] - mu)');
  real leading = max(eigenvalues_sym(Sigma));
}
