// The recurrence keeps a fraction and an exponent, and no longer waits for a logarithm.
// lacks: primitive "log_sum_exp"
data { int N; vector[N] x; }
parameters { real b; }
model {
  real total = b;
  for (n in 1:N) { total = log_sum_exp(total, b * x[n]); target += -total; }
}
