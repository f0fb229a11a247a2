data {
  int N;
  vector[N] x;
  vector[N] positive;
}
parameters {
  real a;
  real b;
  real<lower=0> s;
}
model {
  log10(positive) ~ normal(a + b * x, s);
}
