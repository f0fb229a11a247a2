/* A distribution's parameters from its quantiles. The equations are in log odds, which stay informative far
 * from the solution, and Powell's hybrid method starts from the best of many guesses. */
#include "analysis/dist/law.h"

#include <gsl/gsl_multiroots.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

enum { MOST_GUESSES = 4096, MOST_STARTS = 12, MOST_STEPS = 200 };

/* The residual of invalid arguments. */
static const double hopeless = 1e100;

typedef struct {
    DistFamily *family;
    const double *levels, *values;
} Goal;

static bool is_fraction(const char *domain) {
    return domain && (!strcmp(domain, "probability") || !strcmp(domain, "proper_fraction"));
}

static bool is_positive(const char *domain) {
    return domain && (!strcmp(domain, "positive") || !strcmp(domain, "nonnegative"));
}

static double constrained(const char *domain, double free) {
    return is_fraction(domain) ? 1 / (1 + exp(-free)) : is_positive(domain) ? exp(free) : free;
}

static double unconstrained(const char *domain, double value) {
    return is_fraction(domain) ? log(value / (1 - value)) : is_positive(domain) ? log(value) : value;
}

static int set_residuals(const gsl_vector *free, void *context, gsl_vector *residuals) {
    const Goal *goal = context;
    DistFamily *family = goal->family;
    for (int i = 0; i < family->unknowns.count; i++)
        family->unknown_values[i] =
            constrained(family->unknowns.items[i].domain, gsl_vector_get(free, (size_t)i));
    Arena *arena = arena_new();
    Law law;
    bool is_valid = law_settle(&law, family, arena);
    for (int i = 0; i < family->unknowns.count; i++) {
        double x = goal->values[i], level = goal->levels[i];
        double odds = is_valid ? law_log_tail(&law, x, false) - law_log_tail(&law, x, true) : NAN;
        gsl_vector_set(residuals, (size_t)i,
                       isfinite(odds) ? asinh(odds) - asinh(log(level / (1 - level))) : hopeless);
    }
    arena_free(arena);
    return GSL_SUCCESS;
}

/* Guesses for a shape, a location, a scale, a rate, and a bound. `number` spells one choice for each unknown.
 */
static bool set_guess(const Goal *goal, int number, gsl_vector *free) {
    const int count = goal->family->unknowns.count;
    double least = goal->values[0], most = least;
    for (int i = 1; i < count; i++) least = fmin(least, goal->values[i]), most = fmax(most, goal->values[i]);
    double gap = most > least ? most - least : fmax(fabs(least), 1e-3), middle = least / 2 + most / 2;
    const double choices[] = {1,       0.5,         5,         50,          middle,     gap,
                              1 / gap, log(middle), least / 2, least - gap, most + gap, 1 / middle};
    for (int i = 0; i < count; i++, number /= COUNT_OF(choices))
        gsl_vector_set(
            free, (size_t)i,
            unconstrained(goal->family->unknowns.items[i].domain, choices[number % COUNT_OF(choices)]));
    return number == 0;
}

static double misfit(const gsl_vector *residuals) {
    double sum = 0;
    for (size_t i = 0; i < residuals->size; i++) sum += fabs(gsl_vector_get(residuals, i));
    return sum;
}

/* On success the family's unknowns hold the solution. */
static bool solve_from(Goal *goal, gsl_multiroot_fsolver *solver, const gsl_vector *start) {
    gsl_multiroot_function function = {set_residuals, start->size, goal};
    gsl_multiroot_fsolver_set(solver, &function, start);
    for (int step = 0; step < MOST_STEPS && misfit(solver->f) > 1e-13; step++)
        if (gsl_multiroot_fsolver_iterate(solver)) break;
    set_residuals(solver->x, goal, solver->f);
    return misfit(solver->f) < 1e-9;
}

static bool differ(const double *a, const double *b, int count) {
    for (int i = 0; i < count; i++)
        if (fabs(a[i] - b[i]) > 1e-4 * (fabs(a[i]) + fabs(b[i])) + 1e-7) return true;
    return false;
}

bool match_quantiles(DistFamily *family, const double *levels, const double *values, const char **warning,
                     BmodError *error) {
    Goal goal = {family, levels, values};
    const size_t count = (size_t)family->unknowns.count;
    gsl_multiroot_fsolver *solver = gsl_multiroot_fsolver_alloc(gsl_multiroot_fsolver_hybrids, count);
    gsl_vector *guess = gsl_vector_alloc(count);
    double *misfits = ARENA_ARRAY(family->arena, double, MOST_GUESSES), *found = NULL;
    size_t n_guesses = 0, order[MOST_STARTS];
    for (; n_guesses < MOST_GUESSES && set_guess(&goal, (int)n_guesses, guess); n_guesses++) {
        set_residuals(guess, &goal, solver->f);
        misfits[n_guesses] = misfit(solver->f);
    }
    gsl_sort_smallest_index(order, MOST_STARTS, misfits, 1, n_guesses);
    *warning = NULL;
    for (int i = 0; i < MOST_STARTS && misfits[order[i]] < hopeless; i++) {
        set_guess(&goal, (int)order[i], guess);
        if (!solve_from(&goal, solver, guess)) continue;
        if (!found) found = arena_copy(family->arena, family->unknown_values, count, sizeof *found);
        if (differ(found, family->unknown_values, (int)count))
            *warning = "Other values of the unknowns give the same quantiles.";
    }
    if (found) memcpy(family->unknown_values, found, count * sizeof *found);
    gsl_vector_free(guess);
    gsl_multiroot_fsolver_free(solver);
    return found ||
           bmod_fail(error, "found no %s distribution with those quantiles", family->distribution->name);
}
