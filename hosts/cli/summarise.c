/* `summary`, with what only the compiler can add to it. */
#include "hosts/cli/commands.h"

#include "analysis/draws/derived.h"
#include "analysis/prediction/r_squared.h"
#include "hosts/common/summary.h"
#include "runtime/parallel.h"
#include "support/terminal.h"

static const char name[] = "bmod summary";

static BmodDraws *r_squared_draws(Study *study, BmodError *error) {
    int count = 0;
    const RSquared *all = study_r_squared(study, &count, error);
    if (!all) return NULL;
    BmodWords names = {0};
    LIST(const double *) series = {0};
    for (int i = 0; i < count; i++) {
        const char *outcome = count > 1 ? arena_printf(study->arena, "[%s]", all[i].outcome) : "";
        if (all[i].by_model) {
            LIST_PUSH(study->arena, names, arena_printf(study->arena, "R2%s", outcome));
            LIST_PUSH(study->arena, series, all[i].by_model);
        }
        LIST_PUSH(study->arena, names, arena_printf(study->arena, "R2_residual%s", outcome));
        LIST_PUSH(study->arena, series, all[i].by_residuals);
    }
    if (count) return derived_draws_of(study->draws, names, series.items, error);
    bmod_fail(error, "there is no R-squared: it needs an outcome that has a mean, and three rows or more");
    return NULL;
}

static int summarise_with_r_squared(Arena *arena, const char *fit, const BmodSummaryOptions *options) {
    BmodSummaryRequest request;
    int status = bmod_request_summary(arena, options, &request);
    if (status) return status;
    BmodError error;
    Study *study = study_open(fit, &error);
    if (!study) return bmod_print_error(&error);
    BmodSummary *summary = bmod_summarise_as(study->draws, &request, bmod_core_count(), &error);
    BmodDraws *r_squared = summary ? r_squared_draws(study, &error) : NULL;
    request.names = (BmodWords){0};
    const BmodSummary *more = r_squared ? bmod_summarise_as(r_squared, &request, 1, &error) : NULL;
    for (int e = 0; more && e < more->estimates.count; e++)
        LIST_PUSH(study->arena, summary->estimates, more->estimates.items[e]);
    status = more ? bmod_report_summary(summary, options) : bmod_print_error(&error);
    bmod_draws_free(r_squared);
    study_close(study);
    return status;
}

int command_summary(Arena *arena, int argc, char **argv) {
    static const BmodOption model_options[] = {
        {"r-squared", BMOD_OPTION_FLAG, 0,
         .help = "add Bayesian R-squared, for each outcome that has a mean"}};
    BmodSummaryOptions options;
    bool wants_r_squared = false;
    const BmodOptionGroup groups[] = {
        bmod_summary_options(&options),
        bmod_interval_options(&options.intervals),
        {"From the model", model_options, COUNT_OF(model_options), &wants_r_squared}};
    const BmodCommand command = {
        .name = name,
        .operands = "FIT...",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Prints estimates, intervals and diagnostics. A FIT is a fit's directory, a Stan CSV file, or a\n"
            "CSV of draws with `chain` and `draw` columns; several are pooled.",
        .example = "first-fit --interval 0.89",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords fits = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &fits, &status)) return status;
    if (!wants_r_squared) return bmod_command_summary(arena, &fits, &options);
    return fits.count == 1 ? summarise_with_r_squared(arena, fits.items[0], &options)
                           : bmod_usage_error(name, "--r-squared takes one fit");
}
