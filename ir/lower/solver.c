/* Calls of the solvers, packed as runtime/kernels/callback.h says, and of map_rect. */
#include "abi/ode.h"
#include "ast/solvers.h"
#include "ir/lower/lowerer.h"

typedef LIST(Value *) ValueList;

static void push_int(Lowerer *l, ValueList *values, int value) {
    LIST_PUSH(l->arena, *values, value_scalar(l, int_constant(l, value)));
}

static void push_all(Lowerer *l, ValueList *values, Expr *const *exprs, int count) {
    for (int i = 0; i < count; i++) LIST_PUSH(l->arena, *values, lower_argument(l, exprs[i]));
}

/* A loop over the jobs, whose results are put end to end. */
static Value *lower_map(Lowerer *l, const Expr *call, ExprList given) {
    enum { SHARED, FIRST_OF_JOB, N_ARGUMENTS = 4 };
    Value *all[N_ARGUMENTS], *args[N_ARGUMENTS];
    for (int i = 0; i < N_ARGUMENTS; i++)
        args[i] = all[i] = value_settle(l, lower_argument(l, given.items[i]));
    for (int i = FIRST_OF_JOB + 1; i < N_ARGUMENTS; i++)
        check_same_sizes(l, all[FIRST_OF_JOB]->sizes, all[i]->sizes, 1, "the arrays of map_rect");
    const Merge merge = merge_begin(l, call->type);
    ir_store(&l->b, merge.size_cells[0], NULL, int_constant(l, 0));
    Ir *job = ir_open_for(&l->b, all[FIRST_OF_JOB]->sizes[0]);
    for (int i = FIRST_OF_JOB; i < N_ARGUMENTS; i++) {
        args[i] = value_part(l, all[i], &job, 1);
        args[i]->is_data = expr_is_data(l, given.items[i]);
    }
    const Value *part = value_settle(l, apply_callee(l, &call->args.items[0]->callee, args, N_ARGUMENTS));
    Ir *start = ir_load(&l->b, merge.size_cells[0], NULL), *end = ir_add(&l->b, start, part->sizes[0]);
    ir_grow(&l->b, merge.buffer, end);
    value_pack(l, part, merge.buffer, start);
    ir_store(&l->b, merge.size_cells[0], NULL, end);
    ir_close(&l->b, job);
    return merge_end(l, &merge);
}

/* Forward sensitivities serve the adjoint interface, so it needs only the controls of its forward pass. */
static ValueList lower_controls(Lowerer *l, const Solver *solver, ExprList given) {
    ValueList controls = {0};
    push_all(l, &controls, given.items, given.count);
    if (given.count == ADJOINT_CONTROLS) {
        controls.items[1] = call_library(l, "min", &controls.items[ADJOINT_FORWARD_TOLERANCES], 1);
        controls.items[2] = controls.items[ADJOINT_MOST_STEPS];
        controls.count = SOLVER_CONTROLS;
    }
    for (int i = controls.count; i < SOLVER_CONTROLS; i++)
        LIST_PUSH(l->arena, controls, value_scalar(l, ir_real(l->module, solver->defaults[i])));
    return controls;
}

static void push_head(Lowerer *l, ValueList *values, int number, const Solver *solver, int n_shared,
                      ValueList controls) {
    push_int(l, values, number);
    push_int(l, values, solver->method);
    push_int(l, values, n_shared);
    LIST_EACH (control, controls) LIST_PUSH(l->arena, *values, *control);
}

static void push_input(Lowerer *l, ValueList *values, const Function *function, ValueList args) {
    push_int(l, values, 0); /* the target so far */
    for (int i = 0; i < args.count; i++)
        LIST_PUSH(l->arena, *values, as_parameter(l, args.items[i], function->parameters.items[i]));
}

/* Each member of a tuple that is written out may be data by itself. */
static void push_members(Lowerer *l, ValueList *values, const Expr *tuple) {
    if (tuple->kind == EXPR_TUPLE) {
        push_all(l, values, tuple->args.items, tuple->args.count);
        return;
    }
    Value *whole = lower_argument(l, tuple);
    for (int i = 0; i < type_count_parts(tuple->type); i++) {
        Value *member = arena_copy(l->arena, value_component(l, whole, i), 1, sizeof(Value));
        member->is_data = whole->is_data;
        LIST_PUSH(l->arena, *values, member);
    }
}

/* Adds the arguments that follow the latent vector. */
static const Function *lower_likelihood(Lowerer *l, const Solver *solver, ExprList given, ValueList *args) {
    if (!solver->likelihood) {
        push_members(l, args, given.items[1]);
        return given.items[0]->callee.function;
    }
    push_all(l, args, given.items, given.count);
    Type *types = ARENA_ARRAY(l->arena, Type, args->count);
    for (int i = 0; i < args->count; i++) types[i] = args->items[i]->type;
    return library_callee(l, solver->likelihood, types, args->count).function;
}

static Value *lower_laplace(Lowerer *l, const Expr *call, const Solver *solver) {
    static const char *const results[] = {[LAPLACE_MARGINAL] = "laplace__marginal",
                                          [LAPLACE_DRAW] = "laplace__normal_rng",
                                          [LAPLACE_NORMAL] = "laplace__normal"};
    LaplaceArguments parts;
    laplace_split(solver, call->args, &parts);
    ValueList given = {0}, options = {0}, args = {0}, values = {0};
    push_members(l, &given, parts.covariance_arguments);
    Value *covariance = value_settle(l, apply_callee(l, &parts.covariance->callee, given.items, given.count));
    ValueList controls = lower_controls(l, solver, (ExprList){0});
    if (parts.options) {
        push_members(l, &options, parts.options);
        controls.items[0] = options.items[OPTION_TOLERANCE];
        controls.items[2] = options.items[OPTION_MOST_STEPS];
    }
    Value *guess = parts.options ? options.items[OPTION_GUESS]
                                 : call_library(l, "zeros_vector",
                                                (Value *[]){value_scalar(l, covariance->sizes[0])}, 1);
    Value *block_size = lower_argument(l, parts.block_size);
    call_library(l, "laplace__check", (Value *[]){covariance, guess, block_size}, 3);
    LIST_PUSH(l->arena, args, guess);
    const Function *likelihood = lower_likelihood(l, solver, parts.likelihood, &args);
    push_head(l, &values, auxiliary_number(l, likelihood), solver, args.count - 1, controls);
    push_input(l, &values, likelihood, args);
    LIST_PUSH(l->arena, values, covariance);
    LIST_PUSH(l->arena, values, block_size);
    Value *found =
        call_kernel(l, "bmod_rt_laplace", false, (Type){.base = BASE_MATRIX}, values.items, values.count);
    return call_library(l, results[solver->gives], (Value *[]){found, covariance}, 2);
}

Value *lower_solver(Lowerer *l, const Expr *call) {
    static const char *const kernels[] = {[SOLVER_ODE] = "bmod_rt_ode",
                                          [SOLVER_DAE] = "bmod_rt_dae",
                                          [SOLVER_ROOT] = "bmod_rt_root",
                                          [SOLVER_INTEGRAL] = "bmod_rt_integral"};
    const Solver *solver = solver_named(call->text);
    if (solver->kind == SOLVER_LAPLACE) return lower_laplace(l, call, solver);
    SolverArguments parts;
    solver_split(solver, call->args, &parts);
    if (solver->kind == SOLVER_MAP) return lower_map(l, call, parts.leading);
    const bool is_ode = solver->kind == SOLVER_ODE, has_times = is_ode || solver->kind == SOLVER_DAE;
    const Function *function = call->args.items[0]->callee.function;
    const ValueList controls = lower_controls(l, solver, parts.controls);
    ValueList args = {0}, values = {0};
    ExprList leading = parts.leading;
    Value *times = NULL;
    if (has_times) { /* the last two are the initial time, which the function takes first, and the times */
        leading.count -= 2;
        times = lower_argument(l, leading.items[leading.count + 1]);
        push_all(l, &args, &leading.items[leading.count], 1);
    }
    push_all(l, &args, leading.items, leading.count);
    push_all(l, &args, parts.shared.items, parts.shared.count);

    Ir *form = int_constant(l, BMOD_ODE_PLAIN);
    const int number = is_ode ? slope_number(l, function, args.items, &form) : auxiliary_number(l, function);
    push_head(l, &values, number, solver, parts.shared.count, controls);
    if (has_times) {
        LIST_PUSH(l->arena, values, value_scalar(l, form));
        push_int(l, &values, slope_reads_time(function));
        LIST_PUSH(l->arena, values, times);
    }
    push_input(l, &values, function, args);
    return call_kernel(l, kernels[solver->kind], false, call->type, values.items, values.count);
}
