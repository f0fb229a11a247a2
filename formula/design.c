#include "formula/design.h"

#include "runtime/data/cells.h"

#include <ctype.h>

enum { MOST_CODES = 6 };

typedef struct {
    const Node *node;
    Factor *factor; /* or one of: */
    const Value *number;
    Predictors basis;
} DesignVariable;

/* A hyphen between words is no minus. */
static const char *sign_word(const char *at, const char *start) {
    switch (*at) {
    case '<': return at[1] == '=' ? "le" : "lt";
    case '>': return at[1] == '=' ? "ge" : "gt";
    case '!': return "not";
    case '^': return "pow";
    case '+': return "plus";
    case '*': return "times";
    case '-': return at == start || at[-1] == ' ' || at[-1] == '(' ? "minus" : "";
    default: return "";
    }
}

const char *stem_of(Arena *arena, const char *label) {
    char *stem = ARENA_ARRAY(arena, char, strlen("_minus_") * strlen(label) + 1), *end = stem;
    for (const char *at = label; *at; at++) {
        if (isalnum((unsigned char)*at) || (unsigned char)*at >= 0x80) {
            *end++ = *at;
            continue;
        }
        if (end > stem && end[-1] != '_') *end++ = '_';
        if (*sign_word(at, label)) end = stpcpy(stpcpy(end, sign_word(at, label)), "_");
    }
    if (end > stem && end[-1] == '_') end[-1] = 0;
    return *stem ? stem : "x";
}

const char *squeezed_stem_of(Arena *arena, const char *label) {
    const char *stem = stem_of(arena, label);
    char *squeezed = ARENA_ARRAY(arena, char, strlen(stem) + 1), *end = squeezed;
    for (; *stem; stem++)
        if (*stem != '_') *end++ = *stem;
    return squeezed;
}

static const char *stem_of_node(Arena *arena, const Node *node) {
    if (node_is_latent(node)) return latent_stem(arena, node);
    return stem_of(arena, node_is_call(node, "I") ? node->label + 1 : node->label);
}

bool references_apply(const Sample *sample, References references, Factor *factor) {
    for (int i = 0; node_is_column(factor->source) && i < references.count; i++) {
        Reference *reference = &references.items[i];
        if (strcmp(reference->column, factor->source->text)) continue;
        reference->is_used = true;
        if (!factor_set_reference(sample, factor, reference->level)) return false;
    }
    return true;
}

/* A level that is listed but never occurs has no column, as in R's lm. One that occurs only where the outcome
 * is missing comes last, and its column of zeros is left out as any other is. */
static bool settle_levels(const Sample *sample, Factor *factor, References references) {
    Arena *arena = sample->arena;
    LIST(FactorLevel) unfitted = {0};
    int count = 0;
    for (int i = 0; i < factor->levels.count; i++) {
        const FactorLevel level = factor->levels.items[i];
        if (level.count)
            factor->levels.items[count++] = level;
        else if (level.code >= 0)
            LIST_PUSH(arena, unfitted, level);
    }
    factor->levels.count = count;
    if (count < 2)
        return bmod_fail(
            sample->error,
            "%s has only the level %s, so there is nothing to contrast. Take it out of the formula",
            text_shown(arena, factor->source->label), factor_levels_shown(arena, factor));
    if (!references_apply(sample, references, factor)) return false;
    for (int i = 0; i < unfitted.count; i++) factor->levels.items[factor->levels.count++] = unfitted.items[i];
    return true;
}

/* Each level but the last against the mean of them all, numbered as R does. A level with no fitted row keeps
 * its own column, so that it is left out. */
static Predictors sum_contrasts(const Sample *sample, const DesignVariable *variable) {
    Arena *arena = sample->arena;
    const Factor *factor = variable->factor;
    int last = factor->levels.count - 1;
    while (last > 0 && !factor->levels.items[last].count) last--;
    Predictors columns = {0};
    for (int i = 0; i < factor->levels.count; i++) {
        if (i == last) continue;
        const Value *value = factor_indicator(sample, factor, i);
        if (factor->levels.items[i].count)
            value = value_operation(sample, value, "-", factor_indicator(sample, factor, last));
        const int number = columns.count + 1;
        LIST_PUSH(
            arena, columns,
            ((Predictor){arena_printf(arena, "%s%d", variable->node->label, number), variable->node->label,
                         arena_printf(arena, "%s%d", stem_of_node(arena, factor->source), number),
                         .value = value}));
    }
    return columns;
}

static Predictors indicators(const Sample *sample, const DesignVariable *variable, int first) {
    Arena *arena = sample->arena;
    const char *label = variable->node->label;
    const Factor *factor = variable->factor;
    Predictors columns = {0};
    for (int i = first; i < factor->levels.count; i++) {
        const char *level = factor->levels.items[i].label;
        const char *stem =
            arena_printf(arena, "%s%s", stem_of_node(arena, factor->source), stem_of(arena, level));
        LIST_PUSH(arena, columns,
                  ((Predictor){arena_printf(arena, "%s%s", label, level), label, stem,
                               factor_indicator(sample, factor, i), factor->logical ? NULL : factor,
                               .is_indicator = true}));
    }
    return columns;
}

static Predictors columns_of_variable(const Sample *sample, const DesignVariable *variable,
                                      bool has_contrasts) {
    Arena *arena = sample->arena;
    const Node *node = variable->node;
    Predictors columns = {0};
    if (variable->factor)
        columns = has_contrasts && variable->factor->has_sum_contrasts
                      ? sum_contrasts(sample, variable)
                      : indicators(sample, variable, has_contrasts);
    if (variable->number)
        LIST_PUSH(
            arena, columns,
            ((Predictor){node->label, node->label, stem_of_node(arena, node), .value = variable->number}));
    for (int c = 0; c < variable->basis.count; c++) LIST_PUSH(arena, columns, variable->basis.items[c]);
    for (int c = 0; c < columns.count; c++)
        LIST_PUSH(arena, columns.items[c].multiplicands, ((Multiplicand){node, columns.items[c].value}));
    return columns;
}

/* `b` is one variable's. */
static Predictor interaction(const Sample *sample, const Predictor *a, const Predictor *b) {
    Arena *arena = sample->arena;
    Predictor product = {arena_printf(arena, "%s:%s", a->label, b->label),
                         arena_printf(arena, "%s:%s", a->term, b->term),
                         arena_printf(arena, "%s_%s", a->stem, b->stem),
                         .value = value_operation(sample, a->value, "*", b->value),
                         .is_interaction = true,
                         .is_indicator = a->is_indicator && b->is_indicator};
    for (int i = 0; i < a->multiplicands.count; i++)
        LIST_PUSH(arena, product.multiplicands, a->multiplicands.items[i]);
    LIST_PUSH(arena, product.multiplicands, b->multiplicands.items[0]);
    return product;
}

/* Those on the left vary fastest. */
static Predictors interactions(const Sample *sample, Predictors left, Predictors right) {
    Arena *arena = sample->arena;
    Predictors columns = {0};
    for (const Predictor *b = right.items; b < right.items + right.count; b++)
        for (const Predictor *a = left.items; a < left.items + left.count; a++)
            LIST_PUSH(arena, columns, interaction(sample, a, b));
    return columns;
}

static bool fail_size(const Sample *sample, const DesignVariable *variable) {
    const char *name = variable->factor ? variable->factor->source->label : NULL;
    return bmod_fail(
        sample->error, "with %s the formula has more than %d coefficients%s",
        text_shown(sample->arena, variable->node->label), FORMULA_MAX_COEFFICIENTS,
        name ? arena_printf(sample->arena, ". For a column with many levels, write (1 | %s)", name) : "");
}

/* With no intercept, the first factor takes its place and keeps all its levels. */
static bool add_terms(const Sample *sample, const TermSet *terms, const DesignVariable *variables,
                      Design *design) {
    bool lacks_intercept = !terms->has_intercept;
    for (int t = 0; t < terms->terms.count; t++) {
        Predictors columns = {0};
        for (int v = 0; v < terms->variables.count; v++) {
            if (!product_has(&terms->terms.items[t], v)) continue;
            const Factor *factor = variables[v].factor;
            const bool has_contrasts = factor && !lacks_intercept && term_has_margin(terms, t, v);
            lacks_intercept &= !factor;
            const int64_t width = factor                ? factor->levels.count - has_contrasts
                                  : variables[v].number ? 1
                                                        : variables[v].basis.count;
            if (design->columns.count + width * (columns.count ? columns.count : 1) >
                FORMULA_MAX_COEFFICIENTS)
                return fail_size(sample, &variables[v]);
            const Predictors own = columns_of_variable(sample, &variables[v], has_contrasts);
            columns = columns.count ? interactions(sample, columns, own) : own;
        }
        for (int i = 0; i < columns.count; i++) LIST_PUSH(sample->arena, design->columns, columns.items[i]);
    }
    return true;
}

/* R saves a factor whose levels are 1, 2, 3... just as it saves those numbers. */
static bool looks_like_codes(const Sample *sample, const DesignVariable *variable) {
    if (!variable->number || !node_is_column(variable->node)) return false;
    bool occurs[MOST_CODES + 1] = {0};
    int count = 0, greatest = 0;
    for (int64_t i = 0; i < sample->rows.count; i++) {
        const double number = variable->number->numbers[i];
        if (!(number >= 1 && number <= MOST_CODES && number == floor(number))) return false;
        count += !occurs[(int)number];
        occurs[(int)number] = true;
        if (number > greatest) greatest = (int)number;
    }
    return count > 2 && count == greatest;
}

static void warn_of_doubtful_levels(const Sample *sample, const DesignVariable *variable,
                                    BmodWords *warnings) {
    if (variable->factor->logical || !node_is_column(variable->node)) return;
    const char *doubt = column_labels_doubt(sample->arena, sample_column(sample, variable->node->text));
    if (doubt && !bmod_has_word(warnings, doubt)) LIST_PUSH(sample->arena, *warnings, doubt);
}

/* Finds a term whose columns mark each row once. */
static bool find_held_intercept(const Sample *sample, Predictors columns) {
    double n_marked = 0;
    for (int c = 0, first = 0; c < columns.count; c++) {
        if (strcmp(columns.items[c].term, columns.items[first].term)) first = c, n_marked = 0;
        if (!columns.items[c].is_indicator) continue;
        for (int64_t i = 0; i < sample->rows.count; i++) n_marked += columns.items[c].value->numbers[i];
        if (n_marked < (double)sample->rows.count) continue;
        for (int k = first; k <= c; k++) columns.items[k].holds_intercept = true;
        return true;
    }
    return false;
}

static bool read_variable(const Sample *sample, const TermSet *terms, DesignVariable *variable) {
    const Node *node = variable->node;
    if (node_is_basis(node)) return basis_columns(sample, node, &variable->basis);
    if (!node_is_latent(node)) return variable_of(sample, node, &variable->factor, &variable->number);
    if (terms->varies_by_group)
        return bmod_fail(sample->error, "%s cannot vary by group", text_shown(sample->arena, node->label));
    variable->number = latent_guide(sample, node);
    return variable->number;
}

/* A latent column's numbers are only a guide, so it is no alias of any other. */
static bool choose_columns(const Sample *sample, Predictors extra, Design *design, BmodWords *warnings) {
    Arena *arena = sample->arena;
    const Predictors all = design->columns;
    design->columns = (Predictors){0};
    for (int c = 0; c < all.count; c++)
        if (!all.items[c].value->is_latent) LIST_PUSH(arena, design->columns, all.items[c]);
    for (int c = 0; c < extra.count; c++) LIST_PUSH(arena, design->columns, extra.items[c]);
    design_drop_aliases(sample, design, warnings);
    for (int c = 0; c < all.count; c++) {
        if (!all.items[c].value->is_latent) continue;
        if (value_is_constant(sample, all.items[c].value))
            return bmod_fail(sample->error, "%s is the same in every row. Take it out of the formula",
                             text_shown(arena, all.items[c].label));
        LIST_PUSH(arena, design->columns, all.items[c]);
    }
    return true;
}

bool design_of(const Sample *sample, const TermSet *terms, Predictors extra, References references,
               Design *design, BmodWords *warnings) {
    DesignVariable *variables = ARENA_ARRAY(sample->arena, DesignVariable, terms->variables.count);
    for (int v = 0; v < terms->variables.count; v++) {
        DesignVariable *variable = &variables[v];
        variable->node = terms->variables.items[v];
        if (variable->node->kind == NODE_CALL && value_has_reduction(variable->node->text))
            return bmod_fail(sample->error,
                             "%s is one number, and no term. Arithmetic goes in I(), as in I(x - mean(x))",
                             text_shown(sample->arena, variable->node->label));
        if (!terms_use(terms, v)) continue;
        if (!read_variable(sample, terms, variable)) return false;
        if (!variable->factor) continue;
        if (!settle_levels(sample, variable->factor, references)) return false;
        warn_of_doubtful_levels(sample, variable, warnings);
    }
    *design = (Design){.has_intercept = terms->has_intercept, .varies_by_group = terms->varies_by_group};
    for (int v = 0; v < terms->variables.count; v++)
        if (looks_like_codes(sample, &variables[v]))
            LIST_PUSH(sample->arena, design->possible_codes, variables[v].node->label);
    if (!add_terms(sample, terms, variables, design) || !choose_columns(sample, extra, design, warnings))
        return false;
    design->has_constant = design->has_intercept || find_held_intercept(sample, design->columns);
    return true;
}
