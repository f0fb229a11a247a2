/* Calls of the solvers in ast/solvers.h, and the choice of the function that each is given. */
#include "sema/checker.h"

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
    const Type vector = {BASE_VECTOR, 0}, reals = {BASE_REAL, 1}, state = solver->is_old ? reals : vector;
    if (solver->kind == SOLVER_ROOT) return (Signature){{{"the guess", vector}}, {vector}, 1, vector, vector};
    if (solver->kind == SOLVER_MAP)
        return (Signature){{{"the shared parameters", vector},
                            {"each job's parameters", {BASE_VECTOR, 1}},
                            {"each job's real data", {BASE_REAL, 2}},
                            {"each job's int data", {BASE_INT, 2}}},
                           {vector, vector, reals, {BASE_INT, 1}},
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
                           {BASE_VECTOR, 1}};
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
                       {state.base, state.array_rank + 1}};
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

static void choose_function(Checker *checker, const Expr *call, const Signature *signature, ExprList shared) {
    Expr *name = call->args.items[0];
    int count = signature->n_own + shared.count;
    Type *types = ARENA_ARRAY(checker->arena, Type, count);
    const char *listed = "";
    for (int i = 0; i < count; i++) {
        types[i] = i < signature->n_own ? signature->own[i]
                                        : check_value(checker, shared.items[i - signature->n_own]);
        if (type_is_error(types[i])) return;
        listed = arena_printf(checker->arena, "%s%s%s", listed, i ? ", " : "",
                              type_name(checker->arena, types[i]));
    }
    Match match = overload_match(checker, name->text, types, count, false);
    if (suffix_has_effect(name_suffix(name->text))) {
        CHECK_ERROR(checker, name->span, "%s needs a function with no effects, unlike '%s'", call->text,
                    name->text);
    } else if (!match.definition || match.definition->is_library || match.is_ambiguous ||
               !type_equal(match.definition->function->result, signature->value)) {
        CHECK_ERROR(checker, name->span, "%s needs the functions block to define %s %s(%s)", call->text,
                    type_name(checker->arena, signature->value), name->text, listed);
    } else {
        name->callee = overload_use(checker, match, types);
        name->type = (Type){BASE_FUNCTION, 0};
    }
}

void check_solver_call(Checker *checker, Expr *call, const Solver *solver) {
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
        check_typed(checker, parts.controls.items[i], is_vector ? (Type){BASE_VECTOR, 0} : TYPE_REAL,
                    "a tolerance or limit");
    }
    choose_function(checker, call, &signature, parts.shared);
    call->callee = (Callee){.builtin = BUILTIN_SOLVER, .result = signature.result};
    call->type = signature.result;
}
