/* analysis/dist/family.h: one of the library's univariate distributions as a user wrote it, such as
 * `student_t(3, mu, 1 / 2) T[0, ]`, compiled from the library's own definition. Names in it are unknowns. */
#ifndef BMOD_ANALYSIS_DIST_FAMILY_H
#define BMOD_ANALYSIS_DIST_FAMILY_H

#include "analysis/snippet.h"

typedef LIST(const Distribution *) DistributionList;

DistributionList univariate_distributions(Arena *arena);

typedef struct {
    const char *name;
    const char *domain; /* of an argument that it makes up alone, or NULL */
    Span span;
} Unknown;

typedef struct {
    Arena *arena;
    const Distribution *distribution;
    const Stmt *written; /* as a `~` statement */
    bool is_discrete;    /* on whole numbers */
    bool is_listed;      /* on the reals that its first argument lists */
    bool has_tails, has_generator;
    LIST(Unknown) unknowns;
    double *unknown_values; /* the caller sets these */
    Snippet snippet;
    BmodError error; /* of the latest failure */
} DistFamily;

/* A bare name such as `beta` has all its parameters unknown. NULL if an error was added to `diags`. */
DistFamily *family_open(Diags *diags, const char *text, uint64_t seed);
void family_close(DistFamily *family);

/* All ignore the truncation. The first three take an x within the support, whole if the family is discrete.
 */
typedef enum {
    FAMILY_LOG_DENSITY,
    FAMILY_LOG_BELOW, /* P(X <= x) */
    FAMILY_LOG_ABOVE, /* P(X > x) */
    FAMILY_DRAW,
    FAMILY_SUPPORT_LOWER,
    FAMILY_SUPPORT_UPPER,
    FAMILY_CUT_LOWER, /* of the truncation */
    FAMILY_CUT_UPPER,
    FAMILY_LIST_SIZE,
    FAMILY_LIST_ITEM, /* at position x, from 1 */
    FAMILY_ARGUMENT,  /* add the argument's position; NaN for a container */
} FamilyPart;

/* NaN on failure. */
double family_evaluate(DistFamily *family, int part, double x);
/* The derivative of a continuous log density. */
double family_slope(DistFamily *family, double x);

#endif
