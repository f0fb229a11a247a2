/* runtime/fit/manifest.h: fit.json, which docs/fits.md describes. */
#ifndef BMOD_RUNTIME_FIT_MANIFEST_H
#define BMOD_RUNTIME_FIT_MANIFEST_H

#include "runtime/data/options.h"
#include "runtime/instance.h"

#include <jansson.h>

/* The format version that brought checksums, and the meanings that sema.h calls revised. */
enum { BMOD_FIRST_CHECKED_VERSION = 3 };

/* Marked incomplete, and with no "variables" yet. */
json_t *bmod_manifest_new(const BmodInstance *instance);
void bmod_manifest_add_sources(json_t *manifest, const BmodDataOptions *data);
void bmod_manifest_add_variable(json_t *manifest, const BmodInstance *instance, const BmodVariable *variable);

/* NULL on failure, also for a format that is newer than this program. */
json_t *bmod_manifest_read(Arena *arena, const char *directory, BmodError *error);

int64_t bmod_manifest_version(const json_t *manifest);
bool bmod_manifest_is_complete(const json_t *manifest);
/* 0 unless the fit is exact. */
int64_t bmod_manifest_states(const json_t *manifest);
/* Whether this release made the fit, and gave it checksums. Files that match those then mean what they did.
 */
bool bmod_manifest_vouches(const json_t *manifest);
/* One of the run's whole-number options; 0 if it is not recorded. */
int64_t bmod_manifest_option(const json_t *manifest, const char *name);

/* The names of those that were saved. */
BmodWords bmod_manifest_variables(Arena *arena, const json_t *manifest);

bool bmod_manifest_is_approximate(const json_t *manifest);
/* Whether the run left out the likelihood. */
bool bmod_manifest_is_prior(const json_t *manifest);
/* Why two fits of one model and data set are not of one posterior, or NULL. */
const char *bmod_manifest_conflict(const json_t *one, const json_t *other);

/* True for a fit of any version. */
bool bmod_is_fit(Arena *arena, const char *directory);

#endif
