// Of these three, the solver is told that the first alone has the form BMOD_ODE_LINEAR, which is 2.
// after: lower
// function: prepare
// once: int = alloc 2$
functions {
  vector flows(real t, vector y, real k) { return [exp(k) - k * y[1], (y[1] - y[2]) / k]'; }
  vector saturating(real t, vector y, real k) { return -y ./ (k + y); }
  vector clipped(real t, vector y, real k) { return [y[1] > 1 ? -k * y[1] : 0]'; }
}
transformed data { vector[1] start = [2]'; }
parameters { real k; }
model {
  target += ode_rk45(flows, [1, 0]', 0, {1}, k)[1, 1];
  target += ode_rk45(saturating, start, 0, {1}, k)[1, 1] + ode_rk45(clipped, start, 0, {1}, k)[1, 1];
}
