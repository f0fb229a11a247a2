#include "runtime/sampler/bends.h"

#include "runtime/sampler/line.h"
#include "runtime/simd.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_DRAWS = 40 }; /* fewer do not show a tail */

/* A product of slopes that stays within this factor of 1 has room for one more. */
static const double safe_product = 1e100;

static const double lean = 0.8;

/* A bend costs time in every step, so it must explain this much more of its gradient's variance; and more by
 * this many times what one more coefficient would explain by chance. */
static const double least_worthwhile_gain = 0.03, gains_by_chance = 8;

/* The leans that are tried: where the draws' mean falls in u, and about how widely they spread there. */
static const double anchors[] = {0, 1}, spreads[] = {0.2, 0.4, 0.8, 1.6};

/* The flares that are tried, as widths in median absolute deviations. The first suits a Cauchy. */
static const double flare_widths[] = {0.7, 1.4, 2.8};
/* They are tried only if the mean absolute deviation is under this many sd. It is 0.8 for a normal, and 0.74
 * for Student's t with 5 degrees of freedom. */
static const double most_deviation_for_flare = 0.75;

typedef enum { LEAN, FLARE } Shape;

typedef struct {
    int64_t coordinate;
    Shape shape;
    double centre, width;
    double slope, log_slope_rate; /* dx/du and the derivative of its log, at the latest point */
} Bend;

typedef struct {
    BmodMap map;
    Bend *items; /* with room for every coordinate */
    int64_t count, dimension;
    double log_widths; /* the constant part of the log Jacobian */
    double *position;  /* the latest point, as x */
} Bends;

/* Those to learn from, written as x. */
typedef struct {
    const BmodPoint *items;
    int count;
    double *scratch; /* room for one coordinate of each */
} Draws;

static BmodMap *make(Arena *arena, BmodEvaluator *evaluator) {
    const int64_t n = evaluator->instance->dimension;
    Bends *bends = ARENA_NEW(arena, Bends);
    *bends =
        (Bends){.items = ARENA_ARRAY(arena, Bend, n), .dimension = n, .position = bmod_array_in(arena, n)};
    return &bends->map;
}

int64_t bmod_bends_count(const BmodMap *bends) { return ((const Bends *)bends)->count; }

static inline double visit_lean(Bend *bend, double u) {
    const double root = sqrt(1 + u * u), inverse = 1 / root, slope = 1 - lean * u * inverse;
    bend->slope = bend->width * slope;
    bend->log_slope_rate = -lean * inverse * inverse * inverse / slope;
    return bend->centre + bend->width * (u - lean * root);
}

static inline double visit_flare(Bend *bend, double u) {
    const double rising = exp(u) / 2, falling = 1 / (4 * rising);
    bend->slope = bend->width * (rising + falling);
    bend->log_slope_rate = (rising - falling) / (rising + falling);
    return bend->centre + bend->width * (rising - falling);
}

/* Returns x, and sets the slopes there. */
static inline double visit(Bend *bend, double u) {
    return bend->shape == LEAN ? visit_lean(bend, u) : visit_flare(bend, u);
}

/* Returns u, and sets the slopes there. */
static inline double visit_inverse(Bend *bend, double x) {
    const double t = (x - bend->centre) / bend->width, rest = 1 - lean * lean;
    const double u = bend->shape == LEAN ? (t + lean * sqrt(t * t + rest)) / rest : asinh(t);
    visit(bend, u);
    return u;
}

static inline double gradient_in_u(const Bend *bend, double gradient) {
    return gradient * bend->slope + bend->log_slope_rate;
}

static void sum_log_widths(Bends *bends) {
    bends->log_widths = 0;
    for (int64_t k = 0; k < bends->count; k++) bends->log_widths += log(fabs(bends->items[k].width));
}

/* One logarithm serves many factors. */
static double log_jacobian(const Bends *bends) {
    double sum = bends->log_widths, product = 1;
    for (int64_t k = 0; k < bends->count; k++) {
        product *= bends->items[k].slope / bends->items[k].width;
        if (product < safe_product && product > 1 / safe_product) continue;
        sum += log(product);
        product = 1;
    }
    return sum + log(product);
}

static const double *place(BmodMap *map, const double *position) {
    Bends *bends = (Bends *)map;
    memcpy(bends->position, position, (size_t)bmod_whole_lanes(bends->dimension) * sizeof *position);
    for (Bend *bend = bends->items; bend < bends->items + bends->count; bend++)
        bends->position[bend->coordinate] = visit(bend, position[bend->coordinate]);
    map->log_jacobian = log_jacobian(bends);
    return bends->position;
}

static void chain(BmodMap *map, double *gradient) {
    const Bends *bends = (Bends *)map;
    for (const Bend *bend = bends->items; bend < bends->items + bends->count; bend++)
        gradient[bend->coordinate] = gradient_in_u(bend, gradient[bend->coordinate]);
}

static void apply(BmodMap *map, double *position, double *gradient) {
    const Bends *bends = (Bends *)map;
    for (Bend *bend = bends->items; bend < bends->items + bends->count; bend++)
        position[bend->coordinate] = visit_inverse(bend, position[bend->coordinate]);
    chain(map, gradient);
}

static void undo(BmodMap *map, double *position, double *gradient) {
    const Bends *bends = (Bends *)map;
    for (Bend *bend = bends->items; bend < bends->items + bends->count; bend++) {
        position[bend->coordinate] = visit(bend, position[bend->coordinate]);
        gradient[bend->coordinate] = (gradient[bend->coordinate] - bend->log_slope_rate) / bend->slope;
    }
}

/* The share of a gradient's variance that its own coordinate explains: 1 for an independent normal. Where
 * other coordinates matter more it is small with any bend, so linear correlations are left to the metric.
 * It is negative if the gradient points outwards, as it does in u where the density of x is flat. */
static double straightness(Draws draws, Bend bend) {
    BmodLine line = {0};
    for (const BmodPoint *draw = draws.items; draw < draws.items + draws.count; draw++) {
        const double u = visit_inverse(&bend, draw->position[bend.coordinate]);
        bmod_line_add(&line, 1, u, gradient_in_u(&bend, draw->gradient[bend.coordinate]));
    }
    const double correlation = bmod_line_correlation(&line);
    return -correlation * fabs(correlation);
}

/* What the draws show of one coordinate. */
typedef struct {
    double mean, sd, deviation; /* the last is the mean absolute one */
    double straightness;
    /* The correlation of the gradient with the coordinate's square, beyond what the coordinate explains. It
     * is negative if the long tail is on the left. */
    double curve;
} Profile;

static Profile profile_of(Draws draws, int64_t i) {
    const double first = draws.items[0].position[i], n = draws.count;
    double sum = 0, squares = 0;
    for (int j = 0; j < draws.count; j++) {
        const double x = draws.items[j].position[i] - first;
        sum += x;
        squares += x * x;
    }
    const double mean = first + sum / n;
    BmodLine plain = {0}, with_position = {0}, with_gradient = {0};
    double deviation = 0;
    for (int j = 0; j < draws.count; j++) {
        const double x = draws.items[j].position[i] - mean, gradient = draws.items[j].gradient[i];
        deviation += fabs(x) / n;
        bmod_line_add(&plain, 1, x, gradient);
        bmod_line_add(&with_position, 1, x * x, x);
        bmod_line_add(&with_gradient, 1, x * x, gradient);
    }
    const double linear = bmod_line_correlation(&plain), shared = bmod_line_correlation(&with_position);
    return (Profile){.mean = mean,
                     .sd = sqrt(squares / n - pow(sum / n, 2)),
                     .deviation = deviation,
                     .straightness = linear * linear,
                     .curve = (bmod_line_correlation(&with_gradient) - linear * shared) /
                              sqrt(1 - shared * shared)};
}

/* The best bend so far, whose width is 0 while there is none, and the straightness that another must beat. */
typedef struct {
    Bend bend;
    double straightness;
} Choice;

static void consider(Choice *best, Draws draws, Bend bend) {
    const double score = straightness(draws, bend);
    if (score > best->straightness) *best = (Choice){bend, score};
}

static void try_leans(Choice *best, Draws draws, int64_t i, const Profile *profile) {
    for (int a = 0; a < COUNT_OF(anchors); a++)
        for (int s = 0; s < COUNT_OF(spreads); s++) {
            Bend unit = {.shape = LEAN, .width = 1};
            const double at_anchor = visit(&unit, anchors[a]);
            const double width = copysign(profile->sd / (spreads[s] * unit.slope), -profile->curve);
            consider(best, draws,
                     (Bend){i, LEAN, .centre = profile->mean - width * at_anchor, .width = width});
        }
}

/* Such tails may have no mean or sd. */
static void try_flares(Choice *best, Draws draws, int64_t i) {
    double *values = draws.scratch;
    for (int j = 0; j < draws.count; j++) values[j] = draws.items[j].position[i];
    const double median = gsl_stats_median(values, 1, (size_t)draws.count);
    for (int j = 0; j < draws.count; j++) values[j] = fabs(values[j] - median);
    const double deviation = gsl_stats_median(values, 1, (size_t)draws.count);
    for (int w = 0; w < COUNT_OF(flare_widths); w++)
        consider(best, draws, (Bend){i, FLARE, .centre = median, .width = flare_widths[w] * deviation});
}

/* The width is 0 unless a bend gains more than it costs, and more than chance would give. */
static Bend choose_bend(Draws draws, int64_t i) {
    const Profile profile = profile_of(draws, i);
    const double least_gain =
        least_worthwhile_gain + gains_by_chance * (1 - profile.straightness) / draws.count;
    Choice best = {.straightness = profile.straightness + least_gain};
    if (profile.curve * profile.curve > least_gain) try_leans(&best, draws, i, &profile);
    if (profile.deviation < most_deviation_for_flare * profile.sd) try_flares(&best, draws, i);
    return best.bend;
}

static void learn(BmodMap *map, BmodWalker *walker, const BmodHistory *history) {
    (void)walker;
    Bends *bends = (Bends *)map;
    bends->count = 0;
    if (!history->is_settled || history->n_recent < LEAST_DRAWS) return;
    const Draws recent = {history->draws + 1, history->n_recent, bmod_array_new(history->n_recent)};
    for (int64_t i = 0; i < bends->dimension; i++) {
        const Bend bend = choose_bend(recent, i);
        if (bend.width != 0) bends->items[bends->count++] = bend;
    }
    free(recent.scratch);
    map->is_active = bends->count > 0;
    sum_log_widths(bends);
    for (int j = 0; j < history->count; j++)
        apply(map, history->draws[j].position, history->draws[j].gradient);
}

static void exchange(BmodMap *map, BmodStateStream *stream) {
    Bends *bends = (Bends *)map;
    bends->count = bmod_exchange_integer(stream, bends->count, 0, bends->dimension);
    map->is_active = bends->count > 0;
    for (Bend *bend = bends->items; bend < bends->items + bends->count; bend++) {
        bend->coordinate = bmod_exchange_integer(stream, bend->coordinate, 0, bends->dimension - 1);
        bend->shape = (Shape)bmod_exchange_integer(stream, bend->shape, LEAN, FLARE);
        bmod_exchange_words(stream, &bend->centre, 1);
        bmod_exchange_words(stream, &bend->width, 1);
    }
    sum_log_widths(bends);
}

const BmodMapKind bmod_bends = {.make = make,
                                .place = place,
                                .chain = chain,
                                .apply = apply,
                                .undo = undo,
                                .learn = learn,
                                .exchange = exchange};
