// One factorisation serves all rows. It comes before their loop, under the condition that there are any.
// after: tabulate
// has: ^    kernel "bmod_rt_cholesky
// has: ^    %n[.0-9]*: int = for
data { int N; array[N] vector[9] y; }
parameters { matrix[9, 9] S; }
model { for (n in 1:N) target += sin(sum(cholesky_decompose(S) * y[n])); }
