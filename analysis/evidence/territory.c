#include "analysis/evidence/territory.h"

#include "runtime/sampler/modes/visit.h"
#include "support/parallel.h"

#include <math.h>
#include <string.h>

/* The scouts' weights are rough. A mode with less may rightly have no draw, and changes the result little. */
static const double least_missed_weight = 0.05;

static void free_atlas(void *atlas) { bmod_atlas_free(atlas); }

const BmodAtlas *scout_for_evidence(Arena *arena, const BmodInstance *instance, BmodError *error) {
    const BmodAtlas *atlas =
        arena_defer(arena, free_atlas,
                    bmod_atlas_new(instance, false, &bmod_default_start, bmod_core_count(), NULL, error));
    if (!atlas || !(atlas->is_incomplete || atlas->symmetry->is_too_large)) return atlas;
    bmod_fail(error,
              "the posterior has too many modes to count. Where a mixture's components can change places, "
              "declare their locations `ordered`.");
    return NULL;
}

bool fail_for_missed_mode(BmodError *error) {
    return bmod_fail(error,
                     "the posterior has a mode that its chains did not visit. Fit it again, with no --init.");
}

BmodPartition *territory_partition(Arena *arena, const Territory *territory) {
    const BmodAtlas *atlas = territory->atlas;
    return bmod_atlas_is_divided(atlas)
               ? bmod_partition_new(arena, atlas->symmetry, atlas->modes, atlas->n_modes)
               : NULL;
}

static int likeliest_mode(BmodPartition *partition, const double *position) {
    bmod_partition_locate(partition, position);
    int best = 0;
    for (int m = 1; m < partition->n_modes; m++)
        if (partition->shares[m] > partition->shares[best]) best = m;
    return best;
}

bool territory_holds(const Territory *territory, BmodPartition *partition, const double *position) {
    return likeliest_mode(partition, position) == territory->mode && partition->is_in_cell[territory->mode];
}

static bool choose_mode(Territory *territory, BmodPartition *partition, const BmodRows *draws,
                        BmodError *error) {
    int counts[BMOD_MOST_MODES] = {0};
    for (int j = 0; j < draws->count; j++) counts[likeliest_mode(partition, bmod_row(draws, j))]++;
    for (int m = 0; m < partition->n_modes && partition->n_modes > 1; m++) {
        if (!counts[m] && partition->modes[m].log_weight > log(least_missed_weight))
            return fail_for_missed_mode(error);
        if (counts[m] > counts[territory->mode]) territory->mode = m;
    }
    return true;
}

/* Chains have different numbers of them, so they are joined and cut into equal lengths again. */
static void gather_draws(Arena *arena, Territory *territory, BmodPartition *partition,
                         const BmodRows *draws) {
    BmodRows own = bmod_rows_in(arena, draws->count, draws->stride);
    double *is_own = bmod_array_in(arena, draws->count);
    own.count = 0;
    for (int j = 0; j < draws->count; j++) {
        if (likeliest_mode(partition, bmod_row(draws, j)) != territory->mode) continue;
        is_own[j] = 1;
        memcpy(bmod_row(&own, own.count++), partition->images[territory->mode],
               (size_t)partition->symmetry->instance->dimension * sizeof(double));
    }
    const double share = (double)own.count / draws->count;
    territory->log_factor = log(partition->symmetry->members.count / share);
    if (share < 1) {
        Efficiency efficiency = efficiency_new(arena, territory->chains);
        territory->error = sqrt((1 - share) / (own.count * relative_efficiency(&efficiency, is_own)));
    }
    territory->chains.length = own.count / territory->chains.n_chains;
    own.count = (int)(territory->chains.length * territory->chains.n_chains);
    territory->draws = own;
}

bool territory_find(Arena *arena, const BmodAtlas *atlas, const BmodRows *draws, Chains chains,
                    Territory *territory, BmodError *error) {
    *territory = (Territory){.atlas = atlas, .draws = *draws, .chains = chains};
    BmodPartition *partition = territory_partition(arena, territory);
    if (!partition) return true;
    if (!choose_mode(territory, partition, draws, error)) return false;
    gather_draws(arena, territory, partition, draws);
    return true;
}

double *territory_witness(Arena *arena, const Territory *territory) {
    const BmodAtlas *atlas = territory->atlas;
    const BmodInstance *instance = atlas->symmetry->instance;
    BmodPartition *partition = bmod_partition_new(arena, atlas->symmetry, atlas->modes, atlas->n_modes);
    BmodRandom random = bmod_random_new(instance->seed, -1, BMOD_STREAM_PILOTS);
    BmodChain *chain = bmod_visit_new(arena, &bmod_brief_visit, partition, territory->mode, &random, NULL);
    const BmodRows draw = bmod_rows_in(arena, 1, territory->draws.stride);
    return bmod_visit_draw(chain, &atlas->modes[territory->mode], &draw, &(BmodError){0}) ? draw.values
                                                                                          : NULL;
}
