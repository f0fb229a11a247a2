/* CmdStan's command line. tests/clients tries it with the real clients. */
#include "tests/runtime/fits.h"

#include <jansson.h>
#include <math.h>

static const char model[] = "data { int n; int y; }\n"
                            "parameters { real<lower=0, upper=1> theta; }\n"
                            "model { y ~ binomial(n, theta); }\n"
                            "generated quantities { real odds = theta / (1 - theta); }\n";

static void build_sampler(void) {
    build_from(model, "sampler", NULL);
    test_file("d.json", "{\"n\": 10, \"y\": 3}");
}

/* The words are split at spaces, and paths are relative to the test's folder. */
static TestRun sampler(const char *words) {
    return TEST_RUN("sh", "-c", "cd \"$0\" && exec ./sampler $1", test_path(""), words);
}

static TestRun with_data(const char *words) {
    return sampler(arena_printf(test_arena(), "%s data file=d.json", words));
}

static void succeed(const char *words) {
    TestRun run = with_data(words);
    if (run.status) fail_msg("%s: %s", words, run.err);
}

TEST(cmdstan_sample_gives_the_draws_of_a_run) {
    build_sampler();
    assert_contains(sampler("info").out, "stan_version_minor = 39\n");
    sampler("d.json --seed 3 --warmup 100 --draws 50 -o fit");
    TestRun run = with_data(
        "id=2 random seed=3 method=sample num_samples=50 num_warmup=100 algorithm=hmc adapt engaged=1");
    assert_contains(run.out, "Iteration: 150 / 150 [100%]  (Sampling)\n");
    assert_string_equal(rows_of("output.csv"), rows_of("fit/chain-2.csv"));
    succeed("sample num_samples=50 num_warmup=100 num_chains=3 num_threads=2 id=2 random seed=3 output "
            "file=many.csv");
    assert_string_equal(rows_of("many_4.csv"), rows_of("fit/chain-4.csv"));

    succeed("sample num_samples=50 num_warmup=100 thin=7 save_warmup=true random seed=3 output sig_figs=3");
    assert_int_equal(count_rows("output.csv"), 15 + 8);
    assert_close(cell_of("output.csv", 16, "theta"),
                 round(1000 * cell_of("fit/chain-1.csv", 7, "theta")) / 1000, 5e-4);

    test_file("sample", "n,y\n10,3\n");
    assert_contains(sampler("sample").err, "Saved the fit");
}

TEST(cmdstan_sample_can_do_without_tuning) {
    build_sampler();
    test_file("metric.json", "{\"inv_metric\": [0.25]}");
    succeed("sample num_warmup=0 num_samples=5 algorithm=hmc stepsize=0.125 metric_file=metric.json adapt "
            "engaged=0");
    assert_contains(rows_of("output.csv"),
                    "Step size = 0.125\n# Diagonal elements of inverse mass matrix:\n# 0.25\n");
    test_file("init_1.json", "{\"theta\": 0.5}");
    test_file("init_2.json", "{\"theta\": 0.75}");
    succeed("sample num_samples=5 num_chains=2 algorithm=fixed_param init=init.json");
    assert_close(cell_of("output_1.csv", 4, "odds"), 1, 1e-14);
    assert_close(cell_of("output_2.csv", 4, "odds"), 3, 1e-14);
}

TEST(cmdstan_optimize_and_log_prob_honour_the_jacobian) {
    build_sampler();
    succeed("optimize random seed=1");
    assert_close(cell_of("output.csv", 0, "theta"), 0.3, 1e-5);
    succeed("optimize jacobian=1 save_iterations=1 init=0");
    assert_close(cell_of("output.csv", 0, "theta"), 0.5, 0);
    assert_close(cell_of("output.csv", count_rows("output.csv") - 1, "theta"), 4.0 / 12, 1e-5);
    assert_contains(with_data("optimize iter=1 init=0").err, "may be no maximum");

    const double likelihood = log(120) + 3 * log(0.2) + 7 * log(0.8);
    test_file("p.json", "{\"theta\": 0.2}");
    succeed("log_prob constrained_params=p.json jacobian=0");
    assert_close(cell_of("output.csv", 0, "lp__"), likelihood, 1e-13);
    assert_close(cell_of("output.csv", 0, "g_theta"), 3 - 10 * 0.2, 1e-13);
    test_file("u.json", "{\"params_r\": [[0], [-1.3862943611198906]]}");
    succeed("log_prob unconstrained_params=u.json");
    assert_close(cell_of("output.csv", 1, "lp__"), likelihood + log(0.2 * 0.8), 1e-13);
    assert_close(cell_of("output.csv", 1, "g_theta"), 4 - 12 * 0.2, 1e-13);

    test_file("draws.csv", "lp__,theta\n0,0.5\n0,0.2\n");
    succeed("generate_quantities fitted_params=draws.csv");
    assert_close(cell_of("output.csv", 1, "odds"), 0.25, 1e-14);
}

TEST(cmdstan_arguments_that_cannot_be_honoured_are_refused) {
    build_sampler();
    const char *const lines[][2] = {
        {"sample algorithm=hmc engine=static", "'engine=static'"},
        {"sample output diagnostic_file=x.csv", "'diagnostic_file=x.csv'"},
        {"sample metric=dense_e metric_file=m.json adapt engaged=0", "'metric_file'"},
        {"sample num_samples=-1", "a whole number from 0"},
        {"sample iter=3", "'iter=3'"},
        {"sample file=x.csv", "'file=x.csv'"},
        {"sample optimize", "'optimize'"},
        {"optimize algorithm=simplex", "it takes one of lbfgs"},
        {"laplace", "mode=FILE"},
        {"pathfinder num_paths=3 init=a.json,b.json", "lists 2 files"},
        {"id=1", "name a method"},
        {"log_prob constrained_params=d.json", "none of the model's parameters"},
        {"sample output file=./d.json", "would replace the input"},
        {"sample output file=/dev/full", "cannot write /dev/full"},
    };
    for (int i = 0; i < COUNT_OF(lines); i++) {
        TestRun run = with_data(lines[i][0]);
        assert_in_range(run.status, 1, 2);
        assert_contains(run.err, "Error: ");
        assert_contains(run.err, lines[i][1]);
        assert_false(exists("output.csv"));
    }
}

TEST(cmdstan_defaults_may_be_spelt_out) {
    build_sampler();
    succeed("sample num_samples=20 random seed=1 output file=short.csv");
    const TestRun run = with_data(
        "method=sample num_samples=20 num_warmup=1000 save_warmup=false thin=1 adapt engaged=true gamma=0.05 "
        "kappa=0.75 t0=10 init_buffer=75 term_buffer=50 window=25 save_metric=false algorithm=hmc "
        "engine=nuts "
        "max_depth=10 metric_file= stepsize=1 stepsize_jitter=0 num_chains=1 id=1 init=2 random seed=1 "
        "output "
        "file=output.csv diagnostic_file= refresh=100 sig_figs=-1 profile_file=profile.csv num_threads=1");
    assert_string_equal(run.err, "");
    assert_string_equal(rows_of("output.csv"), rows_of("short.csv"));
    assert_contains(with_data("sample num_samples=20 random seed=1 adapt window=20").err,
                    "'window=20' has no effect");
    assert_string_equal(rows_of("output.csv"), rows_of("short.csv"));
    test_file("empty.json", "{}");
    succeed("sample num_samples=20 random seed=1 init=empty.json");
    assert_string_equal(rows_of("output.csv"), rows_of("short.csv"));
    succeed("optimize algorithm=bfgs init_alpha=0.001 tol_obj=0 random seed=1");
    assert_close(cell_of("output.csv", 0, "theta"), 0.3, 1e-5);
}

static void release_json(void *json) { json_decref(json); }

static json_t *json_in(const char *name) {
    json_t *json = json_load_file(test_path(name), 0, NULL);
    assert_non_null(json);
    test_defer(release_json, json);
    return json;
}

TEST(cmdstan_saves_its_settings_and_metric) {
    build_sampler();
    const char *line = "sample num_samples=7 num_chains=2 metric=dense_e adapt save_metric=1 output "
                       "save_cmdstan_config=1 file=out.csv";
    succeed(line);
    succeed(line);
    const char *algorithm = NULL, *type = NULL;
    int n_draws = 0, depth = 0, outer = 0, inner = 0;
    double step = 0, variance = 0;
    assert_false(json_unpack(json_in("out_config.json"), "{s{s{si s{ss s{s{s{si}}}}}}}", "method", "sample",
                             "num_samples", &n_draws, "algorithm", "value", &algorithm, "hmc", "engine",
                             "nuts", "max_depth", &depth));
    assert_true(n_draws == 7 && depth == 10);
    assert_string_equal(algorithm, "hmc");
    assert_false(json_unpack(json_in("out_metric_2.json"), "{sF ss s[[F]]}", "stepsize", &step, "metric_type",
                             &type, "inv_metric", &variance));
    assert_string_equal(type, "dense_e");
    assert_close(step / cell_of("out_2.csv", 0, "stepsize__"), 1, 0.11);
    assert_close(variance, 0.4, 0.25);

    succeed("sample num_chains=2 adapt save_metric=1 output save_cmdstan_config=1 file=a.csv,b.csv");
    assert_true(exists("a_config.json") && exists("a_metric.json") && exists("b_metric.json"));

    succeed("variational iter=900 adapt engaged=1 iter=50 eta=1 output save_cmdstan_config=1");
    assert_false(json_unpack(json_in("output_config.json"), "{s{s{si s{si}}}}", "method", "variational",
                             "iter", &outer, "adapt", "iter", &inner));
    assert_true(outer == 900 && inner == 50);
    test_file("mine_config.json", "{\"mine\": 1}");
    assert_contains(with_data("sample output file=mine.csv save_cmdstan_config=1").err, "never replaced");
}

TEST(cmdstan_prints_to_standard_output_and_accepts_profiles) {
    build_from("functions { real dose_profile(real t) { return t; } }\n"
               "parameters { real x; } model { profile(\"prior\") { x ~ normal(dose_profile(1), 1); } }\n"
               "generated quantities { print(\"drawn\"); }",
               "sampler", NULL);
    const TestRun run = sampler("sample num_samples=1 output profile_file=p.csv");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "\ndrawn\n");
}

static double mean_of(const char *name, const char *column) {
    double sum = 0;
    const int count = count_rows(name);
    for (int row = 0; row < count; row++) sum += cell_of(name, row, column);
    return sum / count;
}

/* The posterior is beta(4, 8). On the logit scale its mode is at 1/3, with a curvature of 12 * 1/3 * 2/3. */
TEST(cmdstan_approximations_have_the_columns_that_clients_read) {
    build_sampler();
    succeed("pathfinder num_psis_draws=400 save_single_paths=1 num_draws=300 random seed=1");
    assert_contains(test_read(test_path("output.csv")), "\nlp_approx__,lp__,theta,odds\n");
    assert_int_equal(count_rows("output.csv"), 400);
    assert_int_equal(count_rows("output_path_4.csv"), 300);
    assert_close(mean_of("output.csv", "theta"), 1.0 / 3, 0.025);
    succeed("pathfinder psis_resample=0 num_paths=3 num_draws=50 random seed=1");
    assert_int_equal(count_rows("output.csv"), 150);

    succeed("optimize jacobian=1 save_iterations=1 random seed=1 output file=mode.csv");
    assert_contains(with_data("laplace mode=mode.csv draws=400 random seed=1").out, "approximate");
    const double theta = cell_of("output.csv", 0, "theta"), offset = log(theta / (1 - theta)) - log(0.5);
    assert_close(cell_of("output.csv", 0, "log_q__"), -offset * offset * 4 / 3 + log(4 / (3 * M_PI)) / 2,
                 1e-3);
    assert_close(cell_of("output.csv", 0, "log_p__"), log(120) + 4 * log(theta) + 8 * log(1 - theta), 1e-12);

    succeed("variational output_samples=20 random seed=1");
    assert_int_equal(count_rows("output.csv"), 1 + 20);
    assert_close(cell_of("output.csv", 0, "theta"), 0.32, 0.02);
    assert_contains(with_data("variational iter=10").err, "The algorithm may not have converged.");
}

TEST(cmdstan_diagnose_compares_the_gradient_with_differences) {
    build_sampler();
    succeed("diagnose test=gradient init=0");
    assert_contains(test_read(test_path("output.csv")),
                    "#          0               0              -2              -2 ");
    const TestRun coarse = with_data("diagnose test=gradient epsilon=1 init=1 random seed=1");
    assert_int_equal(coarse.status, 1);
    assert_contains(coarse.err, "1 of the 1 derivatives differ");
}
