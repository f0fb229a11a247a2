data { int N, J; vector[N] x, y; array[N] int<lower=1, upper=J> g; }
parameters { real b_Intercept, b_x; real<lower=0> sd_g__Intercept, sigma; vector[J] u; }
model {
  target += normal_lpdf(y | b_Intercept + b_x * x + u[g], sigma);
  u ~ normal(0, sd_g__Intercept);
  b_Intercept ~ normal(7, 3);
  b_x ~ std_normal();
  sd_g__Intercept ~ std_normal();
  sigma ~ normal(0, 2) T[0, ];
}
