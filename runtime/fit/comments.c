#include "runtime/fit/comments.h"

#include "support/number.h"
#include "support/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Readers know no low-rank metric, so every metric is shown by its diagonal. */
const BmodChainForm bmod_plain_form = {.thin = 1, .metric = "diag_e"};

/* cmdstanpy takes "fixed_param" anywhere for the algorithm. */
const char *bmod_model_identifier(Arena *arena, const BmodModel *model) {
    const char *file = basename(model->source_name);
    char *name = arena_printf(arena, "%.*s_model", (int)strcspn(file, "."), file);
    for (char *c = name; *c; c++)
        if ((unsigned char)*c > 127 || !isalnum(*c)) *c = '_';
    for (char *trap; (trap = strstr(name, "fixed_param"));) trap[0] = 'F';
    return name;
}

const char *bmod_method_comments(Arena *arena, const BmodInstance *instance, const char *method, int64_t id) {
    return arena_printf(arena,
                        BMOD_FIRST_COMMENT
                        "# stan_version_major = " BMOD_STAN_MAJOR "\n# stan_version_minor = " BMOD_STAN_MINOR
                        "\n# stan_version_patch = 0\n# model = %s\n# method = %s\n# id = %" PRId64
                        "\n# seed = %" PRIu64 "\n",
                        bmod_model_identifier(arena, instance->model), method, id, instance->seed);
}

const char *bmod_settings_comments(Arena *arena, const BmodChain *chain, const BmodChainForm *form) {
    const BmodSamplerSettings *settings = &chain->settings;
    const char *algorithm =
        settings->is_fixed ? "# algorithm = fixed_param\n"
                           : arena_printf(arena,
                                          "# engaged = %s\n# delta = %g\n# algorithm = hmc\n# engine = nuts\n"
                                          "# max_depth = %" PRId64 "\n# metric = %s\n",
                                          settings->n_warmup && !settings->is_untuned ? "1" : "0",
                                          settings->target_accept, settings->max_depth, form->metric);
    return arena_printf(arena,
                        "%s# num_samples = %" PRId64 "\n# num_warmup = %" PRId64
                        "\n# save_warmup = %s\n# thin = %" PRId64 "\n%s# num_threads = 1\n",
                        bmod_method_comments(arena, chain->walker->evaluator->instance, "sample", chain->id),
                        settings->n_draws, settings->n_warmup, form->saves_warmup ? "1" : "0", form->thin,
                        algorithm);
}

const char *bmod_numbers_text(Arena *arena, const double *values, int64_t count, const char *separator) {
    char *text = arena_alloc(arena, (size_t)count + 1, NUMBER_TEXT_MAX + strlen(separator)), *end = text;
    for (int64_t i = 0; i < count; i++) end = number_format(i ? stpcpy(end, separator) : end, values[i]);
    *end = '\0';
    return text;
}

static const char *diagonal_text(Arena *arena, const BmodMetric *metric) {
    double *variances = bmod_array_in(arena, metric->dimension);
    for (int64_t i = 0; i < metric->dimension; i++) variances[i] = bmod_metric_variance(metric, i);
    return bmod_numbers_text(arena, variances, metric->dimension, ", ");
}

/* Row i of S B B S. */
static const char *matrix_text(Arena *arena, const BmodMetric *metric) {
    const int64_t n = metric->dimension;
    double *row = bmod_array_in(arena, n), *mixed = bmod_array_in(arena, n);
    BmodWords rows = {0};
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++) row[j] = i == j ? metric->scale[i] : 0;
        bmod_metric_mix(metric, row, mixed);
        bmod_metric_mix(metric, mixed, row);
        for (int64_t j = 0; j < n; j++) row[j] *= metric->scale[j];
        LIST_PUSH(arena, rows, bmod_numbers_text(arena, row, n, ", "));
    }
    return bmod_join(arena, &rows, "\n# ");
}

const char *bmod_tuning_comments(Arena *arena, const BmodChain *chain, const BmodChainForm *form) {
    if (chain->settings.is_fixed) return "";
    const char *metric = "No free parameters for unit metric";
    if (!strcmp(form->metric, "diag_e"))
        metric = arena_printf(arena, "Diagonal elements of inverse mass matrix:\n# %s",
                              diagonal_text(arena, &chain->tuning.metric));
    if (!strcmp(form->metric, "dense_e"))
        metric = arena_printf(arena, "Elements of inverse mass matrix:\n# %s",
                              matrix_text(arena, &chain->tuning.metric));
    return arena_printf(arena, "# Adaptation terminated\n# Step size = %s\n# %s\n",
                        bmod_numbers_text(arena, &chain->tuning.step, 1, ""), metric);
}

const char *bmod_timing_lines(Arena *arena, const char *margin, double warmup_seconds,
                              double sampling_seconds) {
    const char *lines[] = {
        "", arena_printf(arena, " Elapsed Time: %.6f seconds (Warm-up)", warmup_seconds),
        arena_printf(arena, "               %.6f seconds (Sampling)", sampling_seconds),
        arena_printf(arena, "               %.6f seconds (Total)", warmup_seconds + sampling_seconds), ""};
    const char *text = "";
    for (int i = 0; i < COUNT_OF(lines); i++) text = arena_printf(arena, "%s%s%s\n", text, margin, lines[i]);
    return text;
}
