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
    PART_PREDICTORS,
    PART_LEVELS,
    PART_COLUMNS,
    PART_PRIORS,
    PART_SPECIALS,
    PART_GROUPS,
    PART_REPORTED,
    PART_ESTIMABLE,
    PART_HIDDEN,
    PART_COUNT,
} DraftPart;

typedef struct GroupDesign GroupDesign; /* see groups.h */

typedef struct {
    Arena *arena;
    const Sample *sample; /* of the equation in hand */
    Priors *priors;
    References references;
    BmodWords warnings, notes, possible_codes;

    BmodWords parts[PART_COUNT]; /* lines */
    TextSet names;
    TextSet column_texts; /* the expressions that have a name */
    BmodWords column_names;
    TextSet group_effects, relations;
    LIST(GroupDesign *) shared_groups; /* those with an ID, whose priors are written last */
    LIST(StandIn) true_values;         /* of the columns that are measured with error */
    BmodWords hidden;
    bool has_own_spreads;
} Draft;

void draft_line(Draft *draft, DraftPart part, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Any text is safe in it. */
void draft_comment(Draft *draft, DraftPart part, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* A comment at the end of the last line. */
void draft_remark(Draft *draft, DraftPart part, const char *text);
/* `name = a + b + ...;`, a summand to a line. */
void draft_sum(Draft *draft, DraftPart part, const char *name, const char *sign, BmodWords summands);
/* Keeps a name out of summaries. It takes and returns the name as written. */
const char *draft_hide(Draft *draft, const char *written);
/* A blank line, unless the part is empty. */
void draft_paragraph(Draft *draft, DraftPart part);
const char *draft_text(Draft *draft);

/* The wish, or the first free one of wish_2, wish_3... It is not yet in backquotes. */
const char *draft_name(Draft *draft, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The same as it is written. */
#define DRAFT_WRITTEN(draft, ...) written_name((draft)->arena, draft_name(draft, __VA_ARGS__))
/* The column under a name, which the file defines unless the data have it. */
const Value *draft_column(Draft *draft, const Predictor *predictor);

/* What a prior's scale takes from a column: its sd, or its root mean square where no intercept absorbs its
 * mean. */
const char *draft_spread(Draft *draft, const Design *design, const Predictor *predictor);

typedef struct {
    PriorTarget target;
    const char *prior;  /* the default */
    const char *bounds; /* such as "<lower=0>", or NULL */
    const char *start;  /* where chains start if not near 0, such as "<offset=5>", or NULL */
} DraftParameter;

/* Writes the chosen prior, or the default if that is NULL. False if it is of a kind that does not apply. */
bool draft_prior(Draft *draft, DraftPart part, DraftParameter parameter, const ChosenPrior *chosen);
/* The same after looking the parameter up. */
bool draft_parameter(Draft *draft, DraftPart part, DraftParameter parameter);
/* `name ~ prior;`, and a declaration if a column could be taken for the parameter. `name` is not in
 * backquotes. */
void draft_tilde(Draft *draft, DraftPart part, const char *name, const char *index, const char *prior);

/* A parameter above 0, under the first free name. Returns that as written, or NULL. */
const char *draft_scale(Draft *draft, DraftPart part, PriorTarget target, const char *prior);

/* The same for a simplex, whose default prior is uniform. */
const char *draft_simplex(Draft *draft, DraftPart part, PriorTarget target, int count);
/* A simplex, whose prior is uniform if `prior` is NULL. Returns its name as written. */
const char *draft_shares(Draft *draft, DraftPart part, const char *name, int count, const char *prior);

/* The Cholesky factor of a correlation matrix. Returns its name as written, or NULL. */
const char *draft_lkj(Draft *draft, DraftPart part, const char *name, int count, const ChosenPrior *chosen);

/* estimable.c */
void draft_estimable(Draft *draft, const Design *design);

#endif
