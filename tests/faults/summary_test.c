/* A summary's warnings are true of its fit, and its numbers hold at any scale. */
#include "runtime/random.h"
#include "tests/support/test.h"

#include <gsl/gsl_cdf.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N_DRAWS = 1000 };

typedef struct {
    double value;
    int depth;
} Draw;

/* `z` is a standard normal. */
typedef Draw Maker(int chain, int index, double z);

static TestRun summary_of(Maker *make, int n_chains, const char *option) {
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_MODEL);
    const char *words[8] = {test_bmod(), "summary"};
    for (int chain = 1; chain <= n_chains; chain++) {
        words[chain + 1] = test_path(arena_printf(test_arena(), "chain-%d.csv", chain));
        FILE *file = fopen(words[chain + 1], "w");
        fprintf(file, "# id = %d\n# max_depth = 10\nlp__,treedepth__,divergent__,x\n", chain);
        for (int i = 0; i < N_DRAWS; i++) {
            const double z =
                gsl_cdf_ugaussian_Pinv(((double)(bmod_random_bits(&random) >> 12) + 0.5) / 0x1p52);
            const Draw draw = make(chain, i, z);
            fprintf(file, "%g,%d,0,%.17g\n", -z * z, draw.depth, draw.value);
        }
        assert_int_equal(fclose(file), 0);
    }
    words[n_chains + 2] = option;
    return test_run_words(words);
}

static double statistic_of(Maker *make, const char *name) {
    json_t *summary = json_loads(summary_of(make, 4, "--json").out, 0, NULL);
    const json_t *variables = json_object_get(summary, "variables");
    const json_t *value = json_object_get(json_array_get(variables, 0), name);
    const double number = json_is_number(value) ? json_number_value(value) : NAN;
    json_decref(summary);
    return number;
}

static Draw one_frozen(int chain, int index, double z) {
    return chain == 3 ? (Draw){2 + 1e-9 * index, 10} : (Draw){z, 3};
}

static Draw crawling(int chain, int index, double z) { return (Draw){chain + 0.01 * index + z, 10}; }

static Draw slow_but_sound(int chain, int index, double z) { return (Draw){z, (chain + index) % 2 ? 10 : 9}; }

TEST(depth_limit_is_called_harmless_only_where_the_chains_mixed) {
    const char *warnings = summary_of(one_frozen, 4, NULL).err;
    assert_contains(warnings, "Chain 3 stopped at the tree depth limit of 10 in 1000 of its 1000 draws");
    assert_null(strstr(warnings, "costs time"));
    warnings = summary_of(crawling, 4, NULL).err;
    assert_contains(warnings, "so the estimates may be wrong");
    assert_null(strstr(warnings, "costs time"));
    assert_contains(summary_of(slow_but_sound, 4, NULL).err, "That costs time");
}

TEST(one_chain_is_not_said_to_disagree_with_others) {
    const char *warnings = summary_of(crawling, 1, NULL).err;
    assert_contains(warnings, "The first and second halves of the chain differ");
    assert_null(strstr(warnings, "chains"));
}

TEST(a_wide_proper_prior_is_not_called_improper) {
    TestRun run = BMOD("run", test_file("m.bmod", "parameter a; a ~ lognormal(0, 30);"), "-o",
                       test_path("fit"), "--seed", "1");
    assert_int_equal(run.status, 0);
    assert_null(strstr(run.err, "improper"));
}

#define MAKER(name, formula) \
    static Draw name(int chain, int index, double z) { \
        (void)chain, (void)index; \
        return (Draw){formula, 3}; \
    }
MAKER(plain, 3 + z)
MAKER(huge, 1e300 * (3 + z))
MAKER(tiny, 1e-200 * (3 + z))
MAKER(timestamp, 1.7e9 + 30 * z)
MAKER(nearly_one, 0.9999 + 1e-7 * z)
MAKER(spiked, index % 8 ? z : 5 + 0.05 * z)

TEST(summary_moments_scale_with_the_draws) {
    static const char *const names[] = {"mean", "sd", "mcse_mean", "mcse_sd"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        const double want = statistic_of(plain, names[i]);
        assert_close(statistic_of(huge, names[i]) / 1e300, want, 1e-9);
        assert_close(statistic_of(tiny, names[i]) / 1e-200, want, 1e-9);
    }
}

TEST(summary_table_shows_a_narrow_interval_far_from_zero) {
    const char *table = summary_of(timestamp, 4, NULL).out;
    assert_contains(table, " 16999999");
    assert_contains(table, " 17000000");
    table = summary_of(nearly_one, 4, NULL).out;
    assert_contains(table, " 0.999899");
    assert_contains(table, " 0.999900");
}

/* The density is 1.0 at 5, and 0.35 at 0. */
TEST(summary_mode_finds_a_high_peak_with_few_draws) { assert_close(statistic_of(spiked, "mode"), 5, 0.004); }
