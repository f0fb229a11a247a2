/* runtime/fit/fit.h: a fit, whether it was made in memory or read from files, and whether its draws were
 * sampled or are an exact table. Once made it never changes, so threads may share it. */
#ifndef BMOD_RUNTIME_FIT_FIT_H
#define BMOD_RUNTIME_FIT_FIT_H

#include "runtime/data/options.h"
#include "runtime/fit/draws.h"

typedef struct BmodFit {
    Arena *arena; /* that of the draws */
    const char *name;
    BmodDraws *draws;
    json_t *manifest; /* fit.json; NULL for bare draws, which have no model or data */

    /* Its model and data are in this directory, or else in the two texts. A refit may have neither. */
    const char *home;
    const char *model_text, *data_text;

    /* Only where this process made it. */
    struct BmodChainOutcome *outcomes;
    BmodWords warnings; /* of what the draws do not show */
} BmodFit;

/* It takes over the draws. */
BmodFit *bmod_fit_new(const char *name, BmodDraws *draws);
/* One directory gives a whole fit. Files, or several paths, are pooled as bare draws. NULL on failure. */
BmodFit *bmod_fit_read(const BmodWords *paths, BmodError *error);
/* The same for a directory, but with no draws. */
BmodFit *bmod_fit_read_inputs(const char *path, BmodError *error);
void bmod_fit_free(BmodFit *fit);

/* The same draws, but what is computed from them goes in `arena`. The fit must outlive that. */
BmodDraws *bmod_fit_view(Arena *arena, const BmodFit *fit);
/* Where its data are read from. */
BmodDataOptions bmod_fit_data(Arena *arena, const BmodFit *fit);

#endif
