/* Statements that say something about a name, and define none: `hide(a, b);`, `levels(y) = {"low", "high"};`
 * and `before(level) = 0;`. */
#include "sema/short/expansion.h"

#include <string.h>

static bool is_call_of(const Expr *expr, const char *name) {
    return expr->kind == EXPR_CALL && !strcmp(expr->text, name);
}

bool is_annotation(const Stmt *stmt) {
    if (stmt->kind == STMT_CALL) return is_call_of(stmt->value, "hide");
    return stmt->kind == STMT_ASSIGN && !stmt->op &&
           (is_call_of(stmt->left, "levels") || is_call_of(stmt->left, "before"));
}

static void read_hidden(Expansion *x, const Expr *call) {
    LIST_EACH (arg, call->args) {
        Symbol *symbol = symbol_of(x, *arg);
        if (symbol && (symbol->definition || symbol->declaration))
            symbol->is_hidden = true;
        else
            SHORT_ERROR(x, (*arg)->span, "hide takes the bare names of parameters and derived values");
    }
}

static void read_levels(Expansion *x, Symbol *column, const Expr *list) {
    bool is_list = list->kind == EXPR_ARRAY && list->args.count > 1;
    for (int i = 0; is_list && i < list->args.count; i++) {
        const Expr *level = list->args.items[i];
        is_list = level->kind == EXPR_STRING || literal_value(x, level, &(double){0});
        const char *text = level->kind == EXPR_STRING ? level->text : source_text(x, level->span);
        if (bmod_has_word(&column->listed_levels, text))
            SHORT_ERROR(x, level->span, "this level is listed twice");
        LIST_PUSH(x->arena, column->listed_levels, text);
    }
    if (!is_list) SHORT_ERROR(x, list->span, "list two levels or more, as in {\"low\", \"high\"}");
    if (symbol_value(column))
        SHORT_ERROR(x, list->span, "'%s' is derived, and only a column has levels", column->name);
}

void read_annotation(Expansion *x, const Stmt *stmt) {
    if (stmt->kind == STMT_CALL) {
        read_hidden(x, stmt->value);
        return;
    }
    const Expr *call = stmt->left;
    Symbol *symbol = call->args.count == 1 ? symbol_of(x, call->args.items[0]) : NULL;
    const bool lists_levels = is_call_of(call, "levels");
    if (!symbol)
        SHORT_ERROR(x, call->span, "%s takes the bare name of something that the model uses", call->text);
    else if (lists_levels ? symbol->listed_levels.count > 0 : symbol->start != NULL)
        SHORT_ERROR(x, call->span, "%s(%s) is given twice", call->text, symbol->name);
    else if (lists_levels)
        read_levels(x, symbol, stmt->value);
    else
        symbol->start = stmt->value;
}
