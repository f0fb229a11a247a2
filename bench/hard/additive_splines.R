frame <- data.frame(y, a = lines[, 1], b = lines[, 2], c = lines[, 3])
model <- y ~ s(a, bs = "ps", k = 12) + s(b, bs = "ps", k = 12) + s(c, bs = "ps", k = 12)
mgcv <- function() gam(model, data = frame, method = "REML")
