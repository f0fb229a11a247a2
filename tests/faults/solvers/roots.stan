// The first unknown of system number k: in closed form, by Newton's method or by Powell's.
functions {
  vector residuals(vector unknowns, int k, real a, real b) {
    real x = unknowns[1];
    real y = unknowns[2];
    if (k == 1) return [exp(x) - 150 * a, y - 1]';
    if (k == 2) return [exp(x) - 1e30 * a, y - 1]';
    if (k == 3) return [exp(x) - b, y - 1]';
    if (k == 4) return [exp(x) - b, y - 1]';
    if (k == 5) return [exp(x) - 1e-30 * a, y - 1]';
    if (k == 6) return [atan(x) - a, y - 1]';
    if (k == 7) return [inv_logit(x) - a, y - 1]';
    if (k == 8) return [Phi(x) - a, y - 1]';
    if (k == 9) return [log(x) + 50 * a, y - 1]';
    if (k == 10) return [sqrt(x) - a, y - 1]';
    if (k == 11) return [log(x) - b, y - 1]';
    if (k == 12) return [x ^ 3 - b, y - 1]';
    if (k == 13) return [x ^ 9 - b, y - 1]';
    if (k == 14) return [1e-12 * (x * x - b), y - 1]';
    if (k == 15) return [1e15 * (x * x - a), y - 1]';
    if (k == 16) return [x * x - 1e-24 * a, y - 1]';
    if (k == 17) return [x * x - 1e24 * a, y - 1]';
    if (k == 18) return [1 / x - b, y - 1]';
    if (k == 19) return [(x / a) ^ 3 - 2 * x / a + 2, y - 1]';
    if (k == 20) return [cbrt(x - b) - a, y - 1]';
    if (k == 21) return [gamma_cdf(x | 1, b) - 0.99, y - 1]';
    if (k == 22) return [x * exp(x) - 100 * b, y - 1]';
    if (k == 23) return [exp(x + a) - exp(0.2), y - 1]';
    if (k == 24) return [tanh(x - 1000 * b) - a, y - 1]';
    if (k == 25) return [exp(x - 1e6) - b, y - 1]';
    if (k == 26) return [exp(lognormal_lcdf(x | a, 1)) - 0.5, y - 1]';
    if (k == 27) return [1e9 * x - a * y * 1e-9, square(y * 1e-9) - b]';
    if (k == 28) return [10 * (y - x * x), b - x]';
    if (k == 29) return [1e4 * x * y - 1, exp(-x) + exp(-y) - exp(-1e-4 / (45 * a)) - exp(-45 * a)]';
    if (k == 30) return [x - 13 + ((5 - y) * y - 2) * y - a, x - 29 + ((y + 1) * y - 14) * y - a]';
    if (k == 31) return [digamma(x) - digamma(x + y) - digamma(a) + digamma(a + b), digamma(y) - digamma(x + y) - digamma(b) + digamma(a + b)]';
    reject("no such case");
  }
  row_vector guess_and_root(int k, real a, real b) {
    if (k == 1) return [0, 1, log(150 * a)];
    if (k == 2) return [0, 1, log(1e30 * a)];
    if (k == 3) return [-200, 1, log(b)];
    if (k == 4) return [600, 1, log(b)];
    if (k == 5) return [0, 1, log(1e-30 * a)];
    if (k == 6) return [50, 1, tan(a)];
    if (k == 7) return [30, 1, logit(a)];
    if (k == 8) return [60, 1, inv_Phi(a)];
    if (k == 9) return [100, 1, exp(-50 * a)];
    if (k == 10) return [9, 1, a * a];
    if (k == 11) return [0, 1, exp(b)];
    if (k == 12) return [0, 1, cbrt(b)];
    if (k == 13) return [1e9, 1, b ^ (1.0 / 9)];
    if (k == 14) return [5, 1, sqrt(b)];
    if (k == 15) return [5, 1, sqrt(a)];
    if (k == 16) return [1, 1, 1e-12 * sqrt(a)];
    if (k == 17) return [1, 1, 1e12 * sqrt(a)];
    if (k == 18) return [10, 1, 1 / b];
    if (k == 19) return [0, 1, -1.7692923542386314 * a];
    if (k == 20) return [9, 1, b + a ^ 3];
    if (k == 21) return [20, 1, log(100) / b];
    if (k == 22) return [-3, 1, lambert_w0(100 * b)];
    if (k == 23) return [3, 1, 0.2 - a];
    if (k == 24) return [0, 1, 1000 * b + atanh(a)];
    if (k == 25) return [1e6 + 20, 1, 1e6 + log(b)];
    if (k == 26) return [80, 1, exp(a)];
    if (k == 27) return [1, 1, 1e-9 * a * sqrt(b)];
    if (k == 28) return [-120, 1, b];
    if (k == 29) return [0, 1, 1e-4 / (45 * a)];
    if (k == 30) return [0.5, -2, 5 + a];
    if (k == 31) return [5, 5, a];
    reject("no such case");
  }
}
data { int k; int is_solved; }
parameters { real a; real b; }
model {
  vector[3] known = guess_and_root(k, a, b)';
  if (is_solved == 0) target += known[3];
  if (is_solved == 1) target += solve_newton(residuals, known[1:2], k, a, b)[1];
  if (is_solved == 2) target += solve_powell(residuals, known[1:2], k, a, b)[1];
}
