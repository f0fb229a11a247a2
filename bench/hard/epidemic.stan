// Reported cases of an SEIR epidemic, a non-stiff system. Textbook style.
functions {
  vector seir(real t, vector y, real beta, real onset, real recovery, real population) {
    real infections = beta * y[1] * y[3] / population;
    return [-infections, infections - onset * y[2], onset * y[2] - recovery * y[3], recovery * y[3]]';
  }
}
data {
  int<lower=1> T;
  array[T] real day;
  real<lower=0> population;
  array[T] int<lower=0> cases;
}
parameters {
  real<lower=0> beta, onset, recovery, seeded, overdispersion;
  real<lower=0, upper=1> reported;
}
transformed parameters {
  vector[T] expected;
  {
    vector[4] start = [population - 2 * seeded, seeded, seeded, 0]';
    array[T] vector[4] y = ode_rk45(seir, start, 0, day, beta, onset, recovery, population);
    for (t in 1:T) {
      expected[t] = reported * onset * y[t, 2] + 0.01;
    }
  }
}
model {
  beta ~ lognormal(log(0.6), 0.5);
  onset ~ lognormal(log(0.3), 0.2);
  recovery ~ lognormal(log(0.2), 0.2);
  seeded ~ lognormal(2, 1);
  reported ~ beta(2, 4);
  overdispersion ~ exponential(5);
  cases ~ neg_binomial_2(expected, inv(overdispersion));
}
generated quantities {
  real R0 = beta / recovery;
}
