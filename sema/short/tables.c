/* The data block and its schema. A column becomes one variable for each way in which it is laid out. */
#include "sema/short/expansion.h"

#include <string.h>

static void make_known(Expansion *x, Variable *variable) {
    scope_push(x->arena, &x->scope, (Binding){variable, ACCESS_ASSIGNABLE});
}

void add_variable(Expansion *x, BlockKind block, Variable *variable, Expr *value) {
    make_known(x, variable);
    LIST_PUSH(x->arena, x->model->blocks[block],
              AST_STMT(x->arena, .kind = STMT_DECLARE, .span = variable->span, .variable = variable,
                       .value = value));
}

void add_loop_variable(Expansion *x, const char *name, Span span) {
    make_known(x, ast_variable(x->arena, span, name, TYPE_INT));
}

static Variable *add_size(Expansion *x, const char *wish, Span span) {
    Variable *variable = ast_variable(x->arena, span, fresh_name(x, wish), TYPE_INT);
    add_variable(x, BLOCK_DATA, variable, NULL);
    return variable;
}

static void declare_whole(Expansion *x, Symbol *symbol) {
    Variable *variable = symbol->declaration
                             ? ast_clone_variable(x->arena, symbol->declaration)
                             : ast_variable(x->arena, symbol->span, symbol->name, symbol->type);
    variable->qualifier = QUALIFIER_NONE;
    variable->type = symbol->type;
    if (variable->sizes.count && variable->sizes.count < type_rank(variable->type))
        SHORT_ERROR(x, variable->span, "give all the sizes of '%s', or none", symbol->name);
    for (int i = variable->sizes.count; i < type_rank(variable->type); i++) {
        const Variable *size =
            add_size(x, arena_printf(x->arena, "%s_size%d", symbol->name, i + 1), symbol->span);
        schema_declare(x->arena, x->schema, size);
        LIST_PUSH(x->arena, variable->sizes, ast_name(x->arena, symbol->span, size->name));
    }
    schema_declare(x->arena, x->schema, variable);
    symbol->variable = variable;
    take_name(x, symbol->name);
    if (!symbol_is_container(symbol)) use_whole(x, symbol, symbol->span);
}

/* A container joins the data block only if it is used as a whole, and not merely row by row. */
Expr *use_whole(Expansion *x, Symbol *symbol, Span span) {
    const char *key = arena_printf(x->arena, "whole %s", symbol->name);
    if (!memo_find(x, key)) {
        memo_add(x, key, symbol->name);
        add_variable(x, BLOCK_DATA, symbol->variable, NULL);
    }
    return ast_name(x->arena, span, symbol->name);
}

static void declare_factor(Expansion *x, Symbol *root) {
    root->n_levels = add_size(x, arena_printf(x->arena, "n_%s", root->name), root->span)->name;
    SchemaFactor entry = {.size = root->n_levels};
    for (int i = 0; i < x->symbols.count; i++) {
        Symbol *factor = x->symbols.items[i];
        if (!factor->is_factor || factor_root(factor) != root) continue;
        LIST_PUSH(x->arena, entry.columns, factor->name);
        factor->is_column = factor->is_text = factor->is_required = true;
        factor->n_levels = root->n_levels;
        factor->level = fresh_name(x, arena_printf(x->arena, "%s_level", factor->name));
        add_loop_variable(x, factor->level, factor->span);
    }
    LIST_PUSH(x->arena, x->schema->factors, entry);
}

void declare_data(Expansion *x) {
    for (int is_container = 0; is_container <= 1; is_container++)
        for (int i = 0; i < x->symbols.count; i++)
            if (x->symbols.items[i]->is_whole && symbol_is_container(x->symbols.items[i]) == is_container)
                declare_whole(x, x->symbols.items[i]);
    for (int i = 0; i < x->symbols.count; i++)
        if (x->symbols.items[i]->is_factor && !x->symbols.items[i]->same_levels)
            declare_factor(x, x->symbols.items[i]);
}

RowSet *row_set_new(Expansion *x, const char *owner, Span span) {
    RowSet *rows = ARENA_NEW(x->arena, RowSet);
    rows->index = x->row_sets.count;
    rows->frame.size = add_size(x, rows->index ? arena_printf(x->arena, "N_%s", owner) : "N", span)->name;
    rows->frame.line = span_position(span).line;
    LIST_PUSH(x->arena, x->row_sets, rows);
    return rows;
}

static RowSet *table_root(RowSet *rows) {
    while (rows->same_table) rows = rows->same_table;
    return rows;
}

Variable *variable_over(Expansion *x, const Place *place, const char *name, Span span, Type element,
                        ExprList sizes) {
    const int rank = range_rank(place->range);
    const bool is_vector = rank == 1 && type_equal(element, TYPE_REAL);
    Variable *variable =
        ast_variable(x->arena, span, name,
                     is_vector ? (Type){.base = BASE_VECTOR}
                               : (Type){.base = element.base, .array_rank = element.array_rank + rank});
    for (int i = 0; i < rank; i++)
        LIST_PUSH(x->arena, variable->sizes,
                  ast_name(x->arena, span,
                           place->rows ? place->rows->frame.size : place->range.factors.items[i]->n_levels));
    for (int i = 0; i < sizes.count; i++)
        LIST_PUSH(x->arena, variable->sizes, ast_clone_expr(x->arena, sizes.items[i]));
    if (variable->sizes.count > MAX_RANK)
        SHORT_ERROR(x, span, "a variable can have at most %d dimensions", MAX_RANK);
    return variable;
}

Expr *element_at(Expansion *x, const Place *place, const char *name, Span span) {
    ExprList args = EXPRS(x->arena, ast_name(x->arena, span, name));
    for (int i = 0; i < range_rank(place->range); i++)
        LIST_PUSH(x->arena, args,
                  ast_name(x->arena, span, place->rows ? x->row : place->range.factors.items[i]->level));
    return args.count == 1 ? args.items[0] : ast_expr(x->arena, EXPR_INDEX, span, args);
}

static void describe_use(Expansion *x, const Place *place, DataUse use, const Variable *variable) {
    SchemaVariable entry = {.name = variable->name,
                            .as = use.as,
                            .column = use.column ? use.column->name : NULL,
                            .text = use.text,
                            .frame = place->rows ? place->rows->index : SCHEMA_NO_FRAME,
                            .target = use.target ? use.target->index : SCHEMA_NO_FRAME,
                            .bounds = schema_bounds(variable),
                            .is_recorded = place->is_clause,
                            .is_imputed = place->is_imputed,
                            .lag = place->lag,
                            .has_start = place->has_start};
    for (int i = 0; i < place->range.factors.count; i++)
        LIST_PUSH(x->arena, entry.by, place->range.factors.items[i]->name);
    LIST_PUSH(x->arena, x->schema->variables, entry);
    if (use.target && table_root(use.target) != table_root(place->rows))
        table_root(use.target)->same_table = table_root(place->rows);
    const bool leaves_out_rows = !place->is_optional && !place->is_imputed && !place->lag.steps;
    if (use.column && place->rows && leaves_out_rows)
        LIST_PUSH(x->arena, place->rows->frame.columns, use.column->name);
    if (use.column && place->rows && place->is_variate) place->rows->frame.observes = true;
}

/* The first layout of a column keeps the column's own name. */
static const char *name_for(Expansion *x, DataUse use) {
    static const char *const words[] = {[AS_EQUALS] = "equals",     [AS_LEVEL] = "level",
                                        [AS_POSITION] = "position", [AS_ORDINAL] = "ordinal",
                                        [AS_FILE_ROW] = "file_row", [AS_GAP] = "gap",
                                        [AS_POINT] = "point",       [AS_HAS_EARLIER] = "has_earlier",
                                        [AS_USABLE] = "has_lags",   [AS_VISITS] = "visits",
                                        [AS_LATER] = "later"};
    if (!use.column) return fresh_name(x, words[use.as]);
    if (use.text || use.target)
        return fresh_name(x, arena_printf(x->arena, "%s_%s", use.column->name, words[use.as]));
    return take_name(x, use.column->name) ? use.column->name : fresh_name(x, use.column->name);
}

static Variable *variable_for(Expansion *x, const Place *place, DataUse use, const char *name, Span span) {
    const bool is_number = use.as == AS_NUMBER;
    if (is_number && use.column && symbol_is_container(use.column)) {
        Variable *rows = ast_clone_variable(x->arena, use.column->variable);
        rows->name = name;
        rows->sizes.items[0] = ast_name(x->arena, span, place->rows->frame.size);
        if (!rows->type.array_rank) rows->constraint = CONSTRAINT_NONE;
        schema_declared(x->schema, use.column->name)->is_by_row = true;
        return rows;
    }
    Variable *variable =
        variable_over(x, place, name, span, use.is_int || !is_number ? TYPE_INT : TYPE_REAL, (ExprList){0});
    const Variable *declared = is_number && use.column && !place->is_clause ? use.column->declaration : NULL;
    if (declared && declared->lower)
        variable->lower = rewrite(x, &(Place){.block = BLOCK_DATA}, declared->lower, use.is_int);
    if (declared && declared->upper)
        variable->upper = rewrite(x, &(Place){.block = BLOCK_DATA}, declared->upper, use.is_int);
    return variable;
}

const char *reading_key(const Expansion *x, const Place *place) {
    const char *key = arena_printf(
        x->arena, "%d %d%d%d%d%d %d %s\n%s", place->rows ? place->rows->index : -1, place->is_clause,
        place->is_optional, place->is_imputed, place->has_start, place->lag.is_residual, place->lag.steps,
        place->lag.time ? place->lag.time : "", bmod_join(x->arena, &place->lag.groups, "\n"));
    for (int i = 0; i < place->range.factors.count; i++)
        key = arena_printf(x->arena, "%s %s", key, place->range.factors.items[i]->name);
    return key;
}

static const char *use_key(const Expansion *x, const Place *place, DataUse use) {
    return arena_printf(x->arena, "%d %d %d %s\n%s\n%s", (int)use.as, use.is_int,
                        use.target ? use.target->index : -1, reading_key(x, place),
                        use.column ? use.column->name : "", use.text ? use.text : "");
}

SchemaFactor *schema_factor_now(const Expansion *x, const Symbol *factor) {
    return (SchemaFactor *)schema_factor(x->schema, factor->n_levels);
}

Expr *use_data(Expansion *x, const Place *place, DataUse use, Span span) {
    Symbol *column = use.column;
    use.is_int &= !place->is_clause;
    if (column && !symbol_is_container(column)) {
        column->is_column = true;
        column->is_text |= use.as != AS_NUMBER && !use.target;
        column->is_observed |= place->is_variate;
        column->is_in_clause |= place->is_clause;
        column->leaves_out_rows |= !place->is_optional;
        column->is_required |=
            !place->rows || !(place->allows_missing || (place->lag.steps && column->role == ROLE_OUTCOME));
    }
    const char *key = use_key(x, place, use);
    const char *name = memo_find(x, key);
    if (!name) {
        name = place->lag.steps && column && !use.target
                   ? fresh_name(x, arena_printf(x->arena, "%s_earlier", column->name))
                   : name_for(x, use);
        memo_add(x, key, name);
        Variable *variable = variable_for(x, place, use, name, span);
        describe_use(x, place, use, variable);
        add_variable(x, BLOCK_DATA, variable, NULL);
    }
    return element_at(x, place, name, span);
}

/* What else may be wrong when a column is absent. */
static const char *absence_hint(const Expansion *x, const Symbol *symbol) {
    if (symbol->declaration) return NULL;
    if (symbol->definition)
        return arena_printf(
            x->arena,
            "No other '~' depends on '%s', so it is an outcome; if it is a parameter, add `parameter %s;`.",
            symbol->name, symbol->name);
    if (symbol->role == ROLE_OUTCOME && symbol->is_depended_on)
        return arena_printf(x->arena,
                            "If it is a parameter, give the prior to a name of its own and derive it, as in "
                            "`log_value ~ normal(0, 1); %s = exp(log_value);`.",
                            symbol->name);
    if (symbol->is_factor || symbol->role == ROLE_OUTCOME) return NULL;
    return arena_printf(x->arena, "If it is a parameter, give it a prior, as in `%s ~ normal(0, 1);`.",
                        symbol->name);
}

static void note_rowless_likelihood(Expansion *x, const TildeTerm *term) {
    const Symbol *variate = term->variate;
    if (variate && variate->role == ROLE_PARAMETER) return;
    if (!(variate && variate->is_indexed ? variate->range : range_of(x, term->stmt->left)).is_rows)
        x->schema->rowless_line = span_position(term->stmt->span).line;
}

/* A per-row value named `estimable` or `estimable_...` says which rows can be predicted, and so goes by the
 * rows of the first likelihood. */
static void tie_estimability(Expansion *x) {
    static const char prefix[] = "estimable_";
    RowSet *observed = NULL;
    for (int i = x->row_sets.count - 1; i >= 0; i--)
        if (x->row_sets.items[i]->frame.observes) observed = x->row_sets.items[i];
    for (int i = 0; observed && i < x->symbols.count; i++) {
        const Symbol *symbol = x->symbols.items[i];
        const bool is_named =
            !strcmp(symbol->name, "estimable") || !strncmp(symbol->name, prefix, strlen(prefix));
        if (!is_named || symbol->role != ROLE_DERIVED || !symbol->rows || !symbol->is_constant) continue;
        LIST_PUSH(x->arena, x->schema->estimable, symbol->name);
        if (table_root(symbol->rows) != table_root(observed))
            table_root(symbol->rows)->same_table = table_root(observed);
    }
}

static SchemaColumn column_entry(Expansion *x, const Symbol *column) {
    const int n_matches = count_needed_matches(x, column);
    const bool only_qualifies = column->is_in_clause && !column->is_observed && !column->is_required;
    return (SchemaColumn){.name = column->name,
                          .only_qualifies = only_qualifies,
                          .is_optional = !column->leaves_out_rows,
                          .is_text = column->is_text || column->listed_levels.count,
                          .categories = column->categories,
                          .levels = column->listed_levels,
                          .is_observed = column->is_observed,
                          .is_outcome = column->is_observed && !column->is_required && !column->missing_cells,
                          .is_imputed = column->missing_cells && !column->is_required,
                          .is_matched = n_matches > 0,
                          .is_only_matched = n_matches && n_matches == count_needed_uses(x, column),
                          .hint = absence_hint(x, column)};
}

void finish_schema(Expansion *x) {
    tie_estimability(x);
    for (int i = 0; i < x->terms.count; i++) {
        const Expr *left = x->terms.items[i].stmt->left;
        if (left->kind != EXPR_INDEX && left->args.count > 0) x->schema->has_transformed_outcome = true;
        note_rowless_likelihood(x, &x->terms.items[i]);
    }
    for (int i = 0; i < x->row_sets.count; i++) {
        RowSet *rows = x->row_sets.items[i];
        rows->frame.group = table_root(rows)->index;
        LIST_PUSH(x->arena, x->schema->frames, rows->frame);
    }
    for (int i = 0; i < x->symbols.count; i++) {
        const Symbol *symbol = x->symbols.items[i];
        if (symbol->role == ROLE_PARAMETER && !symbol->declaration && !symbol->fills)
            LIST_PUSH(x->arena, x->schema->parameters, symbol->name);
        for (int k = 0; symbol->role == ROLE_PARAMETER && k < symbol->range.factors.count; k++)
            LIST_PUSH(x->arena, x->schema->parameter_factors, symbol->range.factors.items[k]->n_levels);
        if (symbol->role == ROLE_PARAMETER && symbol->is_hidden)
            LIST_PUSH(x->arena, x->schema->hidden, symbol->name);
        if (symbol->is_column) LIST_PUSH(x->arena, x->schema->columns, column_entry(x, symbol));
    }
    schema_add_outputs(x->arena, x->schema, x->model->blocks);
}
