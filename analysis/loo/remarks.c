#include "analysis/loo/remarks.h"

#include "analysis/loo/counts.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_POINTS_NAMED = 8 };

typedef enum { FAULT_NONE, FAULT_HIGH_K, FAULT_NO_K, FAULT_UNREACHED, N_FAULTS } Fault;

static Fault fault_of(const Loo *loo, int64_t point) {
    if (!loo->is_unreliable[point]) return FAULT_NONE;
    return loo->split ? FAULT_UNREACHED : isnan(loo->pareto_k[point]) ? FAULT_NO_K : FAULT_HIGH_K;
}

/* "3 of 20 points: row 7 (1.20); ...", those with the highest k first. NULL if there are none. */
static const char *name_points(const Loo *loo, Fault fault) {
    Arena *arena = loo->arena;
    const double *k = loo->pareto_k;
    int64_t count = 0;
    for (int64_t i = 0; i < loo->n_points; i++) count += fault_of(loo, i) == fault;
    if (!count) return NULL;
    BmodWords names = {0};
    bool *is_named = ARENA_ARRAY(arena, bool, loo->n_points);
    while (names.count < count && names.count < MOST_POINTS_NAMED) {
        int64_t next = -1;
        for (int64_t i = 0; i < loo->n_points; i++)
            if (!is_named[i] && fault_of(loo, i) == fault && (next < 0 || k[i] > k[next])) next = i;
        is_named[next] = true;
        const char *name = loo_point_name(arena, loo, next);
        LIST_PUSH(arena, names,
                  fault == FAULT_HIGH_K ? arena_printf(arena, "%s (%.2f)", name, k[next]) : name);
    }
    if (count > names.count)
        LIST_PUSH(arena, names, arena_printf(arena, "and %" PRId64 " more", count - names.count));
    return arena_printf(arena, "%" PRId64 " of %" PRId64 " points: %s", count, loo->n_points,
                        bmod_join(arena, &names, "; "));
}

static const char *meaning_of_high_k(const Loo *loo) {
    for (int64_t i = 0; i < loo->n_points; i++)
        if (loo->is_unreliable[i] && loo->pareto_k[i] > 0.7)
            return "Leaving such a point out moves the posterior too far to estimate from these draws, so "
                   "elpd_loo is likely too high.";
    return "More draws would make their estimates reliable.";
}

static const char *describe(const Loo *loo, Fault fault, const char *points) {
    if (fault == FAULT_HIGH_K)
        return arena_printf(loo->arena, "Pareto k is above %.2f at %s. %s", loo->k_threshold, points,
                            meaning_of_high_k(loo));
    if (fault == FAULT_NO_K)
        return arena_printf(
            loo->arena,
            "Pareto k is undefined at %s. The draws are too few, or too many are tied, to tell "
            "whether those estimates are reliable.",
            points);
    return arena_printf(loo->arena, "the score is unreliable at %s.", points);
}

BmodWords loo_warnings(const Loo *loo) {
    Arena *arena = loo->arena;
    BmodWords warnings = {0};
    bmod_add_words(arena, &warnings, &loo->doubts);
    if (loo_lumps_weights(loo))
        LIST_PUSH(arena, warnings,
                  arena_printf(arena,
                               "In %s, each row is left out with its whole weight. If a weight counts "
                               "several observations, the differences, their errors and the ranking may be "
                               "far out: fit a row for each observation.",
                               loo->name));
    for (Fault fault = FAULT_HIGH_K; fault < N_FAULTS; fault++) {
        const char *points = name_points(loo, fault);
        if (points)
            LIST_PUSH(arena, warnings,
                      arena_printf(arena, "In %s, %s%s%s", loo->name, describe(loo, fault, points),
                                   loo->remedy ? " " : "", loo->remedy ? loo->remedy : ""));
    }
    /* A trajectory that meets a wall diverges too, and misses nothing. */
    if (loo->n_divergent_refits && !loo->has_walls)
        LIST_PUSH(arena, warnings,
                  arena_printf(arena,
                               "%" PRId64 " of the %" PRId64
                               " refits of %s had divergent draws. Refits take the "
                               "fit's --target-accept, so a fit with a higher one may remove them.",
                               loo->n_divergent_refits, loo->n_refits, loo->name));
    return warnings;
}

static const char *counted(Arena *arena, int64_t count, const char *noun) {
    return arena_printf(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

BmodWords loo_notes(const Loo *loo) {
    Arena *arena = loo->arena;
    BmodWords notes = {0}, ways = {0};
    if (loo->note) LIST_PUSH(arena, notes, loo->note);
    if (loo->counts)
        LIST_PUSH(arena, notes,
                  arena_printf(arena,
                               "The weights of %s count as %" PRId64 " observations, each left out singly.",
                               loo->name, loo_count_observations(loo)));
    if (loo->unscored.count)
        LIST_PUSH(arena, notes,
                  arena_printf(arena, "%s is scored given %s, which it models as a predictor.", loo->name,
                               bmod_join(arena, &loo->unscored, " and ")));
    if (loo->n_scored[BY_INTEGRAL])
        LIST_PUSH(arena, ways,
                  arena_printf(arena, "%s by integrating out %s",
                               counted(arena, loo->n_scored[BY_INTEGRAL], "point"),
                               bmod_join(arena, &loo->integrated, " or ")));
    if (loo->n_scored[BY_REFIT] && !loo->split)
        LIST_PUSH(arena, ways,
                  arena_printf(arena, "%s by %s", counted(arena, loo->n_scored[BY_REFIT], "point"),
                               counted(arena, loo->n_refits, "refit")));
    if (ways.count)
        LIST_PUSH(arena, notes,
                  arena_printf(arena, "Mended in %s: %s. Its WAIC cannot be mended.", loo->name,
                               bmod_join(arena, &ways, "; ")));
    return notes;
}
