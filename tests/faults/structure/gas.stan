// A level, a slope and quarterly seasons, centred. A whitened step costs as much as 75 plain ones.
data {
  int N;
  vector[N] gas;
}
parameters {
  real<lower=0> level_sd, slope_sd, season_sd, noise_sd;
  vector[N] level, slope, season;
}
model {
  [level_sd, slope_sd, season_sd, noise_sd] ~ normal(0, 0.1);
  level[1] ~ normal(2, 1);
  slope[1] ~ normal(0, 0.1);
  season[1:3] ~ normal(0, 1);
  for (t in 2:N) {
    level[t] ~ normal(level[t - 1] + slope[t - 1], level_sd);
    slope[t] ~ normal(slope[t - 1], slope_sd);
  }
  for (t in 4:N) season[t] ~ normal(-sum(season[(t - 3):(t - 1)]), season_sd);
  log10(gas) ~ normal(level + season, noise_sd);
}
