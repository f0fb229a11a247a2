functions {
  real own_lpdf(real y, real m) {
    return -abs(y - m);
  }
}
data {
  int N;
  vector[N] x;
}
parameters {
  real m;
}
model {
  for (i in 1:N) x[i] ~ own(m);
}
