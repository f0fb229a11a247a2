// The logs are taken once, in a loop over the classes that no other loop is around.
// has: ^  %[a-z.0-9]+: int = for %K
data { int N, K; vector[N] y; }
parameters { vector[K] theta; }
model { for (n in 1:N) for (k in 1:K) target += sin(y[n] * log(theta[k])); }
