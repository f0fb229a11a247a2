/* CmdStan's `pathfinder`, `laplace` and `variational`: draws from a normal approximation. */
#include "analysis/approximate/laplace.h"
#include "hosts/cmdstan/call.h"
#include "runtime/fit/comments.h"
#include "support/parallel.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_LEADING = 3 };

/* What each column before the model's holds. */
typedef enum { ZERO, LOG_P, LOG_Q } Leading;

typedef struct {
    const char *name; /* of the approximation, in a sentence */
    int n_leading;
    const char *headings[MOST_LEADING];
    Leading leading[MOST_LEADING];
} Layout;

/* CmdStan also writes path__, with which brms cannot read the file through cmdstanr 0.9. */
static const Layout layouts[] = {
    [STAN_PATHFINDER] = {PATHFINDER_NAME, 2, {"lp_approx__", "lp__"}, {LOG_Q, LOG_P}},
    [STAN_LAPLACE] = {LAPLACE_NAME, 2, {"log_p__", "log_q__"}, {LOG_P, LOG_Q}},
    [STAN_VARIATIONAL] = {"a variational approximation",
                          3,
                          {"lp__", "log_p__", "log_g__"},
                          {ZERO, LOG_P, LOG_Q}},
};

typedef struct {
    const Layout *layout;
    BmodRowMaker maker;
    BmodChainFile *file;
} Output;

static bool write_row(Output *output, const double *position, const Proposal *proposal, BmodError *error) {
    if (!bmod_make_row(&output->maker, &(BmodTransition){0}, position, error)) return false;
    const double values[] = {
        [LOG_P] = proposal ? proposal->log_p : 0, [LOG_Q] = proposal ? proposal->log_q : 0};
    for (int i = 0; i < output->layout->n_leading; i++)
        output->maker.row[i] = values[output->layout->leading[i]];
    bmod_chain_file_add_row(output->file, output->maker.row);
    return true;
}

/* Clients expect these two comments of `variational`, and then its mean as a row. */
static bool write_mean(const StanCall *call, Output *output, const Gaussian *q, BmodError *error) {
    bmod_chain_file_add_text(output->file,
                             arena_printf(call->arena, "# Stepsize adaptation complete.\n# eta = %g\n",
                                          call->arguments.variational.step));
    return write_row(output, q->mean, NULL, error);
}

static bool write_draws(const StanCall *call, const char *path, const Approximation *it, Proposals draws,
                        BmodError *error) {
    const Layout *layout = &layouts[call->arguments.method];
    BmodColumns columns = bmod_stan_columns(call, (BmodLeadingColumns)layout->n_leading);
    memcpy(columns.names.items, layout->headings, (size_t)layout->n_leading * sizeof *layout->headings);
    Output output = {layout, bmod_row_maker(call->arena, &columns, it->walker->evaluator),
                     bmod_stan_begin_output(call, path, approximation_comments(it), &columns.names, error)};
    if (!output.file) return false;
    bool ok = call->arguments.method != STAN_VARIATIONAL ||
              write_mean(call, &output, &it->components.items->q, error);
    for (int d = 0; ok && d < draws.count; d++)
        ok = write_row(&output, approximation_position(it, draws.items[d]), draws.items[d], error);
    if (output.maker.rejections.count)
        bmod_print_warning(bmod_rejections_warning(call->arena, &output.maker.rejections));
    return bmod_stan_end_output(output.file, ok, error);
}

static bool write_each_path(const StanCall *call, const Approximation *it, BmodError *error) {
    const int n_each = it->proposals.count / it->components.count;
    for (int c = 0; c < it->components.count; c++) {
        const char *ending = arena_printf(call->arena, "_path_%" PRId64 ".csv", it->components.items[c].id);
        if (!write_draws(call, bmod_stan_name_beside(call->arena, call->arguments.output_file, ending), it,
                         (Proposals){it->proposals.items + (ptrdiff_t)c * n_each, n_each}, error))
            return false;
    }
    return true;
}

static bool draw_from(const StanCall *call, Components components, bool resamples, BmodError *error) {
    const StanArguments *arguments = &call->arguments;
    const Approximation *it = approximation_new(call->arena, call->instance, arguments->id, components,
                                                arguments->num_draws, error);
    if (!it ||
        (arguments->save_single_paths && arguments->num_paths > 1 && !write_each_path(call, it, error)) ||
        !write_draws(call, arguments->output_file, it,
                     resamples ? approximation_resample(it, arguments->num_psis_draws) : it->proposals,
                     error))
        return false;
    puts(approximation_note(it, layouts[arguments->method].name, resamples));
    fflush(stdout);
    const char *warning = approximation_warning(it, resamples);
    if (warning) bmod_print_warning(warning);
    return true;
}

bool bmod_stan_pathfinder(const StanCall *call, BmodError *error) {
    const StanArguments *it = &call->arguments;
    BmodStart *starts = ARENA_ARRAY(call->arena, BmodStart, it->num_paths);
    for (int64_t p = 0; p < it->num_paths; p++)
        if (!bmod_stan_start(call, p, &starts[p], error)) return false;
    const PathRequest request = {it->path, starts, it->num_paths, it->id,
                                 it->num_threads > 0 ? (int)it->num_threads : bmod_core_count()};
    Components found;
    if (!find_paths(call->arena, call->instance, &request, &found, error)) return false;
    if (found.count < it->num_paths)
        bmod_stan_note("only %d of the %" PRId64 " paths found an approximation.", found.count,
                       it->num_paths);
    return draw_from(call, found, it->num_paths > 1 && it->psis_resample && it->calculate_lp, error);
}

bool bmod_stan_laplace(const StanCall *call, BmodError *error) {
    if (!call->arguments.mode) return bmod_fail(error, "name the output of `optimize` with mode=FILE");
    const double *mode = bmod_stan_read_point(call, call->arguments.mode, error);
    Components found;
    return mode && laplace_at(call->arena, call->instance, mode, &found, error) &&
           draw_from(call, found, false, error);
}

bool bmod_stan_variational(const StanCall *call, BmodError *error) {
    const StanArguments *it = &call->arguments;
    BmodStart start;
    Variational result;
    if (!bmod_stan_start(call, 0, &start, error) ||
        !fit_variational(call->arena, call->instance, &it->variational, &start, it->id, &result, error))
        return false;
    printf("The evidence lower bound is %.6g after %" PRId64 " iterations.\n",
           result.found.items->lower_bound, result.n_iterations);
    /* cmdstanpy looks for the second sentence. */
    if (!result.has_converged)
        bmod_print_warning(
            "The bound was still changing. The algorithm may not have converged. Raise `iter`.");
    return draw_from(call, result.found, false, error);
}
