// An enzyme that binds far faster than its substrate runs out, a stiff system. Textbook style.
functions {
  // The states are substrate, complex and product.
  vector kinetics(real t, vector y, real k_on, real k_off, real k_cat, real enzyme) {
    real binding = k_on * y[1] * (enzyme - y[2]) - k_off * y[2];
    return [-binding, binding - k_cat * y[2], k_cat * y[2]]';
  }
}
data {
  int<lower=1> T;
  array[T] real minute;
  real<lower=0> enzyme, substrate;
  vector[T] product;
}
parameters {
  real<lower=0> K_m, k_off, k_cat, sigma;
}
model {
  array[T] vector[3] y = ode_bdf_tol(kinetics, [substrate, 0, 0]', 0, minute, 1e-8, 1e-8, 100000,
                                     (k_off + k_cat) / K_m, k_off, k_cat, enzyme);
  K_m ~ lognormal(1, 1);
  k_off ~ lognormal(5.3, 0.5);
  k_cat ~ lognormal(3, 1);
  sigma ~ normal(0, 0.5);
  product ~ normal(y[:, 3], sigma);
}
