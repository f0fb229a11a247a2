// A local linear trend seen through two noisy series with gaps, by the Kalman filter.
data {
  int T;
  array[T] vector[2] y;
  array[T] int<lower=0, upper=1> seen;
}
parameters {
  vector<lower=0>[2] state_sd;
  cov_matrix[2] H;
  real<lower=-1, upper=1> damping;
  real loading;
}
transformed parameters {
  array[T] vector[2] filtered;
  vector[T] log_lik = zeros_vector(T);
  {
    matrix[2, 2] F = [[1, 1], [0, damping]];
    matrix[2, 2] Z = [[1, 0], [loading, 0.5]];
    vector[2] m = [0, 0]';
    matrix[2, 2] P = diag_matrix(rep_vector(10, 2));
    for (t in 1:T) {
      m = F * m;
      P = add_diag(F * P * F', square(state_sd));
      P = 0.5 * (P + P');
      if (seen[t]) {
        vector[2] v = y[t] - Z * m;
        matrix[2, 2] S = quad_form_sym(P, Z') + H;
        matrix[2, 2] gain = P * Z' / S;
        log_lik[t] = multi_normal_lpdf(v | zeros_vector(2), S);
        m += gain * v;
        P -= gain * Z * P;
      }
      filtered[t] = m;
    }
  }
}
model {
  state_sd ~ normal(0, 1);
  H ~ inv_wishart(4, identity_matrix(2));
  loading ~ normal(1, 1);
  target += log_lik;
}
generated quantities {
  vector[2] next = multi_normal_rng([1, loading]' * filtered[T, 1], H);
  array[T] real level = filtered[:, 1];
}
