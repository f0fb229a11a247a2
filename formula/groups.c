/* Effects that vary by group: their index, their names and their place in the linear predictor. */
#include "formula/groups.h"

enum { MOST_COMBINATIONS = 1000000 };

/* In sds of a column: nearer than the first its mean is as good as 0, and past the second 0 is far from the
 * data. */
static const double least_shift = 0.1, most_shift = 5;

/* Whether each level of `inner` lies in one level of `outer`. */
static bool is_nested(const Sample *sample, const Factor *inner, const Factor *outer) {
    int *home = ARENA_ARRAY(sample->arena, int, inner->levels.count);
    for (int64_t i = 0; i < sample->rows.count; i++) {
        int *known = &home[inner->codes[i]];
        if (*known && *known != outer->codes[i] + 1) return false;
        *known = outer->codes[i] + 1;
    }
    return true;
}

/* An index has an element for each combination of levels, so it leaves out a factor that another implies. */
static bool index_groups(GroupDesign *group, const Factor **factors, int count) {
    const Sample *sample = group->draft->sample;
    const char *list = "";
    double n_groups = 1;
    for (int i = 0; i < count; i++) {
        for (int k = 0; factors[i] && k < count; k++)
            if (k != i && factors[k] && is_nested(sample, factors[k], factors[i])) factors[i] = NULL;
        if (!factors[i]) continue;
        const char *name = written_name(sample->arena, factors[i]->source->text);
        list = *list ? arena_printf(sample->arena, "%s, %s", list, name) : name;
        n_groups *= factors[i]->levels.count;
    }
    group->index = arena_printf(sample->arena, "[%s]", list);
    const char *shown = text_shown(sample->arena, group->label);
    if (n_groups < 2)
        return bmod_fail(sample->error, "%s has only one level, so nothing can vary by it", shown);
    return n_groups <= MOST_COMBINATIONS || n_groups <= (double)sample->table->n_rows ||
           bmod_fail(sample->error,
                     "%s has %.0f combinations of levels. Add a column that names those that occur", shown,
                     n_groups);
}

static bool name_groups(GroupDesign *group, Nodes names) {
    Arena *arena = group->draft->arena;
    const Factor **factors = ARENA_ARRAY(arena, const Factor *, names.count);
    for (int i = 0; i < names.count; i++) {
        factors[i] = factor_of_column(group->draft->sample, names.items[i]);
        if (!factors[i]) return false;
        group->label =
            i ? arena_printf(arena, "%s:%s", group->label, names.items[i]->label) : names.items[i]->label;
    }
    group->stem = stem_of(arena, group->label);
    return index_groups(group, factors, names.count);
}

static GroupEffect group_effect(const GroupDesign *group, const char *stem, const Value *column) {
    Arena *arena = group->draft->arena;
    const char *name = draft_name(group->draft, "r_%s__%s", group->stem, stem);
    return (GroupEffect){stem, column, name,
                         .element = arena_printf(arena, "%s%s", written_name(arena, name), group->index)};
}

static bool claim_effect(const GroupDesign *group, const char *label) {
    Draft *draft = group->draft;
    const char *key = arena_printf(draft->arena, "%s\n%s", group->label, label);
    const int n_claimed = draft->group_effects.list.count;
    return text_set_put(draft->arena, &draft->group_effects, key) == n_claimed ||
           bmod_fail(draft->sample->error,
                     "%s varies by %s in two terms. A term such as (0 + x | g) has no intercept",
                     text_shown(draft->arena, label), text_shown(draft->arena, group->label));
}

/* How many sds lie between a column's mean and 0. */
static double shift_of(const Sample *sample, const Value *column) {
    return fabs(value_call(sample, "mean", column)->numbers[0]) /
           value_call(sample, "sd", column)->numbers[0];
}

static const Value *centred(const Sample *sample, const Value *column) {
    return value_operation(sample, column, "-", value_call(sample, "mean", column));
}

/* The groups' levels in the year 0 differ by far more than the default priors allow, and would flatten every
 * slope. Where effects are correlated, it is the same regression if the intercepts are those at the means. */
static bool moves_intercepts(const GroupDesign *group, const Design *design) {
    const Priors *priors = group->draft->priors;
    for (int i = 0; i < priors->chosen.count; i++) {
        const char *target = priors->chosen.items[i].target;
        const bool is_for_groups = !strcmp(target, "sd") || !strcmp(target, "cor") ||
                                   !strncmp(target, "sd_", 3) || !strncmp(target, "cor_", 4);
        if (is_for_groups && !strstr(target, CENTRED_INTERCEPT)) return false;
    }
    for (int c = 0; c < design->columns.count; c++) {
        const Predictor *column = &design->columns.items[c];
        if (column->own_spread > 0 || shift_of(group->draft->sample, column->value) > most_shift) return true;
    }
    return false;
}

static bool add_effects(GroupDesign *group, const Design *design, bool is_moved) {
    Draft *draft = group->draft;
    if (design->has_intercept) {
        if (!claim_effect(group, "(Intercept)")) return false;
        LIST_PUSH(draft->arena, group->effects,
                  group_effect(group, is_moved ? CENTRED_INTERCEPT : "Intercept", NULL));
    }
    for (int c = 0; c < design->columns.count; c++) {
        const Predictor *predictor = &design->columns.items[c];
        if (!claim_effect(group, predictor->label)) return false;
        GroupEffect effect = group_effect(group, predictor->stem, draft_column(draft, predictor));
        effect.spread = draft_spread(draft, design, predictor);
        LIST_PUSH(draft->arena, group->effects, effect);
    }
    return true;
}

static void add_summands(const GroupDesign *group, bool is_centred) {
    Draft *draft = group->draft;
    Arena *arena = draft->arena;
    for (int k = 0; k < group->effects.count; k++) {
        const GroupEffect *effect = !k && group->at_mean.name ? &group->at_mean : &group->effects.items[k];
        const Value *column =
            is_centred && effect->column ? centred(draft->sample, effect->column) : effect->column;
        LIST_PUSH(arena, draft->summands,
                  column
                      ? arena_printf(arena, "%s * %s", effect->element, value_text(arena, column, BINDS_ATOM))
                      : effect->element);
    }
}

bool draft_group(Draft *draft, const GroupTerm *term) {
    GroupDesign group = {.draft = draft};
    Design design;
    if (!name_groups(&group, term->factors) ||
        !design_of(draft->sample, &term->effects, draft->references, &design, &draft->warnings))
        return false;
    const bool can_centre = term->is_correlated && design.has_intercept;
    const bool is_moved = can_centre && moves_intercepts(&group, &design);
    if (!add_effects(&group, &design, is_moved)) return false;
    draft_estimable(draft, &design);
    if (can_centre && !is_moved && design.columns.count == 1 &&
        shift_of(draft->sample, design.columns.items[0].value) > least_shift)
        group.at_mean = group_effect(&group, "centred", NULL);
    add_summands(&group, is_moved || group.at_mean.name);

    if (draft->parts[PART_GROUPS].count) LIST_PUSH(draft->arena, draft->parts[PART_GROUPS], "");
    draft_comment(draft, PART_GROUPS, "How each %s departs from the whole.", group.label);
    if (is_moved)
        draft_comment(draft, PART_GROUPS,
                      "Its intercept is at the slopes' means, since 0 is far from the data.");
    return term->is_correlated && group.effects.count > 1 ? group_write_correlated(&group)
                                                          : group_write_independent(&group);
}
