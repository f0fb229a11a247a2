// after: terms
// lacks: ^    .*primitive "exp"
data { int N; vector[N] y; }
parameters { real a; }
model { for (n in 1:N) target += sin(exp(a) * y[n]); }
