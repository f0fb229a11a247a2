// Three modes with weights 0.2, 0.5 and 0.3. Their widths differ a hundredfold, and the last is skewed.
parameters { vector[3] x; }
model {
  target += log_sum_exp([log(0.2) + normal_lpdf(x | -1.5, 0.02), log(0.5) + normal_lpdf(x | 30, 2),
                         log(0.3) + gumbel_lpdf(x | 1.5, 0.2)]);
}
generated quantities { real narrow = mean(x) < 0, wide = mean(x) > 12, square = square(x[1]); }
