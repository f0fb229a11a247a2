/* sema/questions/terms.h: all that a checked model adds to its target, each as prior or likelihood. */
#ifndef BMOD_SEMA_QUESTIONS_TERMS_H
#define BMOD_SEMA_QUESTIONS_TERMS_H

#include "ast/names.h"
#include "sema/clauses.h"
#include "sema/questions/variate.h"
#include "support/error.h"

typedef enum {
    TERM_PRIOR,      /* its variates involve only parameters and constants */
    TERM_LIKELIHOOD, /* its variates are data */
    TERM_CONSTANT,   /* neither, and it depends on no parameter */
    TERM_UNKNOWN,
} TermRole;

/* A term that is one call with a variate. */
typedef struct Density {
    const char *function;             /* normal_lpdf */
    const char *name;                 /* normal */
    Suffix suffix;                    /* SUFFIX_LPDF for a mass too */
    const Function *checked;          /* the overload that the model calls */
    const Distribution *distribution; /* NULL unless it is one of the library's */
    ExprList args;                    /* after the variate */
    Expr *lower, *upper;              /* of a truncation */
    Clauses clauses;                  /* of a `~`, which then has one item */
    bool is_sequence;                 /* the variate holds independent items */
    uint32_t per_item;                /* a bit for each argument that has a value for each of them */
    bool has_scalar_items;
    bool needs_total; /* of counts, whose generator must be told their sum */
    /* Of one outcome in a list: the density of the whole, and its position there from 0. See margins.c. */
    const struct Density *joint;
    int position;
} Density;

typedef struct {
    const Stmt *stmt; /* one statement may hold several terms, which are then consecutive */
    TermRole role;
    Expr *value;      /* NULL for a `~` */
    Density *density; /* or NULL */
    /* Those that mean something where the statement stands, with a density's own first. */
    LIST(Variate) variates;
    bool has_other_variates;
    VariableList outcomes; /* the anchors of all of a likelihood's variates */
    ExprList inputs;       /* all that a density reads besides its variate; else the value */
    ExprList controls;     /* the conditions and loop bounds around it */
    bool is_implicit; /* stands for a flat prior on a bounded set, and is no part of the model's target */
} Term;

typedef struct {
    Flow *flow;
    StmtList body; /* the transformed parameters, the model block and the implicit priors */
    LIST(Term) terms;
    VariableList outcomes;     /* those of all the terms */
    VariableList accumulators; /* as lprior in `lprior += ...; target += lprior;` */
} Terms;

Terms *terms_find(Arena *arena, TypedModel *model);

/* The terms of a statement are [*first, the result). */
const Term *terms_of(const Terms *terms, const Stmt *stmt, const Term **first);

/* Fails with the line of the first term that is neither prior nor likelihood. */
bool terms_check_known(const Terms *terms, BmodError *error);

/* refusal.c. Always false. The message begins with the statement's line and text. */
bool refuse_at(Span span, BmodError *error, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* density.c. NULL unless it is a call with a variate. */
Density *density_of(Arena *arena, const TypedModel *model, const Expr *call, Expr *variate);
/* The name of a function that takes an item, the arguments and the bounds wanted, and gives the truncated log
 * density. NULL if there is no CDF to make it from. */
const char *density_truncated(Arena *arena, TypedModel *model, const Density *density, bool has_lower,
                              bool has_upper);

/* Whether a value, given as an unchecked expression, is one to which the density gives a probability, as that
 * of a hurdle does to 0. NULL if it has none. */
Expr *density_is_atom(Arena *arena, const TypedModel *model, const Density *density, Expr *value);

/* margins.c. None unless the left side lists single data, as [y1[n], y2[n]]' does. */
ExprList listed_outcomes(const Stmt *tilde);
/* NULL unless bmod knows it. Its arguments are unchecked. */
Density *density_of_margin(Arena *arena, TypedModel *model, const Density *joint, int position);

/* flat_prior.c. An unchecked `~` that is uniform on the variable's values, or NULL. */
Stmt *flat_prior(Arena *arena, const Variable *variable);

/* accumulators.c */
VariableList find_accumulators(Arena *arena, StmtList body);
typedef struct {
    Expr *expr;
    bool is_negated;
} Addend;
typedef LIST(Addend) Addends;
Addends addends_of(Arena *arena, Expr *sum);

#endif
