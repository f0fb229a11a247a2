#include "runtime/diagnostics/shape.h"

#include "runtime/diagnostics/local_fit.h"

#include <math.h>

enum { LEAST_DRAWS_FOR_A_MODE = 40, MOST_NARROWINGS = 10, CUBIC_TERMS = 4 };

/* Sums of masses that are equal on paper differ by less than this share. */
static const double rounding = 1e-12;

double bmod_quantile(BmodSorted sorted, double level) {
    if (sorted.masses) {
        int64_t i = 0;
        for (double below = sorted.masses[0]; i + 1 < sorted.count && below < level * (1 - rounding);)
            below += sorted.masses[++i];
        return sorted.values[level < 1 ? i : sorted.count - 1];
    }
    double position = 1 + (double)(sorted.count - 1) * level, weight = position - floor(position);
    const double *below = &sorted.values[(int64_t)position - 1];
    return weight == 0 || below[1] == below[0] ? below[0] : (1 - weight) * below[0] + weight * below[1];
}

static double narrowest_of_table(BmodSorted table, double mass, double ends[2]) {
    double held = 0, best_held = NAN, least = INFINITY;
    ends[0] = ends[1] = NAN;
    for (int64_t first = 0, end = 0; first < table.count; held -= table.masses[first++]) {
        while (end < table.count && (end <= first || held < mass * (1 - rounding)))
            held += table.masses[end++];
        if (held < mass * (1 - rounding)) break;
        double width = table.values[end - 1] - table.values[first];
        if (width > least * (1 + 1e-9) || (width >= least * (1 - 1e-9) && held <= best_held + rounding))
            continue;
        least = width, best_held = held;
        ends[0] = table.values[first], ends[1] = table.values[end - 1];
    }
    return best_held;
}

double bmod_narrowest_interval(BmodSorted sorted, double mass, double ends[2]) {
    if (sorted.masses) return narrowest_of_table(sorted, mass, ends);
    const double *x = sorted.values;
    int64_t gap = (int64_t)((double)sorted.count * mass), best = 0;
    double least = INFINITY;
    for (int64_t i = 0; i + gap < sorted.count; i++)
        if (x[i + gap] - x[i] < least) least = x[i + gap] - x[i], best = i;
    ends[0] = x[best];
    ends[1] = x[best + gap];
    return (double)(gap + 1) / (double)sorted.count;
}

/* The least of the most probable values, and in `most` its mass or its number of draws. */
static double commonest(BmodSorted sorted, double *most) {
    double value = NAN;
    *most = 0;
    for (int64_t first = 0, end = 1; first < sorted.count; first = end++) {
        while (end < sorted.count && sorted.values[end] == sorted.values[first]) end++;
        double weight = sorted.masses ? sorted.masses[first] : (double)(end - first);
        if (weight > *most * (1 + rounding)) *most = weight, value = sorted.values[first];
    }
    return value;
}

bool bmod_looks_discrete(BmodSorted sorted) {
    int64_t n_whole = 0, n_repeats = 0;
    while (n_whole < sorted.count && fabs(sorted.values[n_whole]) < 0x1p52 &&
           sorted.values[n_whole] == floor(sorted.values[n_whole]))
        n_whole++;
    if (sorted.masses || n_whole == sorted.count) return true;
    for (int64_t i = 1; i < sorted.count; i++) n_repeats += sorted.values[i] == sorted.values[i - 1];
    /* A sampler repeats a draw now and then, but not nine in ten, nor one of them a twentieth of the time. */
    if (20 * n_repeats < sorted.count) return false;
    double most = 0;
    commonest(sorted, &most);
    return 10 * n_repeats >= 9 * sorted.count || (most >= 10 && 20 * most >= (double)sorted.count);
}

/* Among the window's ends and the cubic's one local maximum. */
static double highest_point(const BmodLocalFit *fit) {
    const double *c = fit->coefficients;
    double turn = fit->centre + fit->radius * c[1] / (sqrt(c[2] * c[2] - 3 * c[1] * c[3]) - c[2]);
    bool is_falling = bmod_local_polynomial(fit, fit->low) > bmod_local_polynomial(fit, fit->high);
    double end = is_falling ? fit->low : fit->high;
    bool is_inside = turn > fit->low && turn < fit->high;
    return is_inside && bmod_local_polynomial(fit, turn) > bmod_local_polynomial(fit, end) ? turn : end;
}

/* By how many standard errors the log density at `peak` exceeds that at `edge`. */
static double rise_from(const BmodLocalFit *fit, double edge, double peak) {
    double at_edge[BMOD_LOCAL_BINS], at_peak[BMOD_LOCAL_BINS], variance = 0;
    bmod_local_influence(fit, edge, at_edge);
    bmod_local_influence(fit, peak, at_peak);
    for (int b = 0; b < BMOD_LOCAL_BINS; b++)
        variance += fit->counts[b] * (at_peak[b] - at_edge[b]) * (at_peak[b] - at_edge[b]);
    return (bmod_local_polynomial(fit, peak) - bmod_local_polynomial(fit, edge)) / sqrt(variance);
}

/* A peak with this share of the draws is found even if a lower one holds more. Its density is then known to
 * about 1 / sqrt(draws in it), and must be the higher by this many such errors. */
static const double least_peak_share = 0.05, errors_to_be_higher = 4;

/* Where the densest quarter of the draws lies or, away from that, a higher and narrower peak. Returns the
 * scale of that peak: for a normal, the densest quarter is 0.637 sd wide. */
static double find_peak(BmodSorted draws, double *centre) {
    double wide[2], narrow[2];
    const double wide_share = bmod_narrowest_interval(draws, 0.25, wide);
    const double narrow_share = bmod_narrowest_interval(draws, least_peak_share, narrow);
    const double ratio = narrow_share / wide_share * (wide[1] - wide[0]) / (narrow[1] - narrow[0]);
    const bool is_apart = narrow[0] > wide[1] || narrow[1] < wide[0];
    const bool is_higher = log(ratio) > errors_to_be_higher / sqrt(narrow_share * (double)draws.count);
    const double *ends = is_apart && is_higher ? narrow : wide;
    *centre = ends[0] / 2 + ends[1] / 2;
    return (ends[1] - ends[0]) / 0.637;
}

/* Fits a cubic to the log density around the peak. The window narrows until the cubic fits. */
static double density_peak(BmodSorted draws) {
    const double least = draws.values[0], most = draws.values[draws.count - 1];
    double peak = NAN;
    double radius = 2.2 * find_peak(draws, &peak) * pow((double)draws.count / 4000, -1.0 / 9);
    for (int i = 0; i <= MOST_NARROWINGS; i++, radius *= 0.75) {
        BmodLocalFit fit = bmod_local_window(draws.values, draws.count, peak, radius, least, most);
        if (!bmod_local_fit(&fit, CUBIC_TERMS)) continue;
        if (bmod_local_misfit(&fit) > 2.5 && i < MOST_NARROWINGS) continue;
        peak = highest_point(&fit);
        double edge = peak - least < most - peak ? least : most;
        bool reaches_edge = edge >= fit.low && edge <= fit.high;
        return reaches_edge && !(rise_from(&fit, edge, peak) > 2.5) ? edge : peak;
    }
    return peak;
}

double bmod_mode(BmodSorted sorted) {
    double most = 0;
    if (sorted.values[0] == sorted.values[sorted.count - 1]) return sorted.values[0];
    if (bmod_looks_discrete(sorted)) return commonest(sorted, &most);
    return sorted.count < LEAST_DRAWS_FOR_A_MODE ? NAN : density_peak(sorted);
}

/* The step of a lattice that the values lie on, if they are discrete and it seems that they do; else 0. */
static double lattice_step(BmodSorted sorted, double low, double high) {
    double step = high - low;
    if (!bmod_looks_discrete(sorted)) return 0;
    for (int64_t i = 1; i < sorted.count; i++)
        if (sorted.values[i] > sorted.values[i - 1])
            step = fmin(step, sorted.values[i] - sorted.values[i - 1]);
    return step;
}

void bmod_histogram(BmodSorted sorted, uint8_t heights[BMOD_HISTOGRAM_BINS]) {
    double low = bmod_quantile(sorted, 0.005), high = bmod_quantile(sorted, 0.995);
    if (!(low < high && isfinite(high - low))) return;
    /* Each bin takes equally many points of a lattice, or the picture would be a comb. */
    double step = lattice_step(sorted, low, high), width = (high - low) / BMOD_HISTOGRAM_BINS;
    if (step > 0) width = step * ceil(((high - low) / step + 1) / BMOD_HISTOGRAM_BINS - 1e-6);
    double masses[BMOD_HISTOGRAM_BINS] = {0}, most = 0;
    int64_t first = bmod_count_below(sorted.values, sorted.count, low - step / 2);
    for (int b = 0; b < BMOD_HISTOGRAM_BINS; b++) {
        int64_t end = bmod_count_below(sorted.values, sorted.count, low - step / 2 + (b + 1) * width);
        if (!sorted.masses) masses[b] = (double)(end - first);
        for (int64_t i = first; sorted.masses && i < end; i++) masses[b] += sorted.masses[i];
        most = fmax(most, masses[b]);
        first = end;
    }
    for (int b = 0; b < BMOD_HISTOGRAM_BINS && most > 0; b++)
        heights[b] = (uint8_t)(masses[b] > 0 ? fmax(1, round(BMOD_HISTOGRAM_TOP * masses[b] / most)) : 0);
}
