/* sema/questions/hierarchy.h: the parameters of a short-form model that have a value for each row or level,
 * and what their priors make of them. The block form has none. */
#ifndef BMOD_SEMA_QUESTIONS_HIERARCHY_H
#define BMOD_SEMA_QUESTIONS_HIERARCHY_H

#include "sema/sema.h"
#include "support/words.h"

typedef struct {
    const Variable *variable;
    bool is_by_row;
    /* The size of each factor that indexes it; for a declared container, each column of positions in it. */
    BmodWords factors;
    bool is_container;
    bool is_discrete;
    bool is_pooled;     /* its levels come from a population whose parameters are estimated */
    bool has_centre;    /* it can be among DeriveRequest.centred */
    bool is_summable;   /* and among DeriveRequest.summed */
    BmodWords outcomes; /* the data variables whose distributions depend on it */
    bool is_in_prior;   /* of another parameter */
    bool is_shared;     /* several outcomes depend on it, as on a true value that one of them measures */
} Varying;

typedef struct {
    LIST(Varying) parameters;
    BmodWords
        reduced; /* the sizes of the rows or levels over which the model's terms take a mean or the like */
} Hierarchy;

/* The model must keep its discrete parameters. */
Hierarchy hierarchy_of(Arena *arena, TypedModel *model);

#endif
