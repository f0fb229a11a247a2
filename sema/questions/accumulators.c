/* Scalars that only collect terms on their way to the target. */
#include "sema/questions/terms.h"

static void add_addends(Arena *arena, Expr *expr, bool is_negated, Addends *addends) {
    const bool is_sum = expr->op == OPERATOR_ADD || expr->op == OPERATOR_SUB;
    if (!is_sum || type_rank(expr->type)) {
        LIST_PUSH(arena, *addends, ((Addend){expr, is_negated}));
        return;
    }
    add_addends(arena, expr->args.items[0], is_negated, addends);
    add_addends(arena, expr->args.items[1], is_negated != (expr->op == OPERATOR_SUB), addends);
}

Addends addends_of(Arena *arena, Expr *sum) {
    Addends addends = {0};
    add_addends(arena, sum, false, &addends);
    return addends;
}

typedef struct {
    Arena *arena;
    const Variable *variable;
    int n_mentions, n_explained;
    bool is_other; /* it is assigned something else than itself plus terms */
} Census;

static int count_added(const Census *census, Expr *sum) {
    const Addends addends = addends_of(census->arena, sum);
    int count = 0;
    for (int i = 0; i < addends.count; i++)
        count += addends.items[i].expr->variable == census->variable && !addends.items[i].is_negated;
    return count;
}

static void count_mention(void *context, Expr *expr) {
    Census *census = context;
    census->n_mentions += expr->variable == census->variable;
}

static void count_increment(void *context, Stmt *stmt) {
    Census *census = context;
    if (stmt->kind != STMT_ASSIGN || stmt->left->variable != census->variable) return;
    census->is_other |= count_added(census, stmt->value) != 1;
    census->n_explained += 2;
}

/* It must be added to the target once, unconditionally, after the last statement that mentions it. */
static bool is_accumulator(Arena *arena, const Variable *variable, StmtList scope) {
    Census census = {.arena = arena, .variable = variable};
    bool ends_in_target = false, is_declared = false, may_be_skipped = false;
    for (int i = 0; i < scope.count; i++) {
        Stmt *stmt = scope.items[i];
        const int n_before = census.n_mentions;
        visit_exprs(stmt, count_mention, &census);
        visit_stmts(stmt, count_increment, &census);
        is_declared |= stmt->variable == variable;
        may_be_skipped |= is_declared && stmt_may_jump(arena, stmt);
        if (census.n_mentions > n_before)
            ends_in_target =
                !may_be_skipped && stmt->kind == STMT_TARGET && count_added(&census, stmt->value) == 1;
    }
    return ends_in_target && !census.is_other && census.n_mentions == census.n_explained + 1;
}

typedef struct {
    Arena *arena;
    VariableList found;
} Search;

static void search_scope(void *context, Stmt *scope) {
    Search *search = context;
    for (int i = 0; i < scope->statements.count; i++) {
        const Stmt *stmt = scope->statements.items[i];
        if (stmt->kind == STMT_DECLARE && stmt->value && stmt->variable->is_assigned &&
            !type_rank(stmt->variable->type) &&
            is_accumulator(search->arena, stmt->variable, scope->statements))
            LIST_PUSH(search->arena, search->found, stmt->variable);
    }
}

VariableList find_accumulators(Arena *arena, StmtList body) {
    Search search = {.arena = arena};
    visit_stmts(&(Stmt){.kind = STMT_BLOCK, .statements = body}, search_scope, &search);
    return search.found;
}
