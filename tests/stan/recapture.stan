// Multistate capture-recapture: two sites and death, by the forward algorithm.
functions {
  int first_seen(array[] int history) {
    for (t in 1:size(history))
      if (history[t] != 3) return t;
    return 0;
  }
}
data {
  int N;
  int T;
  array[N, T] int<lower=1, upper=3> y;
  vector[N] weight;
}
transformed data {
  array[N] int first;
  for (n in 1:N) first[n] = first_seen(y[n]);
  if (max(first) == 0) reject("nobody was seen in ", T, " visits");
}
parameters {
  vector[2] survival;
  real b;
  array[2] simplex[2] move;
  matrix<lower=0, upper=1>[2, T - 1] p;
}
model {
  survival ~ normal(0, 1.5);
  b ~ normal(0, 1);
  to_vector(p) ~ beta(2, 2);
  for (n in 1:N) {
    matrix[3, 3] G = rep_matrix(0, 3, 3);
    row_vector[3] alpha;
    int t = first[n];
    if (t == 0 || t == T) continue;
    for (s in 1:2) {
      real phi = inv_logit(survival[s] + b * weight[n]);
      G[s, 1:2] = phi * move[s]';
      G[s, 3] = 1 - phi;
    }
    G[3, 3] = 1;
    alpha = one_hot_row_vector(3, y[n, t]);
    while (1) {
      t += 1;
      if (t > T) break;
      alpha *= G;
      if (y[n, t] == 3) alpha[1:2] .*= 1 - p[:, t - 1]';
      else alpha .*= one_hot_row_vector(3, y[n, t]) * p[y[n, t], t - 1];
    }
    target += log(sum(alpha));
  }
}
generated quantities {
  vector[2] lifetime = -1 ./ log_inv_logit(survival);
  int next_site = categorical_rng(move[1]);
}
