/* formula/linear.h: one linear predictor while it is being written: that of an outcome's mean, of one of its
 * categories, of a parameter such as sigma, or of a parameter of a curve. */
#ifndef BMOD_FORMULA_LINEAR_H
#define BMOD_FORMULA_LINEAR_H

#include "formula/calls.h"
#include "formula/draft.h"

/* In sds of the outcome, or units of the link, as in rstanarm. */
#define PRIOR_WIDTH "2.5"

typedef struct {
    Draft *draft;
    const Sample *sample;
    const RightSide *side;
    const char *stem;         /* that tells its names from other predictors', as "sigma" does; or "" */
    const Response *response; /* NULL unless it is for the outcome's mean or a category */

    /* Set by linear_read. */
    const char *prefix; /* the stem and '_' */
    Design design;
    const Value *offset; /* or NULL */

    /* Set by the caller before linear_write. */
    Scales scales;
    const char *sigma; /* the sd of the outcome about it, if that is one number; else NULL */
    const char *start; /* for its intercept, as in DraftParameter */
    bool is_of_curve;

    const char *name;      /* of its value, as written; ar() changes it */
    const char *cutpoints; /* as written, if it has them */
    bool is_centred;
    BmodWords summands;
    BmodWords shifts;             /* the centred intercept, then b * mean(x) for each column */
    const Node *autoregression;   /* or NULL */
    const ChosenPrior *horseshoe; /* or NULL */
    BmodWords shrunk;             /* the names of the coefficients that have it */
} Linear;

bool linear_read(Linear *it);
bool linear_write(Linear *it, const char *name);

void linear_add(Linear *it, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* For --prior-for: a class such as "sd" for the mean, and "sd_sigma" for another parameter. */
const char *linear_class(const Linear *it, const char *class);
/* The sd of the prior of a term that is about 1 in size. */
const char *linear_width(const Linear *it);

/* cutpoints.c. Returns the name that it defines, or NULL. */
const char *linear_write_cutpoints(Linear *it, const char *reported);

/* groups.c */
bool linear_add_group(Linear *linear, const GroupTerm *term);

/* horseshoe.c */
bool linear_write_horseshoe(Linear *it);

/* latent.c: gives a column that has mo(), me() or mi() its parameters and its text. */
bool linear_write_latent(Linear *it, Predictor *predictor);

/* Writes that the column is a normal measure of a parameter for each row. Returns that, or NULL. */
const char *draft_true_value(Draft *draft, const char *wish, const Node *column, const Value *measured,
                             const Node *error_sd);

/* smooths.c: s() and t2(). The straight parts are columns of the design. */
bool smooth_list_lines(const Linear *it, const Node *node, Predictors *lines);
bool linear_add_smooth(Linear *it, const Node *node);
/* "sxz" for s(x, z, k = 5) */
const char *special_stem(const FormulaCall *call);

/* processes.c */
bool linear_add_process(Linear *it, const Node *node);

/* neighbours.c: terms that tie a row to those near it in space or time. */
bool linear_add_car(Linear *it, const Node *node);
bool linear_write_autoregression(Linear *it);

#endif
