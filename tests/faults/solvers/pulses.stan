// An amount that decays slowly and gets brief doses, at time 100: in closed form, or by each kind of solver.
functions {
  real dose_rate(int k, real t, real size, real start) {
    if (k == 1) return t > 40 && t < 40.01 ? size : 0;
    if (k == 2) return t >= start && t < start + 0.001 ? size : 0;
    if (k == 3) return size * exp(normal_lpdf(t | 61.37, 0.01));
    if (k == 4) return fmod(t, 24) < 0.05 ? size : 0;
    if (k == 5) return t > 12.345 && t < 12.5 ? size : 0;
    reject("no such case");
  }
  vector change(real t, vector y, int k, real decay, real size, real start) {
    return dose_rate(k, t, size, start) - decay * y;
  }
  real left(real decay, real from, real until) {
    return (exp(decay * (until - 100)) - exp(decay * (from - 100))) / decay;
  }
  real total_left(int k, real decay, real start) {
    real total = 0;
    for (day in 0:4) total += left(decay, 24 * day, 24 * day + 0.05);
    if (k == 1) return left(decay, 40, 40.01);
    if (k == 2) return left(decay, start, start + 0.001);
    if (k == 3) return exp(decay * (61.37 - 100) + square(0.01 * decay) / 2);
    if (k == 4) return total;
    if (k == 5) return left(decay, 12.345, 12.5);
    reject("no such case");
  }
}
data { int k; int is_solved; }
transformed data { real start = 77.7123; }
parameters { real a; real b; }
model {
  if (is_solved == 0) target += 100 * b * total_left(k, a / 20, start);
  if (is_solved == 1) target += ode_rk45(change, [0]', 0, {50, 100}, k, a / 20, 100 * b, start)[2, 1];
  if (is_solved == 2) target += ode_bdf(change, [0]', 0, {50, 100}, k, a / 20, 100 * b, start)[2, 1];
  if (is_solved == 3) target += ode_adams(change, [0]', 0, {50, 100}, k, a / 20, 100 * b, start)[2, 1];
}
