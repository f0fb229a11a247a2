/* sema/questions/flow.h: what an expression of a checked model depends on. The order of statements is
 * ignored, so an answer may hold too much, but never too little. */
#ifndef BMOD_SEMA_QUESTIONS_FLOW_H
#define BMOD_SEMA_QUESTIONS_FLOW_H

#include "sema/questions/trees.h"
#include "sema/sema.h"

typedef struct Flow Flow;
Flow *flow_new(Arena *arena, const TypedModel *model);

typedef enum {
    FOLLOW_FORMULAS, /* only what the value is computed from, outside the arguments of densities */
    FOLLOW_VALUES,   /* also those */
    FOLLOW_CHOICES,  /* also indices, conditions and loop bounds */
    FOLLOW_ANYTHING, /* also variables of which only the sizes matter */
} Follow;

typedef struct {
    VariableList variables;
    ExprList densities; /* calls with a variate, as normal_lpdf(y | ...) */
} Reach;

/* Items may be NULL. */
Reach flow_reach(Flow *flow, ExprList exprs, Follow follow);
bool reach_has(Reach reach, const Variable *variable);
bool is_listed(VariableList list, const Variable *variable);
/* A top-level variable of that block, or NULL. */
const Variable *reach_find(Reach reach, BlockKind block);

/* Whether the expression is computed from the variable. */
bool flow_reads(Flow *flow, const Expr *expr, const Variable *variable, Follow follow);
/* The densities that its value is computed from. */
ExprList flow_densities(Flow *flow, const Expr *expr);
/* Whether they depend on a parameter. */
bool flow_any_varies(Flow *flow, ExprList exprs);
bool flow_varies(Flow *flow, const Expr *expr);
bool flow_variable_varies(Flow *flow, const Variable *variable);

/* The conditions and bounds that decide how often the statements inside this one run. */
ExprList stmt_controls(Arena *arena, const Stmt *stmt);
/* Whether a break or continue in it may skip what follows it. */
bool stmt_may_jump(Arena *arena, const Stmt *stmt);

#endif
