// Three components, at -4, 1 and 7, with nothing to fix their order.
transformed data {
  vector[60] y;
  for (n in 1:10) y[n] = -4 + 0.6 * inv_Phi((n - 0.5) / 10);
  for (n in 1:20) y[10 + n] = 1 + 0.8 * inv_Phi((n - 0.5) / 20);
  for (n in 1:30) y[30 + n] = 7 + inv_Phi((n - 0.5) / 30);
}
parameters { vector[3] mu; vector<lower=0>[3] sigma; simplex[3] share; }
model {
  mu ~ normal(0, 10); sigma ~ lognormal(0, 0.5); share ~ dirichlet([3, 3, 3]);
  for (n in 1:60) {
    vector[3] terms = log(share);
    for (k in 1:3) terms[k] += normal_lpdf(y[n] | mu[k], sigma[k]);
    target += log_sum_exp(terms);
  }
}
