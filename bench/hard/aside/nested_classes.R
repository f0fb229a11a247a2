frame <- data.frame(y, a = X[, 1], b = X[, 2], c = X[, 3], school, classroom)
model <- y ~ a + b + c + (1 + a | school) + (1 | classroom)
lme4 <- function() glmer(model, frame, binomial)
glmmTMB <- function() glmmTMB::glmmTMB(model, frame, binomial)
