// A monthly series with a wandering level and slope, and a yearly wave. Textbook style, written by its shocks.
data {
  int<lower=2> T;
  vector[T] y;
  matrix[T, 2] season;
}
parameters {
  real first_level, first_slope;
  vector[T - 1] level_shock, slope_shock;
  vector[2] wave;
  real<lower=0> sd_level, sd_slope, sigma;
}
transformed parameters {
  vector[T] level, slope;
  level[1] = first_level;
  slope[1] = first_slope;
  for (t in 2:T) {
    level[t] = level[t - 1] + slope[t - 1] + sd_level * level_shock[t - 1];
    slope[t] = slope[t - 1] + sd_slope * slope_shock[t - 1];
  }
}
model {
  first_level ~ normal(0, 10);
  first_slope ~ normal(0, 1);
  wave ~ normal(0, 2);
  sd_level ~ normal(0, 0.5);
  sd_slope ~ normal(0, 0.1);
  sigma ~ normal(0, 1);
  level_shock ~ std_normal();
  slope_shock ~ std_normal();
  y ~ normal(level + season * wave, sigma);
}
