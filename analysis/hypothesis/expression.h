/* analysis/hypothesis/expression.h: an expression of the language, bound to saved variables and evaluated in
 * every draw. */
#ifndef BMOD_ANALYSIS_HYPOTHESIS_EXPRESSION_H
#define BMOD_ANALYSIS_HYPOTHESIS_EXPRESSION_H

#include "analysis/hypothesis/saved.h"

typedef LIST(const SavedVariable *) InputList;

typedef struct {
    /* Levels are positions here, an element that is picked by constants is a name, and `a < b < c` is
     * `a < b && b < c`. */
    Expr *tree;
    InputList inputs; /* one for each name in it */
} Expression;

/* False if an error was added to `diags`. */
bool expression_bind(const Saved *saved, Diags *diags, const char *text, Expression *expression);

/* The input that a part of the tree names, or NULL if the part is more than a name. */
const SavedVariable *expression_input(const Expression *expression, const Expr *part);

bool is_comparison(const Expr *expr);
/* A comparison, or `&&`, `||` or `!`. */
bool is_condition(const Expr *expr);
/* Whether it has neither a variable nor a random number. */
bool is_constant(const Expr *expr);

/* The value of `part`, a tree over the expression's inputs, with a column for each element, named after
 * `name`. The caller frees it. NULL if an error was added to `diags`, as when a value is not a number. */
BmodDraws *expression_evaluate(const Saved *saved, Diags *diags, const Expression *expression,
                               const Expr *part, const char *name);

/* The same in two steps. The first lives as long as the arena of `saved`. Threads may take the second at
 * once, for any draws with the same columns; `stream` chooses its random numbers. */
typedef struct CompiledExpression CompiledExpression;
const CompiledExpression *expression_compile(const Saved *saved, Diags *diags, const Expression *expression,
                                             const Expr *part, const char *name);
BmodDraws *expression_apply(const CompiledExpression *compiled, const BmodDraws *draws, int64_t stream,
                            Diags *diags);

#endif
