# Reads a fit and drives a sampler with cmdstanr. Arguments: FIT SAMPLER DATA. The last line printed is JSON.
options(warn = 2)
arguments <- commandArgs(trailingOnly = TRUE)
cmdstanr::set_cmdstan_path(Sys.getenv("CMDSTAN"))

fit <- cmdstanr::as_cmdstan_fit(Sys.glob(file.path(arguments[1], "chain-*.csv")))
summary <- as.data.frame(posterior::summarise_draws(fit$draws(), "mean", "rhat", "ess_bulk"))

model <- cmdstanr::cmdstan_model(exe_file = arguments[2])
sampled <- model$sample(data = arguments[3], seed = 1, refresh = 0)
mode <- model$optimize(data = arguments[3], seed = 1)

results <- list(
  fit = summary[summary$variable != "lp__", ],
  sampled = mean(sampled$draws("theta")),
  mode = mode$mle("theta")[[1]]
)
cat(jsonlite::toJSON(results, digits = NA, auto_unbox = TRUE), "\n")
