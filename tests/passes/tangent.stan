// The slope's derivatives are computed in lanes beside it, and stored with it.
// function: slope_0
// has: real lanes = mul
// has: real lanes = insert
functions { vector f(real t, vector y, real k) { return -k * y .* y; } }
parameters { real k; }
model { target += ode_rk45(f, [1]', 0, {1}, k)[1, 1]; }
