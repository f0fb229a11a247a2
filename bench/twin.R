# Rscript twin.R NAME.R NAME.json PACKAGE: prints the seconds that the package takes for a point estimate.
# NAME.R sees the program's data as variables, and defines a function named after each package that can fit it.
arguments <- commandArgs(trailingOnly = TRUE)
twins <- list2env(jsonlite::fromJSON(arguments[2]))
source(arguments[1], local = twins)
fit <- twins[[arguments[3]]]
if (!is.null(fit)) {
  suppressMessages(library(arguments[3], character.only = TRUE))
  cat(system.time(fit())[["elapsed"]])
}
