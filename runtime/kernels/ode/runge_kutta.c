/* The explicit pair of orders 5 and 4 of Tsitouras (2011), with its interpolant of order 4. The last stage is
 * at the step's result, so it is the first of the next step. */
#include "runtime/kernels/ode/methods.h"

enum { STAGES = 7, LAST = STAGES - 1, INTERPOLANT_ORDER = 4 };

static const double nodes[STAGES] = {0, 0.161, 0.327, 0.9, 0.9800255409045097, 1, 1};

static const double weights[STAGES][LAST] = {
    {0},
    {0.161},
    {-0.008480655492356989, 0.335480655492357},
    {2.8971530571054935, -6.359448489975075, 4.3622954328695815},
    {5.325864828439257, -11.748883564062828, 7.4955393428898365, -0.09249506636175525},
    {5.86145544294642, -12.92096931784711, 8.159367898576159, -0.071584973281401, -0.028269050394068383},
    {0.09646076681806523, 0.01, 0.4798896504144996, 1.379008574103742, -3.290069515436081,
     2.324710524099774}};

static const double error_weights[STAGES] = {
    -0.00178001105222577714, -0.0008164344596567469, 0.007880878010261995, -0.1447110071732629,
    0.5823571654525552,      -0.45808210592918697,   0.015151515151515152};

/* Row k has the stages' weights in the term of degree k + 1 in the share of the step. */
static const BmodLanes interpolant[INTERPOLANT_ORDER] = {
    {1},
    {-2.763706197274826, 0.1317, 3.9302962368947516, -12.411077166933676, 37.50931341651104,
     -27.896526289197286, 1.5},
    {2.9132554618219126, -0.2234, -5.941033872131505, 30.33818863028232, -88.1789048947664, 65.09189467479366,
     -4},
    {-1.0530884977290216, 0.1017, 2.490627285651253, -16.548102889244902, 47.37952196281928,
     -34.87065786149661, 2.5}};

/* The controller is proportional and integral (Gustafsson, 1991), in logarithms to base 2. It aims well under
 * the tolerance, since a step that is refused at some parameters and not at others makes the density jump. */
static const double log_safety = -0.25, present_gain = 0.17, past_gain = 0.04, least_past_log_error = -13;
static const double most_log_shrinkage = -2.3, most_log_growth = 3.3;

/* Stiffness is looked for at one step in so many, and must be seen several times running. An implicit method
 * does not repay its start unless many steps remain. */
enum { STEPS_BETWEEN_LOOKS = 8, SIGHTINGS_OF_STIFFNESS = 3, MANY_STEPS = 100 };

typedef struct {
    double *slopes[STAGES];
    double *next;        /* the state at the last stage */
    double *before_next; /* and at each of the others in turn */
} Stages;

int64_t runge_kutta_room(const Ode *ode) { return (STAGES + 2) * ode->size; }

/* Returns the sum of ode_add_error, or infinity if the function failed. */
BMOD_INLINE double try_step(Ode *ode, const Stages *stages, double step, double end) {
    const int64_t size = ode->size;
    const double *z = ode->z;
#pragma GCC unroll 8
    for (int s = 1; s < STAGES; s++) {
        double *state = s == LAST ? stages->next : stages->before_next;
        for (int64_t at = 0; at < size; at += DUAL) {
            BmodLanes sum = LANES(z, at);
#pragma GCC unroll 8
            for (int j = 0; j < s; j++) sum += step * weights[s][j] * LANES(stages->slopes[j], at);
            LANES(state, at) = sum;
        }
        const double t = nodes[s] == 1 ? end : ode->t + nodes[s] * step;
        if (!ode_evaluate(ode, &ode->sensitivities, t, state, stages->slopes[s])) return INFINITY;
    }
    BmodLanes total = {0};
    for (int64_t at = 0; at < size; at += DUAL) {
        BmodLanes error = 0 * LANES(stages->next, at); /* NaN if that has overflowed */
#pragma GCC unroll 8
        for (int j = 0; j < STAGES; j++) error += step * error_weights[j] * LANES(stages->slopes[j], at);
        ode_add_error(ode, at, &error, ode->z, stages->next, &total);
    }
    return bmod_lanes_sum(&total);
}

BMOD_INLINE void interpolate(const Ode *ode, const Stages *stages, double step, double share, double *out) {
    BmodLanes by_stage = {0};
#pragma GCC unroll 8
    for (int k = INTERPOLANT_ORDER - 1; k >= 0; k--) by_stage = (by_stage + interpolant[k]) * share;
    by_stage *= step;
    for (int64_t at = 0, size = ode->size; at < size; at += DUAL) {
        BmodLanes sum = LANES(ode->z, at);
#pragma GCC unroll 8
        for (int j = 0; j < STAGES; j++) sum += by_stage[j] * LANES(stages->slopes[j], at);
        LANES(out, at) = sum;
    }
}

/* The last two stages are at one time, so their differences give the fastest rate of decay. If its product
 * with the step is near 3, it is stability that holds the step back. One who asks for a stiff method is
 * believed sooner: at any product well above that which the tolerance would allow a mode that matters. */
BMOD_INLINE bool seems_stiff(const Ode *ode, const Stages *stages, double step) {
    static const double unstable_product = 2.5, log_margin = 3.6, order = 5;
    BmodLanes of_slopes = {0}, of_states = {0};
    for (int64_t at = 0; at < ode->size; at += DUAL) {
        const BmodLanes slopes =
            step * (LANES(stages->slopes[LAST], at) - LANES(stages->slopes[LAST - 1], at));
        const BmodLanes states = LANES(stages->next, at) - LANES(stages->before_next, at);
        ode_add_error(ode, at, &slopes, ode->z, stages->next, &of_slopes);
        ode_add_error(ode, at, &states, ode->z, stages->next, &of_states);
    }
    const double log_product =
        (rough_log2(bmod_lanes_sum(&of_slopes)) - rough_log2(bmod_lanes_sum(&of_states))) / 4;
    return log_product > rough_log2(unstable_product) ||
           (ode->call->method == BMOD_BDF &&
            log_product > log_margin + rough_log2(ode->relative_tolerance) / order);
}

BMOD_VECTORISED void runge_kutta_advance(Ode *ode, double until) {
    Stages stages = {.next = ode->work, .before_next = ode->work + ode->size};
    for (int s = 0; s < STAGES; s++) stages.slopes[s] = ode->work + (2 + s) * ode->size;
    if (!ode_evaluate(ode, &ode->sensitivities, ode->t, ode->z, stages.slopes[0])) return;
    double past_log_error = 0;
    for (int64_t n_taken = 0, n_sightings = 0; ode->t < until && n_sightings < SIGHTINGS_OF_STIFFNESS;) {
        if (!ode_may_try(ode, ode->step)) return;
        const bool is_last = ode->t + ode->step >= until;
        const double step = is_last ? until - ode->t : ode->step, end = is_last ? until : ode->t + step;
        const double log_error = rough_log2(try_step(ode, &stages, step, end)) / 4;
        const double log_factor = log_safety - present_gain * log_error;
        if (log_error > 0) {
            ode->step = step * rough_exp2(log_factor, most_log_shrinkage, 0);
            continue;
        }
        double time = 0;
        for (double *out; (out = ode_next_due(ode, end, &time));)
            interpolate(ode, &stages, step, (time - ode->t) / step, out);
        if (++n_taken % STEPS_BETWEEN_LOOKS == 0) {
            const bool is_stiff = until - end > MANY_STEPS * step && seems_stiff(ode, &stages, step);
            n_sightings = is_stiff ? n_sightings + 1 : 0;
        }
        /* A step that was cut short says nothing against the length that was planned. */
        const double proposed =
            step * rough_exp2(log_factor + past_gain * past_log_error, most_log_shrinkage, most_log_growth);
        if (!is_last || proposed > ode->step) ode->step = proposed;
        past_log_error = log_error > least_past_log_error ? log_error : least_past_log_error;
        ode->t = end;
        for (int64_t at = 0, size = ode->size; at < size; at += DUAL) {
            LANES(ode->z, at) = LANES(stages.next, at);
            LANES(stages.slopes[0], at) = LANES(stages.slopes[LAST], at);
        }
    }
}
