/* Each method's arguments, and their defaults. */
#include "hosts/cmdstan/arguments.h"
#include "runtime/fit/plan.h"

#include <float.h>
#include <math.h>

#define AT(field) offsetof(StanArguments, field)
#define FILE_NAME(path, field) \
    { path, BMOD_OPTION_TEXT, AT(field), .value = "FILE" }
#define COUNT(path, field, least, most) \
    { path, BMOD_OPTION_INTEGER, AT(field), "N", .low = (least), .high = (most) }
#define POSITIVE(path, field) \
    { path, BMOD_OPTION_REAL, AT(field), "X", .high = INFINITY }
/* The bounds of a real are exclusive. */
#define NOT_NEGATIVE(path, field) \
    { path, BMOD_OPTION_REAL, AT(field), "X", .low = -DBL_MIN, .high = INFINITY }
#define CHOICE(path, field, words) \
    { path, BMOD_OPTION_CHOICE, AT(field), .value = (words) }
#define SWITCH(path, field) CHOICE(path, field, "0|1")

#define CLIMBING(parent) \
    POSITIVE(parent "init_alpha", idle.init_alpha), NOT_NEGATIVE(parent "tol_obj", path.tolerances.gain), \
        NOT_NEGATIVE(parent "tol_rel_obj", path.tolerances.relative_gain), \
        NOT_NEGATIVE(parent "tol_grad", path.tolerances.gradient), \
        NOT_NEGATIVE(parent "tol_rel_grad", path.tolerances.relative_gradient), \
        NOT_NEGATIVE(parent "tol_param", path.tolerances.distance)

static const BmodOption common[] = {
    COUNT("id", id, 0, 1e9),
    FILE_NAME("data.file", data_file),
    {"init", BMOD_OPTION_TEXT, AT(init), .value = "FILE|RADIUS"},
    COUNT("random.seed", seed, -1, BMOD_SEED_MAX),
    FILE_NAME("output.file", output_file),
    FILE_NAME("output.diagnostic_file", diagnostic_file),
    COUNT("output.refresh", refresh, 0, 1e9),
    COUNT("output.sig_figs", sig_figs, -1, 18),
    FILE_NAME("output.profile_file", profile_file),
    SWITCH("output.save_cmdstan_config", save_cmdstan_config),
    COUNT("num_threads", num_threads, -1, 1e4),
};

static const BmodOption sample[] = {
    COUNT("num_samples", num_samples, 0, 1e9),
    COUNT("num_warmup", num_warmup, 0, 1e9),
    SWITCH("save_warmup", save_warmup),
    COUNT("thin", thin, 1, 1e9),
    SWITCH("adapt.engaged", engaged),
    POSITIVE("adapt.gamma", idle.gamma),
    {"adapt.delta", BMOD_OPTION_REAL, AT(delta), "X", .high = 1},
    POSITIVE("adapt.kappa", idle.kappa),
    POSITIVE("adapt.t0", idle.t0),
    COUNT("adapt.init_buffer", idle.init_buffer, 0, 1e9),
    COUNT("adapt.term_buffer", idle.term_buffer, 0, 1e9),
    COUNT("adapt.window", idle.window, 0, 1e9),
    SWITCH("adapt.save_metric", save_metric),
    CHOICE("algorithm", is_fixed_param, "hmc|fixed_param"),
    CHOICE("algorithm.hmc.engine", sole_choice, "nuts"),
    COUNT("algorithm.hmc.engine.nuts.max_depth", max_depth, 1, 1e3),
    CHOICE("algorithm.hmc.metric", metric, "diag_e|dense_e|unit_e"),
    FILE_NAME("algorithm.hmc.metric_file", metric_file),
    POSITIVE("algorithm.hmc.stepsize", stepsize),
    NOT_NEGATIVE("algorithm.hmc.stepsize_jitter", idle.stepsize_jitter),
    COUNT("num_chains", num_chains, 1, 1e4),
};

static const BmodOption optimize[] = {
    CHOICE("algorithm", idle.algorithm, "lbfgs|bfgs|newton"),
    CLIMBING("algorithm.lbfgs."),
    COUNT("algorithm.lbfgs.history_size", idle.history_size, 1, 1e9),
    SWITCH("jacobian", jacobian),
    COUNT("iter", iter, 1, 1e9),
    SWITCH("save_iterations", save_iterations),
};

static const BmodOption log_prob[] = {
    FILE_NAME("unconstrained_params", unconstrained_params),
    FILE_NAME("constrained_params", constrained_params),
    SWITCH("jacobian", jacobian),
};

static const BmodOption generate_quantities[] = {
    FILE_NAME("fitted_params", fitted_params),
    COUNT("num_chains", num_chains, 1, 1),
};

static const BmodOption pathfinder[] = {
    CLIMBING(""),
    COUNT("history_size", path.history_size, 1, 1e3),
    COUNT("num_psis_draws", num_psis_draws, 1, 1e8),
    COUNT("num_paths", num_paths, 1, 1e4),
    SWITCH("save_single_paths", save_single_paths),
    SWITCH("psis_resample", psis_resample),
    SWITCH("calculate_lp", calculate_lp),
    COUNT("max_lbfgs_iters", path.most_steps, 1, 1e9),
    COUNT("num_draws", num_draws, 1, 1e8),
    COUNT("num_elbo_draws", path.n_bound_draws, 1, 1e9),
};

static const BmodOption laplace[] = {
    FILE_NAME("mode", mode),
    SWITCH("jacobian", jacobian),
    COUNT("draws", num_draws, 1, 1e8),
    SWITCH("calculate_lp", calculate_lp),
};

static const BmodOption variational[] = {
    CHOICE("algorithm", variational.is_full_rank, "meanfield|fullrank"),
    COUNT("iter", variational.most_iterations, 1, 1e9),
    COUNT("grad_samples", variational.n_gradient_draws, 1, 1e9),
    COUNT("elbo_samples", variational.n_bound_draws, 1, 1e9),
    POSITIVE("eta", variational.step),
    SWITCH("adapt.engaged", idle.adapt_engaged),
    COUNT("adapt.iter", idle.adapt_iter, 1, 1e9),
    POSITIVE("tol_rel_obj", variational.tolerance),
    COUNT("eval_elbo", variational.first_check, 1, 1e9),
    COUNT("output_samples", num_draws, 1, 1e8),
};

static const BmodOption diagnose[] = {
    CHOICE("test", sole_choice, "gradient"),
    POSITIVE("test.gradient.epsilon", epsilon),
    POSITIVE("test.gradient.error", error),
};

#define METHOD(name) \
    { #name, name, COUNT_OF(name), NULL }

static const BmodOptionGroup methods[STAN_METHOD_COUNT] = {
    METHOD(sample),     METHOD(optimize), METHOD(log_prob),    METHOD(generate_quantities),
    METHOD(pathfinder), METHOD(laplace),  METHOD(variational), METHOD(diagnose),
};

const char *bmod_stan_method_name(StanMethod method) { return methods[method].title; }

BmodOptionGroup bmod_stan_method_options(StanArguments *arguments) {
    BmodOptionGroup group = methods[arguments->method];
    group.values = arguments;
    return group;
}

BmodOptionGroup bmod_stan_common_options(StanArguments *arguments) {
    return (BmodOptionGroup){"Every method", common, COUNT_OF(common), arguments};
}

StanArguments bmod_stan_defaults(StanMethod method) {
    return (StanArguments){.method = method,
                           .output_file = "output.csv",
                           .init = "2",
                           .id = 1,
                           .seed = -1,
                           .num_threads = 1,
                           .refresh = 100,
                           .sig_figs = -1,
                           .idle = {.gamma = 0.05,
                                    .kappa = 0.75,
                                    .t0 = 10,
                                    .init_alpha = 0.001,
                                    .init_buffer = 75,
                                    .term_buffer = 50,
                                    .window = 25,
                                    .history_size = 5,
                                    .adapt_iter = 50,
                                    .adapt_engaged = 1},
                           .num_samples = 1000,
                           .num_warmup = 1000,
                           .thin = 1,
                           .num_chains = 1,
                           .max_depth = 10,
                           .engaged = 1,
                           .delta = BMOD_DEFAULT_TARGET_ACCEPT,
                           .stepsize = 1,
                           .metric = STAN_ANY_METRIC,
                           .iter = 2000,
                           .jacobian = method != STAN_OPTIMIZE,
                           .path = DEFAULT_PATH_SETTINGS,
                           .num_paths = 4,
                           .num_psis_draws = 1000,
                           .num_draws = 1000,
                           .psis_resample = 1,
                           .calculate_lp = 1,
                           .variational = DEFAULT_VARIATIONAL_SETTINGS,
                           .epsilon = 1e-6,
                           .error = 1e-6};
}
