# Data frames, lists and paths as the library's input.

cells_of <- function(values) {
  if (is.factor(values)) {
    values <- factor(values, levels(values)) # a level NA becomes a missing value
    if (nlevels(values)) {
      return(list(cells = as.integer(values), levels = utf8(levels(values)), is_ordered = is.ordered(values)))
    }
  }
  # The bits of an integer64 are not those of a double.
  is_number <- (is.numeric(values) || is.logical(values)) && !inherits(values, "integer64")
  list(cells = if (is_number) as.double(unclass(values)) else utf8(values))
}

# A matrix or a frame within a frame gives the columns that write.csv would.
columns_of <- function(name, values, n_rows) {
  if (length(dim(values)) == 2) {
    labels <- if (is.null(colnames(values))) seq_len(ncol(values)) else colnames(values)
    names <- if (ncol(values) == 1) name else paste(name, labels, sep = ".")
    parts <- lapply(seq_len(ncol(values)), function(j) columns_of(names[j], values[, j, drop = TRUE], n_rows))
    return(unlist(parts, recursive = FALSE))
  }
  column <- c(list(name = utf8(name)), cells_of(values))
  if (length(column$cells) != n_rows) fail("the column '", name, "' does not have one value for each row")
  list(column)
}

table_of <- function(frame) {
  columns <- Map(columns_of, names(frame), frame, nrow(frame))
  list(variables = unlist(unname(columns), recursive = FALSE), n_rows = as.double(nrow(frame)))
}

array_of <- function(name, values) {
  if (is.data.frame(values)) values <- as.matrix(values)
  if (!is.atomic(values) || is.null(values)) fail("'", name, "' in the data must be a vector or an array")
  shape <- if (is.null(dim(values)) && length(values) != 1) length(values) else dim(values)
  c(list(name = utf8(name), shape = shape, has_labels = !is.null(dimnames(values))), cells_of(values))
}

source_of <- function(source) {
  if (is.data.frame(source)) {
    table_of(source)
  } else if (is.list(source) && has_names(source)) {
    list(variables = Map(array_of, names(source), source))
  } else {
    fail("data must be a data frame, a named list, a path, or an unnamed list of those")
  }
}

# A matrix over a factor's levels is read in their order, as the library notes. Its labels may say otherwise.
refuse_unread_labels <- function(sources, notes) {
  for (variable in unlist(lapply(sources, `[[`, "variables"), recursive = FALSE)) {
    if (isTRUE(variable$has_labels) && any(startsWith(notes, paste(variable$name, "has no names")))) {
      fail(
        "the row and column names of '", variable$name, "' cannot be read in memory. Put it in the order of ",
        "the levels, as with unname(A[levels(g), levels(g)]), or give the file that write.csv makes of it"
      )
    }
  }
}

# The library codes factors itself, so coefficients would not mean what such an attribute asks for.
refuse_own_contrasts <- function(frame, model) {
  for (name in names(frame)) {
    has_coefficient <- grepl(paste0("b_", name), model, fixed = TRUE)
    if (has_coefficient && !is.null(attr(frame[[name]], "contrasts"))) {
      fail(
        "the contrasts that are set on '", name, "' cannot be used. Remove them with factor(", name,
        "), which gives treatment contrasts; for sum contrasts, then write C(", name, ", sum) in the formula"
      )
    }
  }
}

# Paths are bytes to the system, whatever their encoding.
system_paths <- function(paths) {
  if (!is.character(paths) || anyNA(paths)) fail("a path must be text")
  enc2native(path.expand(paths))
}

input_of <- function(data) {
  is_several <- is.list(data) && !is.data.frame(data) && is.null(names(data))
  given <- if (is.null(data) || is_several) as.list(data) else list(data)
  is_path <- vapply(given, is.character, NA)
  paths <- as.character(unlist(given[is_path]))
  list(sources = lapply(given[!is_path], source_of), paths = system_paths(paths))
}
