// lacks: primitive "lgamma"
data { int N; vector[N] y; }
parameters { real a; }
model { for (n in 1:N) target += sin(a * lgamma(y[n])); }
