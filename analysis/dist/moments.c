/* Moments by quadrature or summation. The k-th exists only where both tails fall faster than x^-k, so the
 * tails' powers are measured first: no integral is trusted to reveal that it diverges. */
#include "analysis/dist/law.h"
#include "analysis/dist/numerics.h"

#include <math.h>

enum { MOST_MASSES = 1 << 22, BLOCKS_A_DISTANCE = 1 << 16, N_DOUBLINGS = 5 };

/* The expectations of |X - centre|^order below the centre and above it, in units of the scale. */
typedef void SideMoments(const void *context, double centre, double scale, int order, double sides[2]);

/* What is left of two equal sides is their error. */
static double signed_moment(const double sides[2], int order) {
    double total = order % 2 ? sides[1] - sides[0] : sides[1] + sides[0];
    return isfinite(total) && fabs(total) < 1e-10 * (sides[0] + sides[1]) ? 0 : total;
}

static void set_moments(SideMoments *measure, const void *context, double centre, double scale,
                        Description *description) {
    double *moments = description->moments, sides[2];
    bool *is_undefined = description->is_undefined;
    measure(context, centre, scale, 1, sides);
    double mean = centre + scale * signed_moment(sides, 1);
    mean = moments[MOMENT_MEAN] = fabs(mean) < 1e-12 * fabs(centre) ? 0 : mean;
    is_undefined[MOMENT_MEAN] = isinf(sides[0]) && isinf(sides[1]);
    is_undefined[MOMENT_VARIANCE] = is_undefined[MOMENT_MEAN] || isinf(mean);
    if (isfinite(mean)) {
        scale *= fmax(1, sides[0] + sides[1]);
        measure(context, mean, scale, 2, sides);
        moments[MOMENT_VARIANCE] = (sides[0] + sides[1]) * scale * scale;
        if (isinf(moments[MOMENT_VARIANCE]) && isfinite(sides[0] + sides[1])) moments[MOMENT_VARIANCE] = NAN;
    }
    double sd = sqrt(moments[MOMENT_VARIANCE]);
    for (int order = 3; order <= 4; order++) {
        is_undefined[order - 1] = is_undefined[MOMENT_VARIANCE] || isinf(sd) || sd == 0;
        if (is_undefined[order - 1] || isnan(sd)) continue;
        measure(context, mean, sd, order, sides);
        is_undefined[order - 1] = order == 3 && isinf(sides[0]) && isinf(sides[1]);
        moments[order - 1] = signed_moment(sides, order) - (order == 4 ? 3 : 0);
    }
}

typedef struct {
    double index;    /* infinite unless the tail was seen to follow a power */
    double distance; /* from which it does */
} PowerTail;

typedef struct {
    const Law *law;
    PowerTail tails[2];
} Continuous;

/* Looks for three distances, each 1e10 times the last, over which the log tail falls equally. */
static PowerTail measure_tail(const Law *law, double centre, double scale, bool is_upper) {
    double previous = NAN, fall = NAN, distance = fmin(scale, 1),
           other_end = is_upper ? law->lower : law->upper;
    if (isfinite(other_end)) centre = other_end;
    while (isinf(is_upper ? law->upper : law->lower) && isfinite(distance *= 1e10)) {
        double log_tail = law_log_tail(law, is_upper ? centre + distance : centre - distance, is_upper);
        if (!isfinite(log_tail)) break;
        if (fall > 0 && fabs(previous - log_tail - fall) < 1e-12 * fall)
            return (PowerTail){(previous - log_tail) / log(1e10), distance};
        fall = previous - log_tail;
        previous = log_tail;
    }
    return (PowerTail){INFINITY, INFINITY};
}

typedef struct {
    const Continuous *of;
    double centre, scale;
    int order;
    bool is_upper;
} Side;

/* E |X - c|^k on one side is the integral of k d^k P(beyond d) over t = log d. Tails are bounded and smooth
 * even where the density is not. */
static double side_integrand(double t, void *context) {
    const Side *side = context;
    double distance = side->scale * exp(t);
    double x = side->is_upper ? side->centre + distance : side->centre - distance;
    return side->order * exp(side->order * t + law_log_tail(side->of->law, x, side->is_upper));
}

static double side_moment(Side side) {
    const Law *law = side.of->law;
    const PowerTail *tail = &side.of->tails[side.is_upper];
    if (tail->index <= side.order * (1 + 1e-11)) return INFINITY;
    double room = side.is_upper ? law->upper - side.centre : side.centre - law->lower;
    if (!(room > 0)) return 0;
    double end = log(fmin(room, tail->distance) / side.scale);
    double t = fmin(end, 0) - 32.0 / side.order, total = 0, height = 0;
    double rough = exp(side.order * fmin(end, 0));
    while (t < end) {
        double next = fmin(t + 2, end), before = height;
        total += integral_of(side_integrand, &side, t, next, 1e-14 * fmax(total, 1e-3 * rough));
        height = side_integrand(t = next, &side);
        if (!isfinite(total)) return NAN;
        if (t >= end || t < 0 || height > before || height > 1e-17 * total) continue;
        /* A tail that drops to nothing this far out has overflowed, and was not seen to decay. */
        return height == 0 && before > 1e-17 * total && side.scale * exp(t) > 1e100 * fmax(1, side.scale)
                   ? NAN
                   : total;
    }
    return total + height / (tail->index - side.order);
}

static void continuous_sides(const void *context, double centre, double scale, int order, double sides[2]) {
    for (int s = 0; s < 2; s++) sides[s] = side_moment((Side){context, centre, scale, order, s});
}

void set_continuous_moments(const Law *law, Description *description) {
    double median = law_quantile(law, 0.5), scale = 0;
    for (int digits = 0; digits < 16 && scale == 0; digits++) {
        double mass = 0.25 * pow(10, -digits);
        scale = fmax(law_tail_point(law, mass, true) - median, median - law_tail_point(law, mass, false));
    }
    /* Too narrow for its place, the distribution falls between neighbouring doubles. */
    if (!(scale > 1e-9 * fabs(median) && isfinite(scale))) return;
    Continuous of = {law, {measure_tail(law, median, scale, false), measure_tail(law, median, scale, true)}};
    set_moments(continuous_sides, &of, median, scale, description);
}

/* Richardson's extrapolation of values at x, 2x, 4x..., whose errors go as x^-power, x^-(power + 1)... The
 * last two entries become the last two estimates. */
static double extrapolate(double values[N_DOUBLINGS], double power) {
    for (int step = 1; step < N_DOUBLINGS; step++)
        for (int i = N_DOUBLINGS - 1; i >= step; i--)
            values[i] += (values[i] - values[i - 1]) / expm1((power + step - 1) * M_LN2);
    return values[N_DOUBLINGS - 1];
}

/* From the masses at `last` and at its halvings; infinite unless they follow a power that matters. */
static double discrete_tail_index(const Law *law, double last) {
    double slopes[N_DOUBLINGS];
    for (int i = 0; i < N_DOUBLINGS; i++) {
        double k = ldexp(last, i + 1 - N_DOUBLINGS);
        slopes[i] = (law_log_density(law, k / 2) - law_log_density(law, k)) / M_LN2;
    }
    double index = extrapolate(slopes, 1) - 1;
    return index > 0 && index < 14 && fabs(slopes[N_DOUBLINGS - 2] - 1 - index) < 1e-6 ? index : INFINITY;
}

/* Where there are too many values, those far from both ends go in blocks, over which the mass is nearly
 * linear. */
static MassTable tabulate(const Law *law, double first, double last, double index) {
    bool is_coarse = last - first >= MOST_MASSES;
    int64_t count = 0, room = is_coarse ? MOST_MASSES : (int64_t)(last - first) + 1;
    double *values = bmod_array_in(law->family->arena, room),
           *masses = bmod_array_in(law->family->arena, room);
    double total = 0;
    for (int64_t k = (int64_t)first, end = (int64_t)last; k <= end; count++) {
        int64_t margin = k - (int64_t)first < end - k ? k - (int64_t)first : end - k;
        int64_t half = is_coarse ? margin / BLOCKS_A_DISTANCE / 2 : 0;
        values[count] = (double)(k + half);
        total += masses[count] = (double)(2 * half + 1) * exp(law_log_density(law, values[count]));
        k += 2 * half + 1;
    }
    for (int64_t i = 0; i < count && isinf(index); i++) masses[i] /= total;
    return (MassTable){{values, masses, isnan(total) ? 0 : count}, is_coarse, index};
}

MassTable law_mass_table(const Law *law) {
    if (law->listed.count) return (MassTable){.table = law->listed, .index = INFINITY};
    double first = law->lower, last = law->upper, index = INFINITY;
    if (isinf(last)) {
        double far = fmin(exp2(ceil(log2(2048 * fmax(16, law_quantile(law, 0.75))))), MOST_MASSES / 2.0);
        index = discrete_tail_index(law, far);
        if (isfinite(index)) last = far;
    }
    if (!(last - first < MOST_MASSES)) {
        first = law_tail_point(law, 1e-40, false);
        last = law_tail_point(law, 1e-40, true);
    }
    return last - first < UINT32_MAX ? tabulate(law, first, last, index) : (MassTable){.index = index};
}

static void discrete_sides(const void *context, double centre, double scale, int order, double sides[2]) {
    const MassTable *of = context;
    const BmodSorted *table = &of->table;
    double partial[N_DOUBLINGS] = {0};
    sides[0] = sides[1] = 0;
    int64_t i = 0;
    for (int stage = 0; stage < N_DOUBLINGS; stage++) {
        double last = table->values[table->count - 1];
        if (isfinite(of->index)) last = ldexp(last, stage + 1 - N_DOUBLINGS);
        for (; i < table->count && table->values[i] <= last; i++) {
            double term = table->masses[i];
            for (int k = 0; k < order; k++) term *= fabs(table->values[i] - centre) / scale;
            sides[table->values[i] > centre] += term;
        }
        partial[stage] = sides[1];
    }
    if (isinf(of->index)) return;
    /* The terms are a smooth function of the value only beyond the centre. */
    bool is_smooth = centre < ldexp(table->values[table->count - 1], 1 - N_DOUBLINGS);
    sides[1] = of->index <= order + 1e-6 ? INFINITY
               : is_smooth               ? extrapolate(partial, of->index - order)
                                         : NAN;
}

void set_discrete_moments(const MassTable *masses, Description *description) {
    if (masses->table.count) set_moments(discrete_sides, masses, bmod_mode(masses->table), 1, description);
}
