frame <- data.frame(y, age = x[, 2], squared = x[, 3], child)
model <- y ~ age + squared + (1 + age + squared | child)
lme4 <- function() lmer(model, frame)
glmmTMB <- function() glmmTMB::glmmTMB(model, frame)
