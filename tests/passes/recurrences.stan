// function: generate
// lacks: = load %v[.0-9]*, %n
data { int N; }
parameters { real a; }
generated quantities {
  vector[N] v;
  v[1] = a;
  for (n in 2:N) v[n] = sin(v[n - 1]);
}
