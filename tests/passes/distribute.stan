// has: runtime "bmod_rt_scan
data { int N; vector[N] y; }
parameters { real a; }
model {
  real level = 0;
  for (n in 1:N) { level = a * level + exp(a * y[n]); target += sin(level); }
}
