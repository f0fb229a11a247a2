// has: primitive "cos"
parameters { real a; }
model { target += sin(a); }
