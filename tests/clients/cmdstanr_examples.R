# Runs cmdstanr's introductory examples from its installed help pages, and then what they leave out.
grDevices::pdf(NULL)
example("cmdstanr-package", package = "cmdstanr", run.dontrun = TRUE, echo = FALSE)

# The example's posterior is beta(3, 9), with a mean of 1/4 and, as a density of theta, a mode at 1/5.
near <- function(value, wanted, tolerance = 0.03) stopifnot(abs(value - wanted) < tolerance)
stopifnot(readLines(fit_mcmc$output_files()[1], 1) == "# written_by = bmod")
for (fit in list(fit_mcmc, fit_laplace, fit_vb, fit_pf)) near(mean(fit$draws("theta")), 0.25, 0.04)
near(fit_optim_w_init_list$mle(), 0.2, 1e-4)

near(mod$diagnose(data = stan_data, init = 0)$gradients()$model, 3 - 12 / 2, 1e-6)
again <- mod$sample(stan_data, seed = 1, init = fit_pf, refresh = 0, save_metric = TRUE, save_cmdstan_config = TRUE)
stopifnot(
  all(file.exists(again$metric_files(), again$config_files())),
  grepl("theta", again$cmdstan_summary()$stdout),
  grepl("no problems detected", again$cmdstan_diagnose()$stdout)
)

folder <- file.path(tempdir(), "two words")
dir.create(folder)
writeLines("real twice(real x) { return 2 * x; }", file.path(folder, "twice.stan"))
derived <- cmdstan_model(include_paths = folder, write_stan_file(c(
  "functions {", "#include twice.stan", "}", "parameters { real theta; }",
  "generated quantities { real doubled; profile(\"all\") { doubled = twice(theta); } }"
)))
near(mean(derived$generate_quantities(again)$draws()), 2 * mean(again$draws("theta")), 1e-9)

for (name in c("logistic", "schools", "schools_ncp")) {
  stopifnot(all(cmdstanr_example(name, seed = 1)$summary()$rhat < 1.05))
}
