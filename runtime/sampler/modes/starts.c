#include "runtime/sampler/modes/starts.h"

#include "runtime/sampler/ascent.h"

#include <math.h>
#include <string.h>

/* Beyond the data's scale in nearly any units, and near enough for squares to keep their digits. */
static const double probe_distance = 1e6;
/* Whatever the prior, starts reach at least this many times as far from zero as home is; and at most this
 * many times as far again, or as the data are. */
static const double reach_factor = 10;
enum { PICKS_FOR_REACH = 32 };

/* The least width, as that of the usual starts. A logarithm or a logit gets no more, or it would saturate. */
static const double least_width = 2;

enum { MOST_MOVED = 3 };
/* A start that the model rejects comes this much nearer home, so many times at most. */
static const double retreat_factor = 0.3;
enum { MOST_RETREATS = 6 };

static double uniform(BmodWalker *walker) { return bmod_random_uniform(&walker->random); }

static double pick_datum(BmodWalker *walker) {
    const double variable_share = uniform(walker);
    return bmod_data_pick(walker->evaluator->instance->data, variable_share, uniform(walker));
}

static double slope_at(BmodWalker *walker, const double *home, int64_t i, double value) {
    BmodPoint *point = &walker->current;
    memcpy(point->position, home, (size_t)walker->dimension * sizeof *home);
    point->position[i] = value;
    return bmod_evaluate(walker, point) == BMOD_OK ? point->gradient[i] : NAN;
}

/* Far out, a likelihood that can have distant modes is nearly flat, since it has heavy tails or another
 * component takes over. The slope there is the prior's, -(x - centre) / width^2. One coordinate stands for
 * the whole parameter. */
static void probe_prior(BmodRange *range, BmodWalker *walker, const BmodVariable *variable,
                        double data_reach) {
    const int64_t first = variable->free_offset;
    const double left = slope_at(walker, range->home, first, -probe_distance),
                 right = slope_at(walker, range->home, first, probe_distance);
    const double width = sqrt(2 * probe_distance / (left - right)),
                 centre = (left + right) / 2 * width * width;
    for (int64_t i = first; i < first + variable->n_free; i++) {
        const double least = reach_factor * fmax(least_width, fabs(range->home[i]));
        range->is_unbounded[i] = true;
        range->width[i] = fmin(fmax(width, least), reach_factor * fmax(least, data_reach));
        range->centre[i] = fabs(centre) < probe_distance / reach_factor ? centre : 0;
    }
}

const BmodRange *bmod_range_new(Arena *arena, BmodWalker *walker, const double *home) {
    const BmodInstance *instance = walker->evaluator->instance;
    const int64_t n = instance->dimension;
    if (walker->evaluator->has_run_solver) return NULL;
    BmodRange *range = ARENA_NEW(arena, BmodRange);
    *range = (BmodRange){instance, home, bmod_array_in(arena, n), bmod_array_in(arena, n),
                         ARENA_ARRAY(arena, bool, n)};
    for (int64_t i = 0; i < n; i++) {
        range->centre[i] = home[i];
        range->width[i] = least_width;
    }
    double data_reach = 0, *values = bmod_array_in(arena, instance->n_values);
    for (int k = 0; k < PICKS_FOR_REACH; k++) data_reach = fmax(data_reach, fabs(pick_datum(walker)));
    bmod_generate(walker->evaluator, home, values, &(BmodError){0});
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (variable->n_free && values[variable->offset] == home[variable->free_offset])
            probe_prior(range, walker, variable, data_reach);
    }
    return range;
}

/* A vague prior is far wider than any mode needs, so each start has a `boldness`, from 0 for the least width
 * to 1 for the whole. */
static double value_from_prior(BmodWalker *walker, const BmodRange *range, int64_t i, double boldness) {
    double score = 0;
    bmod_random_normals(&walker->random, &score, 1);
    return range->centre[i] + least_width * pow(range->width[i] / least_width, boldness) * score;
}

/* A start takes all its data from one variable, as the components of a mixture would. */
static double value_from_data(BmodWalker *walker, const BmodRange *range, int64_t i, double variable_share) {
    const double datum = bmod_data_pick(range->instance->data, variable_share, uniform(walker));
    return range->is_unbounded[i] && isfinite(datum) ? datum : range->home[i] + 2 * uniform(walker) - 1;
}

static void scatter(BmodWalker *walker, const BmodRange *range, BmodFarStart kind, double *position) {
    const int64_t n = walker->dimension;
    const double boldness = uniform(walker), variable_share = uniform(walker);
    for (int64_t i = 0; i < n; i++)
        position[i] = kind == BMOD_FROM_PRIOR  ? value_from_prior(walker, range, i, boldness)
                      : kind == BMOD_FROM_DATA ? value_from_data(walker, range, i, variable_share)
                                               : range->home[i];
    for (int k = kind == BMOD_FROM_HOME ? 1 + (int)(MOST_MOVED * uniform(walker)) : 0; k > 0; k--) {
        const int64_t i = (int64_t)((double)n * uniform(walker));
        switch (bmod_random_bits(&walker->random) % 3) {
        case 0: position[i] = value_from_prior(walker, range, i, boldness); break;
        case 1: position[i] = value_from_data(walker, range, i, variable_share); break;
        default: position[i] = -position[i];
        }
    }
}

/* On a long way in, all of a mixture's components but the nearest lose their weight, and never recover. So
 * half of the wide starts first bring the unbounded parameters into place, with weights and scales held. */
bool bmod_start_far(BmodWalker *walker, const BmodRange *range, BmodFarStart kind, BmodPoint *point) {
    const bool places_first = kind != BMOD_FROM_HOME && uniform(walker) < 0.5;
    scatter(walker, range, kind, point->position);
    for (int64_t i = 0; places_first && i < walker->dimension; i++)
        if (!range->is_unbounded[i]) point->position[i] = least_width * (2 * uniform(walker) - 1);
    for (int n_retreats = 0; bmod_evaluate(walker, point) != BMOD_OK; n_retreats++) {
        if (n_retreats == MOST_RETREATS) return false;
        for (int64_t i = 0; i < walker->dimension; i++)
            point->position[i] = range->home[i] + retreat_factor * (point->position[i] - range->home[i]);
    }
    if (places_first) bmod_ascend_along(walker, range->is_unbounded, point);
    return true;
}
