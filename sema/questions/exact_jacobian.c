#include "sema/questions/exact_jacobian.h"

#include "sema/checker.h"
#include "sema/questions/deriver.h"
#include "sema/questions/sites.h"

static const char output_name[] = "log_jacobian__";

/* All the values that the site is of, over its loop if it is in one. NULL if they are picked by an index. */
static Expr *values_of(Arena *arena, const BmodSchema *schema, const Variate *variate) {
    const Expr *row = variate->raw->variable ? NULL : variate_row(variate);
    const SchemaVariable *entry = schema_variable(schema, variate->anchor->name);
    if (!row || row->kind == EXPR_INT) return variate->raw;
    const bool takes_each = (entry && entry->column) || (row->variable && !row->variable->is_top_level);
    return takes_each ? ast_name(arena, variate->raw->span, variate->anchor->name) : NULL;
}

/* Statements that add up the output. False if some outcome's values are not known. */
static bool sum_slopes(Arena *arena, TypedModel *model, StmtList *sums) {
    const Sites sites = sites_of_model(arena, model, flow_new(arena, model)).of_data;
    ExprList summed = {0};
    for (const Site *site = sites.items; site < sites.items + sites.count; site++) {
        const Span span = site->call->span;
        if (site->measure != OF_DENSITY || !variate_is_rescaled(&site->variate)) continue;
        Expr *values = values_of(arena, model->schema, &site->variate);
        if (!values || (site->tilde && site->tilde->args.count)) return false;
        bool is_new = true;
        for (int i = 0; i < summed.count; i++) is_new &= !ast_expr_equal(summed.items[i], values);
        if (!is_new) continue;
        LIST_PUSH(arena, summed, values);
        const bool is_single = values == site->variate.raw && !type_rank(values->type);
        Expr *slope = variate_log_slope(arena, &site->variate, ast_name(arena, span, "value__"));
        LIST_PUSH(arena, *sums,
                  pattern_stmts(arena, span,
                                is_single ? "real value__ = $1; $3 += $2;"
                                          : "for (value__ in to_array_1d($1)) $3 += $2;",
                                EXPRS(arena, values, slope, ast_name(arena, span, output_name)), NULL));
    }
    return true;
}

static void generate(Arena *arena, TypedModel *model, StmtList sums) {
    const Span span = {model->source, 0, 0};
    Variable *output = ast_variable(arena, span, output_name, TYPE_REAL);
    output->is_unsaved = true;
    StmtList statements = STMTS(arena, AST_STMT(arena, .kind = STMT_DECLARE, .span = span, .variable = output,
                                                .value = ast_int(arena, span, 0)));
    ast_append(arena, &statements, sums);
    Checker *checker = model->checker;
    const Frame outer = checker->frame;
    checker->frame = (Frame){0};
    for (BlockKind block = BLOCK_DATA; block <= BLOCK_TRANSFORMED_DATA; block++)
        for (int i = 0; i < model->blocks[block].count; i++)
            if (model->blocks[block].items[i]->kind == STMT_DECLARE)
                scope_push(arena, &checker->frame,
                           (Binding){model->blocks[block].items[i]->variable, ACCESS_ARGUMENT});
    check_block(checker, BLOCK_GENERATED_QUANTITIES, statements);
    mark_recursion(checker);
    checker->frame = outer;
    ast_append(arena, &model->blocks[BLOCK_GENERATED_QUANTITIES], statements);
}

/* In the block form a term that is more than a density may hold a Jacobian of the program's own. */
static bool has_only_densities(Arena *arena, TypedModel *model) {
    const Terms *terms = terms_find(arena, model);
    for (const Term *term = terms->terms.items; term < terms->terms.items + terms->terms.count; term++)
        if (!term->density) return false;
    return true;
}

void model_add_exact_jacobian(Arena *arena, TypedModel *model) {
    if (model->blocks[BLOCK_PARAMETERS].count) return;
    BmodSchema *schema = model->schema;
    StmtList sums = {0};
    const bool is_summed = sum_slopes(arena, model, &sums);
    if (schema->log_jacobian || (is_summed && !sums.count && !schema->has_transformed_outcome)) return;
    schema->has_transformed_outcome = true;
    if (!is_summed || !(schema->columns.count || has_only_densities(arena, model))) return;
    generate(arena, model, sums);
    schema->log_jacobian = output_name;
    LIST_PUSH(arena, schema->internal, output_name);
}
