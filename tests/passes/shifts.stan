// once: store %postponed
data { int N; }
parameters { vector[N] x; }
model { for (n in 2:N) target += -square(x[n] - x[n - 1]); }
