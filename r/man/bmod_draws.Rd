\name{bmod_draws}
\alias{bmod_draws}
\alias{bmod_log_likelihood}
\alias{as.array.bmod_fit}
\title{Draws, for R and for other packages}
\description{A fit may also be given to \code{posterior::as_draws} and its kin, to \code{loo::loo}, and to
bayesplot's \code{mcmc_} plots, \code{nuts_params}, \code{log_posterior} and \code{pp_check}. The last takes
\code{fun = "dens_overlay"}, \code{ndraws = 50} and \code{outcome}.}
\usage{
bmod_draws(fit)
bmod_log_likelihood(fit)
\method{as.array}{bmod_fit}(x, ...)
}
\arguments{
\item{fit, x}{A fit.}
\item{...}{Not used.}
}
\value{\code{bmod_draws} gives a data frame with a row for each draw; for an exact fit, a row for each state, with
its probability in \code{weight__}. \code{bmod_log_likelihood} gives a matrix of draws by rows for each outcome.
\code{as.array} gives iterations by chains by variables.}
\examples{
head(bmod_draws(bmod_formula(dist ~ speed, cars, seed = 1)))
}
