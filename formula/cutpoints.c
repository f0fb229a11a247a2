/* The intercepts of an ordinal model. As in rstanarm's stan_polr, the prior is on the categories'
 * probabilities. */
#include "formula/linear.h"

const char *linear_write_cutpoints(Linear *it, const char *reported) {
    Draft *draft = it->draft;
    Arena *arena = draft->arena;
    const Link *link = it->response->likelihood->link;
    const int count = it->response->categories->levels.count;
    const PriorTarget target = {arena_printf(arena, "%sshares", it->prefix), .class = "shares"};
    const bool is_chosen =
        priors_name(draft->priors, target.name) || priors_name(draft->priors, target.class);
    const char *stretch = is_chosen ? NULL : it->scales.spread;
    draft_comment(
        draft, PART_PRIORS,
        stretch ? "Roughly each category's share of all rows. Strong predictors spread the cutpoints further."
                : "The probability of each category where the predictors are at their means.");
    const char *shares = draft_simplex(draft, PART_PRIORS, target, count);
    if (!shares) return NULL;
    draft_hide(draft, shares);
    it->cutpoints = it->is_centred ? DRAFT_WRITTEN(draft, "%scutpoints_centred", it->prefix)
                                   : written_name(arena, reported);
    const char *shift =
        it->offset ? arena_printf(arena, " + %s", value_call(it->sample, "mean", it->offset)->text) : "";
    draft_line(draft, PART_PRIORS, "vector[%d] %s = %s%scumulative_sum(%s[1:%d])%s%s;", count - 1,
               it->cutpoints, stretch ? arena_printf(arena, "%s * ", stretch) : "", link->opening, shares,
               count - 1, link->closing, shift);
    return it->cutpoints;
}
