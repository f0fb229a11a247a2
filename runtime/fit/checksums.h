/* runtime/fit/checksums.h: what fit.json records of a fit's other files, by which a change to them shows.
 * Fits of versions 1 and 2 record nothing, and pass every check here. */
#ifndef BMOD_RUNTIME_FIT_CHECKSUMS_H
#define BMOD_RUNTIME_FIT_CHECKSUMS_H

#include "support/arena.h"
#include "support/error.h"

#include <jansson.h>
#include <stdint.h>

/* That of a text file as it is now. */
bool bmod_record_file(Arena *arena, json_t *manifest, const char *directory, const char *name,
                      BmodError *error);
/* A chain's covers its header and rows, without their line endings. */
void bmod_record_checksum(Arena *arena, json_t *manifest, const char *name, uint32_t checksum);

/* Whether two fits were made with the same model, or the same data however their files were read. */
bool bmod_share_input(Arena *arena, const char *name, const json_t *const manifests[2],
                      const char *const directories[2], BmodError *error);

/* These fail if the file is not what the run wrote. One that is absent is left for its reader to name. */
bool bmod_check_file(Arena *arena, const json_t *manifest, const char *directory, const char *name,
                     BmodError *error);
bool bmod_check_inputs(Arena *arena, const json_t *manifest, const char *directory, BmodError *error);
/* `checksum` is NULL for a file that has lost some of its rows. */
bool bmod_check_chain(Arena *arena, const json_t *manifest, const char *path, const uint32_t *checksum,
                      BmodError *error);

#endif
