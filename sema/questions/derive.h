/* sema/questions/derive.h: programs written from a model's terms, each of which answers one question about
 * it.
 *
 * A derived program has the model's data, and its parameters free of all constraints. Its `generate` saves
 * nothing of note, but hands over the answer through the functions of stdlib/questions.bmod. These name a
 * value by a subject, which is one of the model's variables, and a key, which is the position from 1 of an
 * element of it, the first index fastest. While the program is told that it is laying out, it reads no
 * parameter, and only says which keys it will use. */
#ifndef BMOD_SEMA_QUESTIONS_DERIVE_H
#define BMOD_SEMA_QUESTIONS_DERIVE_H

#include "sema/questions/expectation.h"
#include "sema/sema.h"
#include "support/error.h"
#include "support/words.h"

typedef enum {
    DERIVE_TOTALS, /* by position: the log prior, the log likelihood, and the hierarchical part of the first
                    */
    DERIVE_POINTWISE,  /* by key, as are the next five */
    DERIVE_OUTCOMES,   /* on the data's own scale, if the transform on the left of `~` has an inverse */
    DERIVE_REPLICAS,   /* one draw of what the next is the mean of */
    DERIVE_MEANS,      /* of the left of `~` as written, unless that only renumbers ints, as y + 1 does */
    DERIVE_VARIANCES,  /* likewise */
    DERIVE_PRIOR_DRAW, /* of each element that is given as NaN */
    DERIVE_OBSERVED,   /* nothing but the layout */
    DERIVE_NORMALISER, /* by position: what each term needs added for the evidence */
    DERIVE_MARGINAL,   /* by position: the first wanted key's log prior density, and its bounds */
} DeriveKind;

static inline bool derive_predicts(DeriveKind kind) {
    return kind >= DERIVE_OUTCOMES && kind <= DERIVE_VARIANCES;
}

/* For where a conditional answer cannot be had. */
#define REFIT_REMEDY "Add the new rows to the fitted data, fit again, and predict with --missing"

typedef struct {
    DeriveKind kind;
    /* The parameters whose NaN elements are first drawn from their priors; under DERIVE_MARGINAL, the one
     * that is asked about. */
    BmodWords parameters;
    /* Those among them that are set to their prior's centre instead, and those that a mean or variance is
     * summed or integrated over. See hierarchy.h. */
    BmodWords centred, summed;
    /* Those among the last whose levels all have one prior, and so can take each node together. */
    BmodWords populations;
    /* Whether the caller runs the program at each node of the summed parameters, to weigh these by the
     * outcomes that are given. The answer is then that at one node, and may be a simulation or the points. */
    bool is_conditional;
    BmodWords given; /* the outcomes that new data give in every row, which predict others as they are */
    bool completes;  /* under DERIVE_REPLICAS: a censored row is drawn within its limits */
    /* The program saves each outcome's answer, by key, as a vector. That is quicker if all of it is wanted.
     */
    bool is_whole;
    Expectation expectation;
    /* A column of the short form. The answer is then the derivative as all its values rise together. */
    const char *slope_along;
} DeriveRequest;

typedef struct {
    const Variable *variable;
    const char *name;                 /* for people */
    const Distribution *distribution; /* NULL unless it is the library's */
    bool is_int;

    bool is_raw;              /* the values are the variable's own, not a function of them */
    Span span;                /* of its first term */
    const Expr *form;         /* what the values are, with 0 for the variable's element */
    bool gives_total;         /* its generator reads its sum, as that of a multinomial does */
    bool is_part_of_total;    /* which other data complete */
    bool is_evidence;         /* of a summed parameter, in a conditional answer */
    bool is_cause, has_cause; /* whether another outcome's simulation reads its own, and the reverse */
    VariableList parts;       /* the data variables that its values are made from, unless it is raw */
    VariableList flags;       /* those that say whether a row is censored */
    BmodWords
        copies; /* under DERIVE_OUTCOMES: the data variables that hold the same values, itself included */
} Subject;

typedef struct {
    TypedModel model;
    LIST(Subject) subjects;
    VariableList givens;  /* the data variables that a prediction reads and does not simulate */
    BmodWords relations;  /* the model's `estimable` values, by the number under which a layout names them */
    LIST(Span) positions; /* where the answer is by position: the statement behind each */
    /* Whether a random answer draws only what is wanted, so that parts of it need streams of their own. */
    bool skips_unwanted;
    bool has_whole_loop;      /* over the rows of a table, although it skips others */
    bool has_prior_on_itself; /* as x[t] ~ normal(x[t - 1], 1) */
    bool has_prior_on_outcome;
    const Span *dependent_prior; /* under DERIVE_MARGINAL: one that depends on the parameter, or NULL */

} Derived;

/* NULL on failure. The result shares the arena and the checker with `model`. */
Derived *derive(Arena *arena, TypedModel *model, DeriveRequest request, BmodError *error);

/* The names of the data variables on the left of a likelihood's `~`. */
BmodWords model_outcome_names(Arena *arena, TypedModel *model);

/* Of the vector that DeriveRequest.is_whole gives that subject. */
const char *whole_answer_name(Arena *arena, int subject);

/* The columns that the likelihoods' weights are made from. */
BmodWords model_weight_columns(Arena *arena, TypedModel *model);
/* Whether a likelihood is `weighted`. */
bool model_has_weights(Arena *arena, TypedModel *model);

/* For a block-form program whose data variables `changed` get other rows: fails if anything that it computes
 * from all their rows together would change too, or if a parameter has a value for each row. */
bool model_takes_new_rows(Arena *arena, TypedModel *model, BmodWords changed, BmodError *error);

#endif
