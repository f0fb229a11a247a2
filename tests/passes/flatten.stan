// lacks: = load %[^,]*,[^,]*,
data { int N, K; }
parameters { matrix[N, K] m; }
model { for (n in 1:N) for (k in 1:K) target += sin(m[n, k]); }
