/* Assignments, plain and compound. */
#include "sema/checker.h"

static bool has_effect(const Expr *expr) {
    if (!expr) return false;
    if (expr->kind == EXPR_CALL && suffix_has_effect(name_suffix(expr->text))) return true;
    for (int i = 0; i < expr->args.count; i++)
        if (has_effect(expr->args.items[i])) return true;
    return false;
}

/* `a[i] += b` becomes `a[i] = a[i] + b`, so an index that draws a random number is first given a name. */
static void name_indices_with_effects(Arena *arena, Expr *left, StmtList *declarations) {
    const bool is_part = ast_root(left) != left;
    if (is_part) name_indices_with_effects(arena, left->args.items[0], declarations);
    for (int i = is_part; i < left->args.count; i++) {
        Expr *index = left->args.items[i];
        if (!has_effect(index)) continue;
        if (index->kind == EXPR_RANGE) {
            name_indices_with_effects(arena, index, declarations);
            continue;
        }
        const char *name = arena_printf(arena, "index%d__", declarations->count + 1);
        LIST_PUSH(arena, *declarations,
                  AST_STMT(arena, .kind = STMT_DECLARE, .span = index->span, .value = index,
                           .variable = ast_variable(arena, index->span, name, (Type){.base = BASE_ANY})));
        left->args.items[i] = ast_name(arena, index->span, name);
    }
}

static bool keeps_a_dimension(const Expr *indexing) {
    for (int i = 1; i < indexing->args.count; i++)
        if (indexing->args.items[i]->type.array_rank) return true;
    return false;
}

static void check_writable(Checker *checker, const Expr *name) {
    const Binding *binding = scope_find(checker, name->text);
    Variable *variable = binding->variable;
    if (binding->access == ACCESS_ARGUMENT)
        CHECK_ERROR(checker, name->span,
                    "'%s' is an argument, so it cannot be assigned; copy it to a local variable", name->text);
    else if (binding->access == ACCESS_LOOP)
        CHECK_ERROR(checker, name->span, "'%s' is a loop's variable, so it cannot be assigned", name->text);
    else if (variable->block != checker->frame.block)
        CHECK_ERROR(checker, name->span, "'%s' belongs to the %s block, so it cannot be assigned here",
                    name->text, block_name(variable->block));
    variable->is_assigned = true;
}

static Type check_left(Checker *checker, Expr *left) {
    Type type = check_value(checker, left);
    if (type_is_error(type)) return type;
    const Expr *root = left;
    for (; root != ast_root(left); root = root->args.items[0]) {
        if (root == left || !keeps_a_dimension(root)) continue;
        CHECK_ERROR(checker, left->span,
                    "on the left of '=', a range or an array of indices must be in the last brackets");
        return TYPE_ERROR;
    }
    if (root->kind == EXPR_NAME) {
        check_writable(checker, root);
        if (!checker->is_generated && !checker_in_library(checker) && indices_read(left, root))
            CHECK_ERROR(checker, left->span,
                        "'%s' is assigned here and is also its own index; store the index first", root->text);
        return type;
    }
    CHECK_ERROR(checker, left->span, "only a variable, or a part of one, can be assigned");
    return TYPE_ERROR;
}

void check_assignment(Checker *checker, Stmt *stmt) {
    Arena *arena = checker->arena;
    if (stmt->left->kind == EXPR_TUPLE) {
        check_unpacking(checker, stmt);
        return;
    }
    StmtList steps = {0};
    if (stmt->op) name_indices_with_effects(arena, stmt->left, &steps);
    if (steps.count) {
        LIST_PUSH(arena, steps, arena_copy(arena, stmt, 1, sizeof *stmt));
        *stmt = *ast_block(arena, stmt->span, steps);
        check_stmt(checker, stmt);
        return;
    }
    Expr *old_value = stmt->op ? ast_clone_expr(arena, stmt->left) : NULL;
    Type left = check_left(checker, stmt->left);
    if (old_value && !type_is_error(left))
        stmt->value = ast_binary(arena, stmt->span, stmt->op, old_value, stmt->value);
    stmt->op = OPERATOR_NONE;
    Type right = check_value(checker, stmt->value);
    if (!type_converts(right, left))
        CHECK_ERROR(checker, stmt->span, "cannot assign %s to %s", type_name(arena, right),
                    type_name(arena, left));
}
