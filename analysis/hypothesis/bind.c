/* Resolves the names and levels in an expression. */
#include "analysis/hypothesis/expression.h"

#include "analysis/snippet.h"
#include "ast/build.h"
#include "ast/comparisons.h"
#include "ast/names.h"
#include "support/number.h"
#include "support/suggest.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_LEVELS_NAMED = 8 };

typedef struct {
    const Saved *saved;
    Arena *arena;
    Diags *diags;
    Expression *expression;
} Binder;

#define COMPLAIN(binder, span, ...) diag_add((binder)->diags, DIAG_ERROR, span, __VA_ARGS__)

bool is_comparison(const Expr *expr) {
    return expr->kind == EXPR_BINARY && expr->op >= OPERATOR_EQ && expr->op <= OPERATOR_GE;
}

bool is_condition(const Expr *expr) {
    return is_comparison(expr) || expr->op == OPERATOR_AND || expr->op == OPERATOR_OR ||
           expr->op == OPERATOR_NOT;
}

static bool is_random(const Expr *expr) {
    return expr->kind == EXPR_CALL && name_suffix(expr->text) == SUFFIX_RNG;
}

bool is_constant(const Expr *expr) {
    for (int i = 0; expr && i < expr->args.count; i++)
        if (!is_constant(expr->args.items[i])) return false;
    return !expr || (expr->kind != EXPR_NAME && !is_random(expr));
}

const SavedVariable *expression_input(const Expression *expression, const Expr *part) {
    for (int i = 0; part->kind == EXPR_NAME && i < expression->inputs.count; i++)
        if (strcmp(expression->inputs.items[i]->name, part->text) == 0) return expression->inputs.items[i];
    return NULL;
}

static void use_input(Binder *binder, Expr *expr, const SavedVariable *input) {
    *expr = *ast_name(binder->arena, expr->span, input->name);
    if (!expression_input(binder->expression, expr))
        LIST_PUSH(binder->arena, binder->expression->inputs, input);
    for (int64_t i = 0; i < input->count; i++)
        if (input->columns[i] < 0) {
            COMPLAIN(binder, expr->span, "the draws lack %s'%s'", input->count > 1 ? "some elements of " : "",
                     input->name);
            return;
        }
}

static void report_unknown(Binder *binder, const Expr *name) {
    const Study *study = binder->saved->study;
    const BmodDraws *draws = binder->saved->draws;
    const char *coefficient = arena_printf(binder->arena, "b_%s", name->text);
    if (bmod_draws_find(draws, coefficient) >= 0) {
        COMPLAIN(binder, name->span, "the draws have no variable '%s'; did you mean '%s'?", name->text,
                 coefficient);
        return;
    }
    for (int i = 0; study && i < study->model->names.count; i++) {
        const NameInfo *info = &study->model->names.items[i];
        if (strcmp(info->name, name->text)) continue;
        if (strstr(info->role, "data") || strstr(info->role, "outcome"))
            COMPLAIN(binder, name->span,
                     "'%s' is data, and a hypothesis is about what was saved with the draws", name->text);
        else
            COMPLAIN(binder, name->span, "'%s' was not saved with the draws; run the model with --save",
                     name->text);
        return;
    }
    Suggestion suggestion = {.typed = name->text};
    for (int i = 0; i < draws->columns.count; i++)
        suggest_consider(&suggestion, draws->columns.items[i].variable);
    COMPLAIN(binder, name->span, "the draws have no variable '%s'%s", name->text,
             suggestion.best ? arena_printf(binder->arena, "; did you mean '%s'?", suggestion.best) : "");
}

static double literal_value(const Expr *expr) {
    if (expr->kind == EXPR_UNARY && expr->op == OPERATOR_NEGATE) return -literal_value(expr->args.items[0]);
    return expr->kind == EXPR_INT    ? (double)expr->int_value
           : expr->kind == EXPR_REAL ? expr->real_value
                                     : NAN;
}

static double label_value(const char *label) {
    double value = NAN;
    return number_parse(label, strlen(label), &value) ? value : NAN;
}

static void report_no_level(Binder *binder, const SavedVariable *variable, BmodWords labels,
                            const Expr *index) {
    const char *typed = index->text ? index->text : arena_printf(binder->arena, "%g", literal_value(index));
    const char *nearest = index->text ? suggest_nearest(typed, labels.items, labels.count) : NULL;
    const char *hint = labels.count ? "; its levels are" : "; its elements go by position";
    for (int i = 0; i < labels.count && i <= MOST_LEVELS_NAMED; i++)
        hint = arena_printf(binder->arena, "%s%s %s", hint, i ? "," : "",
                            i < MOST_LEVELS_NAMED ? labels.items[i] : "...");
    COMPLAIN(binder, index->span, "'%s' has no level '%s'%s", variable->name, typed,
             nearest ? arena_printf(binder->arena, "; did you mean '%s'?", nearest) : hint);
}

/* From 1; 0 for an index that is computed or, with a complaint, wrong. A number is a position only where it
 * could not be taken for a level. */
static int64_t position_of(Binder *binder, const SavedVariable *variable, int dimension, const Expr *index) {
    BmodWords labels = variable->labels[dimension];
    const int64_t size = variable->sizes[dimension];
    bool is_word = index->kind == EXPR_STRING || index->kind == EXPR_NAME, takes_positions = !is_word;
    double number = literal_value(index);
    if (!is_word && isnan(number)) return 0;
    for (int i = 0; i < labels.count; i++) {
        double level = label_value(labels.items[i]);
        if (is_word ? strcmp(labels.items[i], index->text) == 0 : level == number) return i + 1;
        if (level >= 1 && level <= (double)size && level == floor(level) && level != i + 1)
            takes_positions = false;
    }
    if (takes_positions && index->kind == EXPR_INT && number >= 1 && number <= (double)size)
        return index->int_value;
    if (index->kind == EXPR_NAME && saved_find(binder->saved, index->text)) return 0;
    if (labels.count || is_word)
        report_no_level(binder, variable, labels, index);
    else
        COMPLAIN(binder, index->span, "this index of '%s' runs from 1 to %" PRId64, variable->name, size);
    return 0;
}

static void bind(Binder *binder, Expr *expr);

static int64_t bind_index(Binder *binder, const SavedVariable *variable, int dimension, Expr *index) {
    int n_errors = binder->diags->n_errors;
    int64_t position = position_of(binder, variable, dimension, index);
    if (position) *index = *ast_int(binder->arena, index->span, position);
    for (int i = 0; index->kind == EXPR_ARRAY && i < index->args.count; i++)
        bind_index(binder, variable, dimension, index->args.items[i]);
    if (index->kind != EXPR_ARRAY && binder->diags->n_errors == n_errors) bind(binder, index);
    return position;
}

/* What a variable and the brackets after it, so far, pick out. */
typedef struct {
    const SavedVariable *variable;
    Expr *name;
    int n_indices;  /* negative once a range or a list has left dimensions in place */
    int64_t offset; /* negative once an index is computed */
} Pick;

static Pick bind_brackets(Binder *binder, Expr *expr) {
    if (expr->kind == EXPR_NAME) {
        const SavedVariable *variable = saved_find(binder->saved, expr->text);
        if (!variable) report_unknown(binder, expr);
        return (Pick){variable, expr, 0, 0};
    }
    if (expr->kind != EXPR_INDEX) {
        bind(binder, expr);
        return (Pick){0};
    }
    Pick pick = bind_brackets(binder, expr->args.items[0]);
    bool keeps_dimensions = false;
    for (int i = 1; i < expr->args.count && (pick.variable || !pick.name); i++) {
        Expr *index = expr->args.items[i];
        if (!pick.variable || pick.n_indices < 0 || pick.n_indices >= type_rank(pick.variable->type)) {
            bind(binder, index);
            pick.offset = -1;
            continue;
        }
        int64_t position = bind_index(binder, pick.variable, pick.n_indices, index), stride = 1;
        for (int d = 0; d < pick.n_indices; d++) stride *= pick.variable->sizes[d];
        pick.offset = position && pick.offset >= 0 ? pick.offset + (position - 1) * stride : -1;
        pick.n_indices++;
        keeps_dimensions = keeps_dimensions || index->kind == EXPR_RANGE || index->kind == EXPR_ARRAY;
    }
    if (keeps_dimensions) pick.n_indices = -1;
    return pick;
}

static void bind_variable(Binder *binder, Expr *expr) {
    Pick pick = bind_brackets(binder, expr);
    if (!pick.variable) return;
    if (pick.offset < 0 || pick.n_indices != type_rank(pick.variable->type) || !pick.n_indices) {
        use_input(binder, pick.name, pick.variable);
        return;
    }
    int *column = &pick.variable->columns[pick.offset];
    SavedVariable *element = ARENA_NEW(binder->arena, SavedVariable);
    *element = (SavedVariable){.name = *column < 0 ? span_text(binder->arena, expr->span)
                                                   : binder->saved->draws->columns.items[*column].name,
                               .type = {.base = BASE_REAL},
                               .is_int = pick.variable->is_int,
                               .count = 1,
                               .columns = column};
    use_input(binder, expr, element);
}

static void bind(Binder *binder, Expr *expr) {
    if (!expr) return;
    if (expr->kind == EXPR_NAME || expr->kind == EXPR_INDEX) {
        bind_variable(binder, expr);
        return;
    }
    if (expr->kind == EXPR_STRING)
        COMPLAIN(binder, expr->span, "text can only name a level, as in a[\"%s\"]", expr->text);
    if (is_random(expr) && binder->saved->draws->is_exact)
        COMPLAIN(binder, expr->span,
                 "an exact fit has no draws to go with random numbers; 'bmod predict' simulates");
    const char *slip = comparison_slip(binder->arena, expr);
    if (slip) COMPLAIN(binder, expr->span, "%s", slip);
    comparison_unchain(binder->arena, expr);
    for (int i = 0; i < expr->args.count; i++) bind(binder, expr->args.items[i]);
}

bool expression_bind(const Saved *saved, Diags *diags, const char *text, Expression *expression) {
    int n_errors = diags->n_errors;
    const Stmt *stmt = snippet_parse(diags, "expression", "value = ", text);
    if (!stmt) return false;
    *expression = (Expression){.tree = stmt->value};
    bind(&(Binder){saved, saved->arena, diags, expression}, expression->tree);
    return diags->n_errors == n_errors;
}
