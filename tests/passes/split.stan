// The array becomes two numbers, although a branch keeps its stores from being forwarded.
// after: terms
// lacks: %pair[.0-9]*: real = alloc [^,]*, 2
parameters { real a; }
model {
  vector[2] pair = [a, 1]';
  if (a > 0) { pair[1] = lgamma(a); print(a); }
  target += pair[1] * pair[2];
}
