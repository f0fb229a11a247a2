#include "formula/regression.h"

void regression_fill_in(Regression *it, const char *name, const char *text) {
    LIST_PUSH(it->draft->arena, it->placeholders, ((Placeholder){name, text}));
}

/* In one pass, since a column's name may look like a placeholder. */
const char *regression_filled(const Regression *it, const char *pattern) {
    const char *text = "", *rest = pattern;
    for (const char *mark = NULL; (mark = strchr(rest, '$'));) {
        const Placeholder *placeholder = it->placeholders.items;
        while (strncmp(mark + 1, placeholder->name, strlen(placeholder->name))) placeholder++;
        text = arena_printf(it->draft->arena, "%s%.*s%s", text, (int)(mark - rest), rest, placeholder->text);
        rest = mark + 1 + strlen(placeholder->name);
    }
    return arena_printf(it->draft->arena, "%s%s", text, rest);
}

const char *regression_stem(const Regression *it, const char *stem) {
    return arena_printf(it->draft->arena, "%s%s%s", stem, *stem && *it->stem ? "_" : "", it->stem);
}

static const char *category_stem(const Regression *it, int position) {
    Arena *arena = it->draft->arena;
    return arena_printf(arena, "mu%s", stem_of(arena, it->response.categories->levels.items[position].label));
}

/* What may have a formula beside the mean. */
static BmodWords parameter_names(const Regression *it) {
    const Family *family = it->response.family;
    BmodWords names = {0};
    for (int i = 0; i < MOST_FAMILY_PARAMETERS && family->parameters[i]; i++)
        if (it->has_sigma || !family->parameters[i]->is_noise)
            LIST_PUSH(it->draft->arena, names, family->parameters[i]->name);
    for (int k = 1; family->outcome == OUTCOME_NAME && k < it->response.categories->levels.count; k++)
        LIST_PUSH(it->draft->arena, names, category_stem(it, k));
    return names;
}

static bool check_parameters(const Regression *it) {
    const Equation *equation = it->sample.equation;
    Arena *arena = it->draft->arena;
    const BmodWords names = parameter_names(it);
    for (int i = 0; i < equation->parameters.count; i++) {
        const char *name = equation->parameters.items[i].name;
        const bool is_in_curve = equation->curve && node_uses(equation->curve, name);
        if (bmod_has_word(&names, name) != is_in_curve) continue;
        if (is_in_curve)
            return bmod_fail(it->sample.error,
                             "%s is a parameter of the family, so the curve's needs another name", name);
        return bmod_fail(
            it->sample.error,
            "%s is no parameter of this model, whose family %s has %s. The parameters of a curve need "
            "nl = TRUE, and another outcome needs a bf() of its own",
            text_shown(arena, name), it->response.family->name,
            names.count ? bmod_join(arena, &names, ", ") : "none beside its mean");
    }
    return true;
}

bool regression_read(Regression *it, const Family *family, const Link *link) {
    const Sample *sample = it->draft->sample = &it->sample;
    const Node *stated = sample->equation->family;
    if ((stated && !family_of_node(sample, stated, &family, &link)) ||
        !response_of(sample, family, link, it->draft->references, &it->response))
        return false;
    if (it->response.trials) regression_fill_in(it, "trials", it->response.trials->text);
    return regression_read_additions(it) && check_parameters(it);
}

/* Chains start near 0, where a large offset would make some links' probabilities exactly 0 or 1. */
static const char *intercept_start(const Linear *linear) {
    if (!linear->offset || !linear->scales.centre || !linear->response->likelihood->link->saturates)
        return NULL;
    const double start = round(linear->scales.centre->numbers[0]);
    return start == 0 ? NULL
                      : arena_printf(linear->draft->arena, "<offset=%s>",
                                     written_number(linear->draft->arena, start));
}

/* The mean's, or a category's. NULL on failure. */
static const Linear *write_main(Regression *it, const RightSide *side, const char *stem, const char *name,
                                const char *sigma) {
    Linear *linear = ARENA_NEW(it->draft->arena, Linear);
    *linear =
        (Linear){it->draft, &it->sample, side, regression_stem(it, stem), &it->response, .sigma = sigma};
    if (!linear_read(linear) ||
        !scales_of(&it->sample, &it->response, linear->offset, &linear->design, &linear->scales))
        return NULL;
    it->scales = linear->scales;
    linear->start = intercept_start(linear);
    /* It would only repeat the intercept, or in a meta-analysis the studies' effects. */
    if (!linear->design.columns.count && !side->specials.count && (!side->groups.count || it->known_sd))
        draft_hide(it->draft, name);
    return linear_write(linear, name) ? linear : NULL;
}

/* Each is the log odds of its category against the first. */
static bool write_categories(Regression *it) {
    Draft *draft = it->draft;
    BmodWords names = {0};
    for (int k = 1; k < it->response.categories->levels.count; k++) {
        const char *stem = category_stem(it, k);
        const ParameterFormula *own = equation_parameter(it->sample.equation, stem);
        if (own && own->constant)
            return bmod_fail(it->sample.error, "%s takes a formula, and no constant", stem);
        LIST_PUSH(draft->arena, names, DRAFT_WRITTEN(draft, "%s", regression_stem(it, stem)));
        if (!write_main(it, own ? &own->side : &it->sample.equation->side, stem, names.items[k - 1], NULL))
            return false;
    }
    regression_fill_in(it, "eta", bmod_join(draft->arena, &names, ", "));
    return true;
}

static bool write_mean(Regression *it, const char *sigma) {
    if (it->response.family->outcome == OUTCOME_NAME && !it->sample.equation->curve)
        return write_categories(it);
    const char *name = DRAFT_WRITTEN(
        it->draft, "%s", regression_stem(it, it->response.likelihood->link == &link_identity ? "mu" : "eta"));
    if (it->sample.equation->curve) {
        regression_fill_in(it, "eta", name);
        return regression_write_curve(it, name);
    }
    const Linear *linear = write_main(it, &it->sample.equation->side, "", name, sigma);
    if (!linear) return false;
    regression_fill_in(it, "eta", linear->name);
    if (linear->cutpoints) regression_fill_in(it, "cuts", linear->cutpoints);
    return true;
}

/* Its priors are in units of its link, about a value that suits the outcome. */
static bool write_predicted(Regression *it, const FamilyParameter *own, const RightSide *side,
                            const char *name) {
    Draft *draft = it->draft;
    const Sample *sample = &it->sample;
    Linear *linear = ARENA_NEW(draft->arena, Linear);
    *linear = (Linear){draft, sample, side, .stem = regression_stem(it, own->name)};
    if (!linear_read(linear)) return false;
    double centre = own->typical_link ? own->typical_link(&it->scales) : 0;
    if (linear->offset) centre -= value_summary(sample, "mean", linear->offset);
    linear->scales.centre = value_constant(sample, rounded_to_digits(centre, 3));
    linear->scales.spread = own->spread;
    if (!own->link->inverse) return linear_write(linear, name);
    const char *linked = draft_hide(draft, DRAFT_WRITTEN(draft, "%s_%s", own->link->name, linear->stem));
    draft_line(draft, PART_PREDICTORS, "%s = %s%s);", name, own->link->inverse, linked);
    return linear_write(linear, linked);
}

static bool write_family_parameter(Regression *it, const FamilyParameter *own, const char *name) {
    Draft *draft = it->draft;
    const ParameterFormula *formula = equation_parameter(it->sample.equation, own->name);
    const char *written = written_name(draft->arena, name);
    const bool joins_se = own->is_noise && it->known_sd;
    regression_fill_in(it, own->name,
                       !joins_se       ? written
                       : it->has_sigma ? arena_printf(draft->arena, "hypot(%s, %s)", it->known_sd, written)
                                       : it->known_sd);
    if (joins_se && !it->has_sigma) return true;
    if (formula && !formula->constant) return write_predicted(it, own, &formula->side, written);
    if (formula) {
        draft_line(draft, PART_PRIORS, "%s = %s;", written,
                   written_number(draft->arena, node_number(formula->constant)));
        return true;
    }
    const char *prior = own->prior ? own->prior : own->choose_prior(draft->arena, &it->scales);
    return draft_parameter(draft, PART_PRIORS,
                           (DraftParameter){{name, .class = own->name}, prior, .bounds = own->bounds});
}

bool regression_write_parameters(Regression *it) {
    Draft *draft = it->draft;
    const Family *family = it->response.family;
    draft->sample = &it->sample;
    const char *names[MOST_FAMILY_PARAMETERS] = {0}, *sigma = NULL;
    for (int i = 0; i < MOST_FAMILY_PARAMETERS && family->parameters[i]; i++) {
        const FamilyParameter *own = family->parameters[i];
        names[i] = draft_name(draft, "%s", regression_stem(it, own->name));
        if (own->is_noise && it->has_sigma && !equation_parameter(it->sample.equation, own->name))
            sigma = written_name(draft->arena, names[i]);
    }
    if (!write_mean(it, sigma)) return false;
    for (int i = 0; i < MOST_FAMILY_PARAMETERS && names[i]; i++)
        if (!write_family_parameter(it, family->parameters[i], names[i])) return false;
    return !family->has_baseline || regression_write_baseline(it);
}

static void write_levels(const Regression *it) {
    Arena *arena = it->draft->arena;
    const Factor *factor = it->response.categories;
    BmodWords labels = {0};
    for (int i = 0; i < factor->levels.count; i++)
        LIST_PUSH(arena, labels, written_text(arena, factor->levels.items[i].label));
    draft_line(it->draft, PART_LIKELIHOOD, "levels(%s) = {%s};", it->variate,
               bmod_join(arena, &labels, ", "));
}

void regression_write_likelihood(Regression *it) {
    Draft *draft = it->draft;
    const Response *response = &it->response;
    if (response->coding) draft_comment(draft, PART_LIKELIHOOD, "%s", response->coding);
    if (response->family->choice)
        draft_line(draft, PART_LIKELIHOOD, "%s ~ %s%s;", regression_filled(it, "$dec"),
                   regression_filled(it, response->family->choice), it->clauses);
    draft_line(draft, PART_LIKELIHOOD, "%s ~ %s%s%s;", it->variate,
               regression_filled(it, response->likelihood->distribution), it->truncation, it->clauses);
    if (response->lists_categories) write_levels(it);
}
