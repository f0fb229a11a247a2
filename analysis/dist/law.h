/* analysis/dist/law.h: a family with its unknowns fixed and its truncation applied, and all that can be asked
 * of it. A result is NaN where it cannot be computed reliably. */
#ifndef BMOD_ANALYSIS_DIST_LAW_H
#define BMOD_ANALYSIS_DIST_LAW_H

#include "analysis/dist/family.h"
#include "runtime/diagnostics/shape.h"

/* A point of the support, with the integrals of the density on its two sides. */
typedef struct {
    double x, below, above;
} Knot;

typedef struct {
    DistFamily *family;
    double support[2];   /* before truncation */
    double lower, upper; /* after it */
    double log_total;    /* of the family's density between those */
    LIST(Knot) knots;    /* of a continuous family that has no CDF */
    BmodSorted listed;   /* the possible values of a listed family, with their masses */
} Law;

static inline bool law_has_masses(const Law *law) {
    return law->family->is_discrete || law->family->is_listed;
}

/* False, with the reason in the family's error, if the arguments or the truncation are invalid. */
bool law_settle(Law *law, DistFamily *family, Arena *arena);
/* The same, with the reason in `diags`. */
bool law_open(Law *law, DistFamily *family, Diags *diags);

/* These take any x. For a discrete law the density is the mass, and an interval includes its ends. */
double law_log_density(const Law *law, double x);
double law_log_between(const Law *law, double low, double high);
/* Of X <= x, or of X > x. Neither is computed from the other. */
double law_log_tail(const Law *law, double x, bool is_upper);

/* The least x with at least that much mass at or below it, or with at most that much above it. */
double law_tail_point(const Law *law, double mass, bool is_upper);
double law_quantile(const Law *law, double level);

double law_draw(const Law *law);

typedef enum { MOMENT_MEAN, MOMENT_VARIANCE, MOMENT_SKEWNESS, MOMENT_EXCESS_KURTOSIS, N_MOMENTS } Moment;

typedef struct {
    double moments[N_MOMENTS]; /* may be infinite */
    bool is_undefined[N_MOMENTS];
    int n_modes; /* only the first two are kept */
    double modes[2];
    bool is_flat;
    double hdi[2], hdi_mass; /* a discrete law's interval holds more than was asked */
} Description;

Description law_describe(const Law *law, double hdi_mass);

/* The steps of that. A discrete law's masses are listed until the rest is negligible or follows a power. */
typedef struct {
    BmodSorted table; /* empty if they reach past the largest int */
    bool is_coarse;   /* each entry stands for a block of values around it */
    double index;     /* P(X > x) falls as x to minus this power beyond the table; infinite if nothing does */
} MassTable;

MassTable law_mass_table(const Law *law);
void set_discrete_moments(const MassTable *masses, Description *description);
void set_continuous_moments(const Law *law, Description *description);

/* Sets the unknowns so that P(X <= values[i]) is levels[i], with one pair for each. There is a warning if
 * other values do as well. */
bool match_quantiles(DistFamily *family, const double *levels, const double *values, const char **warning,
                     BmodError *error);

#endif
