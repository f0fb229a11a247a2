// Ordinary systems, each solved by the method and to the tolerance that the data ask for. The density is one
// element of the solution, so its gradient is that element's sensitivities.
functions {
  vector predation(real t, vector y, vector k) {
    return [(0.55 * k[1] - 0.028 * k[2] * y[2]) * y[1], (0.024 * y[1] - 0.8 * k[3]) * y[2]]';
  }
  vector epidemic(real t, vector y, vector k) {
    real infections = 0.6 * k[1] * y[1] * y[3] / sum(y);
    return [-infections, infections - 0.3 * k[2] * y[2], 0.3 * k[2] * y[2] - 0.2 * k[3] * y[3], 0.2 * k[3] * y[3]]';
  }
  // Contacts fall at once, and then follow a table by day.
  vector lockdown(real t, vector y, vector k) {
    real contacts = t < 7.2345 ? 0.9 : 0.2 + 0.1 * {1, 3, 0, 2}[1 + to_int(floor(t)) % 4];
    real infections = contacts * k[1] * y[1] * y[2] / 1000;
    return [-infections, infections - 0.2 * k[2] * y[2] ^ k[3]]';
  }
  vector infusions(real t, vector y, vector k) {
    return [(fmod(t, 6) < 0.517 ? 20 * k[1] : 0) - 3 * k[2] * y[1] / (k[3] + y[1]) - 0.1 * y[1]]';
  }
  vector compartments(real t, vector y, vector k) {
    return [[-1.6 * k[1], 0, 0], [1.6 * k[1], -0.5 * k[2], 0.1], [0, 0.3, -0.1]] * y + [0, k[3], 0]';
  }
  // Robertson's reactions.
  vector reactions(real t, vector y, vector k) {
    real slow = 0.04 * k[1] * y[1] - 1e4 * k[2] * y[2] * y[3];
    return [-slow, slow - 3e7 * k[3] * square(y[2]), 3e7 * k[3] * square(y[2])]';
  }
  vector fed_enzyme(real t, vector y, vector k) {
    real binding = 800 * k[1] * y[1] * (0.05 - y[2]) - 2000 * k[2] * y[2];
    return [(t > 10 && t <= 15) - binding, binding - 20 * k[3] * y[2]]';
  }
  // More columns and states than one register holds.
  vector diffusion(real t, vector y, vector k) {
    int n = rows(y);
    vector[n] change = k[2] * y .* (k[3] - y);
    for (i in 1:n) change[i] += 300 * k[1] * ((i > 1 ? y[i - 1] : 0) - 2 * y[i] + y[min(i + 1, n)]) / 10;
    return change;
  }
  // It calls a kernel.
  vector coupled(real t, vector y, vector k) {
    return matrix_exp([[0, k[1]], [-k[2], 0]] * y[1]) * [1, 0]' - k[3] * y;
  }

  vector change(real t, vector y, int system, vector k) {
    if (system == 1) return predation(t, y, k);
    if (system == 2) return epidemic(t, y, k);
    if (system == 3) return lockdown(t, y, k);
    if (system == 4) return infusions(t, y, k);
    if (system == 5) return reactions(t, y, k);
    if (system == 6) return fed_enzyme(t, y, k);
    return diffusion(t, y, k);
  }
}
data { int system; int is_stiff; real tolerance; real time; int element; }
transformed data {
  int n = {2, 4, 2, 1, 3, 2, 9, 3, 2}[system];
  vector[n] start = head([[34, 6, 0, 0, 0, 0, 0, 0, 0], [1e5, 8, 8, 0, 0, 0, 0, 0, 0], [995, 5, 0, 0, 0, 0, 0, 0, 0],
                          rep_row_vector(1, 9), [1, 0, 0, 0, 0, 0, 0, 0, 0], [10, 0, 0, 0, 0, 0, 0, 0, 0],
                          rep_row_vector(1, 9), [100, 0, 0, 0, 0, 0, 0, 0, 0], rep_row_vector(1, 9)][system], n)';
  real span = {20, 90, 30, 24, 1e4, 24, 3, 24, 5}[system];
  array[3] real times = {0.01 * span, time * span, span};
}
parameters { vector[3] k; real scale; }
model {
  array[3] vector[n] y;
  vector[n] y0 = scale * start;
  if (system == 8) y = ode_rk45_tol(compartments, y0, 0, times, tolerance, tolerance, 1000000, k);
  else if (system == 9) y = ode_rk45_tol(coupled, y0, 0, times, tolerance, tolerance, 1000000, k);
  else if (is_stiff) y = ode_bdf_tol(change, y0, 0, times, tolerance, tolerance, 1000000, system, k);
  else y = ode_rk45_tol(change, y0, 0, times, tolerance, tolerance, 1000000, system, k);
  target += y[2, min(element, n)];
}
