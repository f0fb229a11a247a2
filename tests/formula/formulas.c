#include "tests/formula/formulas.h"

#include <math.h>

static FormulaRun run_formula(const char *const *words, const char *mode) {
    static int n_runs;
    Arena *arena = test_arena();
    n_runs++;
    FormulaRun result = {.model = test_path(arena_printf(arena, "formula-%d.bmod", n_runs)),
                         .fit = test_path(arena_printf(arena, "formula-%d-fit", n_runs))};
    const char *const start[] = {test_bmod(), "formula",  mode,     "--model", result.model,
                                 "-o",        result.fit, "--seed", "1"};
    LIST(const char *) all = {0};
    for (int i = 0; i < COUNT_OF(start); i++) LIST_PUSH(arena, all, start[i]);
    do LIST_PUSH(arena, all, *words);
    while (*words++);
    result.run = test_run_words(all.items);
    return result;
}

FormulaRun fit_formula_words(const char *const *words) {
    FormulaRun result = run_formula(words, "--json");
    result.summary = printed_json(result.run);
    return result;
}

FormulaRun print_formula_words(const char *const *words) { return run_formula(words, "--print"); }

static void release_generator(void *generator) { gsl_rng_free(generator); }

gsl_rng *new_generator(void) {
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_mt19937);
    test_defer(release_generator, generator);
    return generator;
}

FILE *new_table(const char *header) {
    FILE *file = fopen(test_path("data.csv"), "w");
    assert_non_null(file);
    fprintf(file, "%s\n", header);
    return file;
}

void assert_recovered(FormulaRun fitted, const char *variable, double truth, double widest) {
    const double sd = statistic_of(fitted.summary, variable, "sd");
    if (sd > widest || fabs(MEAN(fitted, variable) - truth) > 3.5 * sd ||
        statistic_of(fitted.summary, variable, "rhat") > 1.05)
        fail_msg("%s is %g with sd %g and R-hat %g, not %g, in\n%s", variable, MEAN(fitted, variable), sd,
                 statistic_of(fitted.summary, variable, "rhat"), truth, fitted.run.err);
}
