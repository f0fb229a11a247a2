/* runtime/data/data.h: users' CSV and JSON files, or values in memory, to the values of a model's data block.
 *
 * The compiler describes what a model needs in a schema, which must outlive the data. With a NULL schema,
 * variables are looked up by name and nothing is inferred. */
#ifndef BMOD_RUNTIME_DATA_DATA_H
#define BMOD_RUNTIME_DATA_DATA_H

#include "abi/model.h"
#include "abi/schema.h"
#include "abi/source.h"
#include "support/error.h"
#include "support/words.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct BmodData BmodData;

typedef struct {
    const char *const *paths; /* "-" is standard input */
    int n_paths;
    const BmodSource *sources; /* read as further files */
    int n_sources;
    const char *const *settings; /* --set NAME=VALUE */
    int n_settings;
    const char *const *bindings; /* --bind NAME=COLUMN,... */
    int n_bindings;
    const char *encoding;             /* --encoding, or NULL for UTF-8 */
    const char *const *missing_codes; /* --na [COLUMN=]CODE,... */
    int n_missing_codes;
    char decimal_mark; /* --decimal, or 0 */
    bool drop_missing;
    /* For new files: the data of a fit. How those were read holds for these too, where no option differs. */
    const BmodData *fitted;
    bool predicts;           /* so what the files lack comes from that fit */
    bool omits_outcomes;     /* --prior: the short form's likelihood has no rows */
    bool simulates_outcomes; /* so the short form's may be absent, and are then 1 for now */
} BmodDataRequest;

static inline bool bmod_data_request_has_files(const BmodDataRequest *request) {
    return request->n_paths || request->n_sources;
}

/* These are NULL on failure. The second follows the schema that a compiled model carries, and the third none.
 */
BmodData *bmod_data_load(const BmodSchema *schema, const BmodDataRequest *request, BmodError *error);
BmodData *bmod_data_load_for(const BmodModel *model, const BmodDataRequest *request, BmodError *error);
BmodData *bmod_data_of_file(const char *path, BmodError *error);
void bmod_data_free(BmodData *data);

/* An empty one if `data` is NULL, or has none. */
const BmodSchema *bmod_data_schema(const BmodData *data);

bool bmod_data_has(const BmodData *data, const char *name);
/* Whether the compiler made that output variable for its own use. */
bool bmod_data_is_internal(const BmodData *data, const char *variable);

/* Copy a variable, the last index fastest, if it has these sizes. */
bool bmod_data_reals(const BmodData *data, const char *name, int rank, const int64_t *sizes, double *out,
                     BmodError *error);
bool bmod_data_ints(const BmodData *data, const char *name, int rank, const int64_t *sizes, int64_t *out,
                    BmodError *error);

/* Some number that the model reads, to show the scale of the data. Two shares in (0, 1) choose the variable
 * and the element. NaN if there is none there. */
double bmod_data_pick(const BmodData *data, double variable_share, double element_share);

/* The level that position `index` (from 0) of an output variable's dimension stands for, or NULL. It is
 * UTF-8 from the user's file, and may hold any character. */
const char *bmod_data_label(const BmodData *data, const char *variable, int dimension, int64_t index);

/* The names of the categories 1, 2, 3... of a variable of the short form; none if it holds plain numbers. */
BmodWords bmod_data_categories(const BmodData *data, const char *variable);

/* What a user should hear before sampling, a line each: missing outcomes, dropped rows, narrowed priors. */
BmodWords bmod_data_notes(const BmodData *data);
void bmod_data_print_notes(const BmodData *data, FILE *out);

/* The data as used, in Stan's JSON. Loading that file alone with the same schema gives the same data and
 * labels. The caller checks the stream for errors. */
void bmod_data_write_json(const BmodData *data, FILE *out);
/* The variables of the data block as the model reads them, inferred ones included, for Stan itself. */
void bmod_data_write_block(const BmodData *data, FILE *out);

#endif
