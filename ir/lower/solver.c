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
    const bool is_ode = solver->kind == SOLVER_ODE;
    const Function *function = call->args.items[0]->callee.function;
    ValueList controls = {0}, args = {0}, values = {0};
    push_all(l, &controls, parts.controls.items, parts.controls.count);
    for (int i = parts.controls.count; i < SOLVER_CONTROLS; i++)
        LIST_PUSH(l->arena, controls, value_scalar(l, ir_real(l->module, solver->defaults[i])));
    Expr **leading = parts.leading.items;
    Value *times = is_ode ? lower_argument(l, leading[2]) : NULL;
    if (is_ode)
        push_all(l, &args, (Expr *[]){leading[1], leading[0]}, 2);
    else
        push_all(l, &args, leading, parts.leading.count);
    push_all(l, &args, parts.shared.items, parts.shared.count);

    Ir *form = NULL;
    push_int(l, &values,
             is_ode ? slope_number(l, function, args.items, &form) : auxiliary_number(l, function));
    push_int(l, &values, solver->method);
    push_int(l, &values, parts.shared.count);
    for (int i = 0; i < controls.count; i++) LIST_PUSH(l->arena, values, controls.items[i]);
    if (is_ode) {
        LIST_PUSH(l->arena, values, value_scalar(l, form));
        push_int(l, &values, slope_reads_time(function));
        LIST_PUSH(l->arena, values, times);
    }
    push_int(l, &values, 0); /* the target so far */
    for (int i = 0; i < args.count; i++) LIST_PUSH(l->arena, values, args.items[i]);
    return call_kernel(l, kernels[solver->kind], false, call->type, values.items, values.count);
}
