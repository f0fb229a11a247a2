/* Calls: what the name means, whether it may be called here, and which overload is meant. */
#include "sema/checker.h"

#include <string.h>

/* Each triples its array argument. */
enum { MOST_NESTED_REDUCE_SUMS = 3 };

static bool is_known(const Checker *checker, const char *name) {
    return table_has(checker, name, checker_in_library(checker));
}

const char *density_named(const Checker *checker, const char *name, Type variate) {
    bool is_int = type_is_all_ints(variate);
    const char *const endings[] = {is_int ? "lpmf" : "lpdf", is_int ? "lpdf" : "lpmf", "log"};
    for (int i = 0; i < COUNT_OF(endings); i++) {
        const char *density = arena_printf(checker->arena, "%s_%s", name, endings[i]);
        if (is_known(checker, density)) return density;
    }
    return NULL;
}

/* Today's name for one that Stan has removed, or for an unnormalised density: constants are always kept. */
static const char *current_name(const Checker *checker, const char *name) {
    static const char *const renamed[][2] = {{"get_lp", "target"},
                                             {"multiply_log", "lmultiply"},
                                             {"binomial_coefficient_log", "lchoose"},
                                             {"cov_exp_quad", "gp_exp_quad_cov"}};
    static const char *const endings[][2] = {
        {"_lupdf", "_lpdf"}, {"_lupmf", "_lpmf"}, {"_cdf_log", "_lcdf"}, {"_ccdf_log", "_lccdf"},
        {"_log", "_lpdf"},   {"_log", "_lpmf"},   {"_lcdf", "_cdf_log"}, {"_lccdf", "_ccdf_log"}};
    if (is_known(checker, name)) return name;
    for (int i = 0; i < COUNT_OF(renamed); i++)
        if (strcmp(name, renamed[i][0]) == 0) return renamed[i][1];
    for (int i = 0; i < COUNT_OF(endings); i++) {
        const char *stem = name_without(checker->arena, name, endings[i][0]);
        const char *current = stem ? arena_printf(checker->arena, "%s%s", stem, endings[i][1]) : NULL;
        if (current && is_known(checker, current)) return current;
    }
    return name;
}

void check_placement(Checker *checker, Span span, Suffix suffix, const char *what) {
    const Frame *frame = &checker->frame;
    if (suffix == SUFFIX_JACOBIAN && checker_in_library(checker)) return;
    if (frame->definition && name_suffix(frame->definition->function->name) == suffix) return;
    const char *places = NULL;
    if (suffix == SUFFIX_RNG && frame->block != BLOCK_TRANSFORMED_DATA &&
        frame->block != BLOCK_GENERATED_QUANTITIES)
        places = "transformed data, generated quantities and functions whose names end in _rng";
    if (suffix == SUFFIX_LP && frame->block != BLOCK_TRANSFORMED_PARAMETERS && frame->block != BLOCK_MODEL)
        places = "transformed parameters, the model block and functions whose names end in _lp";
    if (suffix == SUFFIX_JACOBIAN && frame->block != BLOCK_TRANSFORMED_PARAMETERS)
        places = "transformed parameters and functions whose names end in _jacobian";
    if (places) CHECK_ERROR(checker, span, "'%s' is allowed only in %s", what, places);
}

Type *types_of(Checker *checker, ExprList args) {
    Type *types = ARENA_ARRAY(checker->arena, Type, args.count);
    for (int i = 0; i < args.count; i++) types[i] = args.items[i]->type;
    return types;
}

/* A library function with `any` parameters finds out in its body that an argument does not suit. The error
 * then belongs at the user's call, and the library's first complaint is only a note. */
static void use_match(Checker *checker, Expr *call, Match match, const Type *types) {
    Diags *diags = checker->diags;
    int n_errors = diags->n_errors, n_diags = diags->list.count;
    call->callee = overload_use(checker, match, types);
    if (diags->n_errors == n_errors || checker_in_library(checker)) return;
    Diag cause = diags->list.items[n_diags];
    diags->n_errors = n_errors;
    diags->list.count = n_diags;
    CHECK_ERROR(checker, call->span, "'%s' cannot take these arguments", call->text);
    diag_add(diags, DIAG_NOTE, cause.span, "%s", cause.message);
    call->callee.result = TYPE_ERROR;
}

void resolve_call(Checker *checker, Expr *call, const char *tilde_name) {
    call->type = TYPE_ERROR;
    const Type *types = types_of(checker, call->args);
    for (int i = 0; i < call->args.count; i++)
        if (type_is_error(types[i])) return;

    bool from_library = call->calls_library || checker_in_library(checker);
    Match match = overload_match(checker, call->text, types, call->args.count, from_library);
    if (match.is_ambiguous) {
        CHECK_ERROR(checker, call->span,
                    "several definitions of '%s' fit equally well; write an int argument as a real",
                    call->text);
        return;
    }
    if (match.definition) {
        use_match(checker, call, match, types);
    } else {
        call->callee.builtin = builtin_named(call->text, from_library);
        call->callee.result = builtin_result(call->callee.builtin, types, call->args.count);
        if (type_is_error(call->callee.result)) explain_mismatch(checker, call, tilde_name);
    }
    if (call->callee.result.base == BASE_ANY)
        CHECK_ERROR(checker, call->span, "'%s' calls itself before its result's type is known", call->text);
    else
        call->type = call->callee.result;
}

/* reduce_sum(f, x, grainsize, ...) may split x in any way, so it is f(x, 1, size(x), ...), unless x is empty.
 */
static void check_reduce_sum(Checker *checker, Expr *call) {
    Arena *arena = checker->arena;
    Expr **args = call->args.items;
    if (call->args.count < 3 || args[0]->kind != EXPR_NAME) {
        CHECK_ERROR(checker, call->span,
                    "%s takes a function's name, an array, a grain size and the shared arguments",
                    call->text);
        return;
    }
    check_typed(checker, args[2], TYPE_INT, "a grain size");
    Expr *size = ast_library_call(arena, args[1]->span, "size", EXPRS(arena, ast_clone_expr(arena, args[1])));
    ExprList direct = EXPRS(arena, args[1], ast_int(arena, args[1]->span, 1), size);
    for (int i = 3; i < call->args.count; i++) LIST_PUSH(arena, direct, args[i]);
    Expr *sum = ast_call(arena, call->span, args[0]->text, direct), *zero = ast_real(arena, call->span, 0);
    check_expr(checker, sum);
    if (sum->type.base == BASE_ERROR) return;
    size = ast_binary(arena, call->span, OPERATOR_GT, ast_clone_expr(arena, size),
                      ast_int(arena, call->span, 0));
    check_expr(checker, size);
    check_expr(checker, zero);
    *call = *ast_expr(arena, EXPR_TERNARY, call->span, EXPRS(arena, size, sum, zero));
    call->type = TYPE_REAL;
    if (!type_is_scalar(sum->type))
        CHECK_ERROR(checker, call->span, "the function given to reduce_sum must return a real");
}

static void check_unnormalised(Checker *checker, const Expr *call) {
    const Suffix suffix = name_suffix(call->text);
    if ((suffix != SUFFIX_LUPDF && suffix != SUFFIX_LUPMF) || checker->is_generated ||
        checker_in_library(checker))
        return;
    const Definition *within = checker->frame.definition;
    const Suffix own = within ? name_suffix(within->function->name) : SUFFIX_NONE;
    if (checker->frame.block == BLOCK_MODEL || own == SUFFIX_LPDF || own == SUFFIX_LPMF || own == SUFFIX_LP)
        return;
    CHECK_ERROR(checker, call->span,
                "'%s' is allowed only in the model block and functions whose names end in _lpdf, _lpmf or "
                "_lp; write %s here",
                call->text, suffix == SUFFIX_LUPDF ? "_lpdf" : "_lpmf");
}

static bool takes_bar(const Checker *checker, const char *name) {
    return suffix_has_variate(name_suffix(name)) || name_without(checker->arena, name, "_log") ||
           name_without(checker->arena, name, "cdf_unnorm");
}

void check_call(Checker *checker, Expr *call) {
    call->type = TYPE_ERROR;
    bool is_reduce_sum =
        strcmp(call->text, "reduce_sum") == 0 || strcmp(call->text, "reduce_sum_static") == 0;
    if (is_reduce_sum) {
        if (checker->frame.n_open_reduce_sums++ < MOST_NESTED_REDUCE_SUMS)
            check_reduce_sum(checker, call);
        else
            CHECK_ERROR(checker, call->span, "calls of reduce_sum nest at most %d deep; store a result first",
                        MOST_NESTED_REDUCE_SUMS);
        checker->frame.n_open_reduce_sums--;
        return;
    }
    check_unnormalised(checker, call);
    if (!call->calls_library) call->text = current_name(checker, call->text);
    if (!table_has(checker, call->text, call->calls_library || checker_in_library(checker))) {
        const Solver *solver = solver_named(call->text);
        if (solver)
            check_solver_call(checker, call, solver);
        else
            explain_unknown_function(checker, call);
        return;
    }
    for (int i = 0; i < call->args.count; i++) check_expr(checker, call->args.items[i]);
    resolve_call(checker, call, NULL);
    if (call->has_bar && !checker_in_library(checker) && !type_is_error(call->type) &&
        !takes_bar(checker, call->text))
        CHECK_ERROR(checker, call->span,
                    "'%s' is no density or CDF, so its arguments are set apart by ',' and not '|'",
                    call->text);
    check_placement(checker, call->span,
                    call->callee.builtin == BUILTIN_TARGET ? SUFFIX_LP : name_suffix(call->text), call->text);
}
