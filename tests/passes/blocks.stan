// has: piece
data { int N; vector[N] x; }
parameters { real a; }
model { for (n in 1:N) target += sin(a * x[n]); }
