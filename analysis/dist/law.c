#include "analysis/dist/law.h"

#include "analysis/dist/numerics.h"
#include "analysis/draws/arrays.h"
#include "analysis/draws/density.h"

#include <float.h>
#include <math.h>

/* Knots lie at distances from e^-KNOT_RANGE to e^KNOT_RANGE, with KNOTS_A_UNIT to each factor of e. */
enum { KNOT_RANGE = 60, KNOTS_A_UNIT = 16, MOST_SUMMED = 1 << 20 };

static const double largest_count = INT32_MAX - 1;

/* The library rejects a variate at some bounds, where the density tends to 0. */
static double raw_log_density(const Law *law, double x) {
    double value = family_evaluate(law->family, FAMILY_LOG_DENSITY, x);
    return isnan(value) && (x == law->support[0] || x == law->support[1]) ? -INFINITY : value;
}

typedef struct {
    const Law *law;
    double log_unit;
} Scaled;

static double scaled_density(double x, void *context) {
    const Scaled *scaled = context;
    return exp(raw_log_density(scaled->law, x) - scaled->log_unit);
}

static double plain_integral(const Law *law, double low, double high) {
    return low < high ? integral_of(scaled_density, &(Scaled){law, 0}, low, high, 1e-300) : 0;
}

static void add_knot(Law *law, Arena *arena, double x) {
    const Knot *last = law->knots.count ? &law->knots.items[law->knots.count - 1] : NULL;
    if (isfinite(x) && x >= law->support[0] && x <= law->support[1] && (!last || x > last->x))
        LIST_PUSH(arena, law->knots, ((Knot){.x = x}));
}

static void place_knots(Law *law, Arena *arena) {
    double anchor = isfinite(law->support[0])   ? law->support[0]
                    : isfinite(law->support[1]) ? law->support[1]
                                                : 0;
    const int reach = KNOT_RANGE * KNOTS_A_UNIT;
    for (int i = reach; i >= -reach; i--) add_knot(law, arena, anchor - exp((double)i / KNOTS_A_UNIT));
    add_knot(law, arena, anchor);
    for (int i = -reach; i <= reach; i++) add_knot(law, arena, anchor + exp((double)i / KNOTS_A_UNIT));
    add_knot(law, arena, law->support[1]);

    Knot *knots = law->knots.items;
    for (int i = 1; i < law->knots.count; i++) {
        knots[i - 1].above = plain_integral(law, knots[i - 1].x, knots[i].x);
        knots[i].below = knots[i - 1].below + knots[i - 1].above;
    }
    for (int i = law->knots.count - 2; i >= 0; i--) knots[i].above += knots[i + 1].above;
}

static double log_tail_by_knots(const Law *law, double x, bool is_upper) {
    const Knot *before = law->knots.items, *after = before + law->knots.count - 1;
    x = fmin(fmax(x, before->x), after->x);
    while (before + 1 < after) {
        const Knot *middle = before + (after - before) / 2;
        *(middle->x <= x ? &before : &after) = middle;
    }
    return log(is_upper ? after->above + plain_integral(law, x, after->x)
                        : before->below + plain_integral(law, before->x, x));
}

static double log_sum_of_masses(const Law *law, double first, double last) {
    if (!(last - first < MOST_SUMMED)) return NAN;
    LogSum sum = {0};
    for (int64_t k = (int64_t)first; k <= (int64_t)last; k++)
        log_sum_add(&sum, raw_log_density(law, (double)k));
    return log_sum_value(sum);
}

static double raw_log_tail(const Law *law, double x, bool is_upper) {
    if (law->knots.count) return log_tail_by_knots(law, x, is_upper);
    if (x >= law->support[1]) return is_upper ? -INFINITY : 0;
    /* Past the largest int, the answer is known only if nothing was left before it. */
    if (law->family->is_discrete && x > largest_count)
        return exp(raw_log_tail(law, largest_count, true)) == 0 ? (is_upper ? -INFINITY : 0) : NAN;
    return family_evaluate(law->family, is_upper ? FAMILY_LOG_ABOVE : FAMILY_LOG_BELOW, x);
}

static double raw_log_between(const Law *law, double low, double high) {
    bool is_discrete = law->family->is_discrete;
    if (is_discrete) low = ceil(low), high = floor(high);
    if (is_discrete ? low > high || isinf(low) : low >= high) return -INFINITY;
    if (is_discrete && !law->family->has_tails) return log_sum_of_masses(law, low, high);
    double before = is_discrete ? low - 1 : low;
    if (low <= law->support[0]) return raw_log_tail(law, high, false);
    if (high >= law->support[1]) return raw_log_tail(law, before, true);

    /* A difference within the smaller tail, unless that would cancel. */
    double below = raw_log_tail(law, high, false), above = raw_log_tail(law, before, true);
    double outer = below < above ? below : above;
    if (outer == -INFINITY) return outer;
    double gap = (below < above ? raw_log_tail(law, before, false) : raw_log_tail(law, high, true)) - outer;
    if (!(gap > -1e-4) || (is_discrete && high - low >= MOST_SUMMED)) return outer + log(-expm1(gap));
    if (is_discrete) return log_sum_of_masses(law, low, high);
    Scaled scaled = {law, raw_log_density(law, low / 2 + high / 2)};
    double direct = scaled.log_unit + log(integral_of(scaled_density, &scaled, low, high, 0));
    return isnan(direct) ? outer + log(-expm1(gap)) : direct;
}

static double inner_point(const Law *law) {
    double low = law->support[0], high = law->support[1];
    if (law->family->is_discrete || !(low < high)) return isfinite(low) ? low : 0;
    if (isfinite(low)) return isfinite(high) ? low / 2 + high / 2 : low + 1 + fabs(low);
    return isfinite(high) ? high - 1 - fabs(high) : 0;
}

static bool settle_list(Law *law, Arena *arena, const double cuts[2]) {
    int64_t size = (int64_t)family_evaluate(law->family, FAMILY_LIST_SIZE, 0), count = 0;
    double *values = bmod_array_in(arena, size), *masses = bmod_array_in(arena, size), total = 0;
    for (int64_t i = 0; i < size; i++)
        values[i] = family_evaluate(law->family, FAMILY_LIST_ITEM, (double)i + 1);
    BmodSorted sorted = sorted_draws(arena, values, size);
    if (sorted.count < size) return bmod_fail(&law->family->error, "the values must be finite");
    for (int64_t i = 0; i < size; i++) {
        double x = values[count] = sorted.values[i];
        if (x < cuts[0] || x > cuts[1] || (i && x == sorted.values[i - 1])) continue;
        total += masses[count] = exp(raw_log_density(law, x));
        count += masses[count] > 0;
    }
    if (!count) return bmod_fail(&law->family->error, "there is no probability between the bounds");
    for (int64_t i = 0; i < count; i++) masses[i] /= total;
    law->listed = (BmodSorted){values, masses, count};
    law->lower = values[0], law->upper = values[count - 1], law->log_total = log(total);
    return true;
}

static double log_listed_between(BmodSorted listed, double low, double high) {
    double sum = 0;
    for (int64_t i = 0; i < listed.count; i++)
        if (listed.values[i] >= low && listed.values[i] <= high) sum += listed.masses[i];
    return log(fmin(sum, 1));
}

bool law_settle(Law *law, DistFamily *family, Arena *arena) {
    *law = (Law){.family = family,
                 .support = {family_evaluate(family, FAMILY_SUPPORT_LOWER, 0),
                             family_evaluate(family, FAMILY_SUPPORT_UPPER, 0)}};
    double cuts[] = {family_evaluate(family, FAMILY_CUT_LOWER, 0),
                     family_evaluate(family, FAMILY_CUT_UPPER, 0)};
    bmod_fail(&family->error, "an argument or a bound is not a number");
    if (isnan(family_evaluate(family, FAMILY_LOG_DENSITY, inner_point(law))) || isnan(cuts[0]) ||
        isnan(cuts[1]))
        return false;
    for (int i = 0; i < family->written->value->args.count; i++)
        if (isinf(family_evaluate(family, FAMILY_ARGUMENT + i, 0)))
            return bmod_fail(&family->error, "the arguments must be finite");
    if (family->is_listed) return settle_list(law, arena, cuts);
    if (!family->is_discrete && !family->has_tails) place_knots(law, arena);
    law->lower = fmax(law->support[0], family->is_discrete ? ceil(cuts[0]) : cuts[0]);
    law->upper = fmin(law->support[1], family->is_discrete ? floor(cuts[1]) : cuts[1]);
    law->log_total = raw_log_between(law, law->lower, law->upper);
    if (isnan(law->log_total)) return bmod_fail(&family->error, "its total probability cannot be computed");
    /* Further out, logarithms of tails have too few digits left to be subtracted. */
    return law->log_total > -1e6 || bmod_fail(&family->error, "there is %s probability between the bounds",
                                              isinf(law->log_total) ? "no" : "too little");
}

double law_log_density(const Law *law, double x) {
    if (x < law->lower || x > law->upper || isinf(x)) return -INFINITY;
    if (law->family->is_discrete && x != floor(x)) return -INFINITY;
    if (law->family->is_discrete && x > largest_count) return raw_log_tail(law, x, true);
    return raw_log_density(law, x) - law->log_total;
}

double law_log_between(const Law *law, double low, double high) {
    if (law->listed.count) return log_listed_between(law->listed, low, high);
    double share = raw_log_between(law, fmax(low, law->lower), fmin(high, law->upper)) - law->log_total;
    return share > 0 ? 0 : share;
}

double law_log_tail(const Law *law, double x, bool is_upper) {
    if (!is_upper) return law_log_between(law, -INFINITY, x);
    return law_log_between(law, law_has_masses(law) ? nextafter(x, INFINITY) : x, INFINITY);
}

typedef struct {
    const Law *law;
    double log_mass;
    bool is_upper;
} TailGoal;

/* Rises with x. A discrete tail that equals the goal on paper counts as reaching it. */
static double past_goal(double x, void *context) {
    const TailGoal *goal = context;
    double excess = law_log_tail(goal->law, x, goal->is_upper) - goal->log_mass;
    return (goal->is_upper ? -excess : excess) + (goal->law->family->is_discrete ? 1e-12 : 0);
}

static double first_count(TailGoal *goal, double before, double reached) {
    while (before + 1 < reached) {
        double middle = floor(before / 2 + reached / 2), past = past_goal(middle, goal);
        if (isnan(past)) return NAN;
        *(past < 0 ? &before : &reached) = middle;
    }
    return reached;
}

/* Where a formula overflows or x underflows, the tail jumps over the goal, which was then never found. */
static double unless_jumped_over(TailGoal *goal, double x) {
    double before = nextafter(x, -INFINITY);
    if (fabs(x) < DBL_MIN) return 0;
    if (before <= goal->law->lower || x >= goal->law->upper) return x;
    if (isfinite(past_goal(x, goal) - past_goal(before, goal))) return x;
    return fabs(x) < 1e-100 ? 0 : fabs(x) < 1e100 ? x : NAN;
}

double law_tail_point(const Law *law, double mass, bool is_upper) {
    if (isnan(mass)) return NAN;
    if (mass <= 0) return is_upper ? law->upper : law->lower;
    if (law->listed.count) return bmod_quantile(law->listed, is_upper ? 1 - mass : mass);
    TailGoal goal = {law, log(mass), is_upper};
    bool is_discrete = law->family->is_discrete;
    double start = fmin(fmax(0, law->lower), law->upper), near = start, far = start;
    double past = past_goal(start, &goal), direction = past < 0 ? 1 : -1;
    if (!is_discrete && fabs(past) <= 4 * DBL_EPSILON) return start;
    for (int power = 0; (past < 0) == (direction > 0); power += 2) {
        near = far;
        far = start + ldexp(direction, power);
        if (isinf(far) || isnan(past)) return NAN;
        past = past_goal(far, &goal);
        if (far < law->lower || far > law->upper) break;
    }
    if (isnan(past)) return NAN;
    double low = fmax(fmin(near, far), law->lower - is_discrete), high = fmin(fmax(near, far), law->upper);
    return is_discrete ? first_count(&goal, low, high)
                       : unless_jumped_over(&goal, first_reaching_zero(past_goal, &goal, low, high));
}

double law_quantile(const Law *law, double level) {
    return level <= 0.5 ? law_tail_point(law, level, false) : law_tail_point(law, 1 - level, true);
}

double law_draw(const Law *law) {
    DistFamily *family = law->family;
    /* Drawing again costs less than inverting, until the truncation leaves about one draw in a hundred. */
    if (!family->has_generator || law->log_total < log(0.01))
        return law_quantile(law, bmod_random_uniform(&family->snippet.evaluator->random));
    for (;;) {
        double x = family_evaluate(family, FAMILY_DRAW, 0);
        if (!(x < law->lower || x > law->upper)) return x;
    }
}

bool law_open(Law *law, DistFamily *family, Diags *diags) {
    if (law_settle(law, family, family->arena)) return true;
    diag_add(diags, DIAG_ERROR, family->written->span, "%s", family->error.text);
    return false;
}
