/* runtime/fit/chain_file.h: writing chain-N.csv, in the layout that readers of Stan's CSV files expect.
 *
 * Only whole lines are ever passed to the system. After a failure the calls do nothing, and closing reports
 * it. */
#ifndef BMOD_RUNTIME_FIT_CHAIN_FILE_H
#define BMOD_RUNTIME_FIT_CHAIN_FILE_H

#include "runtime/fit/draws.h"
#include "runtime/sampler/chain.h"

typedef struct {
    Arena *arena;
    const char *path;
    int descriptor;
    int failure; /* an errno, or 0 */
    int n_columns;
    char *buffer;
    size_t length;
} BmodChainFile;

/* Adds the sampler's columns, which come first, to `draws`. */
void bmod_add_sampler_columns(BmodDraws *draws, bool has_parameters);
/* Fills them in, and returns where the model's values go. */
double *bmod_fill_sampler_columns(double *row, const BmodTransition *transition, bool has_parameters);

/* Creates the file of a chain that has warmed up, and writes all that comes before its draws. */
BmodChainFile bmod_chain_file_open(const char *directory, const BmodChain *chain, const BmodDraws *draws);
void bmod_chain_file_add_row(BmodChainFile *file, const double *row);
void bmod_chain_file_flush(BmodChainFile *file);
bool bmod_chain_file_close(BmodChainFile *file, double warmup_seconds, double sampling_seconds,
                           BmodError *error);

#endif
