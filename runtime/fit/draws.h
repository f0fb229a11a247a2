/* runtime/fit/draws.h: the draws of several chains in memory, written by row and read by column. */
#ifndef BMOD_RUNTIME_FIT_DRAWS_H
#define BMOD_RUNTIME_FIT_DRAWS_H

#include "support/arena.h"
#include "support/error.h"

#include <jansson.h>
#include <stdint.h>

/* Columns are stored in blocks of one cache line's width, so that both rows and columns are quick. */
enum { BMOD_BLOCK_WIDTH = 8 };

typedef struct {
    const char *name;     /* as the file has it: a.1 */
    const char *shown;    /* a[1], or a[AITKIN] */
    const char *variable; /* a */
    bool is_sampler;      /* lp__, divergent__... */
    bool is_free;         /* sampled with a dimension of its own, so it cannot be constant by design */
    bool is_discrete;     /* a discrete parameter; in an exact fit, these columns spell the state */
    bool is_hidden;       /* the model asks that summaries leave it out */
} BmodColumn;

typedef struct {
    int64_t id, count, capacity;
    double *blocks;
} BmodChainDraws;

typedef struct {
    Arena *arena;
    LIST(BmodColumn) columns;
    LIST(BmodChainDraws) chains;
    int64_t max_depth; /* 0 if unknown */
    bool incomplete;
    const char *gap; /* sentences that name the chain files that are missing, empty or short; or NULL */
    const char *modes_note, *modes_warning; /* what the run said of the modes that it found; or NULL */
    /* Sentences for draws that come from an approximation, and for one that is poor. Otherwise NULL. */
    const char *approximation_note, *approximation_warning;
    size_t n_bytes;

    /* An exact fit is one chain with a row for each joint state of its discrete parameters, and no sampler
     * columns. A model with no parameter has one state. These arrays have an element for each row, and are
     * NULL in a sampled fit. Where a weight is 0, derived values may be infinite or NaN. */
    bool is_exact;
    double *weights;        /* posterior probabilities, which sum to 1 */
    double *log_prior;      /* normalised; may be -inf */
    double *log_likelihood; /* constants included; may be -inf */
    /* Known exactly wherever the model has no continuous parameter, even in a fit of draws. Else NaN. */
    double log_evidence;
    bool has_transformed_outcome; /* that is then the evidence for log(y), say, and not for y */
} BmodDraws;

BmodDraws *bmod_draws_new(void);
void bmod_draws_free(BmodDraws *draws);

/* With `dotted`, the name is in Stan's form, where a.1.2 stands for a[1,2]. */
void bmod_draws_add_column(BmodDraws *draws, const char *name, bool dotted);
/* A column for each element, the first index fastest. */
void bmod_draws_add_variable(BmodDraws *draws, const char *name, int rank, const int64_t *sizes);
/* Takes level labels and free variables from the "variables" of fit.json. */
void bmod_draws_describe(BmodDraws *draws, const json_t *variables);
void bmod_draws_take_evidence(BmodDraws *draws, const json_t *manifest);
void bmod_draws_take_modes(BmodDraws *draws, const json_t *manifest);
void bmod_draws_take_approximation(BmodDraws *draws, const json_t *manifest);
/* -1 if there is none. */
int bmod_draws_find(const BmodDraws *draws, const char *name);

/* Comes after the last column. Draws past a quarter of the machine's memory are kept in an unnamed file in
 * `spill_directory`. */
bool bmod_draws_add_chain(BmodDraws *draws, int64_t id, int64_t capacity, const char *spill_directory,
                          BmodError *error);
/* For chains that fill over a long run, and may never be full: they take memory only as they need it. */
void bmod_draws_grow_gradually(const BmodDraws *draws);
/* `row` is a padded array. Different chains may be appended to at once. */
void bmod_draws_append(const BmodDraws *draws, BmodChainDraws *chain, const double *row);
void bmod_draws_copy_row(const BmodDraws *draws, const BmodChainDraws *chain, int64_t draw, double *row);

static inline double *bmod_draw_at(const BmodChainDraws *chain, int64_t draw, int64_t column) {
    int64_t block = column / BMOD_BLOCK_WIDTH;
    return &chain->blocks[(block * chain->capacity + draw) * BMOD_BLOCK_WIDTH + column % BMOD_BLOCK_WIDTH];
}

#endif
