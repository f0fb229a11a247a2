/* Backward differentiation formulas of orders 1 to 5, in backward differences at a step that changes only now
 * and then (Shampine and Reichelt, 1997).
 *
 * With D_j the differences, the predictor of order k is their sum. The step's result is that plus d, where
 *
 *     d + (g_1 D_1 + ... + g_k D_k) / g_k = c z',   g_j = 1 + 1/2 + ... + 1/j,   c = h / g_k,
 *
 * and its error is d / (k + 1). Newton's iteration for d leaves out the second derivatives that couple the
 * sensitivities to y. So one inverse of I - c df/dy, of order n, serves y and all of them. */
#include "runtime/kernels/ode/methods.h"
#include "runtime/memory.h"

enum { MOST_ORDER = 5, N_DIFFERENCES = MOST_ORDER + 3, MOST_ITERATIONS = 5, STEPS_FOR_AN_INVERSE = 20 };

static const double harmonic[MOST_ORDER + 1] = {0, 1, 3.0 / 2, 11.0 / 6, 25.0 / 12, 137.0 / 60};

/* The error that Newton's iteration may leave, in tolerances; and how much of its last rate it remembers. */
static const double newton_tolerance = 0.2, rate_memory = 0.3;

/* Of the step, in logarithms to base 2. A change costs a new inverse, so a small growth is not made. */
static const double log_safety = -0.5, most_log_shrinkage = -2.3, least_log_growth = 0.3,
                    most_log_growth = 3.3;

struct Bdf {
    Ode *ode;
    int order, n_equal_steps;
    int inverse_age; /* in steps */
    double rate;     /* at which Newton's iteration converges */
    double *differences;
    double *state, *slope, *history, *correction; /* each like z */
    Directions axes;                              /* whose columns are the elements of y */
    double *on_axes, *jacobian;                   /* y and its slope along those */
    double *rows;                                 /* I - c df/dy beside I, and then I beside the inverse */
    int64_t row_length;
};

static double *difference(const Bdf *bdf, int j) { return bdf->differences + j * bdf->ode->size; }

static double *take(double **room, int64_t count) {
    *room += count;
    return *room - count;
}

Bdf *bdf_start(Ode *ode) {
    const int64_t n = ode->n, size = ode->size, n_groups = ode_groups_for(n),
                  row_length = bmod_whole_lanes(2 * n);
    const int64_t head = bmod_whole_lanes(sizeof(Bdf) / sizeof(double) + 1), axes_size = n_groups * n * DUAL;
    double *room = bmod_array_new(head + (N_DIFFERENCES + 4) * size + ode_arguments_size(ode->call) +
                                  2 * axes_size + n * row_length);
    Bdf *bdf = (void *)take(&room, head);
    *bdf = (Bdf){.ode = ode, .order = 1, .inverse_age = STEPS_FOR_AN_INVERSE, .row_length = row_length};
    bdf->differences = take(&room, N_DIFFERENCES * size);
    bdf->state = take(&room, size);
    bdf->slope = take(&room, size);
    bdf->history = take(&room, size);
    bdf->correction = take(&room, size);
    bdf->axes = (Directions){take(&room, ode_arguments_size(ode->call)), 0, n_groups, true};
    bdf->on_axes = take(&room, axes_size);
    bdf->jacobian = take(&room, axes_size);
    bdf->rows = room;
    ode_lay_arguments(ode, ode->call->n_varying, bdf->axes.arguments);
    for (int64_t i = 0; i < n; i++) bdf->on_axes[ode_place(ode, i, i)] = 1;
    memcpy(difference(bdf, 0), ode->z, (size_t)size * sizeof(double));
    if (ode_evaluate(ode, &ode->sensitivities, ode->t, ode->z, bdf->slope))
        bmod_add_multiple(difference(bdf, 1), ode->step, bdf->slope, size);
    return bdf;
}

/* The weight of each difference in the value at `steps` from the latest time. */
BMOD_INLINE void interpolation_weights(double steps, double weights[MOST_ORDER + 1]) {
    weights[0] = 1;
#pragma GCC unroll 8
    for (int j = 1; j <= MOST_ORDER; j++) weights[j] = weights[j - 1] * (steps + j - 1) * (1.0 / j);
}

/* out = the sum of weights[j] D_j, from j = first on. */
BMOD_INLINE void combine(const Bdf *bdf, const double *weights, int first, double *out) {
    for (int64_t at = 0; at < bdf->ode->size; at += DUAL) {
        BmodLanes sum = {0};
        for (int j = bdf->order; j >= first; j--) sum += weights[j] * LANES(difference(bdf, j), at);
        LANES(out, at) = sum;
    }
}

/* The new differences are those of the interpolant at the new spacing. Each needs only higher ones. */
BMOD_INLINE void change_step(Bdf *bdf, double step) {
    double table[MOST_ORDER + 1][DUAL] = {0};
    for (int i = 0; i <= bdf->order; i++) interpolation_weights(-i * step / bdf->ode->step, table[i]);
    for (int j = 1; j <= bdf->order; j++) {
        for (int i = 0; i <= bdf->order - j; i++) LANES(table[i], 0) -= LANES(table[i + 1], 0);
        combine(bdf, table[0], j, difference(bdf, j));
    }
    bdf->ode->step = step;
    bdf->n_equal_steps = 0;
    bdf->inverse_age = STEPS_FOR_AN_INVERSE;
}

/* By Gauss and Jordan's elimination. Unlike a pair of triangles, an inverse is applied with no chain of
 * dependence, and the iteration mends its rounding. One that is singular gives NaN, and so a shorter step. */
BMOD_INLINE void invert(double *rows, int64_t n, int64_t length) {
    for (int64_t k = 0; k < n; k++) {
        double *row = rows + k * length, *largest = row;
        for (double *other = row + length; other < rows + n * length; other += length)
            if (fabs(other[k]) > fabs(largest[k])) largest = other;
        const double reciprocal = 1 / largest[k];
        for (int64_t at = 0; at < length; at += DUAL) {
            const BmodLanes scaled = reciprocal * LANES(largest, at);
            LANES(largest, at) = LANES(row, at);
            LANES(row, at) = scaled;
        }
        for (double *other = rows; other < rows + n * length; other += length)
            if (other != row && other[k] != 0) bmod_add_multiple(other, -other[k], row, length);
    }
}

BMOD_INLINE bool renew_inverse(Bdf *bdf, double t, double c) {
    Ode *ode = bdf->ode;
    const int64_t n = ode->n;
    for (int64_t g = 0; g < bdf->axes.n_groups; g++)
        for (int64_t i = 0; i < n; i++) bdf->on_axes[(g * n + i) * DUAL] = bdf->state[i * DUAL];
    if (!ode_evaluate(ode, &bdf->axes, t, bdf->on_axes, bdf->jacobian)) return false;
    memset(bdf->rows, 0, (size_t)(n * bdf->row_length) * sizeof(double));
    for (int64_t i = 0; i < n; i++) {
        double *row = bdf->rows + i * bdf->row_length;
        for (int64_t j = 0; j < n; j++) row[j] = (i == j) - c * bdf->jacobian[ode_place(ode, i, j)];
        row[n + i] = 1;
    }
    invert(bdf->rows, n, bdf->row_length);
    bdf->inverse_age = 0;
    bdf->rate = 1;
    return true;
}

BMOD_INLINE void predict(Bdf *bdf) {
    const double reciprocal = 1 / harmonic[bdf->order];
    for (int64_t at = 0; at < bdf->ode->size; at += DUAL) {
        BmodLanes sum = {0}, history = {0};
        for (int j = bdf->order; j > 0; j--) {
            sum += LANES(difference(bdf, j), at);
            history += harmonic[j] * LANES(difference(bdf, j), at);
        }
        LANES(bdf->state, at) = LANES(bdf->differences, at) + sum;
        LANES(bdf->history, at) = reciprocal * history;
        LANES(bdf->correction, at) = (BmodLanes){0};
    }
}

/* One iteration, given the slope. Returns the size of the change, in tolerances. */
BMOD_INLINE double improve(Bdf *bdf, double c) {
    const Ode *ode = bdf->ode;
    const int64_t n = ode->n, size = ode->size;
    double *residual = bdf->slope;
    for (int64_t at = 0; at < size; at += DUAL)
        LANES(residual, at) =
            c * LANES(bdf->slope, at) - (LANES(bdf->history, at) + LANES(bdf->correction, at));
    BmodLanes total = {0};
    for (int64_t group = 0; group < size; group += n * DUAL)
        for (int64_t i = 0; i < n; i++) {
            const double *inverse = bdf->rows + i * bdf->row_length + n;
            const int64_t at = group + i * DUAL;
            BmodLanes change = {0};
            for (int64_t k = 0; k < n; k++) change += inverse[k] * LANES(residual, group + k * DUAL);
            ode_add_error(ode, at, &change, bdf->differences, bdf->state, &total);
            LANES(bdf->state, at) += change;
            LANES(bdf->correction, at) += change;
        }
    return sqrt(sqrt(bmod_lanes_sum(&total)));
}

/* Finds the state at time t, and its correction. False if the iteration does not settle. */
BMOD_INLINE bool solve_step(Bdf *bdf, double t) {
    Ode *ode = bdf->ode;
    const double c = ode->step / harmonic[bdf->order];
    predict(bdf);
    if (bdf->inverse_age >= STEPS_FOR_AN_INVERSE && !renew_inverse(bdf, t, c)) return false;
    double last_change = 0;
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        if (!ode_evaluate(ode, &ode->sensitivities, t, bdf->state, bdf->slope)) return false;
        const double change = improve(bdf, c), remembered = rate_memory * bdf->rate;
        if (iteration) bdf->rate = change > remembered * last_change ? change / last_change : remembered;
        if (change * (bdf->rate < 1 ? bdf->rate : 1) <= newton_tolerance) return true;
        /* The sensitivities follow y one iteration late, so the second change may well exceed the first. */
        if (!isfinite(change) || (iteration > 1 && change > last_change)) return false;
        last_change = change;
    }
    return false;
}

/* Of the formula of that order, given its next difference: in tolerances, as a logarithm to base 2. */
BMOD_INLINE double log_error(const Bdf *bdf, int order, const double *next_difference) {
    const double share = 1.0 / (order + 1);
    BmodLanes total = {0};
    for (int64_t at = 0; at < bdf->ode->size; at += DUAL) {
        const BmodLanes error = share * LANES(next_difference, at);
        ode_add_error(bdf->ode, at, &error, bdf->differences, bdf->state, &total);
    }
    return rough_log2(bmod_lanes_sum(&total)) / 4;
}

BMOD_INLINE void accept_step(Bdf *bdf, double end) {
    Ode *ode = bdf->ode;
    for (int64_t at = 0; at < ode->size; at += DUAL) {
        BmodLanes sum = LANES(bdf->correction, at);
        LANES(difference(bdf, bdf->order + 2), at) = sum - LANES(difference(bdf, bdf->order + 1), at);
        LANES(difference(bdf, bdf->order + 1), at) = sum;
        for (int j = bdf->order; j >= 0; j--)
            LANES(difference(bdf, j), at) = sum += LANES(difference(bdf, j), at);
    }
    ode->t = end;
    bdf->n_equal_steps++;
    bdf->inverse_age++;
    double time = 0, weights[MOST_ORDER + 1];
    for (double *out; (out = ode_next_due(ode, end, &time));) {
        interpolation_weights((time - end) / ode->step, weights);
        combine(bdf, weights, 0, out);
    }
}

/* Takes whichever of the neighbouring orders allows the longest step, and returns that step. */
BMOD_INLINE double choose_order(Bdf *bdf) {
    double best_log_factor = -INFINITY;
    int best = bdf->order;
    for (int order = bdf->order - (bdf->order > 1); order <= bdf->order + (bdf->order < MOST_ORDER);
         order++) {
        const double log_factor =
            log_safety - log_error(bdf, order, difference(bdf, order + 1)) / (order + 1);
        if (log_factor <= best_log_factor) continue;
        best_log_factor = log_factor;
        best = order;
    }
    bdf->n_equal_steps = 0;
    if (best == bdf->order && best_log_factor > log_safety / 2 && best_log_factor < least_log_growth)
        return bdf->ode->step;
    bdf->order = best;
    bdf->inverse_age = STEPS_FOR_AN_INVERSE;
    return bdf->ode->step * rough_exp2(best_log_factor, most_log_shrinkage, most_log_growth);
}

/* Tries a step to `end`, and returns the length of the next. */
BMOD_INLINE double try_step(Bdf *bdf, double end) {
    const double step = bdf->ode->step;
    if (!solve_step(bdf, end)) {
        const bool was_old = bdf->inverse_age > 0 && bdf->inverse_age < STEPS_FOR_AN_INVERSE;
        bdf->inverse_age = STEPS_FOR_AN_INVERSE;
        return was_old ? step : step / 4;
    }
    const double error = log_error(bdf, bdf->order, bdf->correction);
    if (error > 0) return step * rough_exp2(log_safety - error / (bdf->order + 1), most_log_shrinkage, 0);
    accept_step(bdf, end);
    return bdf->n_equal_steps > bdf->order ? choose_order(bdf) : step;
}

/* The last two steps share what is left, so that neither is tiny. */
BMOD_VECTORISED void bdf_advance(Bdf *bdf, double until) {
    Ode *ode = bdf->ode;
    for (double step = ode->step; ode->t < until && ode_may_try(ode, step);) {
        const double left = until - ode->t;
        const bool is_last = left <= step * (1 + 1e-9);
        if (left < 2 * step) step = is_last ? left : left / 2;
        if (step != ode->step) change_step(bdf, step);
        step = try_step(bdf, is_last ? until : ode->t + step);
    }
    memcpy(ode->z, bdf->differences, (size_t)ode->size * sizeof(double));
}
