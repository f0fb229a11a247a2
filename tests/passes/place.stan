// has: = restore
data { real y; }
parameters { real a; }
model { target += sin(a * y); }
