/* formula/draft.h: a model while it is being written: its paragraphs, and the names that it has taken. */
#ifndef BMOD_FORMULA_DRAFT_H
#define BMOD_FORMULA_DRAFT_H

#include "formula/design.h"
#include "formula/priors.h"
#include "formula/scales.h"

#define CENTRED_INTERCEPT "Intercept_centred"
/* `predict` gives no number for a row in which a derived value whose name starts so is 0. */
#define ESTIMABLE "estimable"

/* In the order of the file. */
typedef enum {
    PART_HEAD,
    PART_LIKELIHOOD,
    PART_LEVELS,
    PART_COLUMNS,
    PART_PRIORS,
    PART_GROUPS,
    PART_REPORTED,
    PART_ESTIMABLE,
    PART_COUNT,
} DraftPart;

typedef struct {
    Arena *arena;
    const Sample *sample;
    Priors *priors;
    References references;
    BmodWords warnings;

    BmodWords parts[PART_COUNT]; /* lines */
    BmodWords summands;          /* of the linear predictor */
    TextSet names;
    TextSet column_texts; /* the expressions that have a name */
    BmodWords column_names;
    TextSet group_effects, relations;

    Scales scales;
    bool has_own_spreads;
    const char *sigma; /* NULL if the family has none */
} Draft;

void draft_line(Draft *draft, DraftPart part, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Any text is safe in it. */
void draft_comment(Draft *draft, DraftPart part, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* A comment at the end of the last line. */
void draft_remark(Draft *draft, DraftPart part, const char *text);
/* `name = a + b + ...;`, a summand to a line. */
void draft_sum(Draft *draft, DraftPart part, const char *name, const char *sign, BmodWords summands);
const char *draft_text(const Draft *draft);

/* The wish, or the first free one of wish_2, wish_3... It is not yet in backquotes. */
const char *draft_name(Draft *draft, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The column under a name, which the file defines unless the data have it. */
const Value *draft_column(Draft *draft, const Predictor *predictor);

/* What a prior's scale takes from a column: its sd, or its root mean square where no intercept absorbs its
 * mean. */
const char *draft_spread(Draft *draft, const Design *design, const Predictor *predictor);

typedef struct {
    PriorTarget target;
    const char *prior;  /* the default */
    const char *bounds; /* such as "<lower=0>", or NULL */
    const char *start;  /* where chains start if not near 0, or NULL */
} DraftParameter;

/* Writes the chosen prior, or the default if that is NULL. False if it is of a kind that does not apply. */
bool draft_prior(Draft *draft, DraftPart part, DraftParameter parameter, const ChosenPrior *chosen);
/* The same after looking the parameter up. */
bool draft_parameter(Draft *draft, DraftPart part, DraftParameter parameter);
/* `name ~ prior;`, and a declaration if a column could be taken for the parameter. `name` is not in
 * backquotes. */
void draft_tilde(Draft *draft, DraftPart part, const char *name, const char *index, const char *prior);

/* A simplex, whose prior is uniform if `prior` is NULL. Returns its name as written. */
const char *draft_shares(Draft *draft, DraftPart part, const char *name, int count, const char *prior);

/* estimable.c */
void draft_estimable(Draft *draft, const Design *design);

/* groups.c */
bool draft_group(Draft *draft, const GroupTerm *term);

#endif
