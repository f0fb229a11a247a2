// Two of 62 values have two modes each, independently. Exchanging them keeps the density, but is no relabelling.
parameters { vector[2] a; vector[60] x; }
model {
  for (k in 1:2) target += log_mix(0.25, normal_lpdf(a[k] | -1, 0.1), normal_lpdf(a[k] | 1, 0.2));
  x[1] ~ std_normal();
  x[2:60] ~ normal(0.8 * x[1:59], 0.6);
}
generated quantities { real first_low = a[1] < -0.3, second_low = a[2] < -0.3; }
