#include "runtime/fit/read.h"
#include "tests/runtime/fits.h"
#include "tests/runtime/models.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define RUN_PROPORTION(...) COMMAND(&proportion_model, "run", "--set", "y=75", "--set", "n=315", __VA_ARGS__)

static double first_draw(const char *name, const char *column) {
    const char *path = test_path(name);
    BmodError error;
    BmodDraws *draws = bmod_read_draws(&(BmodWords){&path, 1}, &error);
    assert_non_null(draws);
    double value = *bmod_draw_at(draws->chains.items, 0, bmod_draws_find(draws, column));
    bmod_draws_free(draws);
    return value;
}

TEST(run_finds_the_conjugate_posterior) {
    TestRun run = RUN_PROPORTION("--seed", "1", "--strict");
    assert_int_equal(run.status, 0);
    assert_string_equal(run.err, "Saved the fit in proportion-fit (seed 1).\n");
    const BmodSummary *summary = summary_of(test_path("proportion-fit"));
    const double *theta = statistics_of(summary, "theta");
    assert_close(theta[BMOD_MEAN], 76.0 / 317, 4 * theta[BMOD_MCSE_MEAN]);
    assert_close(theta[BMOD_Q2_5], gsl_cdf_beta_Pinv(0.025, 76, 241), 0.004);
    assert_close(theta[BMOD_Q97_5], gsl_cdf_beta_Pinv(0.975, 76, 241), 0.004);
    assert_int_equal(summary->total.n_draws, 4000);
    forget_summary(summary);
    assert_string_equal(COMMAND(NULL, "summary", "proportion-fit").out, run.out);
}

TEST(a_fit_holds_all_that_made_it) {
    assert_string_equal(RUN_PROPORTION("--seed", "3", "-o", "deep/fit", "--quiet").err, "");
    assert_string_equal(test_read(test_path("deep/fit/model.bmod")), proportion_model.source);
    assert_contains(
        rows_of("deep/fit/chain-4.csv"),
        "\nlp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,theta,odds,"
        "y_rep,noise,offset\n# Adaptation terminated\n# Step size = ");
    json_t *manifest = json_load_file(test_path("deep/fit/fit.json"), 0, NULL);
    assert_true(json_is_true(json_object_get(manifest, "complete")));
    assert_int_equal(json_integer_value(json_object_get(manifest, "format_version")), 3);
    assert_in_range(json_integer_value(json_object_get(manifest, "gradient_evaluations")), 5000, 25000);
    json_decref(manifest);
    COMMAND(&proportion_model, "run", "deep/fit/data.json", "--seed", "3", "-o", "again");
    assert_string_equal(rows_of("again/chain-2.csv"), rows_of("deep/fit/chain-2.csv"));
}

/* Six digits would leave these off by far more than a constraint's tolerance. */
TEST(saved_draws_read_back_exactly) {
    RUN_PROPORTION("--seed", "1", "-o", "fit", "--save", "logit", "--draws", "20");
    assert_contains(rows_of("fit/chain-1.csv"), "energy__,theta,logit\n");
    assert_true(first_draw("fit", "theta") == 1 / (1 + exp(-first_draw("fit", "logit"))));
    TestRun run = RUN_PROPORTION("--save", "odds,od");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "no derived value 'od'");
    assert_false(exists("proportion-fit"));
}

TEST(draws_depend_on_the_seed_and_chain_alone) {
    RUN_PROPORTION("--seed", "9", "-o", "one", "--threads", "1");
    RUN_PROPORTION("--seed", "9", "-o", "start", "--threads", "2", "--chains", "2");
    RUN_PROPORTION("--seed", "9", "-o", "rest", "--first-chain", "3", "--chains", "2");
    RUN_PROPORTION("--seed", "10", "-o", "other");
    assert_string_equal(rows_of("one/chain-2.csv"), rows_of("start/chain-2.csv"));
    assert_string_equal(rows_of("one/chain-3.csv"), rows_of("rest/chain-3.csv"));
    assert_string_equal(COMMAND(NULL, "summary", "start", "rest", "--csv").out,
                        COMMAND(NULL, "summary", "one", "--csv").out);
    assert_contains(COMMAND(NULL, "summary", "one", "rest").err, "hold the same draws (seed 9, chain 3)");

    assert_true(first_draw("one/chain-1.csv", "noise") != first_draw("one/chain-2.csv", "noise"));
    assert_true(first_draw("one/chain-1.csv", "offset") == first_draw("rest/chain-4.csv", "offset"));
    assert_true(first_draw("one/chain-1.csv", "offset") != first_draw("other/chain-1.csv", "offset"));
}

TEST(fits_of_other_data_are_not_pooled) {
    RUN_PROPORTION("--seed", "1", "-o", "one");
    COMMAND(&proportion_model, "run", "--set", "y=76", "--set", "n=315", "--seed", "1", "-o", "other");
    assert_contains(COMMAND(NULL, "summary", "one", "other").err, "their data differ");
    RUN_PROPORTION("--seed", "2", "-o", "reseeded");
    assert_contains(COMMAND(NULL, "summary", "one", "reseeded").err, "transformed data are random");
}

TEST(a_model_without_parameters_draws_its_generated_quantities) {
    TestRun run = COMMAND(model_of(standard_normal, 0), "run", "--seed", "1", "-o", "fit", "--strict");
    assert_int_equal(run.status, 0);
    assert_contains(test_read(test_path("fit/chain-1.csv")), "# algorithm = fixed_param\n");
    const BmodSummary *summary = summary_of(test_path("fit"));
    assert_close(statistics_of(summary, "noise")[BMOD_SD], 1, 0.05);
    assert_true(first_draw("fit/chain-1.csv", "noise") != first_draw("fit/chain-2.csv", "noise"));
    forget_summary(summary);
}

TEST(only_a_fit_is_replaced_and_only_by_force) {
    RUN_PROPORTION("--seed", "1", "-o", "fit");
    const char *before = rows_of("fit/chain-1.csv");
    assert_contains(RUN_PROPORTION("-o", "fit").err, "add --force");
    test_file("fit/notes.txt", "mine");
    assert_contains(RUN_PROPORTION("-o", "fit", "--force").err, "holds 'notes.txt'");
    assert_int_equal(remove(test_path("fit/notes.txt")), 0);
    assert_int_equal(
        RUN_PROPORTION("-o", "fit", "--force", "--init", test_file("i.json", "{\"theta\": 2}")).status, 1);
    assert_string_equal(rows_of("fit/chain-1.csv"), before);

    assert_int_equal(RUN_PROPORTION("-o", "fit/", "--force", "--seed", "2", "--chains", "1").status, 0);
    assert_string_not_equal(rows_of("fit/chain-1.csv"), before);
    assert_false(exists("fit/chain-2.csv") || exists("fit.new") || exists("fit.old"));

    assert_int_equal(mkdir(test_path("mine"), 0700), 0);
    test_file("mine/fit.json", "{}");
    assert_contains(RUN_PROPORTION("-o", "mine", "--force").err, "is not a fit");
    assert_int_equal(RUN_PROPORTION("-o", "i.json", "--force").status, 1);
    assert_true(exists("mine/fit.json") && exists("i.json"));
}

TEST(runs_at_once_get_a_directory_each) {
    pid_t children[3];
    for (int i = 0; i < 3; i++) children[i] = start_command(model_of(standard_normal, 1), WORDS("run"));
    for (int i = 0; i < 3; i++) assert_int_equal(finish_command(children[i]).status, 0);
    assert_true(exists("plain-fit/chain-4.csv") && exists("plain-fit-2/chain-4.csv") &&
                exists("plain-fit-3/chain-4.csv"));
}

static double nowhere(const double *x, double *gradient, int64_t dimension) {
    return standard_normal(x, gradient, dimension) * NAN;
}

static double kinked(const double *x, double *gradient, int64_t dimension) {
    double value = standard_normal(x, gradient, dimension);
    gradient[1] = INFINITY;
    return value;
}

TEST(a_failed_start_says_why_and_leaves_nothing) {
    TestRun run = COMMAND(model_of(nowhere, 2), "run");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "plain.bmod:2: x[1] is refused");
    assert_contains(COMMAND(model_of(kinked, 2), "run").err, "the gradient with respect to x[2] is infinite");
    assert_contains(RUN_PROPORTION("--init", test_file("i.json", "{\"theta\": 2}")).err,
                    "theta is 2, but must be");
    assert_contains(RUN_PROPORTION("--init", test_file("i.json", "{\"tehta\": 2}")).err,
                    "none of the model's parameters");
    assert_false(exists("plain-fit") || exists("proportion-fit"));
}

TEST(a_fault_while_sampling_ends_the_run) {
    const BmodModel *model = model_of(standard_normal, 1);
    fault_above = 2.5;
    TestRun run = COMMAND(model, "run", "--seed", "1");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "plain.bmod:2: index 1 is out of range");
}

TEST(a_rejected_generated_quantity_is_nan_with_a_warning) {
    const BmodModel *model = model_of(standard_normal, 1);
    reject_generated_above = 2;
    TestRun run = COMMAND(model, "run", "--seed", "1", "-o", "fit");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "saved as nan. The first time: plain.bmod:3: x[1] is too large");
    const BmodSummary *summary = summary_of(test_path("fit"));
    assert_true(isnan(statistics_of(summary, "noise")[BMOD_MEAN]));
    assert_close(statistics_of(summary, "x[1]")[BMOD_SD], 1, 0.06);
    forget_summary(summary);
}

/* Exists only at the matrix [[1, 2, 3], [4, 5, 6]]. */
static double one_point(const double *x, double *gradient, int64_t dimension) {
    static const double by_columns[] = {1, 4, 2, 5, 3, 6};
    for (int i = 0; i < dimension; i++)
        if (x[i] != by_columns[i]) return NAN;
    return standard_normal(x, gradient, dimension);
}

TEST(initial_values_are_read_by_rows_and_a_stuck_chain_is_reported) {
    TestRun run = COMMAND(matrix_model_of(one_point), "run", "-o", "fit", "--warmup", "0", "--max-depth", "1",
                          "--init", test_file("i.json", "{\"x\": [[1, 2, 3], [4, 5, 6]]}"));
    assert_int_equal(run.status, 0);
    assert_close(first_draw("fit", "x.1.3"), 3, 0);
    assert_contains(run.err, "Chain 1 never moved");
    assert_contains(run.err, "Every draw is the same for x[1,1]");
}

TEST(level_labels_are_shown_as_text) {
    COMMAND(matrix_model_of(standard_normal), "run", "-o", "fit", "--draws", "20");
    json_t *manifest = json_load_file(test_path("fit/fit.json"), 0, NULL);
    json_object_set_new(json_object_get(json_object_get(manifest, "variables"), "x"), "labels",
                        json_pack("[[ss]n]", "AITKIN", "a\"b\033[2J"));
    json_dump_file(manifest, test_path("fit/fit.json"), 0);
    TestRun run = COMMAND(NULL, "summary", "fit");
    assert_contains(run.out, "\nx[AITKIN,3] ");
    assert_contains(run.out, "\nx[a\"b?[2J,1] ");
    assert_contains(COMMAND(NULL, "summary", "fit", "--csv").out, "\n\"x[a\"\"b\033[2J,1]\",4,20,");

    json_object_set_new(manifest, "format_version", json_integer(4));
    json_dump_file(manifest, test_path("fit/fit.json"), 0);
    json_decref(manifest);
    assert_contains(COMMAND(NULL, "summary", "fit").err, "newer version");
}

TEST(a_long_table_is_cut_short) {
    TestRun run =
        COMMAND(model_of(standard_normal, 200), "run", "-o", "fit", "--draws", "50", "--warmup", "50");
    assert_contains(run.out, "\nx[3] ");
    assert_contains(run.out, "\n  ... 197 more of x, with ess_bulk at least ");
    assert_contains(run.out, "\nnoise ");
    assert_contains(COMMAND(NULL, "summary", "fit", "--all").out, "\nx[200] ");
}

TEST(run_prints_json) {
    json_t *result = json_loads(RUN_PROPORTION("--json", "--seed", "1").out, 0, NULL);
    const char *fit = NULL, *name = NULL;
    double mean = 0;
    assert_int_equal(
        json_unpack(result, "{ss s[{ss sf}]}", "fit", &fit, "variables", "variable", &name, "mean", &mean),
        0);
    assert_string_equal(fit, "proportion-fit");
    assert_string_equal(name, "theta");
    assert_close(mean, 76.0 / 317, 0.003);
    json_decref(result);
}
