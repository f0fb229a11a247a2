// Rows are described by their columns, the last of the parts in abi/rows.h.
// function: prepare
// has: runtime "bmod_rt_rows_add" %[0-9]+, 3,
data { int N; vector[N] x, y; }
parameters { real a, b; }
model { y ~ normal(a + b * x, 2); }
