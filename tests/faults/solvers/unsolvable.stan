// Problems with no answer, in which a solver might think that it had found one.
functions {
  real integrand(real x, real xc, array[] real p, array[] real unused, array[] int k) {
    if (k[1] == 1) return p[1] / x;
    if (k[1] == 2) return p[1] * x ^ -1.5 * exp(-x);
    if (k[1] == 3) return p[1] / sqrt(1 + x);
    if (k[1] == 4) return sqrt(3 - x) * p[1];
    if (k[1] == 5) return exp(-x) * p[1] / square(x - 0.7);
    if (k[1] == 6) return x > 1 && x < 2 ? not_a_number() : exp(-x);
    if (k[1] == 7) return exp(normal_lpdf(x | 0, -p[1]));
    return exp(p[1] * x);
  }
  vector residual(vector x, int k, real a) {
    if (k == 9) return exp(x);
    if (k == 10) return square(x) + 1e-8 * a;
    if (k == 11) return a ./ (1 + square(x));
    if (k == 12) return 1e-12 * (cos(x) + 1 + a);
    if (k == 13) return 1 - inv_logit(x);
    return [x[1] > a ? 1 + x[1] : x[1] - 1]';
  }
}
data { int k; int is_solved; }
parameters { real a; real b; }
model {
  if (k <= 8) target += integrate_1d(integrand, 0, positive_infinity(), {a}, {0.0}, {k});
  else if (k <= 14 && is_solved == 1) target += solve_newton(residual, [1]', k, a)[1];
  else if (k <= 14) target += solve_powell(residual, [1]', k, a)[1];
  else reject("no such case");
}
