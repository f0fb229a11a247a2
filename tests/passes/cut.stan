// fine-grained: yes
// has: piece
parameters { real a, b; }
model { target += lgamma(exp(a) + sin(b)); }
