/* sema/questions/sites.h: the places where a checked model takes a density, a mass or a tail probability of
 * data.
 */
#ifndef BMOD_SEMA_QUESTIONS_SITES_H
#define BMOD_SEMA_QUESTIONS_SITES_H

#include "sema/questions/terms.h"

typedef enum { OF_DENSITY, OF_MASS, OF_LOWER_TAIL, OF_UPPER_TAIL } Measure;

typedef struct {
    Stmt *tilde; /* or NULL */
    Expr *call;  /* the right side of that, or else a call with the variate first */
    Variate variate;
    const Density *density; /* with the bounds of a truncation */
    Measure measure;
    bool is_users; /* the model defines the function */
} Site;

typedef LIST(Site) Sites;

typedef struct {
    Sites of_data; /* in any block, so also those of a log_lik */
    Sites of_parameters;
} ModelSites;

ModelSites sites_of_model(Arena *arena, const TypedModel *model, Flow *flow);
/* Those in the body of the model's own function that are about the site's variate. */
Sites sites_within(Arena *arena, const TypedModel *model, const Site *site);

/* Checks, where it would stand, an expression whose variables are those of the checked `neighbours`. */
bool check_beside(Arena *arena, TypedModel *model, Expr *expr, ExprList neighbours, BmodError *error);

#endif
