// Normal emissions from hidden states, summed out by the forward algorithm. Textbook style.
data {
  int<lower=1> T, K;
  vector[T] y;
}
parameters {
  array[K] simplex[K] transition;
  ordered[K] mu;
  vector<lower=0>[K] sigma;
}
model {
  array[T, K] real forward;
  array[K] real paths;
  mu ~ normal(0, 5);
  sigma ~ lognormal(0, 1);
  for (k in 1:K) {
    forward[1, k] = normal_lpdf(y[1] | mu[k], sigma[k]) - log(K);
  }
  for (t in 2:T) {
    for (k in 1:K) {
      for (j in 1:K) {
        paths[j] = forward[t - 1, j] + log(transition[j, k]) + normal_lpdf(y[t] | mu[k], sigma[k]);
      }
      forward[t, k] = log_sum_exp(paths);
    }
  }
  target += log_sum_exp(forward[T]);
}
