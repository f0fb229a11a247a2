\name{bmod_formula}
\alias{bmod_formula}
\alias{bmod_run}
\title{Fit a formula or a model}
\description{Compiles a model for its data and samples its posterior, in memory. For one seed, the fit is that of
the command of the same name.}
\usage{
bmod_formula(formula, data, family = NULL, ...)
bmod_run(model, data = NULL, ...)
}
\arguments{
\item{formula}{A formula, or its text. Its names are looked up in \code{data} alone.}
\item{model}{The text or the path of a model, in the short form or in Stan's.}
\item{data}{A data frame, a named list of numbers and arrays, the path of a CSV or JSON file, or an unnamed list
of those. Factors keep their order of levels.}
\item{family}{A family's name, or an object such as \code{poisson()}.}
\item{...}{The command's options. For sampling: \code{seed}, \code{chains}, \code{first_chain}, \code{draws},
\code{warmup}, \code{thin}, \code{threads}, \code{target_accept}, \code{max_depth}, \code{metric}, \code{init},
\code{as_written}, \code{save}, \code{method}, \code{prior} and \code{quiet}. For the data: \code{set},
\code{bind}, \code{na}, \code{drop_missing}, \code{decimal} and \code{encoding}. For a formula: \code{link},
\code{prior_for} and \code{reference}. One of the form NAME=VALUE takes a named vector. Without \code{seed}, one
is drawn from R's generator.}
}
\value{A \code{bmod_fit}, whose \code{model} is the model's text and whose \code{seed} repeats it.}
\section{Conditions}{A fault is an error of class \code{bmod_error}, whose \code{file}, \code{line},
\code{column} and \code{row} give its place, or are \code{NA}. A reason to doubt a result is a warning of class
\code{bmod_warning}. Notes are messages.}
\seealso{\code{\link{summary.bmod_fit}}, \code{\link{bmod_compare}}, \code{\link{bmod_draws}},
\code{\link{bmod_save}}}
\examples{
bmod_formula(breaks ~ wool + tension, warpbreaks, poisson(), seed = 1)
bmod_run("theta ~ beta(1, 1); y ~ binomial(n, theta);", list(y = 7, n = 20), seed = 1)
}
