#include "formula/linear.h"

enum { LEAST_SUMMED_BY_LEVEL = 20 };

void linear_add(Linear *it, const char *format, ...) {
    va_list args;
    va_start(args, format);
    LIST_PUSH(it->draft->arena, it->summands, arena_vprintf(it->draft->arena, format, args));
    va_end(args);
}

static const char *own_class(const Linear *it, const char *class) {
    return *it->stem ? arena_printf(it->draft->arena, "%s_%s", class, it->stem) : class;
}

const char *linear_class(const Linear *it, const char *class) {
    return it->response ? class : own_class(it, class);
}

const char *linear_width(const Linear *it) {
    return it->scales.spread ? arena_printf(it->draft->arena, PRIOR_WIDTH " * %s", it->scales.spread)
                             : PRIOR_WIDTH;
}

static bool is_ordinal(const Linear *it) { return it->response && it->response->family->cutpoints; }

static bool is_smooth(const Node *node) { return node_is_call(node, "s") || node_is_call(node, "t2"); }

bool linear_read(Linear *it) {
    Draft *draft = it->draft;
    const Sample *sample = it->sample;
    it->prefix = *it->stem ? arena_printf(draft->arena, "%s_", it->stem) : "";
    for (int i = 0; i < it->side->offsets.count; i++) {
        const Value *value = value_of(sample, it->side->offsets.items[i]);
        if (!value) return false;
        it->offset = it->offset ? value_operation(sample, it->offset, "+", value) : value;
    }
    Predictors lines = {0};
    for (int i = 0; i < it->side->specials.count; i++)
        if (is_smooth(it->side->specials.items[i]) &&
            !smooth_list_lines(it, it->side->specials.items[i], &lines))
            return false;
    if (!design_of(sample, &it->side->population, lines, draft->references, &it->design, &draft->warnings))
        return false;
    for (int i = 0; i < it->design.possible_codes.count; i++)
        if (!bmod_has_word(&draft->possible_codes, it->design.possible_codes.items[i]))
            LIST_PUSH(draft->arena, draft->possible_codes, it->design.possible_codes.items[i]);
    return !is_ordinal(it) || it->design.has_intercept ||
           bmod_fail(sample->error,
                     "an ordinal model's cutpoints are its intercepts, so '0 +' and '- 1' do not apply");
}

/* The priors of a class of coefficients. All those of a curve's parameter also answer to its name. */
static PriorTarget target_of(const Linear *it, const char *name, const char *class) {
    if (it->is_of_curve) return (PriorTarget){name, .batch = own_class(it, "b"), .class = it->stem};
    return (PriorTarget){name, .batch = it->response && *it->stem ? own_class(it, class) : NULL,
                         .class = linear_class(it, class)};
}

/* A chosen prior may rule out the place where a curve's default starts. */
static bool write_prior(Linear *it, DraftParameter parameter) {
    Draft *draft = it->draft;
    const ChosenPrior *chosen = priors_find(draft->priors, parameter.target);
    if (chosen && it->is_of_curve) parameter.start = NULL;
    if (!chosen || chosen->kind != PRIOR_HORSESHOE || !parameter.target.label)
        return draft_prior(draft, PART_PRIORS, parameter, chosen);
    if (it->horseshoe && strcmp(it->horseshoe->call->label, chosen->call->label))
        return bmod_fail(it->sample->error,
                         "--prior-for: the coefficients of one formula share one horseshoe");
    it->horseshoe = chosen;
    LIST_PUSH(draft->arena, it->shrunk, parameter.target.name);
    return true;
}

static bool write_coefficient(Linear *it, Predictor *predictor) {
    Draft *draft = it->draft;
    Arena *arena = draft->arena;
    if (predictor->value->is_latent && !linear_write_latent(it, predictor)) return false;
    const Value *column = draft_column(draft, predictor);
    const char *kind = column->is_latent ? "bsp" : predictor->is_of_smooth ? "bs" : "b";
    const char *name = draft_name(draft, "%s_%s%s", kind, it->prefix, predictor->stem),
               *written = written_name(arena, name);
    const char *multiplied = column->text;
    if (it->is_centred && !predictor->has_zero_mean) {
        const char *mean = value_text(arena, value_call(it->sample, "mean", column), BINDS_ATOM);
        multiplied = arena_printf(arena, "(%s - %s)", column->text, mean);
        LIST_PUSH(arena, it->shifts, arena_printf(arena, "%s * %s", written, mean));
    }
    linear_add(it, "%s * %s", written, multiplied);
    DraftParameter parameter = {target_of(it, name, "b"),
                                arena_printf(arena, "normal(%s, %s / %s)",
                                             predictor->holds_intercept ? it->scales.centre->text : "0",
                                             linear_width(it), draft_spread(draft, &it->design, predictor)),
                                .start = predictor->holds_intercept ? it->start : NULL};
    parameter.target.label = arena_printf(arena, "%s%s", it->prefix, predictor->label);
    parameter.target.term = arena_printf(arena, "%s%s", it->prefix, predictor->term);
    return write_prior(it, parameter);
}

/* Replaces the last `count` summands, which are one factor's, by their sum for each level. A row then costs
 * one look-up, and not a product for every level. */
static void sum_by_level(Linear *it, const Factor *factor, int count) {
    Draft *draft = it->draft;
    Arena *arena = draft->arena;
    const char *column = factor->source->text;
    const char *element = arena_printf(
        arena, "%s[%s]",
        draft_hide(draft, DRAFT_WRITTEN(draft, "effect_%s%s", it->prefix, stem_of(arena, column))),
        written_name(arena, column));
    it->summands.count -= count;
    draft_sum(draft, PART_LEVELS, element, "+", (BmodWords){it->summands.items + it->summands.count, count});
    LIST_PUSH(arena, it->summands, element);
}

static bool write_coefficients(Linear *it) {
    const Predictors columns = it->design.columns;
    for (int c = 0, first = 0; c < columns.count; c++) {
        const Factor *factor = columns.items[c].factor;
        if (!write_coefficient(it, &columns.items[c])) return false;
        if (factor && c + 1 < columns.count && columns.items[c + 1].factor == factor) continue;
        if (c + 1 - first >= LEAST_SUMMED_BY_LEVEL) sum_by_level(it, factor, c + 1 - first);
        first = c + 1;
    }
    return !it->horseshoe || linear_write_horseshoe(it);
}

/* Returns the name that it defines, or NULL. */
static const char *write_intercept(Linear *it, const char *reported) {
    Draft *draft = it->draft;
    const char *name = it->is_centred ? draft_name(draft, "%s" CENTRED_INTERCEPT, it->prefix) : reported;
    const char *written = written_name(draft->arena, name);
    linear_add(it, "%s", written);
    const char *prior =
        arena_printf(draft->arena, "normal(%s, %s)", it->scales.centre->text, linear_width(it));
    return write_prior(it, (DraftParameter){target_of(it, name, "Intercept"), prior, .start = it->start})
               ? written
               : NULL;
}

/* A prior for the reported intercept can only be had without centring. */
static bool wants_centring(const Linear *it, const char *reported) {
    const Priors *priors = it->draft->priors;
    if (priors_name(priors, reported)) return false;
    if (it->is_of_curve && (priors_name(priors, it->stem) || priors_name(priors, own_class(it, "b"))))
        return false;
    for (int c = 0; c < it->design.columns.count; c++)
        if (!it->design.columns.items[c].has_zero_mean) return true;
    return false;
}

static const char *intercept_name(Linear *it) {
    const char *plain = is_ordinal(it) ? it->response->family->cutpoints : "b_Intercept";
    return strncmp(plain, "b_", 2) ? draft_name(it->draft, "%s%s", it->prefix, plain)
                                   : draft_name(it->draft, "b_%s%s", it->prefix, plain + 2);
}

static bool write_population(Linear *it) {
    Draft *draft = it->draft;
    const char *reported = NULL;
    if (it->design.has_intercept) {
        reported = intercept_name(it);
        it->is_centred = wants_centring(it, reported);
        const char *centred = (is_ordinal(it) ? linear_write_cutpoints : write_intercept)(it, reported);
        if (!centred) return false;
        LIST_PUSH(draft->arena, it->shifts, it->is_centred ? draft_hide(draft, centred) : centred);
    }
    if (!write_coefficients(it)) return false;
    draft_estimable(draft, &it->design);
    if (!it->is_centred) return true;

    reported = written_name(draft->arena, reported);
    if (is_ordinal(it))
        reported =
            arena_printf(draft->arena, "vector[%d] %s", it->response->categories->levels.count - 1, reported);
    draft_sum(draft, PART_REPORTED, reported, is_ordinal(it) ? "+" : "-", it->shifts);
    return true;
}

static bool add_special(Linear *it, const Node *node) {
    if (is_smooth(node)) return linear_add_smooth(it, node);
    if (node_is_call(node, "gp")) return linear_add_process(it, node);
    if (node_is_call(node, "car")) return linear_add_car(it, node);
    if (it->autoregression) return bmod_fail(it->sample->error, "a formula has at most one ar()");
    it->autoregression = node;
    return true;
}

bool linear_write(Linear *it, const char *name) {
    it->name = name;
    if (!write_population(it)) return false;
    for (int i = 0; i < it->side->specials.count; i++)
        if (!add_special(it, it->side->specials.items[i])) return false;
    for (int g = 0; g < it->side->groups.count; g++)
        if (!linear_add_group(it, &it->side->groups.items[g])) return false;
    if (it->offset) linear_add(it, "%s", value_text(it->draft->arena, it->offset, BINDS_SUM));
    if (!it->summands.count) linear_add(it, "0");
    draft_sum(it->draft, PART_PREDICTORS, name, "+", it->summands);
    return !it->autoregression || linear_write_autoregression(it);
}
