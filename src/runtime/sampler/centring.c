#include "runtime/sampler/centring.h"

#include "runtime/kernel.h"
#include "runtime/simd.h"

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

BmodCentring *bmod_centring_new(Arena *arena, BmodEvaluator *evaluator) {
    const BmodInstance *instance = evaluator->instance;
    if (!instance->priors.count) return NULL;
    BmodCentring *centring = ARENA_NEW(arena, BmodCentring);
    *centring = (BmodCentring){.evaluator = evaluator,
                               .levels = ARENA_ARRAY(arena, BmodLevel, instance->priors.count),
                               .n_levels = instance->priors.count,
                               .position = bmod_array_in(arena, instance->dimension)};
    for (int k = 0; k < centring->n_levels; k++) {
        const BmodPrior *prior = &instance->priors.items[k];
        centring->levels[k] = level_for(arena, prior, &instance->variables.items[prior->variable]);
    }
    return centring;
}

void bmod_centring_free(BmodCentring *centring) {
    for (int k = 0; centring && k < centring->n_levels; k++) free(centring->levels[k].rows.elements);
}

int64_t bmod_centring_count(const BmodCentring *centring) {
    int64_t count = 0;
    for (int k = 0; centring && k < centring->n_levels; k++)
        if (centring->levels[k].is_mapped) count += centring->levels[k].count;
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
    const uint64_t fraction = (1ULL << 52) - 1, bias = 1023;
    BmodLanes product = (BmodLanes){0} + 1;
    LaneBits exponents = {0};
    for (int64_t i = 0; i < level->count; i += BMOD_LANES) {
        Conditional given;
        find_conditional(level, i, &given);
        const BmodLanes z = LANES(level->standard, i) = LANES(values, i);
        LANES(values, i) = given.centre + given.spread * z;
        const LaneBits bits = (LaneBits)(product * given.spread);
        exponents += (bits >> 52) - bias;
        product = (BmodLanes)((bits & fraction) | bias << 52);
    }
    double all = 1;
    uint64_t exponent = 0;
    for (int lane = 0; lane < BMOD_LANES; lane++) all *= product[lane], exponent += exponents[lane];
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

BMOD_INLINE void place(BmodCentring *centring, const double *point) {
    const int64_t n = centring->evaluator->instance->dimension;
    memcpy(centring->position, point, (size_t)bmod_whole_lanes(n) * sizeof *point);
    centring->log_jacobian = 0;
    for (int k = centring->first; k < centring->n_levels; k++) {
        BmodLevel *level = &centring->levels[k];
        if (!level->is_mapped) continue;
        bmod_centring_read_prior(centring, level, centring->position);
        centring->log_jacobian += map_level(level, centring->position + level->start);
    }
}

BMOD_VECTORISED const double *bmod_centring_place(BmodCentring *centring, const double *point) {
    place(centring, point);
    return centring->position;
}

BMOD_VECTORISED BmodStatus bmod_centring_density(BmodCentring *centring, const double *point,
                                                 double *gradient, double *log_density) {
    place(centring, point);
    BmodStatus status = bmod_log_density(centring->evaluator, centring->position, gradient, log_density);
    if (status != BMOD_OK) return status;
    *log_density += centring->log_jacobian;
    for (int k = centring->n_levels - 1; k >= centring->first; k--)
        if (centring->levels[k].is_mapped)
            chain_level(centring, &centring->levels[k], centring->position, 1, gradient);
    return BMOD_OK;
}

BMOD_VECTORISED void bmod_centring_undo(BmodCentring *centring, double *point, double *gradient) {
    for (int k = centring->first; k < centring->n_levels; k++) {
        BmodLevel *level = &centring->levels[k];
        if (!level->is_mapped) continue;
        bmod_centring_read_prior(centring, level, point);
        map_level(level, point + level->start);
        chain_level(centring, level, point, -1, gradient);
    }
}

BMOD_VECTORISED void bmod_centring_apply(BmodCentring *centring, BmodLevel *level, double *point,
                                         double *gradient) {
    double *values = point + level->start;
    bmod_centring_read_prior(centring, level, point);
    for (int64_t i = 0; i < level->count; i += BMOD_LANES) {
        Conditional given;
        find_conditional(level, i, &given);
        LANES(level->standard, i) = (LANES(values, i) - given.centre) / given.spread;
    }
    chain_level(centring, level, point, 1, gradient);
    memcpy(values, level->standard, (size_t)level->count * sizeof *values);
}
