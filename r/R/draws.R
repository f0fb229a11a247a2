# Draws, for R itself and for posterior, loo and bayesplot.

sampler_columns <- c("accept_stat__", "stepsize__", "treedepth__", "n_leapfrog__", "divergent__", "energy__")

bmod_draws <- function(fit) {
  draws <- .Call(c_draws, handle_of(fit))
  counts <- vapply(draws$chains, nrow, 0L)
  values <- do.call(rbind, draws$chains)
  columns <- stats::setNames(lapply(seq_len(ncol(values)), function(j) values[, j]), draws$names)
  places <- list(.chain = rep(seq_along(counts), counts), .iteration = sequence(counts))
  list2DF(c(places, columns, if (!is.null(draws$weights)) list(weight__ = as.vector(draws$weights))))
}

bmod_log_likelihood <- function(fit) {
  outcomes <- .Call(c_log_likelihood, handle_of(fit))
  matrices <- lapply(outcomes, function(one) `colnames<-`(one$values, sprintf("%.0f", one$places$row)))
  stats::setNames(matrices, vapply(outcomes, `[[`, "", "name"))
}

# Iterations by chains by columns. Other packages would take an exact fit's states for equally likely draws.
whole_array <- function(fit) {
  draws <- .Call(c_draws, handle_of(fit))
  counts <- unique(vapply(draws$chains, nrow, 0L))
  if (!is.null(draws$weights) || length(counts) != 1) {
    fail("this needs chains of one length, which an exact or incomplete fit does not have; use bmod_draws")
  }
  sizes <- c(counts, length(draws$chains), length(draws$names))
  array(do.call(rbind, draws$chains), sizes, list(iteration = NULL, chain = NULL, variable = draws$names))
}

as.array.bmod_fit <- function(x, ...) {
  draws <- whole_array(x)
  draws[, , !dimnames(draws)$variable %in% sampler_columns, drop = FALSE]
}

fit_as_draws <- function(x, ...) posterior::as_draws_array(as.array(x))

fit_loo <- function(x, ...) {
  draws <- whole_array(x)
  is_written <- grepl("^log_lik($|\\[)", dimnames(draws)$variable)
  values <- if (any(is_written)) draws[, , is_written] else do.call(cbind, unname(bmod_log_likelihood(x)))
  values <- array(values, c(dim(draws)[1:2], length(values) / prod(dim(draws)[1:2])))
  # Scaling a point's likelihood leaves its efficiency as it is, and keeps it from underflowing.
  likelihood <- exp(sweep(values, 3, apply(values, 3, max)))
  loo::loo(values, r_eff = loo::relative_eff(likelihood), ...)
}

long_columns <- function(fit, names) {
  draws <- bmod_draws(fit)
  names <- intersect(names, names(draws))
  if (!length(names)) fail("this fit has none of those sampler statistics")
  data.frame(
    Chain = draws$.chain, Iteration = draws$.iteration,
    Parameter = factor(rep(names, each = nrow(draws)), names), Value = unlist(draws[names], use.names = FALSE)
  )
}

fit_nuts_params <- function(object, pars = NULL, ...) {
  long_columns(object, if (is.null(pars)) sampler_columns else pars)
}

fit_log_posterior <- function(object, ...) long_columns(object, "lp__")[c("Chain", "Iteration", "Value")]

fit_pp_check <- function(object, fun = "dens_overlay", ndraws = 50, outcome = NULL, ...) {
  predicted <- bmod_predict_draws(object)
  rows <- predicted$rows
  if (is.null(outcome)) outcome <- rows$outcome[1]
  kept <- which(rows$outcome == outcome & !is.na(rows[["observed"]]))
  if (!length(kept)) fail("the fit has no observed values of '", outcome, "'")
  if (any(rows[["censored"]][kept] != "none")) fail("censored values are only limits; see bmod_report")
  count <- nrow(predicted$draws)
  chosen <- round(seq(1, count, length.out = min(ndraws, count)))
  if (is.character(fun)) fun <- getExportedValue("bayesplot", sub("^(ppc_)?", "ppc_", fun))
  fun(rows[["observed"]][kept], predicted$draws[chosen, kept, drop = FALSE], ...)
}
