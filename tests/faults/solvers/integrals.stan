// Integral number k, computed or in closed form.
functions {
  real integrand(real x, real xc, array[] real p, array[] real unused, array[] int chosen) {
    int k = chosen[1];
    real a = p[1];
    real b = p[2];
    // Narrow or distant mass.
    if (k == 1) return exp(normal_lpdf(x | 225 * a, 1));
    if (k == 2) return exp(normal_lpdf(x | 45, 1)) * a;
    if (k == 3) return exp(gamma_lpdf(x | 1000 * a, 1)) * x;
    if (k == 4) return exp(gamma_lpdf(x | 2, 5e6 * a));
    if (k == 5) return exp(normal_lpdf(x | 2 * b, 1));
    if (k == 6) return exp(normal_lpdf(x | 5e4 + 600 * a, 1));
    if (k == 7) return exp(normal_lpdf(x | -5e4 * a, 1)) * x;
    if (k == 8) return exp(normal_lpdf(x | 1e6 + a, b));
    if (k == 9) return exp(normal_lpdf(x | 2500 * a, 0.01));
    if (k == 10) return exp(normal_lpdf(x | b, 1e-7)) * (1 + 1e4 * (x - 1.5));
    if (k == 11) return exp(normal_lpdf(x | 0.37 + a, 1e-5));
    if (k == 12) return exp(normal_lpdf(x | 0, 1e-12 * b));
    if (k == 13) return exp(normal_lpdf(x | 0, 1e12 * b));
    if (k == 14) return exp(normal_lpdf(x | a, b));
    if (k == 15) return exp(normal_lpdf(x | a, b));
    if (k == 16) return exp(beta_lpdf(x | 1e6 * a, 1e6)) * x;
    if (k == 17) return exp(normal_lpdf(x | a, 1) - 600);
    // Several peaks.
    if (k == 18) return exp(normal_lpdf(x | 0, 1)) + a * exp(normal_lpdf(x | 300 * b, 1));
    if (k == 19) return exp(normal_lpdf(x | -700, 1)) + a * exp(normal_lpdf(x | 90, 0.1)) + exp(normal_lpdf(x | b, 0.001));
    if (k == 20) return exp(normal_lpdf(x | 9000, 1)) + a * exp(normal_lpdf(x | 2e4, 1));
    if (k == 21) return exp(cauchy_lpdf(x | 0, b)) + a * exp(normal_lpdf(x | 50, 0.5));
    if (k == 22) return 1 + exp(normal_lpdf(x | 3.3 * a, 0.005));
    // Singularities.
    if (k == 23) return exp(gamma_lpdf(x | a, 1));
    if (k == 24) return x * (x > 0.5 ? xc : 1 - x) ^ (a - 1);
    if (k == 25) return x ^ (a / 20 - 1);
    if (k == 26) return (1 - x) ^ (a - 1);
    if (k == 27) return exp(beta_lpdf(x | a, 2 * a)) * x * b;
    if (k == 28) return (x < 3 ? -xc : x - 2) ^ (a - 1);
    if (k == 29) return (x - 2) ^ (2 * a - 1) * exp(2 - x);
    if (k == 30) return a / sqrt(1 - x * x);
    if (k == 31) return log(a * x);
    if (k == 32) return abs(x) ^ (a - 1);
    if (k == 33) return a * log(abs(x - 0.3));
    if (k == 34) return a / sqrt(abs(x - 0.3));
    // xc is measured to the ends of the parts on each side of 0.
    if (k == 35) return a * abs(xc);
    // Heavy tails.
    if (k == 36) return exp(lognormal_lpdf(x | 10, 2.5 * a));
    if (k == 37) return exp(lognormal_lpdf(x | a, 4 * b)) * x;
    if (k == 38) return exp(student_t_lpdf(x | a, b, 1));
    if (k == 39) return x ^ (-1 - a / 10);
    if (k == 40) return 1 / (b + x * x);
    // Kinks and steps.
    if (k == 41) return exp(-abs(x - b) / a);
    if (k == 42) return fmax(x - b, 0) * exp(-x);
    if (k == 43) return x < b ? a : 0;
    if (k == 44) return x > 2 * b ? exp(-a * x) : 0;
    if (k == 45) return floor(x) * a;
    if (k == 46) return x > 7 && x < 7 + a / 10 ? b : 0;
    if (k == 47) return exp(-x) * (x < a ? 1 : b);
    // Overflow, 0 / 0 or a rejection where there is no mass.
    if (k == 48) return x ^ (20 * b) * exp(-x);
    if (k == 49) return exp(x - a) / square(1 + exp(x - a));
    if (k == 50) return b * x ^ 3 / (exp(x) - 1);
    if (k == 51) return exp(poisson_lpmf(3 | exp(x + a)));
    if (k == 52) return exp(normal_lpdf(b | 0, exp(x)));
    if (k == 53) return exp(weibull_lpdf(x | 4 * b, a));
    if (k == 54) return sin(x) / x * exp(-b * x);
    // Zeros and cancellation.
    if (k == 55) return 0;
    if (k == 56) return (a - 0.2) * exp(-x);
    if (k == 57) return x * exp(normal_lpdf(x | 0, b));
    if (k == 58) return cos(100 * a * x);
    if (k == 59) return sin((a - 0.2) * x);
    if (k == 60) return exp(normal_lpdf(x | 1000 * b, 1));
    if (k == 61) return exp(-x) * (a * b / a / b);
    // Limits that vary.
    if (k == 62) return x * x;
    if (k == 63) return exp(-b * x);
    if (k == 64) return x;
    if (k == 65) return x * log(x);
    if (k == 66) return abs(xc);
    if (k == 67) return abs(xc) ^ -0.5;
    // Vast and tiny ranges.
    if (k == 68) return exp(normal_lpdf(x | a, 1));
    if (k == 69) return exp(lognormal_lpdf(x | 30, a / 10));
    if (k == 70) return a;
    reject("no such case");
  }
  row_vector limits_and_value(int k, real a, real b) {
    real inf = positive_infinity();
    if (k == 1) return [0, inf, 1];
    if (k == 2) return [0, inf, a];
    if (k == 3) return [0, inf, 1000 * a];
    if (k == 4) return [0, inf, 1];
    if (k == 5) return [0, 1e5, Phi(2 * b)];
    if (k == 6) return [0, 1e5, 1];
    if (k == 7) return [-inf, inf, -5e4 * a];
    if (k == 8) return [0, inf, 1];
    if (k == 9) return [-inf, inf, 1];
    if (k == 10) return [-inf, inf, 1 + 1e4 * (b - 1.5)];
    if (k == 11) return [0, 1, 1];
    if (k == 12) return [-1, 1, 1];
    if (k == 13) return [-inf, inf, 1];
    if (k == 14) return [-1e9, 1e9, 1];
    if (k == 15) return [-1e6, inf, 1];
    if (k == 16) return [0, 1, a / (a + 1)];
    if (k == 17) return [-inf, inf, exp(-600)];
    if (k == 18) return [-inf, inf, 1 + a];
    if (k == 19) return [-inf, inf, 2 + a];
    if (k == 20) return [0, inf, 1 + a];
    if (k == 21) return [-inf, inf, 1 + a];
    if (k == 22) return [0, 1, 2];
    if (k == 23) return [0, inf, 1];
    if (k == 24) return [0, 1, 1 / (a * (a + 1))];
    if (k == 25) return [0, 1, 20 / a];
    if (k == 26) return [0, 1, 1 / a];
    if (k == 27) return [0, 1, b / 3];
    if (k == 28) return [2, 4, 2 ^ a / a];
    if (k == 29) return [2, inf, tgamma(2 * a)];
    if (k == 30) return [-1, 1, a * pi()];
    if (k == 31) return [0, 1, log(a) - 1];
    if (k == 32) return [-1, 2, (1 + 2 ^ a) / a];
    if (k == 33) return [0, 1, a * (0.3 * log(0.3) + 0.7 * log(0.7) - 1)];
    if (k == 34) return [0, 1, 2 * a * (sqrt(0.3) + sqrt(0.7))];
    if (k == 35) return [-1, 3, a * 2.5];
    if (k == 36) return [0, inf, 1];
    if (k == 37) return [0, inf, exp(a + 8 * b * b)];
    if (k == 38) return [-inf, inf, 1];
    if (k == 39) return [1, inf, 10 / a];
    if (k == 40) return [-inf, 0, pi() / (2 * sqrt(b))];
    if (k == 41) return [-inf, inf, 2 * a];
    if (k == 42) return [0, inf, exp(-b)];
    if (k == 43) return [0, 10, a * b];
    if (k == 44) return [0, inf, exp(-2 * a * b) / a];
    if (k == 45) return [0, 10.5, 50 * a];
    if (k == 46) return [0, 100, a * b / 10];
    if (k == 47) return [0, inf, 1 + (b - 1) * exp(-a)];
    if (k == 48) return [0, inf, tgamma(20 * b + 1)];
    if (k == 49) return [-inf, inf, 1];
    if (k == 50) return [0, inf, b * pi() ^ 4 / 15];
    if (k == 51) return [-inf, inf, 1.0 / 3];
    if (k == 52) return [-inf, inf, 0.5 / b];
    if (k == 53) return [0, inf, 1];
    if (k == 54) return [0, inf, atan(1 / b)];
    if (k == 55) return [0, inf, 0];
    if (k == 56) return [0, inf, a - 0.2];
    if (k == 57) return [-inf, inf, 0];
    if (k == 58) return [0, 10, sin(1000 * a) / (100 * a)];
    if (k == 59) return [0, 3, 4.5 * (a - 0.2)];
    if (k == 60) return [0, 1, 0];
    if (k == 61) return [0, inf, 1];
    if (k == 62) return [-a, b, (a ^ 3 + b ^ 3) / 3];
    if (k == 63) return [a, inf, exp(-a * b) / b];
    if (k == 64) return [a, a, 0];
    if (k == 65) return [a - a, b, b * b * (log(b) / 2 - 0.25)];
    if (k == 66) return [a, b, square(b - a) / 4];
    if (k == 67) return [-a, b, sqrt(8 * a) + sqrt(8 * b)];
    if (k == 68) return [-1e300, 1e300, 1];
    if (k == 69) return [0, inf, 1];
    if (k == 70) return [0, 1e-200, a * 1e-200];
    reject("no such case");
  }
}
data { int k; int is_solved; }
parameters { real a; real b; }
model {
  row_vector[3] known = limits_and_value(k, a, b);
  target += is_solved ? integrate_1d(integrand, known[1], known[2], {a, b}, {0.0}, {k}) : known[3];
}
