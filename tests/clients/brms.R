# Fits ten models with brm(), and asks of each what a user would. Arguments: the names of some cases, or none for
# all. CMDSTAN says where the models run. A case stops with an error unless its estimates agree with those of
# a classical fit.
suppressPackageStartupMessages(library(brms))
options(brms.backend = "cmdstanr", mc.cores = 2, warn = 1)
grDevices::pdf(NULL)

fit_with <- function(...) brm(..., chains = 2, seed = 1, refresh = 0, silent = 2)

# Each coefficient must be within half a posterior standard deviation of the reference.
agree <- function(fit, reference) {
  estimates <- fixef(fit)[names(reference), , drop = FALSE]
  distances <- abs(estimates[, "Estimate"] - reference) / estimates[, "Est.Error"]
  if (!all(distances < 0.5)) stop("too far from the reference: ", toString(round(distances, 2)))
  fit
}

slopes <- function(coefficients) coefficients[names(coefficients) != "(Intercept)"]

cases <- list(
  linear = function() {
    agree(fit_with(mpg ~ wt * hp, data = mtcars), slopes(coef(lm(mpg ~ wt * hp, data = mtcars))))
  },
  correlated_slopes = function() {
    growth <- as.data.frame(nlme::Orthodont)
    reference <- nlme::lme(distance ~ age, random = ~ age | Subject, data = growth)
    agree(fit_with(distance ~ age + (age | Subject), data = growth), slopes(nlme::fixef(reference)))
  },
  logistic_on_threads = function() {
    model <- case ~ spontaneous + induced
    fit <- fit_with(model, data = infert, family = bernoulli(), threads = threading(2))
    agree(fit, slopes(coef(glm(model, binomial(), infert))))
  },
  negative_binomial = function() {
    model <- count ~ zAge + zBase * Trt
    agree(fit_with(model, data = epilepsy, family = negbinomial()), slopes(coef(MASS::glm.nb(model, epilepsy))))
  },
  ordinal = function() {
    reference <- MASS::polr(ordered(rating) ~ period + carry + treat, data = inhaler)
    agree(fit_with(rating ~ period + carry + treat, data = inhaler, family = cumulative()), coef(reference))
  },
  censored = function() {
    reference <- survival::survreg(survival::Surv(time, 1 - censored) ~ age + sex, kidney, dist = "lognormal")
    agree(fit_with(time | cens(censored) ~ age + sex, data = kidney, family = lognormal()), slopes(coef(reference)))
  },
  hurdle = function() {
    fit <- fit_with(bf(count ~ zBase, hu ~ zAge), data = epilepsy, family = hurdle_poisson())
    agree(fit, c(hu_zAge = coef(glm(count == 0 ~ zAge, binomial(), epilepsy))[["zAge"]]))
  },
  smooth = function() {
    air <- na.omit(airquality)
    reference <- mgcv::gam(log(Ozone) ~ Wind + s(Temp), data = air, method = "REML")
    agree(fit_with(log(Ozone) ~ Wind + s(Temp), data = air), coef(reference)["Wind"])
  },
  nonlinear = function() {
    treated <- Puromycin[Puromycin$state == "treated", ]
    reference <- coef(nls(rate ~ top * conc / (half + conc), treated, list(top = 200, half = 0.1)))
    priors <- prior(normal(200, 100), nlpar = "top") + prior(normal(0, 1), nlpar = "half", lb = 0)
    fit <- fit_with(bf(rate ~ top * conc / (half + conc), top + half ~ 1, nl = TRUE), data = treated, prior = priors)
    agree(fit, setNames(reference, c("top_Intercept", "half_Intercept")))
  },
  multivariate = function() {
    fit <- fit_with(bf(mvbind(mpg, qsec) ~ wt) + set_rescor(TRUE), data = mtcars)
    agree(fit, setNames(coef(lm(cbind(mpg, qsec) ~ wt, mtcars))["wt", ], c("mpg_wt", "qsec_wt")))
  }
)

examine <- function(fit) {
  response <- if (is.mvbrmsformula(fit$formula)) fit$formula$responses[[1]]
  stopifnot(all(summary(fit)$fixed$Rhat < 1.05))
  stopifnot(is.finite(suppressWarnings(loo(fit))$estimates["elpd_loo", "Estimate"]))
  print(suppressWarnings(pp_check(fit, ndraws = 10, resp = response)))
  effects <- conditional_effects(fit, categorical = identical(fit$family$family, "cumulative"), resolution = 20)
  stopifnot(length(effects) > 0, all(is.finite(effects[[1]]$estimate__)))
}

approximate <- function() {
  reference <- slopes(coef(lm(dist ~ speed, data = cars)))
  for (algorithm in c("pathfinder", "laplace", "meanfield", "fullrank")) {
    agree(brm(dist ~ speed, data = cars, algorithm = algorithm, seed = 1, silent = 2), reference)
  }
}

invisible(loadNamespace("rstan")) # which the first brm() would otherwise be timed for
chosen <- commandArgs(trailingOnly = TRUE)
if (!length(chosen)) chosen <- c(names(cases), "approximate")
for (name in setdiff(chosen, "approximate")) {
  seconds <- system.time(fit <- cases[[name]]())[["elapsed"]]
  examine(fit)
  cat(sprintf("%s: brm() took %.1f s\n", name, seconds))
}
if ("approximate" %in% chosen) approximate()
