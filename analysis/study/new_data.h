/* analysis/study/new_data.h: the data of a prediction. All that new files do not give, and every reduction
 * and level, is taken from the fit. Rows whose outcome is missing are kept, with a stand-in for it. */
#ifndef BMOD_ANALYSIS_STUDY_NEW_DATA_H
#define BMOD_ANALYSIS_STUDY_NEW_DATA_H

#include "analysis/study/grid.h"

/* These two are NULL on failure. The second has the fitted rows alone, as `model` lays them out. */
BmodData *new_data_load(Study *study, TypedModel *model, const NewData *request, BmodError *error);
BmodData *new_data_relaid(Study *study, const TypedModel *model, BmodError *error);

bool new_data_is_short(const BmodData *data);
/* Whether a data variable's values come from new files or settings, and not from the fit. */
bool new_data_gives(const BmodData *data, const char *variable);
/* Whether the size of that name counts rows or levels that the fit did not have. */
bool new_data_extends(const BmodData *data, const char *size);
/* If so, gives the position from 0 that each of them had in the fit, or -1. */
bool new_data_positions(const BmodData *data, const char *size, int64_t *positions, int64_t count);

#endif
