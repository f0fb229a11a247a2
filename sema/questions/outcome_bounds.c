#include "sema/questions/outcome_bounds.h"

#include "ast/query.h"
#include "sema/questions/deriver.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const TypedModel *model;
    const Stmt *loop;     /* around the `~` being read, or NULL */
    StmtList definitions; /* the declarations that give a value */
    VariableList bounded;
    StmtList statements; /* of transformed data, which find the bounds */
} Bounder;

static void list_definition(void *context, Stmt *stmt) {
    Bounder *b = context;
    if (stmt->kind == STMT_DECLARE && stmt->value) LIST_PUSH(b->arena, b->definitions, stmt);
}

/* With each derived value spelt out. The short form assigns to none of them again. */
static Expr *spelt_out(const Bounder *b, Expr *expr) {
    for (int i = 0; expr && i < b->definitions.count; i++)
        if (expr->variable == b->definitions.items[i]->variable && !type_rank(expr->type))
            return spelt_out(b, b->definitions.items[i]->value);
    if (!expr || !expr->args.count) return expr;
    Expr *copy = arena_copy(b->arena, expr, 1, sizeof *expr);
    copy->args.items = ARENA_ARRAY(b->arena, Expr *, expr->args.count);
    for (int i = 0; i < expr->args.count; i++) copy->args.items[i] = spelt_out(b, expr->args.items[i]);
    return copy;
}

/* Counts the uses of anything but data and the loop's counter, and keeps the last. */
static int count_unknowns(const Bounder *b, Expr *expr, Expr **last) {
    if (!expr) return 0;
    int count = 0;
    for (int i = 0; i < expr->args.count; i++) count += count_unknowns(b, expr->args.items[i], last);
    if (expr->kind == EXPR_INDEX && *last == expr->args.items[0]) *last = expr;
    const Variable *variable = expr->variable;
    if (!variable || (b->loop && variable == b->loop->variable) ||
        (variable->is_top_level && variable->block < BLOCK_PARAMETERS))
        return count;
    *last = expr;
    return 1;
}

static Expr *bounds_of(const Bounder *b, const Variable *parameter, bool is_upper) {
    return ast_name(b->arena, parameter->span,
                    arena_printf(b->arena, "%s__%s", parameter->name, is_upper ? "upper" : "lower"));
}

static Expr *unbounded(const Bounder *b, const Variable *parameter, bool is_upper) {
    static const char *const by_rank[] = {"$1", "rep_vector($1, $2)", "rep_matrix($1, $2, $3)"};
    ExprList holes = EXPRS(b->arena, ast_real(b->arena, parameter->span, is_upper ? INFINITY : -INFINITY));
    exprs_append(b->arena, &holes, parameter->sizes);
    return pattern_expr(b->arena, parameter->span, by_rank[parameter->sizes.count], holes);
}

static void declare_bounds(Bounder *b, const Variable *parameter) {
    if (is_listed(b->bounded, parameter)) return;
    LIST_PUSH(b->arena, b->bounded, (Variable *)parameter);
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        Variable *bounds =
            ast_variable(b->arena, parameter->span, bounds_of(b, parameter, is_upper)->text, parameter->type);
        bounds->sizes = ast_clone_exprs(b->arena, parameter->sizes);
        LIST_PUSH(b->arena, b->statements,
                  AST_STMT(b->arena, .kind = STMT_DECLARE, .span = parameter->span, .variable = bounds,
                           .value = unbounded(b, parameter, is_upper)));
    }
}

static bool takes_bounds(const Variable *variable) {
    return variable && variable->is_top_level && variable->block == BLOCK_PARAMETERS &&
           !variable->constraint && !variable->offset && !variable->multiplier &&
           type_rank(variable->type) == type_rank((Type){.base = variable->type.base});
}

/* The end of the support must be a monotone function of one parameter. Whether it rises may depend on the
 * row. */
static void bound_by_end(Bounder *b, const Stmt *tilde, Expr *end, bool is_upper) {
    Arena *arena = b->arena;
    Expr *outcome = spelt_out(b, tilde->left);
    Expr *use = NULL;
    if (count_unknowns(b, outcome, &use) || count_unknowns(b, end, &use) != 1 || type_rank(use->type)) return;
    const Expr *root = ast_root(use);
    if (!takes_bounds(root->variable)) return;
    const Variate function = monotone_in(end, use);
    if (!function.is_invertible) return;
    declare_bounds(b, root->variable);
    const Span span = end->span;
    Stmt *update = pattern_stmts(
        arena, span,
        "real edge__ = $1; real at__ = edge__ - 1e-6 * (1 + fabs(edge__)); real before__ = $2;"
        "at__ = 2 * edge__ - at__; real room__ = $3 * ($2 - before__);"
        "if (room__ > 0) $4 = fmax($4, edge__); else if (room__ < 0) $5 = fmin($5, edge__);",
        EXPRS(arena,
              variate_inverse(arena, &function, pattern_expr(arena, span, "1.0 * $1", EXPRS(arena, outcome))),
              expr_replacing(arena, end, use, ast_name(arena, span, "at__")),
              ast_int(arena, span, is_upper ? 1 : -1),
              expr_replacing(arena, use, root, bounds_of(b, root->variable, false)),
              expr_replacing(arena, use, root, bounds_of(b, root->variable, true))),
        NULL);
    if (tilde->args.count)
        update =
            pattern_stmts(arena, span, "if ($1 > 0) { @ }",
                          EXPRS(arena, clauses_density_part(arena, tilde, ast_int(arena, span, 1))), update);
    if (b->loop) {
        Stmt head = *b->loop;
        head.body = NULL;
        Stmt *loop = ast_clone_stmt(arena, &head);
        loop->body = update;
        update = loop;
    }
    LIST_PUSH(arena, b->statements, update);
}

/* Only an end that is an argument itself is a wall. One that is computed, as on a circle, may be a
 * convention. */
static void read_tilde(Bounder *b, const Stmt *tilde) {
    const Density *density = density_of(b->arena, b->model, tilde->value, tilde->left);
    const Distribution *distribution = density ? density->distribution : NULL;
    if (!distribution || type_rank(tilde->left->type) || distribution->variate->type.base != BASE_REAL)
        return;
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        const Expr *end = is_upper ? distribution->upper : distribution->lower;
        const int position = ast_parameter_named(end, distribution->parameters);
        Expr *argument = position < 0 ? NULL : density->args.items[position];
        if (argument && !type_rank(argument->type)) bound_by_end(b, tilde, spelt_out(b, argument), is_upper);
    }
}

/* A `~` within a branch or a sum may not apply. */
static void read_statement(Bounder *b, const Stmt *stmt) {
    if (stmt->kind == STMT_TILDE) read_tilde(b, stmt);
    for (int i = 0; stmt->kind == STMT_BLOCK && i < stmt->statements.count; i++)
        read_statement(b, stmt->statements.items[i]);
    if (stmt->kind != STMT_FOR || b->loop) return;
    b->loop = stmt;
    read_statement(b, stmt->body);
    b->loop = NULL;
}

static void narrow(const Bounder *b, Variable *parameter) {
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        Expr **bound = is_upper ? &parameter->upper : &parameter->lower,
             *found = bounds_of(b, parameter, is_upper);
        *bound = *bound ? pattern_expr(b->arena, parameter->span, is_upper ? "fmin($1, $2)" : "fmax($1, $2)",
                                       EXPRS(b->arena, *bound, found))
                        : found;
    }
}

TypedModel *model_with_outcome_bounds(Arena *arena, TypedModel *model, BmodError *error) {
    Bounder b = {arena, .model = model};
    Stmt *body = ast_block(arena, (Span){model->source, 0, 0}, model->blocks[BLOCK_MODEL]);
    if (!model->schema->columns.count) return model;
    visit_stmts(ast_block(arena, body->span, model->blocks[BLOCK_TRANSFORMED_PARAMETERS]), list_definition,
                &b);
    visit_stmts(body, list_definition, &b);
    read_statement(&b, body);
    if (!b.bounded.count) return model;

    TypedModel *copy = arena_copy(arena, model, 1, sizeof *model);
    for (BlockKind block = BLOCK_DATA; block < BLOCK_COUNT; block++) {
        copy->blocks[block] = (StmtList){0};
        for (int i = 0; i < model->blocks[block].count; i++) {
            const Stmt *stmt = model->blocks[block].items[i];
            Stmt *own = ast_clone_stmt(arena, stmt);
            if (is_listed(b.bounded, stmt->variable)) narrow(&b, own->variable);
            LIST_PUSH(arena, copy->blocks[block], own);
        }
    }
    ast_append(arena, &copy->blocks[BLOCK_TRANSFORMED_DATA], b.statements);
    return check_written(arena, copy, error) ? copy : NULL;
}
