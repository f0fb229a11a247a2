// The same for the library's log_sum_exp of a container, where the number of states is not known.
// has: shl
data { int N, K; vector[N] y; }
parameters { matrix[K, K] log_transition; vector[K] mu; }
model {
  vector[K] forward = mu;
  for (n in 1:N) {
    vector[K] next;
    for (k in 1:K) next[k] = log_sum_exp(forward + log_transition[:, k]) - square(y[n] - mu[k]);
    forward = next;
  }
  target += log_sum_exp(forward);
}
