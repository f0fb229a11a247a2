series <- cumsum(!has_past)
frame <- data.frame(y, a = X[, 1], b = X[, 2], series, time = factor(sequence(table(series))))
glmmTMB <- function() glmmTMB::glmmTMB(y ~ a + b + ar1(time + 0 | series), frame, poisson)
