// A daily series with a drifting level, an effect for each weekday, and heavy tails.
data {
  int<lower=2> T;
  vector[T] demand;
  array[T] int<lower=1, upper=7> weekday;
}
parameters {
  real start, drift;
  vector[T - 1] shock;
  sum_to_zero_vector[7] day;
  real<lower=0> tau, sigma;
}
transformed parameters {
  vector[T] level;
  level[1] = start;
  for (t in 2:T) level[t] = level[t - 1] + drift + tau * shock[t - 1];
}
model {
  start ~ normal(0, 2);
  drift ~ normal(0, 0.1);
  shock ~ std_normal();
  day ~ normal(0, 1);
  tau ~ normal(0, 0.2);
  sigma ~ normal(0, 1);
  demand ~ student_t(4, level + day[weekday], sigma);
}
