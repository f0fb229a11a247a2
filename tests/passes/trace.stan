// The runtime does the arithmetic on parameters, and so can record it.
// function: trace
// has: runtime "bmod_rt_trace"
parameters { vector[20] z; real<lower=0> s; }
model { z ~ normal(0, s); }
