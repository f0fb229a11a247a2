/* Levels are fitted from the last to the first, each in coordinates where the later ones are mapped. That
 * nearly integrates those out, so a level learns what the data say of it through all that lie between. */
#include "runtime/sampler/recentre.h"

#include <math.h>

enum { MOST_PROBES = 8, DRAWS_FOR_EACH_PROBE = 6 };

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

static double score(const BmodLevel *level, const BmodPoint *point, int64_t i) {
    double x = (point->position[level->start + i] - level->location[i]) / level->scale[i];
    return standard_score(level->prior->family, x, level->freedom[i]);
}

/* The part of a value's gradient that does not come from its prior. */
static double likelihood_slope(const BmodLevel *level, const BmodPoint *point, int64_t i) {
    return point->gradient[level->start + i] - score(level, point, i) / level->scale[i];
}

static double spread(const BmodLevel *level, int64_t i, double scale) {
    return scale / sqrt(level->weight[i] + level->precision[i] * scale * scale);
}

static void read_prior(const Fit *fit, const BmodPoint *draw) {
    bmod_centring_read_prior(fit->nuts->centring, fit->level, draw->position);
}

/* Moves every value by half its spread, each with a random sign, and sees how the slopes change. For values
 * that share no observation that gives each one's curvature; what others add averages out (Hutchinson). */
static bool probe(const Fit *fit, const BmodPoint *draw, BmodPoint *moved, double *curvatures) {
    const BmodLevel *level = fit->level;
    read_prior(fit, draw);
    bmod_copy_point(moved, draw, fit->nuts->metric->dimension);
    for (int64_t i = 0; i < level->count; i++)
        moved->position[level->start + i] +=
            (bmod_random_bits(&fit->nuts->random) & 1 ? 0.5 : -0.5) * spread(level, i, level->scale[i]);
    if (bmod_evaluate(fit->nuts, moved) != BMOD_OK) return false;
    for (int64_t i = 0; i < level->count; i++) {
        double step = moved->position[level->start + i] - draw->position[level->start + i];
        curvatures[i] = (likelihood_slope(level, draw, i) - likelihood_slope(level, moved, i)) / step;
        if (!(fabs(curvatures[i]) < 1e100)) return false;
    }
    return true;
}

/* Too little precision costs more than too much, so it is no less than its own standard error. */
static void fit_precisions(const Fit *fit) {
    BmodLevel *level = fit->level;
    BmodPoint moved = bmod_point_in(fit->arena, fit->nuts->metric->stride);
    double *curvatures = bmod_array_in(fit->arena, level->count);
    double *sums = bmod_array_in(fit->arena, level->count),
           *squares = bmod_array_in(fit->arena, level->count);
    int n_probes = (int)fmin(MOST_PROBES, 2 + (double)fit->count / DRAWS_FOR_EACH_PROBE), n = 0;
    for (int k = 0; k < n_probes; k++) {
        if (!probe(fit, &fit->draws[k * fit->count / n_probes], &moved, curvatures)) continue;
        for (int64_t i = 0; i < level->count; i++) {
            sums[i] += curvatures[i];
            squares[i] += curvatures[i] * curvatures[i];
        }
        n++;
    }
    for (int64_t i = 0; n && i < level->count; i++) {
        double mean = sums[i] / n;
        level->precision[i] = fmax(fabs(mean), sqrt(fmax(0, squares[i] / n - mean * mean) / n));
    }
}

/* The mean and variance over the draws of each value's log scale. */
typedef struct {
    double *mean, *variance;
} LogScales;

/* The weight is the prior's information: less for a value that lies out in a heavy tail. */
static LogScales fit_pulls(const Fit *fit) {
    BmodLevel *level = fit->level;
    const double n = fit->count;
    LogScales logs = {bmod_array_in(fit->arena, level->count), bmod_array_in(fit->arena, level->count)};
    double *squares = bmod_array_in(fit->arena, level->count), last_scale = 1, last_log = 0;
    for (int64_t i = 0; i < level->count; i++) level->pull[i] = 0;
    for (const BmodPoint *draw = fit->draws; draw < fit->draws + fit->count; draw++) {
        read_prior(fit, draw);
        for (int64_t i = 0; i < level->count; i++) {
            double q = draw->position[level->start + i], of_prior = score(level, draw, i);
            level->pull[i] += (likelihood_slope(level, draw, i) + level->precision[i] * q) / n;
            squares[i] += of_prior * of_prior;
            if (level->scale[i] != last_scale) last_log = log(last_scale = level->scale[i]);
            logs.mean[i] += last_log / n;
            logs.variance[i] += last_log * last_log / n;
        }
    }
    for (int64_t i = 0; i < level->count; i++) {
        logs.variance[i] = fmax(0, logs.variance[i] - logs.mean[i] * logs.mean[i]);
        if (level->prior->family != BMOD_NORMAL) level->weight[i] = fmin(1, (squares[i] + 1) / (n + 1));
    }
    return logs;
}

/* If the spreads barely change over the posterior, the map is nearly linear and the metric does as well for
 * nothing. A rare neck shows five standard deviations down; and many small changes add up, to slow the
 * scale's own mixing. */
static bool is_worth_mapping(const BmodLevel *level, LogScales logs) {
    double sum = 0;
    for (int64_t i = 0; i < level->count; i++) {
        double scale = exp(logs.mean[i]), deviation = sqrt(logs.variance[i]), usual = spread(level, i, scale);
        if (usual > 1.5 * spread(level, i, scale * exp(-5 * deviation))) return true;
        sum += pow(log(usual / spread(level, i, scale * exp(-deviation))), 2);
    }
    return sum > 0.15;
}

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
        Fit fit = {arena, nuts, level, points, history->n_recent + 1};
        centring->first = k + 1;
        fit_precisions(&fit);
        LogScales logs = fit_pulls(&fit);
        level->is_mapped = !history->is_settled || is_worth_mapping(level, logs);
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
        for (int64_t i = 0; i < level->count; i++) metric->scale[level->start + i] = 1;
}
