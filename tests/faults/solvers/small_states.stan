// States far below the absolute tolerance: in closed form, or by each kind of solver.
functions {
  vector change(real t, vector y, int k, real rate) {
    if (k == 1) return [-rate * y[1], rate * y[1] - y[2]]';  // a dose in moles, absorbed and cleared
    return rate * y[1] * y[2] * [-1, 1]';                    // an epidemic from one case in a billion
  }
}
data { int k; int is_solved; }
transformed data {
  if (k > 2) reject("no such case");
  vector[2] start = k == 1 ? [1e-9, 0]' : [1 - 1e-9, 1e-9]';
}
parameters { real a; real b; }
model {
  if (is_solved == 0)
    target += k == 1 ? 1e-9 * b / (1 - b) * (exp(-4 * b) - exp(-4)) : inv_logit(logit(1e-9) + 14 * b);
  if (is_solved == 1) target += ode_rk45(change, start, 0, {k == 1 ? 4 : 14}, k, b)[1, 2];
  if (is_solved == 2) target += ode_bdf(change, start, 0, {k == 1 ? 4 : 14}, k, b)[1, 2];
  if (is_solved == 3) target += ode_adams(change, start, 0, {k == 1 ? 4 : 14}, k, b)[1, 2];
}
