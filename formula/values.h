/* formula/values.h: R's arithmetic on columns, in the short form's words. A value also holds its numbers, but
 * only to check the data and the design: the written model computes its own. */
#ifndef BMOD_FORMULA_VALUES_H
#define BMOD_FORMULA_VALUES_H

#include "formula/sample.h"

/* How tightly a text holds together in the short form. */
typedef enum {
    BINDS_OR,
    BINDS_AND,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
    BINDS_POWER,
    BINDS_ATOM
} Binds;

struct Value {
    const char *text;
    Binds binds;
    const double *numbers; /* one for each row of the sample */
    bool is_logical;
    bool is_column;    /* the text is a name of the data */
    bool uses_outcome; /* so it is missing wherever the outcome is */
    bool is_latent;    /* the model will have other numbers, as where it depends on parameters */

    /* How it is made, for value_at. */
    const Value *operands[3]; /* of a function, an operation or a choice */
    double (*function)(double);
    int operation;
    const double *parameter;
};

/* NULL on failure, which a row with no finite number is. */
const Value *value_of(const Sample *sample, const Node *node);
const Value *value_above_zero(const Sample *sample, const Node *node);
const Value *value_not_below_zero(const Sample *sample, const Node *node);
bool value_check_finite(const Sample *sample, const Value *value, const char *label);
/* A row may have no number. */
const Value *value_with_gaps(const Sample *sample, const Node *node);
/* Its number in one row, at the parameters' present values. */
double value_at(const Value *value, int64_t row);

/* A copy, with room for `numbers` that the caller fills in. */
Value *value_new(const Sample *sample, Value value, double **numbers);
const Value *value_everywhere(const Sample *sample, const char *text, double number);
const Value *value_constant(const Sample *sample, double number);
const Value *value_as_condition(const Sample *sample, const Value *value);

/* R's operators of arithmetic, comparison and logic. */
bool value_has_operator(const char *sign);
const Value *value_operation(const Sample *sample, const Value *left, const char *sign, const Value *right);
/* Functions of each row, such as log, and reductions over the sample's rows, such as mean. */
bool value_has_function(const char *name);
bool value_has_reduction(const char *name);
const Value *value_call(const Sample *sample, const char *name, const Value *argument);
/* A function of each row that formulas do not have. Its text is the argument's between the two others. */
const Value *value_mapped(const Sample *sample, const Value *argument, const char *opening,
                          double (*function)(double), const char *closing);
/* (value - mean) / sd */
const Value *value_standardised(const Sample *sample, const Value *value);
/* As an int, rounded if the arithmetic may give a real. */
const Value *value_as_whole(const Sample *sample, const Value *value);
/* The one number of a reduction such as "mean". */
double value_summary(const Sample *sample, const char *name, const Value *value);
/* The sd, or the root mean square. */
const Value *value_spread(const Sample *sample, const Value *value, bool is_about_mean);

/* In parentheses if it binds less tightly than that. */
const char *value_text(Arena *arena, const Value *value, Binds least);
bool value_is_constant(const Sample *sample, const Value *value);

/* As the short form spells them. */
const char *written_name(Arena *arena, const char *name);
const char *written_text(Arena *arena, const char *text);
const char *written_number(Arena *arena, double number);

/* To three digits, for a prior. */
const char *written_roughly(Arena *arena, double number);

double log_odds(double p);
double inverse_log_odds(double x);
double rounded_to_digits(double number, int n_digits);

#endif
