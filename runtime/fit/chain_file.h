/* runtime/fit/chain_file.h: writing rows of numbers, and the text between them, to a CSV file.
 *
 * Only whole lines are ever passed to the system. After a failure the calls do nothing, and closing reports
 * it. One thread writes, and any may flush or seal. */
#ifndef BMOD_RUNTIME_FIT_CHAIN_FILE_H
#define BMOD_RUNTIME_FIT_CHAIN_FILE_H

#include "support/output_file.h"
#include "support/words.h"

#include <pthread.h>

typedef struct {
    const char *path; /* for messages */
    FilePlace place;  /* at first that path itself, with no spare */
    int n_columns;
    int digits; /* significant ones; 0 for the fewest that read back exactly */
    pthread_mutex_t lock;
    int descriptor;
    _Atomic int failure; /* an errno, or 0 */
    char *buffer;
    size_t length;
    uint32_t checksum; /* of the header and the rows, without their line endings */
} BmodChainFile;

/* Touches no file yet. */
BmodChainFile *bmod_chain_file_new(Arena *arena, const char *path, int n_columns, int digits);

/* Empties the place's spare if it has one, and else any file that is there. */
void bmod_chain_file_open(BmodChainFile *file);
/* Puts the spare in its place, once all that it has been given is safely on disk. */
void bmod_chain_file_take_over(BmodChainFile *file);

void bmod_chain_file_add_text(BmodChainFile *file, const char *lines);
void bmod_chain_file_add_header(BmodChainFile *file, const BmodWords *names);
void bmod_chain_file_add_row(BmodChainFile *file, const double *row);
void bmod_chain_file_flush(BmodChainFile *file);
/* Flushes, and holds up the writer for ever: the process is about to end. */
void bmod_chain_file_seal(BmodChainFile *file);
bool bmod_chain_file_close(BmodChainFile *file, BmodError *error);

#endif
