/* Levels are fitted from the last to the first, each in coordinates where the later ones are mapped. That
 * nearly integrates those out, so a level learns what the data say of it through all that lie between. */
#include "runtime/sampler/recentre.h"

#include <float.h>
#include <math.h>

enum { MOST_PROBES = 8, DRAWS_FOR_EACH_PROBE = 6, LEAST_DRAWS_FOR_DRIFT = 6 };

typedef struct {
    Arena *arena;
    BmodNuts *nuts;
    BmodLevel *level;
    BmodPoint *draws;
    int count;
} Fit;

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

static void read_prior(const Fit *fit, const BmodPoint *draw) {
    bmod_centring_read_prior(fit->nuts->centring, fit->level, draw->position);
}

/* A draw counts by r^2, as its error does in the sampler's coordinates. So one with a tiny scale, where the
 * prior's gradient drowns the rest in rounding, counts for nothing. */
static double importance(const BmodLevel *level, int64_t i) {
    double square = level->scale[i] * level->scale[i];
    return square < 1e-200 ? 0 : square / (level->weight[i] + level->precision[i] * square);
}

/* Weighted means of x and y, and sums of products about those. */
typedef struct {
    double total, total_squares;
    double x, y, xx, xy, yy;
} Sums;

static void add_pair(Sums *sums, double weight, double x, double y) {
    if (!(weight > 0 && isfinite(x + y))) return;
    double before = sums->total, share = weight / (sums->total += weight);
    sums->total_squares += weight * weight;
    x -= sums->x;
    y -= sums->y;
    sums->x += share * x;
    sums->y += share * y;
    sums->xx += before * share * x * x;
    sums->xy += before * share * x * y;
    sums->yy += before * share * y * y;
}

static double effective_count(const Sums *sums) {
    return sums->total_squares > 0 ? sums->total * sums->total / sums->total_squares : 1;
}

/* Moves every value by half its spread, each with a random sign, and sees how the slopes change. For values
 * that share no observation that gives each one's curvature; what others add averages out (Hutchinson). */
static void probe(const Fit *fit, const BmodPoint *draw, BmodPoint *moved, Sums *curvatures) {
    const BmodLevel *level = fit->level;
    read_prior(fit, draw);
    bmod_copy_point(moved, draw, fit->nuts->metric->dimension);
    for (int64_t i = 0; i < level->count; i++)
        moved->position[level->start + i] +=
            (bmod_random_bits(&fit->nuts->random) & 1 ? 0.5 : -0.5) * spread(level, i, level->scale[i]);
    if (bmod_evaluate(fit->nuts, moved) != BMOD_OK) return;
    for (int64_t i = 0; i < level->count; i++) {
        double step = centred(level, moved, i) - centred(level, draw, i);
        double fall = likelihood_slope(level, draw, i) - likelihood_slope(level, moved, i);
        add_pair(&curvatures[i], importance(level, i), 0, fall / step);
    }
}

/* A precision that is lost beside the prior's may be nothing but rounding. And where the data reach other
 * values far more, this one is switched off, and says little of how it would act if switched on. */
static void forget_slight(BmodLevel *level, const Sums *curvatures) {
    double most = 1e-6;
    for (int64_t i = 0; i < level->count; i++) most = fmax(most, level->precision[i] * curvatures[i].total);
    for (int64_t i = 0; i < level->count; i++) {
        double total = curvatures[i].total;
        if (total > 0 && level->precision[i] * total < 1e-3 * fmin(most, 10)) level->precision[i] = 0;
    }
}

/* Too little precision costs more than too much, so it is no less than its own standard error. */
static void fit_precisions(const Fit *fit) {
    BmodLevel *level = fit->level;
    BmodPoint moved = bmod_point_in(fit->arena, fit->nuts->metric->stride);
    Sums *curvatures = ARENA_ARRAY(fit->arena, Sums, level->count);
    int n_probes = (int)fmin(MOST_PROBES, 2 + (double)fit->count / DRAWS_FOR_EACH_PROBE);
    for (int k = 0; k < n_probes; k++) probe(fit, &fit->draws[k * fit->count / n_probes], &moved, curvatures);
    for (int64_t i = 0; i < level->count; i++) {
        const Sums *of = &curvatures[i];
        if (of->total == 0) continue;
        double precision = fmax(fabs(of->y), sqrt(of->yy / of->total / effective_count(of)));
        level->precision[i] = isfinite(precision) ? precision : 0;
    }
    forget_slight(level, curvatures);
}

/* What the draws show of one value. */
typedef struct {
    Sums pulls; /* against the location */
    double log_scale, log_scale_squares, score_squares;
    double hold; /* the prior's pull, as a share of what a normal one's would be */
} Moments;

static Moments *take_moments(const Fit *fit) {
    const BmodLevel *level = fit->level;
    Moments *all = ARENA_ARRAY(fit->arena, Moments, level->count);
    const double share = 1.0 / fit->count;
    double last_scale = 1, log_scale = 0;
    for (const BmodPoint *draw = fit->draws; draw < fit->draws + fit->count; draw++) {
        read_prior(fit, draw);
        for (int64_t i = 0; i < level->count; i++) {
            Moments *of = &all[i];
            add_pair(&of->pulls, importance(level, i), level->location[i],
                     likelihood_slope(level, draw, i) + level->precision[i] * centred(level, draw, i));
            if (level->scale[i] != last_scale) log_scale = log(fabs(last_scale = level->scale[i]) + DBL_MIN);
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
static double drift_from(const Sums *of) {
    double n = effective_count(of), slope = of->xy / of->xx, explained = slope * of->xy;
    if (n < LEAST_DRAWS_FOR_DRIFT || !isnormal(explained)) return 0;
    return slope * fmax(0, 1 - 4 * (of->yy - explained) / (explained * n));
}

/* The prior's information; but none for a value that the data keep far out in a heavy tail, which does not
 * follow a shrinking scale. */
static double weight_from(const Moments *of, int n, double precision) {
    bool is_outlier = of->hold < fmin(0.15, precision * exp(2 * of->log_scale));
    return is_outlier ? 0 : fmin(1, (n * of->score_squares + 1) / (n + 1));
}

static void fit_pulls(BmodLevel *level, const Moments *all, int n) {
    for (int64_t i = 0; i < level->count; i++) {
        const Sums *pulls = &all[i].pulls;
        level->drift[i] = level->precision[i] > 0 ? drift_from(pulls) : 0;
        level->pull[i] = level->precision[i] > 0 ? pulls->y - level->drift[i] * pulls->x : 0;
        if (!has_normal_prior(level)) level->weight[i] = weight_from(&all[i], n, level->precision[i]);
    }
}

/* If the spreads barely change over the posterior, the map is nearly linear and the metric does as well for
 * nothing. A rare neck shows five standard deviations out; and many small changes add up, to slow the
 * scale's own mixing. */
static bool is_worth_mapping(const BmodLevel *level, const Moments *all) {
    double sum = 0;
    for (int64_t i = 0; i < level->count; i++) {
        double scale = exp(all[i].log_scale), usual = spread(level, i, scale);
        double deviation = sqrt(fmax(0, all[i].log_scale_squares - pow(all[i].log_scale, 2)));
        double narrowing = level->is_standardised ? deviation : -deviation;
        if (usual > 1.5 * spread(level, i, scale * exp(5 * narrowing))) return true;
        sum += pow(log(usual / spread(level, i, scale * exp(narrowing))), 2);
    }
    return sum > 0.01;
}

/* A centred level is mapped from the start, or the chain might never leave its neck. A non-centred one has no
 * neck, and waits: a map learned on the way in can hold the chain there. */
void bmod_recentre(BmodNuts *nuts, BmodCentring *centring, const BmodHistory *history) {
    nuts->centring = centring;
    Arena *arena = arena_new();
    const int count = history->count + 1;
    BmodPoint *points = ARENA_ARRAY(arena, BmodPoint, count);
    points[0] = nuts->current;
    for (int j = 1; j < count; j++)
        points[j] = (BmodPoint){.position = history->positions[j - 1], .gradient = history->gradients[j - 1]};

    bmod_centring_place(centring, nuts->current.position);
    nuts->current.log_density -= centring->log_jacobian;
    for (int j = 0; j < count; j++) bmod_centring_undo(centring, points[j].position, points[j].gradient);
    for (int k = centring->n_levels - 1; k >= 0; k--) {
        BmodLevel *level = &centring->levels[k];
        if (level->is_standardised && !history->is_settled) continue;
        Fit fit = {arena, nuts, level, points, history->n_recent + 1};
        centring->first = k + 1;
        fit_precisions(&fit);
        const Moments *moments = take_moments(&fit);
        fit_pulls(level, moments, fit.count);
        level->is_mapped = !history->is_settled || is_worth_mapping(level, moments);
        for (int j = 0; j < count && level->is_mapped; j++)
            bmod_centring_apply(centring, level, points[j].position, points[j].gradient);
    }
    centring->first = 0;
    bmod_centring_place(centring, nuts->current.position);
    nuts->current.log_density += centring->log_jacobian;
    if (!bmod_centring_count(centring)) nuts->centring = NULL;
    arena_free(arena);
}

void bmod_begin_centring(BmodNuts *nuts, BmodCentring *centring, BmodMetric *metric) {
    /* Twice, since the first probes move by the prior's scale, which may be far more than the data allow. */
    for (int i = 0; i < 2; i++) bmod_recentre(nuts, centring, &(BmodHistory){0});
    for (const BmodLevel *level = centring->levels; level < centring->levels + centring->n_levels; level++)
        for (int64_t i = 0; level->is_mapped && i < level->count; i++) metric->scale[level->start + i] = 1;
}
