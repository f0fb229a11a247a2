// has: load %squares
data { int N; vector[N] y; }
parameters { real a; }
model {
  real s = 1;
  for (n in 1:N) { s = sqrt(square(y[n]) + a * square(s)); target += -log(s); }
}
