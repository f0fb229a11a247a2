#include "sema/questions/guards.h"

#include "ast/build.h"
#include "sema/questions/terms.h"

typedef struct {
    Arena *arena;
    ExprList tested;
} Guards;

static void find_reject(void *has_reject, Stmt *stmt) { *(bool *)has_reject |= stmt->kind == STMT_REJECT; }

static void find_guard(void *context, Stmt *stmt) {
    Guards *guards = context;
    Variable *declared = stmt->kind == STMT_DECLARE ? stmt->variable : NULL;
    if (declared && (declared->lower || declared->upper || declared->constraint)) {
        Expr *name =
            arena_copy(guards->arena, &(Expr){.kind = EXPR_NAME, .variable = declared}, 1, sizeof *name);
        exprs_append(guards->arena, &guards->tested,
                     EXPRS(guards->arena, name, declared->lower, declared->upper));
    }
    bool has_reject = false;
    if (stmt->kind == STMT_IF) visit_stmts(stmt, find_reject, &has_reject);
    if (has_reject) LIST_PUSH(guards->arena, guards->tested, stmt->value);
}

bool guards_bound_prior(Arena *arena, TypedModel *model) {
    const Terms *terms = terms_find(arena, model);
    Guards guards = {.arena = arena};
    visit_stmts(&(Stmt){.kind = STMT_BLOCK, .statements = terms->body}, find_guard, &guards);
    const Reach reach = flow_reach(terms->flow, guards.tested, FOLLOW_CHOICES);
    for (int i = 0; i < terms->outcomes.count; i++)
        if (reach_has(reach, terms->outcomes.items[i])) return false;
    return guards.tested.count;
}
