// At whole times a frequency of 1.1 looks just like 2 pi - 1.1, so the prior alone shares the mass between them.
transformed data {
  vector[30] t = linspaced_vector(30, 1, 30), y;
  for (n in 1:30) y[n] = 2 * sin(1.1 * t[n] + 0.4) + 0.5 * inv_Phi((n * 13 % 30 + 0.5) / 30);
}
parameters { real<lower=0, upper=2 * pi()> frequency; real a, b; real<lower=0> sigma; }
model {
  frequency ~ exponential(0.25); a ~ normal(0, 3); b ~ normal(0, 3); sigma ~ exponential(1);
  y ~ normal(a * sin(frequency * t) + b * cos(frequency * t), sigma);
}
generated quantities { real slow = frequency < pi(); }
