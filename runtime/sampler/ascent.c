/* Limited-memory BFGS (Nocedal 1980). GSL's minimisers keep one pair of updates and no scales, and stall on
 * the badly scaled regressions that this is for. */
#include "runtime/sampler/ascent.h"

#include "runtime/simd.h"

#include <math.h>
#include <string.h>

enum {
    MEMORY = 8,             /* pairs of updates; more gain little */
    LENGTH_FACTOR = 4,      /* between trials along a line */
    MOST_TRIALS = 30,       /* by when the step has shrunk below rounding */
    ITERATIONS_A_ROUND = 4, /* so that one poor step does not end a climb */
    MOST_ROUNDS = 100,      /* which ends one that has no top */
    ITERATIONS_AT_REST = 2, /* one may be chance */
};

/* A round must gain this much: far beyond the sampler's own fluctuations, which are about 1/2 a dimension. */
static const double least_gain_a_dimension = 20;
/* A mode that takes longer is more likely a funnel's neck. That gain is a fifth of an sd from it. */
static const BmodPatience to_near_mode = {.most_gradients = 100, .gain_at_rest = 0.02};
/* No step is tried for this share of the gain at rest, since a search that fails is long. */
static const double negligible_share = 1e-3;
/* A step is lengthened while the slope at its end keeps this share of that at its start. */
static const double steep_share = 0.4;

/* A step, and the fall in the gradient over it. */
typedef struct {
    double *step, *change;
    double curvature; /* step . change, above zero */
    double weight;
} Pair;

typedef struct BmodAscent {
    BmodWalker *walker;
    int64_t n;
    Pair pairs[MEMORY]; /* the newest first */
    int n_pairs;
    double *variance, *direction;
    BmodPoint best, trial;
    const bool *is_free; /* which coordinates may move; NULL for all */
    double negligible_gain;
    BmodError *error;
    bool faulted;
} Ascent;

/* The ratio of steps to changes in the gradient, each pair counting equally. */
static void estimate_variances(Ascent *ascent) {
    for (int64_t i = 0; i < ascent->n; i++) {
        double steps = 0, changes = 0;
        for (const Pair *pair = ascent->pairs; pair < ascent->pairs + ascent->n_pairs; pair++) {
            steps += pair->step[i] * pair->step[i] / pair->curvature;
            changes += pair->change[i] * pair->change[i] / pair->curvature;
        }
        if (isnormal(steps / changes)) ascent->variance[i] = sqrt(steps / changes);
    }
}

/* A step of at most 1 in each coordinate. */
static void forget(Ascent *ascent, const BmodPoint *point) {
    ascent->n_pairs = 0;
    for (int64_t i = 0; i < ascent->n; i++) ascent->variance[i] = 1 / fmax(1, fabs(point->gradient[i]));
}

static void find_direction(Ascent *ascent, const double *gradient) {
    const int64_t n = ascent->n;
    double *direction = memcpy(ascent->direction, gradient, (size_t)n * sizeof *gradient);
    for (Pair *pair = ascent->pairs; pair < ascent->pairs + ascent->n_pairs; pair++) {
        pair->weight = bmod_dot(pair->step, direction, n) / pair->curvature;
        bmod_add_multiple(direction, -pair->weight, pair->change, n);
    }
    for (int64_t i = 0; i < n; i++) direction[i] *= ascent->variance[i];
    for (int k = ascent->n_pairs - 1; k >= 0; k--) {
        const Pair *pair = &ascent->pairs[k];
        bmod_add_multiple(direction, pair->weight - bmod_dot(pair->change, direction, n) / pair->curvature,
                          pair->step, n);
    }
}

static void hold(const Ascent *ascent, BmodPoint *point) {
    for (int64_t i = 0; ascent->is_free && i < ascent->n; i++)
        if (!ascent->is_free[i]) point->gradient[i] = 0;
}

/* True if the trial point is now the best on this line. */
static bool try_length(Ascent *ascent, const BmodPoint *from, double length) {
    BmodPoint *trial = &ascent->trial;
    for (int64_t i = 0; i < ascent->n; i++)
        trial->position[i] = from->position[i] + length * ascent->direction[i];
    BmodStatus status = bmod_evaluate(ascent->walker, trial);
    if (status == BMOD_FAULT)
        ascent->faulted = !bmod_explain(ascent->walker->evaluator, trial->position, ascent->error);
    if (status != BMOD_OK || trial->log_density <= ascent->best.log_density) return false;
    hold(ascent, trial);
    BMOD_SWAP(ascent->best, ascent->trial);
    return true;
}

/* No coordinate more than doubles, plus a little: beyond that, logarithms and logits saturate. */
static double longest_length(const Ascent *ascent, const BmodPoint *from) {
    double longest = INFINITY;
    for (int64_t i = 0; i < ascent->n; i++)
        longest = fmin(longest, (1 + fabs(from->position[i])) / fabs(ascent->direction[i]));
    return longest;
}

/* Shortens the step until it gains, or lengthens it while the slope stays steep. */
static bool search_line(Ascent *ascent, const BmodPoint *from, double slope) {
    double longest = longest_length(ascent, from), length = fmin(1, longest);
    ascent->best.log_density = from->log_density;
    int n_trials = 0;
    for (; !try_length(ascent, from, length); length /= LENGTH_FACTOR)
        if (++n_trials == MOST_TRIALS || ascent->faulted) return false;
    if (n_trials) return true;
    while (++n_trials < MOST_TRIALS && length < longest &&
           bmod_dot(ascent->best.gradient, ascent->direction, ascent->n) > steep_share * slope) {
        length = fmin(LENGTH_FACTOR * length, longest);
        if (!try_length(ascent, from, length)) break;
    }
    return true;
}

static void remember(Ascent *ascent, const BmodPoint *from, const BmodPoint *to) {
    Pair pair = ascent->pairs[MEMORY - 1];
    for (int64_t i = 0; i < ascent->n; i++) {
        pair.step[i] = to->position[i] - from->position[i];
        pair.change[i] = from->gradient[i] - to->gradient[i];
    }
    pair.curvature = bmod_dot(pair.step, pair.change, ascent->n);
    if (ascent->n_pairs == MEMORY) ascent->n_pairs--;
    if (!(pair.curvature > 0 && isnormal(pair.curvature))) return;
    memmove(ascent->pairs + 1, ascent->pairs, (MEMORY - 1) * sizeof pair);
    ascent->pairs[0] = pair;
    ascent->n_pairs++;
    estimate_variances(ascent);
}

/* Returns the gain that the quadratic model expected, or -1 if there is no way up. */
static double take_step(Ascent *ascent, BmodPoint *point) {
    if (ascent->faulted || *ascent->walker->stop) return -1;
    find_direction(ascent, point->gradient);
    double expected = bmod_dot(point->gradient, ascent->direction, ascent->n) / 2;
    if (expected < ascent->negligible_gain) return fabs(expected);
    if (search_line(ascent, point, 2 * expected)) {
        remember(ascent, point, &ascent->best);
        bmod_copy_point(point, &ascent->best, ascent->n);
        return expected;
    }
    if (!ascent->n_pairs) return -1;
    forget(ascent, point);
    return take_step(ascent, point);
}

static void climb_while_steep(Ascent *ascent, BmodPoint *point) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double before = point->log_density;
        for (int i = 0; i < ITERATIONS_A_ROUND; i++)
            if (take_step(ascent, point) < 0) return;
        if (point->log_density - before < least_gain_a_dimension * (double)ascent->n) return;
    }
}

static void settle(const Ascent *ascent, const BmodPoint *point, BmodFoothold *foothold) {
    bmod_copy_point(&foothold->point, point, ascent->n);
    for (int64_t i = 0; i < ascent->n; i++) foothold->scale[i] = sqrt(ascent->variance[i]);
}

/* Where there is no way up, that tells a top from a wall. */
static bool is_level(const Ascent *ascent, const BmodPoint *point, BmodPatience patience) {
    return !ascent->faulted &&
           bmod_dot(point->gradient, ascent->direction, ascent->n) / 2 < patience.gain_at_rest;
}

static bool climb_to_rest(Ascent *ascent, BmodPatience patience, BmodPoint *point, BmodFoothold *shoulder) {
    ascent->negligible_gain = negligible_share * patience.gain_at_rest;
    const int64_t last_gradient = ascent->walker->n_gradients + patience.most_gradients;
    for (int n_at_rest = 0; ascent->walker->n_gradients < last_gradient;) {
        const double before = point->log_density, expected = take_step(ascent, point);
        if (expected < 0) return is_level(ascent, point, patience);
        if (shoulder && point->log_density > shoulder->point.log_density + (double)ascent->n)
            settle(ascent, point, shoulder);
        n_at_rest = fmax(expected, point->log_density - before) < patience.gain_at_rest ? n_at_rest + 1 : 0;
        if (n_at_rest == ITERATIONS_AT_REST) return true;
    }
    return false;
}

BmodFoothold bmod_foothold_in(Arena *arena, int64_t dimension) {
    return (BmodFoothold){bmod_point_in(arena, dimension), bmod_array_in(arena, dimension)};
}

BmodAscent *bmod_ascent_new(Arena *arena, BmodWalker *walker, const BmodPoint *from, BmodError *error) {
    const int64_t n = walker->dimension;
    Ascent *ascent = ARENA_NEW(arena, Ascent);
    *ascent = (Ascent){.walker = walker,
                       .n = n,
                       .variance = bmod_array_in(arena, n),
                       .direction = bmod_array_in(arena, n),
                       .best = bmod_point_in(arena, n),
                       .trial = bmod_point_in(arena, n),
                       .error = error};
    for (int k = 0; k < MEMORY; k++)
        ascent->pairs[k] = (Pair){.step = bmod_array_in(arena, n), .change = bmod_array_in(arena, n)};
    forget(ascent, from);
    return ascent;
}

bool bmod_ascent_step(BmodAscent *ascent, BmodPoint *point, double *expected_gain) {
    *expected_gain = take_step(ascent, point);
    return !ascent->faulted;
}

bool bmod_ascend(BmodWalker *walker, BmodFoothold *foothold, bool seek_mode, BmodError *error) {
    Arena *arena = arena_new();
    Ascent *ascent = bmod_ascent_new(arena, walker, &foothold->point, error);
    BmodPoint point = bmod_point_in(arena, ascent->n);
    bmod_copy_point(&point, &foothold->point, ascent->n);
    ascent->negligible_gain = negligible_share * to_near_mode.gain_at_rest;
    climb_while_steep(ascent, &point);
    settle(ascent, &point, foothold);
    if (seek_mode && climb_to_rest(ascent, to_near_mode, &point, NULL)) settle(ascent, &point, foothold);
    const bool ok = !ascent->faulted;
    arena_free(arena);
    return ok;
}

bool bmod_ascend_to_rest(BmodWalker *walker, BmodPatience patience, BmodFoothold *top,
                         BmodFoothold *shoulder) {
    Arena *arena = arena_new();
    BmodError fault;
    Ascent *ascent = bmod_ascent_new(arena, walker, &top->point, &fault);
    for (int64_t i = 0; i < ascent->n; i++) ascent->variance[i] = top->scale[i] * top->scale[i];
    BmodPoint point = bmod_point_in(arena, ascent->n);
    bmod_copy_point(&point, &top->point, ascent->n);
    if (shoulder) settle(ascent, &point, shoulder);
    const bool has_rested = climb_to_rest(ascent, patience, &point, shoulder);
    settle(ascent, &point, top);
    arena_free(arena);
    return has_rested;
}

void bmod_ascend_along(BmodWalker *walker, const bool *is_free, BmodPoint *point) {
    Arena *arena = arena_new();
    BmodError fault;
    Ascent *ascent = bmod_ascent_new(arena, walker, point, &fault);
    ascent->is_free = is_free;
    hold(ascent, point);
    climb_to_rest(ascent, to_near_mode, point, NULL);
    arena_free(arena);
    bmod_evaluate(walker, point);
}
