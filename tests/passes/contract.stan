// Each row uses its own element alone, so one number will do.
// after: terms
// lacks: %mu[.0-9]*: real = alloc [^,]*, %
data { int N; vector[N] x; }
parameters { real a; }
model {
  vector[N] mu;
  for (n in 1:N) {
    mu[n] = a;
    for (k in 1:n) mu[n] = sin(mu[n] * x[k]);
    target += mu[n];
  }
}
