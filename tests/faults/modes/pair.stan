// Two components of equal weight and width.
data { array[8] real y; }
parameters { vector[2] mu; }
model {
  mu ~ normal(0, 2);
  for (n in 1:8) target += log_mix(0.5, normal_lpdf(y[n] | mu[1], 1), normal_lpdf(y[n] | mu[2], 1));
}
