/* formula/model.h: a regression formula and its data to the text of a short-form model.
 *
 * syntax.h, equations.h and terms.h read the formula. sample.h finds its columns and rows, values.h and
 * factors.h translate its variables, and design.h and family.h make the two sides of a regression from them.
 * regression.h writes one outcome, and linear.h each of its linear predictors, into a draft.h. The data
 * decide levels and reveal faults; all fitting is left to the written model. */
#ifndef BMOD_FORMULA_MODEL_H
#define BMOD_FORMULA_MODEL_H

#include "formula/design.h"
#include "formula/family.h"
#include "formula/priors.h"

typedef struct {
    const Family *family; /* NULL for the default; so is the next */
    const Link *link;
    Priors priors;
    References references;
} ModelChoices;

typedef struct {
    const char *text;
    const char *stem; /* for the file's name */
    BmodWords warnings, notes;
} WrittenModel;

/* The text belongs to the sample's arena. */
bool formula_write_model(const Sample *sample, ModelChoices *choices, WrittenModel *model);

#endif
