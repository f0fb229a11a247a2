#include "sema/short/quote.h"

#include "sema/pattern.h"

static const char *name_local(void *context, const char *name) {
    Expansion *x = context;
    const char *key = arena_printf(x->arena, "local %s", name);
    if (!memo_find(x, key)) memo_add(x, key, fresh_name(x, name));
    return memo_find(x, key);
}

StmtList quote_statements(Expansion *x, Span span, StmtList body, const char *text, ExprList holes) {
    return fill_statements(&(Filling){x->arena, span, holes, body, name_local, x}, text);
}

Expr *quote_expr(Expansion *x, Span span, const char *text, ExprList holes) {
    return fill_expression(&(Filling){x->arena, span, holes, {0}, name_local, x}, text);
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
