#include "runtime/diagnostics/local_fit.h"

#include <math.h>

enum { MOST_STEPS = 40 };

int64_t bmod_count_below(const double *sorted, int64_t count, double cut) {
    const double *first = sorted;
    for (; count > 1; count -= count / 2) first += first[count / 2 - 1] < cut ? count / 2 : 0;
    return first - sorted + (count && *first < cut);
}

double bmod_local_place(const BmodLocalFit *fit, double position) {
    return fit->low + (fit->high - fit->low) * (position / BMOD_LOCAL_BINS);
}

BmodLocalFit bmod_local_window(const double *sorted, int64_t count, double centre, double radius,
                               double lower, double upper) {
    BmodLocalFit fit = {.centre = centre,
                        .radius = radius,
                        .low = fmax(lower, centre - radius),
                        .high = fmin(upper, centre + radius)};
    int64_t before = bmod_count_below(sorted, count, fit.low);
    for (int b = 0; b < BMOD_LOCAL_BINS; b++) {
        double end = b + 1 < BMOD_LOCAL_BINS ? bmod_local_place(&fit, b + 1) : nextafter(fit.high, INFINITY);
        int64_t below = bmod_count_below(sorted, count, end);
        fit.counts[b] = (double)(below - before);
        fit.exposures[b] = 1;
        before = below;
    }
    return fit;
}

double bmod_local_polynomial(const BmodLocalFit *fit, double x) {
    double u = (x - fit->centre) / fit->radius, sum = 0;
    for (int k = fit->n_terms - 1; k >= 0; k--) sum = sum * u + fit->coefficients[k];
    return sum;
}

static double bin_offset(const BmodLocalFit *fit, int bin) {
    return (bmod_local_place(fit, bin + 0.5) - fit->centre) / fit->radius;
}

/* Epanechnikov's. */
static double kernel(double u) { return 1 - u * u; }

static double expected_count(const BmodLocalFit *fit, int bin) {
    return fit->exposures[bin] * exp(bmod_local_polynomial(fit, bmod_local_place(fit, bin + 0.5)));
}

/* Factors the matrix whose element (i, j) is moments[i + j]. */
static bool factor_information(BmodLocalFit *fit, const double *moments) {
    for (int i = 0; i < fit->n_terms; i++)
        for (int j = 0; j <= i; j++) {
            double rest = moments[i + j];
            for (int k = 0; k < j; k++) rest -= fit->information[i][k] * fit->information[j][k];
            if (i == j && !(rest > 0 && isfinite(rest))) return false;
            fit->information[i][j] = i == j ? sqrt(rest) : rest / fit->information[j][j];
        }
    return true;
}

static void divide_by_information(const BmodLocalFit *fit, double v[BMOD_MOST_TERMS]) {
    for (int i = 0; i < fit->n_terms; i++) {
        for (int k = 0; k < i; k++) v[i] -= fit->information[i][k] * v[k];
        v[i] /= fit->information[i][i];
    }
    for (int i = fit->n_terms - 1; i >= 0; i--) {
        for (int k = i + 1; k < fit->n_terms; k++) v[i] -= fit->information[k][i] * v[k];
        v[i] /= fit->information[i][i];
    }
}

/* Poisson regression by reweighted least squares. The first step starts from the counts themselves. Returns
 * the largest change in a coefficient, or NaN. */
static double refit(BmodLocalFit *fit, bool is_first) {
    double moments[2 * BMOD_MOST_TERMS - 1] = {0}, step[BMOD_MOST_TERMS] = {0}, largest = 0;
    for (int b = 0; b < BMOD_LOCAL_BINS; b++) {
        if (!(fit->exposures[b] > 0)) continue;
        double u = bin_offset(fit, b), mean = is_first ? fit->counts[b] + 0.5 : expected_count(fit, b);
        double pull = is_first ? mean * log(mean / fit->exposures[b]) : fit->counts[b] - mean;
        double term = kernel(u);
        for (int k = 0; k < 2 * BMOD_MOST_TERMS - 1; k++, term *= u) {
            moments[k] += term * mean;
            if (k < BMOD_MOST_TERMS) step[k] += term * pull;
        }
    }
    if (!factor_information(fit, moments)) return NAN;
    divide_by_information(fit, step);
    for (int k = 0; k < fit->n_terms; k++) {
        fit->coefficients[k] += step[k];
        if (!(fabs(step[k]) <= largest)) largest = fabs(step[k]);
    }
    return largest;
}

bool bmod_local_fit(BmodLocalFit *fit, int n_terms) {
    fit->n_terms = n_terms;
    if (!(fit->low < fit->high) || isnan(refit(fit, true))) return false;
    for (int i = 0; i < MOST_STEPS; i++) {
        double change = refit(fit, false);
        if (!(change > 1e-2)) return !isnan(change); /* the next would be about its square */
    }
    return false;
}

double bmod_local_misfit(const BmodLocalFit *fit) {
    double excess = 0, variance = 0;
    for (int b = 0; b < BMOD_LOCAL_BINS; b++) {
        double mean = expected_count(fit, b),
               weight = kernel(bin_offset(fit, b)) * kernel(bin_offset(fit, b));
        excess += weight * ((fit->counts[b] - mean) * (fit->counts[b] - mean) / fmax(mean, 1) - 1);
        variance += 2 * weight * weight;
    }
    return excess / sqrt(variance);
}

void bmod_local_influence(const BmodLocalFit *fit, double x, double influence[BMOD_LOCAL_BINS]) {
    double direction[BMOD_MOST_TERMS] = {1};
    for (int k = 1; k < BMOD_MOST_TERMS; k++)
        direction[k] = direction[k - 1] * (x - fit->centre) / fit->radius;
    divide_by_information(fit, direction);
    for (int b = 0; b < BMOD_LOCAL_BINS; b++) {
        double u = bin_offset(fit, b), sum = 0;
        for (int k = fit->n_terms - 1; k >= 0; k--) sum = sum * u + direction[k];
        influence[b] = kernel(u) * sum;
    }
}
