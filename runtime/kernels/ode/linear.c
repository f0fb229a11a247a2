/* y' = A y + b, by matrix exponentials of duals. The state gains an element that stays 1, whose column is b.
 *
 * A short unit of time u is chosen, and exp(A u) is squared again and again. An interval of m units and a
 * remainder r then takes a product for each bit of m, and Taylor's series in A r. The unit divides the
 * shortest interval, so round times leave no remainder. The result is exact to rounding, and so is smooth. */
#include "runtime/kernels/ode/methods.h"

/* The work of squaring grows with the cube of the order, and that of stepping hardly faster than the order.
 */
enum { MOST_STATES = 8, MOST_ORDER = MOST_STATES + 1, MOST_POWERS = 40, MOST_TERMS = 14 };

/* The norm of A u is at most this. An interval below this share of the longest does not set the unit. */
static const double unit_norm = 0.25, least_share = 1e-3;

/* A is read off the slope at a state so large that b is lost in rounding, and this scales it back exactly. */
static const double vast = 0x1p200;

/* Matrices are of duals, by columns, and belong to one group. */
typedef struct {
    double *a, *powers; /* exp(A u), its square, and so on */
    double norm, unit;
    int n_powers;
} Propagator;

int64_t linear_room(const Ode *ode) {
    const int64_t order = ode->n + 1;
    if (ode->call->form != BMOD_ODE_LINEAR || ode->n > MOST_STATES) return 0;
    return ((MOST_POWERS + 1) * order + 1) * order * DUAL;
}

/* out = factor M x. Each product of duals has twice its value in the first lane. */
BMOD_INLINE void multiply(int order, const double *matrix, double factor, const BmodLanes *x,
                          BmodLanes *out) {
    const BmodLanes factors = factor * (BmodLanes){0.5, 1, 1, 1, 1, 1, 1, 1};
#pragma GCC unroll 4
    for (int i = 0; i < order; i++) {
        BmodLanes by_x = {0}, by_matrix = {0};
#pragma GCC unroll 4
        for (int j = 0; j < order; j++) {
            const double *element = matrix + (ptrdiff_t)(j * order + i) * DUAL;
            by_x += *element * x[j];
            by_matrix += x[j][0] * LANES(element, 0);
        }
        out[i] = factors * (by_x + by_matrix);
    }
}

/* x = exp(A time) x, for a short time. A derivative's series lags by a term, and an element that nothing but
 * a chain of others feeds begins as many terms late. */
BMOD_INLINE void apply_series(int order, const Propagator *p, double time, BmodLanes *x) {
    BmodLanes term[MOST_ORDER], next[MOST_ORDER];
#pragma GCC unroll 4
    for (int i = 0; i < order; i++) term[i] = x[i];
    double bound = 1;
    for (int k = 1; k <= MOST_TERMS && (bound > DBL_EPSILON || k < order); k++) {
        multiply(order, p->a, time / k, term, next);
#pragma GCC unroll 4
        for (int i = 0; i < order; i++) x[i] += term[i] = next[i];
        bound *= p->norm * fabs(time) / k;
    }
}

BMOD_INLINE void find_powers(int order, const Propagator *p) {
    BmodLanes *columns = (BmodLanes *)p->powers;
    for (int j = 0; j < order; j++, columns += order) {
        BmodLanes column[MOST_ORDER];
#pragma GCC unroll 4
        for (int i = 0; i < order; i++) column[i] = (double)(i == j) * dual_one;
        apply_series(order, p, p->unit, column);
#pragma GCC unroll 4
        for (int i = 0; i < order; i++) columns[i] = column[i];
    }
    for (int k = 1; k < p->n_powers; k++) {
        const BmodLanes *root = columns - (ptrdiff_t)order * order;
        for (int j = 0; j < order; j++, columns += order)
            multiply(order, (const double *)root, 1, root + (ptrdiff_t)j * order, columns);
    }
}

BMOD_INLINE void advance(int order, const Propagator *p, double interval, BmodLanes *x) {
    int64_t n_units = (int64_t)(interval / p->unit + 0.5);
    const double remainder = interval - (double)n_units * p->unit;
    if (remainder != 0) apply_series(order, p, remainder, x);
    for (; n_units; n_units &= n_units - 1) {
        BmodLanes next[MOST_ORDER];
        multiply(order, p->powers + (ptrdiff_t)__builtin_ctzll(n_units) * order * order * DUAL, 1, x, next);
#pragma GCC unroll 4
        for (int i = 0; i < order; i++) x[i] = next[i];
    }
}

static double interval_before(const Ode *ode, int64_t k) {
    return ode->times[k] - (k ? ode->times[k - 1] : ode->t);
}

/* Returns whether the solution is finite. */
BMOD_INLINE bool solve_group(int order, const Ode *ode, const Propagator *p, int64_t start) {
    BmodLanes x[MOST_ORDER];
    find_powers(order, p);
#pragma GCC unroll 4
    for (int i = 0; i < order; i++)
        x[i] = *(i < ode->n ? &LANES(ode->z, start + (int64_t)i * DUAL) : &dual_one);
    for (int64_t k = 0; k < ode->n_times; k++) {
        advance(order, p, interval_before(ode, k), x);
#pragma GCC unroll 4
        for (int i = 0; i < order; i++)
            if (i < ode->n) LANES(ode->solution, k * ode->size + start + (int64_t)i * DUAL) = x[i];
    }
    BmodLanes zeros = {0};
#pragma GCC unroll 4
    for (int i = 0; i < order; i++) zeros += 0 * x[i];
    return bmod_lanes_sum(&zeros) == 0;
}

/* Sets A and its norm, and returns its order, which counts b unless that is zero. Returns 0 on failure. */
BMOD_INLINE int read_coefficients(Ode *ode, int64_t group, Propagator *p) {
    const int64_t n = ode->n;
    const Directions *all = &ode->sensitivities;
    const Directions own = {all->arguments + group * all->stride, 0, 1, true};
    BmodLanes state[MOST_ORDER + BMOD_PADDING / DUAL], b[MOST_ORDER + BMOD_PADDING / DUAL], sizes = {0};
    for (int64_t i = 0; i < n; i++) state[i] = (BmodLanes){0};
    if (!ode_evaluate(ode, &own, ode->t, (double *)state, (double *)b)) return 0;
    for (int64_t i = 0; i < n; i++) sizes += (vast * b[i]) * (vast * b[i]);
    const int64_t order = bmod_lanes_sum(&sizes) == 0 ? n : n + 1;
    BmodLanes *column = (BmodLanes *)p->a;
    b[n] = (BmodLanes){0};
    p->norm = 0;
    for (int64_t j = 0; j < n; j++, column += order) {
        state[j] = vast * dual_one;
        if (!ode_evaluate(ode, &own, ode->t, (double *)state, (double *)column)) return 0;
        state[j] = (BmodLanes){0};
        double total = 0;
        if (order > n) column[n] = b[n];
        for (int64_t i = 0; i < n; i++) {
            column[i] = (column[i] - b[i]) * (1 / vast);
            total += fabs(column[i][0]);
        }
        if (!(total <= p->norm)) p->norm = total;
    }
    for (int64_t i = 0; i < order && order > n; i++) column[i] = b[i];
    return (int)order;
}

/* False if so many squarings would magnify rounding beyond the tolerance. */
BMOD_INLINE bool choose_unit(const Ode *ode, Propagator *p) {
    double longest = 0;
    for (int64_t k = 0; k < ode->n_times; k++)
        if (interval_before(ode, k) > longest) longest = interval_before(ode, k);
    const double n_units = p->norm * (ode->times[ode->n_times - 1] - ode->t) / unit_norm;
    if (!(n_units * DBL_EPSILON < ode->relative_tolerance)) return false;
    p->unit = longest;
    for (int64_t k = 0; k < ode->n_times; k++)
        if (interval_before(ode, k) < p->unit && interval_before(ode, k) > least_share * longest)
            p->unit = interval_before(ode, k);
    while (p->unit * p->norm > unit_norm) p->unit /= 2;
    p->n_powers = 1 + (int)rough_log2(longest / p->unit + 0.5);
    return p->n_powers <= MOST_POWERS;
}

BMOD_VECTORISED bool linear_solve(Ode *ode) {
    bool is_solved = linear_room(ode) > 0;
    for (int64_t group = 0; group < ode->sensitivities.n_groups && is_solved; group++) {
        Propagator p = {.a = ode->work, .powers = ode->work + (ode->n + 1) * (ode->n + 1) * DUAL};
        const int order = read_coefficients(ode, group, &p);
        const int64_t start = group * ode->n * DUAL;
        if (!order || !choose_unit(ode, &p)) return false;
        /* With a constant order, the state stays in registers. */
        switch (order) {
        case 1: is_solved = solve_group(1, ode, &p, start); break;
        case 2: is_solved = solve_group(2, ode, &p, start); break;
        case 3: is_solved = solve_group(3, ode, &p, start); break;
        case 4: is_solved = solve_group(4, ode, &p, start); break;
        default: is_solved = solve_group(order, ode, &p, start);
        }
    }
    return is_solved;
}
