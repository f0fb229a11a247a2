/* An attempt picks a giver, whose scale is large, and then a taker, by how well the data would be fitted if
 * the two exchanged scales and the taker's value were drawn afresh. The giver gets the taker's small value.
 * That is foreseen with a quadratic model of the likelihood, and corrected by Metropolis and Hastings's rule.
 *
 * It works in the model's coordinates. A value is s z, from its prior's location, for a scale s. */
#include "runtime/sampler/handover.h"

#include "runtime/sampler/centring.h"

#include <math.h>

/* A scale is large once it is about this many of its value's standard errors. */
static const double large_scale = 2;
/* To gain or lose a value of this many is to cross a valley that trajectories seldom would. */
static const double large_value = 3.5;

/* In spreads: short enough to show the curvature at the point, and far above rounding. */
static const double probe_length = 0.1;

/* A point, and one level's values there. */
typedef struct {
    BmodPoint point;
    double *location, *scale, *standard; /* the last is z */
    double *slope;                       /* of the likelihood, in the value */
    double *appeals, total_appeal;       /* as givers */
} Site;

/* What is foreseen for each taker from one giver: its chance, and the normal distribution of its new value.
 */
typedef struct {
    double *weights, total_weight;
    double *means, *sds;
} Offers;

struct BmodHandover {
    BmodWalker *walker;
    BmodLevel *level;
    Site here, there;
    Offers offers;
    BmodPoint probe;
};

static BmodCentring *centring_of(const BmodWalker *walker) {
    return (BmodCentring *)walker->maps[BMOD_CENTRING];
}

static bool takes_part(const BmodLevel *level) { return level->is_mapped && level->n_own_scales; }

static int count_levels(const BmodCentring *centring) {
    int count = 0;
    for (int k = 0; k < centring->n_levels && centring->map.is_active; k++)
        count += takes_part(&centring->levels[k]);
    return count;
}

static BmodLevel *draw_level(BmodWalker *walker) {
    const BmodCentring *centring = centring_of(walker);
    int n_to_pass = (int)(bmod_random_uniform(&walker->random) * count_levels(centring));
    BmodLevel *level = centring->levels;
    while (!takes_part(level) || n_to_pass--) level++;
    return level;
}

static int64_t draw_index(BmodRandom *random, const double *weights, double total, int64_t count) {
    double left = total * bmod_random_uniform(random);
    int64_t i = 0;
    for (; i < count - 1 && left > weights[i]; i++) left -= weights[i];
    return i;
}

static bool evaluate(BmodWalker *walker, BmodPoint *point) {
    walker->n_gradients++;
    const BmodStatus status =
        bmod_log_density_checked(walker->evaluator, point->position, point->gradient, walker->log_density);
    point->log_density = *walker->log_density;
    return status == BMOD_OK;
}

/* The derivative of the model's coordinate in z. */
static double unit(const BmodLevel *level, const Site *site, int64_t i) {
    return level->is_standardised ? 1 : site->scale[i];
}

static double value_of(const Site *site, int64_t i) { return site->scale[i] * site->standard[i]; }

static void read_scales(const BmodHandover *handover, Site *site) {
    BmodLevel *level = handover->level;
    bmod_centring_read_prior(centring_of(handover->walker), level, site->point.position);
    for (int64_t i = 0; i < level->count; i++) {
        site->location[i] = level->is_standardised ? 0 : level->location[i];
        site->scale[i] = level->scale[i];
    }
}

static void set_standard(const BmodLevel *level, Site *site, int64_t i, double z) {
    site->point.position[level->start + i] = site->location[i] + unit(level, site, i) * z;
}

/* Once the scales are read and the point is evaluated. */
static void read_values(const BmodLevel *level, Site *site) {
    const double *values = site->point.position + level->start,
                 *gradient = site->point.gradient + level->start;
    double total = 0;
    for (int64_t i = 0; i < level->count; i++) {
        const double s = site->scale[i], z = (values[i] - site->location[i]) / unit(level, site, i);
        const double size = pow(level->precision[i] * s * s / (large_scale * large_scale), 2);
        site->standard[i] = z;
        site->slope[i] = (gradient[i] * unit(level, site, i) + z) / s;
        total += site->appeals[i] = size / (1 + size);
    }
    site->total_appeal = total;
}

/* Moves the giver's value a little, and returns by how much; or 0 if the model rejects that. */
static double probe(BmodHandover *handover, const Site *site, int64_t giver) {
    const BmodLevel *level = handover->level;
    const double s = site->scale[giver], change = probe_length / sqrt(1 + level->precision[giver] * s * s);
    bmod_copy_point(&handover->probe, &site->point, handover->walker->dimension);
    handover->probe.position[level->start + giver] += unit(level, site, giver) * change;
    return evaluate(handover->walker, &handover->probe) ? s * change : 0;
}

/* The likelihood's negative second derivative in value i and the one that was probed, but for that one's own
 * prior. */
static double probed_curvature(const BmodHandover *handover, const Site *site, int64_t i, double change) {
    const int64_t at = handover->level->start + i;
    return (site->point.gradient[at] - handover->probe.gradient[at]) * unit(handover->level, site, i) /
           (site->scale[i] * change);
}

/* With the giver's value moved to the taker's, the log likelihood in the taker's new value y is about
 * c + h y - p y^2 / 2. Over a prior of scale s its exponential has the mean
 * exp(c + h^2 r^2 / 2) r / s, where 1 / r^2 = 1 / s^2 + p. The giver itself is a taker whose value is 0. */
static bool make_offers(BmodHandover *handover, const Site *site, int64_t giver) {
    const BmodLevel *level = handover->level;
    Offers *offers = &handover->offers;
    const double change = probe(handover, site, giver), s = site->scale[giver];
    const double own = probed_curvature(handover, site, giver, change) - 1 / (s * s);
    if (!(own > 0 && isfinite(own))) return false;
    /* Curvatures change together, as with the noise. */
    const double drift = own / level->precision[giver], given = value_of(site, giver);
    double greatest = -INFINITY;
    for (int64_t i = 0; i < level->count; i++) {
        const double shared = i == giver ? own : probed_curvature(handover, site, i, change);
        const double value = i == giver ? 0 : value_of(site, i), step = value - given;
        const double p = fmax(drift * level->precision[i], shared * shared / own);
        const double h = site->slope[i] - shared * step + p * value;
        const double c = step * (site->slope[giver] - own * step / 2) - value * (h - p * value / 2);
        const double variance = s * s / (1 + p * s * s);
        offers->sds[i] = sqrt(variance);
        offers->means[i] = h * variance;
        const double exponent = c + h * offers->means[i] / 2;
        offers->weights[i] = isfinite(exponent) ? exponent : -INFINITY;
        if (offers->weights[i] > greatest) greatest = offers->weights[i];
    }
    double total = 0;
    for (int64_t i = 0; i < level->count; i++)
        total += offers->weights[i] = exp(offers->weights[i] - greatest) * offers->sds[i];
    offers->total_weight = total;
    return total > 0;
}

/* The log of the density of being at the site and offering the taker this value. It is a density in the
 * giver's value and the taker's z, which are what an exchange moves. */
static double log_flow(const BmodHandover *handover, const Site *site, int64_t giver, int64_t taker,
                       double value) {
    const BmodLevel *level = handover->level;
    const Offers *offers = &handover->offers;
    const double chance =
        site->appeals[giver] / site->total_appeal * offers->weights[taker] / offers->total_weight;
    const double units = fabs(unit(level, site, giver) / site->scale[giver] * unit(level, site, taker));
    const double residual = (value - offers->means[taker]) / offers->sds[taker];
    return site->point.log_density + log(chance * units / offers->sds[taker]) - residual * residual / 2;
}

/* Makes `there` the site after the exchange. False if the model rejects it. */
static bool exchange(BmodHandover *handover, int64_t giver, int64_t taker, double value) {
    const BmodLevel *level = handover->level;
    Site *there = &handover->there;
    bmod_copy_point(&there->point, &handover->here.point, handover->walker->dimension);
    for (int k = 0; k < level->n_own_scales; k++) {
        double *scales = there->point.position + level->own_scales[k];
        BMOD_SWAP(scales[giver], scales[taker]);
    }
    read_scales(handover, there);
    set_standard(level, there, giver, handover->here.standard[taker]);
    set_standard(level, there, taker, value / there->scale[taker]);
    if (!evaluate(handover->walker, &there->point)) return false;
    read_values(level, there);
    return true;
}

static bool is_large(const BmodLevel *level, const Site *site, int64_t i) {
    return sqrt(level->precision[i]) * fabs(value_of(site, i)) > large_value;
}

typedef enum { STAYED, MOVED, SWITCHED } Outcome;

static Outcome attempt(BmodHandover *handover) {
    const BmodLevel *level = handover->level;
    const Site *here = &handover->here, *there = &handover->there;
    const Offers *offers = &handover->offers;
    BmodRandom *random = &handover->walker->random;
    const int64_t giver = draw_index(random, here->appeals, here->total_appeal, level->count);
    if (!make_offers(handover, here, giver)) return STAYED;
    const int64_t taker = draw_index(random, offers->weights, offers->total_weight, level->count);
    if (taker == giver) return STAYED;
    double noise = 0;
    bmod_random_normals(random, &noise, 1);
    const double value = offers->means[taker] + offers->sds[taker] * noise;
    const double forwards = log_flow(handover, here, giver, taker, value);
    if (!exchange(handover, giver, taker, value) || !make_offers(handover, there, taker)) return STAYED;
    const double backwards = log_flow(handover, there, taker, giver, value_of(here, giver));
    if (!(log(bmod_random_uniform(random)) < backwards - forwards)) return STAYED;
    const bool is_switch = is_large(level, here, giver) != is_large(level, there, giver) ||
                           is_large(level, here, taker) != is_large(level, there, taker);
    BMOD_SWAP(handover->here, handover->there);
    return is_switch ? SWITCHED : MOVED;
}

int bmod_hand_over(BmodHandover *handover, int n_attempts) {
    BmodWalker *walker = handover->walker;
    if (!n_attempts || !count_levels(centring_of(walker))) return 0;
    BmodPoint *point = &handover->here.point;
    handover->level = draw_level(walker);
    bmod_copy_point(point, &walker->current, walker->dimension);
    bmod_leave_maps(walker, point);
    read_scales(handover, &handover->here);
    read_values(handover->level, &handover->here);
    int counts[SWITCHED + 1] = {0};
    for (int i = 0; i < n_attempts; i++) counts[attempt(handover)]++;
    if (counts[STAYED] == n_attempts) return 0;
    bmod_enter_maps(walker, point->position, point->gradient);
    if (bmod_evaluate(walker, point) == BMOD_OK) bmod_copy_point(&walker->current, point, walker->dimension);
    return counts[SWITCHED];
}

static Site site_in(Arena *arena, int64_t dimension, int64_t count) {
    Site site = {.point = bmod_point_in(arena, dimension)};
    double **const arrays[] = {&site.location, &site.scale, &site.standard, &site.slope, &site.appeals};
    for (int i = 0; i < COUNT_OF(arrays); i++) *arrays[i] = bmod_array_in(arena, count);
    return site;
}

BmodHandover *bmod_handover_new(BmodWalker *walker) {
    Arena *arena = walker->arena;
    const int64_t n = walker->dimension;
    BmodHandover *handover = ARENA_NEW(arena, BmodHandover);
    *handover = (BmodHandover){.walker = walker,
                               .here = site_in(arena, n, n),
                               .there = site_in(arena, n, n),
                               .offers = {.weights = bmod_array_in(arena, n),
                                          .means = bmod_array_in(arena, n),
                                          .sds = bmod_array_in(arena, n)},
                               .probe = bmod_point_in(arena, n)};
    return handover;
}
