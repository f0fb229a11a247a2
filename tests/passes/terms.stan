// Each row's term goes straight to the target, and not through the running sum.
// has: ^    target
data { int N; vector[N] y; }
parameters { real a; }
model {
  real total = 0;
  for (n in 1:N) total += sin(a * y[n]);
  target += total;
}
