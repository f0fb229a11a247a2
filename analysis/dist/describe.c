/* The modes and the highest-density interval of a law. */
#include "analysis/dist/law.h"
#include "analysis/dist/numerics.h"

#include <float.h>
#include <math.h>

enum { GRID_POINTS = 33 };

/* Log densities that are equal on paper differ by less. */
static const double rounding = 1e-11;

static void add_mode(Description *description, double x) {
    if (description->n_modes < COUNT_OF(description->modes)) description->modes[description->n_modes] = x;
    description->n_modes++;
}

static void describe_discrete(const Law *law, Description *description) {
    MassTable masses = law_mass_table(law);
    const BmodSorted *table = &masses.table;
    if (!table->count) return;
    set_discrete_moments(&masses, description);
    if (masses.is_coarse) return;
    double most = 0;
    for (int64_t i = 0; i < table->count; i++) most = fmax(most, table->masses[i]);
    for (int64_t i = 0; i < table->count; i++)
        if (table->masses[i] >= most * (1 - rounding)) add_mode(description, table->values[i]);
    description->is_flat = description->n_modes == table->count && table->count > 2;
    description->hdi_mass = bmod_narrowest_interval(*table, description->hdi_mass, description->hdi);
}

static double descent(double x, void *family) { return -family_slope(family, x); }

/* The best of some quantiles brackets the peak, and the sign of the slope finds it to the last digit. */
static void find_modes(const Law *law, Description *description) {
    double grid[GRID_POINTS], highest = -INFINITY, lowest = INFINITY;
    for (int i = 0; i < GRID_POINTS; i++) grid[i] = law_quantile(law, i / (GRID_POINTS - 1.0));
    int best = 0;
    for (int i = 1; i < GRID_POINTS - 1; i++) {
        double height = law_log_density(law, grid[i]);
        if (height > highest) highest = height, best = i;
        lowest = fmin(lowest, height);
    }
    description->is_flat = isfinite(law->upper - law->lower) && highest - lowest < rounding;
    if (!best || description->is_flat) return;
    double low = isinf(grid[best - 1]) ? law_tail_point(law, 1e-30, false) : grid[best - 1];
    double high = isinf(grid[best + 1]) ? law_tail_point(law, 1e-30, true) : grid[best + 1];
    double peak = low <= high ? first_reaching_zero(descent, law->family, low, high) : NAN;
    if (fabs(peak) < 1e-15 * (high - low) && law_log_density(law, 0) >= law_log_density(law, peak)) peak = 0;

    double at_lower = law_log_density(law, law->lower), at_upper = law_log_density(law, law->upper);
    double top = fmax(fmax(at_lower, at_upper), fmax(highest, law_log_density(law, peak))) - rounding;
    if (at_lower >= top) add_mode(description, law->lower);
    if (at_upper >= top) add_mode(description, law->upper);
    if (!description->n_modes && law_log_density(law, peak) >= top)
        add_mode(description, fabs(peak) < DBL_MIN ? 0 : peak);
}

typedef struct {
    const Law *law;
    double outside; /* the mass that the interval leaves out */
} Sliding;

static void interval_after(const Sliding *sliding, double below, double ends[2]) {
    ends[0] = law_quantile(sliding->law, below);
    ends[1] = law_tail_point(sliding->law, sliding->outside - below, true);
}

/* Zero where the density is the same at both ends. An end that is too far out to find has none. */
static double imbalance(double below, void *context) {
    const Sliding *sliding = context;
    double ends[2];
    interval_after(sliding, below, ends);
    if (isnan(ends[0]) != isnan(ends[1])) return isnan(ends[0]) ? -1 : 1;
    double left = law_log_density(sliding->law, ends[0]), right = law_log_density(sliding->law, ends[1]);
    return left == right ? 0 : left - right;
}

static void find_hdi(const Law *law, Description *description) {
    Sliding sliding = {law, 1 - description->hdi_mass};
    double *hdi = description->hdi;
    interval_after(&sliding,
                   description->is_flat ? sliding.outside / 2
                                        : first_reaching_zero(imbalance, &sliding, 0, sliding.outside),
                   hdi);
    for (int side = 0; side < 2 && !description->is_flat; side++) {
        double ends[2];
        interval_after(&sliding, side * sliding.outside, ends);
        bool is_at_a_mode = description->n_modes && description->modes[0] == ends[side];
        if (ends[1] - ends[0] < (hdi[1] - hdi[0]) * (is_at_a_mode ? 1 + rounding : 1 - rounding))
            hdi[0] = ends[0], hdi[1] = ends[1];
    }
}

Description law_describe(const Law *law, double hdi_mass) {
    Description description = {
        .moments = {NAN, NAN, NAN, NAN}, .modes = {NAN, NAN}, .hdi = {NAN, NAN}, .hdi_mass = hdi_mass};
    if (law_has_masses(law)) {
        describe_discrete(law, &description);
    } else {
        set_continuous_moments(law, &description);
        find_modes(law, &description);
        find_hdi(law, &description);
    }
    return description;
}
