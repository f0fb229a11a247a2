frame <- data.frame(rating, compulsory, student, lecturer, department = department[lecturer])
model <- rating ~ compulsory + (1 | student) + (1 | lecturer) + (1 | department)
lme4 <- function() lmer(model, frame)
glmmTMB <- function() glmmTMB::glmmTMB(model, frame)
