// function: prepare
// has: runtime "bmod_rt_.*cost
parameters { real a; }
model { target += sin(a); }
