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

static GroupEffect group_effect(const GroupDesign *group, const Linear *linear, const char *own_stem,
                                const Value *column) {
    Arena *arena = group->draft->arena;
    const char *stem = arena_printf(arena, "%s%s", linear->prefix, own_stem);
    const char *name = draft_name(group->draft, "r_%s__%s", group->stem, stem);
    return (GroupEffect){stem, column, name,
                         arena_printf(arena, "%s%s", written_name(arena, name), group->index),
                         .linear = linear};
}

/* A factor may have two sets of effects if only one of them has a matrix, as species do. */
static bool claim_effect(const GroupDesign *group, const Linear *linear, const char *label) {
    Draft *draft = group->draft;
    const char *key = arena_printf(draft->arena, "%s\n%s\n%s\n%s", linear->prefix, group->label,
                                   group->covariance ? group->covariance : "", label);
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

static bool add_effects(GroupDesign *group, const Linear *linear, const Design *design, bool is_moved) {
    Draft *draft = group->draft;
    if (design->has_intercept) {
        if (!claim_effect(group, linear, "(Intercept)")) return false;
        LIST_PUSH(draft->arena, group->effects,
                  group_effect(group, linear, is_moved ? CENTRED_INTERCEPT : "Intercept", NULL));
    }
    for (int c = 0; c < design->columns.count; c++) {
        const Predictor *predictor = &design->columns.items[c];
        if (!claim_effect(group, linear, predictor->label)) return false;
        GroupEffect effect = group_effect(group, linear, predictor->stem, draft_column(draft, predictor));
        effect.spread = draft_spread(draft, design, predictor);
        LIST_PUSH(draft->arena, group->effects, effect);
    }
    return true;
}

/* A row's effect, which for several groups is their weighted mean. */
static const char *effect_in_row(const GroupDesign *group, const GroupEffect *effect) {
    Arena *arena = group->draft->arena;
    if (!group->members.count) return effect->element;
    BmodWords parts = {0};
    for (int i = 0; i < group->members.count; i++)
        LIST_PUSH(arena, parts,
                  arena_printf(arena, "%s%s%s%s", group->weights.count ? group->weights.items[i] : "",
                               group->weights.count ? " * " : "", written_name(arena, effect->name),
                               group->members.items[i]));
    const char *sum = bmod_join(arena, &parts, " + ");
    return group->weights.count ? arena_printf(arena, "(%s)", sum)
                                : arena_printf(arena, "(%s) / %d", sum, parts.count);
}

static void add_summands(const GroupDesign *group, Linear *linear, bool is_centred) {
    Arena *arena = group->draft->arena;
    for (int k = 0; k < group->effects.count; k++) {
        const GroupEffect *effect = !k && group->at_mean.name ? &group->at_mean : &group->effects.items[k];
        const Value *column =
            is_centred && effect->column ? centred(linear->sample, effect->column) : effect->column;
        const char *text = effect_in_row(group, effect);
        linear_add(linear, "%s%s%s", text, column ? " * " : "",
                   column ? value_text(arena, column, BINDS_ATOM) : "");
    }
}

/* Adds its effects to those of the first term with its ID. */
static bool share_group(GroupDesign *group) {
    Draft *draft = group->draft;
    for (int i = 0; i < draft->shared_groups.count; i++) {
        GroupDesign *first = draft->shared_groups.items[i];
        if (!bmod_same_word(first->id, group->id) || !bmod_same_word(first->label, group->label)) continue;
        if (!bmod_same_word(first->index, group->index) ||
            (first->covariance != group->covariance && !bmod_same_word(first->covariance, group->covariance)))
            return bmod_fail(draft->sample->error,
                             "the terms with the ID %s must have the same groups and the same cov",
                             text_shown(draft->arena, group->id));
        for (int k = 0; k < group->effects.count; k++)
            LIST_PUSH(draft->arena, first->effects, group->effects.items[k]);
        return true;
    }
    LIST_PUSH(draft->arena, draft->shared_groups, arena_copy(draft->arena, group, 1, sizeof *group));
    return true;
}

bool linear_add_group(Linear *linear, const GroupTerm *term) {
    Draft *draft = linear->draft;
    GroupDesign group = {draft, .id = term->id, .is_correlated = term->is_correlated};
    Design design;
    if ((term->call && !group_read_call(&group, term)) ||
        (!group.members.count && !name_groups(&group, term->factors)) ||
        !design_of(draft->sample, &term->effects, (Predictors){0}, draft->references, &design,
                   &draft->warnings))
        return false;
    const bool can_centre = group.is_correlated && design.has_intercept;
    const bool is_moved = can_centre && moves_intercepts(&group, &design);
    if (!add_effects(&group, linear, &design, is_moved)) return false;
    draft_estimable(draft, &design);
    if (can_centre && !is_moved && !group.id && !group.covariance && design.columns.count == 1 &&
        shift_of(draft->sample, design.columns.items[0].value) > least_shift) {
        group.at_mean = group_effect(&group, linear, "centred", NULL);
        draft_hide(draft, written_name(draft->arena, group.at_mean.name));
    }
    add_summands(&group, linear, is_moved || group.at_mean.name);
    group.is_moved = is_moved;
    return group.id ? share_group(&group) : group_write_priors(&group);
}
