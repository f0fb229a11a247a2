// Weibull frailty model with delayed entry and right, left and interval censoring.
functions {
  real weibull_ph_lpdf(real t, real shape, real eta) {
    return log(shape) + (shape - 1) * log(t) + eta - exp(eta) * t ^ shape;
  }
  real weibull_ph_lccdf(real t, real shape, real eta) { return -exp(eta) * t ^ shape; }
  real weibull_ph_lcdf(real t, real shape, real eta) { return log1m_exp(weibull_ph_lccdf(t | shape, eta)); }
  real weibull_ph_rng(real shape, real eta) { return weibull_rng(shape, exp(-eta / shape)); }
  array[] int which(array[] int x, int value) {
    int n = 0;
    array[size(x)] int found;
    for (i in 1:size(x)) {
      if (x[i] != value) continue;
      n += 1;
      found[n] = i;
    }
    return found[:n];
  }
}
data {
  int<lower=1> N, K, J;
  matrix[N, K] X;
  vector<lower=0>[N] entry;
  vector<lower=entry>[N] time;
  array[N] int<lower=0, upper=3> status;
  array[N] int<lower=1, upper=J> clinic;
}
transformed data {
  array[size(which(status, 0))] int right = which(status, 0);
}
parameters {
  real a;
  vector[K] beta;
  real<lower=0> shape, theta;
  vector<lower=0>[J] frailty;
}
model {
  vector[N] eta = a + X * beta + log(frailty)[clinic];
  a ~ normal(0, 5);
  beta ~ student_t(4, 0, 1);
  shape ~ lognormal(0, 0.5);
  theta ~ gamma(2, 2);
  frailty ~ gamma(1 / theta, 1 / theta);
  target += weibull_lccdf(time[right] | shape, exp(-eta[right] / shape));
  for (n in 1:N) {
    if (status[n] == 1) time[n] ~ weibull_ph(shape, eta[n]) T[entry[n], ];
    else if (status[n] == 2) target += weibull_ph_lcdf(time[n] | shape, eta[n]);
    else if (status[n] == 3)
      target += log_diff_exp(weibull_ph_lccdf(time[n] | shape, eta[n]), weibull_ph_lccdf(time[n] + 1 | shape, eta[n]));
  }
}
generated quantities {
  vector[K] hazard_ratio = exp(beta);
  real new_time = weibull_ph_rng(shape, a);
  while (new_time < 0.01) new_time = weibull_ph_rng(shape, a);
}
