/* CmdStan's command line. tests/clients tries it with the real clients. */
#include "tests/runtime/fits.h"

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
        {"sample adapt window=20", "'window=20'"},
        {"sample algorithm=hmc engine=static", "'engine=static'"},
        {"sample output diagnostic_file=x.csv", "'diagnostic_file=x.csv'"},
        {"sample adapt save_metric=1", "'save_metric=1'"},
        {"sample metric=unit_e", "unless adaptation is off"},
        {"sample metric_file=m.json", "'metric_file'"},
        {"sample num_samples=-1", "a whole number from 0"},
        {"sample iter=3", "'iter=3'"},
        {"sample file=x.csv", "'file=x.csv'"},
        {"sample optimize", "'optimize'"},
        {"optimize algorithm=newton", "it takes one of lbfgs"},
        {"method=pathfinder", "no method 'pathfinder'"},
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
