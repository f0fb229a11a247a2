#include "sema/pattern.h"

#include "parser/parser.h"

#include <assert.h>
#include <string.h>

#define HOLE "hole__"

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

static bool is_hole(const char *name) { return !strncmp(name, HOLE, strlen(HOLE)); }

static Expr *fill_name(const Filling *f, const char *name) {
    if (is_hole(name)) return ast_clone_expr(f->arena, f->holes.items[name[strlen(HOLE)] - '1']);
    return ast_name(f->arena, f->span,
                    f->name_local ? f->name_local(f->context, name)
                                  : arena_strndup(f->arena, name, strlen(name) - 1));
}

static Expr *fill_expr(const Filling *f, Expr *expr) {
    if (!expr) return NULL;
    if (expr->kind == EXPR_NAME) return fill_name(f, expr->text);
    expr->span = f->span;
    expr->calls_library = expr->kind == EXPR_CALL;
    for (int i = 0; i < expr->args.count; i++) expr->args.items[i] = fill_expr(f, expr->args.items[i]);
    return expr;
}

static void fill_exprs(const Filling *f, ExprList exprs) {
    for (int i = 0; i < exprs.count; i++) exprs.items[i] = fill_expr(f, exprs.items[i]);
}

static void fill_stmt(const Filling *f, Stmt *stmt) {
    if (!stmt) return;
    if (stmt->kind != STMT_FOR || f->name_local) stmt->span = f->span;
    if (stmt->variable) {
        stmt->variable->name = fill_name(f, stmt->variable->name)->text;
        stmt->variable->span = f->span;
        fill_exprs(f, stmt->variable->sizes);
    }
    Expr **const parts[] = {&stmt->left, &stmt->value, &stmt->lower, &stmt->upper};
    for (int i = 0; i < COUNT_OF(parts); i++) *parts[i] = fill_expr(f, *parts[i]);
    fill_exprs(f, stmt->args);
    fill_stmt(f, stmt->body);
    fill_stmt(f, stmt->otherwise);
    const StmtList written = stmt->statements;
    stmt->statements = (StmtList){0};
    for (int i = 0; i < written.count; i++) {
        Stmt *item = written.items[i];
        if (item->kind == STMT_CALL && is_hole(item->value->text)) {
            ast_append(f->arena, &stmt->statements, f->inner);
            continue;
        }
        fill_stmt(f, item);
        LIST_PUSH(f->arena, stmt->statements, item);
    }
}

StmtList fill_statements(const Filling *filling, const char *text) {
    Arena *arena = filling->arena;
    Source *source = ARENA_NEW(arena, Source);
    *source = (Source){.name = "pattern", .text = spelled_out(arena, text), .is_library = true};
    source->length = strlen(source->text);
    const Program *program = parse_program(arena, source, &(Diags){.arena = arena});
    assert(program);
    Stmt *body = program->functions.items[0]->body;
    fill_stmt(filling, body);
    return body->statements;
}

Expr *fill_expression(const Filling *filling, const char *text) {
    return fill_statements(filling, arena_printf(filling->arena, "return %s;", text)).items[0]->value;
}

Expr *pattern_expr(Arena *arena, Span span, const char *text, ExprList holes) {
    return fill_expression(&(Filling){.arena = arena, .span = span, .holes = holes}, text);
}

Stmt *pattern_stmts(Arena *arena, Span span, const char *text, ExprList holes, Stmt *inner) {
    const Filling filling = {arena, span, holes, .inner = {&inner, inner != NULL}};
    return ast_block(arena, span, fill_statements(&filling, text));
}
