// The exponentials of a symmetric matrix run in lanes, though the loop that stores each of them twice cannot.
// after: expand
// lacks: extern "exp"
data { int N; vector[N] x; }
parameters { real a; }
model {
  matrix[N, N] K = identity_matrix(N);
  for (i in 1:N) for (j in (i + 1):N) { K[i, j] = exp(a * square(x[i] - x[j])); K[j, i] = K[i, j]; }
  target += log_determinant(K);
}
