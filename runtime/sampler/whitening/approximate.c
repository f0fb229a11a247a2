/* P is W' D W, where W gives the predictors and D a curvature for each. That is positive semidefinite
 * whatever D is, and leaves flat all that the data do, such as a shift between an intercept and its groups. D
 * is fitted to the diagonal that probes measure. P's last column then makes the rest's mean slope right. */
#include "runtime/sampler/whitening/approximate.h"

#include <math.h>
#include <string.h>

/* A draw is probed once for each colour. As many are as take about this many gradients. */
enum { GRADIENTS_FOR_PROBES = 48, MOST_PROBED_DRAWS = 8, FITTING_SWEEPS = 3 };
/* In spreads: short enough to measure the curvature at the draw. */
static const double probe_length = 1e-3;
/* Beside the precision of a state, a curvature below the first and a slope below the second may be rounding.
 */
static const double least_curvature = 1e-7, least_slope = 1e-9;
/* For a state of which nothing else says anything. */
static const double least_precision = 1e-8;

typedef struct {
    Arena *arena;
    BmodWalker *walker;
    const BmodStructure *structure;
    int n, n_colours;
    BmodTuned states;
    int *colours;     /* from 1; no predictor has two states of one colour. 0 for one that is not probed */
    double *values;   /* of the expressions, at the draw in hand */
    double *spreads;  /* of each state given all else, likewise */
    double *known;    /* K's diagonal, likewise */
    double *diagonal; /* P's, as it was */
    BmodPoint here, moved, inner;
} Learner;

static double value_of(const Learner *l, const BmodCell *cell) {
    return cell->coefficient.factor * l->values[cell->coefficient.expression];
}

/* Parameters keep their colours apart, since one term may join the predictors of two. */
static void choose_colours(Learner *l, const bool *is_whitened) {
    const BmodInstance *instance = l->walker->evaluator->instance;
    int *barred_for = ARENA_ARRAY(l->arena, int, l->n + 2);
    for (const BmodVariable *it = instance->variables.items;
         it < instance->variables.items + instance->variables.count; it++) {
        const int first = l->n_colours + 1;
        for (int i = (int)it->free_offset; i < it->free_offset + it->n_free; i++) {
            if (!is_whitened[i] || l->structure->uses.starts[i] == l->structure->uses.starts[i + 1]) continue;
            BMOD_EACH_CELL (cell, &l->structure->parts[BMOD_LEARNT_PART], i)
                barred_for[l->colours[cell->column]] = i + 1;
            for (l->colours[i] = first; barred_for[l->colours[i]] == i + 1;) l->colours[i]++;
            if (l->colours[i] > l->n_colours) l->n_colours = l->colours[i];
        }
    }
}

/* The slope of the rest in state i, at a point in the states. */
static double rest_slope(const Learner *l, const BmodPoint *point, int i) {
    double slope = point->gradient[i];
    for (int part = 0; part < BMOD_LEARNT_PART; part++)
        BMOD_EACH_CELL (cell, &l->structure->parts[part], i)
            slope += value_of(l, cell) * (cell->column == l->n ? 1 : point->position[cell->column]);
    return slope;
}

static void go_to(Learner *l, const BmodPoint *draw) {
    bmod_copy_point(&l->here, draw, l->n);
    bmod_whiten(&l->states, l->here.position, l->here.gradient);
    bmod_evaluate_expressions(&l->structure->expressions, draw->position, l->values);
    for (int i = 0; i < l->n; i++) {
        l->known[i] = 0;
        for (int part = 0; part < BMOD_LEARNT_PART; part++)
            BMOD_EACH_CELL (cell, &l->structure->parts[part], i)
                if (cell->column == i) l->known[i] += value_of(l, cell);
        const double precision = l->known[i] + l->diagonal[i];
        l->spreads[i] = precision > least_precision ? 1 / sqrt(precision) : 1;
    }
}

static bool evaluate_in_states(Learner *l, BmodPoint *point) {
    bmod_run_forward(&l->states.inwards, point->position, l->inner.position);
    if (bmod_evaluate(l->walker, &l->inner) != BMOD_OK) return false;
    bmod_run_backward(&l->states.inwards, l->inner.gradient);
    BMOD_SWAP(point->gradient, l->inner.gradient);
    return true;
}

static void probe(Learner *l, int colour, double *sums, int *counts) {
    for (int i = 0; i < l->n; i++)
        l->moved.position[i] =
            l->here.position[i] + (l->colours[i] == colour ? probe_length * l->spreads[i] : 0);
    if (!evaluate_in_states(l, &l->moved)) return;
    for (int i = 0; i < l->n; i++) {
        if (l->colours[i] != colour) continue;
        const double curvature = (rest_slope(l, &l->here, i) - rest_slope(l, &l->moved, i)) /
                                 (l->moved.position[i] - l->here.position[i]);
        if (!isfinite(curvature) || fabs(curvature) < least_curvature * l->known[i]) continue;
        sums[i] += curvature;
        counts[i]++;
    }
}

/* 0 where there is no telling. Too little curvature costs more than too much, so a negative one counts too.
 */
static double *measure_diagonal(Learner *l, const BmodPoint *draws, int count) {
    double *diagonal = bmod_array_in(l->arena, l->n);
    int *counts = ARENA_ARRAY(l->arena, int, l->n);
    const int n_probed =
        (int)fmin(fmin(count, MOST_PROBED_DRAWS), ceil(GRADIENTS_FOR_PROBES / (l->n_colours + 1.0)));
    for (int k = 0; k < n_probed; k++) {
        go_to(l, &draws[k * count / n_probed]);
        for (int colour = 1; colour <= l->n_colours; colour++) probe(l, colour, diagonal, counts);
    }
    for (int i = 0; i < l->n; i++) diagonal[i] = counts[i] ? fabs(diagonal[i]) / counts[i] : 0;
    return diagonal;
}

static int length_of(const BmodSparse *matrix, int row) {
    return matrix->starts[row + 1] - matrix->starts[row];
}

/* A predictor of one state alone, beside others of it, is that state's prior. A diagonal cannot tell its
 * curvature from theirs, which is far more. */
static double first_curvature(const Learner *l, int predictor) {
    const BmodSparse *predictors = &l->structure->predictors;
    if (length_of(predictors, predictor) != 1) return 1;
    BMOD_EACH_CELL (use, &l->structure->uses, predictors->cells[predictors->starts[predictor]].column)
        if (length_of(predictors, use->column) > 1) return 0;
    return 1;
}

static void fit_to_state(const Learner *l, int i, double wanted, double *curvatures) {
    double sum = 0;
    BMOD_EACH_CELL (use, &l->structure->uses, i) sum += curvatures[use->column] * pow(value_of(l, use), 2);
    if (!isnormal(wanted / sum)) return;
    BMOD_EACH_CELL (use, &l->structure->uses, i) curvatures[use->column] *= wanted / sum;
}

/* By iterative proportional fitting. States with few predictors say most of each, and so have the last word.
 */
static double *fit_curvatures(const Learner *l, const double *diagonal) {
    const BmodSparse *predictors = &l->structure->predictors, *uses = &l->structure->uses;
    double *curvatures = bmod_array_in(l->arena, predictors->n_rows);
    for (int k = 0; k < predictors->n_rows; k++) curvatures[k] = first_curvature(l, k);
    for (int sweep = 0; sweep < FITTING_SWEEPS; sweep++)
        for (int64_t most = 2 * (int64_t)uses->starts[l->n]; most > 0; most /= 2)
            for (int i = 0; i < l->n; i++)
                if (length_of(uses, i) <= most && length_of(uses, i) > most / 2)
                    fit_to_state(l, i, diagonal[i], curvatures);
    return curvatures;
}

static void set_cells(Learner *l, const double *curvatures, double *cells) {
    const BmodSparse *learnt = &l->structure->parts[BMOD_LEARNT_PART];
    double *row = bmod_array_in(l->arena, l->n + 1);
    for (int i = 0; i < l->n; i++) {
        if (!l->colours[i] && l->known[i] == 0) row[i] = least_precision;
        BMOD_EACH_CELL (use, &l->structure->uses, i) {
            const double weight = curvatures[use->column] * value_of(l, use);
            BMOD_EACH_CELL (cell, &l->structure->predictors, use->column)
                row[cell->column] += weight * value_of(l, cell);
        }
        l->diagonal[i] = row[i];
        BMOD_EACH_CELL (cell, learnt, i) {
            cells[cell - learnt->cells] = row[cell->column];
            row[cell->column] = 0;
        }
    }
}

static void fit_last_column(Learner *l, const BmodPoint *draws, int count, BmodApproximation *approximation) {
    const BmodSparse *learnt = &l->structure->parts[BMOD_LEARNT_PART];
    double *slopes = bmod_array_in(l->arena, l->n), *means = approximation->means;
    memset(means, 0, (size_t)l->n * sizeof *means);
    for (int k = 0; k < count; k++) {
        go_to(l, &draws[k]);
        for (int i = 0; i < l->n; i++) {
            const double slope = l->colours[i] ? rest_slope(l, &l->here, i) : 0;
            if (fabs(slope) * l->spreads[i] > least_slope) slopes[i] += slope / count;
            means[i] += l->here.position[i] / count;
        }
    }
    for (int i = 0; i < l->n; i++) {
        double pull = slopes[i];
        BMOD_EACH_CELL (cell, learnt, i)
            pull += approximation->cells[cell - learnt->cells] * means[cell->column];
        BMOD_EACH_CELL (cell, learnt, i)
            if (cell->column == l->n) approximation->cells[cell - learnt->cells] = -pull;
    }
}

void bmod_approximate(BmodWalker *walker, const BmodPlans *plans, const BmodPoint *draws, int count,
                      BmodApproximation *approximation) {
    Arena *arena = arena_new();
    const BmodStructure *structure = plans->structure;
    const int n = structure->n;
    Learner l = {arena,
                 walker,
                 structure,
                 n,
                 .states = bmod_tuned_in(arena, &plans->states),
                 .colours = ARENA_ARRAY(arena, int, n + 1),
                 .values = bmod_array_in(arena, structure->expressions.list.count),
                 .spreads = bmod_array_in(arena, n),
                 .known = bmod_array_in(arena, n),
                 .diagonal = bmod_array_in(arena, n),
                 .here = bmod_point_in(arena, n),
                 .moved = bmod_point_in(arena, n),
                 .inner = bmod_point_in(arena, n)};
    bmod_tune(&l.states, approximation);
    choose_colours(&l, plans->plans[0].is_whitened);
    const BmodSparse *learnt = &structure->parts[BMOD_LEARNT_PART];
    for (int i = 0; i < n; i++)
        BMOD_EACH_CELL (cell, learnt, i)
            if (cell->column == i) l.diagonal[i] = approximation->cells[cell - learnt->cells];
    const double *diagonal = measure_diagonal(&l, draws, count);
    set_cells(&l, fit_curvatures(&l, diagonal), approximation->cells);
    fit_last_column(&l, draws, count, approximation);
    arena_free(arena);
}
