/* formula/formula.h: the text of a formula, with its data, to the text of a model. */
#ifndef BMOD_FORMULA_FORMULA_H
#define BMOD_FORMULA_FORMULA_H

#include "formula/model.h"

/* Adds the words of --prior-for and --reference to choices that have their family, link and arena. */
bool formula_read_choices(Arena *arena, BmodWords priors, BmodWords references, ModelChoices *choices,
                          BmodError *error);

/* Faults in the text also go to `diags`, whose arena holds the result. The model has its warnings even if
 * this fails. The data are read more than once. */
bool formula_to_model(Diags *diags, const char *text, const BmodDataOptions *data, ModelChoices *choices,
                      WrittenModel *model, BmodError *error);

#endif
