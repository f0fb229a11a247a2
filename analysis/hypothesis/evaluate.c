/* An expression becomes a program whose parameters are its inputs and whose one generated quantity is its
 * value. */
#include "analysis/draws/derived.h"
#include "analysis/hypothesis/expression.h"
#include "analysis/snippet.h"
#include "ast/build.h"
#include "parser/parser.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char operand_name[] = "side of a comparison";

typedef struct {
    const Saved *saved;
    Arena *arena;
    Diags *diags;
    const Expression *expression;
    const Expr *part;
    InputList inputs; /* those that the part uses */
    Type type;
    int64_t sizes[MAX_RANK];
} Evaluation;

/* A comparison with NaN is false, which would pass for evidence. So each side goes through a function that
 * rejects one. */
static FunctionList operand_checks(Arena *arena) {
    static const char *const types[] = {
        "real",          "vector",         "row_vector",         "matrix",        "array[] real",
        "array[,] real", "array[] vector", "array[] row_vector", "array[] matrix"};
    const char *text = "";
    for (int i = 0; i < COUNT_OF(types); i++)
        text = arena_printf(arena, "%s%s `%s`(%s x) { %s reject(\"a %s is not a number\"); return x; }\n",
                            text, types[i], operand_name, types[i],
                            i ? "for (e in to_array_1d(x)) if (is_nan(e))" : "if (is_nan(x))", operand_name);
    text = arena_printf(arena, "functions {\n%s}\n", text);
    Source *source = arena_copy(arena, &(Source){"expression", text, strlen(text), false}, 1, sizeof(Source));
    return parse_program(arena, source, &(Diags){.arena = arena})->functions;
}

/* Comparisons become the library's functions, which also work element by element. */
static Expr *translate(Evaluation *evaluation, const Expr *expr) {
    static const char *const functions[] = {
        [OPERATOR_EQ] = "logical_eq",  [OPERATOR_NE] = "logical_neq", [OPERATOR_LT] = "logical_lt",
        [OPERATOR_LE] = "logical_lte", [OPERATOR_GT] = "logical_gt",  [OPERATOR_GE] = "logical_gte"};
    if (!expr) return NULL;
    Arena *arena = evaluation->arena;
    Expr *copy = arena_copy(arena, expr, 1, sizeof *expr);
    copy->args = (ExprList){0};
    for (int i = 0; i < expr->args.count; i++) {
        Expr *arg = translate(evaluation, expr->args.items[i]);
        LIST_PUSH(arena, copy->args,
                  is_comparison(expr) ? ast_call(arena, arg->span, operand_name, EXPRS(arena, arg)) : arg);
    }
    if (is_comparison(expr)) return ast_library_call(arena, expr->span, functions[expr->op], copy->args);
    const SavedVariable *input = expression_input(evaluation->expression, expr);
    if (input && !expression_input(&(Expression){.inputs = evaluation->inputs}, expr))
        LIST_PUSH(arena, evaluation->inputs, input);
    return input && input->is_int ? ast_library_call(arena, expr->span, "to_int", EXPRS(arena, copy)) : copy;
}

/* Declares the value, or its sizes if `type` is that of a list of them. The value's tree is left in
 * `checked`. */
static TypedModel *check_program(Evaluation *evaluation, Type type, const int64_t *sizes, bool is_sizes,
                                 Expr **checked) {
    Arena *arena = evaluation->arena;
    Span span = evaluation->part->span;
    const Study *study = evaluation->saved->study;
    Program *program = ARENA_NEW(arena, Program);
    const Program *model = study ? parse_program(arena, study->source, &(Diags){.arena = arena}) : NULL;
    program->functions = operand_checks(arena);
    for (int i = 0; model && i < model->functions.count; i++)
        LIST_PUSH(arena, program->functions, model->functions.items[i]);
    Expr *value = *checked = translate(evaluation, evaluation->part);
    for (int i = 0; i < evaluation->inputs.count; i++) {
        const SavedVariable *input = evaluation->inputs.items[i];
        snippet_declare(arena, program, BLOCK_PARAMETERS, span, input->name, input->type, input->sizes, NULL);
    }
    snippet_declare(arena, program, BLOCK_GENERATED_QUANTITIES, span, "the expression", type, sizes,
                    is_sizes ? ast_library_call(arena, span, "dims", EXPRS(arena, value)) : value);
    return snippet_check(evaluation->diags, program);
}

/* The column behind each element of the program's point, found by unconstraining the columns' numbers. */
static const int *columns_of_point(const Evaluation *evaluation, const Snippet *snippet) {
    double *out = snippet->values;
    for (int i = 0; i < evaluation->inputs.count; i++)
        for (int64_t e = 0; e < evaluation->inputs.items[i]->count; e++)
            *out++ = evaluation->inputs.items[i]->columns[e];
    BmodError error;
    bmod_unconstrain(snippet->evaluator, snippet->values, snippet->point, &error);
    int *columns = ARENA_ARRAY(evaluation->arena, int, snippet->instance->dimension);
    for (int64_t i = 0; i < snippet->instance->dimension; i++) columns[i] = (int)snippet->point[i];
    return columns;
}

static bool report_failure(const Evaluation *evaluation, const BmodChainDraws *chain, int64_t draw,
                           const char *reason) {
    const char *place =
        evaluation->saved->draws->is_exact
            ? arena_printf(evaluation->arena, "state %" PRId64, draw + 1)
            : arena_printf(evaluation->arena, "draw %" PRId64 " of chain %" PRId64, draw + 1, chain->id);
    diag_add(evaluation->diags, DIAG_ERROR, evaluation->part->span, "in %s, %s", place, reason);
    return false;
}

static bool evaluate_draw(const Evaluation *evaluation, const Snippet *snippet, const int *columns,
                          const BmodChainDraws *chain, int64_t draw) {
    const BmodInstance *instance = snippet->instance;
    BmodError error;
    for (int64_t i = 0; i < instance->dimension; i++)
        snippet->point[i] = *bmod_draw_at(chain, draw, columns[i]);
    if (bmod_generate(snippet->evaluator, snippet->point, snippet->values, &error) != BMOD_OK)
        return report_failure(evaluation, chain, draw, error.text);
    for (int64_t i = instance->dimension; i < instance->n_values; i++)
        if (isnan(snippet->values[i])) return report_failure(evaluation, chain, draw, "this is not a number");
    return true;
}

/* Appends each draw's value to `results`. With none, it stops at the first and takes that as the sizes.
 * States that cannot occur are not evaluated. */
static bool run_snippet(Evaluation *evaluation, const Snippet snippet, BmodDraws *results) {
    const Saved *saved = evaluation->saved;
    bool is_done = false, ok = true;
    const int *columns = columns_of_point(evaluation, &snippet);
    for (int c = 0; ok && c < saved->draws->chains.count; c++)
        for (int64_t i = 0; ok && !is_done && i < saved->draws->chains.items[c].count; i++) {
            bool can_occur = !saved->draws->is_exact || saved->draws->weights[i] > 0;
            if (can_occur)
                ok = evaluate_draw(evaluation, &snippet, columns, &saved->draws->chains.items[c], i);
            if (results)
                bmod_draws_append(results, &results->chains.items[c],
                                  snippet.values + snippet.instance->dimension);
            is_done = can_occur && !results;
        }
    /* `dims` gives a row vector one row before its columns. */
    for (int d = 0; ok && is_done && d < type_rank(evaluation->type); d++) {
        bool follows_a_row = evaluation->type.base == BASE_ROW_VECTOR && d == evaluation->type.array_rank;
        evaluation->sizes[d] = (int64_t)snippet.values[snippet.instance->dimension + d + follows_a_row];
    }
    return ok;
}

static void unload(void *snippet) { snippet_unload(snippet); }

/* It lives as long as the arena. NULL on failure. */
static const Snippet *load(const Evaluation *evaluation, TypedModel *model) {
    const Study *study = evaluation->saved->study;
    Snippet *snippet = ARENA_NEW(evaluation->arena, Snippet);
    const bool ok = model && snippet_load(snippet, evaluation->diags, model, study ? study->seed + 1 : 1,
                                          evaluation->part->span);
    arena_defer(evaluation->arena, unload, snippet);
    return ok ? snippet : NULL;
}

/* The variable whose levels a checked container keeps, since it is computed element by element; or NULL. */
static const SavedVariable *labelled_by(const Expression *expression, const Expr *expr) {
    if (expr->kind == EXPR_NAME) return expression_input(expression, expr);
    bool is_arithmetic = (expr->kind == EXPR_BINARY || expr->kind == EXPR_UNARY) && !expr->callee.function &&
                         expr->op != OPERATOR_TRANSPOSE;
    bool is_check = expr->kind == EXPR_CALL && strcmp(expr->text, operand_name) == 0;
    if (!is_arithmetic && !is_check && expr->callee.broadcast != BROADCAST_MAP) return NULL;
    const SavedVariable *first = NULL;
    for (int i = 0; i < expr->args.count; i++) {
        if (!type_rank(expr->args.items[i]->type)) continue;
        const SavedVariable *variable = labelled_by(expression, expr->args.items[i]);
        if (!variable || (first && !have_same_levels(first, variable))) return NULL;
        first = variable;
    }
    return first;
}

static BmodWords element_names(const Evaluation *evaluation, const Expr *checked, const char *name) {
    Arena *arena = evaluation->arena;
    const int rank = type_rank(evaluation->type);
    const SavedVariable *like = rank ? labelled_by(evaluation->expression, checked) : NULL;
    ExprKind kind = evaluation->part->kind;
    if (rank && kind != EXPR_NAME && kind != EXPR_CALL) name = arena_printf(arena, "(%s)", name);
    int64_t count = 1;
    for (int d = 0; d < rank; d++) count *= evaluation->sizes[d];
    BmodWords names = {0};
    for (int64_t element = 0; element < count; element++) {
        const char *text = name;
        int64_t rest = element;
        for (int d = 0; d < rank; rest /= evaluation->sizes[d++]) {
            int64_t place = rest % evaluation->sizes[d];
            text = arena_printf(arena, "%s%c%s%s", text, d ? ',' : '[',
                                like && place < like->labels[d].count
                                    ? like->labels[d].items[place]
                                    : arena_printf(arena, "%" PRId64, place + 1),
                                d + 1 == rank ? "]" : "");
        }
        LIST_PUSH(arena, names, text);
    }
    return names;
}

struct CompiledExpression {
    Evaluation evaluation;
    const Snippet *snippet;
    BmodWords names;
};

const CompiledExpression *expression_compile(const Saved *saved, Diags *diags, const Expression *expression,
                                             const Expr *part, const char *name) {
    Evaluation evaluation = {
        .saved = saved, .arena = saved->arena, .diags = diags, .expression = expression, .part = part};
    Expr *checked = NULL;
    TypedModel *model = check_program(&evaluation, (Type){.base = BASE_ANY}, NULL, false, &checked);
    if (!model) return NULL;
    evaluation.type = checked->type;
    const int rank = type_rank(checked->type);
    const int64_t n_sizes = checked->type.array_rank + (rank > checked->type.array_rank ? 2 : 0);
    /* A container must be declared with its sizes, which only running it can tell. */
    if (rank) {
        const Snippet *sizes =
            load(&evaluation, check_program(&evaluation, (Type){.base = BASE_INT, .array_rank = 1}, &n_sizes,
                                            true, &checked));
        if (!sizes || !run_snippet(&evaluation, *sizes, NULL)) return NULL;
        model = check_program(&evaluation, evaluation.type, evaluation.sizes, false, &checked);
    }
    const CompiledExpression compiled = {evaluation, load(&evaluation, model),
                                         element_names(&evaluation, checked, name)};
    if (!compiled.names.count) diag_add(diags, DIAG_ERROR, part->span, "this has no elements");
    return compiled.snippet && compiled.names.count ? arena_copy(saved->arena, &compiled, 1, sizeof compiled)
                                                    : NULL;
}

BmodDraws *expression_apply(const CompiledExpression *compiled, const BmodDraws *draws, int64_t stream,
                            Diags *diags) {
    Arena *arena = diags->arena;
    Evaluation evaluation = compiled->evaluation;
    evaluation.saved = &(Saved){arena, draws, NULL};
    evaluation.arena = arena;
    evaluation.diags = diags;
    BmodInstance *instance = compiled->snippet->instance;
    const Snippet snippet = {compiled->snippet->code, instance, bmod_evaluator_new(instance, stream),
                             bmod_array_in(arena, instance->dimension),
                             bmod_array_in(arena, instance->n_values)};
    BmodError error;
    BmodDraws *results = derived_draws_new(draws, compiled->names, &error);
    if (!results) diag_add(diags, DIAG_ERROR, evaluation.part->span, "%s", error.text);
    const bool ok = results && run_snippet(&evaluation, snippet, results);
    bmod_evaluator_free(snippet.evaluator);
    if (!ok) bmod_draws_free(results);
    return ok ? results : NULL;
}

BmodDraws *expression_evaluate(const Saved *saved, Diags *diags, const Expression *expression,
                               const Expr *part, const char *name) {
    const CompiledExpression *compiled = expression_compile(saved, diags, expression, part, name);
    return compiled ? expression_apply(compiled, saved->draws, 1, diags) : NULL;
}
