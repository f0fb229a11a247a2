// has: kernel "bmod_rt_data_product"
data { int N, K; matrix[N, K] X; vector[N] t; }
parameters { vector[K] b; }
model { target += sin(X * b + t); }
