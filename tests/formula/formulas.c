#include "tests/formula/formulas.h"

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
