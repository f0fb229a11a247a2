frame <- data.frame(y, x = line[, 1])
model <- list(y ~ s(x, bs = "ps", k = 14), ~ s(x, bs = "ps", k = 14))
mgcv <- function() gam(model, data = frame, family = gaulss())
