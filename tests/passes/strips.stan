// has: %strip[.0-9]*: real = alloc
data { int N; vector[N] x; }
parameters { real a; }
model { for (n in 1:N) target += log1p_exp(exp(sin(a * x[n]))); }
