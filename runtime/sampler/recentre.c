/* Levels are fitted from the last to the first, each in coordinates where the later ones are mapped. That
 * nearly integrates those out, so a level learns what the data say of it through all that lie between. */
#include "runtime/sampler/recentre.h"

#include "runtime/sampler/line.h"
#include "runtime/sampler/price.h"
#include "runtime/sampler/walker.h"
#include "runtime/sampler/whitening/whitening.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Each probe costs a gradient, so there are few beside the draws, which cost several each. */
enum { LEAST_PROBES = 2, MOST_PROBES = 8, DRAWS_FOR_EACH_PROBE = 6 };
/* In spreads: far enough for the change in slope to stand clear of rounding, and still in the bulk. */
static const double probe_length = 0.5;

/* Values with scales of their own are probed singly, if that adds under this share to the gradients so far.
 */
static const double share_for_single_probes = 0.25;

/* Below this the inverse of a scale's square nears overflow. */
static const double least_square_of_scale = 1e-200;

/* The data's precision for a value, over the prior's, is slight if it is under this share of the level's
 * greatest such ratio. That is held between these two, so that rounding never counts and real data always do.
 */
static const double slight_share = 1e-3, least_greatest_ratio = 1e-6, most_greatest_ratio = 10;

/* A drift is believed from this many draws, and only for what it explains beyond two standard errors. */
enum { LEAST_DRAWS_FOR_DRIFT = 6 };
static const double squared_errors_for_drift = 4;

/* A value is far out in a heavy tail where its prior pulls less than this share of what a normal one would.
 */
static const double least_hold = 0.15;

/* A level is mapped if a spread narrows by this factor within so many sd of its log scale; or if, within one
 * sd, the squared changes in all its log spreads add up to this. */
static const double neck_factor = 1.5, neck_distance = 5, least_total_change = 0.01;

/* Confinement is measured on so many draws, and may seem to grow by this factor through chance. */
enum { MOST_DRAWS_FOR_CONFINEMENT = 192 };
static const double tolerated_growth = 1.2;

typedef struct {
    Arena *arena;
    BmodWalker *walker;
    BmodCentring *centring;
    BmodLevel *level;
    const BmodPoint *draws;
    int count;
    bool is_settled;
} Lesson;

/* The derivative of the family's standard log density at x. */
static double standard_score(BmodFamily family, double x, double freedom) {
    switch (family) {
    case BMOD_STUDENT_T: return -(freedom + 1) * x / (freedom + x * x);
    case BMOD_LOGISTIC: return -tanh(x / 2);
    case BMOD_LAPLACE: return (x < 0) - (x > 0);
    case BMOD_GUMBEL: return expm1(-x);
    default: return -x;
    }
}

static bool has_normal_prior(const BmodLevel *level) {
    return level->prior->family == BMOD_NORMAL || level->is_standardised;
}

static double standardised(const BmodLevel *level, const BmodPoint *point, int64_t i) {
    double value = point->position[level->start + i];
    return level->is_standardised ? value : (value - level->location[i]) / level->scale[i];
}

/* q */
static double centred(const BmodLevel *level, const BmodPoint *point, int64_t i) {
    double value = point->position[level->start + i];
    return level->is_standardised ? level->location[i] + level->scale[i] * value : value;
}

static double score(const BmodLevel *level, const BmodPoint *point, int64_t i) {
    return standard_score(level->prior->family, standardised(level, point, i), level->freedom[i]);
}

/* The part of the gradient in q that does not come from its prior. */
static double likelihood_slope(const BmodLevel *level, const BmodPoint *point, int64_t i) {
    double gradient = point->gradient[level->start + i], scale = level->scale[i];
    return (level->is_standardised ? gradient / scale : gradient) - score(level, point, i) / scale;
}

/* In the model's coordinate. */
static double spread(const BmodLevel *level, int64_t i, double scale) {
    return (level->is_standardised ? 1 : scale) /
           sqrt(level->weight[i] + level->precision[i] * scale * scale);
}

static void read_prior(const Lesson *lesson, const BmodPoint *draw) {
    bmod_centring_read_prior(lesson->centring, lesson->level, draw->position);
}

/* A draw counts by r^2, as its error does in the sampler's coordinates. So one with a tiny scale, where the
 * prior's gradient drowns the rest in rounding, counts for nothing. */
static double importance(const BmodLevel *level, int64_t i) {
    double square = level->scale[i] * level->scale[i];
    return square < least_square_of_scale ? 0 : square / (level->weight[i] + level->precision[i] * square);
}

/* A value with a scale of its own may be switched on for a while, with another pull. An error in the pull
 * then only shifts z; it is near the switch that it bends trajectories, by dc / d log s over r. */
static double importance_of_pull(const BmodLevel *level, int64_t i) {
    const double ratio = level->precision[i] * level->scale[i] * level->scale[i];
    return importance(level, i) / (level->n_own_scales ? (1 + ratio) * (1 + ratio) : 1);
}

/* Whether moving the middle element from `start` changes the middle scale, and no other. */
static bool is_own_scale(const Lesson *lesson, int64_t start, const double *scales, BmodPoint *moved) {
    const BmodLevel *level = lesson->level;
    const int64_t middle = level->count / 2;
    bmod_copy_point(moved, lesson->draws, lesson->walker->dimension);
    moved->position[start + middle] += 1;
    read_prior(lesson, moved);
    for (int64_t i = 0; i < level->count; i++)
        if ((level->scale[i] != scales[i]) != (i == middle)) return false;
    return true;
}

static void find_own_scales(const Lesson *lesson) {
    BmodLevel *level = lesson->level;
    const BmodInstance *instance = lesson->walker->evaluator->instance;
    level->n_own_scales = 0;
    if (!has_normal_prior(level) || level->count < 2) return;
    BmodPoint moved = bmod_point_in(lesson->arena, instance->dimension);
    read_prior(lesson, lesson->draws);
    const double *scales = arena_copy(lesson->arena, level->scale, (size_t)level->count, sizeof *scales);
    for (int v = 0; v < instance->variables.count && level->n_own_scales < BMOD_MOST_OWN_SCALES; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (variable->n_free == level->count && is_own_scale(lesson, variable->free_offset, scales, &moved))
            level->own_scales[level->n_own_scales++] = variable->free_offset;
    }
}

typedef struct {
    int64_t first, end;
} Range;

/* Moves these values by half their spreads, each with a random sign, and sees how the slopes change. For
 * values that share no observation that gives each one's curvature; what others add averages out
 * (Hutchinson). The draw's prior has been read. */
static void probe(const Lesson *lesson, const BmodPoint *draw, Range values, BmodPoint *moved,
                  BmodLine *curvatures) {
    const BmodLevel *level = lesson->level;
    bmod_copy_point(moved, draw, lesson->walker->dimension);
    for (int64_t i = values.first; i < values.end; i++)
        moved->position[level->start + i] +=
            (bmod_random_bits(&lesson->walker->random) & 1 ? probe_length : -probe_length) *
            spread(level, i, level->scale[i]);
    if (bmod_evaluate(lesson->walker, moved) != BMOD_OK) return;
    for (int64_t i = values.first; i < values.end; i++) {
        double step = centred(level, moved, i) - centred(level, draw, i);
        double fall = likelihood_slope(level, draw, i) - likelihood_slope(level, moved, i);
        bmod_line_add(&curvatures[i], importance(level, i), 0, fall / step);
    }
}

/* Where scales differ by orders of magnitude, what the large values add to a small one's slope swamps its own
 * curvature. */
static bool should_probe_singly(const Lesson *lesson) {
    return lesson->level->n_own_scales && lesson->is_settled &&
           (double)lesson->level->count < share_for_single_probes * (double)lesson->walker->n_gradients;
}

/* A precision that is lost beside the prior's may be nothing but rounding. And where the data reach other
 * values far more, this one is switched off, and says little of how it would act if switched on. */
static void forget_slight(BmodLevel *level, const BmodLine *curvatures) {
    double most = least_greatest_ratio;
    for (int64_t i = 0; i < level->count; i++) most = fmax(most, level->precision[i] * curvatures[i].total);
    for (int64_t i = 0; i < level->count; i++) {
        double total = curvatures[i].total;
        if (total > 0 && level->precision[i] * total < slight_share * fmin(most, most_greatest_ratio))
            level->precision[i] = 0;
    }
}

/* Too little precision costs more than too much, so it is no less than its own standard error. */
static void fit_precisions(const Lesson *lesson) {
    BmodLevel *level = lesson->level;
    BmodPoint moved = bmod_point_in(lesson->arena, lesson->walker->dimension);
    BmodLine *curvatures = ARENA_ARRAY(lesson->arena, BmodLine, level->count);
    int n_probes = (int)fmin(MOST_PROBES, LEAST_PROBES + (double)lesson->count / DRAWS_FOR_EACH_PROBE);
    const int64_t n_at_once = should_probe_singly(lesson) ? 1 : level->count;
    if (n_at_once < level->count) n_probes = 1;
    for (int k = 0; k < n_probes; k++) {
        const BmodPoint *draw = &lesson->draws[k * lesson->count / n_probes];
        read_prior(lesson, draw);
        for (int64_t i = 0; i < level->count; i += n_at_once)
            probe(lesson, draw, (Range){i, i + n_at_once}, &moved, curvatures);
    }
    for (int64_t i = 0; i < level->count; i++) {
        const BmodLine *of = &curvatures[i];
        if (of->total == 0) continue;
        double precision = fmax(fabs(of->y), sqrt(of->yy / of->total / bmod_line_count(of)));
        level->precision[i] = isfinite(precision) ? precision : 0;
    }
    if (n_at_once == level->count) forget_slight(level, curvatures);
}

/* What the draws show of one value. */
typedef struct {
    BmodLine pulls; /* against the location */
    double log_scale, log_scale_squares, score_squares;
    double hold; /* the prior's pull, as a share of what a normal one's would be */
} Moments;

static Moments *take_moments(const Lesson *lesson) {
    const BmodLevel *level = lesson->level;
    Moments *all = ARENA_ARRAY(lesson->arena, Moments, level->count);
    const double share = 1.0 / lesson->count;
    double last_scale = 1, log_scale = 0;
    for (const BmodPoint *draw = lesson->draws; draw < lesson->draws + lesson->count; draw++) {
        read_prior(lesson, draw);
        for (int64_t i = 0; i < level->count; i++) {
            Moments *of = &all[i];
            bmod_line_add(&of->pulls, importance_of_pull(level, i), level->location[i],
                          likelihood_slope(level, draw, i) + level->precision[i] * centred(level, draw, i));
            if (level->scale[i] != last_scale) log_scale = log(fabs(level->scale[i]) + DBL_MIN);
            last_scale = level->scale[i];
            of->log_scale += share * log_scale;
            of->log_scale_squares += share * log_scale * log_scale;
            if (has_normal_prior(level)) continue;
            double x = standardised(level, draw, i), slope = score(level, draw, i);
            of->score_squares += share * slope * slope;
            of->hold += share * (-slope * x < x * x ? -slope / x : 1);
        }
    }
    return all;
}

/* The slope of the pull on the location, shrunk by as much as chance would explain. */
static double drift_from(const BmodLine *of) {
    double n = bmod_line_count(of), slope = of->xy / of->xx, explained = slope * of->xy;
    if (n < LEAST_DRAWS_FOR_DRIFT || !isnormal(explained)) return 0;
    return slope * fmax(0, 1 - squared_errors_for_drift * (of->yy - explained) / (explained * n));
}

/* The prior's information; but none for a value that the data keep far out in a heavy tail, which does not
 * follow a shrinking scale. */
static double weight_from(const Moments *of, int n, double precision) {
    bool is_outlier = of->hold < fmin(least_hold, precision * exp(2 * of->log_scale));
    return is_outlier ? 0 : fmin(1, (n * of->score_squares + 1) / (n + 1));
}

static void fit_pulls(BmodLevel *level, const Moments *all, int n) {
    for (int64_t i = 0; i < level->count; i++) {
        const BmodLine *pulls = &all[i].pulls;
        level->drift[i] = level->precision[i] > 0 ? drift_from(pulls) : 0;
        level->pull[i] = level->precision[i] > 0 ? pulls->y - level->drift[i] * pulls->x : 0;
        if (!has_normal_prior(level)) level->weight[i] = weight_from(&all[i], n, level->precision[i]);
    }
}

/* If the spreads barely change over the posterior, the map is nearly linear and the metric does as well for
 * nothing. A rare neck shows only far out; and many small changes add up, to slow the
 * scale's own mixing. */
static bool is_worth_mapping(const BmodLevel *level, const Moments *all) {
    double sum = 0;
    for (int64_t i = 0; i < level->count; i++) {
        double scale = exp(all[i].log_scale), usual = spread(level, i, scale);
        double deviation = sqrt(fmax(0, all[i].log_scale_squares - pow(all[i].log_scale, 2)));
        double narrowing = level->is_standardised ? deviation : -deviation;
        if (usual > neck_factor * spread(level, i, scale * exp(neck_distance * narrowing))) return true;
        sum += pow(log(usual / spread(level, i, scale * exp(narrowing))), 2);
    }
    return sum > least_total_change;
}

static double log_confinement_outside(const BmodLevel *level, const BmodPoint *draws, int count,
                                      int64_t dimension) {
    double sum = 0;
    for (int64_t i = 0; i < dimension; i++)
        if (i < level->start || i >= level->start + level->count)
            sum += log(fmax(1, bmod_confinement(draws, count, i)));
    return sum;
}

/* A map is there to free the scale. It does the opposite where the data see the values only together, as they
 * do the shocks of a series. */
static bool frees_the_rest(const Lesson *lesson) {
    const int64_t n = lesson->walker->dimension;
    const int count = lesson->count < MOST_DRAWS_FOR_CONFINEMENT ? lesson->count : MOST_DRAWS_FOR_CONFINEMENT;
    BmodPoint *copies = bmod_copy_draws(lesson->arena, lesson->draws, lesson->count, count, n);
    const double before = log_confinement_outside(lesson->level, copies, count, n);
    for (int k = 0; k < count; k++)
        bmod_centring_apply_level(lesson->centring, lesson->level, copies[k].position, copies[k].gradient);
    return log_confinement_outside(lesson->level, copies, count, n) < before + log(tolerated_growth);
}

/* A centred level is mapped from the start, or the chain might never leave its neck. A non-centred one has no
 * neck, and waits: a map learned on the way in can hold the chain there. */
void bmod_recentre(BmodMap *map, BmodWalker *walker, const BmodHistory *history) {
    BmodCentring *centring = (BmodCentring *)map;
    Arena *arena = arena_new();
    map->is_active = true;
    for (int k = centring->n_levels - 1; k >= 0; k--) {
        BmodLevel *level = &centring->levels[k];
        level->is_mapped = false;
        if (level->is_standardised && !history->is_settled) continue;
        if (bmod_is_whitened(walker->maps[BMOD_WHITENING], level->start)) continue;
        const Lesson lesson = {
            arena, walker, centring, level, history->draws, history->n_recent + 1, history->is_settled};
        centring->first = k + 1;
        find_own_scales(&lesson);
        fit_precisions(&lesson);
        const Moments *moments = take_moments(&lesson);
        fit_pulls(level, moments, lesson.count);
        level->is_mapped = !history->is_settled || is_worth_mapping(level, moments);
        if (level->is_mapped && level->is_standardised) level->is_mapped = frees_the_rest(&lesson);
        for (int j = 0; j < history->count && level->is_mapped; j++)
            bmod_centring_apply_level(centring, level, history->draws[j].position,
                                      history->draws[j].gradient);
    }
    centring->first = 0;
    map->is_active = bmod_centring_count(map) > 0;
    arena_free(arena);
}
