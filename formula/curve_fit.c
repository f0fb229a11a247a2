/* Each round takes the best of some random points, and improves it by Nelder and Mead's simplex. */
#include "formula/curve_fit.h"

#include "formula/overlaps.h"

#include <gsl/gsl_multimin.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>

/* These keep the search under a second. */
enum { MOST_ROWS = 200, N_ROUNDS = 16, POINTS_PER_ROUND = 100, STEPS_PER_PARAMETER = 100 };

/* Stands for the squares of a curve that has no number in some row; GSL's simplex needs a finite one. */
static const double no_fit = 1e100;
/* A later round must do better by this factor, so that one along a ridge does not win by a hair. */
static const double least_gain = 0.999;

typedef struct {
    CurveFit *fit;
    int n_rows;
    int64_t rows[MOST_ROWS];
    double targets[MOST_ROWS], spread;
    double *units; /* of the simplex's coordinates */
} Search;

/* Evenly through the table: the outcome on the scale of the curve's inverse link. */
static void choose_targets(Search *search) {
    const Response *response = search->fit->response;
    const int64_t n = search->fit->sample->rows.count, count = n < MOST_ROWS ? n : MOST_ROWS;
    for (int64_t k = 0; k < count; k++) {
        const int64_t row = k * n / count;
        double target = response->outcome->numbers[row];
        if (response->trials) target /= response->trials->numbers[row];
        if (response->family->is_of_logarithm) target = log(target);
        if (!isfinite(target)) continue;
        search->rows[search->n_rows] = row;
        search->targets[search->n_rows++] = target;
    }
    const double sd = search->n_rows > 1 ? gsl_stats_sd(search->targets, 1, (size_t)search->n_rows) : 0;
    search->spread = sd > 0 ? sd : 1;
}

static double fitted(const CurveFit *fit, int64_t row) {
    const Link *link = fit->response->likelihood->link;
    const double eta = value_at(fit->curve, row);
    return link->invert ? link->invert(eta) : eta;
}

static double squares(const Search *search) {
    double sum = 0;
    for (int k = 0; k < search->n_rows; k++)
        sum += pow((search->targets[k] - fitted(search->fit, search->rows[k])) / search->spread, 2);
    return sum < no_fit ? sum : no_fit;
}

static double squares_at(const gsl_vector *point, void *context) {
    Search *search = context;
    for (int p = 0; p < search->fit->n_parameters; p++)
        search->fit->parameters[p] = search->units[p] * gsl_vector_get(point, (size_t)p);
    return squares(search);
}

static double size_of(const double *numbers, int64_t count, gsl_rng *generator) {
    const double size = fabs(numbers[gsl_rng_uniform_int(generator, (unsigned long)count)]);
    return size > 0 ? size : 1;
}

/* A parameter has the units of the outcome or none, perhaps times or over those of a column. */
static double random_value(const Search *search, gsl_rng *generator) {
    const CurveFit *fit = search->fit;
    double value = gsl_ran_lognormal(generator, 0, 1);
    if (gsl_ran_bernoulli(generator, 0.5)) value *= size_of(search->targets, search->n_rows, generator);
    if (fit->columns.count) {
        const Value *column =
            fit->columns.items[gsl_rng_uniform_int(generator, (unsigned long)fit->columns.count)];
        value *= pow(size_of(column->numbers, fit->sample->rows.count, generator),
                     (double)gsl_rng_uniform_int(generator, 3) - 1);
    }
    /* Curves are mostly written so that their parameters are positive. */
    return gsl_ran_bernoulli(generator, 0.8) ? value : -value;
}

/* From `units`, to which it also moves the parameters. */
static double descend(Search *search) {
    const size_t n = (size_t)search->fit->n_parameters;
    gsl_multimin_function function = {squares_at, n, search};
    gsl_multimin_fminimizer *simplex = gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, n);
    gsl_vector_view start = gsl_vector_view_array(ARENA_ARRAY(search->fit->sample->arena, double, n), n);
    gsl_vector_view steps = gsl_vector_view_array(ARENA_ARRAY(search->fit->sample->arena, double, n), n);
    gsl_vector_set_all(&start.vector, 1);
    gsl_vector_set_all(&steps.vector, 0.5);
    gsl_multimin_fminimizer_set(simplex, &function, &start.vector, &steps.vector);
    for (size_t i = 0; i < STEPS_PER_PARAMETER * n; i++) gsl_multimin_fminimizer_iterate(simplex);
    const double result = squares_at(simplex->x, search);
    gsl_multimin_fminimizer_free(simplex);
    return result;
}

static double search_once(Search *search, gsl_rng *generator) {
    CurveFit *fit = search->fit;
    double best = INFINITY;
    for (int i = 0; i < POINTS_PER_ROUND; i++) {
        for (int p = 0; p < fit->n_parameters; p++) fit->parameters[p] = random_value(search, generator);
        const double tried = squares(search);
        if (tried >= best) continue;
        best = tried;
        memcpy(search->units, fit->parameters, (size_t)fit->n_parameters * sizeof *search->units);
    }
    return descend(search);
}

static double own_size(double value) { return value == 0 ? 1 : fabs(value); }

/* The curve's slope in one parameter, by a small difference; 0 where it has none. */
static const Value *slopes_of(const CurveFit *fit, double *parameter) {
    const double value = *parameter, step = 1e-5 * own_size(value);
    double *numbers = NULL;
    const Value *slopes = value_new(fit->sample, (Value){.text = "slope"}, &numbers);
    for (int64_t i = 0; i < fit->sample->rows.count; i++) {
        *parameter = value + step;
        const double moved = fitted(fit, i);
        *parameter = value;
        const double slope = (moved - fitted(fit, i)) / step;
        numbers[i] = isfinite(slope) ? slope : 0;
    }
    return slopes;
}

/* Near the fit, the slopes are the columns of a linear model. Where the curve does not move, a parameter's
 * own size stands in for its reach. */
static void measure_parameters(CurveFit *fit, double spread) {
    Arena *arena = fit->sample->arena;
    Design design = {0};
    for (int p = 0; p < fit->n_parameters; p++)
        LIST_PUSH(arena, design.columns, ((Predictor){.value = slopes_of(fit, &fit->parameters[p])}));
    const Overlap *overlaps = overlaps_of(fit->sample, &design);
    const double root_n = sqrt((double)fit->sample->rows.count);
    fit->reaches = ARENA_ARRAY(arena, double, fit->n_parameters);
    fit->errors = ARENA_ARRAY(arena, double, fit->n_parameters);
    for (int p = 0; p < fit->n_parameters; p++) {
        const double reach = spread * root_n / overlaps[p].length;
        fit->reaches[p] = reach > 0 && isfinite(reach) ? reach : own_size(fit->parameters[p]);
        if (overlaps[p].own_spread > 0) fit->errors[p] = spread / (overlaps[p].own_spread * root_n);
    }
}

bool curve_fit(CurveFit *fit) {
    Arena *arena = fit->sample->arena;
    const size_t n = (size_t)fit->n_parameters;
    Search search = {fit, .units = ARENA_ARRAY(arena, double, n)};
    choose_targets(&search);
    if (!search.n_rows) return false;
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(generator, 1);
    double best = no_fit, *kept = ARENA_ARRAY(arena, double, n);
    for (int round = 0; round < N_ROUNDS; round++) {
        const double found = search_once(&search, generator);
        if (found >= least_gain * best) continue;
        best = found;
        memcpy(kept, fit->parameters, n * sizeof *kept);
    }
    gsl_rng_free(generator);
    memcpy(fit->parameters, kept, n * sizeof *kept);
    measure_parameters(fit, search.spread);
    return best < no_fit;
}
