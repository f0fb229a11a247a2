// Unless it is asked for, the entry only rejects.
// function: hessian_times
// has: check
parameters { real a; }
model { target += sin(a); }
