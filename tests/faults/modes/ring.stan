// One ridge of equal tops, on which a straight line between any two dips.
parameters { real x, y; }
model { 5 ~ normal(hypot(x, y), 0.2); }
