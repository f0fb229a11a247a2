#include "formula/model.h"

#include "formula/draft.h"

/* In sds of the outcome, or units of the link, as in rstanarm. */
#define PRIOR_WIDTH "2.5"

enum { LEAST_SUMMED_BY_LEVEL = 20 };

typedef struct {
    const char *name, *text;
} Placeholder;

typedef struct {
    Draft draft;
    Response response;
    Design design;
    const Value *offset; /* or NULL */
    bool is_centred;
    BmodWords shifts;               /* the centred intercept, then b * mean(x) for each column */
    LIST(Placeholder) placeholders; /* for the likelihood's distribution */
} Regression;

static bool is_ordinal(const Regression *it) { return it->response.family->outcome == OUTCOME_CATEGORY; }

static void fill_in(Regression *it, const char *name, const char *text) {
    LIST_PUSH(it->draft.arena, it->placeholders, ((Placeholder){name, text}));
}

/* In one pass, since a column's name may look like a placeholder. */
static const char *filled_distribution(const Regression *it) {
    const char *text = "", *rest = it->response.likelihood->distribution;
    for (const char *mark = NULL; (mark = strchr(rest, '$'));) {
        const Placeholder *placeholder = it->placeholders.items;
        while (strncmp(mark + 1, placeholder->name, strlen(placeholder->name))) placeholder++;
        text = arena_printf(it->draft.arena, "%s%.*s%s", text, (int)(mark - rest), rest, placeholder->text);
        rest = mark + 1 + strlen(placeholder->name);
    }
    return arena_printf(it->draft.arena, "%s%s", text, rest);
}

static bool read_offsets(Regression *it) {
    const Sample *sample = it->draft.sample;
    for (int i = 0; i < sample->formula->offsets.count; i++) {
        const Value *value = value_of(sample, sample->formula->offsets.items[i]);
        if (!value) return false;
        it->offset = it->offset ? value_operation(sample, it->offset, "+", value) : value;
    }
    return true;
}

/* Chains start near 0, where a large offset would make some links' probabilities exactly 0 or 1. */
static const char *intercept_start(const Regression *it) {
    if (!it->offset || !it->response.likelihood->link->saturates) return NULL;
    const double start = round(it->draft.scales.centre->numbers[0]);
    return start == 0 ? NULL : written_number(it->draft.arena, start);
}

static bool write_coefficient(Regression *it, const Predictor *predictor, const char *width) {
    Draft *draft = &it->draft;
    Arena *arena = draft->arena;
    const Value *column = draft_column(draft, predictor);
    const char *name = draft_name(draft, "b_%s", predictor->stem), *written = written_name(arena, name);
    const char *multiplied = column->text;
    if (it->is_centred) {
        const char *mean = value_text(arena, value_call(draft->sample, "mean", column), BINDS_ATOM);
        multiplied = arena_printf(arena, "(%s - %s)", column->text, mean);
        LIST_PUSH(arena, it->shifts, arena_printf(arena, "%s * %s", written, mean));
    }
    LIST_PUSH(arena, draft->summands, arena_printf(arena, "%s * %s", written, multiplied));
    const char *prior = arena_printf(arena, "normal(%s, %s / %s)",
                                     predictor->holds_intercept ? draft->scales.centre->text : "0", width,
                                     draft_spread(draft, &it->design, predictor));
    return draft_parameter(
        draft, PART_PRIORS,
        (DraftParameter){{name, predictor->label, predictor->term, .class = "b"},
                         .prior = prior,
                         .start = predictor->holds_intercept ? intercept_start(it) : NULL});
}

/* Replaces the last `count` summands, which are one factor's, by their sum for each level. A row then costs
 * one look-up, and not a product for every level. */
static void sum_by_level(Draft *draft, const Factor *factor, int count) {
    Arena *arena = draft->arena;
    const char *column = factor->source->text;
    const char *element = arena_printf(
        arena, "%s[%s]", written_name(arena, draft_name(draft, "effect_%s", stem_of(arena, column))),
        written_name(arena, column));
    draft->summands.count -= count;
    draft_sum(draft, PART_LEVELS, element, "+",
              (BmodWords){draft->summands.items + draft->summands.count, count});
    LIST_PUSH(arena, draft->summands, element);
}

static bool write_coefficients(Regression *it, const char *width) {
    const Predictors columns = it->design.columns;
    for (int c = 0, first = 0; c < columns.count; c++) {
        const Factor *factor = columns.items[c].factor;
        if (!write_coefficient(it, &columns.items[c], width)) return false;
        if (factor && c + 1 < columns.count && columns.items[c + 1].factor == factor) continue;
        if (c + 1 - first >= LEAST_SUMMED_BY_LEVEL) sum_by_level(&it->draft, factor, c + 1 - first);
        first = c + 1;
    }
    return true;
}

/* This and the next return the name that they define, or NULL on failure. */
static const char *write_intercept(Regression *it, const char *reported, const char *width) {
    Draft *draft = &it->draft;
    const char *name = it->is_centred ? draft_name(draft, CENTRED_INTERCEPT) : reported;
    LIST_PUSH(draft->arena, draft->summands, name);
    const char *prior = arena_printf(draft->arena, "normal(%s, %s)", draft->scales.centre->text, width);
    return draft_parameter(
               draft, PART_PRIORS,
               (DraftParameter){{name, .class = "Intercept"}, .prior = prior, .start = intercept_start(it)})
               ? name
               : NULL;
}

/* As in rstanarm's stan_polr, the prior is on the categories' probabilities. */
static const char *write_cutpoints(Regression *it, const char *reported) {
    Draft *draft = &it->draft;
    const Link *link = it->response.likelihood->link;
    const int count = it->response.n_categories;
    const char *name = it->is_centred ? draft_name(draft, "cutpoints_centred") : reported;
    const PriorTarget target = {draft_name(draft, "shares"), .class = "shares"};
    const ChosenPrior *chosen = priors_find(draft->priors, target);
    if (chosen && chosen->kind != PRIOR_DISTRIBUTION) {
        bmod_fail(draft->sample->error,
                  "--prior-for: shares takes a prior such as dirichlet(rep_vector(2, %d))", count);
        return NULL;
    }
    const char *stretch = chosen ? NULL : draft->scales.spread;
    draft_comment(
        draft, PART_PRIORS,
        stretch ? "Roughly each category's share of all rows. Strong predictors spread the cutpoints further."
                : "The probability of each category where the predictors are at their means.");
    const char *shares = draft_shares(draft, PART_PRIORS, target.name, count, chosen ? chosen->text : NULL);
    const char *shift =
        it->offset ? arena_printf(draft->arena, " + %s", value_call(draft->sample, "mean", it->offset)->text)
                   : "";
    draft_line(draft, PART_PRIORS, "vector[%d] %s = %s%scumulative_sum(%s[1:%d])%s%s;", count - 1, name,
               stretch ? arena_printf(draft->arena, "%s * ", stretch) : "", link->opening, shares, count - 1,
               link->closing, shift);
    fill_in(it, "cuts", name);
    return name;
}

static bool write_population(Regression *it) {
    Draft *draft = &it->draft;
    const char *spread = draft->scales.spread, *reported = NULL;
    const char *width = spread ? arena_printf(draft->arena, PRIOR_WIDTH " * %s", spread) : PRIOR_WIDTH;

    if (it->design.has_intercept) {
        reported = draft_name(draft, is_ordinal(it) ? "cutpoints" : "b_Intercept");
        /* A prior for the reported intercept can only be had without centring. */
        it->is_centred = it->design.columns.count && !priors_name(draft->priors, reported);
        const char *centred =
            is_ordinal(it) ? write_cutpoints(it, reported) : write_intercept(it, reported, width);
        if (!centred) return false;
        LIST_PUSH(draft->arena, it->shifts, centred);
    }
    if (!write_coefficients(it, width)) return false;
    draft_estimable(draft, &it->design);
    if (!it->is_centred) return true;

    if (is_ordinal(it))
        reported = arena_printf(draft->arena, "vector[%d] %s", it->response.n_categories - 1, reported);
    draft_sum(draft, PART_REPORTED, reported, is_ordinal(it) ? "+" : "-", it->shifts);
    return true;
}

static bool write_family_parameters(Regression *it) {
    Draft *draft = &it->draft;
    for (int i = 0; i < MOST_FAMILY_PARAMETERS && it->response.family->parameters[i]; i++) {
        const FamilyParameter *own = it->response.family->parameters[i];
        const char *name = draft_name(draft, "%s", own->name);
        fill_in(it, own->name, name);
        if (own->is_noise) draft->sigma = name;
        const char *prior =
            own->prior ? own->prior : own->choose_prior(draft->sample, &it->response, &draft->scales);
        const DraftParameter parameter = {{name, .class = own->name}, .prior = prior, .bounds = own->bounds};
        if (!draft_parameter(draft, PART_PRIORS, parameter)) return false;
    }
    return true;
}

static void write_head(Regression *it) {
    Draft *draft = &it->draft;
    const Sample *sample = draft->sample;
    draft_comment(draft, PART_HEAD, "%s", sample->formula->tree->label);
    draft_comment(draft, PART_HEAD,
                  "Family %s, link %s. Written by `bmod formula`; edit it, and fit it with `bmod run%s`.",
                  it->response.family->name, it->response.likelihood->link->name,
                  sample->table->kept.count < sample->table->n_rows ? " --drop-missing" : "");
    if (sample->files->missing_codes.count)
        draft_comment(draft, PART_HEAD, "Give it the same --na, which was %s.",
                      bmod_join(draft->arena, &sample->files->missing_codes, " and "));
    if (sample->files->decimal != BMOD_DECIMAL_AUTO)
        draft_comment(draft, PART_HEAD, "Give it the same --decimal.");
    if (sample_lacks_outcomes(sample))
        draft_comment(
            draft, PART_HEAD,
            "The predictors' means and sds are written out, for the %lld rows that have an outcome.",
            (long long)sample->rows.count);
    for (int i = 0; i < it->design.possible_codes.count; i++) {
        const char *column = it->design.possible_codes.items[i];
        draft_comment(draft, PART_HEAD,
                      "%s is used as a number. If its values stand for groups, write factor(%s).", column,
                      column);
    }
    for (int i = 0; i < draft->warnings.count; i++)
        draft_comment(draft, PART_HEAD, "%s", draft->warnings.items[i]);
}

static void write_likelihood(Regression *it) {
    Draft *draft = &it->draft;
    const Response *response = &it->response;
    const char *predictor = draft_name(draft, response->likelihood->link == &link_identity ? "mu" : "eta");
    fill_in(it, "eta", predictor);
    if (response->trials) fill_in(it, "trials", response->trials->text);
    if (it->offset) LIST_PUSH(draft->arena, draft->summands, value_text(draft->arena, it->offset, BINDS_SUM));
    if (!draft->summands.count) LIST_PUSH(draft->arena, draft->summands, "0");
    if (sample_names(draft->sample, "row"))
        draft_line(draft, PART_LIKELIHOOD, "data row;  // the column, not the row's number");
    if (response->coding) draft_comment(draft, PART_LIKELIHOOD, "%s", response->coding);
    draft_line(draft, PART_LIKELIHOOD, "%s ~ %s;", value_text(draft->arena, response->outcome, BINDS_ATOM),
               filled_distribution(it));
    draft_sum(draft, PART_LIKELIHOOD, predictor, "+", draft->summands);
}

static bool read_regression(Regression *it, const ModelChoices *choices) {
    Draft *draft = &it->draft;
    const Sample *sample = draft->sample;
    if (!response_of(sample, choices->family, choices->link, &it->response) || !read_offsets(it) ||
        !design_of(sample, &sample->formula->population, draft->references, &it->design, &draft->warnings))
        return false;
    if (is_ordinal(it) && !it->design.has_intercept)
        return bmod_fail(sample->error,
                         "an ordinal model's cutpoints are its intercepts, so '0 +' and '- 1' do not apply");
    return scales_of(sample, &it->response, it->offset, &it->design, &draft->scales);
}

static bool check_finished(const Draft *draft) {
    BmodError *error = draft->sample->error;
    for (int i = 0; i < draft->references.count; i++)
        if (!draft->references.items[i].is_used)
            return bmod_fail(
                error,
                "--reference: %s is no factor among the predictors. A column of numbers needs factor()",
                text_shown(draft->arena, draft->references.items[i].column));
    if (!draft->priors->names.count) return bmod_fail(error, "the formula leaves nothing to estimate");
    return priors_check(draft->priors, error);
}

bool formula_write_model(const Sample *sample, ModelChoices *choices, WrittenModel *model) {
    Arena *arena = sample->arena;
    Regression it = {.draft = {arena, sample, &choices->priors, choices->references}};
    Draft *draft = &it.draft;
    for (int i = 0; i < sample->data_names.count; i++) draft_name(draft, "%s", sample->data_names.items[i]);
    if (!read_regression(&it, choices) || !write_population(&it) || !write_family_parameters(&it))
        return false;
    for (int g = 0; g < sample->formula->groups.count; g++)
        if (!draft_group(draft, &sample->formula->groups.items[g])) return false;
    if (!check_finished(draft)) return false;
    write_likelihood(&it);
    write_head(&it);
    *model = (WrittenModel){draft_text(draft), stem_of(arena, sample->data_names.items[0]), draft->warnings};
    return true;
}
