#include "formula/values.h"

#include "ast/build.h"
#include "ast/print.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum {
    OR,
    AND,
    EQUAL,
    UNEQUAL,
    BELOW,
    AT_MOST,
    ABOVE,
    AT_LEAST,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    RAISE
} Operation;

static const struct {
    const char *sign, *written;
    Binds binds;
} operations[] = {
    [OR] = {"|", " || ", BINDS_OR},
    [AND] = {"&", " && ", BINDS_AND},
    [EQUAL] = {"==", " == ", BINDS_COMPARISON},
    [UNEQUAL] = {"!=", " != ", BINDS_COMPARISON},
    [BELOW] = {"<", " < ", BINDS_COMPARISON},
    [AT_MOST] = {"<=", " <= ", BINDS_COMPARISON},
    [ABOVE] = {">", " > ", BINDS_COMPARISON},
    [AT_LEAST] = {">=", " >= ", BINDS_COMPARISON},
    [ADD] = {"+", " + ", BINDS_SUM},
    [SUBTRACT] = {"-", " - ", BINDS_SUM},
    [MULTIPLY] = {"*", " * ", BINDS_PRODUCT},
    [DIVIDE] = {"/", " / ", BINDS_PRODUCT},
    [RAISE] = {"^", "^", BINDS_POWER},
};

const char *written_name(Arena *arena, const char *name) {
    return ast_expr_text(arena, ast_name(arena, (Span){0}, name));
}

const char *written_text(Arena *arena, const char *text) {
    return ast_expr_text(arena, ast_string(arena, (Span){0}, text));
}

/* A product of ints must fit 32 bits, so large numbers are written as reals. */
const char *written_number(Arena *arena, double number) {
    char text[CELL_TEXT_MAX];
    cell_format(text, number);
    return arena_printf(arena, fabs(number) > 1e4 && !strpbrk(text, ".en") ? "%s.0" : "%s", text);
}

double rounded_to_digits(double number, int n_digits) {
    char text[CELL_TEXT_MAX];
    snprintf(text, sizeof text, "%.*g", n_digits, number);
    return strtod(text, NULL);
}

const char *written_roughly(Arena *arena, double number) {
    return written_number(arena, rounded_to_digits(number, 3));
}

const char *value_text(Arena *arena, const Value *value, Binds least) {
    return value->binds < least ? arena_printf(arena, "(%s)", value->text) : value->text;
}

Value *value_new(const Sample *sample, Value value, double **numbers) {
    value.numbers = *numbers = ARENA_ARRAY(sample->arena, double, sample->rows.count);
    return arena_copy(sample->arena, &value, 1, sizeof value);
}

const Value *value_everywhere(const Sample *sample, const char *text, double number) {
    double *numbers = NULL;
    const Value *value =
        value_new(sample, (Value){.text = text, .binds = *text == '-' ? BINDS_SIGN : BINDS_ATOM}, &numbers);
    for (int64_t i = 0; i < sample->rows.count; i++) numbers[i] = number;
    return value;
}

const Value *value_constant(const Sample *sample, double number) {
    return value_everywhere(sample, written_number(sample->arena, number), number);
}

bool value_is_constant(const Sample *sample, const Value *value) {
    for (int64_t i = 1; i < sample->rows.count; i++)
        if (value->numbers[i] != value->numbers[0]) return false;
    return true;
}

static double operate(Operation operation, double a, double b) {
    if (isnan(a) || isnan(b)) return NAN;
    switch (operation) {
    case OR: return a != 0 || b != 0;
    case AND: return a != 0 && b != 0;
    case EQUAL: return a == b;
    case UNEQUAL: return a != b;
    case BELOW: return a < b;
    case AT_MOST: return a <= b;
    case ABOVE: return a > b;
    case AT_LEAST: return a >= b;
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    case RAISE: break;
    }
    return pow(a, b);
}

/* -1 if there is none. */
static int operation_of(const char *sign) {
    for (int i = 0; i < COUNT_OF(operations); i++)
        if (!strcmp(operations[i].sign, sign)) return i;
    return -1;
}

bool value_has_operator(const char *sign) { return operation_of(sign) >= 0; }

/* The short form's logic takes ints, which a column is not. */
const Value *value_as_condition(const Sample *sample, const Value *value) {
    return value->binds <= BINDS_COMPARISON ? value
                                            : value_operation(sample, value, "!=", value_constant(sample, 0));
}

const Value *value_operation(const Sample *sample, const Value *left, const char *sign, const Value *right) {
    Arena *arena = sample->arena;
    const Operation operation = (Operation)operation_of(sign);
    const Binds binds = operations[operation].binds;
    if (binds < BINDS_COMPARISON)
        left = value_as_condition(sample, left), right = value_as_condition(sample, right);
    const bool chains = binds != BINDS_COMPARISON && binds != BINDS_POWER;
    const char *text = arena_printf(arena, "%s%s%s", value_text(arena, left, binds + !chains),
                                    operations[operation].written, value_text(arena, right, binds + 1));
    double *numbers = NULL;
    const Value *value = value_new(sample,
                                   (Value){text, binds, .is_logical = binds <= BINDS_COMPARISON,
                                           .uses_outcome = left->uses_outcome || right->uses_outcome,
                                           .is_latent = left->is_latent || right->is_latent,
                                           .operands = {left, right}, .operation = (int)operation},
                                   &numbers);
    for (int64_t i = 0; i < sample->rows.count; i++)
        numbers[i] = operate(operation, left->numbers[i], right->numbers[i]);
    return value;
}

double value_at(const Value *value, int64_t row) {
    const Value *const *operands = value->operands;
    if (value->parameter) return *value->parameter;
    if (!value->is_latent || !operands[0]) return value->numbers[row];
    const double first = value_at(operands[0], row);
    if (value->function) return value->function(first);
    if (operands[2]) return value_at(operands[first != 0 ? 1 : 2], row);
    return operate((Operation)value->operation, first, value_at(operands[1], row));
}

double log_odds(double p) { return log(p) - log1p(-p); }
double inverse_log_odds(double x) { return 1 / (1 + exp(-x)); }

static double mean_of(double *numbers, size_t n) { return gsl_stats_mean(numbers, 1, n); }
static double sd_of(double *numbers, size_t n) { return gsl_stats_sd(numbers, 1, n); }
static double min_of(double *numbers, size_t n) { return gsl_stats_min(numbers, 1, n); }
static double max_of(double *numbers, size_t n) { return gsl_stats_max(numbers, 1, n); }
static double median_of(double *numbers, size_t n) { return gsl_stats_median(numbers, 1, n); }

/* R, or brms, and the short form agree on the name and the meaning of each. */
typedef struct {
    const char *name;
    double (*of_row)(double);
    double (*of_column)(double *, size_t); /* may reorder them */
} ColumnFunction;

static const ColumnFunction *function_named(const char *name) {
    static const ColumnFunction functions[] = {{"log", log, NULL},
                                               {"log2", log2, NULL},
                                               {"log10", log10, NULL},
                                               {"log1p", log1p, NULL},
                                               {"exp", exp, NULL},
                                               {"expm1", expm1, NULL},
                                               {"sqrt", sqrt, NULL},
                                               {"abs", fabs, NULL},
                                               {"floor", floor, NULL},
                                               {"sin", sin, NULL},
                                               {"cos", cos, NULL},
                                               {"tan", tan, NULL},
                                               {"asin", asin, NULL},
                                               {"acos", acos, NULL},
                                               {"atan", atan, NULL},
                                               {"tanh", tanh, NULL},
                                               {"asinh", asinh, NULL},
                                               {"atanh", atanh, NULL},
                                               {"mean", NULL, mean_of},
                                               {"sd", NULL, sd_of},
                                               {"min", NULL, min_of},
                                               {"max", NULL, max_of},
                                               {"median", NULL, median_of},
                                               {"logit", log_odds, NULL},
                                               {"inv_logit", inverse_log_odds, NULL},
                                               {"Phi", gsl_cdf_ugaussian_P, NULL}};
    for (int i = 0; i < COUNT_OF(functions); i++)
        if (!strcmp(functions[i].name, name)) return &functions[i];
    return NULL;
}

bool value_has_function(const char *name) { return function_named(name); }

bool value_has_reduction(const char *name) { return function_named(name) && function_named(name)->of_column; }

/* A reduction in a model needs a column, and also counts the rows that lack an outcome. Where that will not
 * do, it becomes a number. A median or an extreme may be compared with the column, and keeps every digit. */
static const char *reduction_text(const Sample *sample, const ColumnFunction *function, double result) {
    if (function->of_column == mean_of || function->of_column == sd_of)
        result = rounded_to_digits(result, 12);
    return written_number(sample->arena, result);
}

const Value *value_mapped(const Sample *sample, const Value *argument, const char *opening,
                          double (*function)(double), const char *closing) {
    const char *text = arena_printf(sample->arena, "%s%s%s", opening, argument->text, closing);
    double *numbers = NULL;
    const Value *value =
        value_new(sample,
                  (Value){text, BINDS_ATOM, .uses_outcome = argument->uses_outcome,
                          .is_latent = argument->is_latent, .operands = {argument}, .function = function},
                  &numbers);
    for (int64_t i = 0; i < sample->rows.count; i++) numbers[i] = function(argument->numbers[i]);
    return value;
}

const Value *value_call(const Sample *sample, const char *name, const Value *argument) {
    const ColumnFunction *function = function_named(name);
    if (function->of_row)
        return value_mapped(sample, argument, arena_printf(sample->arena, "%s(", name), function->of_row,
                            ")");
    const size_t n = (size_t)sample->rows.count;
    double *numbers = NULL;
    Value *value = value_new(sample, (Value){.binds = BINDS_ATOM}, &numbers);
    value->text = arena_printf(sample->arena, "%s(%s)", name, argument->text);
    const double result = function->of_column(memcpy(numbers, argument->numbers, n * sizeof *numbers), n);
    for (size_t i = 0; i < n; i++) numbers[i] = result;
    const bool counts_same_rows = argument->uses_outcome || !sample_lacks_outcomes(sample);
    if (counts_same_rows && !argument->is_latent && !value_is_constant(sample, argument)) return value;
    value->text = reduction_text(sample, function, result);
    value->binds = result < 0 ? BINDS_SIGN : BINDS_ATOM;
    return value;
}

double value_summary(const Sample *sample, const char *name, const Value *value) {
    return value_call(sample, name, value)->numbers[0];
}

const Value *value_standardised(const Sample *sample, const Value *value) {
    return value_operation(sample, value_operation(sample, value, "-", value_call(sample, "mean", value)),
                           "/", value_call(sample, "sd", value));
}

/* A share times its total may miss the count by a rounding error. */
static double snapped_to_whole(double number) {
    return fabs(number - round(number)) < 1e-6 ? round(number) : number;
}

const Value *value_as_whole(const Sample *sample, const Value *value) {
    if (value->is_column || value->is_logical || strspn(value->text, "0123456789") == strlen(value->text))
        return value;
    return value_mapped(sample, value, "to_int(round(", snapped_to_whole, "))");
}

const Value *value_spread(const Sample *sample, const Value *value, bool is_about_mean) {
    if (is_about_mean) return value_call(sample, "sd", value);
    const Value *square = value_operation(sample, value, "^", value_constant(sample, 2));
    return value_call(sample, "sqrt", value_call(sample, "mean", square));
}
