/* The priors of effects that vary by group. Correlated effects are a chain of normals, each given those
 * before it. That is the multivariate normal, in a form that the sampler recentres to suit the data. */
#include "formula/groups.h"

enum { MOST_CORRELATED = 20 };

/* Its mean is the sd that moves the outcome by its own spread, or a unitless predictor by 1. */
static const char *default_sd_prior(const GroupDesign *group, const GroupEffect *effect) {
    const Draft *draft = group->draft;
    const char *spread = effect->linear->scales.spread;
    const char *rate = effect->spread ? effect->spread : "1";
    return spread ? arena_printf(draft->arena, "exponential(%s / %s)", rate, spread)
                  : arena_printf(draft->arena, "exponential(%s)", rate);
}

/* rstanarm's prior: the variances are shares of count * (sigma * spread)^2. */
static void write_decov(GroupDesign *group, const GroupEffect *effects, int count) {
    Draft *draft = group->draft;
    Arena *arena = draft->arena;
    const char *spread = draft_name(draft, "spread_%s", group->stem);
    draft_tilde(draft, PART_GROUPS, spread, "", "exponential(1)");
    const char *scale = written_name(arena, spread);
    if (effects->linear->sigma) scale = arena_printf(arena, "%s * %s", effects->linear->sigma, scale);
    if (count == 1) {
        draft_line(draft, PART_GROUPS, "%s = %s;", effects[0].sd, scale);
        return;
    }
    const char *shares =
        draft_shares(draft, PART_GROUPS, draft_name(draft, "shares_%s", group->stem), count, NULL);
    for (int k = 0; k < count; k++)
        draft_line(draft, PART_GROUPS, "%s = %s * sqrt(%d * %s[%d]);", effects[k].sd, scale, count, shares,
                   k + 1);
}

static bool write_sds(GroupDesign *group, GroupEffect *effects, int count) {
    Draft *draft = group->draft;
    int n_decov = 0;
    for (GroupEffect *effect = effects; effect < effects + count; effect++) {
        const DraftParameter sd = {{draft_name(draft, "sd_%s__%s", group->stem, effect->stem),
                                    .batch = arena_printf(draft->arena, "sd_%s", group->stem),
                                    .class = linear_class(effect->linear, "sd")},
                                   default_sd_prior(group, effect),
                                   .bounds = "<lower=0>"};
        effect->sd = written_name(draft->arena, sd.target.name);
        const ChosenPrior *chosen = priors_find(draft->priors, sd.target);
        if (chosen && chosen->kind == PRIOR_DECOV)
            n_decov++;
        else if (!draft_prior(draft, PART_GROUPS, sd, chosen))
            return false;
    }
    if (n_decov == count) write_decov(group, effects, count);
    return !n_decov || n_decov == count ||
           bmod_fail(draft->sample->error, "--prior-for: decov is one prior for all the sds of %s",
                     text_shown(draft->arena, group->label));
}

static void write_effect(const GroupDesign *group, const GroupEffect *effect, const char *mean,
                         const char *scale) {
    Arena *arena = group->draft->arena;
    const char *prior = mean ? arena_printf(arena, "normal(\n    %s,\n    %s * %s)", mean, effect->sd, scale)
                             : arena_printf(arena, "normal(0, %s)", effect->sd);
    draft_tilde(group->draft, PART_GROUPS, effect->name, group->index, prior);
}

/* Standard scores that have the given covariance between the levels. `factor` is NULL, or else the Cholesky
 * factor of the correlations between the effects. */
static void write_related(const GroupDesign *group, const char *factor) {
    Draft *draft = group->draft;
    Arena *arena = draft->arena;
    BmodWords scores = {0};
    for (int k = 0; k < group->effects.count; k++) {
        const GroupEffect *effect = &group->effects.items[k];
        const char *name = draft_name(draft, "z_%s__%s", group->stem, effect->stem);
        draft_tilde(draft, PART_GROUPS, name, group->index, "normal(0, 1)");
        LIST_PUSH(arena, scores,
                  arena_printf(arena, "correlate(%s%s, %s)", draft_hide(draft, written_name(arena, name)),
                               group->index, group->covariance));
        BmodWords parts = {0};
        for (int j = 0; factor && k && j <= k; j++)
            LIST_PUSH(arena, parts,
                      arena_printf(arena, "%s[%d, %d] * %s", factor, k + 1, j + 1, scores.items[j]));
        draft_line(draft, PART_GROUPS, "%s = %s * %s;", effect->element, effect->sd,
                   parts.count ? arena_printf(arena, "(%s)", bmod_join(arena, &parts, "\n  + "))
                               : scores.items[k]);
    }
}

static bool write_independent(GroupDesign *group) {
    for (int k = 0; k < group->effects.count; k++)
        if (!write_sds(group, &group->effects.items[k], 1)) return false;
    if (group->covariance)
        write_related(group, NULL);
    else
        for (int k = 0; k < group->effects.count; k++)
            write_effect(group, &group->effects.items[k], NULL, NULL);
    return true;
}

/* For u = a + m b: var u = var a + m^2 var b + 2 m cov(a, b), and cov(u, b) = cov(a, b) + m var b. Returns
 * the name of cor(u, b). */
static const char *write_moments_at_mean(GroupDesign *group, const char *cor) {
    Draft *draft = group->draft;
    Arena *arena = draft->arena;
    const GroupEffect *intercept = group->effects.items, *slope = intercept + 1;
    const char *mean = value_text(arena, value_call(draft->sample, "mean", slope->column), BINDS_ATOM);
    const char *rise = arena_printf(arena, "%s * %s", slope->sd, mean);
    const char *moved =
        draft_hide(draft, DRAFT_WRITTEN(draft, "cor_%s__%s", group->stem, group->at_mean.stem));
    group->at_mean.sd =
        draft_hide(draft, DRAFT_WRITTEN(draft, "sd_%s__%s", group->stem, group->at_mean.stem));
    draft_comment(draft, PART_GROUPS,
                  "The same at the mean of %s, where the data tell most and sampling is easiest.",
                  slope->column->text);
    draft_line(draft, PART_GROUPS, "%s = sqrt(%s^2 + (%s)^2\n  + 2 * %s * %s * %s);", group->at_mean.sd,
               intercept->sd, rise, cor, intercept->sd, rise);
    draft_line(draft, PART_GROUPS, "%s = (%s * %s\n  + %s) / %s;", moved, cor, intercept->sd, rise,
               group->at_mean.sd);
    draft_line(draft, PART_REPORTED, "%s = %s - %s * %s;", intercept->element, group->at_mean.element,
               slope->element, mean);
    return moved;
}

static void write_pair(GroupDesign *group, const char *cor) {
    Arena *arena = group->draft->arena;
    const GroupEffect *first = group->at_mean.name ? &group->at_mean : group->effects.items,
                      *second = &group->effects.items[1];
    if (group->at_mean.name) cor = write_moments_at_mean(group, cor);
    draft_comment(group->draft, PART_GROUPS,
                  "A bivariate normal: the first effect, then the second given the first.");
    write_effect(group, first, NULL, NULL);
    write_effect(group, second,
                 arena_printf(arena, "%s * %s / %s * %s", cor, second->sd, first->sd, first->element),
                 arena_printf(arena, "sqrt(1 - %s^2)", cor));
}

/* r = diag(sd) L z with z standard normal, so each z follows from its effect and the z before it. */
static void write_chain(const GroupDesign *group, const char *factor) {
    Draft *draft = group->draft;
    Arena *arena = draft->arena;
    BmodWords scores = {0};
    draft_comment(
        draft, PART_GROUPS,
        "A multivariate normal: each effect given those before it, through their standard scores z.");
    for (int k = 1; k <= group->effects.count; k++) {
        const GroupEffect *effect = &group->effects.items[k - 1];
        const char *known = NULL, *diagonal = arena_printf(arena, "%s[%d, %d]", factor, k, k);
        for (int j = 1; j < k; j++)
            known = arena_printf(arena, "%s%s%s[%d, %d] * %s", known ? known : "", known ? " + " : "", factor,
                                 k, j, scores.items[j - 1]);
        if (k > 2) known = arena_printf(arena, "(%s)", known);
        write_effect(group, effect, known ? arena_printf(arena, "%s * %s", effect->sd, known) : NULL,
                     diagonal);
        if (k == group->effects.count) break;
        const char *name = draft_hide(draft, DRAFT_WRITTEN(draft, "z_%s__%s", group->stem, effect->stem));
        const char *score = arena_printf(arena, "%s%s", name, group->index);
        LIST_PUSH(arena, scores, score);
        if (known)
            draft_line(draft, PART_GROUPS, "%s = (%s / %s - %s) / %s;", score, effect->element, effect->sd,
                       known, diagonal);
        else
            draft_line(draft, PART_GROUPS, "%s = %s / %s;", score, effect->element, effect->sd);
    }
}

static const char *correlation_name(const GroupDesign *group, int first, int second) {
    return draft_name(group->draft, "cor_%s__%s__%s", group->stem, group->effects.items[first].stem,
                      group->effects.items[second].stem);
}

static const char *write_lkj(const GroupDesign *group, const ChosenPrior *chosen) {
    return draft_lkj(group->draft, PART_GROUPS, draft_name(group->draft, "L_%s", group->stem),
                     group->effects.count, chosen);
}

static bool write_two(GroupDesign *group, const char *batch) {
    Draft *draft = group->draft;
    const DraftParameter cor = {{correlation_name(group, 0, 1), .batch = batch, .class = "cor"},
                                "uniform(-1, 1)",
                                .bounds = "<lower=-1, upper=1>"};
    const char *name = written_name(draft->arena, cor.target.name);
    const ChosenPrior *chosen = priors_find(draft->priors, cor.target);
    if (chosen && chosen->kind == PRIOR_LKJ && !strcmp(chosen->text, "1")) chosen = NULL;
    if (chosen && chosen->kind == PRIOR_LKJ) {
        const char *factor = write_lkj(group, chosen);
        if (!factor) return false;
        draft_line(draft, PART_GROUPS, "%s = %s[2, 1];", name, factor);
    } else {
        if (!draft_prior(draft, PART_GROUPS, cor, chosen)) return false;
        if (!chosen) draft_remark(draft, PART_GROUPS, "LKJ(1)");
    }
    write_pair(group, name);
    return true;
}

static bool write_many(GroupDesign *group, const char *batch) {
    Draft *draft = group->draft;
    const char *factor = write_lkj(group, priors_find(draft->priors, (PriorTarget){batch, .class = "cor"}));
    if (!factor) return false;
    for (int k = 1; k < group->effects.count; k++)
        for (int j = 0; j < k; j++)
            draft_line(draft, PART_GROUPS, "%s = dot_product(%s[%d], %s[%d]);",
                       written_name(draft->arena, correlation_name(group, j, k)), factor, j + 1, factor,
                       k + 1);
    (group->covariance ? write_related : write_chain)(group, factor);
    return true;
}

static bool write_correlated(GroupDesign *group) {
    Draft *draft = group->draft;
    const int count = group->effects.count;
    if (count > MOST_CORRELATED)
        return bmod_fail(draft->sample->error,
                         "at most %d effects of %s can be correlated; '||' leaves them independent",
                         MOST_CORRELATED, text_shown(draft->arena, group->label));
    const char *batch = arena_printf(draft->arena, "cor_%s", group->stem);
    return write_sds(group, group->effects.items, count) &&
           (count == 2 && !group->covariance ? write_two : write_many)(group, batch);
}

bool group_write_priors(GroupDesign *group) {
    Draft *draft = group->draft;
    draft_paragraph(draft, PART_GROUPS);
    draft_comment(draft, PART_GROUPS, "How each %s departs from the whole.", group->label);
    if (group->is_moved)
        draft_comment(draft, PART_GROUPS,
                      "Its intercept is at the slopes' means, since 0 is far from the data.");
    return group->is_correlated && group->effects.count > 1 ? write_correlated(group)
                                                            : write_independent(group);
}

bool groups_write_shared(Draft *draft) {
    for (int i = 0; i < draft->shared_groups.count; i++)
        if (!group_write_priors(draft->shared_groups.items[i])) return false;
    return true;
}
