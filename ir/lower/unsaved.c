/* Finds the generated quantities that a draw can do without unless the user asks for them. */
#include "ir/lower/lowerer.h"

/* The first top-level variable that a statement declares or assigns to, or NULL. */
static const Variable *defined_by(const Stmt *stmt) {
    if (!stmt) return NULL;
    const Variable *variable = stmt->kind == STMT_ASSIGN ? ast_root(stmt->left)->variable : stmt->variable;
    if (variable && variable->is_top_level) return variable;
    variable = defined_by(stmt->body);
    for (int i = 0; i < stmt->statements.count && !variable; i++)
        variable = defined_by(stmt->statements.items[i]);
    return variable;
}

/* The short form defines each variable in statements of its own, before any use. */
void split_off_unsaved(Lowerer *l, const StmtList *block, StmtList *always, StmtList *on_request) {
    bool *is_optional = ARENA_ARRAY(l->arena, bool, block->count);
    for (int i = block->count - 1; i >= 0; i--) {
        const Variable *variable = defined_by(block->items[i]);
        is_optional[i] = variable && variable->is_unsaved;
        for (int later = i + 1; later < block->count && is_optional[i]; later++)
            is_optional[i] = is_optional[later] || !ast_stmt_mentions(block->items[later], variable);
    }
    for (int i = 0; i < block->count; i++)
        LIST_PUSH(l->arena, *(is_optional[i] ? on_request : always), block->items[i]);
}
