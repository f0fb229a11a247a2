/* Writes the blocks. Parameters and derived values are written when first used, which orders them. */
#include "sema/short/short.h"

#include "sema/short/discrete/discrete.h"

#include <string.h>

static Stmt *loop(Expansion *x, const char *name, const char *size, Stmt *body) {
    const Span span = body->span;
    return AST_STMT(
        x->arena, .kind = STMT_FOR, .span = span, .variable = ast_variable(x->arena, span, name, TYPE_INT),
        .lower = ast_int(x->arena, span, 1), .upper = ast_name(x->arena, span, size), .body = body);
}

Stmt *loop_over(Expansion *x, const Place *place, Stmt *body) {
    /* The loader leaves such rows out of a reduction. */
    if (place->rows && place->rows->has_lags && !place->rows->frame.reduces)
        body = AST_STMT(x->arena, .kind = STMT_IF, .span = body->span, .body = body,
                        .value = use_data(x, &(Place){place->range, .rows = place->rows},
                                          (DataUse){.as = AS_USABLE}, body->span));
    return loop_over_all(x, place, body);
}

Stmt *loop_over_all(Expansion *x, const Place *place, Stmt *body) {
    if (place->rows) {
        body = loop(x, x->row, place->rows->frame.size, body);
        body->shown_position = use_data(x, &(Place){place->range, .rows = place->rows},
                                        (DataUse){.as = AS_FILE_ROW}, body->span);
    }
    for (int i = place->range.factors.count - 1; i >= 0; i--) {
        const Symbol *factor = place->range.factors.items[i];
        body = loop(x, factor->level, factor->n_levels, body);
        body->shown_factor = factor->name;
    }
    return body;
}

Expr *count_of(Expansion *x, const Place *place, Span span) {
    Expr *count = place->rows ? ast_name(x->arena, span, place->rows->frame.size) : NULL;
    for (int i = 0; i < place->range.factors.count; i++) {
        Expr *n_levels = ast_name(x->arena, span, place->range.factors.items[i]->n_levels);
        count = count ? ast_binary(x->arena, span, OPERATOR_MUL, count, n_levels) : n_levels;
    }
    return count ? count : ast_int(x->arena, span, 1);
}

Place place_of(Expansion *x, Symbol *symbol, BlockKind block) {
    if (symbol->range.is_rows && !symbol->rows) {
        symbol->rows = row_set_new(x, symbol->name, symbol->span);
        symbol->rows->frame.is_labelled = true;
        symbol->rows->frame.lacks = symbol->fills ? symbol->fills->name : NULL;
    }
    return (Place){.range = symbol->range, .rows = symbol->rows, .block = block};
}

/* Sizes, bounds, offsets and multipliers are single values, fixed before the variable exists. */
static Expr *rewrite_fixed(Expansion *x, const Expr *expr, bool wants_int) {
    return rewrite(x, &(Place){.block = BLOCK_PARAMETERS}, expr, wants_int);
}

static Variable *declared_variable(Expansion *x, const Place *place, const Symbol *symbol) {
    ExprList sizes = {0};
    for (int i = 0; i < symbol->sizes.count; i++)
        LIST_PUSH(x->arena, sizes, rewrite_fixed(x, symbol->sizes.items[i], true));
    const bool is_real = symbol->type.base == BASE_VOID ||
                         (type_equal(symbol->type, TYPE_INT) && place->block != BLOCK_GENERATED_QUANTITIES);
    Variable *variable =
        variable_over(x, place, symbol->name, symbol->span, is_real ? TYPE_REAL : symbol->type, sizes);
    const Variable *declared = symbol->declaration ? symbol->declaration : &(Variable){0};
    const bool wants_int = variable->type.base == BASE_INT;
    variable->constraint = declared->constraint;
    variable->offset = rewrite_fixed(x, declared->offset, false);
    variable->multiplier = rewrite_fixed(x, declared->multiplier, false);
    variable->lower = rewrite_fixed(
        x, symbol->role == ROLE_PARAMETER ? symbol->bounds[SIDE_LOWER] : declared->lower, wants_int);
    variable->upper = rewrite_fixed(
        x, symbol->role == ROLE_PARAMETER ? symbol->bounds[SIDE_UPPER] : declared->upper, wants_int);
    return variable;
}

static Variable *inferred_variable(Expansion *x, const Place *place, const Symbol *symbol,
                                   const Expr *value) {
    const Expr *typed = typed_copy(x, value);
    ExprList sizes = {0};
    Type type = type_is_error(typed->type) ? TYPE_REAL : typed->type;
    if (!infer_sizes(x, typed, &sizes))
        SHORT_ERROR(x, symbol->span,
                    "'%s' is of type %s, and its sizes must be given, as in 'vector[3] %s = ...'",
                    symbol->name, type_name(x->arena, type), symbol->name);
    if (type.base == BASE_INT && place->block != BLOCK_GENERATED_QUANTITIES) type.base = BASE_REAL;
    return variable_over(x, place, symbol->name, symbol->span, type, sizes);
}

static void emit_derived(Expansion *x, Symbol *symbol) {
    const bool is_inlined =
        symbol->range.is_rows || symbol->discretes || (symbol->is_constant && !symbol->range.factors.count);
    Place place = place_of(x, symbol,
                           symbol->is_needed && !is_inlined ? BLOCK_TRANSFORMED_PARAMETERS
                                                            : BLOCK_GENERATED_QUANTITIES);
    place.allows_missing = true;
    Expr *value = rewrite(x, &place, symbol_value(symbol), symbol->type.base == BASE_INT);
    symbol->variable = symbol->declaration ? declared_variable(x, &place, symbol)
                                           : inferred_variable(x, &place, symbol, value);
    symbol->variable->is_unsaved = symbol->range.is_rows || symbol->is_hidden;
    add_variable(x, place.block, symbol->variable, range_rank(place.range) ? NULL : value);
    if (!range_rank(place.range)) return;
    const Span span = symbol->definition->span;
    Stmt *fill = AST_STMT(x->arena, .kind = STMT_ASSIGN, .span = span, .value = value,
                          .left = element_at(x, &place, symbol->name, span));
    LIST_PUSH(x->arena, x->model->blocks[place.block], loop_over(x, &place, fill));
}

static void check_data_leave_room(Expansion *x, const Symbol *parameter) {
    Expr *lower = parameter->variable->lower, *upper = parameter->variable->upper;
    if (!lower || !upper || !is_known_from_data(x, lower) || !is_known_from_data(x, upper)) return;
    const char *message = arena_printf(
        x->arena, "'%s' %s, but no value does so in every row; check the signs of the data there",
        parameter->name, parameter->narrowed_by);
    add_statements(x, BLOCK_TRANSFORMED_DATA,
                   QUOTE(x, parameter->span, "if ($1 >= $2) reject($3);", lower, upper,
                         ast_string(x->arena, parameter->span, message)));
}

void emit_symbol(Expansion *x, Symbol *symbol) {
    if (symbol->variable || symbol->is_emitting || (symbol->discrete && symbol->discretes & x->summed))
        return;
    if (symbol->role == ROLE_DERIVED) {
        symbol->is_emitting = true;
        emit_derived(x, symbol);
        return;
    }
    const Place place = place_of(x, symbol, BLOCK_PARAMETERS);
    symbol->variable = symbol->discrete
                           ? variable_over(x, &place, symbol->name, symbol->span, TYPE_REAL, (ExprList){0})
                           : declared_variable(x, &place, symbol);
    if (symbol->discrete && is_cut_without_cdf(x, symbol)) {
        symbol->variable->lower = rewrite_fixed(x, symbol->declaration->lower, false);
        symbol->variable->upper = rewrite_fixed(x, symbol->declaration->upper, false);
    }
    if (symbol->is_bound_by_data) check_data_leave_room(x, symbol);
    add_variable(x, BLOCK_PARAMETERS, symbol->variable, NULL);
}

/* The members of a group over rows have the same rows. */
static void place_group(Expansion *x, SumGroup *group) {
    group->place = place_of(x, group->members.items[0]->symbol, BLOCK_MODEL);
    for (int i = 1; i < group->members.count; i++) group->members.items[i]->symbol->rows = group->place.rows;
    for (int i = 0; i < group->inner.count; i++) place_group(x, group->inner.items[i]);
}

static void emit_derived_values(Expansion *x) {
    for (int is_needed = 1; is_needed >= 0; is_needed--)
        for (int i = 0; i < x->defined.count; i++)
            if (x->defined.items[i]->role == ROLE_DERIVED && x->defined.items[i]->is_needed == is_needed)
                emit_symbol(x, x->defined.items[i]);
}

static void emit_blocks(Expansion *x) {
    x->schema = x->model->schema = ARENA_NEW(x->arena, BmodSchema);
    x->scope.block = BLOCK_GENERATED_QUANTITIES;
    x->row = fresh_name(x, "row");
    add_loop_variable(x, x->row, (Span){x->model->source, 0, 0});
    declare_data(x);
    for (int i = 0; i < x->groups.count; i++) place_group(x, x->groups.items[i]);
    for (int i = 0; i < x->defined.count; i++)
        if (x->defined.items[i]->role == ROLE_PARAMETER) emit_symbol(x, x->defined.items[i]);
    count_states(x);
    for (int i = 0; i < x->terms.count; i++) emit_term(x, &x->terms.items[i]);
    emit_sums(x);
    emit_recovery(x);
    const int first_derived = x->model->blocks[BLOCK_GENERATED_QUANTITIES].count;
    emit_derived_values(x);
    emit_exact_table(x, first_derived);
    note_missing_rows(x);
    link_lags(x);
    finish_schema(x);
}

bool short_expand(TypedModel *model, StmtList statements, Summing summing) {
    void (*const steps[])(Expansion *) = {
        read_lags,    read_counts,           assign_roles,   find_discretes, check_compared_sums,
        infer_ranges, find_level_reductions, infer_supports, check_signs,    group_discretes,
        find_imputed, emit_blocks,           report_names};
    Checker *checker = model->checker;
    const int n_errors = checker->diags->n_errors;
    Expansion x = {.arena = checker->arena, .checker = checker, .model = model, .summing = summing};
    read_tildes(&x, statements);
    read_comparisons(&x, statements);
    name_squares(&x, statements);
    collect_symbols(&x, write_out_smooths(&x, statements));
    for (int i = 0; i < COUNT_OF(steps) && checker->diags->n_errors == n_errors; i++) steps[i](&x);
    return checker->diags->n_errors == n_errors;
}

void short_drop_repeated_diags(Diags *diags) {
    int count = 0;
    for (int i = 0; i < diags->list.count; i++) {
        const Diag diag = diags->list.items[i];
        const Diag *kept = diags->list.items;
        while (kept < diags->list.items + count &&
               (kept->span.start != diag.span.start || strcmp(kept->message, diag.message)))
            kept++;
        if (kept == diags->list.items + count)
            diags->list.items[count++] = diag;
        else
            diags->n_errors -= diag.level == DIAG_ERROR;
    }
    diags->list.count = count;
}
