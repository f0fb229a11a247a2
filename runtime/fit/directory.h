/* runtime/fit/directory.h: claiming a directory for a new fit, without ever losing anything else. */
#ifndef BMOD_RUNTIME_FIT_DIRECTORY_H
#define BMOD_RUNTIME_FIT_DIRECTORY_H

#include "support/output_file.h"
#include "support/words.h"

#include <dirent.h>
#include <stdint.h>
#include <stdio.h>

#define BMOD_FIT_MANIFEST "fit.json"
#define BMOD_FIT_MODEL "model.bmod"
#define BMOD_FIT_DATA "data.json"
#define BMOD_FIT_TABLE "table.csv"

enum { BMOD_MOST_CHAINS = 10000 };

typedef struct {
    Arena *arena;
    const char *path;      /* where the run writes */
    const char *requested; /* where the finished fit will be */
    const char *replaced;  /* the real path of the fit that --force will replace, or NULL */
    bool was_created;
    int locks[2]; /* on `requested`, and on `path` if that is another */
} BmodFitDirectory;

#define BMOD_NO_DIRECTORY ((BmodFitDirectory){.locks = {-1, -1}})

/* With no `requested` path, makes a new directory named after the model. */
bool bmod_fit_claim(Arena *arena, const char *requested, const char *model_name, bool force,
                    BmodFitDirectory *directory, BmodError *error);

/* Claims a fit that exists, to add to it. */
bool bmod_fit_reopen(Arena *arena, const char *path, BmodFitDirectory *directory, BmodError *error);

/* Writes one of the fit's files, so that it is either whole or as it was before. */
bool bmod_fit_write(const BmodFitDirectory *directory, const char *name, FileWriter *write,
                    const void *content, BmodError *error);

/* Whether any chain has a file yet. */
bool bmod_fit_has_results(const BmodFitDirectory *directory);

/* Puts a complete fit in place of the old one. */
bool bmod_fit_commit(BmodFitDirectory *directory, BmodError *error);
/* Removes a new fit. */
void bmod_fit_discard(const BmodFitDirectory *directory);
/* Ends the claim, or the attempt at one. */
void bmod_fit_release(BmodFitDirectory *directory);

/* A chain's draws, its checkpoints, and the draws while they are being written again. */
typedef enum { BMOD_CHAIN_DRAWS, BMOD_CHAIN_STATE, BMOD_CHAIN_SPARE } BmodChainPart;
const char *bmod_chain_path(Arena *arena, const char *directory, int64_t chain, BmodChainPart part);

/* The N of a file named chain-N.csv, or -1. */
long bmod_chain_file_number(const char *name);

/* The names that pass the filter, chain-2 before chain-10. None if the directory cannot be read. */
BmodWords bmod_list_files(Arena *arena, const char *path, int filter(const struct dirent *));

#endif
