#include "runtime/sampler/bends.h"

#include "runtime/memory.h"

#include <math.h>
#include <string.h>

enum { LEAST_DRAWS = 40 };

static const double lean = 0.8;

/* The shapes that are tried: where the draws' mean falls in u, and about how widely they spread there. */
static const double anchors[] = {0, 1}, spreads[] = {0.2, 0.4, 0.8, 1.6};

BmodBends bmod_bends_in(Arena *arena, int64_t dimension) {
    return (BmodBends){.items = ARENA_ARRAY(arena, BmodBend, dimension),
                       .dimension = dimension,
                       .position = bmod_array_in(arena, dimension)};
}

/* Returns x, and sets the slopes there. */
static inline double visit(BmodBend *bend, double u) {
    const double root = sqrt(1 + u * u), inverse = 1 / root, slope = 1 - lean * u * inverse;
    bend->slope = bend->width * slope;
    bend->log_slope_rate = -lean * inverse * inverse * inverse / slope;
    return bend->centre + bend->width * (u - lean * root);
}

/* Returns u, and sets the slopes there. */
static inline double visit_inverse(BmodBend *bend, double x) {
    const double t = (x - bend->centre) / bend->width, rest = 1 - lean * lean;
    const double u = (t + lean * sqrt(t * t + rest)) / rest;
    visit(bend, u);
    return u;
}

static inline double gradient_in_u(const BmodBend *bend, double gradient) {
    return gradient * bend->slope + bend->log_slope_rate;
}

/* Without the widths, which are constant. One logarithm serves many factors. */
static double log_jacobian(const BmodBends *bends) {
    double sum = 0, product = 1;
    for (int64_t k = 0; k < bends->count; k++) {
        product *= bends->items[k].slope / bends->items[k].width;
        if (k % 256 == 255 || k + 1 == bends->count) sum += log(product), product = 1;
    }
    return sum;
}

const double *bmod_bends_place(BmodBends *bends, const double *point) {
    memcpy(bends->position, point, (size_t)bmod_whole_lanes(bends->dimension) * sizeof *point);
    for (BmodBend *bend = bends->items; bend < bends->items + bends->count; bend++)
        bends->position[bend->coordinate] = visit(bend, point[bend->coordinate]);
    bends->log_jacobian = log_jacobian(bends);
    return bends->position;
}

void bmod_bends_chain(const BmodBends *bends, double *gradient, double *log_density) {
    for (const BmodBend *bend = bends->items; bend < bends->items + bends->count; bend++)
        gradient[bend->coordinate] = gradient_in_u(bend, gradient[bend->coordinate]);
    *log_density += bends->log_jacobian;
}

double bmod_bends_apply(BmodBends *bends, double *point, double *gradient) {
    for (BmodBend *bend = bends->items; bend < bends->items + bends->count; bend++) {
        point[bend->coordinate] = visit_inverse(bend, point[bend->coordinate]);
        gradient[bend->coordinate] = gradient_in_u(bend, gradient[bend->coordinate]);
    }
    return log_jacobian(bends);
}

double bmod_bends_undo(BmodBends *bends, double *point, double *gradient) {
    for (BmodBend *bend = bends->items; bend < bends->items + bends->count; bend++) {
        point[bend->coordinate] = visit(bend, point[bend->coordinate]);
        gradient[bend->coordinate] = (gradient[bend->coordinate] - bend->log_slope_rate) / bend->slope;
    }
    return -log_jacobian(bends);
}

/* Sums for the line that fits y to x. */
typedef struct {
    double n, x, y, xx, xy, yy;
} Line;

static inline void add_pair(Line *line, double x, double y) {
    *line =
        (Line){line->n + 1, line->x + x, line->y + y, line->xx + x * x, line->xy + x * y, line->yy + y * y};
}

static double correlation(const Line *of) {
    return (of->n * of->xy - of->x * of->y) /
           sqrt((of->n * of->xx - of->x * of->x) * (of->n * of->yy - of->y * of->y));
}

/* The share of a gradient's variance that its own coordinate explains: 1 for an independent normal. Where
 * other coordinates matter more it is small with any bend, so linear correlations are left to the metric. */
static double straightness(const BmodWindow *window, BmodBend bend) {
    Line line = {0};
    for (int j = 0; j < window->count; j++) {
        double u = visit_inverse(&bend, window->positions[j][bend.coordinate]);
        add_pair(&line, u, gradient_in_u(&bend, window->gradients[j][bend.coordinate]));
    }
    return pow(correlation(&line), 2);
}

/* The correlation of the gradient with the coordinate's square, beyond what the coordinate explains. It is
 * negative if the long tail is on the left. */
static double curvature(const BmodWindow *window, int64_t i, double mean, const Line *plain) {
    Line with_position = {0}, with_gradient = {0};
    for (int j = 0; j < window->count; j++) {
        const double x = window->positions[j][i] - mean;
        add_pair(&with_position, x * x, x);
        add_pair(&with_gradient, x * x, window->gradients[j][i]);
    }
    const double shared = correlation(&with_position);
    return (correlation(&with_gradient) - correlation(plain) * shared) / sqrt(1 - shared * shared);
}

/* The width is 0 unless a bend gains more than it costs, and more than chance would give. */
static BmodBend choose_bend(const BmodWindow *window, int64_t i) {
    const double first = window->positions[0][i];
    Line plain = {0};
    for (int j = 0; j < window->count; j++)
        add_pair(&plain, window->positions[j][i] - first, window->gradients[j][i]);
    const double mean = first + plain.x / plain.n, sd = sqrt(plain.xx / plain.n - pow(plain.x / plain.n, 2));
    const double as_it_is = pow(correlation(&plain), 2), curve = curvature(window, i, mean, &plain);
    const double least_gain = 0.03 + 8 * (1 - as_it_is) / plain.n;
    BmodBend best = {0};
    if (!(curve * curve > least_gain)) return best;
    double most = as_it_is + least_gain;
    for (int a = 0; a < COUNT_OF(anchors); a++)
        for (int s = 0; s < COUNT_OF(spreads); s++) {
            BmodBend unit = {.width = 1}, bend = {.coordinate = i};
            const double at_anchor = visit(&unit, anchors[a]);
            bend.width = copysign(sd / (spreads[s] * unit.slope), -curve);
            bend.centre = mean - bend.width * at_anchor;
            const double score = straightness(window, bend);
            if (score > most) most = score, best = bend;
        }
    return best;
}

void bmod_fit_bends(BmodBends *bends, const BmodWindow *window) {
    bends->count = 0;
    for (int64_t i = 0; i < bends->dimension && window->count >= LEAST_DRAWS; i++) {
        const BmodBend bend = choose_bend(window, i);
        if (bend.width != 0) bends->items[bends->count++] = bend;
    }
}
