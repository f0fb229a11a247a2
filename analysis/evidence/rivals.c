#include "analysis/evidence/rivals.h"

#include "analysis/draws/arrays.h"
#include "analysis/study/question.h"

#include <float.h>

bool rivals_begin(Arena *arena, int count, const double *odds, int n_odds, Rivals *rivals, BmodError *error) {
    *rivals = (Rivals){arena, ARENA_ARRAY(arena, Rival, count), .count = count};
    if (n_odds && n_odds != count) return bmod_fail(error, "--prior-odds takes one number for each fit");
    double total = 0;
    for (int f = 0; f < count; f++) total += !n_odds ? 1 : odds[f] >= 0 ? odds[f] : NAN;
    for (int f = 0; f < count; f++) rivals->items[f].prior_probability = (n_odds ? odds[f] : 1) / total;
    return (total > 0 && total <= DBL_MAX) ||
           bmod_fail(error, "--prior-odds takes finite numbers that are not all zero");
}

bool rivals_weigh(Rivals *rivals, Study *const *studies, BmodError *error) {
    for (int f = 0; f < rivals->count; f++) {
        Study *study = rivals->items[f].study = studies[f];
        const bool is_posterior = !study->is_prior && !rivals->items[0].study->is_prior;
        if (f && is_posterior && !study_same_data(rivals->items[0].study, study, error))
            return bmod_reword(error, "cannot compare %s and %s: %s", studies[0]->name, study->name,
                               error->text);
    }
    const Scale *scales = studies_scales(rivals->arena, studies, rivals->count, error);
    if (!scales) return false;
    LogSum total = {0};
    for (Rival *rival = rivals->items; rival < rivals->items + rivals->count; rival++) {
        if (!study_evidence(rival->study, scales[rival - rivals->items], &rival->evidence, error))
            return false;
        bmod_add_words(rivals->arena, &rivals->warnings, &rival->evidence.warnings);
        log_sum_add(&total, log(rival->prior_probability) + rival->evidence.log_evidence);
    }
    for (Rival *rival = rivals->items; rival < rivals->items + rivals->count; rival++)
        rival->probability =
            exp(log(rival->prior_probability) + rival->evidence.log_evidence - log_sum_value(total));
    return true;
}

double rival_log_factor(const Rival *one, const Rival *other) {
    return one->evidence.log_evidence - other->evidence.log_evidence;
}

double rival_factor_error(const Rival *one, const Rival *other) {
    return one == other ? 0 : hypot(one->evidence.error, other->evidence.error);
}
