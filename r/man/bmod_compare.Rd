\name{bmod_compare}
\alias{bmod_compare}
\alias{bmod_evidence}
\title{Compare fits}
\description{\code{bmod_compare} ranks fits by how well they predict left-out rows, the best first.
\code{bmod_evidence} gives marginal likelihoods, Bayes factors against the last fit, and probabilities.}
\usage{
bmod_compare(...)
bmod_evidence(..., prior_odds = NULL)
}
\arguments{
\item{...}{Fits of the same data. Each is known by its argument's name, its variable's, or its position.}
\item{prior_odds}{A number for each fit.}
}
\value{A data frame with a row for each fit.}
\examples{
bmod_compare(flat = bmod_formula(dist ~ 1, cars), line = bmod_formula(dist ~ speed, cars))
}
