// data: {"N": 37}
// after: lower
// has: = for 37 \{
data { int N; }
parameters { vector[N] x; }
model { x ~ normal(0, 1); }
