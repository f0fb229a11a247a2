// after: tabulate
// lacks: = div
data { int N; vector[N] x; }
parameters { real a; }
model { for (n in 1:N) target += sin(x[n] / exp(a * x[n])); }
