/* runtime/fit/directory.h: claiming a directory for a new fit, without ever losing anything else. */
#ifndef BMOD_RUNTIME_FIT_DIRECTORY_H
#define BMOD_RUNTIME_FIT_DIRECTORY_H

#include "support/arena.h"
#include "support/error.h"

#include <stdio.h>

#define BMOD_FIT_MANIFEST "fit.json"
#define BMOD_FIT_MODEL "model.bmod"
#define BMOD_FIT_DATA "data.json"

typedef struct {
    Arena *arena;
    const char *path;      /* where the run writes */
    const char *requested; /* where the finished fit will be */
    const char *replaced;  /* the real path of the fit that --force will replace, or NULL */
    bool was_created;
    int lock;
} BmodFitDirectory;

/* With no `requested` path, makes a new directory named after the model. */
bool bmod_fit_claim(Arena *arena, const char *requested, const char *model_name, bool force,
                    BmodFitDirectory *directory, BmodError *error);

/* Writes one of the fit's files, so that it is either whole or as it was before. */
bool bmod_fit_write(const BmodFitDirectory *directory, const char *name, void write(const void *, FILE *),
                    const void *content, BmodError *error);

/* A claim ends with one of these three. Committing puts a complete fit in place of the old one. */
bool bmod_fit_commit(BmodFitDirectory *directory, BmodError *error);
void bmod_fit_keep_incomplete(BmodFitDirectory *directory);
void bmod_fit_discard(BmodFitDirectory *directory);

/* The N of a file named chain-N.csv, or -1. */
long bmod_chain_file_number(const char *name);

#endif
