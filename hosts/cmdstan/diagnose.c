/* CmdStan's `diagnose`: the gradient at the starting point, beside central differences. */
#include "hosts/cmdstan/call.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* A density is a sum, and may be wrong by a few units in its last place. */
static const double rounding_units = 4;

static double density_at_offset(BmodWalker *walker, const BmodPoint *point, int64_t coordinate,
                                double offset) {
    bmod_copy_point(&walker->current, point, walker->dimension);
    walker->current.position[coordinate] += offset;
    return bmod_evaluate(walker, &walker->current) == BMOD_OK ? walker->current.log_density : NAN;
}

/* In the file, the table is all comments. */
static void write_line(Arena *arena, BmodChainFile *file, const char *line) {
    puts(line);
    bmod_chain_file_add_text(file, arena_printf(arena, "# %s\n", line));
}

/* Returns how many differ by more than is allowed. The density has its constants, so its rounding alone can
 * be more than `error`. */
static int64_t write_table(const StanCall *call, BmodWalker *walker, const BmodPoint *point,
                           BmodChainFile *file) {
    Arena *arena = call->arena;
    const double step = call->arguments.epsilon;
    const double allowed =
        call->arguments.error + rounding_units * DBL_EPSILON * fabs(point->log_density) / step;
    const int digits = call->arguments.sig_figs > 0 ? (int)call->arguments.sig_figs : 8;
    write_line(arena, file, arena_printf(arena, " Log probability=%.*g", digits, point->log_density));
    write_line(arena, file, "");
    write_line(arena, file, " param idx           value           model     finite diff           error");
    int64_t n_wrong = 0;
    for (int64_t i = 0; i < walker->dimension; i++) {
        const double difference =
            (density_at_offset(walker, point, i, step) - density_at_offset(walker, point, i, -step)) /
            (2 * step);
        n_wrong += !(fabs(point->gradient[i] - difference) <= allowed);
        write_line(arena, file,
                   arena_printf(arena, "%10" PRId64 " %15.*g %15.*g %15.*g %15.*g", i, digits,
                                point->position[i] + 0.0, digits, point->gradient[i], digits, difference,
                                digits, point->gradient[i] - difference));
    }
    return n_wrong;
}

static bool compare(const StanCall *call, BmodWalker *walker, const BmodStart *start, BmodError *error) {
    BmodPoint point = bmod_point_in(walker->arena, walker->dimension);
    if (!bmod_start_point(walker, start, &point, error)) return false;
    walker->evaluator->muted = true;
    BmodChainFile *file =
        bmod_stan_begin_output(call, call->arguments.output_file, "", &(BmodWords){0}, error);
    if (!file) return false;
    const int64_t n_wrong = write_table(call, walker, &point, file);
    return bmod_stan_end_output(file, true, error) &&
           (!n_wrong || bmod_fail(error,
                                  "%" PRId64 " of the %" PRId64 " derivatives differ from finite differences "
                                  "by more than %g",
                                  n_wrong, walker->dimension, call->arguments.error));
}

bool bmod_stan_diagnose(const StanCall *call, BmodError *error) {
    BmodStart start;
    if (!bmod_stan_start(call, 0, &start, error)) return false;
    BmodWalker *walker = bmod_walker_new(call->instance, call->arguments.id, NULL);
    const bool ok = compare(call, walker, &start, error);
    bmod_walker_free(walker);
    return ok;
}
