#include "runtime/sampler/modes/findings.h"

#include <inttypes.h>
#include <math.h>

/* With fewer, the modes' shares are mostly chance. */
enum { LEAST_CHANGES = 10 };

/* Any less would be printed as 0.0%. */
static const double least_share_to_tell = 5e-4;

/* In sds. Modes this far apart are as good as any further. */
static const double clear_gap = 5;

static const char *extend(Arena *arena, const char *list, const char *item, bool is_last) {
    return list ? arena_printf(arena, "%s%s%s", list, is_last ? " and " : ", ", item) : item;
}

/* How well one coordinate tells each mode from each other, the heavy ones above all. */
static double contrast(const BmodAtlas *atlas, int64_t i) {
    double sum = 0;
    for (int m = 0; m < atlas->n_modes; m++)
        for (int other = 0; other < m; other++) {
            const BmodFrame *one = atlas->modes[m].frame, *two = atlas->modes[other].frame;
            const double gap = fabs(one->centre[i] - two->centre[i]) /
                               hypot(bmod_frame_spread(one, i), bmod_frame_spread(two, i));
            sum += exp(atlas->modes[m].log_weight + atlas->modes[other].log_weight) * gap / (gap + clear_gap);
        }
    return sum;
}

/* Only a scalar or a vector is sure to have its values in the order of its coordinates. */
static const char *places_of(Arena *arena, const BmodAtlas *atlas) {
    const BmodInstance *instance = atlas->symmetry->instance;
    int64_t coordinate = -1, value = 0;
    double greatest = 0;
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        for (int64_t i = 0;
             variable->rank <= 1 && variable->n_free == variable->count && i < variable->n_free; i++) {
            const double own = contrast(atlas, variable->free_offset + i);
            if (!(own > greatest)) continue;
            greatest = own;
            coordinate = variable->free_offset + i;
            value = variable->offset + i;
        }
    }
    if (coordinate < 0) return NULL;
    BmodEvaluator *evaluator = bmod_evaluator_new(instance, 0);
    evaluator->muted = true;
    double *values = bmod_array_in(arena, instance->n_values);
    const char *list = NULL;
    for (int m = 0; m < atlas->n_modes; m++) {
        bmod_generate(evaluator, atlas->modes[m].frame->centre, values, &(BmodError){0});
        list = extend(arena, list, arena_printf(arena, "%.3g", values[value]), m + 1 == atlas->n_modes);
    }
    bmod_evaluator_free(evaluator);
    return arena_printf(arena, "%s = %s", bmod_coordinate_name(arena, instance, coordinate), list);
}

static const char *relabelled_names(Arena *arena, const BmodSymmetry *symmetry) {
    const char *list = NULL, *latest = NULL;
    for (int v = 0; v < symmetry->instance->variables.count; v++) {
        const BmodVariable *variable = &symmetry->instance->variables.items[v];
        if (!bmod_symmetry_moves(symmetry, variable)) continue;
        if (latest) list = extend(arena, list, latest, false);
        latest = arena_printf(arena, "%s", variable->name);
    }
    return latest ? extend(arena, list, latest, true) : NULL;
}

BmodFindings bmod_findings_of(Arena *arena, const BmodAtlas *atlas, const BmodChain *chain) {
    if (!atlas) return (BmodFindings){0};
    return (BmodFindings){.n_modes = atlas->n_modes,
                          .n_labellings = atlas->symmetry->is_too_large ? 0 : atlas->symmetry->members.count,
                          .has_lesser_peaks = atlas->has_lesser_peaks,
                          .is_incomplete = atlas->is_incomplete,
                          .needs_jumps = bmod_count_heavy_modes(atlas) > 1,
                          .places = atlas->n_modes > 1 ? places_of(arena, atlas) : NULL,
                          .relabelled = relabelled_names(arena, atlas->symmetry),
                          .n_gradients = atlas->n_gradients,
                          .visits = bmod_visits_of(chain)};
}

void bmod_findings_add(BmodFindings *all, const BmodFindings *chain) {
    if (!all->n_modes) {
        *all = *chain;
        return;
    }
    for (int m = 0; m < all->n_modes; m++) all->visits.in_mode[m] += chain->visits.in_mode[m];
    all->visits.n_changes += chain->visits.n_changes;
}

double bmod_share_in_mode(const BmodFindings *findings, int mode) {
    int64_t total = 0;
    for (int m = 0; m < findings->n_modes; m++) total += findings->visits.in_mode[m];
    return total ? (double)findings->visits.in_mode[mode] / (double)total : !mode;
}

static const char *of_several_modes(Arena *arena, const BmodFindings *findings) {
    const char *shares = NULL;
    for (int m = 0; m < findings->n_modes; m++) {
        const double percent = 100 * bmod_share_in_mode(findings, m);
        shares = extend(arena, shares, arena_printf(arena, "%.*f%%", percent < 1 || percent > 99, percent),
                        m + 1 == findings->n_modes);
    }
    return arena_printf(
        arena,
        "The posterior has %d modes%s%s, with %s of the draws. Each chain jumps between them, so "
        "the estimates cover them all, and a mean may lie between them.",
        findings->n_modes, findings->places ? ", near " : "", findings->places ? findings->places : "",
        shares);
}

static const char *of_labellings(Arena *arena, const BmodFindings *findings) {
    const char *count =
        findings->n_labellings ? arena_printf(arena, "%d", findings->n_labellings) : "very many";
    return arena_printf(
        arena,
        "The model fits equally well under %s labellings, which exchange values of %s or reverse "
        "their signs. The draws all show one of them.",
        count, findings->relabelled);
}

const char *bmod_modes_note(Arena *arena, const BmodFindings *findings) {
    const char *modes = NULL;
    if (findings->needs_jumps || 1 - bmod_share_in_mode(findings, 0) >= least_share_to_tell)
        modes = of_several_modes(arena, findings);
    else if (findings->has_lesser_peaks || findings->n_modes > 1)
        modes = "The density also has lower peaks, which hold almost none of the posterior.";
    if (!findings->relabelled) return modes;
    const char *labellings = of_labellings(arena, findings);
    return modes ? arena_printf(arena, "%s %s", modes, labellings) : labellings;
}

const char *bmod_modes_warning(Arena *arena, const BmodFindings *findings) {
    if (findings->is_incomplete)
        return arena_printf(
            arena,
            "The posterior has more modes that matter than the %d that the chains visit, so the "
            "estimates cover only part of it. Rule some out with bounds, `ordered` or tighter priors.",
            findings->n_modes);
    if (!findings->needs_jumps || findings->visits.n_changes >= LEAST_CHANGES) return NULL;
    return arena_printf(arena,
                        "The chains changed mode only %" PRId64
                        " time%s, so the modes' shares of the draws may be "
                        "far from their probabilities. Try more --draws, or fit each mode alone with --init.",
                        findings->visits.n_changes, findings->visits.n_changes == 1 ? "" : "s");
}
