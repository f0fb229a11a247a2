/* Writes the blocks. Parameters and derived values are written when first used, which orders them. */
#include "sema/short/short.h"

#include "sema/short/expansion.h"

#include <string.h>

static Stmt *loop(Expansion *x, const char *name, const char *size, Stmt *body) {
    const Span span = body->span;
    return AST_STMT(
        x->arena, .kind = STMT_FOR, .span = span, .variable = ast_variable(x->arena, span, name, TYPE_INT),
        .lower = ast_int(x->arena, span, 1), .upper = ast_name(x->arena, span, size), .body = body);
}

Stmt *loop_over(Expansion *x, const Place *place, Stmt *body) {
    if (place->rows) {
        body = loop(x, x->row, place->rows->size, body);
        body->shown_position = use_data(x, place, (DataUse){.as = "file_row"}, body->span);
    }
    for (int i = place->range.factors.count - 1; i >= 0; i--) {
        const Symbol *factor = place->range.factors.items[i];
        body = loop(x, factor->level, factor->n_levels, body);
        body->shown_factor = factor->name;
    }
    return body;
}

static Place place_of(Expansion *x, Symbol *symbol, BlockKind block) {
    if (symbol->range.is_rows && !symbol->rows) {
        symbol->rows = row_set_new(x, symbol->name, symbol->span);
        json_object_set_new(symbol->rows->entry, "labelled", json_true());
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
    const bool is_inlined = symbol->range.is_rows || (symbol->is_constant && !symbol->range.factors.count);
    Place place = place_of(x, symbol,
                           symbol->is_needed && !is_inlined ? BLOCK_TRANSFORMED_PARAMETERS
                                                            : BLOCK_GENERATED_QUANTITIES);
    place.allows_missing = true;
    Expr *value = rewrite(x, &place, symbol_value(symbol), symbol->type.base == BASE_INT);
    symbol->variable = symbol->declaration ? declared_variable(x, &place, symbol)
                                           : inferred_variable(x, &place, symbol, value);
    symbol->variable->is_unsaved = symbol->range.is_rows;
    add_variable(x, place.block, symbol->variable, range_rank(place.range) ? NULL : value);
    if (!range_rank(place.range)) return;
    const Span span = symbol->definition->span;
    Stmt *fill = AST_STMT(x->arena, .kind = STMT_ASSIGN, .span = span, .value = value,
                          .left = element_at(x, &place, symbol->name, span));
    LIST_PUSH(x->arena, x->model->blocks[place.block], loop_over(x, &place, fill));
}

void emit_symbol(Expansion *x, Symbol *symbol) {
    if (symbol->variable) return;
    if (symbol->role == ROLE_DERIVED) {
        emit_derived(x, symbol);
        return;
    }
    const Place place = place_of(x, symbol, BLOCK_PARAMETERS);
    symbol->variable = declared_variable(x, &place, symbol);
    add_variable(x, BLOCK_PARAMETERS, symbol->variable, NULL);
}

static bool has_function(const Expansion *x, const char *distribution, const char *ending) {
    return table_has(x->checker, arena_printf(x->arena, "%s_%s", distribution, ending), false);
}

static bool has_constant_inputs(const Expansion *x, const Symbol *parameter) {
    return expr_is_constant(x, parameter->definition->value) &&
           expr_is_constant(x, parameter->bounds[SIDE_LOWER]) &&
           expr_is_constant(x, parameter->bounds[SIDE_UPPER]);
}

/* Truncating a narrowed prior to its bounds renormalises it. Where there is no CDF to do that with, a
 * constant normaliser may be left out, but not one that depends on parameters. */
static void renormalise(Expansion *x, const Symbol *parameter, Stmt *prior) {
    if (!parameter->narrowed_by) return;
    const char *distribution = prior->value->text;
    const bool has_upper = prior->upper || parameter->is_narrowed[SIDE_UPPER];
    const bool has_cdf = has_function(x, distribution, has_upper ? "lcdf" : "lccdf");
    if (has_cdf && parameter->is_narrowed[SIDE_LOWER]) prior->lower = parameter->bounds[SIDE_LOWER];
    if (has_cdf && parameter->is_narrowed[SIDE_UPPER]) prior->upper = parameter->bounds[SIDE_UPPER];
    if (!has_cdf && !has_constant_inputs(x, parameter) && density_named(x->checker, distribution, TYPE_REAL))
        SHORT_ERROR(x, prior->value->span, "'%s' %s, so this prior must be renormalised, but '%s' has no CDF",
                    parameter->name, parameter->narrowed_by, distribution);
    const char *note = arena_printf(
        x->arena, "'%s' %s, so its %s prior is truncated to %s%s.", parameter->name, parameter->narrowed_by,
        distribution, support_text(x->arena, parameter->bounds[SIDE_LOWER], parameter->bounds[SIDE_UPPER]),
        has_cdf ? " and renormalised" : "; having no CDF, it is not renormalised");
    schema_append(x->schema, "notes", json_string(note));
}

static Place place_of_term(Expansion *x, const Term *term) {
    Symbol *variate = term->variate;
    if (variate && variate->role == ROLE_PARAMETER) return place_of(x, variate, BLOCK_MODEL);
    Place place = {.range = variate && variate->is_indexed ? variate->range : range_of(x, term->stmt->left),
                   .block = BLOCK_MODEL};
    if (place.range.is_rows)
        place.rows = row_set_new(x, variate ? variate->name : "outcome", term->stmt->span);
    return place;
}

/* Stan would count the left side once for each element of such an argument. */
static void check_counted_once(Expansion *x, const Stmt *tilde, const char *density) {
    if (!type_is_scalar(typed_copy(x, tilde->left)->type)) return;
    ExprList args = EXPRS(x->arena, tilde->left);
    for (int i = 0; i < tilde->value->args.count; i++) LIST_PUSH(x->arena, args, tilde->value->args.items[i]);
    const Expr *typed = typed_copy(x, ast_call(x->arena, tilde->span, density, args));
    for (int i = 1; typed->callee.broadcast && i < args.count; i++)
        if (type_rank(typed->args.items[i]->type) >
            type_rank(typed->callee.function->parameters.items[i]->type))
            SHORT_ERROR(
                x, args.items[i]->span,
                "this is of type %s, but the left of '~' is a single number; pick an element, as in v[row]",
                type_name(x->arena, typed->args.items[i]->type));
}

static void emit_term(Expansion *x, const Term *term) {
    const Place place = place_of_term(x, term);
    Stmt *tilde = arena_copy(x->arena, term->stmt, 1, sizeof *tilde);
    if (term->variate && term->variate->role == ROLE_PARAMETER) renormalise(x, term->variate, tilde);
    const Expr *call = tilde->value;
    const char *density = density_named(x->checker, call->text, TYPE_REAL);
    const int n_args = call->args.count + 1;
    const bool is_int = density && argument_wants_int(x, density, n_args, 0, false);

    Place left = place;
    left.is_variate = left.allows_missing = true;
    tilde->left = rewrite(
        x, &left, term->variate ? ast_name(x->arena, tilde->left->span, term->variate->name) : tilde->left,
        is_int);
    ExprList args = {0};
    for (int i = 1; i < n_args; i++)
        LIST_PUSH(x->arena, args,
                  rewrite(x, &place, call->args.items[i - 1],
                          density && argument_wants_int(x, density, n_args, i, false)));
    tilde->value = ast_call(x->arena, call->span, call->text, args);
    tilde->lower = rewrite(x, &place, tilde->lower, is_int);
    tilde->upper = rewrite(x, &place, tilde->upper, is_int);
    if (density) check_counted_once(x, tilde, density);
    LIST_PUSH(x->arena, x->model->blocks[BLOCK_MODEL], loop_over(x, &place, tilde));
}

static void emit_blocks(Expansion *x) {
    x->schema = json_object();
    x->scope.block = BLOCK_GENERATED_QUANTITIES;
    x->row = fresh_name(x, "row");
    add_loop_variable(x, x->row, (Span){x->model->source, 0, 0});
    declare_data(x);
    for (int i = 0; i < x->defined.count; i++)
        if (x->defined.items[i]->role == ROLE_PARAMETER) emit_symbol(x, x->defined.items[i]);
    for (int i = 0; i < x->terms.count; i++) emit_term(x, &x->terms.items[i]);
    for (int is_needed = 1; is_needed >= 0; is_needed--)
        for (int i = 0; i < x->defined.count; i++)
            if (x->defined.items[i]->role == ROLE_DERIVED && x->defined.items[i]->is_needed == is_needed)
                emit_symbol(x, x->defined.items[i]);
    finish_schema(x);
}

bool short_expand(TypedModel *model, StmtList statements, Summing summing) {
    void (*const steps[])(Expansion *) = {assign_roles, infer_ranges, infer_supports,
                                          check_signs,  emit_blocks,  report_names};
    Checker *checker = model->checker;
    const int n_errors = checker->diags->n_errors;
    Expansion x = {.arena = checker->arena, .checker = checker, .model = model, .summing = summing};
    collect_symbols(&x, statements);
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
