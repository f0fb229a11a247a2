#include "formula/factors.h"

#include "formula/calls.h"
#include "formula/listing.h"
#include "runtime/data/cells.h"
#include "runtime/data/levels.h"

enum { LEVELS_SHOWN = 8, MOST_IN_RANGE = 1000 };

bool node_makes_factor(const Node *node) {
    return node_is_call(node, "factor") || node_is_call(node, "as.factor") || node_is_call(node, "ordered") ||
           node_is_call(node, "relevel") || node_is_call(node, "C");
}

const Node *node_without_factor(const Node *node) {
    while (node_makes_factor(node) && node->args.count) node = node->args.items[0];
    return node;
}

const char *factor_levels_shown(Arena *arena, const Factor *factor) {
    BmodWords labels = {0};
    for (int i = 0; i < factor->levels.count && i <= LEVELS_SHOWN; i++)
        LIST_PUSH(arena, labels, text_shown(arena, factor->levels.items[i].label));
    return first_few(arena, labels, LEVELS_SHOWN);
}

static Factor *factor_new(const Sample *sample, const Node *source, const char *const *labels, int n_levels,
                          const int *codes) {
    Factor *factor = ARENA_NEW(sample->arena, Factor);
    FactorLevel *levels = ARENA_ARRAY(sample->arena, FactorLevel, n_levels);
    *factor = (Factor){.source = source, .codes = codes, .levels = {levels, n_levels}};
    for (int i = 0; i < n_levels; i++) levels[i] = (FactorLevel){labels[i], i, 0};
    for (int64_t i = 0; i < sample->rows.count; i++) levels[codes[i]].count++;
    return factor;
}

Factor *factor_of_column(const Sample *sample, const Node *name) {
    const Column *column = sample_column(sample, name->text);
    const TextSet *levels = levels_of(sample->arena, &column, 1, sample->error);
    if (!levels) return NULL;
    int *codes = ARENA_ARRAY(sample->arena, int, sample->rows.count);
    for (int64_t i = 0; i < sample->rows.count; i++)
        codes[i] = level_of_cell(levels, column, rows_at(sample->rows, i));
    Factor *factor = factor_new(sample, name, levels->list.items, levels->list.count, codes);
    factor->has_stated_order = column->is_ordinal;
    return factor;
}

/* A column of yes and no keeps those words as its labels. */
static Factor *factor_of_logical(const Sample *sample, const Node *source, const Value *value) {
    const Column *column = node_is_column(source) ? sample_column(sample, source->text) : NULL;
    const char *labels[] = {"FALSE", "TRUE"};
    int *codes = ARENA_ARRAY(sample->arena, int, sample->rows.count);
    for (int64_t i = sample->rows.count - 1; i >= 0; i--) {
        codes[i] = value->numbers[i] != 0;
        if (column)
            labels[codes[i]] =
                column->texts.list.items[cell_text(column_cell(column, rows_at(sample->rows, i)))];
    }
    Factor *factor = factor_new(sample, source, labels, COUNT_OF(labels), codes);
    factor->logical = value;
    return factor;
}

/* -1 if there is no such level. "2.0" finds the level 2. */
static int position_of(const Factor *factor, const char *level) {
    double wanted = 0, number = 0;
    for (int i = 0; i < factor->levels.count; i++)
        if (!strcmp(factor->levels.items[i].label, level)) return i;
    for (int i = 0; text_number(level, &wanted) && i < factor->levels.count; i++)
        if (text_number(factor->levels.items[i].label, &number) && number == wanted) return i;
    return -1;
}

static int required_position(const Sample *sample, const Factor *factor, const char *level) {
    const int position = position_of(factor, level);
    if (position < 0)
        bmod_fail(sample->error, "%s has no level %s. Its levels are %s",
                  text_shown(sample->arena, factor->source->label), text_shown(sample->arena, level),
                  factor_levels_shown(sample->arena, factor));
    return position;
}

bool factor_set_reference(const Sample *sample, Factor *factor, const char *level) {
    const int position = required_position(sample, factor, level);
    if (position < 0) return false;
    const FactorLevel reference = factor->levels.items[position];
    memmove(factor->levels.items + 1, factor->levels.items, (size_t)position * sizeof reference);
    factor->levels.items[0] = reference;
    return true;
}

const Value *factor_indicator(const Sample *sample, const Factor *factor, int position) {
    Arena *arena = sample->arena;
    const FactorLevel *level = &factor->levels.items[position];
    if (factor->logical)
        return level->code ? factor->logical
                           : value_operation(sample, value_constant(sample, 1), "-", factor->logical);
    const char *name = factor->source->text;
    const char *text =
        arena_printf(arena, "%s == %s", written_name(arena, name), written_text(arena, level->label));
    double *numbers = NULL;
    const Value *value = value_new(sample,
                                   (Value){text, BINDS_COMPARISON, .is_logical = true,
                                           .uses_outcome = bmod_has_word(&sample->outcome_names, name)},
                                   &numbers);
    for (int64_t i = 0; i < sample->rows.count; i++) numbers[i] = factor->codes[i] == level->code;
    return value;
}

const Value *column_has_level(const Sample *sample, const Node *name, const char *level) {
    const Factor *factor = factor_of_column(sample, name);
    const int position = factor ? required_position(sample, factor, level) : -1;
    return position < 0 ? NULL : factor_indicator(sample, factor, position);
}

const Value *factor_positions(const Sample *sample, const Factor *factor) {
    const Value *sum = NULL;
    for (int i = 0; i < factor->levels.count; i++) {
        if (factor->levels.items[i].code < 0) continue;
        const Value *part =
            value_operation(sample, value_constant(sample, i + 1), "*", factor_indicator(sample, factor, i));
        sum = sum ? value_operation(sample, sum, "+", part) : part;
    }
    return sum;
}

bool factor_has_numeric_levels(const Factor *factor) {
    double number = 0;
    for (int i = 0; i < factor->levels.count; i++)
        if (!text_number(factor->levels.items[i].label, &number)) return false;
    return true;
}

static bool fail_call(const Sample *sample, const Node *call) {
    return bmod_fail(sample->error,
                     "in the formula, %s: write factor(g), factor(g, levels = c(\"a\", \"b\")) or "
                     "relevel(g, ref = \"b\"), where g is a column",
                     text_shown(sample->arena, call->label));
}

bool list_levels(Arena *arena, const Node *node, BmodWords *labels) {
    const Node *const *args = node->args.items;
    if (node_is_call(node, "c")) {
        for (int i = 0; i < node->args.count; i++)
            if (!list_levels(arena, args[i], labels)) return false;
        return true;
    }
    double first = 0, last = 0;
    if (node_is_operator(node, ":", 2)) {
        if (!text_number(args[0]->label, &first) || !text_number(args[1]->label, &last)) return false;
        if (fabs(last - first) >= MOST_IN_RANGE) return false;
        for (int i = 0; i <= fabs(last - first); i++)
            LIST_PUSH(arena, *labels, arena_printf(arena, "%.15g", first + copysign(i, last - first)));
        return true;
    }
    LIST_PUSH(arena, *labels, node->kind == NODE_TEXT ? node->text : node->label);
    return node->kind == NODE_TEXT || text_number(node->label, &first) ||
           (node->kind == NODE_NAME && !node_is_column(node));
}

/* A level that is listed but never occurs stays, with no rows. */
static bool state_order(const Sample *sample, Factor *factor, BmodWords labels) {
    Arena *arena = sample->arena;
    Factor stated = {factor->source,
                     factor->logical,
                     factor->codes,
                     {ARENA_ARRAY(arena, FactorLevel, labels.count), 0},
                     .has_stated_order = true};
    for (int i = 0; i < labels.count; i++) {
        const int position = position_of(factor, labels.items[i]);
        if (position_of(&stated, labels.items[i]) >= 0)
            return bmod_fail(sample->error, "the level %s is listed twice",
                             text_shown(arena, labels.items[i]));
        stated.levels.items[stated.levels.count++] =
            position < 0 ? (FactorLevel){labels.items[i], -1, 0} : factor->levels.items[position];
    }
    for (int i = 0; i < factor->levels.count; i++)
        if (position_of(&stated, factor->levels.items[i].label) < 0)
            return bmod_fail(sample->error, "%s has the level %s, which `levels` does not list",
                             text_shown(arena, factor->source->label),
                             text_shown(arena, factor->levels.items[i].label));
    *factor = stated;
    return true;
}

/* Whether the node is the argument of some mo() within the tree. */
static bool is_monotonic(const Node *tree, const Node *node) {
    for (int i = 0; i < tree->args.count; i++)
        if (is_monotonic(tree->args.items[i], node)) return true;
    return node_is_call(tree, "mo") && tree->args.count &&
           tree->args.items[0]->span.start == node->span.start;
}

static bool may_be_ordered(const Sample *sample, const Node *call) {
    return call == sample->equation->outcome || is_monotonic(sample->formula->tree, call);
}

static bool choose_contrasts(const Sample *sample, const Node *node, Factor *factor) {
    static const char *const kinds[] = {"sum", "contr.sum", "treatment", "contr.treatment", NULL};
    FormulaCall call;
    int kind = 0;
    if (!call_match(sample->arena, sample->error, node, "object, contr", &call) ||
        !call_choice(&call, "contr", kinds, &kind))
        return false;
    factor->has_sum_contrasts = strstr(kinds[kind], "sum");
    return true;
}

/* `ordered = TRUE` says no more than the order of the levels does. */
static bool apply_argument(const Sample *sample, const Node *call, const Node *arg, Factor *factor) {
    const bool is_relevel = node_is_call(call, "relevel");
    if (arg->keyword && !strcmp(arg->keyword, "ordered") && may_be_ordered(sample, call)) return true;
    BmodWords labels = {0};
    if ((arg->keyword ? strcmp(arg->keyword, is_relevel ? "ref" : "levels") : arg != call->args.items[1]) ||
        !list_levels(sample->arena, arg, &labels) || (is_relevel && labels.count != 1))
        return fail_call(sample, call);
    return is_relevel ? factor_set_reference(sample, factor, labels.items[0])
                      : state_order(sample, factor, labels);
}

static bool factor_of_call(const Sample *sample, const Node *call, Factor **factor) {
    if (node_is_call(call, "ordered") && !may_be_ordered(sample, call))
        return bmod_fail(sample->error,
                         "in the formula, %s: only an outcome or the argument of mo() can be ordered; write "
                         "factor() or mo()",
                         text_shown(sample->arena, call->label));
    if (call->args.count < 1 + node_is_call(call, "relevel")) return fail_call(sample, call);
    const Node *inner = call->args.items[0];
    const Value *number = NULL;
    if (node_is_column(inner))
        *factor = factor_of_column(sample, inner);
    else if (variable_of(sample, inner, factor, &number) && number)
        return fail_call(sample, call);
    if (*factor && node_is_call(call, "C")) return choose_contrasts(sample, call, *factor);
    for (int i = 1; *factor && i < call->args.count; i++)
        if (!apply_argument(sample, call, call->args.items[i], *factor)) *factor = NULL;
    return *factor;
}

bool variable_of(const Sample *sample, const Node *node, Factor **factor, const Value **number) {
    *factor = NULL;
    *number = NULL;
    if (node_makes_factor(node)) return factor_of_call(sample, node, factor);
    const Column *column = node_is_column(node) ? sample_column(sample, node->text) : NULL;
    if (column && column_is_labels(column)) {
        *factor = factor_of_column(sample, node);
        return *factor;
    }
    const Value *value = value_of(sample, node);
    if (value && value->is_logical)
        *factor = factor_of_logical(sample, node, value);
    else
        *number = value;
    return value;
}
