/* tests/formula/formulas.h: running `bmod formula` with its model and its fit in the test's own folder. */
#ifndef BMOD_TESTS_FORMULA_FORMULAS_H
#define BMOD_TESTS_FORMULA_FORMULAS_H

#include "tests/course/course.h"

#include <gsl/gsl_rng.h>
#include <stdio.h>

typedef struct {
    TestRun run;
    const char *model, *fit;
    const json_t *summary; /* of a fit */
} FormulaRun;

/* The words are the formula, the data and options. Fitting must succeed; it has the seed 1. */
FormulaRun fit_formula_words(const char *const *words);
#define FIT_FORMULA(...) fit_formula_words((const char *const[]){__VA_ARGS__, NULL})

/* With --print. */
FormulaRun print_formula_words(const char *const *words);
#define PRINT_FORMULA(...) print_formula_words((const char *const[]){__VA_ARGS__, NULL})

#define MEAN(fitted, variable) statistic_of((fitted).summary, variable, "mean")

/* With GSL's default seed. */
gsl_rng *new_generator(void);
/* Opens the test's data.csv. */
FILE *new_table(const char *header);
/* Within 3.5 posterior sds, which must be small enough for that to mean something. */
void assert_recovered(FormulaRun fitted, const char *variable, double truth, double widest);

#endif
