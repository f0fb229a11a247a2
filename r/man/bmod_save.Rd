\name{bmod_save}
\alias{bmod_save}
\alias{bmod_load}
\alias{bmod_manifest}
\alias{bmod_report}
\alias{print.bmod_fit}
\alias{print.bmod_report}
\title{Keep and show fits}
\description{A fit lives in the library's memory, so \code{saveRDS} and workspaces do not keep it.
\code{bmod_save} writes the directory that \code{bmod_load} and the commands read.}
\usage{
bmod_save(fit, directory, force = FALSE)
bmod_load(paths)
bmod_manifest(fit)
bmod_report(fit, variables = NULL)
\method{print}{bmod_fit}(x, digits = 3, max_rows = 60, ...)
\method{print}{bmod_report}(x, viewer = getOption("viewer", utils::browseURL), ...)
}
\arguments{
\item{fit, x}{A fit; or the report to show.}
\item{directory}{Where to write.}
\item{force}{Whether to replace an earlier fit. Nothing else is ever replaced.}
\item{paths}{A fit's directory. Several, or Stan CSV files, are pooled as draws without a model.}
\item{variables}{The names of the variables to show.}
\item{digits, max_rows}{How many significant digits and rows to print.}
\item{viewer}{A function that shows a temporary HTML file.}
\item{...}{Not used.}
}
\value{\code{bmod_save} and \code{bmod_load} give the fit. \code{bmod_manifest} gives a list of its options, sizes,
levels and tuning. \code{bmod_report} gives a page of HTML, which opens in the viewer when it is printed and is
shown inline by knitr.}
\examples{
directory <- tempfile()
bmod_save(bmod_formula(dist ~ speed, cars, seed = 1), directory)
bmod_load(directory)
}
