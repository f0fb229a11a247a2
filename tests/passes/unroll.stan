// lacks: = for
parameters { vector[3] x; }
model { for (k in 1:3) target += sin(x[k]); }
