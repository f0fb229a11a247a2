// Equal values are computed once, and a store is forwarded to its load.
// after: stage
// once: primitive "exp"
parameters { real a; }
model { real e = exp(a); target += e * exp(a); }
