// A choice among four ways to travel. The first is the reference.
data {
  int<lower=1> N, K;
  matrix[N, K] X;
  array[N] int<lower=1, upper=4> choice;
}
parameters {
  vector[3] a;
  matrix[K, 3] b;
}
model {
  a ~ normal(0, 2);
  to_vector(b) ~ normal(0, 1);
  choice ~ categorical_logit_glm(X, append_row(0, a), append_col(rep_vector(0, K), b));
}
