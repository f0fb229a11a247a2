/* Calls of the solvers in ast/solvers.h, and the choice of the function that each is given. */
#include "sema/checker.h"

#include <string.h>

typedef struct {
    const char *what;
    Type type;
} Wanted;

typedef struct {
    Wanted leading[4];
    Type own[4]; /* the function's first arguments, which the solver supplies */
    int n_own;
    Type value, result; /* of the function and of the call */
} Signature;

static Signature signature_of(const Solver *solver) {
    const Type vector = {.base = BASE_VECTOR}, reals = {.base = BASE_REAL, .array_rank = 1},
               state = solver->is_old ? reals : vector;
    if (solver->kind == SOLVER_ROOT) return (Signature){{{"the guess", vector}}, {vector}, 1, vector, vector};
    if (solver->kind == SOLVER_MAP)
        return (Signature){{{"the shared parameters", vector},
                            {"each job's parameters", {.base = BASE_VECTOR, .array_rank = 1}},
                            {"each job's real data", {.base = BASE_REAL, .array_rank = 2}},
                            {"each job's int data", {.base = BASE_INT, .array_rank = 2}}},
                           {vector, vector, reals, {.base = BASE_INT, .array_rank = 1}},
                           4,
                           vector,
                           vector};
    if (solver->kind == SOLVER_DAE)
        return (Signature){{{"the initial state", vector},
                            {"the initial slope", vector},
                            {"the initial time", TYPE_REAL},
                            {"the times", reals}},
                           {TYPE_REAL, vector, vector},
                           3,
                           vector,
                           {.base = BASE_VECTOR, .array_rank = 1}};
    if (solver->kind == SOLVER_INTEGRAL)
        return (Signature){{{"the lower limit", TYPE_REAL}, {"the upper limit", TYPE_REAL}},
                           {TYPE_REAL, TYPE_REAL},
                           2,
                           TYPE_REAL,
                           TYPE_REAL};
    return (Signature){{{"the initial state", state}, {"the initial time", TYPE_REAL}, {"the times", reals}},
                       {TYPE_REAL, state},
                       2,
                       state,
                       {.base = state.base, .array_rank = state.array_rank + 1}};
}

static void explain_usage(Checker *checker, const Expr *call, const Solver *solver) {
    Signature signature = signature_of(solver);
    const char *usage = "the name of a function", *controls = "";
    for (int i = 0; i < COUNT_OF(signature.leading) && signature.leading[i].what; i++)
        usage = arena_printf(checker->arena, "%s, %s", usage, signature.leading[i].what);
    if (solver->n_controls == 1) controls = "a tolerance";
    if (solver->n_controls == SOLVER_CONTROLS) controls = "two tolerances and a limit of steps";
    if (solver->n_controls == ADJOINT_CONTROLS)
        controls = "six tolerances, two counts of steps and three choices of method";
    if (solver->kind == SOLVER_MAP)
        CHECK_ERROR(checker, call->span, "%s takes %s", call->text, usage);
    else if (solver->is_old)
        CHECK_ERROR(checker, call->span, "%s takes %s, parameters, real data and int data%s%s", call->text,
                    usage, *controls ? ", and optionally " : "", controls);
    else
        CHECK_ERROR(checker, call->span, "%s takes %s%s%s, and then the function's other arguments",
                    call->text, usage, *controls ? ", " : "", controls);
}

typedef LIST(Type) TypeList;

/* Resolves `name` to the model's function that takes these types and returns `value`. */
static void choose_function(Checker *checker, const Expr *call, Expr *name, TypeList types, Type value) {
    const char *listed = "";
    LIST_EACH (type, types) {
        if (type_is_error(*type)) return;
        listed = arena_printf(checker->arena, "%s%s%s", listed, *listed ? ", " : "",
                              type_name(checker->arena, *type));
    }
    Match match = overload_match(checker, name->text, types.items, types.count, false);
    if (suffix_has_effect(name_suffix(name->text))) {
        CHECK_ERROR(checker, name->span, "%s needs a function with no effects, unlike '%s'", call->text,
                    name->text);
    } else if (!match.definition || match.definition->is_library || match.is_ambiguous ||
               !type_equal(match.definition->function->result, value)) {
        CHECK_ERROR(checker, name->span, "%s needs the functions block to define %s %s(%s)", call->text,
                    type_name(checker->arena, value), name->text, listed);
    } else {
        name->callee = overload_use(checker, match, types.items);
        name->type = (Type){.base = BASE_FUNCTION};
    }
}

static TypeList with_values(Checker *checker, const Type *own, int n_own, ExprList values) {
    TypeList types = {0};
    for (int i = 0; i < n_own; i++) LIST_PUSH(checker->arena, types, own[i]);
    LIST_EACH (value, values) LIST_PUSH(checker->arena, types, check_value(checker, *value));
    return types;
}

static TypeList with_members(Checker *checker, const Type *own, int n_own, Expr *tuple) {
    TypeList types = with_values(checker, own, n_own, (ExprList){0});
    const Type type = check_value(checker, tuple);
    if (type.base == BASE_TUPLE && type.array_rank == 0) {
        LIST_EACH (member, type.tuple->members) LIST_PUSH(checker->arena, types, *member);
        return types;
    }
    if (!type_is_error(type))
        CHECK_ERROR(checker, tuple->span,
                    "a function's arguments come as a tuple here, such as (a, b) or (a,)");
    LIST_PUSH(checker->arena, types, TYPE_ERROR);
    return types;
}

static void check_library_likelihood(Checker *checker, const Expr *call, const char *name, TypeList types) {
    LIST_EACH (type, types)
        if (type_is_error(*type)) return;
    const Match match = overload_match(checker, name, types.items, types.count, true);
    if (!match.definition)
        CHECK_ERROR(checker, call->span,
                    "%s first takes an array of ints, the latent element of each, %sand a vector of offsets",
                    call->text, strstr(name, "neg_binomial") ? "a dispersion " : "");
}

static Type check_laplace(Checker *checker, Expr *call, const Solver *solver) {
    const Type vector = {.base = BASE_VECTOR}, matrix = {.base = BASE_MATRIX};
    LaplaceArguments parts;
    if (!laplace_split(solver, call->args, &parts)) {
        CHECK_ERROR(checker, call->span,
                    "%s takes %s, the size of its Hessian's blocks, and the name of a covariance function "
                    "with a tuple of its arguments%s",
                    call->text,
                    solver->likelihood ? "the likelihood's arguments"
                                       : "the name of a likelihood with a tuple of its arguments",
                    solver->n_controls ? "; and then a tuple of options" : "");
        return TYPE_ERROR;
    }
    if (solver->likelihood)
        check_library_likelihood(checker, call, solver->likelihood,
                                 with_values(checker, &vector, 1, parts.likelihood));
    else
        choose_function(checker, call, parts.likelihood.items[0],
                        with_members(checker, &vector, 1, parts.likelihood.items[1]), TYPE_REAL);
    check_typed(checker, parts.block_size, TYPE_INT, "hessian_block_size");
    choose_function(checker, call, parts.covariance,
                    with_members(checker, NULL, 0, parts.covariance_arguments), matrix);
    const Type options[] = {vector, TYPE_REAL, TYPE_INT, TYPE_INT, TYPE_INT, TYPE_INT};
    check_typed(checker, parts.options, type_tuple(checker->arena, options, COUNT_OF(options)),
                "the options");
    check_placement(checker, call->span, name_suffix(call->text), call->text);
    if (solver->gives == LAPLACE_NORMAL) return type_tuple(checker->arena, (Type[]){vector, matrix}, 2);
    return solver->gives == LAPLACE_DRAW ? vector : TYPE_REAL;
}

void check_solver_call(Checker *checker, Expr *call, const Solver *solver) {
    if (solver->kind == SOLVER_LAPLACE) {
        call->type = check_laplace(checker, call, solver);
        call->callee = (Callee){.builtin = BUILTIN_SOLVER, .result = call->type};
        return;
    }
    SolverArguments parts;
    if (!solver_split(solver, call->args, &parts) || call->args.items[0]->kind != EXPR_NAME) {
        explain_usage(checker, call, solver);
        return;
    }
    Signature signature = signature_of(solver);
    for (int i = 0; i < parts.leading.count; i++)
        check_typed(checker, parts.leading.items[i], signature.leading[i].type, signature.leading[i].what);
    for (int i = 0; i < parts.controls.count; i++) {
        const bool is_vector = parts.controls.count == ADJOINT_CONTROLS &&
                               (i == ADJOINT_FORWARD_TOLERANCES || i == ADJOINT_BACKWARD_TOLERANCES);
        check_typed(checker, parts.controls.items[i], is_vector ? (Type){.base = BASE_VECTOR} : TYPE_REAL,
                    "a tolerance or limit");
    }
    choose_function(checker, call, call->args.items[0],
                    with_values(checker, signature.own, signature.n_own, parts.shared), signature.value);
    call->callee = (Callee){.builtin = BUILTIN_SOLVER, .result = signature.result};
    call->type = signature.result;
}
