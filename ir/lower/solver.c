/* Calls of the ODE, algebraic and quadrature solvers, packed as runtime/kernels/callback.h says. */
#include "ast/solvers.h"
#include "ir/lower/lowerer.h"

typedef LIST(Value *) ValueList;

static void push_int(Lowerer *l, ValueList *values, int value) {
    LIST_PUSH(l->arena, *values, value_scalar(l, int_constant(l, value)));
}

static void push_all(Lowerer *l, ValueList *values, Expr *const *exprs, int count) {
    for (int i = 0; i < count; i++) LIST_PUSH(l->arena, *values, lower_argument(l, exprs[i]));
}

Value *lower_solver(Lowerer *l, const Expr *call) {
    static const char *const kernels[] = {
        [SOLVER_ODE] = "bmod_rt_ode", [SOLVER_ROOT] = "bmod_rt_root", [SOLVER_INTEGRAL] = "bmod_rt_integral"};
    const Solver *solver = solver_named(call->text);
    SolverArguments parts;
    solver_split(solver, call->args, &parts);
    ValueList values = {0};
    Function *function = call->args.items[0]->callee.function;
    push_int(l, &values, auxiliary_number(l, function));
    push_int(l, &values, solver->method);
    push_int(l, &values, parts.shared.count);
    push_all(l, &values, parts.controls.items, parts.controls.count);
    for (int i = parts.controls.count; i < SOLVER_CONTROLS; i++)
        LIST_PUSH(l->arena, values, value_scalar(l, ir_real(l->module, solver->defaults[i])));
    Expr **leading = parts.leading.items;
    if (solver->kind == SOLVER_ODE) {
        push_int(l, &values, ast_stmt_mentions(function->body, function->parameters.items[0]));
        push_all(l, &values, &leading[2], 1);
    }
    push_int(l, &values, 0); /* the target so far */
    if (solver->kind == SOLVER_ODE)
        push_all(l, &values, (Expr *[]){leading[1], leading[0]}, 2);
    else
        push_all(l, &values, leading, parts.leading.count);
    push_all(l, &values, parts.shared.items, parts.shared.count);
    return call_kernel(l, kernels[solver->kind], false, call->type, values.items, values.count);
}
