# Errors, warnings and notes.

fail <- function(..., file = NA_character_, line = NA_real_, column = NA_real_, row = NA_real_) {
  text <- paste0(...)
  stop(errorCondition(text, file = file, line = line, column = column, row = row, class = "bmod_error"))
}

# The C code calls this with the fields of a BmodError.
raise_fault <- function(words, place) {
  words[words == ""] <- NA
  place[place == 0] <- NA
  fail(words[1], file = words[2], line = place[1], column = place[2], row = place[3])
}

# Signals an answer's warnings and notes, and gives its rows.
heed <- function(answer, quiet = FALSE) {
  for (text in answer$warnings) warning(warningCondition(text, class = "bmod_warning"))
  if (!quiet) for (text in answer$notes) message("note: ", text)
  answer$rows
}
