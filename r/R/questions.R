# Questions about fits, answered as data frames.

# Columns that do not apply are left out.
frame_of <- function(columns, always) {
  list2DF(columns[names(columns) %in% always | !vapply(columns, function(cells) all(is.na(cells)), NA)])
}

summary.bmod_fit <- function(object, variables = NULL, ...) {
  kinds <- c(variables = "texts", interval = "number", quantiles = "numbers", r_squared = "flag")
  options <- checked(list(variables = variables, ...), kinds)
  answer <- .Call(c_summary, handle_of(object), options)
  columns <- heed(answer)
  names(columns)[1] <- "variable"
  levels <- options[["quantiles"]]
  for (q in seq_along(levels)) columns[[sprintf("q%.10g", 100 * levels[q])]] <- answer$more[q, ]
  frame <- list2DF(columns)
  rownames(frame) <- make.unique(frame$variable)
  frame
}

bmod_hypothesis <- function(fit, expressions, ...) {
  kinds <- c(expressions = "texts", interval = "number", rope = "range")
  answer <- .Call(c_hypothesis, handle_of(fit), checked(list(expressions = unname(expressions), ...), kinds))
  frame_of(c(heed(answer), answer$more[c("mean", "sd", "lower", "median", "upper")]), "name")
}

# The columns that tell the rows apart come first.
predictions_of <- function(answer) {
  columns <- heed(answer)
  if (all(columns$censored %in% c("none", NA))) columns$censored <- NULL
  keys <- lapply(answer$more$places, function(place) {
    if (all(is.na(place$text))) place$number else ifelse(is.na(place$text), place$number, place$text)
  })
  # A predictor may be named as a column of the answer is.
  names(keys) <- make.unique(c(names(columns), answer$more$keys))[-seq_along(columns)]
  frame_of(c(columns[1], keys, columns[-1]), c("outcome", names(keys), "mean"))
}

ask_predictions <- function(fit, data, options, draws) {
  .Call(c_predict, handle_of(fit), c(checked(options, prediction_options), input_of(data), draws = draws))
}

predict.bmod_fit <- function(object, newdata = NULL, ...) {
  predictions_of(ask_predictions(object, newdata, list(...), draws = FALSE))
}

fitted.bmod_fit <- function(object, newdata = NULL, ...) predict(object, newdata, mean = TRUE, ...)

coef.bmod_fit <- function(object, ...) {
  estimates <- summary(object, ...)
  stats::setNames(estimates$mean, estimates$variable)
}

# R's default method would give NULL.
residuals.bmod_fit <- function(object, ...) {
  fail("a fit keeps no residuals. Subtract fitted(fit)$mean from the outcome")
}

bmod_predict_draws <- function(fit, newdata = NULL, ...) {
  answer <- ask_predictions(fit, newdata, list(...), draws = TRUE)
  list(rows = predictions_of(answer), draws = t(answer$more$draws))
}

bmod_effects <- function(fit, column, newdata = NULL, ...) {
  if (is.null(column)) fail("name the column whose effect is wanted")
  options <- c(checked(list(column = column, ...), effect_options), input_of(newdata))
  predictions_of(.Call(c_effects, handle_of(fit), options))
}

# A fit is known by its argument's name, or else by its variable's, or else by its position.
named_handles <- function(...) {
  if (!...length()) fail("there are no fits")
  written <- as.list(substitute(list(...)))[-1]
  labels <- as.character(seq_along(written))
  is_variable <- vapply(written, is.name, NA)
  labels[is_variable] <- vapply(written[is_variable], as.character, "")
  is_named <- nzchar(names(written))
  labels[is_named] <- names(written)[is_named]
  stats::setNames(lapply(list(...), handle_of), labels)
}

bmod_compare <- function(...) {
  handles <- named_handles(...)
  rows <- heed(.Call(c_compare, handles, list(progress = shows_progress())))
  list2DF(lapply(c(list(fit = names(handles)), rows), `[`, order(rows$rank)))
}

bmod_evidence <- function(..., prior_odds = NULL) {
  handles <- named_handles(...)
  options <- checked(list(prior_odds = prior_odds), c(prior_odds = "numbers"))
  if (!length(prior_odds) %in% c(0, length(handles))) fail("'prior_odds' takes a number for each fit")
  list2DF(c(list(fit = names(handles)), heed(.Call(c_evidence, handles, options))))
}
