/* Where the texts of the models leave a doubt, their densities are counted point by point. */
#include "analysis/study/scales.h"

#include "analysis/study/measures.h"
#include "analysis/study/points.h"

#include <math.h>
#include <string.h>

/* Counts of densities are exact but for the true log likelihood, which is a tiny part of a mark. */
static const double count_tolerance = 0.01;

typedef struct {
    Study *study;
    Scale *scale;
    Measures measures;
    MeasuredOutcomes outcomes;
    DensityCounts counts;
    const char *singular_point; /* as from study_singular_point */
} Rival;

typedef LIST(Rival) Rivals;

#define EACH_RIVAL(it, rivals) \
    for (Rival *it = (rivals).items; (it) < (rivals).items + (rivals).count; (it)++)

/* Two fits, of which the first has a density where the second has a probability. */
typedef struct {
    const Rival *denser, *other;
    const char *where;
} Clash;

static Clash clash_of(Arena *arena, const Rival *denser, const Rival *other) {
    const DensityCounts *one = &denser->counts, *two = &other->counts;
    if (!one->question || !two->question || question_size(one->question) != question_size(two->question))
        return one->total - two->total > count_tolerance ? (Clash){denser, other, "some values"} : (Clash){0};
    for (int64_t i = 0; i < question_size(one->question); i++)
        if (one->at_points[i] - two->at_points[i] > count_tolerance)
            return (Clash){denser, other, question_point_name(arena, one->question, i)};
    return (Clash){0};
}

static Clash find_clash(Arena *arena, Rivals rivals) {
    Clash clash = {0};
    EACH_RIVAL(denser, rivals) {
        EACH_RIVAL(other, rivals) if (!clash.denser) clash = clash_of(arena, denser, other);
    }
    return clash;
}

/* A fit whose density is of no use at some point, and that is not yet rounded; or NULL. */
static const Rival *find_singular(Rivals rivals) {
    EACH_RIVAL(rival, rivals) if (rival->singular_point && !rival->scale->roundings.count) return rival;
    return NULL;
}

static const char *singular_text(Arena *arena, const Rival *rival) {
    return arena_printf(arena, "transform of the outcome leaves %s no finite density at %s",
                        rival->study->name, rival->singular_point);
}

static bool refuse_clash(Clash clash, const char *reason, BmodError *error) {
    return bmod_fail(
        error,
        "cannot compare %s and %s: the first gives %s a density and the second a probability, and "
        "a density changes with the units. %s",
        clash.denser->study->name, clash.other->study->name, clash.where, reason);
}

/* A censored value stands for a whole tail, and so for another event than the same value rounded. Only at the
 * lowest count, against a model of counts, are the two the same. */
static bool check_censoring(Arena *arena, Rivals rivals, BmodError *error) {
    EACH_RIVAL(denser, rivals) {
        EACH_RIVAL(other, rivals) {
            const Measures one = denser->measures, two = other->measures;
            const Clash clash = clash_of(arena, denser, other);
            if (clash.denser &&
                (two.has_density ? one.has_tail || two.has_tail : one.has_upper_tail && !two.has_tail))
                return refuse_clash(clash, "Censor the same rows in both models", error);
        }
    }
    return true;
}

/* The rival's own record of an outcome. Where each fit has only one, their names may differ. */
static const MeasuredOutcome *counterpart(const Rival *rival, const Rival *owner, const char *name) {
    if (rival->outcomes.count == 1 && owner->outcomes.count == 1) return rival->outcomes.items;
    for (int i = 0; i < rival->outcomes.count; i++)
        if (!strcmp(rival->outcomes.items[i].rounding.outcome, name)) return &rival->outcomes.items[i];
    return NULL;
}

/* The ends are the widest that any model of masses allows. Where there is none, there are no ends. */
static Rounding rounding_among(Rivals rivals, const Rival *owner, const char *name, bool *meets_mass) {
    Rounding rounding = {name, INFINITY, -INFINITY};
    *meets_mass = false;
    EACH_RIVAL(rival, rivals) {
        const MeasuredOutcome *same = counterpart(rival, owner, name);
        *meets_mass |= same && !same->has_density;
        if (!same || !same->has_mass) continue;
        rounding.lowest = fmin(rounding.lowest, same->rounding.lowest);
        rounding.highest = fmax(rounding.highest, same->rounding.highest);
    }
    return rounding;
}

static const char *ends_text(Arena *arena, Rounding rounding) {
    const char *low =
        isfinite(rounding.lowest) ? arena_printf(arena, "; %.0f takes all below", rounding.lowest) : "";
    return isfinite(rounding.highest) ? arena_printf(arena, "%s; %.0f takes all above", low, rounding.highest)
                                      : low;
}

/* Those that some fit gives no density at all; or else, as for a hurdle, all that are whole. */
static void choose_roundings(Arena *arena, Rivals rivals, bool takes_all, const char *reason) {
    EACH_RIVAL(rival, rivals) {
        Scale *scale = rival->scale;
        *scale = (Scale){0};
        BmodWords names = {0};
        for (const MeasuredOutcome *it = rival->outcomes.items;
             it < rival->outcomes.items + rival->outcomes.count; it++) {
            bool meets_mass = false;
            const Rounding rounding = rounding_among(rivals, rival, it->rounding.outcome, &meets_mass);
            if (!it->is_whole || !it->has_density || !(meets_mass || takes_all)) continue;
            LIST_PUSH(arena, scale->roundings, rounding);
            LIST_PUSH(
                arena, names,
                arena_printf(arena, "%s (the value ± 0.5%s)", rounding.outcome, ends_text(arena, rounding)));
        }
        if (names.count)
            scale->note =
                arena_printf(arena, "%s, so %s is scored by the probability of rounding to each %s.", reason,
                             rival->study->name, bmod_join(arena, &names, " and each "));
    }
}

/* After a first count, only the fits that are rounded have changed. */
static bool count_densities(Rivals rivals, bool is_first, BmodError *error) {
    EACH_RIVAL(rival, rivals) {
        if (!rival->measures.has_density)
            rival->counts.total = rival->measures.has_mass || rival->measures.has_tail ? 0 : NAN;
        else if ((is_first || rival->scale->roundings.count) &&
                 !study_count_densities(rival->study, rival->scale->roundings, &rival->counts, error))
            return scale_failure(rival->study, error);
    }
    return true;
}

static bool reconcile(Arena *arena, Rivals rivals, BmodError *error) {
    if (!count_densities(rivals, true, error)) return false;
    Clash clash = find_clash(arena, rivals);
    const Rival *singular = find_singular(rivals);
    if (!clash.denser && !singular) return true;
    const char *reason = clash.denser ? "A density cannot be set against a probability"
                                      : arena_printf(arena, "The %s", singular_text(arena, singular));
    EACH_RIVAL(rival, rivals) {
        if (rival != rivals.items && !study_same_data(rivals.items->study, rival->study, error))
            return bmod_reword(error, "cannot compare %s and %s: %s", rivals.items->study->name,
                               rival->study->name, error->text);
        if (!study_measured_outcomes(rival->study, &rival->outcomes, error)) return false;
    }
    if (!check_censoring(arena, rivals, error)) return false;
    for (int takes_all = 0; takes_all <= 1 && (clash.denser || singular); takes_all++) {
        choose_roundings(arena, rivals, takes_all, reason);
        if (!count_densities(rivals, false, error)) return false;
        clash = find_clash(arena, rivals);
        singular = find_singular(rivals);
    }
    if (singular && !clash.denser)
        return bmod_fail(error, "the %s. Shift the outcome, as in sqrt(y + 1), or record it in whole units",
                         singular_text(arena, singular));
    return !clash.denser ||
           refuse_clash(
               clash,
               "Only an outcome of whole numbers, with a distribution of its own, can be taken as rounded. "
               "Give both models a probability at the same values, as a hurdle at 0 does, or record the "
               "outcome in whole units",
               error);
}

bool scale_failure(const Study *study, BmodError *error) {
    return bmod_reword(error,
                       "%s has a density where another fit has a probability, so it needs the probability of "
                       "rounding to each value: %s",
                       study->name, error->text);
}

Scale *studies_scales(Arena *arena, Study *const *studies, int count, BmodError *error) {
    Scale *scales = ARENA_ARRAY(arena, Scale, count);
    Rivals rivals = {0};
    bool are_all_densities = true, has_density = false;
    for (int f = 0; f < count && count > 1; f++) {
        if (!studies[f] || studies[f]->is_prior) continue;
        Rival rival = {.study = studies[f], .scale = &scales[f]};
        if (!study_measures(rival.study, &rival.measures, error)) return NULL;
        if (rival.measures.has_jacobian) rival.singular_point = study_singular_point(rival.study);
        are_all_densities &= rival.measures.is_all_densities;
        has_density |= rival.measures.has_density;
        LIST_PUSH(arena, rivals, rival);
    }
    const bool may_differ = find_singular(rivals) || (has_density && !are_all_densities);
    return rivals.count < 2 || !may_differ || reconcile(arena, rivals, error) ? scales : NULL;
}
