\name{summary.bmod_fit}
\alias{summary.bmod_fit}
\alias{predict.bmod_fit}
\alias{coef.bmod_fit}
\alias{fitted.bmod_fit}
\alias{bmod_predict_draws}
\alias{bmod_hypothesis}
\alias{bmod_effects}
\title{Estimates, hypotheses, predictions and effects}
\description{Each answers as the command of that name does.}
\usage{
\method{summary}{bmod_fit}(object, variables = NULL, ...)
\method{predict}{bmod_fit}(object, newdata = NULL, ...)
\method{coef}{bmod_fit}(object, ...)
\method{fitted}{bmod_fit}(object, newdata = NULL, ...)
bmod_predict_draws(fit, newdata = NULL, ...)
bmod_hypothesis(fit, expressions, ...)
bmod_effects(fit, column, newdata = NULL, ...)
}
\arguments{
\item{object, fit}{A fit.}
\item{variables}{The names of the variables to show.}
\item{newdata}{New rows, given as data are. The default is the fitted rows.}
\item{expressions}{Conditions, points or quantities, as text.}
\item{column}{The name of a predictor.}
\item{...}{The command's options. All take \code{interval}, which is 0.95 by default. A summary takes
\code{quantiles} and \code{r_squared}, and a hypothesis \code{rope}. Predictions take \code{mean}, \code{link},
\code{probabilities}, \code{survival}, \code{times}, \code{along}, \code{values}, \code{average}, \code{by},
\code{weights}, \code{groups}, \code{missing}, \code{new_levels}, \code{hdi}, \code{seed}, and the options for
data of \code{\link{bmod_run}}. Effects take those that apply, and \code{pairs}, \code{ratio},
\code{odds_ratio} and \code{rope}.}
}
\value{A data frame, which for \code{fitted} has expected values. \code{coef} gives the summary's means by name.
\code{bmod_predict_draws} gives a list: that frame as \code{rows}, and a matrix \code{draws}
with a row for each draw and a column for each of those rows.}
\examples{
fit <- bmod_formula(dist ~ speed, cars, seed = 1)
summary(fit)
bmod_hypothesis(fit, "b_speed > 3")
predict(fit, data.frame(speed = c(10, 20)))
bmod_effects(fit, "speed")
}
