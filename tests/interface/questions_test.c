/* Each question, through bmod.h with data in memory, gives the numbers of its command with a file. */
#include "tests/interface/calls.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char line[] = "s = 5;\ny ~ normal(a[g] + b * x, sigma);\na[g] ~ normal(0, 5);\nb ~ normal(0, "
                           "s);\nsigma ~ exponential(1);\n";
static const char flat[] = "y ~ normal(a, sigma); a ~ normal(0, 5); sigma ~ exponential(1);";
static const char csv[] = "x,y,g\n1,0.9,n\n2,0.2,s\n3,1.8,n\n4,1.1,s\n5,1.2,n\n6,0.7,s\n7,2.1,n\n8,1,s\n";

static const double x[] = {1, 2, 3, 4, 5, 6, 7, 8}, y[] = {0.9, 0.2, 1.8, 1.1, 1.2, 0.7, 2.1, 1};
static const char *const g[] = {"n", "s", "n", "s", "n", "s", "n", "s"};
static const BmodValues columns[] = {{"x", .reals = x}, {"y", .reals = y}, {"g", .texts = g}};
static const BmodSource table = {.values = columns, .n_values = 3, .is_table = true, .n_rows = 8};
static const BmodInput input = {&table, .n_sources = 1};

static void release_json(void *json) { json_decref(json); }

static const json_t *output_of(TestRun run) {
    json_t *json = json_loads(run.out, 0, NULL);
    if (!json) fail_msg("%s", run.err);
    test_defer(release_json, json);
    return json;
}

#define PRINTED(...) output_of(BMOD(__VA_ARGS__, "--json"))

/* `path` is as in "variables/0/mean". */
static void assert_printed(double value, const json_t *json, const char *path) {
    char *rest = arena_printf(test_arena(), "%s", path);
    for (const char *step = strsep(&rest, "/"); step; step = strsep(&rest, "/"))
        json =
            json_is_array(json) ? json_array_get(json, strtoul(step, NULL, 10)) : json_object_get(json, step);
    if (!json_is_number(json) || json_number_value(json) != value)
        fail_msg("%s is %.17g from the command, but %.17g", path, json_number_value(json), value);
}

static const BmodProgram *compiled(const char *text) {
    return answered(bmod_compile(&(BmodProblem){text, .data = input}, &last_error));
}

static const BmodFit *sampled(const char *text) {
    BmodSampling sampling = bmod_usual_sampling();
    sampling.seed = 3;
    sampling.chains = 2;
    sampling.draws = 500;
    const BmodProgram *program = bmod_compile(&(BmodProblem){text, .data = input}, &last_error);
    const BmodFit *fit = program ? bmod_sample(program, &sampling, &last_error) : NULL;
    bmod_free(program);
    return kept_fit(fit);
}

static const char *run(const char *text, const char *name) {
    assert_int_equal(BMOD("run", test_file("m.bmod", text), test_file("d.csv", csv), "--seed", "3",
                          "--chains", "2", "--draws", "500", "-o", test_path(name))
                         .status,
                     0);
    return test_path(name);
}

TEST(interface_estimates_as_the_commands_do) {
    const BmodFit *fit = sampled(line);
    const char *stored = run(line, "fit");
    const BmodSummaryOptions options = {TEXTS("a"), {0.8, (double[]){0.7, 0.2}, 2}, true};
    const BmodSummaryAnswer *summary = answered(bmod_summary(fit, &options, &last_error));
    const json_t *json = PRINTED("summary", stored, "--variables", "a", "--interval", "0.8", "--quantiles",
                                 "0.7,0.2", "--r-squared");
    assert_int_equal(summary->n_rows, 4);
    assert_string_equal(summary->rows[1].name, "a[s]");
    assert_printed(summary->rows[1].mean, json, "variables/1/mean");
    assert_printed(summary->rows[1].lower, json, "variables/1/q10");
    assert_printed(summary->rows[1].hdi_upper, json, "variables/1/hdi80_upper");
    assert_printed(summary->rows[1].quantiles[0], json, "variables/1/q70");
    assert_printed(summary->rows[0].ess_tail, json, "variables/0/ess_tail");
    assert_printed(summary->rows[2].sd, json, "variables/2/sd");

    const BmodHypothesisAnswer *found =
        answered(bmod_hypothesis(fit, TEXTS("b > 0.1", "a[n] - a[s]", "b == 0"),
                                 &(BmodHypothesisOptions){.rope = (double[]){0, 0.5}}, &last_error));
    json = PRINTED("hypothesis", stored, "b > 0.1", "a[n] - a[s]", "b == 0", "--rope", "0,0.5");
    assert_printed(found->rows[0].probability, json, "0/probability");
    assert_printed(found->rows[1].probability, json, "1/probability");
    assert_printed(found->rows[1].estimate->upper, json, "1/q97.5");
    assert_printed(found->rows[2].bayes_factor, json, "2/bayes_factor");

    const BmodSensitivityAnswer *scaled = answered(bmod_sensitivity(fit, TEXTS("b"), &last_error));
    json = PRINTED("sensitivity", stored, "--variables", "b");
    assert_printed(scaled->rows[0].prior, json, "variables/0/prior/distance");
    assert_printed(scaled->rows[0].likelihood, json, "variables/0/likelihood/distance");

    const BmodVaryAnswer *varied =
        answered(bmod_vary(fit, &(BmodVaryOptions){"s", (double[]){1, 0.5}, .n_values = 2}, &last_error));
    json = PRINTED("sensitivity", stored, "--vary", "s=1,0.5");
    assert_printed(varied->rows[1].estimates[0].mean, json, "1/variables/0/mean");
    assert_printed(exp(varied->rows[1].log_bayes_factor), json, "1/bayes_factor");
}

TEST(interface_predicts_as_the_command_does) {
    const BmodFit *fit = sampled(line);
    const char *stored = run(line, "fit");
    const BmodSource rows = {.values = (BmodValues[]){{"x", .reals = (double[]){10, 12}}, {"g", .texts = g}},
                             .n_values = 2,
                             .is_table = true,
                             .n_rows = 2};
    const BmodPredictAnswer *new = answered(
        bmod_predict(fit, &(BmodPredictOptions){{&rows, .n_sources = 1}, .draws = true}, &last_error));
    const json_t *json = PRINTED("predict", stored, test_file("new.csv", "x,g\n10,n\n12,s\n"));
    assert_int_equal(new->n_rows, 2);
    assert_printed(new->rows[1].mean, json, "1/mean");
    assert_printed(new->rows[0].upper, json, "0/upper");
    double sum = 0;
    for (int64_t d = 0; d < new->n_draws; d++) sum += new->draws[d * new->n_rows + 1];
    assert_close(sum / 1000, new->rows[1].mean, 1e-12);

    const BmodPredictAnswer *along =
        answered(bmod_predict(fit, &(BmodPredictOptions){.along = "g"}, &last_error));
    assert_string_equal(along->rows[1].level, "s");
    assert_printed(along->rows[1].lower, PRINTED("predict", stored, "--along", "g"), "1/lower");
}

TEST(interface_compares_as_the_commands_do) {
    const char *first = run(line, "first"), *second = run(flat, "second");
    const BmodFit *fits[] = {sampled(line), kept_fit(bmod_open(TEXTS(second), &last_error))};
    const BmodCompareAnswer *compared = answered(bmod_compare(fits, 2, &last_error));
    const json_t *json = PRINTED("compare", first, second, "--pointwise");
    assert_printed(compared->rows[0].elpd_loo, json, "0/elpd_loo");
    assert_printed(compared->rows[1].se_diff, json, "1/se_elpd_diff");
    assert_printed(compared->rows[1].rank, json, "1/rank");
    assert_printed(compared->rows[0].pareto_k[7], json, "0/pointwise/7/pareto_k");

    const BmodEvidenceAnswer *weighed = answered(bmod_evidence(fits, 2, (double[]){3, 1}, &last_error));
    json = PRINTED("evidence", first, second, "--prior-odds", "3,1");
    assert_printed(weighed->rows[0].log_bayes_factor, json, "0/log_bayes_factor");
    assert_printed(weighed->rows[1].probability, json, "1/probability");

    const BmodReportAnswer *report = answered(bmod_report(&fits[1], 1, NULL, &last_error));
    assert_contains(BMOD("report", second, "-o", test_path("page.html")).out, report->verdicts[0]);
    assert_string_equal(strstr(report->html, "<html"), strstr(test_read(test_path("page.html")), "<html"));
}

TEST(interface_examines_a_model_as_the_commands_do) {
    const char *model = test_file("m.bmod", line), *data = test_file("d.csv", csv);
    const BmodProgram *program = compiled(line);
    const BmodOptimizeAnswer *optimum = answered(bmod_optimize(program, NULL, &last_error));
    const json_t *json = PRINTED("optimize", model, data);
    assert_printed(optimum->log_density, json, "log_density");
    assert_printed(optimum->rows[3].se, json, "variables/3/se");

    const BmodProblem problem = {line, .data = input};
    const BmodCheckAnswer *check = answered(bmod_check(&problem, &last_error));
    json = PRINTED("check", model, data);
    assert_printed((double)check->dimension, json, "dimension");
    assert_printed((double)check->n_checked, json, "gradient/checked");
    assert_int_equal(check->n_rows, json_array_size(json_object_get(json, "names")));

    const BmodLogpAnswer *at =
        answered(bmod_logp(program, (double[]){0, 0, 0, 0, 1, 2, 0.5, -1}, 4, 2, &last_error));
    json = PRINTED("logp", model, data, "--at", test_file("at.csv", "0,0,0,0\n1,2,0.5,-1\n"));
    assert_printed(at->log_densities[1], json, "1/log_density");
    assert_printed(at->gradients[6], json, "1/gradient/2");

    BmodSampling sampling = bmod_usual_sampling();
    sampling.seed = 2;
    sampling.chains = 0;
    sampling.draws = 100;
    const BmodCalibrateAnswer *ranks = answered(bmod_calibrate(
        &problem, &(BmodCalibrateOptions){.simulations = 10, .sampling = &sampling}, &last_error));
    json = PRINTED("calibrate", model, data, "--seed", "2", "--draws", "100", "--simulations", "10");
    assert_printed(ranks->rows[2].p_value, json, "variables/2/p_value");
    assert_printed(ranks->rows[0].coverage_80, json, "variables/0/coverage_80");

    const BmodFormulaAnswer *written =
        answered(bmod_formula("y ~ x + g", &input, &(BmodFormulaOptions){.family = "student"}, &last_error));
    json = PRINTED("formula", "y ~ x + g", data, "--family", "student", "--print", "--model",
                   test_path("f.bmod"));
    assert_string_equal(written->text, json_string_value(json_object_get(json, "model")));
}

TEST(interface_describes_a_distribution_as_the_command_does) {
    const BmodDistOptions options = {.at = (double[]){0.3},
                                     .n_at = 1,
                                     .between = (double[]){0.1, 0.4},
                                     .match_levels = (double[]){0.5},
                                     .match_values = (double[]){0.2},
                                     .n_matches = 1,
                                     .draws = 2,
                                     .seed = &(uint32_t){7}};
    const BmodDistAnswer *law = answered(bmod_dist("beta(2, b)", &options, &last_error));
    const json_t *json = PRINTED("dist", "beta(2, b)", "--at", "0.3", "--between", "0.1,0.4", "--match",
                                 "0.5=0.2", "--draws", "2", "--seed", "7");
    assert_printed(law->solved[0], json, "solved/b");
    assert_printed(law->estimate.sd, json, "sd");
    assert_printed(law->estimate.lower, json, "quantiles/0/x");
    assert_printed(law->log_above[0], json, "at/0/log_above");
    assert_printed(exp(law->log_between), json, "between/probability");
    assert_printed(law->draws[1], json, "draws/1");
}

TEST(interface_saves_a_fit_that_the_commands_read_and_extend) {
    const BmodFit *fit = sampled(line);
    const char *saved = test_path("saved");
    assert_true(bmod_save(fit, saved, false, &last_error));
    assert_false(bmod_save(fit, saved, false, &last_error));
    assert_contains(last_error.text, "already exists");
    assert_string_equal(BMOD("predict", saved, "--csv").out, BMOD("predict", run(line, "run"), "--csv").out);

    const TestRun extended = BMOD("run", "--resume", saved, "--draws", "510");
    assert_int_equal(extended.status, 0);
    assert_null(strstr(extended.err, "warmed up again"));
    const BmodFit *longer = kept_fit(bmod_open(TEXTS(saved), &last_error));
    const int column = bmod_find_column(fit, "a[s]");
    const BmodTrack before = bmod_track(fit, 1, column), after = bmod_track(longer, 1, column);
    assert_int_equal(after.count, 510);
    for (int64_t i = 0; i < before.count; i++)
        assert_true(before.values[i * before.stride] == after.values[i * after.stride]);
    assert_null(bmod_track(fit, 2, column).values);
}

TEST(interface_gives_an_exact_fit_with_its_weights) {
    const BmodProblem coin = {"k ~ bernoulli(0.5); y ~ bernoulli(0.25 + 0.5 * k);",
                              .data = {.set = TEXTS("y=1")}};
    const BmodFit *fit = kept_fit(bmod_sample(answered(bmod_compile(&coin, &last_error)), NULL, &last_error));
    assert_true(bmod_outline(fit).is_exact);
    assert_close(bmod_outline(fit).weights[1], 0.75, 1e-14);
    const BmodPredictAnswer *next =
        answered(bmod_predict(fit, &(BmodPredictOptions){.mean = true}, &last_error));
    assert_close(next->rows[0].mean, 0.625, 1e-4);
    const BmodHypothesisAnswer *found = answered(bmod_hypothesis(fit, TEXTS("k == 1"), NULL, &last_error));
    assert_close(found->rows[0].probability, 0.75, 1e-14);
    assert_true(bmod_save(fit, test_path("fit"), false, &last_error));
    assert_printed(found->rows[0].probability, PRINTED("hypothesis", test_path("fit"), "k == 1"),
                   "0/probability");
}

TEST(interface_errors_have_their_place_as_fields) {
    BmodError error;
    assert_null(
        bmod_compile(&(BmodProblem){"a ~ normal(0, 1);\nb ~ nromal(a, 1);", .name = "m.bmod"}, &error));
    assert_string_equal(error.file, "m.bmod");
    assert_int_equal(error.line, 2);
    assert_int_equal(error.column, 5);

    const BmodSource gappy = {"survey",
                              .values = (BmodValues[]){{"x", .reals = (double[]){1, NAN}}, {"y", .reals = y}},
                              .n_values = 2, .is_table = true, .n_rows = 2};
    assert_null(bmod_compile(
        &(BmodProblem){"y ~ normal(b * x, 1); b ~ normal(0, 1);", .data = {&gappy, .n_sources = 1}}, &error));
    assert_string_equal(error.file, "survey");
    assert_int_equal(error.row, 2);
    assert_int_equal(error.line, 0);

    const BmodProblem stray = {
        .text = "parameters { vector[2] v; }\nmodel {\n  for (i in 1:3) v[i] ~ normal(0, 1);\n}"};
    const BmodProgram *program = answered(bmod_compile(&stray, &last_error));
    assert_null(bmod_sample(program, NULL, &error));
    assert_string_equal(error.file, "model");
    assert_int_equal(error.line, 3);

    assert_null(bmod_sample(program, &(BmodSampling){0}, &error));
    assert_contains(error.text, "'chains'");
    assert_string_equal(error.file, "");
}

TEST(interface_gives_effects_and_averages_as_the_commands_do) {
    const BmodFit *fit = sampled(line);
    const char *stored = run(line, "fit");
    const BmodEffectsOptions options = {{.by = TEXTS("g"), .draws = true}, .rope = (double[]){-1, 1}};
    const BmodPredictAnswer *slopes = answered(bmod_effects(fit, "x", &options, &last_error));
    const json_t *json = PRINTED("effects", stored, "x", "--by", "g", "--rope", "-1,1");
    assert_string_equal(slopes->keys[1], "g");
    assert_string_equal(slopes->rows[1].places[1].text, "s");
    assert_printed(slopes->rows[1].upper, json, "1/upper");
    assert_printed(slopes->rows[1].in_rope, json, "1/in_rope");
    assert_int_equal(slopes->n_draws, 1000);
    const BmodPredictAnswer *mean =
        answered(bmod_predict(fit, &(BmodPredictOptions){.average = true}, &last_error));
    assert_printed(mean->rows[0].lower, PRINTED("predict", stored, "--average"), "0/lower");
    assert_null(bmod_predict(fit, &(BmodPredictOptions){.average = true, .groups = "all"}, &last_error));
}
