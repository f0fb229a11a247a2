#include "sema/questions/flow.h"

#include "ast/build.h"
#include "ast/names.h"
#include "ast/query.h"
#include "support/map.h"

/* All that is ever put in one variable. */
typedef struct {
    const Variable *variable;
    ExprList values, choices;
    int visit;
} Inflow;

struct Flow {
    Arena *arena;
    Map inflows; /* by the variable's address */
    int visit;
    Follow follow;
    Reach reach;
};

/* Adds the conditions of the break and continue statements in `stmt`, and tells whether there are any. */
static bool add_jump_conditions(Arena *arena, const Stmt *stmt, ExprList *conditions) {
    if (!stmt) return false;
    bool jumps = stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE;
    for (int i = 0; i < stmt->statements.count; i++)
        jumps |= add_jump_conditions(arena, stmt->statements.items[i], conditions);
    if (stmt->kind != STMT_IF) return jumps;
    jumps |= add_jump_conditions(arena, stmt->body, conditions);
    jumps |= add_jump_conditions(arena, stmt->otherwise, conditions);
    if (jumps) LIST_PUSH(arena, *conditions, stmt->value);
    return jumps;
}

bool stmt_may_jump(Arena *arena, const Stmt *stmt) {
    return add_jump_conditions(arena, stmt, &(ExprList){0});
}

ExprList stmt_controls(Arena *arena, const Stmt *stmt) {
    if (!stmt->body) return (ExprList){0};
    ExprList controls = EXPRS(arena, stmt->value, stmt->lower, stmt->upper, stmt->shown_position);
    if (stmt->kind != STMT_IF) add_jump_conditions(arena, stmt->body, &controls);
    return controls;
}

static Inflow *inflow_of(Flow *flow, const Variable *variable) {
    const intptr_t key = (intptr_t)variable / (intptr_t)sizeof *variable;
    Inflow *inflow = map_get(&flow->inflows, key);
    if (inflow) return inflow;
    inflow = ARENA_NEW(flow->arena, Inflow);
    inflow->variable = variable;
    map_set(flow->arena, &flow->inflows, key, inflow);
    return inflow;
}

static void record(Flow *flow, const Stmt *stmt, ExprList outer) {
    if (!stmt) return;
    Arena *arena = flow->arena;
    const Variable *variable = defined_by(stmt);
    if (variable) {
        Inflow *inflow = inflow_of(flow, variable);
        exprs_append(arena, &inflow->values, EXPRS(arena, stmt->value));
        exprs_append(arena, &inflow->choices, EXPRS(arena, stmt->left, stmt->lower, stmt->upper));
        /* A variable is declared and read under the same conditions, so only later ones tell on it. */
        exprs_append(arena, &inflow->choices, stmt->kind == STMT_ASSIGN ? outer : (ExprList){0});
    }
    ExprList controls = stmt_controls(arena, stmt);
    exprs_append(arena, &controls, outer);
    record(flow, stmt->body, controls);
    record(flow, stmt->otherwise, controls);
    for (int i = 0; i < stmt->statements.count; i++) record(flow, stmt->statements.items[i], outer);
}

Flow *flow_new(Arena *arena, const TypedModel *model) {
    Flow *flow = ARENA_NEW(arena, Flow);
    flow->arena = arena;
    for (BlockKind block = BLOCK_DATA; block < BLOCK_COUNT; block++)
        for (int i = 0; i < model->blocks[block].count; i++)
            record(flow, model->blocks[block].items[i], (ExprList){0});
    return flow;
}

static void gather(void *context, const Expr *expr) {
    Flow *flow = context;
    if (!expr || (builtin_is_size(expr->callee.builtin) && flow->follow != FOLLOW_ANYTHING)) return;
    if (expr->kind == EXPR_CALL && suffix_has_variate(name_suffix(expr->text))) {
        LIST_PUSH(flow->arena, flow->reach.densities, (Expr *)expr);
        if (flow->follow == FOLLOW_FORMULAS) return;
    }
    Inflow *inflow = expr->variable ? inflow_of(flow, expr->variable) : NULL;
    if (inflow && inflow->visit != flow->visit) {
        inflow->visit = flow->visit;
        LIST_PUSH(flow->arena, flow->reach.variables, expr->variable);
    }
    const bool skips_indices = expr->kind == EXPR_INDEX && flow->follow <= FOLLOW_VALUES;
    for (int i = 0; i < (skips_indices ? 1 : expr->args.count); i++) gather(flow, expr->args.items[i]);
}

static void gather_all(Flow *flow, ExprList exprs) {
    for (int i = 0; i < exprs.count; i++) gather(flow, exprs.items[i]);
}

Reach flow_reach(Flow *flow, ExprList exprs, Follow follow) {
    flow->visit++;
    flow->follow = follow;
    flow->reach = (Reach){0};
    gather_all(flow, exprs);
    for (int i = 0; i < flow->reach.variables.count; i++) {
        const Inflow *inflow = inflow_of(flow, flow->reach.variables.items[i]);
        gather_all(flow, inflow->values);
        if (follow >= FOLLOW_CHOICES) gather_all(flow, inflow->choices);
        if (follow == FOLLOW_ANYTHING) gather_all(flow, inflow->variable->sizes);
    }
    return flow->reach;
}

bool is_listed(VariableList list, const Variable *variable) {
    for (int i = 0; i < list.count; i++)
        if (list.items[i] == variable) return true;
    return false;
}

bool reach_has(Reach reach, const Variable *variable) { return is_listed(reach.variables, variable); }

bool flow_reads(Flow *flow, const Expr *expr, const Variable *variable, Follow follow) {
    return reach_has(flow_reach(flow, EXPRS(flow->arena, (Expr *)expr), follow), variable);
}

ExprList flow_densities(Flow *flow, const Expr *expr) {
    return flow_reach(flow, EXPRS(flow->arena, (Expr *)expr), FOLLOW_VALUES).densities;
}

const Variable *reach_find(Reach reach, BlockKind block) {
    for (int i = 0; i < reach.variables.count; i++)
        if (reach.variables.items[i]->is_top_level && reach.variables.items[i]->block == block)
            return reach.variables.items[i];
    return NULL;
}

bool flow_any_varies(Flow *flow, ExprList exprs) {
    return reach_find(flow_reach(flow, exprs, FOLLOW_CHOICES), BLOCK_PARAMETERS);
}

bool flow_varies(Flow *flow, const Expr *expr) {
    return flow_any_varies(flow, EXPRS(flow->arena, (Expr *)expr));
}

bool flow_variable_varies(Flow *flow, const Variable *variable) {
    return flow_varies(flow, &(Expr){.kind = EXPR_NAME, .variable = (Variable *)variable});
}
