// Weekly counts whose rate follows its own past, the last count and the season.
data {
  int<lower=2> T;
  array[T] int<lower=0> cases;
}
transformed data {
  vector[T] angle = 2 * pi() * linspaced_vector(T, 1, T) / 52;
  matrix[T, 2] season = append_col(sin(angle), cos(angle));
}
parameters {
  real a, first;
  real<lower=0, upper=1> memory;
  real reaction;
  vector[2] b;
}
model {
  vector[T] state;
  state[1] = first;
  for (t in 2:T) state[t] = a + memory * state[t - 1] + reaction * log1p(cases[t - 1]);
  a ~ normal(0, 1);
  first ~ normal(2, 1);
  reaction ~ normal(0, 0.5);
  b ~ normal(0, 1);
  cases ~ poisson_log(state + season * b);
}
