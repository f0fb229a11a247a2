/* One model in several spellings, with its rows, levels and columns permuted, gives one answer from every
 * command. Each folder here is a model, and each of its files a spelling: a program, or the words after `bmod
 * formula`, one on each line. In the first, comments say what can be asked:
 *
 *   // quantity: NAME   a single value that all spellings have
 *   // null: EXPR       a point hypothesis
 *   // along: WORDS     the options of `predict` for a conditional effect
 *   // smooth: yes      the density has a mode, whatever the spelling
 *
 * BMOD_SEEDS=N tries another table. */
#include "tests/course/course.h"
#include "tests/properties/table.h"
#include "tests/support/cases.h"

#include <glob.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A thousand comparisons then all pass by chance 999 times in 1000. */
static const double allowed_errors = 5;
/* What 4000 draws are taken to be worth, where a command states no error. */
static const double effective_draws = 1000;
/* An end of a normal's 95% interval has this many times the error of its mean, and it is 3.92 sd wide. */
static const double end_over_mean = 2.7, width_in_sds = 3.92;
static const double elpd_error = 0.1, distance_error = 0.006, mode_error = 1e-5, rounding = 1e-10;

typedef struct {
    const char *what;
    double value, error;
} Answer;

typedef struct {
    const char *questions; /* the text of the first spelling */
    const char *path, *fit;
    Arrangement table;
    double noise; /* 1, or 0 for an exact fit */
    LIST(Answer) answers;
} Spelling;

static void add_answer(Spelling *spelling, const char *what, double value, double error) {
    LIST_PUSH(test_arena(), spelling->answers, ((Answer){what, value, error}));
}

static bool ends_in(const char *path, const char *extension) {
    return !strcmp(strrchr(path, '.'), extension);
}

/* The words of `first`, and then the parts of a text. */
static const char *const *words_with(const char *const *first, const char *text, const char *separators) {
    Arena *arena = test_arena();
    LIST(const char *) words = {0};
    while (*first) LIST_PUSH(arena, words, *first++);
    for (char *rest = arena_printf(arena, "%s", text), *word; (word = strsep(&rest, separators));)
        if (*word) LIST_PUSH(arena, words, word);
    LIST_PUSH(arena, words, NULL);
    return words.items;
}

static void fit(Spelling *spelling) {
    if (ends_in(spelling->path, ".formula")) {
        const char *model = arena_printf(test_arena(), "%s.bmod", spelling->table.path);
        const char *const first[] = {"formula", "--model", model, NULL};
        const char *rest =
            arena_printf(test_arena(), "%s%s", test_read(spelling->path), spelling->table.path);
        spelling->fit = fit_words(words_with(first, rest, "\n"));
        spelling->path = model;
    } else {
        spelling->fit = FIT("run", spelling->path, spelling->table.path);
    }
}

static void ask_about_quantity(Spelling *spelling, const char *name) {
    const json_t *summary = BMOD_JSON("summary", spelling->fit);
    spelling->noise = json_object_get(summary, "states") ? 0 : 1;
    const double sd = statistic_of(summary, name, "sd"), error = spelling->noise * sd / sqrt(effective_draws);
    add_answer(spelling, "summary's mean", statistic_of(summary, name, "mean"), error);
    add_answer(spelling, "summary's sd", sd, 2 * error);

    const json_t *mean = BMOD_JSON("hypothesis", spelling->fit, arena_printf(test_arena(), "tanh(%s)", name));
    add_answer(spelling, "hypothesis", number_at(mean, "0/mean"), error);

    const json_t *scaled = BMOD_JSON("sensitivity", spelling->fit, "--variables", name);
    add_answer(spelling, "sensitivity", number_at(scaled, "variables/0/prior/distance"),
               spelling->noise * distance_error);

    if (!directive_or(spelling->questions, "smooth", NULL)) return;
    const json_t *mode = BMOD_JSON("optimize", spelling->path, spelling->table.path);
    add_answer(spelling, "optimize's estimate", statistic_of(mode, name, "estimate"), mode_error);
    add_answer(spelling, "optimize's se", statistic_of(mode, name, "se"), mode_error);
}

static void add_prediction(Spelling *spelling, const char *what, const json_t *row, bool has_ends) {
    const double lower = number_at(row, "lower"), upper = number_at(row, "upper");
    const double error = (upper - lower) / width_in_sds / sqrt(effective_draws);
    add_answer(spelling, what, number_at(row, "mean"), error);
    if (!has_ends) return;
    add_answer(spelling, what, lower, end_over_mean * error);
    add_answer(spelling, what, upper, end_over_mean * error);
}

static void ask_for_predictions(Spelling *spelling) {
    const Arrangement *table = &spelling->table;
    const json_t *fitted = BMOD_JSON("predict", spelling->fit);
    for (int row = 0; row < N_ROWS; row++)
        for (size_t place = 0; place < N_ROWS; place++)
            if (table->rows[place] == row)
                add_prediction(spelling, "predict", json_array_get(fitted, place), false);
    const json_t *fresh = BMOD_JSON("predict", spelling->fit, table->new_rows_path);
    for (size_t row = 0; row < N_NEW_ROWS; row++)
        add_prediction(spelling, "predict on new rows", json_array_get(fresh, row), false);
}

static void ask_for_effect(Spelling *spelling, const char *options) {
    const char *const first[] = {test_bmod(), "predict", spelling->fit, "--json", "--along", NULL};
    const json_t *grid = printed_json(test_run_words(words_with(first, options, " ")));
    if (json_array_size(grid) != N_LEVELS) {
        add_prediction(spelling, "predict --along", json_array_get(grid, json_array_size(grid) - 1), true);
        return;
    }
    for (int level = 0; level < N_LEVELS; level++)
        for (size_t i = 0; i < N_LEVELS; i++) {
            const json_t *row = json_array_get(grid, i);
            if (!strcmp(json_string_value(json_object_get(row, "at")), spelling->table.levels[level]))
                add_prediction(spelling, "predict --along a factor", row, true);
        }
}

static void ask_for_scores(Spelling *spelling) {
    add_answer(spelling, "compare", number_at(BMOD_JSON("compare", spelling->fit), "0/elpd_loo"),
               spelling->noise * elpd_error);
    const json_t *evidence = BMOD_JSON("evidence", spelling->fit);
    add_answer(spelling, "evidence", number_at(evidence, "0/log_evidence"), number_at(evidence, "0/error"));

    const json_t *report = BMOD_JSON("report", spelling->fit, "-o", test_path("report.html"));
    const json_t *verdict = json_array_get(json_object_get(report, "sections"), 0);
    assert_true(json_is_boolean(json_object_get(verdict, "passed")));
    if (!spelling->noise) add_answer(spelling, "report", json_is_true(json_object_get(verdict, "passed")), 0);

    const char *null = directive_or(spelling->questions, "null", NULL);
    if (!null) return;
    const json_t *point = BMOD_JSON("hypothesis", spelling->fit, null);
    add_answer(spelling, "Savage-Dickey", number_at(point, "0/bayes_factor"),
               number_at(point, "0/bayes_factor_mcse"));
}

static void ask_everything(Spelling *spelling) {
    fit(spelling);
    const Directives quantities = directives_in(spelling->questions, "quantity");
    for (int i = 0; i < quantities.count; i++) ask_about_quantity(spelling, quantities.items[i].text);
    ask_for_scores(spelling);
    ask_for_predictions(spelling);
    /* These come last, since the block form has none. */
    const Directives effects = directives_in(spelling->questions, "along");
    for (int i = 0; i < effects.count && !ends_in(spelling->path, ".stan"); i++)
        ask_for_effect(spelling, effects.items[i].text);
}

static int count_disagreements(const Spelling *first, const Spelling *other) {
    assert_in_range(other->answers.count, N_ROWS, first->answers.count);
    int count = 0;
    for (int i = 0; i < other->answers.count; i++) {
        const Answer *want = &first->answers.items[i], *got = &other->answers.items[i];
        const double allowed = allowed_errors * hypot(want->error, got->error) + rounding;
        if (fabs(got->value - want->value) <= allowed) continue;
        print_error("%s: %s (answer %d) is %.10g and not %.10g +- %.2g\n", other->path, got->what, i,
                    got->value, want->value, allowed);
        count++;
    }
    return count;
}

static void release_files(void *files) { globfree(files); }

TEST_FILES(spellings_give_one_answer, "tests/properties/*/") {
    const char *chosen = getenv("BMOD_SEEDS");
    const unsigned seed = chosen ? (unsigned)strtoul(chosen, NULL, 10) : 1;
    glob_t *files = ARENA_NEW(test_arena(), glob_t);
    assert_int_equal(glob(arena_printf(test_arena(), "%s*", path), 0, NULL, files), 0);
    test_defer(release_files, files);
    assert_true(files->gl_pathc > 1);

    Spelling *spellings = ARENA_ARRAY(test_arena(), Spelling, files->gl_pathc);
    int n_disagreements = 0;
    for (unsigned i = 0; i < files->gl_pathc; i++) {
        spellings[i] = (Spelling){.questions = test_read(files->gl_pathv[0]),
                                  .path = files->gl_pathv[i],
                                  .table = arrange_table(seed, i + 1)};
        ask_everything(&spellings[i]);
        n_disagreements += count_disagreements(&spellings[0], &spellings[i]);
    }
    assert_int_equal(n_disagreements, 0);
}
