# Outcomes and predictors of extreme scale, and their maximum-likelihood fits.
suppressMessages({library(MASS); library(lme4); library(glmmTMB); library(ordinal); library(jsonlite)})
set.seed(1)
n <- 120
d <- data.frame(x = round(rnorm(n), 2), g = rep(letters[1:12], 10), h = rep(c("p", "q"), each = 60),
                year = 1990 + 1:n %% 29, time = round(exp(rnorm(n, 14, 1))), tries = 1000000L)
u <- rnorm(12)[factor(d$g)]
d <- within(d, {
  claims <- rpois(n, time * exp(-12 + 0.3 * x + 0.5 * u))
  visits <- rnbinom(n, mu = exp(15 + 0.3 * x + 0.5 * (h == "q")), size = 1.5)
  reads <- rnbinom(n, mu = exp(9 + 3.5 * u), size = 3000)
  rare <- rbinom(n, tries, plogis(-11 + 0.3 * x + u))
  sure <- rbinom(n, tries, plogis(11 + 0.3 * x + u))
  failed <- rbinom(n, 1, 1 - exp(-time * exp(-15 + 0.5 * x)))
  mass <- signif(rgamma(n, 1e6, 1e6 / exp(20 + 3 * x)), 7)
  share <- signif(rbeta(n, 1e7 * plogis(-12 + 0.3 * x + 0.5 * u), 1e7), 4)
  cases <- rpois(n, exp(2 + 0.02 * (year - 2005) * (1 + (h == "q"))))
  level <- round(1000 + 0.3 * (year - 2005) * (h == "q") + 0.02 * (year - 2005)^2 + rnorm(n), 2)
  grade <- cut(3 * x + rnorm(n), c(-Inf, -4, -2, 0, 2, 4, Inf), labels = FALSE)
})
write.csv(d, "scales.csv", row.names = FALSE, quote = FALSE)

reference <- function(formula, family, link, fit, ...) {
  fitted <- fit(as.formula(formula), data = d, ...)
  table <- coef(summary(fitted))
  if (is.list(table)) table <- table$cond
  list(formula = formula, family = family, link = link, estimate = I(unname(table[, 1])), se = I(unname(table[, 2])))
}
generalised <- function(formula, family, link, fit = glm) {
  reference(formula, tolower(family), link, function(f, data) fit(f, data = data, family = get(family)(link)))
}
references <- list(
  generalised("claims ~ x + offset(log(time)) + (1 | g)", "poisson", "log", glmer),
  generalised("cases ~ year * h", "poisson", "log"),
  reference("visits ~ 0 + h + x", "negbinomial", "log", glm.nb),
  reference("reads ~ (1 | g)", "negbinomial", "log", function(f, data) glmmTMB(f, data, family = nbinom2)),
  generalised("cbind(rare, tries - rare) ~ x + (1 | g)", "binomial", "logit", glmer),
  generalised("cbind(sure, tries - sure) ~ x + (1 | g)", "binomial", "logit", glmer),
  generalised("cbind(sure, tries - sure) ~ 0 + h + x", "binomial", "probit"),
  generalised("failed ~ 0 + h + x + offset(log(time))", "binomial", "cloglog"),
  generalised("mass ~ x", "Gamma", "log"),
  reference("share ~ x + (1 | g)", "beta", "logit", function(f, data) glmmTMB(f, data, family = beta_family())),
  generalised("level ~ year + I(year^2)", "gaussian", "identity"),
  generalised("level ~ year * h", "gaussian", "identity"),
  generalised("level ~ 0 + h + year", "gaussian", "identity"),
  generalised("level ~ 0 + x", "gaussian", "identity"),
  reference("grade ~ x", "ordinal", "probit", function(f, data) clm(update(f, factor(.) ~ .), data = data, link = "probit"))
)
writeLines(c("[", paste(sapply(references, toJSON, auto_unbox = TRUE, digits = I(9)), collapse = ",\n"), "]"), "references.json")
