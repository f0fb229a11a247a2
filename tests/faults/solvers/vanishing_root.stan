// There is no root for a below -1, so the solver cuts off a sixth of the prior.
functions { vector gap(vector x, real a) { return square(x) - 1 - a; } }
parameters { real a; }
model {
  a ~ normal(0, 1);
  target += 0.01 * solve_newton(gap, [1]', a)[1];
}
