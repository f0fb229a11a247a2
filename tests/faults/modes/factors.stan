// Two factors, each with three indicators. Either's sign can be reversed.
transformed data {
  int N = 40;
  array[6] int of = {1, 1, 1, 2, 2, 2};
  matrix[N, 6] y;
  for (n in 1:N)
    for (j in 1:6)
      y[n, j] = (0.7 + 0.1 * j) * sin(n * (1 + 1.3 * of[j])) * 1.4 + 0.6 * sin(n * n * (0.37 + j));
}
parameters { vector[6] loading; matrix[N, 2] score; real<lower=0> sigma; }
model {
  loading ~ normal(0, 2); to_vector(score) ~ std_normal(); sigma ~ lognormal(-1, 0.5);
  for (j in 1:6) y[, j] ~ normal(loading[j] * score[, of[j]], sigma);
}
