#include "runtime/fit/manifest.h"
#include "runtime/sampler/driver.h"
#include "runtime/sampler/mixing.h"
#include "tests/runtime/chains.h"

#include <math.h>
#include <string.h>

/* For independent coordinates, of which the last is an autoregression with that persistence. */
static double spacing_needed(int64_t dimension, double persistence) {
    enum { LENGTH = 2000 };
    BmodError error;
    BmodInstance *instance = bmod_instance_new(model_of(standard_normal, dimension), NULL, 1, &error);
    BmodStretch *stretch = bmod_stretch_new(test_arena(), instance, LENGTH);
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_SAMPLER);
    double *x = bmod_array_in(test_arena(), dimension), slow = 0;
    for (int i = 0; i < LENGTH; i++) {
        bmod_random_normals(&random, x, dimension);
        slow = persistence * slow + x[dimension - 1];
        x[dimension - 1] = exp(slow); /* ranks see through the long tail */
        bmod_stretch_record(stretch, i, x);
    }
    const double spacing = bmod_stretch_needed_spacing(stretch);
    bmod_instance_free(instance);
    return spacing;
}

TEST(effort_finds_one_slow_coordinate_and_none_by_chance) {
    /* At that spacing the autocorrelation is 1.3 / 3.3, which makes the time 2.3. */
    assert_close(spacing_needed(1, 0.9), log(1.3 / 3.3) / log(0.9), 2.5);
    assert_true(spacing_needed(500, 0.9) > 6);
    assert_true(spacing_needed(500, 0) < 1);
}

/* The first coordinate is the log variance of the rest, and can move only as fast as they all do. */
static double slow_scale(const double *x, double *gradient, int64_t dimension) {
    const double precision = exp(-x[0]);
    double sum = -x[0] * x[0] / 2;
    gradient[0] = -x[0];
    for (int64_t i = 1; i < dimension; i++) {
        sum -= (x[0] + x[i] * x[i] * precision) / 2;
        gradient[0] -= (1 - x[i] * x[i] * precision) / 2;
        gradient[i] = -x[i] * precision;
    }
    return sum;
}

enum { SLOW_DIMENSION = 30 };

static int64_t recorded(const char *fit, int chain, const char *key) {
    BmodError error;
    json_t *manifest = bmod_manifest_read(test_arena(), fit, &error);
    const json_t *entry = json_array_get(json_object_get(manifest, "chains"), (size_t)chain);
    const int64_t value = json_integer_value(json_object_get(entry, key));
    json_decref(manifest);
    return value;
}

TEST(effort_makes_a_slow_posterior_sound_and_is_recorded) {
    const char *fit = test_path("slow");
    assert_int_equal(COMMAND(model_of(slow_scale, SLOW_DIMENSION), "run", "--seed", "1", "-o", fit).status,
                     0);
    const BmodSummary *summary = summary_of(fit);
    const double *scale = statistics_of(summary, "x[1]");
    assert_int_equal(summary->total.n_draws, 4000);
    assert_true(fmin(scale[BMOD_ESS_BULK], scale[BMOD_ESS_TAIL]) > 600);
    assert_close(scale[BMOD_MEAN], 0, 4.5 * scale[BMOD_MCSE_MEAN]);
    assert_close(scale[BMOD_SD], 1, 4.5 * scale[BMOD_MCSE_SD]);
    forget_summary(summary);
    for (int c = 0; c < 4; c++) {
        assert_in_range(recorded(fit, c, "thin"), 2, 32);
        assert_true(recorded(fit, c, "warmup") > 500);
    }
}

TEST(effort_leaves_an_easy_posterior_alone) {
    for (int64_t dimension = 1; dimension < 3000; dimension *= 12) {
        BmodChain *chain = start_chain(standard_normal, dimension, bmod_default_settings(), 2);
        assert_int_equal(chain->thin, 1);
        assert_true(chain->n_extra <= 250); /* a trial, at most */
        end_chain(chain);
    }
}

TEST(effort_obeys_the_options_that_are_given) {
    BmodSamplerSettings settings = bmod_default_settings();
    settings.n_warmup = 500;
    BmodChain *chain = start_chain(slow_scale, SLOW_DIMENSION, settings, 2);
    assert_int_equal(chain->n_extra, 0);
    assert_true(chain->thin > 1);
    end_chain(chain);
    settings = bmod_default_settings();
    settings.thin = 1;
    chain = start_chain(slow_scale, SLOW_DIMENSION, settings, 2);
    assert_int_equal(chain->thin, 1);
    end_chain(chain);
    settings = bmod_default_settings();
    settings.max_depth = 2;
    chain = start_chain(slow_scale, SLOW_DIMENSION, settings, 2);
    assert_int_equal(chain->thin, 1);
    end_chain(chain);
}

static double walled(const double *x, double *gradient, int64_t dimension) {
    return x[0] < -1 ? NAN : standard_normal(x, gradient, dimension);
}

TEST(effort_reports_the_steps_and_divergences_of_unsaved_transitions) {
    enum { THIN = 3 };
    BmodSamplerSettings settings = bmod_default_settings();
    settings.n_warmup = 100;
    settings.thin = THIN;
    BmodChain *thinned = start_chain(walled, 2, settings, 1);
    settings.thin = 1;
    BmodChain *whole = start_chain(walled, 2, settings, 1);
    int n_unsaved = 0;
    for (int draw = 0; draw < 200; draw++) {
        BmodTransition sum = {0}, last = {0};
        for (int i = 0; i < THIN; i++) {
            last = advance(whole);
            sum.n_steps += last.n_steps;
            sum.divergent |= last.divergent;
        }
        const BmodTransition all = advance(thinned);
        assert_close(thinned->position[0], whole->position[0], 0);
        assert_int_equal(all.n_steps, sum.n_steps);
        assert_int_equal(all.divergent, sum.divergent);
        n_unsaved += sum.divergent && !last.divergent;
    }
    assert_true(n_unsaved > 0);
    end_chain(thinned);
    end_chain(whole);
}

/* No rescaling makes it proper, or quick: the first coordinate's density is flat, and it shifts the second.
 */
static double improper(const double *x, double *gradient, int64_t dimension) {
    (void)dimension;
    const double off = x[1] - sin(x[0]);
    gradient[0] = off * cos(x[0]);
    gradient[1] = -off;
    return -off * off / 2;
}

TEST(effort_is_bounded_for_an_improper_posterior) {
    enum { N_DRAWS = 100 };
    BmodChain *chain = start_chain(improper, 2, bmod_default_settings(), 2);
    assert_in_range(chain->n_extra, 1, 3 * 300 + 2 * 16 * 150);
    int n_steps = 0;
    for (int i = 0; i < N_DRAWS; i++) n_steps += advance(chain).n_steps;
    assert_true(n_steps < 2 * 1024 * N_DRAWS);
    end_chain(chain);
}

static void add_work(void *sum, int64_t n_done, int64_t n_added, bool is_warmup) {
    (void)is_warmup;
    BmodWork *work = sum;
    work->done += n_done;
    work->total += n_added;
    assert_in_range(work->done, 0, work->total);
}

TEST(effort_is_counted_in_the_progress) {
    static const BmodSink sink = {0};
    BmodError error;
    BmodInstance *instance = bmod_instance_new(model_of(slow_scale, SLOW_DIMENSION), NULL, 1, &error);
    const BmodSamplerSettings defaults = bmod_default_settings();
    BmodChainJob job = {instance, bmod_settings_for(instance, &defaults), 1, bmod_default_start,
                        .sink = &sink};
    BmodWork work = {.total = bmod_planned_work(&job.settings)};
    assert_null(bmod_drive(&job, 1, &(BmodDrive){1, .progress = add_work, .context = &work}));
    assert_int_equal(work.done, work.total);
    assert_true(work.total > 2 * bmod_planned_work(&job.settings));
    bmod_instance_free(instance);
}

static const char *rows_of(const char *fit) {
    const char *text = strstr(test_read(arena_printf(test_arena(), "%s/chain-1.csv", fit)), "\nlp__");
    return arena_strndup(test_arena(), text, (size_t)(strstr(text, "#  Elapsed") - text));
}

TEST(effort_is_the_same_in_a_resumed_fit) {
    const char *model = test_file("ring.stan", "parameters { vector[2] x; }"
                                               "model { target += normal_lpdf(norm2(x) | 1, 0.01); }");
    const char *whole = test_path("whole"), *parts = test_path("parts");
    assert_int_equal(BMOD("run", model, "--seed", "1", "--chains", "1", "--draws", "60", "-o", whole).status,
                     0);
    assert_int_equal(BMOD("run", model, "--seed", "1", "--chains", "1", "--draws", "20", "-o", parts).status,
                     0);
    assert_true(recorded(whole, 0, "thin") > 1);
    assert_int_equal(BMOD("run", "--resume", parts, "--draws", "40").status, 0);
    assert_int_equal(remove(test_path("parts/chain-1.state")), 0);
    assert_int_equal(BMOD("run", "--resume", parts, "--draws", "60").status, 0);
    assert_string_equal(rows_of(parts), rows_of(whole));
    assert_int_equal(recorded(parts, 0, "warmup"), recorded(whole, 0, "warmup"));
}

TEST(a_sound_fit_of_thousands_of_columns_raises_no_warning) {
    TestRun run = COMMAND(model_of(standard_normal, 2000), "run", "--seed", "1", "--strict", "--quiet");
    assert_string_equal(run.err, "");
    assert_int_equal(run.status, 0);
}

/* Ends a stage in which the walker's one coordinate was an autoregression. */
static BmodStage after_stage(BmodEffort *effort, int64_t length, double persistence) {
    BmodRandom random = bmod_random_new(1, length, BMOD_STREAM_SAMPLER);
    double x[BMOD_PADDING] = {0}, slow = 0;
    for (int64_t n_left = length - 1; n_left >= 0; n_left--) {
        bmod_random_normals(&random, x, 1);
        slow = persistence * slow + x[0];
        bmod_effort_watch(effort, n_left, &slow);
    }
    return bmod_effort_next_stage(effort);
}

TEST(effort_remembers_slowness_that_a_trial_does_not_meet) {
    BmodChain *chain = start_chain(standard_normal, 1, bmod_default_settings(), 2);
    BmodSamplerSettings settings = chain->settings;
    settings.n_warmup = 2000;
    BmodEffort *effort = bmod_effort_new(chain->walker, &settings);
    const BmodStage trial = after_stage(effort, settings.n_warmup, 0.85);
    assert_int_equal(trial.kind, BMOD_STAGE_TRY);
    const BmodStage draws = after_stage(effort, trial.length, -0.5);
    assert_int_equal(draws.kind, BMOD_STAGE_DRAW);
    assert_true(draws.thin >= 3);
    bmod_effort_free(effort);
    end_chain(chain);
}
