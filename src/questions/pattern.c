#include "questions/pattern.h"

#include "parser/parser.h"
#include "questions/flow.h"

#include <assert.h>
#include <string.h>

#define HOLE "hole__"

typedef struct {
    Arena *arena;
    Span span;
    ExprList holes;
    Stmt *inner;
} Filling;

/* Only the compiler may end a name in "__", so the parser sees a 0 after it. */
static const char *spelled_out(Arena *arena, const char *pattern) {
    char *text = arena_alloc(arena, strlen(pattern) + 1, sizeof HOLE "0();"), *end = text;
    for (const char *at = pattern; *at; at++) {
        if (*at == '$' || *at == '@')
            end = stpcpy(end, *at == '$' ? HOLE : HOLE "0();");
        else
            *end++ = *at;
        if (at > pattern && at[-1] == '_' && *at == '_') *end++ = '0';
    }
    return arena_printf(arena, "void pattern() { %s }", text);
}

static const char *as_in_pattern(Arena *arena, const char *name) {
    return name && strstr(name, "__0") ? arena_strndup(arena, name, strlen(name) - 1) : name;
}

static void place_expr(void *context, Expr *expr) {
    const Filling *filling = context;
    expr->span = filling->span;
    expr->text = as_in_pattern(filling->arena, expr->text);
    expr->calls_library = expr->kind == EXPR_CALL;
}

static void fill_expr(void *context, Expr *expr) {
    const Filling *filling = context;
    if (expr->kind != EXPR_NAME || strncmp(expr->text, HOLE, strlen(HOLE))) return;
    *expr = *ast_clone_expr(filling->arena, filling->holes.items[expr->text[strlen(HOLE)] - '1']);
}

/* A loop keeps the library's span, so that messages leave out its variable. */
static void place_stmt(void *context, Stmt *stmt) {
    const Filling *filling = context;
    if (stmt->kind != STMT_FOR) stmt->span = filling->span;
    if (!stmt->variable) return;
    stmt->variable->span = filling->span;
    stmt->variable->name = as_in_pattern(filling->arena, stmt->variable->name);
}

static void fill_stmt(void *context, Stmt *stmt) {
    const Filling *filling = context;
    if (stmt->kind != STMT_CALL || strcmp(stmt->value->text, HOLE)) return;
    *stmt = *(filling->inner ? filling->inner : ast_block(filling->arena, filling->span, (StmtList){0}));
}

Stmt *pattern_stmts(Arena *arena, Span span, const char *pattern, ExprList holes, Stmt *inner) {
    Source *source = ARENA_NEW(arena, Source);
    *source = (Source){.name = "pattern", .text = spelled_out(arena, pattern), .is_library = true};
    source->length = strlen(source->text);
    const Program *program = parse_program(arena, source, &(Diags){.arena = arena});
    assert(program);
    Stmt *body = program->functions.items[0]->body;
    Filling filling = {arena, span, holes, inner};
    visit_exprs(body, place_expr, &filling);
    visit_exprs(body, fill_expr, &filling);
    visit_stmts(body, place_stmt, &filling);
    visit_stmts(body, fill_stmt, &filling);
    return body;
}

Expr *pattern_expr(Arena *arena, Span span, const char *pattern, ExprList holes) {
    const char *statement = arena_printf(arena, "return %s;", pattern);
    return pattern_stmts(arena, span, statement, holes, NULL)->statements.items[0]->value;
}

Expr *expr_replacing(Arena *arena, const Expr *expr, const Expr *part, const Expr *replacement) {
    if (!expr || expr == part) return ast_clone_expr(arena, expr ? replacement : NULL);
    Expr node = *expr;
    node.args = (ExprList){0};
    Expr *copy = ast_clone_expr(arena, &node);
    for (int i = 0; i < expr->args.count; i++)
        LIST_PUSH(arena, copy->args, expr_replacing(arena, expr->args.items[i], part, replacement));
    return copy;
}
