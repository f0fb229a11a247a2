// once: = for
data { int N; vector[N] x; }
parameters { real a; }
model {
  vector[N] mu = exp(a * x);
  for (n in 1:N) target += sin(mu[n]);
}
