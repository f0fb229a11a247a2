/* CmdStan's `optimize`: one climb by L-BFGS, which ends at the first of CmdStan's five tolerances that it
 * meets. */
#include "hosts/cmdstan/call.h"
#include "runtime/sampler/ascent.h"
#include "runtime/sampler/start.h"
#include "support/terminal.h"

#include <inttypes.h>

typedef struct {
    const StanArguments *arguments;
    BmodWalker *walker;
    BmodRowMaker maker;
    BmodChainFile *file;
} Climb;

static bool write_point(Climb *climb, BmodError *error) {
    const BmodPoint *point = &climb->walker->current;
    if (!bmod_make_row(&climb->maker, &(BmodTransition){.log_density = point->log_density}, point->position,
                       error))
        return false;
    bmod_chain_file_add_row(climb->file, climb->maker.row);
    return true;
}

/* Clients know how it ended by the first three words of each message. */
static bool conclude(const Climb *climb, const char *tolerance, bool is_stuck, int64_t n_steps,
                     BmodError *error) {
    if (climb->maker.rejections.count)
        bmod_print_warning(bmod_rejections_warning(climb->walker->arena, &climb->maker.rejections));
    if (is_stuck && !tolerance)
        return bmod_fail(
            error, "Line search failed after %" PRId64 " iterations, so the last point may be no maximum",
            n_steps);
    printf("Optimization terminated normally: by %s, after %" PRId64
           " iterations and at a log density of %.8g.\n",
           tolerance ? tolerance : "iter", n_steps, climb->walker->current.log_density);
    if (!tolerance)
        bmod_print_warning("The limit on iterations was reached, so the last point may be no maximum.");
    return true;
}

static bool ascend(Climb *climb, BmodError *error) {
    BmodWalker *walker = climb->walker;
    BmodPoint *point = &walker->current, from = bmod_point_in(walker->arena, walker->dimension);
    BmodAscent *ascent = bmod_ascent_new(walker->arena, walker, point, error);
    const char *tolerance = NULL;
    double expected_gain = 0;
    int64_t n_steps = 0;
    for (; !tolerance && expected_gain >= 0 && n_steps < climb->arguments->iter; n_steps++) {
        if (climb->arguments->save_iterations && !write_point(climb, error)) return false;
        bmod_copy_point(&from, point, walker->dimension);
        if (!bmod_ascent_step(ascent, point, &expected_gain)) return false;
        tolerance =
            tolerance_met(&climb->arguments->path.tolerances, &from, point, walker->dimension, expected_gain);
    }
    return write_point(climb, error) && conclude(climb, tolerance, expected_gain < 0, n_steps, error);
}

bool bmod_stan_optimize(const StanCall *call, BmodError *error) {
    const StanArguments *it = &call->arguments;
    BmodStart start;
    if (!bmod_stan_start(call, 0, &start, error)) return false;
    const BmodColumns columns = bmod_stan_columns(call, BMOD_WITH_DENSITY);
    BmodChainFile *file = bmod_stan_begin_output(call, it->output_file, "", &columns.names, error);
    if (!file) return false;
    BmodWalker *walker = bmod_walker_new(call->instance, it->id, NULL);
    Climb climb = {it, walker, bmod_row_maker(call->arena, &columns, walker->evaluator), file};
    const bool ok = bmod_start_point(walker, &start, &walker->current, error) && ascend(&climb, error);
    bmod_walker_free(walker);
    return bmod_stan_end_output(file, ok, error);
}
