# The options of each call, checked and put in the types that the C code reads.

reading_options <- c(
  set = "texts", bind = "texts", na = "texts", encoding = "text", decimal = "decimal", drop_missing = "flag"
)
fitting_options <- c(
  reading_options,
  seed = "count", chains = "count", first_chain = "count", draws = "count", warmup = "count", thin = "count",
  max_depth = "count", threads = "count", target_accept = "number", metric = "text", init = "text",
  as_written = "flag", save = "texts", method = "text", prior = "flag", quiet = "flag"
)
formula_options <- c(
  fitting_options,
  formula = "text", family = "text", link = "text", prior_for = "texts", reference = "texts"
)
prediction_options <- c(
  reading_options,
  along = "joined", interval = "number", seed = "count", mean = "flag", missing = "flag", new_levels = "flag",
  hdi = "flag", probabilities = "flag", link = "flag", survival = "flag", average = "flag", times = "numbers",
  values = "texts", by = "texts", weights = "text", groups = "text"
)
effect_options <- c(
  prediction_options,
  column = "text", pairs = "flag", ratio = "flag", odds_ratio = "flag", rope = "range"
)

largest_count <- 2^32 - 1 # that of a seed

utf8 <- function(values) enc2utf8(as.character(values))

is_plain <- function(value) is.atomic(value) && !anyNA(value)

# A named value becomes NAME=VALUE, and several under one name are joined by commas.
as_texts <- function(value) {
  texts <- vapply(as.list(value), function(item) paste(utf8(item), collapse = ","), "", USE.NAMES = FALSE)
  is_named <- nzchar(names(value))
  texts[is_named] <- paste0(utf8(names(value))[is_named], "=", texts[is_named])
  texts
}

# Each reader gives NULL for a value that does not suit it.
read_flag <- function(value) if (isTRUE(value) || isFALSE(value)) value

read_numbers <- function(value, count = length(value)) {
  if (is.numeric(value) && !anyNA(value) && length(value) == count) as.double(value)
}

read_count <- function(value) {
  number <- read_numbers(value, 1)
  if (length(number) && number == round(number) && number >= 0 && number <= largest_count) number
}

read_text <- function(value) if (is_plain(value) && length(value) == 1) utf8(value)

read_texts <- function(value) {
  if ((is.atomic(value) || is.list(value)) && all(vapply(value, is_plain, NA))) as_texts(value)
}

read_joined <- function(value) if (is_plain(value)) paste(utf8(value), collapse = ",")

read_decimal <- function(value) {
  if (is.character(value) && length(value) == 1) switch(value, point = ".", comma = ",", auto = "")
}

option_kinds <- list(
  flag = list(takes = "TRUE or FALSE", read = read_flag),
  count = list(takes = "a whole number from 0 to 2^32 - 1", read = read_count),
  number = list(takes = "a number", read = function(value) read_numbers(value, 1)),
  range = list(takes = "two numbers", read = function(value) read_numbers(value, 2)),
  numbers = list(takes = "numbers", read = read_numbers),
  text = list(takes = "one text", read = read_text),
  texts = list(takes = "texts or numbers", read = read_texts),
  joined = list(takes = "names", read = read_joined),
  decimal = list(takes = "\"point\", \"comma\" or \"auto\"", read = read_decimal)
)

checked <- function(given, kinds) {
  if (!has_names(given)) fail("every option needs a name")
  if (anyDuplicated(names(given))) fail("'", names(given)[anyDuplicated(names(given))], "' is given twice")
  for (name in setdiff(names(given), names(kinds))) fail("there is no option '", name, "'")
  given <- given[!vapply(given, is.null, NA)]
  for (name in names(given)) {
    kind <- option_kinds[[kinds[[name]]]]
    value <- kind$read(given[[name]])
    if (is.null(value)) fail("'", name, "' takes ", kind$takes)
    given[[name]] <- value
  }
  given
}

has_names <- function(values) sum(nzchar(names(values))) == length(values)
