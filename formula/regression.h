/* formula/regression.h: one outcome while it is being written, with its family's parameters and its linear
 * predictors. */
#ifndef BMOD_FORMULA_REGRESSION_H
#define BMOD_FORMULA_REGRESSION_H

#include "formula/linear.h"

/* What stands for $name in a family's distribution. */
typedef struct {
    const char *name, *text;
} Placeholder;

typedef struct {
    Draft *draft;
    Sample sample;
    const char *stem; /* that tells its names from other outcomes'; "" if there is no other */
    bool predicts;    /* another outcome */
    Response response;
    Scales scales;
    LIST(Placeholder) placeholders;
    const char *variate;              /* the left of its '~' */
    const char *truncation, *clauses; /* what follows the distribution, or "" */
    const char *known_sd;             /* from se(), or NULL */
    bool has_sigma;                   /* beside that */
} Regression;

/* The family and the link may be NULL, and give way to the equation's own. */
bool regression_read(Regression *it, const Family *family, const Link *link);
bool regression_write_parameters(Regression *it);
void regression_write_likelihood(Regression *it);

void regression_fill_in(Regression *it, const char *name, const char *text);
/* With each $name replaced. */
const char *regression_filled(const Regression *it, const char *pattern);
/* `stem`, and the outcome's if it has one. */
const char *regression_stem(const Regression *it, const char *stem);

/* additions.c: what follows the outcome and a '|'. */
bool regression_read_additions(Regression *it);

/* baseline.c */
bool regression_write_baseline(Regression *it);

/* curves.c: the right side of nl = TRUE, under that name. */
bool regression_write_curve(Regression *it, const char *name);

#endif
