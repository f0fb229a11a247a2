// Confirmatory factor analysis with each person's scores as parameters. Textbook style, centred.
data {
  int<lower=1> N, P, F;
  array[P] int<lower=1, upper=F> measures;
  matrix[N, P] y;
}
parameters {
  vector[P] nu;
  vector<lower=0>[P] loading, psi;
  cholesky_factor_corr[F] L;
  array[N] vector[F] score;
}
model {
  nu ~ normal(0, 5);
  loading ~ normal(0, 2);
  psi ~ exponential(1);
  L ~ lkj_corr_cholesky(2);
  score ~ multi_normal_cholesky(rep_vector(0, F), L);
  for (p in 1:P) {
    y[:, p] ~ normal(nu[p] + loading[p] * to_vector(score[:, measures[p]]), psi[p]);
  }
}
