/* gp(): a Gaussian process with a squared exponential covariance. As in brms, its inputs are divided by the
 * greatest distance between two rows, and lscale is in those units. */
#include "formula/linear.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

/* An exact process costs the cube of its distinct points. */
enum { MOST_INPUTS = 2, MOST_EXACT_POINTS = 1000, MOST_BASIS_FUNCTIONS = 1000 };

/* The prior of lscale leaves `tail` above the greatest distance, and as much below the least, which counts as
 * at least `finest` of the greatest. */
static const double tail = 0.01, finest = 0.01;

typedef struct {
    const Value *inputs[MOST_INPUTS];
    int n_inputs;
    int64_t n_rows;
} Points;

static double distance_to(const Points *points, int64_t row, const double *place) {
    double squares = 0;
    for (int k = 0; k < points->n_inputs; k++) squares += pow(points->inputs[k]->numbers[row] - place[k], 2);
    return sqrt(squares);
}

static double distance_between(const Points *points, int64_t row, int64_t other) {
    double place[MOST_INPUTS] = {0};
    for (int k = 0; k < points->n_inputs; k++) place[k] = points->inputs[k]->numbers[other];
    return distance_to(points, row, place);
}

/* Two rows are no further apart than the sum of their distances from the centre, which rules out most. */
static double greatest_distance(const Points *points) {
    double centre[MOST_INPUTS] = {0}, radius = 0, greatest = 0;
    for (int k = 0; k < points->n_inputs; k++) {
        double least = 0, most = 0;
        gsl_stats_minmax(&least, &most, points->inputs[k]->numbers, 1, (size_t)points->n_rows);
        centre[k] = (least + most) / 2;
        greatest = fmax(greatest, most - least);
    }
    if (points->n_inputs == 1) return greatest;
    for (int64_t i = 0; i < points->n_rows; i++) radius = fmax(radius, distance_to(points, i, centre));
    for (int64_t i = 0; i < points->n_rows; i++) {
        if (distance_to(points, i, centre) + radius <= greatest) continue;
        for (int64_t other = 0; other < points->n_rows; other++)
            greatest = fmax(greatest, distance_between(points, i, other));
    }
    return greatest;
}

/* Counts the distinct points, up to one more than an exact process may have, and finds their least distance.
 */
static int count_points(const Points *points, double *least) {
    int64_t distinct[MOST_EXACT_POINTS + 1];
    int count = 0;
    *least = INFINITY;
    for (int64_t i = 0; i < points->n_rows && count < COUNT_OF(distinct); i++) {
        double nearest = INFINITY;
        for (int k = 0; k < count && nearest > 0; k++)
            nearest = fmin(nearest, distance_between(points, i, distinct[k]));
        if (nearest == 0) continue;
        distinct[count++] = i;
        *least = fmin(*least, nearest);
    }
    return count;
}

/* The ratio of an inverse gamma's two quantiles falls as its shape grows, which bisection follows. */
static const char *length_prior(Arena *arena, double least, double greatest) {
    enum { N_HALVINGS = 30 };
    const double ratio = fmin(fmax(least / greatest, finest), 0.5);
    double low = 1, high = 100;
    for (int i = 0; i < N_HALVINGS; i++) {
        const double shape = (low + high) / 2;
        *(gsl_cdf_gamma_Pinv(tail, shape, 1) < ratio * gsl_cdf_gamma_Qinv(tail, shape, 1) ? &low : &high) =
            shape;
    }
    return arena_printf(arena, "inv_gamma(%s, %s)", written_roughly(arena, low),
                        written_roughly(arena, greatest * gsl_cdf_gamma_Pinv(tail, low, 1)));
}

static const char *inputs_text(const Sample *sample, const Points *points, double unit) {
    BmodWords texts = {0};
    for (int k = 0; k < points->n_inputs; k++) {
        const Value *input = points->inputs[k];
        if (unit != 1)
            input = value_operation(sample, input, "/", value_constant(sample, rounded_to_digits(unit, 12)));
        LIST_PUSH(sample->arena, texts, input->text);
    }
    return texts.count == 1 ? texts.items[0]
                            : arena_printf(sample->arena, "[%s]", bmod_join(sample->arena, &texts, ", "));
}

static bool read_points(const Sample *sample, const FormulaCall *call, Points *points) {
    *points = (Points){.n_inputs = call->rest.count, .n_rows = sample->rows.count};
    if (points->n_inputs < 1 || points->n_inputs > MOST_INPUTS) {
        call_fail(call, "name one predictor, or two");
        return false;
    }
    for (int k = 0; k < points->n_inputs; k++) {
        points->inputs[k] = value_of(sample, call->rest.items[k]);
        if (!points->inputs[k]) return false;
    }
    return true;
}

bool linear_add_process(Linear *it, const Node *node) {
    Draft *draft = it->draft;
    Arena *arena = draft->arena;
    FormulaCall call;
    Points points;
    int n_functions = 0;
    double boundary = 1.25, least = 0;
    bool is_scaled = true;
    if (!call_match(arena, it->sample->error, node, "..., k?, c?, scale?", &call) ||
        !read_points(it->sample, &call, &points) ||
        !call_whole(&call, "k", 1,
                    points.n_inputs == 1 ? MOST_BASIS_FUNCTIONS : (int)sqrt(MOST_BASIS_FUNCTIONS),
                    &n_functions) ||
        !call_positive(&call, "c", &boundary) || !call_flag(&call, "scale", &is_scaled))
        return false;
    const int n_points = count_points(&points, &least);
    if (n_points < 3) return call_fail(&call, "it needs three distinct values or more, and has %d", n_points);
    if (n_points > MOST_EXACT_POINTS && !n_functions)
        return call_fail(&call,
                         "an exact process may have %d distinct values. Approximate it, as in gp(x, k = 30)",
                         MOST_EXACT_POINTS);
    const double greatest = greatest_distance(&points), unit = is_scaled ? greatest : 1;

    const char *stem = arena_printf(arena, "%s%s", it->prefix, special_stem(&call));
    draft_paragraph(draft, PART_SPECIALS);
    draft_comment(draft, PART_SPECIALS, "%s: its sd, and the distance over which it changes%s.", node->label,
                  is_scaled ? ", as a part of the greatest" : "");
    const char *sd =
        draft_scale(draft, PART_SPECIALS,
                    (PriorTarget){arena_printf(arena, "sdgp_%s", stem), .class = linear_class(it, "sdgp")},
                    arena_printf(arena, "exponential(1 / %s)", it->scales.spread ? it->scales.spread : "1"));
    const char *length =
        !sd ? NULL
            : draft_scale(
                  draft, PART_SPECIALS,
                  (PriorTarget){arena_printf(arena, "lscale_%s", stem), .class = linear_class(it, "lscale")},
                  length_prior(arena, n_points > MOST_EXACT_POINTS ? 0 : least / unit, greatest / unit));
    if (!length) return false;
    const char *inputs = inputs_text(it->sample, &points, unit);
    if (n_functions)
        linear_add(it, "approximate_gp(%s, %s, %s, %d, %s)", inputs, sd, length, n_functions,
                   written_number(arena, boundary));
    else
        linear_add(it, "gp(%s, %s, %s)", inputs, sd, length);
    return true;
}
