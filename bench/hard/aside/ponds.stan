// Prey with limited food and their predators, solved once for each pond. Textbook style, centred.
functions {
  vector change(real t, vector y, real growth, real capacity, real attack, real gain, real death) {
    return [y[1] * (growth * (1 - y[1] / capacity) - attack * y[2]), y[2] * (gain * y[1] - death)]';
  }
}
data {
  int<lower=1> J, T;
  array[T] real week;
  array[J] vector<lower=0>[2] stocked;
  array[J, T] vector<lower=0>[2] density;
}
parameters {
  real<lower=0> growth, attack, gain, death, tau, sigma;
  real mu;
  vector[J] log_capacity;
}
model {
  growth ~ lognormal(0, 0.5);
  attack ~ lognormal(-0.5, 0.5);
  gain ~ lognormal(-1, 0.5);
  death ~ lognormal(-0.5, 0.5);
  mu ~ normal(1.5, 0.5);
  tau ~ normal(0, 0.5);
  sigma ~ normal(0, 0.5);
  log_capacity ~ normal(mu, tau);
  for (j in 1:J) {
    array[T] vector[2] y = ode_rk45(change, stocked[j], 0, week, growth, exp(log_capacity[j]), attack, gain, death);
    for (t in 1:T) {
      density[j, t] ~ lognormal(log(y[t]), sigma);
    }
  }
}
