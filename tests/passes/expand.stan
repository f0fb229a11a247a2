// lacks: primitive
parameters { real a; }
model { target += log1p_exp(a); }
