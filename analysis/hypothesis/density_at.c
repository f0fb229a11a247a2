/* Near the point the posterior is the prior times a smooth likelihood, so the log of that ratio is fitted as
 * a quadratic. A corner in the prior then costs nothing. Towards a bound the likelihood may vanish as a power
 * of the distance, which no quadratic follows; on the unconstrained scale that is a straight line. */
#include "analysis/draws/density.h"
#include "analysis/hypothesis/chance.h"
#include "runtime/diagnostics/local_fit.h"

#include <float.h>
#include <math.h>

enum { QUADRATIC_TERMS = 3, MOST_WINDOWS = 10, LEAST_DRAWS_IN_A_WINDOW = 30 };
/* With fewer, an answer would be given only where chance had put too many there. */
enum { LEAST_DRAWS_BEYOND = 30 };
enum { DRAWS_AT_A_BOUND = 10, POINTS_A_BIN = 4, N_CONFIRMING = 3 };

static const double widest_radius = 2.5; /* in standard deviations */
static const double narrowing = 0.6, most_misfit = 4, most_relative_error = 0.25;
/* Less at a bound, where no draws beyond the point hold the fit in check. */
static const double most_error_at_a_bound = 0.16;

typedef struct {
    double log_density, error, misfit;
} Window;

/* The error is that of the mean of each draw's influence on the estimate, given its autocorrelation. */
static double error_of(const BmodLocalFit *fit, Meter *meter, const DensityQuestion *question,
                       double *series) {
    const int64_t count = meter->summary->total.n_draws;
    double influence[BMOD_LOCAL_BINS], sum = 0, squares = 0;
    bmod_local_influence(fit, question->point, influence);
    for (int64_t i = 0; i < count; i++) {
        double position = (question->draws[i] - fit->low) / (fit->high - fit->low) * BMOD_LOCAL_BINS;
        series[i] = position >= 0 && position < BMOD_LOCAL_BINS ? influence[(int)position] : 0;
        sum += series[i];
        squares += series[i] * series[i];
    }
    return sqrt((squares - sum * sum / (double)count) * (double)count / meter_ess(meter, series));
}

static bool fit_window(BmodSorted sorted, Meter *meter, const DensityQuestion *question, double radius,
                       double *series, Window *window) {
    BmodLocalFit fit = bmod_local_window(sorted.values, sorted.count, question->point, radius,
                                         question->lower, question->upper);
    double at_point = question->log_prior(question->context, question->point), n_draws = 0;
    for (int b = 0; b < BMOD_LOCAL_BINS; b++) {
        fit.exposures[b] = 0;
        for (int k = 0; k < POINTS_A_BIN; k++) {
            double x = bmod_local_place(&fit, b + (k + 0.5) / POINTS_A_BIN);
            fit.exposures[b] += exp(question->log_prior(question->context, x) - at_point) / POINTS_A_BIN;
        }
        n_draws += fit.counts[b];
    }
    if (n_draws < LEAST_DRAWS_IN_A_WINDOW || !bmod_local_fit(&fit, QUADRATIC_TERMS)) return false;
    double per_bin = (double)sorted.count * (fit.high - fit.low) / BMOD_LOCAL_BINS;
    *window = (Window){bmod_local_polynomial(&fit, question->point) - log(per_bin),
                       error_of(&fit, meter, question, series), bmod_local_misfit(&fit)};
    return isfinite(window->error);
}

/* A window is too wide if a narrower one, which has less bias, disagrees by more than chance (Lepski's rule).
 */
static bool is_confirmed(const Window *windows, int count) {
    for (int w = 1; w < count && w <= N_CONFIRMING; w++) {
        double error = sqrt(fabs(windows[w].error * windows[w].error - windows[0].error * windows[0].error));
        if (fabs(windows[w].log_density - windows[0].log_density) > 2.8 * fmax(error, windows[w].error / 2))
            return false;
    }
    return count > 1;
}

/* Nothing is extrapolated: there must be draws on each side of the point, or else a bound close by. */
static bool is_surrounded(BmodSorted sorted, const DensityQuestion *question, double scale) {
    int64_t n_below = bmod_count_below(sorted.values, sorted.count, question->point);
    double point = question->point, least = sorted.values[DRAWS_AT_A_BOUND],
           most = sorted.values[sorted.count - 1 - DRAWS_AT_A_BOUND];
    if (n_below < LEAST_DRAWS_BEYOND) return least - question->lower < scale / 10 && point >= question->lower;
    return sorted.count - n_below >= LEAST_DRAWS_BEYOND || question->upper - most < scale / 10;
}

static double scale_of(BmodSorted sorted) {
    return sorted.count ? (bmod_quantile(sorted, 0.75) - bmod_quantile(sorted, 0.25)) / 1.349 : 0;
}

static double distance_to_bound(const DensityQuestion *question) {
    return fmin(question->point - question->lower, question->upper - question->point);
}

static bool estimate(Arena *arena, Meter *meter, const DensityQuestion *question, double *density,
                     double *relative_error) {
    BmodSorted sorted = sorted_draws(arena, question->draws, meter->summary->total.n_draws);
    if (sorted.count < 2 * LEAST_DRAWS_BEYOND) return false;
    double scale = scale_of(sorted);
    if (!is_surrounded(sorted, question, scale)) return false;
    double *series = bmod_array_in(arena, meter->summary->total.n_draws);
    Window windows[MOST_WINDOWS];
    int count = 0;
    while (count < MOST_WINDOWS &&
           fit_window(sorted, meter, question, scale * widest_radius * pow(narrowing, count), series,
                      &windows[count]))
        count++;
    /* The widest that passes may keep a bias as large as the test could miss, so the next one is taken. */
    for (int w = 0; w < count; w++) {
        if (!is_confirmed(&windows[w], count - w) || windows[w].misfit > most_misfit) continue;
        *density = exp(windows[w + 1].log_density);
        *relative_error = windows[w + 1].error;
        return *relative_error <=
               (distance_to_bound(question) > 0 ? most_relative_error : most_error_at_a_bound);
    }
    return false;
}

/* u = log(x - lower) - log(upper - x), without the term of a bound that is infinite. */
static double unconstrained(const DensityQuestion *question, double x) {
    return (isfinite(question->lower) ? log(fmax(x - question->lower, DBL_MIN)) : 0) -
           (isfinite(question->upper) ? log(fmax(question->upper - x, DBL_MIN)) : 0);
}

static double constrained(const DensityQuestion *question, double u) {
    if (!isfinite(question->upper)) return question->lower + exp(u);
    if (!isfinite(question->lower)) return question->upper - exp(-u);
    return question->lower + (question->upper - question->lower) / (1 + exp(-u));
}

/* du / dx */
static double stretch(const DensityQuestion *question, double x) {
    return 1 / (x - question->lower) + 1 / (question->upper - x);
}

static double unconstrained_log_prior(void *context, double u) {
    const DensityQuestion *question = context;
    const double x = constrained(question, u);
    return x > question->lower && x < question->upper
               ? question->log_prior(question->context, x) - log(stretch(question, x))
               : -INFINITY;
}

/* Out of the windows' reach a bound does no harm, and a logarithm would only bend the far tail. */
static bool is_near_bound(const DensityQuestion *question, BmodSorted sorted) {
    const double distance = distance_to_bound(question);
    return distance > 0 && distance < widest_radius * scale_of(sorted);
}

bool density_at(Arena *arena, Meter *meter, const DensityQuestion *question, double *density,
                double *relative_error) {
    const int64_t count = meter->summary->total.n_draws;
    if (!is_near_bound(question, sorted_draws(arena, question->draws, count)))
        return estimate(arena, meter, question, density, relative_error);
    DensityQuestion bounded = *question;
    double *draws = bmod_array_in(arena, count);
    for (int64_t i = 0; i < count; i++) draws[i] = unconstrained(question, question->draws[i]);
    const DensityQuestion unbounded = {
        draws,   unconstrained(question, question->point), -INFINITY, INFINITY, unconstrained_log_prior,
        &bounded};
    if (!estimate(arena, meter, &unbounded, density, relative_error)) return false;
    *density *= stretch(question, question->point);
    return true;
}
