#include "sema/short/quote.h"

#include "parser/parser.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

typedef struct {
    Expansion *x;
    Span span;
    ExprList holes;
    StmtList body;
} Quotation;

static Expr *fill_name(const Quotation *q, const char *name) {
    Expansion *x = q->x;
    if (isupper((unsigned char)name[0])) return ast_clone_expr(x->arena, q->holes.items[name[0] - 'A']);
    const char *key = arena_printf(x->arena, "local %s", name);
    if (!memo_find(x, key)) memo_add(x, key, fresh_name(x, name));
    return ast_name(x->arena, q->span, memo_find(x, key));
}

static Expr *fill_expr(const Quotation *q, Expr *expr) {
    if (!expr) return NULL;
    if (expr->kind == EXPR_NAME) return fill_name(q, expr->text);
    expr->span = q->span;
    expr->calls_library = expr->kind == EXPR_CALL;
    for (int i = 0; i < expr->args.count; i++) expr->args.items[i] = fill_expr(q, expr->args.items[i]);
    return expr;
}

static void fill_exprs(const Quotation *q, ExprList exprs) {
    for (int i = 0; i < exprs.count; i++) exprs.items[i] = fill_expr(q, exprs.items[i]);
}

static StmtList fill_statements(const Quotation *q, StmtList statements);

static Stmt *fill_stmt(const Quotation *q, Stmt *stmt) {
    if (!stmt) return NULL;
    stmt->span = q->span;
    if (stmt->variable) {
        stmt->variable->name = fill_name(q, stmt->variable->name)->text;
        stmt->variable->span = q->span;
        fill_exprs(q, stmt->variable->sizes);
    }
    Expr **const parts[] = {&stmt->left, &stmt->value, &stmt->lower, &stmt->upper};
    for (int i = 0; i < COUNT_OF(parts); i++) *parts[i] = fill_expr(q, *parts[i]);
    fill_exprs(q, stmt->args);
    fill_stmt(q, stmt->body);
    fill_stmt(q, stmt->otherwise);
    stmt->statements = fill_statements(q, stmt->statements);
    return stmt;
}

static StmtList fill_statements(const Quotation *q, StmtList statements) {
    StmtList filled = {0};
    for (int i = 0; i < statements.count; i++) {
        if (statements.items[i]->kind == STMT_CALL)
            ast_append(q->x->arena, &filled, q->body);
        else
            LIST_PUSH(q->x->arena, filled, fill_stmt(q, statements.items[i]));
    }
    return filled;
}

static StmtList parse_statements(Arena *arena, const char *text) {
    const char *model = arena_printf(arena, "model { %s }", text);
    const Source source = {.name = "generated code", .text = model, .length = strlen(model)};
    Diags diags = {.arena = arena};
    const Program *program = parse_program(arena, &source, &diags);
    assert(program);
    return program->blocks[BLOCK_MODEL];
}

StmtList quote_statements(Expansion *x, Span span, StmtList body, const char *text, ExprList holes) {
    return fill_statements(&(Quotation){x, span, holes, body}, parse_statements(x->arena, text));
}

Expr *quote_expr(Expansion *x, Span span, const char *text, ExprList holes) {
    const StmtList parsed = parse_statements(x->arena, arena_printf(x->arena, "target += %s;", text));
    return fill_expr(&(Quotation){.x = x, .span = span, .holes = holes}, parsed.items[0]->value);
}

void add_statements(Expansion *x, BlockKind block, StmtList statements) {
    for (int i = 0; i < statements.count; i++) {
        Stmt *stmt = statements.items[i];
        if (stmt->kind == STMT_DECLARE)
            add_variable(x, block, stmt->variable, stmt->value);
        else
            LIST_PUSH(x->arena, x->model->blocks[block], stmt);
    }
}

Expr *name_after(Expansion *x, const Symbol *owner, const char *ending) {
    return ast_name(x->arena, owner->span,
                    fresh_name(x, arena_printf(x->arena, "%s_%s", owner->name, ending)));
}
