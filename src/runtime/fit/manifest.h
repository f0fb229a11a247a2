/* runtime/fit/manifest.h: fit.json, which docs/fits.md describes. */
#ifndef BMOD_RUNTIME_FIT_MANIFEST_H
#define BMOD_RUNTIME_FIT_MANIFEST_H

#include "runtime/instance.h"

#include <jansson.h>

/* Marked incomplete, and with no "variables" yet. */
json_t *bmod_manifest_new(const BmodInstance *instance);
void bmod_manifest_add_variable(json_t *manifest, const BmodInstance *instance, const BmodVariable *variable);

/* NULL on failure, also for a format that is newer than this program. */
json_t *bmod_manifest_read(Arena *arena, const char *directory, BmodError *error);

/* Whether the run left out the likelihood. */
bool bmod_manifest_is_prior(const json_t *manifest);
/* Why two fits of one model and data set are not of one posterior, or NULL. */
const char *bmod_manifest_conflict(const json_t *one, const json_t *other);

/* True for a fit of any version. */
bool bmod_is_fit(Arena *arena, const char *directory);

#endif
