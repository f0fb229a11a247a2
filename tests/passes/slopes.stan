// The state, the slope and the argument that varies are duals.
// after: lower
// function: slope_0
// has: view .*\[duals\]
functions { vector f(real t, vector y, real k) { return -k * y .* y; } }
parameters { real k; }
model { target += ode_rk45(f, [1]', 0, {1}, k)[1, 1]; }
