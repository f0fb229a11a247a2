/* Predictors that have parameters in them: mo(x), which rises by unknown steps; me(x, sdx), which is measured
 * with error; and mi(x), which another formula imputes. */
#include "formula/linear.h"

enum { MOST_STEPS = 100 };

bool node_is_latent(const Node *node) {
    return node_is_call(node, "mo") || node_is_call(node, "me") || node_is_call(node, "mi");
}

const char *latent_stem(Arena *arena, const Node *node) {
    const char *label = node->text;
    for (int i = 0; i < node->args.count; i++)
        label = arena_printf(arena, "%s %s", label, node_without_factor(node->args.items[i])->label);
    return squeezed_stem_of(arena, label);
}

static bool match_latent(const Sample *sample, const Node *node, FormulaCall *call) {
    return call_match(sample->arena, sample->error, node, node_is_call(node, "me") ? "x, sdx" : "x", call);
}

static const Value *as_latent(const Sample *sample, const Value *value, const char *text) {
    const Value latent = {text, BINDS_ATOM, value->numbers, .is_latent = true};
    return arena_copy(sample->arena, &latent, 1, sizeof latent);
}

static const Value *whole_positions(const Sample *sample, const FormulaCall *call, const Value *number) {
    for (int64_t i = 0; i < sample->rows.count; i++) {
        if (number->numbers[i] == floor(number->numbers[i])) continue;
        sample_fail(sample, i, "%s needs whole numbers or ordered levels, but has %.15g",
                    text_shown(sample->arena, call->node->label), number->numbers[i]);
        return NULL;
    }
    const double shift = 1 - value_summary(sample, "min", number);
    if (shift != 0)
        number = value_operation(sample, number, shift < 0 ? "-" : "+", value_constant(sample, fabs(shift)));
    return value_mapped(sample, number, "to_int(round(", round, "))");
}

/* Each row's place from 1 among the values. As in brms, a whole number that does not occur has its place. */
static const Value *monotonic_positions(const Sample *sample, const FormulaCall *call, int *n_steps) {
    Factor *factor = NULL;
    const Value *number = NULL;
    if (!variable_of(sample, call_argument(call, "x"), &factor, &number)) return NULL;
    if (factor && !factor->has_stated_order && !factor_has_numeric_levels(factor)) {
        call_fail(
            call,
            "nothing tells the order of %s. List them, as in mo(ordered(x, levels = c(\"low\", \"high\")))",
            factor_levels_shown(sample->arena, factor));
        return NULL;
    }
    const Value *positions =
        factor ? factor_positions(sample, factor) : whole_positions(sample, call, number);
    if (!positions) return NULL;
    const double count = (factor ? factor->levels.count : value_summary(sample, "max", positions)) - 1;
    if (count < 2 || count > MOST_STEPS) {
        call_fail(call, "it has %.0f steps from its lowest value to its highest, and needs from 2 to %d",
                  count, MOST_STEPS);
        return NULL;
    }
    *n_steps = (int)count;
    return positions;
}

/* Its missing cells are at the mean of the others. */
static const Value *imputed_guide(const Sample *sample, const FormulaCall *call) {
    const Node *column = NULL;
    if (!call_name(call, "x", &column)) return NULL;
    const Equation *equation = formula_equation_of(sample->formula, column->text);
    if (!equation || !equation->additions[ADDITION_MI]) {
        call_fail(call, "%s needs a formula of its own, as in bf(y ~ %s) + bf(%s | mi() ~ z)", column->label,
                  call->node->label, column->label);
        return NULL;
    }
    const Value *value = value_with_gaps(sample, column);
    if (!value) return NULL;
    double sum = 0, count = 0, *numbers = NULL;
    for (int64_t i = 0; i < sample->rows.count; i++)
        if (!isnan(value->numbers[i])) sum += value->numbers[i], count++;
    const Value *filled = value_new(sample, (Value){value->text, BINDS_ATOM, .is_latent = true}, &numbers);
    for (int64_t i = 0; i < sample->rows.count; i++)
        numbers[i] = isnan(value->numbers[i]) ? sum / fmax(count, 1) : value->numbers[i];
    return filled;
}

const Value *latent_guide(const Sample *sample, const Node *node) {
    FormulaCall call;
    if (!match_latent(sample, node, &call)) return NULL;
    if (node_is_call(node, "mi")) return imputed_guide(sample, &call);
    int n_steps = 0;
    const bool is_monotonic = node_is_call(node, "mo");
    const Value *value = is_monotonic ? monotonic_positions(sample, &call, &n_steps)
                                      : value_of(sample, call_argument(&call, "x"));
    if (value && is_monotonic) value = value_operation(sample, value, "-", value_constant(sample, 1));
    return value ? as_latent(sample, value, node->label) : NULL;
}

/* Each term has its own steps. They add up to their count, so the coefficient is the mean step. */
static const char *write_monotonic(Linear *it, const FormulaCall *call, const char *stem) {
    Draft *draft = it->draft;
    int n_steps = 0;
    const Value *positions = monotonic_positions(it->sample, call, &n_steps);
    draft_paragraph(draft, PART_SPECIALS);
    draft_comment(draft, PART_SPECIALS, "%s: each step's share of the whole rise.", call->node->label);
    const PriorTarget target = {arena_printf(draft->arena, "simo_%s", stem), .class = "simo"};
    const char *shares = draft_simplex(draft, PART_SPECIALS, target, n_steps);
    if (!shares) return NULL;
    const char *rise = draft_hide(draft, DRAFT_WRITTEN(draft, "rise_%s", stem));
    draft_line(draft, PART_SPECIALS, "vector[%d] %s = %d * append_row(0, cumulative_sum(%s));", n_steps + 1,
               rise, n_steps, shares);
    return arena_printf(draft->arena, "%s[%s]", rise, positions->text);
}

static const char *true_value_of(const Draft *draft, const char *column) {
    for (int i = 0; i < draft->true_values.count; i++)
        if (!strcmp(draft->true_values.items[i].name, column)) return draft->true_values.items[i].value->text;
    return NULL;
}

const char *draft_true_value(Draft *draft, const char *wish, const Node *column, const Value *measured,
                             const Node *error_sd) {
    const Sample *sample = draft->sample;
    const Value *sd = value_above_zero(sample, error_sd);
    if (!sd) return NULL;
    const char *name = draft_hide(draft, DRAFT_WRITTEN(draft, "%s", wish)),
               *element = arena_printf(draft->arena, "%s[row]", name);
    draft_line(draft, PART_LIKELIHOOD, "%s ~ normal(%s, %s);", value_text(draft->arena, measured, BINDS_ATOM),
               element, sd->text);
    LIST_PUSH(draft->arena, draft->true_values,
              ((StandIn){column->label, as_latent(sample, measured, element)}));
    return element;
}

/* The true values are normal, and all terms share them. */
static const char *write_measured(Linear *it, const FormulaCall *call) {
    Draft *draft = it->draft;
    Arena *arena = draft->arena;
    const Node *column = call_argument(call, "x");
    const char *known = true_value_of(draft, column->label);
    if (known) return known;
    const Value *measured = value_of(it->sample, column);
    const char *stem = squeezed_stem_of(arena, column->label),
               *spread = value_call(it->sample, "sd", measured)->text;
    const char *element = draft_true_value(draft, arena_printf(arena, "Xme_me%s", stem), column, measured,
                                           call_argument(call, "sdx"));
    if (!element) return NULL;
    draft_paragraph(draft, PART_SPECIALS);
    draft_comment(draft, PART_SPECIALS, "The true values of %s.", column->label);
    const DraftParameter mean = {{draft_name(draft, "meanme_me%s", stem), .class = "meanme"},
                                 .prior =
                                     arena_printf(arena, "normal(%s, " PRIOR_WIDTH " * %s)",
                                                  value_call(it->sample, "mean", measured)->text, spread)};
    if (!draft_parameter(draft, PART_SPECIALS, mean)) return NULL;
    const char *sd = draft_scale(draft, PART_SPECIALS,
                                 (PriorTarget){arena_printf(arena, "sdme_me%s", stem), .class = "sdme"},
                                 arena_printf(arena, "exponential(1 / %s)", spread));
    if (sd)
        draft_line(draft, PART_SPECIALS, "%s ~ normal(%s, %s);", element,
                   written_name(arena, mean.target.name), sd);
    return sd ? element : NULL;
}

/* `n_monotonic` counts those of the term so far. */
static const char *write_multiplicand(Linear *it, const Predictor *predictor, const Multiplicand *part,
                                      int *n_monotonic) {
    FormulaCall call;
    if (!match_latent(it->sample, part->node, &call)) return NULL;
    if (node_is_call(part->node, "me")) return write_measured(it, &call);
    if (node_is_call(part->node, "mo"))
        return write_monotonic(
            it, &call, arena_printf(it->draft->arena, "%s%s%d", it->prefix, predictor->stem, ++*n_monotonic));
    const char *known = true_value_of(it->draft, call_argument(&call, "x")->label);
    return known ? known : part->value->text;
}

bool linear_write_latent(Linear *it, Predictor *predictor) {
    int n_monotonic = 0;
    for (int i = 0; i < predictor->multiplicands.count; i++) {
        const Multiplicand *part = &predictor->multiplicands.items[i];
        const Value *value = part->value;
        if (value->is_latent) {
            const char *text = write_multiplicand(it, predictor, part, &n_monotonic);
            if (!text) return false;
            value = as_latent(it->sample, value, text);
        }
        predictor->value = i ? value_operation(it->sample, predictor->value, "*", value) : value;
    }
    return true;
}
