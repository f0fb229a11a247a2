/* runtime/fit/formats.h: the reader of each format of draws. runtime/fit/read.h chooses among them. */
#ifndef BMOD_RUNTIME_FIT_FORMATS_H
#define BMOD_RUNTIME_FIT_FORMATS_H

#include "runtime/fit/read.h"

/* Where a reader keeps draws that are too many for memory. */
const char *bmod_spill_directory(void);

/* The first file sets the columns of `draws`; later ones must have the same. */
bool bmod_agree_on_columns(BmodDraws *draws, const BmodWords *names, bool dotted, const char *path,
                           BmodError *error);

/* Marks the draws as incomplete, and adds a sentence of `path` and `fault` to their `gap`. */
void bmod_note_gap(BmodDraws *draws, const char *path, const char *fault);

typedef struct {
    const char *name;       /* what messages call it */
    const char *path;       /* from support/rereadable.h */
    const json_t *manifest; /* of the fit that it is a chain of, or NULL */
} BmodChainSource;

typedef LIST(BmodChainSource) BmodChainSources;

bool bmod_is_stan_csv(const char *path);
/* The files are read side by side. Each holds a chain, or several that were joined end to end. */
bool bmod_read_chains(BmodDraws *draws, const BmodChainSources *sources, BmodError *error);
/* The same, for regular files that are no fit's chains. */
bool bmod_read_stan_csv(BmodDraws *draws, const BmodWords *paths, BmodError *error);
/* Every row, warm-up included and whatever method wrote it, as one chain; or none if there is no row. */
bool bmod_read_stan_rows(BmodDraws *draws, const char *path, BmodError *error);

/* Whether a column's name is `index` as anyone spells it: chain, Chain, R's .chain, cmdstanpy's chain__. */
bool bmod_is_index_name(const char *name, const char *index);
bool bmod_read_draw_table(BmodDraws *draws, const char *path, BmodError *error);

#endif
