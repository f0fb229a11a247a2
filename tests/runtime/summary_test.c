#include "runtime/diagnostics/series.h"
#include "runtime/diagnostics/sort.h"
#include "runtime/memory.h"
#include "runtime/random.h"
#include "tests/runtime/models.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *sample_path(const char *name) {
    char folder[4096];
    assert_non_null(getcwd(folder, sizeof folder));
    return arena_printf(test_arena(), "%s/tests/runtime/diagnostics/%s", folder, name);
}

static char *copy_of(const char *text) { return arena_printf(test_arena(), "%s", text); }

static void assert_same_cells(char *got, char *want) {
    for (char *wanted; (wanted = strsep(&want, ","));) {
        const char *cell = got ? strsep(&got, ",") : "(no cell)";
        char *end = NULL;
        double value = strtod(wanted, &end);
        if (*end || !isfinite(value) || value == 0)
            assert_string_equal(cell, wanted);
        else
            assert_close(strtod(cell, NULL) / value, 1, 1e-9);
    }
}

TEST(summary_matches_r_on_fixed_draws) {
    char *expected = copy_of(test_read(sample_path("expected.csv"))), *got = NULL;
    const char *header = strchr(strsep(&expected, "\n"), ',') + 1, *file = "";
    int n_rows = 0;
    for (char *row; (row = strsep(&expected, "\n")) && *row; n_rows++) {
        const char *row_file = strsep(&row, ",");
        if (strcmp(row_file, file)) {
            TestRun run = COMMAND(NULL, "summary", sample_path(file = row_file), "--csv");
            assert_int_equal(run.status, 0);
            got = copy_of(run.out);
            assert_string_equal(strsep(&got, "\n"), arena_printf(test_arena(), "%s,median,mode", header));
        }
        assert_same_cells(strsep(&got, "\n"), row);
    }
    assert_int_equal(n_rows, 18);
}

TEST(summary_warns_only_of_chains_that_disagree) {
    TestRun run = COMMAND(NULL, "summary", sample_path("non_mixing.csv"));
    assert_int_equal(run.status, 0);
    assert_contains(
        run.err,
        "R-hat is above 1.01 for stuck_chain (1.530), shifted_chain (1.455), drift (1.351) and 1 more");
    assert_contains(run.err, "effective sample size is below 400 for shifted_chain (8)");
    assert_int_equal(COMMAND(NULL, "summary", sample_path("non_mixing.csv"), "--strict").status, 1);
    run = COMMAND(NULL, "summary", sample_path("mixing.csv"), "--strict", "--variables", "skewed,well_mixed");
    assert_int_equal(run.status, 0);
    assert_string_equal(run.err, "");
    assert_null(strstr(run.out, "antithetic"));
    assert_contains(COMMAND(NULL, "summary", sample_path("mixing.csv"), "--variables", "nope").err,
                    "no variable 'nope'");
}

typedef double Cell(int chain, int draw, double noise);

static const BmodSummary *summary_of_cells(int n_chains, int length, Cell *cell) {
    BmodRandom random = bmod_random_new(5, 0, BMOD_STREAM_MODEL);
    FILE *file = fopen(test_path("draws.csv"), "w");
    assert_non_null(file);
    fputs("chain,draw,x\n", file);
    for (int i = 0; i < n_chains * length; i++)
        fprintf(file, "%d,%d,%.17g\n", i / length + 1, i % length + 1,
                cell(i / length, i % length, bmod_random_uniform(&random)));
    fclose(file);
    return summary_of(test_path("draws.csv"));
}

#define CELL(name, value) \
    static double name(int chain, int draw, double noise) { \
        (void)chain, (void)draw, (void)noise; \
        return value; \
    }

CELL(always_nan, NAN)
CELL(one_but_for_rounding, 1 + (chain - 1) % 2 * DBL_EPSILON)
CELL(one_chain_without_a_tail, chain ? noise : 0.25 + noise / 2)
CELL(independent, noise)
CELL(alternating, draw % 2 + noise / 100)
CELL(stuck_apart, chain)

TEST(diagnostics_of_nan_draws_are_undefined) {
    const BmodSummary *summary = summary_of_cells(2, 1000, always_nan);
    for (int s = 0; s < BMOD_N_STATISTICS; s++) assert_true(isnan(statistics_of(summary, "x")[s]));
    assert_int_equal(summary->warnings.count, 1);
    assert_contains(summary->warnings.items[0], "not a number for x");
    forget_summary(summary);
}

TEST(a_constant_is_not_called_unmixed_but_stuck_chains_are) {
    const BmodSummary *summary = summary_of_cells(4, 100, one_but_for_rounding);
    assert_true(isnan(statistics_of(summary, "x")[BMOD_RHAT]));
    assert_int_equal(summary->warnings.count, 0);
    forget_summary(summary);
    summary = summary_of_cells(2, 100, stuck_apart);
    assert_contains(summary->warnings.items[0], "The chains disagree");
    forget_summary(summary);
}

CELL(second_apart, noise + (chain == 1 ? 10 : 0))
CELL(third_crawling, chain == 2 ? draw / 1000.0 : noise)
CELL(slow_wave, sin(draw / 15.0 + chain))
CELL(wandering, chain + draw / 1000.0)

TEST(poor_mixing_is_given_its_cause_and_remedy) {
    static const struct {
        Cell *cell;
        const char *words;
    } cases[] = {{second_apart, "Chain 2 stays where x is near 10.5, and not 0."},
                 {third_crawling, "Chain 3 moves far more slowly in x than the others"},
                 {slow_wave, "too few draws for how slowly x moves. Try --draws 7000"},
                 {wandering, "may leave it undetermined"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const BmodSummary *summary = summary_of_cells(4, 1000, cases[i].cell);
        assert_contains(summary->warnings.items[0], cases[i].words);
        forget_summary(summary);
    }
}

TEST(tail_ess_is_finite_when_one_chain_misses_the_tail) {
    const BmodSummary *summary = summary_of_cells(4, 200, one_chain_without_a_tail);
    assert_in_range(statistics_of(summary, "x")[BMOD_ESS_TAIL], 100, 1000);
    forget_summary(summary);
}

TEST(one_chain_has_a_split_rhat) {
    const BmodSummary *summary = summary_of_cells(1, 1000, independent);
    assert_close(statistics_of(summary, "x")[BMOD_RHAT], 1, 0.01);
    forget_summary(summary);
}

TEST(ess_of_short_chains_is_positive_or_undefined) {
    const BmodSummary *summary = summary_of_cells(4, 20, alternating);
    assert_close(statistics_of(summary, "x")[BMOD_ESS_MEAN], 80 * log10(80), 1e-12);
    forget_summary(summary);
    for (int length = 1; length < 12; length++) {
        summary = summary_of_cells(2, length, independent);
        assert_true(isnan(statistics_of(summary, "x")[BMOD_ESS_BULK]));
        assert_contains(summary->warnings.items[summary->warnings.count - 1], "too short");
        forget_summary(summary);
    }
}

/* Straight from the definition, for one chain. */
static double direct_ess(const double *x, int n) {
    double mean = 0, rho[2], variance = 0, tau = -1, least = INFINITY;
    for (int i = 0; i < n; i++) mean += x[i] / n;
    for (int i = 0; i < n; i++) variance += (x[i] - mean) * (x[i] - mean) / n;
    for (int lag = 0;; lag += 2) {
        for (int k = 0; k < 2; k++) {
            double sum = 0;
            for (int i = 0; i + lag + k < n; i++) sum += (x[i] - mean) * (x[i + lag + k] - mean) / n;
            rho[k] = lag + k ? 1 - (variance * n / (n - 1) - sum) / variance : 1;
        }
        if (rho[0] + rho[1] <= 0) {
            assert_true(lag > 1000);
            return n / (tau + fmax(rho[0], 0));
        }
        tau += 2 * (least = fmin(least, rho[0] + rho[1]));
    }
}

TEST(ess_by_fourier_transform_matches_the_definition) {
    enum { LENGTH = 5001 };
    double *x = bmod_array_in(test_arena(), LENGTH);
    BmodRandom random = bmod_random_new(1, 0, BMOD_STREAM_MODEL);
    for (int i = 0; i < LENGTH; i++) x[i] = i / 1000.0 + bmod_random_uniform(&random);
    BmodSeries series = bmod_series_new(test_arena(), 1, LENGTH);
    bmod_series_load(&series, x);
    assert_close(bmod_series_ess(&series), direct_ess(x, LENGTH), 1e-10);
}

static double awkward_value(int kind, double u) {
    switch (kind) {
    case 0: return u;
    case 1: return floor(4 * u);
    case 2: return exp(1400 * (u - 0.5));
    case 3: return u < 0.1 ? -INFINITY : u > 0.9 ? INFINITY : u;
    case 4: return DBL_MAX * (2 * u - 1);
    case 5: return DBL_TRUE_MIN * floor(100 * u);
    case 6: return u < 0.01 ? 1e300 : 1 + DBL_EPSILON * floor(100 * u);
    default: return u < 0.5 ? INFINITY : DBL_MAX;
    }
}

TEST(sorting_copes_with_any_spread_of_values) {
    enum { COUNT = 3000 };
    BmodRandom random = bmod_random_new(2, 0, BMOD_STREAM_MODEL);
    double *values = bmod_array_in(test_arena(), COUNT);
    BmodSorter sorter = bmod_sorter_new(test_arena(), COUNT);
    for (int kind = 0; kind < 8; kind++) {
        bool seen[COUNT] = {0};
        for (int i = 0; i < COUNT; i++) values[i] = awkward_value(kind, bmod_random_uniform(&random));
        bmod_sort(&sorter, values);
        for (int i = 0; i < COUNT; i++) {
            assert_true(sorter.sorted[i] == values[sorter.order[i]] && !seen[sorter.order[i]]);
            assert_true(i == 0 || sorter.sorted[i - 1] <= sorter.sorted[i]);
            seen[sorter.order[i]] = true;
        }
    }
}

static const char stan_csv[] =
    "# model = m\n# method = sample (Default)\n#     num_samples = 3\n#     num_warmup = 1\n"
    "#     save_warmup = true\n#       max_depth = 2\n# id = 7\n"
    "lp__,treedepth__,divergent__,energy__,b.1.1,b.2.1\n0,1,1,0,1000,1000\n"
    "# Adaptation terminated\n-1,1,0,1,1,10\n-2,2,1,3,2,+inf\r\n-3,1,0,2,6,30\n# done\n";

TEST(stan_csv_is_read_without_its_warmup) {
    const BmodSummary *summary = summary_of(test_file("m.csv", stan_csv));
    assert_close(statistics_of(summary, "b[1,1]")[BMOD_MEAN], 3, 0);
    assert_close(statistics_of(summary, "b[2,1]")[BMOD_MEAN], INFINITY, 0);
    assert_int_equal(summary->chains.items[0].id, 7);
    assert_int_equal(summary->total.n_divergent, 1);
    assert_int_equal(summary->total.n_at_max_depth, 1);
    assert_close(summary->total.e_bfmi, (4.0 + 1) / 2, 1e-15);
    assert_false(summary->draws->incomplete);
    forget_summary(summary);
    assert_contains(COMMAND(NULL, "summary", "m.csv", "--csv", "--variables", "b[1,1]").out,
                    "\n\"b[1,1]\",1,3,3,");
    assert_contains(COMMAND(NULL, "summary", "m.csv", "--json").out, "\"divergences\": 1");
}

TEST(a_row_cut_short_is_not_a_draw) {
    const BmodSummary *summary = summary_of(test_file("m.csv", "lp__,a\n0,1\n0,3\n0,12"));
    assert_close(statistics_of(summary, "a")[BMOD_MEAN], 2, 0);
    assert_contains(summary->warnings.items[0], "incomplete");
    forget_summary(summary);
}

TEST(unequal_chains_lose_no_draws) {
    const BmodSummary *summary =
        summary_of(test_file("d.csv", "lp__,a,draw__,.chain\n0,5,2,2\n0,1,1,1\n0,6,3,2\n0,4,1,2\n0,9,4,2\n"));
    assert_close(statistics_of(summary, "a")[BMOD_MEAN], 5, 1e-15);
    assert_close(statistics_of(summary, "a")[BMOD_Q50], 5, 0);
    assert_contains(summary->warnings.items[0], "only the first 4 of 1 chain");
    forget_summary(summary);
}

TEST(faulty_draw_files_are_named_with_their_fault) {
    static const char *const cases[][2] = {
        {"lp__,a\n0,1\n0,1,2\n", "d.csv:3: this row has more cells"},
        {"lp__,a\n0,1\n0,x\n", "d.csv:3: 'x' in column a is not a number"},
        {"# method = optimize\nlp__,a\n0,1\n", "the result of 'optimize'"},
        {"lp__,a\n", "no draws"},
        {"a,b\n1,2\n", "columns 'chain' and 'draw'"},
        {"chain,draw,a\n1,1,2\n1,1,3\n", "chain 1 already has a draw 1"},
        {"chain,draw,a\n1,1,2\n1,2,oops\n", "not a number"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        TestRun run = COMMAND(NULL, "summary", test_file("d.csv", cases[i][0]));
        assert_int_equal(run.status, 1);
        assert_contains(run.err, cases[i][1]);
    }
    assert_contains(
        COMMAND(NULL, "summary", test_file("a.csv", "lp__,a\n0,1\n"), test_file("b.csv", "lp__,b\n0,1\n"))
            .err,
        "it has 'b' where they have 'a'");
    assert_contains(COMMAND(NULL, "summary", ".").err, "is not a fit");
    assert_contains(COMMAND(NULL, "summary", test_file("m.bmod", "y ~ normal(mu, 1);\n")).err,
                    "m.bmod is a model, but this needs a fit");
}
