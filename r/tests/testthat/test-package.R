# `make test-r` sets BMOD, the program to compare with.

set.seed(1)
doses <- c("low", "mid, or so", "high")
frame <- data.frame(
  x = round(rnorm(120), 3), dose = rep(doses, 40), g = paste0("site \u00e9", rep(1:8, each = 15))
)
frame$y <- round(1 + 2 * frame$x + rep(0:2, 40) + rep(rnorm(8), each = 15) + rnorm(120), 3)
files <- function() list.files(c(".", tempdir()), recursive = TRUE, include.dirs = TRUE)
files_before <- files()
fit <- bmod_formula(y ~ x + dose + (1 | g), frame, seed = 1)
files_after <- files()
slope <- bmod_draws(fit)$b_x
standard <- "parameter z; z ~ normal(0, 1);"
fault_of <- function(call) tryCatch(call, bmod_error = identity)

test_that("a fit and its answers are those of the command line", {
  expect_identical(files_after, files_before)
  skip_if(Sys.getenv("BMOD") == "")
  before <- setwd(tempdir()) # the command writes its model where it is run
  on.exit(setwd(before))
  command <- function(...) system2(Sys.getenv("BMOD"), shQuote(c(...)), stdout = TRUE, stderr = FALSE)
  table <- function(...) read.csv(text = command(..., "--csv"))
  path <- tempfile(fileext = ".csv")
  theirs <- tempfile()
  write.csv(frame, path, row.names = FALSE)
  command("formula", "y ~ x + dose + (1 | g)", path, "--seed=1", "-o", theirs)
  expect_identical(bmod_draws(fit), bmod_draws(bmod_load(theirs)))
  expect_identical(bmod_draws(fit), bmod_draws(bmod_formula("y ~ x + dose + (1 | g)", path, seed = 1)))
  expect_equivalent(
    summary(fit, quantiles = 0.25)[c("variable", "mean", "rhat", "lower", "q25")],
    table("summary", theirs)[c("variable", "mean", "rhat", "q2.5", "q25")]
  )
  expect_equal(predict(fit)[c("row", "mean")], table("predict", theirs)[c("row", "mean")])
  along <- table("predict", theirs, "--along=dose")
  expect_equal(predict(fit, along = "dose")[c("dose", "mean")], along[c("dose", "mean")])
  expect_equal(bmod_effects(fit, "x")$mean, table("effects", theirs, "x")$mean)
  expect_identical(command("--version"), paste("bmod", packageVersion("bmod")))
})

test_that("hypotheses and new rows follow from the draws", {
  answers <- bmod_hypothesis(fit, c("b_x > 2", "2 * b_x"), rope = c(3, 4))
  expect_equal(answers$probability, c(mean(slope > 2), mean(slope > 1.5 & slope < 2)))
  expect_equal(answers$mean, c(NA, 2 * mean(slope)))
  predicted <- bmod_predict_draws(fit, data.frame(x = 0:1, dose = "low", g = frame$g[1]), mean = TRUE)
  expect_equal(predicted$draws[, 2] - predicted$draws[, 1], slope)
  expect_equal(predict(fit, along = "x", values = c(-1, 1))$x, c(-1, 1))
})

test_that("fits are compared under their names", {
  expect_identical(bmod_compare(flat = bmod_formula(y ~ 1, frame, seed = 1), fit)$fit, c("fit", "flat"))
  coins <- lapply(sprintf("y ~ binomial(10, %g);", c(0.25, 0.5)), bmod_run, list(y = 3))
  factor <- dbinom(3, 10, 0.25) / dbinom(3, 10, 0.5)
  expect_equal(bmod_evidence(coins[[1]], coins[[2]], prior_odds = 1:2)$probability[1], factor / (factor + 2))
})

test_that("factors keep their order of levels", {
  frame$dose <- factor(frame$dose, c("unused", doses))
  for (data in list(frame, as.list(frame))) {
    levelled <- bmod_run("y ~ normal(a[dose], 2); a[dose] ~ normal(0, 5);", data, seed = 1)
    expect_identical(summary(levelled)$variable, sprintf("a[%s]", doses))
  }
  expect_false("b_doselow" %in% summary(bmod_formula(y ~ dose, frame, seed = 1))$variable)
  frame$dose <- as.ordered(frame$dose)
  ordinal <- bmod_formula(dose ~ x, frame, "ordinal", seed = 1)
  expect_identical(predict(ordinal, frame[1, ], probabilities = TRUE)$category, doses)
})

test_that("families, priors and scaled columns are as R writes them", {
  counts <- bmod_formula(breaks ~ wool, warpbreaks, poisson(), seed = 1)
  expected <- coef(glm(breaks ~ wool, poisson(), warpbreaks))[[2]]
  expect_equal(summary(counts)["b_woolB", "mean"], expected, tolerance = 0.005, scale = 1)
  frame$x <- scale(frame$x)
  pinned <- bmod_formula(y ~ x, frame, prior_for = c(x = "normal(7, 0.001)"), seed = 1)
  expect_equal(summary(pinned)["b_x", "mean"], 7, tolerance = 0.001)
})

test_that("arrays keep their shape, and missing values of every kind are missing", {
  model <- "data { matrix[2, 3] m; } parameters { real x; } model { x ~ normal(m[1, 2], 0.001); }"
  expect_equal(summary(bmod_run(model, list(m = matrix(1:6, 2)), seed = 1), "x")$mean, 3, tolerance = 0.001)
  model <- "y ~ normal(mu, 1); mu ~ normal(0, 10);"
  expected <- summary(bmod_run(model, list(y = c(1, 3)), seed = 1))
  for (y in list(c(1, NA, 3), c(1L, NA, 3L), c("1", NA, "3"))) {
    data <- data.frame(y, day = as.Date("2020-01-01"), items = I(list(1, 1:2, "a")), wide = I(diag(3)))
    expect_message(gappy <- bmod_run(model, data, seed = 1), "note: ")
    expect_equal(summary(gappy), expected)
  }
})

test_that("a matrix's labels are never passed over", {
  model <- "y ~ normal(u[dose], 2); u[dose] = correlate(z[dose], A); z[dose] ~ normal(0, 1);"
  labelled <- matrix(diag(1:3), 3, dimnames = list(doses, doses))
  expect_match(fault_of(bmod_run(model, list(frame, list(A = labelled))))$message, "unname")
  expect_message(bmod_run(model, list(frame, list(A = unname(labelled))), seed = 1), "order of the levels")
})

test_that("faults are conditions with their place", {
  fault <- fault_of(bmod_run("mu ~ normal(0, 1);\ny ~ nromal(mu, 1);", frame))
  expect_identical(fault[c("file", "line", "column")], list(file = "model", line = 2, column = 5))
  counts <- "y ~ poisson(rate); rate ~ exponential(1);"
  expect_identical(fault_of(bmod_run(counts, data.frame(y = c("1", "2", "x"))))$row, 3)
  wrong <- list(
    list(chain = 2), list(chains = 1.5), list(chains = 0), list(seed = NA), list(prior = "yes"), list(1),
    list(decimal = ";"), list(save = list(mean)), list(metric = "round"), list(seed = 1, seed = 2)
  )
  for (options in wrong) {
    expect_s3_class(fault_of(do.call(bmod_run, c(list(standard, NULL), options))), "bmod_error")
  }
  expect_match(fault_of(summary(unserialize(serialize(fit, NULL))))$message, "bmod_save")
  expect_match(fault_of(bmod_hypothesis(fit, "b_x", rope = 1))$message, "two numbers")
  expect_warning(bmod_formula(y ~ x, frame, draws = 10, seed = 1), class = "bmod_warning")
})

test_that("set.seed repeats a fit, and a saved one is whole", {
  fits <- replicate(2, simplify = FALSE, {
    set.seed(2)
    bmod_draws(bmod_run(standard))
  })
  expect_identical(fits[[1]], fits[[2]])
  directory <- tempfile()
  bmod_save(fit, directory)
  expect_identical(predict(bmod_load(directory)), predict(fit))
  expect_s3_class(fault_of(bmod_save(fit, directory)), "bmod_error")
  expect_silent(bmod_save(fit, directory, force = TRUE))
})

test_that("an interrupt stops the chains, and what a model prints is shown", {
  model <- "transformed data { print(\"begun\"); } parameters { real z; } model { z ~ normal(0, 1); }"
  expect_match(capture.output(invisible(bmod_run(model)), type = "message"), "begun", all = FALSE)
  outcome <- tryCatch(interrupt = function(condition) "interrupted", {
    system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
    bmod_formula(y ~ x + (1 | g), frame, draws = 1e6, thin = 1e3, chains = 1)
  })
  expect_identical(outcome, "interrupted")
})

test_that("R's usual questions of a model are answered or refused", {
  expect_equal(coef(fit)[["b_x"]], mean(slope))
  expect_identical(fitted(fit, seed = 1), predict(fit, mean = TRUE, seed = 1))
  expect_match(conditionMessage(fault_of(residuals(fit))), "fitted")
})

test_that("contrasts that are set on a predictor are not silently dropped", {
  frame$dose <- stats::C(factor(frame$dose), stats::contr.sum)
  expect_match(conditionMessage(fault_of(bmod_formula(y ~ dose, frame))), "C(dose, sum)", fixed = TRUE)
  expect_s3_class(bmod_formula(y ~ x, frame, seed = 1), "bmod_fit")
})

test_that("a fit prints, and its report is shown", {
  expect_output(print(fit, max_rows = 3), "97.5%.*b_x.*more; summary")
  page <- NULL
  print(bmod_report(fit), viewer = function(path) page <<- readLines(path))
  expect_match(page, "<svg", all = FALSE)
  skip_if_not_installed("knitr")
  expect_match(knitr::knit_print(bmod_report(fit)), "<iframe sandbox srcdoc=\"[^\"<]*\" style")
})

test_that("other packages take a fit", {
  for (package in c("posterior", "loo", "bayesplot")) skip_if_not_installed(package)
  expect_identical(posterior::as_draws_df(fit)$b_x, slope)
  theirs <- posterior::summarise_draws(fit)
  expect_equivalent(as.double(theirs$rhat[theirs$variable == "b_x"]), summary(fit)["b_x", "rhat"])
  expect_equal(loo::loo(fit)$estimates["elpd_loo", "Estimate"], bmod_compare(fit)$elpd_loo, tolerance = 1e-4)
  expect_s3_class(bayesplot::mcmc_trace(fit, "b_x", np = bayesplot::nuts_params(fit)), "ggplot")
  expect_identical(bayesplot::log_posterior(fit)$Value, bmod_draws(fit)$lp__)
  expect_s3_class(bayesplot::pp_check(fit), "ggplot")
  exact <- bmod_run("parameter k; k ~ bernoulli(0.25);")
  expect_equal(sort(bmod_draws(exact)$weight__), c(0.25, 0.75))
  expect_s3_class(fault_of(posterior::as_draws(exact)), "bmod_error")
})
