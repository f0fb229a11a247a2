// Animals switch between resting and travelling, at rates that follow the temperature. Textbook style.
data {
  int<lower=1> A, T;
  array[A, T] real<lower=0> distance;
  array[A, T] real temperature;
}
parameters {
  positive_ordered[2] mean_distance;
  vector<lower=0>[2] shape;
  vector[2] leave, leave_slope;
}
model {
  mean_distance ~ lognormal(0, 2);
  shape ~ lognormal(0.5, 1);
  leave ~ normal(-1, 1.5);
  leave_slope ~ normal(0, 1);
  for (a in 1:A) {
    vector[2] lp = rep_vector(-log(2), 2);
    for (t in 1:T) {
      vector[2] odds = leave + leave_slope * temperature[a, t];
      vector[2] next;
      for (k in 1:2) {
        next[k] = log_sum_exp(lp[k] + log1m_inv_logit(odds[k]), lp[3 - k] + log_inv_logit(odds[3 - k]))
                  + gamma_lpdf(distance[a, t] | shape[k], shape[k] / mean_distance[k]);
      }
      lp = next;
    }
    target += log_sum_exp(lp);
  }
}
