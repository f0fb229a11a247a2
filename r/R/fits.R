# Making, keeping and showing fits.

new_fit <- function(handle, model = NULL) {
  structure(list(handle = handle, model = model, seed = .Call(c_seed, handle)), class = "bmod_fit")
}

handle_of <- function(fit) {
  if (!inherits(fit, "bmod_fit")) fail("expected a fit from bmod_formula, bmod_run or bmod_load")
  fit$handle
}

shows_progress <- function() interactive() || isatty(stderr()) || isTRUE(getOption("jupyter.in_kernel"))

fit_model <- function(model, name, options) {
  quiet <- isTRUE(options[["quiet"]])
  # So that set.seed makes a script repeatable.
  if (is.null(options[["seed"]])) options$seed <- as.double(sample.int(.Machine$integer.max, 1))
  options <- c(options, list(model = model, name = name, progress = !quiet && shows_progress()))
  compiled <- .Call(c_compile, options)
  refuse_unread_labels(options$sources, compiled$notes)
  program <- heed(compiled, quiet)
  fit <- new_fit(.Call(c_sample, program, options), model)
  heed(.Call(c_summary, fit$handle, list()))
  fit
}

bmod_run <- function(model, data = NULL, ...) {
  options <- c(checked(list(...), fitting_options), input_of(data))
  if (!is.character(model) || !length(model) || anyNA(model)) fail("a model is given as its text or its path")
  model <- paste(model, collapse = "\n")
  if (grepl("[;{\n]", model)) {
    return(fit_model(utf8(model), "model", options))
  }
  if (!utils::file_test("-f", model)) fail("there is no file '", model, "'", file = model)
  lines <- readLines(normalizePath(model), warn = FALSE, encoding = "UTF-8")
  fit_model(paste(lines, collapse = "\n"), utf8(model), options)
}

bmod_formula <- function(formula, data, family = NULL, ...) {
  given <- list(...)
  if (is.function(family)) family <- family()
  if (inherits(family, "family")) {
    if (is.null(given[["link"]])) given$link <- family$link
    family <- tolower(family$family)
  }
  if (inherits(formula, "formula")) formula <- deparse1(formula)
  options <- c(checked(c(list(formula = formula, family = family), given), formula_options), input_of(data))
  if (is.null(formula)) fail("there is no formula")
  model <- heed(.Call(c_formula, options))
  if (is.data.frame(data)) refuse_own_contrasts(data, model)
  fit_model(model, "formula", options)
}

bmod_load <- function(paths) {
  if (!length(paths)) fail("there is no path to load")
  new_fit(.Call(c_open, list(paths = system_paths(paths))))
}

bmod_save <- function(fit, directory, force = FALSE) {
  if (length(directory) != 1) fail("a fit is saved in one directory")
  options <- c(checked(list(force = force), c(force = "flag")), directory = system_paths(unname(directory)))
  .Call(c_save, handle_of(fit), options)
  invisible(fit)
}

bmod_manifest <- function(fit) jsonlite::parse_json(.Call(c_manifest, handle_of(fit)), simplifyVector = TRUE)

print.bmod_fit <- function(x, digits = 3, max_rows = 60, ...) {
  answer <- .Call(c_summary, handle_of(x), list())
  rows <- answer$rows
  shown <- lapply(rows[c("mean", "sd", "lower", "median", "upper")], function(column) {
    vapply(column, format, "", digits = digits)
  })
  if (!all(is.na(rows$rhat))) {
    shown <- c(shown, list(ess_bulk = sprintf("%.0f", rows$ess_bulk), rhat = sprintf("%.3f", rows$rhat)))
  }
  table <- do.call(cbind, shown)
  dimnames(table) <- list(rows$name, sub("upper", "97.5%", sub("lower", "2.5%", names(shown))))
  print(table[seq_len(min(max_rows, nrow(table))), , drop = FALSE], quote = FALSE, right = TRUE)
  writeLines(c(
    if (nrow(table) > max_rows) sprintf("and %d more; summary() has them all", nrow(table) - max_rows),
    if (!is.na(x$seed)) bmod_manifest(x)$approximation$note,
    sprintf("warning: %s", answer$warnings)
  ))
  invisible(x)
}

bmod_report <- function(fit, variables = NULL) {
  options <- checked(list(variables = variables), c(variables = "texts"))
  structure(.Call(c_report, handle_of(fit), options), class = "bmod_report")
}

print.bmod_report <- function(x, viewer = getOption("viewer", utils::browseURL), ...) {
  path <- tempfile("report", fileext = ".html")
  writeLines(x, path, useBytes = TRUE)
  viewer(path)
  invisible(x)
}

# In a frame of its own, since the page has styles.
report_knit_print <- function(x, ...) {
  page <- gsub("\"", "&quot;", gsub("&", "&amp;", unclass(x), fixed = TRUE), fixed = TRUE)
  page <- gsub("\n", "&#10;", gsub("<", "&lt;", page, fixed = TRUE), fixed = TRUE)
  style <- "width: 100%; height: 40em; border: 0"
  knitr::raw_html(paste0("<iframe sandbox srcdoc=\"", page, "\" style=\"", style, "\"></iframe>"))
}
