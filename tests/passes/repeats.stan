// has: %p\.[0-9]+: real = alloc [a-z]+, 1, %T
data { int N; int T; array[N] int seen; }
parameters { vector[T] a; }
model {
  array[N, T] real p;
  for (i in 1:N) for (t in 1:T) p[i, t] = inv_logit(a[t]);
  for (i in 1:N) target += log(p[i, seen[i]]);
}
