// Four modes matter. A fifth peak, where two components coincide, is too shallow for a pilot to stay on.
data {
  int N;
  vector[N] y;
}
parameters {
  vector[3] mu;
  vector<lower=0>[3] sigma;
  simplex[3] share;
}
model {
  mu ~ normal(20, 10);
  sigma ~ lognormal(log(2), 1);
  share ~ dirichlet(rep_vector(2, 3));
  for (n in 1:N) {
    vector[3] terms = log(share);
    for (k in 1:3) terms[k] += normal_lpdf(y[n] | mu[k], sigma[k]);
    target += log_sum_exp(terms);
  }
}
generated quantities {
  real has_far_group = max(mu) > 31;
}
