// The factor is read where the kernel left it.
// lacks: store %L
data { int N; }
parameters { matrix[N, N] S; }
model {
  matrix[N, N] L = cholesky_decompose(S);
  target += sum(L * L);
}
