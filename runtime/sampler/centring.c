#include "runtime/sampler/centring.h"

#include "runtime/kernel.h"
#include "runtime/sampler/recentre.h"
#include "runtime/simd.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(1 << BMOD_PRIOR_ROW_BITS == BMOD_LANES, "a row is whole lanes");

typedef uint64_t LaneBits __attribute__((vector_size(sizeof(BmodLanes))));

/* A model may move a buffer, with its content. */
static void find_rows(BmodLevel *level) {
    double *rows = level->rows.elements;
    level->location = rows + BMOD_PRIOR_LOCATION * level->stride;
    level->scale = rows + BMOD_PRIOR_SCALE * level->stride;
    level->freedom = rows + BMOD_PRIOR_FREEDOM * level->stride;
}

static BmodLevel level_for(Arena *arena, const BmodPrior *prior, const BmodVariable *variable) {
    const int64_t n = bmod_whole_lanes(variable->n_free);
    BmodLevel level = {.prior = prior,
                       .start = variable->free_offset,
                       .count = variable->n_free,
                       .stride = n,
                       .is_standardised = prior->family == BMOD_STANDARDISED,
                       .rows = {bmod_array_new(BMOD_PRIOR_ROWS * n), BMOD_PRIOR_ROWS * n},
                       .rows_adj = bmod_array_in(arena, BMOD_PRIOR_ROWS * n)};
    find_rows(&level);
    double **const arrays[] = {&level.weight, &level.precision, &level.pull,
                               &level.drift,  &level.shrinkage, &level.standard};
    for (int i = 0; i < COUNT_OF(arrays); i++) *arrays[i] = bmod_array_in(arena, n);
    for (int64_t i = 0; i < n; i++) level.weight[i] = level.scale[i] = level.freedom[i] = 1;
    return level;
}

static BmodMap *make(Arena *arena, BmodEvaluator *evaluator) {
    const BmodInstance *instance = evaluator->instance;
    BmodCentring *centring = ARENA_NEW(arena, BmodCentring);
    *centring = (BmodCentring){.evaluator = evaluator,
                               .levels = ARENA_ARRAY(arena, BmodLevel, instance->priors.count),
                               .n_levels = instance->priors.count,
                               .position = bmod_array_in(arena, instance->dimension)};
    for (int k = 0; k < centring->n_levels; k++) {
        const BmodPrior *prior = &instance->priors.items[k];
        centring->levels[k] = level_for(arena, prior, &instance->variables.items[prior->variable]);
    }
    return &centring->map;
}

static void release(BmodMap *map) {
    const BmodCentring *centring = (BmodCentring *)map;
    for (int k = 0; k < centring->n_levels; k++) free(centring->levels[k].rows.elements);
}

int64_t bmod_centring_count(const BmodMap *centring) {
    const BmodLevel *levels = ((const BmodCentring *)centring)->levels;
    int64_t count = 0;
    for (int k = 0; k < ((const BmodCentring *)centring)->n_levels; k++)
        if (levels[k].is_mapped) count += levels[k].count;
    return count;
}

/* Having no checks, the function fails only for want of memory; then so will the density. */
void bmod_centring_read_prior(BmodCentring *centring, BmodLevel *level, const double *position) {
    bmod_call_auxiliary(&centring->evaluator->context, level->prior->auxiliary, position, &level->rows);
    find_rows(level);
}

/* Lanes i on of h; of c and r, in the model's coordinate; and of r / s. */
typedef struct {
    BmodLanes pull, centre, spread, shrinkage;
} Conditional;

BMOD_INLINE void shape_conditional(const BmodLevel *level, int64_t i, Conditional *given) {
    const BmodLanes m = LANES(level->location, i), s = LANES(level->scale, i), t = given->shrinkage;
    given->pull = LANES(level->pull, i) + LANES(level->drift, i) * m;
    if (level->is_standardised) {
        given->spread = t;
        given->centre = t * t * s * (given->pull - LANES(level->precision, i) * m);
    } else {
        given->spread = s * t;
        given->centre = t * t * (LANES(level->weight, i) * m + s * s * given->pull);
    }
}

BMOD_INLINE void find_conditional(BmodLevel *level, int64_t i, Conditional *given) {
    const BmodLanes s = LANES(level->scale, i);
    BmodLanes root = LANES(level->weight, i) + LANES(level->precision, i) * s * s;
    for (int lane = 0; lane < BMOD_LANES; lane++) root[lane] = sqrt(root[lane]);
    LANES(level->shrinkage, i) = given->shrinkage = 1 / root;
    shape_conditional(level, i, given);
}

/* From z to q. Returns the sum of log r, from a product whose exponents are kept apart. */
BMOD_INLINE double map_level(BmodLevel *level, double *values) {
    enum { FRACTION_BITS = DBL_MANT_DIG - 1 };
    const uint64_t fraction = (1ULL << FRACTION_BITS) - 1, bias = DBL_MAX_EXP - 1;
    BmodLanes product = (BmodLanes){0} + 1;
    LaneBits exponents = {0};
    for (int64_t i = 0; i < level->count; i += BMOD_LANES) {
        Conditional given;
        find_conditional(level, i, &given);
        const BmodLanes z = LANES(level->standard, i) = LANES(values, i);
        LANES(values, i) = given.centre + given.spread * z;
        const LaneBits bits = (LaneBits)(product * given.spread);
        exponents += (bits >> FRACTION_BITS) - bias;
        product = (BmodLanes)((bits & fraction) | bias << FRACTION_BITS);
    }
    double all = 1;
    uint64_t exponent = 0;
    for (int lane = 0; lane < BMOD_LANES; lane++) {
        all *= product[lane];
        exponent += exponents[lane];
    }
    return log(all) + M_LN2 * (double)(int64_t)exponent;
}

/* Sets lanes i on of the adjoints of m and s, from the gradient in the model's coordinate. Each derivative of
 * c and of log r has the factor (r / s)^2; the 1 is from the log Jacobian. */
BMOD_INLINE void find_adjoints(BmodLevel *level, int64_t i, const Conditional *given,
                               const BmodLanes *gradient, double sign) {
    const BmodLanes m = LANES(level->location, i), s = LANES(level->scale, i), g = *gradient;
    const BmodLanes a = LANES(level->weight, i), p = LANES(level->precision, i),
                    drift = LANES(level->drift, i);
    const BmodLanes of_log_spread = g * given->spread * LANES(level->standard, i) + 1;
    BmodLanes of_location, of_scale;
    if (level->is_standardised) {
        of_location = s * (drift - p) * g;
        of_scale = (given->pull - p * (m + 2 * s * given->centre)) * g - p * s * of_log_spread;
    } else {
        of_location = (a + s * s * drift) * g;
        of_scale = 2 * s * (given->pull - p * given->centre) * g + a * of_log_spread / s;
    }
    const BmodLanes factor = sign * given->shrinkage * given->shrinkage;
    LANES(level->rows_adj, BMOD_PRIOR_LOCATION * level->stride + i) = factor * of_location;
    LANES(level->rows_adj, BMOD_PRIOR_SCALE * level->stride + i) = factor * of_scale;
}

/* The chain rule at the point that the level last saw: from the model's coordinate to z or, with a sign of
 * -1, back. */
BMOD_INLINE void chain_level(BmodCentring *centring, BmodLevel *level, const double *position, double sign,
                             double *gradient) {
    double *own = gradient + level->start;
    for (int64_t i = 0; i < level->count; i += BMOD_LANES) {
        Conditional given = {.shrinkage = LANES(level->shrinkage, i)};
        shape_conditional(level, i, &given);
        if (sign < 0) LANES(own, i) /= given.spread;
        find_adjoints(level, i, &given, &LANES(own, i), sign);
        if (sign > 0) LANES(own, i) *= given.spread;
    }
    bmod_call_auxiliary_adjoint(&centring->evaluator->context, level->prior->auxiliary, position, gradient,
                                level->rows_adj);
}

BMOD_VECTORISED static const double *place(BmodMap *map, const double *position) {
    BmodCentring *centring = (BmodCentring *)map;
    const int64_t n = centring->evaluator->instance->dimension;
    memcpy(centring->position, position, (size_t)bmod_whole_lanes(n) * sizeof *position);
    map->log_jacobian = 0;
    for (int k = centring->first; k < centring->n_levels; k++) {
        BmodLevel *level = &centring->levels[k];
        if (!level->is_mapped) continue;
        bmod_centring_read_prior(centring, level, centring->position);
        map->log_jacobian += map_level(level, centring->position + level->start);
    }
    return centring->position;
}

BMOD_VECTORISED static void chain(BmodMap *map, double *gradient) {
    BmodCentring *centring = (BmodCentring *)map;
    for (int k = centring->n_levels - 1; k >= centring->first; k--)
        if (centring->levels[k].is_mapped)
            chain_level(centring, &centring->levels[k], centring->position, 1, gradient);
}

BMOD_VECTORISED static void undo(BmodMap *map, double *position, double *gradient) {
    BmodCentring *centring = (BmodCentring *)map;
    for (int k = centring->first; k < centring->n_levels; k++) {
        BmodLevel *level = &centring->levels[k];
        if (!level->is_mapped) continue;
        bmod_centring_read_prior(centring, level, position);
        map_level(level, position + level->start);
        chain_level(centring, level, position, -1, gradient);
    }
}

BMOD_VECTORISED void bmod_centring_apply_level(BmodCentring *centring, BmodLevel *level, double *position,
                                               double *gradient) {
    double *values = position + level->start;
    bmod_centring_read_prior(centring, level, position);
    for (int64_t i = 0; i < level->count; i += BMOD_LANES) {
        Conditional given;
        find_conditional(level, i, &given);
        LANES(level->standard, i) = (LANES(values, i) - given.centre) / given.spread;
    }
    chain_level(centring, level, position, 1, gradient);
    memcpy(values, level->standard, (size_t)level->count * sizeof *values);
}

static void apply(BmodMap *map, double *position, double *gradient) {
    BmodCentring *centring = (BmodCentring *)map;
    for (int k = centring->n_levels - 1; k >= 0; k--)
        if (centring->levels[k].is_mapped)
            bmod_centring_apply_level(centring, &centring->levels[k], position, gradient);
}

static void guess_spreads(const BmodMap *map, double *spreads) {
    const BmodCentring *centring = (const BmodCentring *)map;
    for (const BmodLevel *level = centring->levels; level < centring->levels + centring->n_levels; level++)
        for (int64_t i = 0; level->is_mapped && i < level->count; i++) spreads[level->start + i] = 1;
}

static void exchange(BmodMap *map, BmodStateStream *stream) {
    const BmodCentring *centring = (BmodCentring *)map;
    map->is_active = bmod_exchange_integer(stream, map->is_active, 0, 1);
    if (!map->is_active) return;
    bmod_exchange_marker(stream, centring->n_levels);
    for (BmodLevel *level = centring->levels; level < centring->levels + centring->n_levels; level++) {
        bmod_exchange_marker(stream, level->start);
        level->is_mapped = bmod_exchange_integer(stream, level->is_mapped, 0, 1);
        double *const arrays[] = {level->weight, level->precision, level->pull, level->drift};
        for (int i = 0; i < COUNT_OF(arrays); i++) bmod_exchange_words(stream, arrays[i], level->count);
        level->n_own_scales =
            (int)bmod_exchange_integer(stream, level->n_own_scales, 0, BMOD_MOST_OWN_SCALES);
        const int64_t last_start = centring->evaluator->instance->dimension - level->count;
        for (int k = 0; k < level->n_own_scales; k++)
            level->own_scales[k] = bmod_exchange_integer(stream, level->own_scales[k], 0, last_start);
    }
}

/* It learns less often than the metric, since a lesson takes gradients and rewrites every remembered draw. */
const BmodMapKind bmod_centring = {.make = make,
                                   .release = release,
                                   .place = place,
                                   .chain = chain,
                                   .apply = apply,
                                   .undo = undo,
                                   .learn = bmod_recentre,
                                   .rest = 0.5,
                                   .guess_spreads = guess_spreads,
                                   .exchange = exchange};
