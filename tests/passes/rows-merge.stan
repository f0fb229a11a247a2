// Rows are described by a key, by which equal ones are merged.
// function: prepare
// has: runtime "bmod_rt_rows_add" %[0-9]+, 2,
data { int N; vector[N] x; array[N] int y; }
parameters { real a, b; }
model { y ~ bernoulli_logit(a + b * x); }
