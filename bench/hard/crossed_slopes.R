frame <- data.frame(y, a = X[, 2], b = X[, 3], subject, item)
model <- log(y) ~ a * b + (1 + a + b | subject) + (1 + a | item)
lme4 <- function() lmer(model, frame)
glmmTMB <- function() glmmTMB::glmmTMB(model, frame)
