/* runtime/sampler/modes/atlas.h: what scouts found of a posterior's modes, before its chains start.
 *
 * It depends on the instance's seed, the start and --as-written alone, so chains that run apart have the same
 * one. Once made it is read-only. docs/sampler.md has the method. */
#ifndef BMOD_RUNTIME_SAMPLER_MODES_ATLAS_H
#define BMOD_RUNTIME_SAMPLER_MODES_ATLAS_H

#include "runtime/sampler/modes/frame.h"
#include "runtime/sampler/modes/symmetry.h"
#include "runtime/sampler/rescue.h"
#include "runtime/sampler/settings.h"
#include "runtime/sampler/start.h"

enum { BMOD_MOST_MODES = 16 };

/* Its positions are in the model's coordinates. */
typedef struct {
    BmodBase base; /* where chains start */
    const double *top;
    const double *axis; /* of the cell that holds its one labelling */
    /* The rest is of use only where there are several modes. */
    const BmodFrame *frame;
    /* A second frame, about the top, which has the same scale in every mode for each coordinate in which they
     * do not differ. Where those are many, jumps between the others are refused for the noise in their
     * shapes. */
    const BmodFrame *shift;
    double log_weight; /* a rough share of the posterior */
} BmodMode;

typedef struct {
    Arena *arena;
    BmodMode modes[BMOD_MOST_MODES]; /* those that matter, the heaviest first */
    int n_modes;
    const BmodSymmetry *symmetry;
    bool has_lesser_peaks; /* some were left out as too light */
    bool is_incomplete;    /* more modes seem to matter than were kept */
    int64_t n_gradients;
} BmodAtlas;

/* False if the chain is not tuned, or the user has said just where it starts. */
bool bmod_wants_atlas(const BmodInstance *instance, const BmodSamplerSettings *settings,
                      const BmodStart *start);

/* NULL if there is nowhere to start, or for a fault in the model. Setting `stop`, which may be NULL, makes
 * the result worthless. */
BmodAtlas *bmod_atlas_new(const BmodInstance *instance, bool as_written, const BmodStart *start,
                          int n_threads, const atomic_bool *stop, BmodError *error);
void bmod_atlas_free(BmodAtlas *atlas);

/* How many modes, from the first, have weight enough to show in the estimates. */
int bmod_count_heavy_modes(const BmodAtlas *atlas);
/* Whether it has several modes, or copies of one. */
bool bmod_atlas_is_divided(const BmodAtlas *atlas);

#endif
