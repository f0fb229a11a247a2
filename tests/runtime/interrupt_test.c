/* Runs that end early, and finishing them. */
#include "tests/runtime/fits.h"
#include "tests/runtime/models.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SETTINGS "--seed", "4", "--chains", "2", "--threads", "1", "--warmup", "50"

/* What befalls the next run, at which of its gradients. */
static struct {
    int at, signal;
    bool hangs;
} mishap;
static atomic_int n_gradients;

static double eventful_normal(const double *x, double *gradient, int64_t dimension) {
    if (++n_gradients == mishap.at) {
        kill(getpid(), mishap.signal);
        while (mishap.hangs) pause();
    }
    return standard_normal(x, gradient, dimension);
}

static const BmodModel *model_with_mishap(int at, int signal, bool hangs) {
    mishap.at = at;
    mishap.signal = signal;
    mishap.hangs = hangs;
    return model_of(eventful_normal, 30);
}

static void assert_readable_and_incomplete(void) {
    TestRun run = COMMAND(NULL, "summary", "fit");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "x[1]");
    assert_contains(run.err, "This fit is incomplete");
    assert_contains(test_read(test_path("fit/fit.json")), "\"complete\": false");
}

static void assert_resumes_to_an_unbroken_run(void) {
    const BmodModel *model = model_with_mishap(0, 0, false);
    TestRun whole = COMMAND(model, "run", "-o", "whole", SETTINGS),
            resumed = COMMAND(model, "run", "--resume", "fit");
    assert_string_equal(resumed.err, "Saved the fit in fit (seed 4).\n");
    assert_string_equal(resumed.out, whole.out);
    assert_string_equal(rows_of("fit/chain-1.csv"), rows_of("whole/chain-1.csv"));
    assert_string_equal(rows_of("fit/chain-2.csv"), rows_of("whole/chain-2.csv"));
    assert_string_equal(test_read(test_path("fit/fit.json")), test_read(test_path("whole/fit.json")));
}

TEST(an_interrupted_run_is_readable_and_resumes) {
    TestRun run = COMMAND(model_with_mishap(3000, SIGINT, false), "run", "-o", "fit", SETTINGS);
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "The draws so far are in fit");
    assert_in_range(count_rows("fit/chain-1.csv"), 100, 999);
    assert_readable_and_incomplete();
    assert_resumes_to_an_unbroken_run();
}

TEST(a_run_interrupted_in_an_endless_gradient_ends_with_every_draw) {
    COMMAND(model_with_mishap(3000, SIGTERM, false), "run", "-o", "prompt", SETTINGS);
    TestRun run = COMMAND(model_with_mishap(3000, SIGTERM, true), "run", "-o", "fit", SETTINGS);
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "The draws so far are in fit");
    assert_string_equal(rows_of("fit/chain-1.csv"), rows_of("prompt/chain-1.csv"));
    assert_readable_and_incomplete();
    assert_resumes_to_an_unbroken_run();
}

TEST(a_run_interrupted_in_warm_up_leaves_nothing) {
    for (int hangs = 0; hangs < 2; hangs++) {
        TestRun run = COMMAND(model_with_mishap(20, SIGINT, hangs), "run", "-o", "fit", SETTINGS);
        assert_int_equal(run.status, 1);
        assert_string_equal(run.err, "error: interrupted\n");
        assert_false(exists("fit"));
    }
}

TEST(a_run_interrupted_while_it_reads_data_leaves_nothing) {
    assert_int_equal(mkfifo(test_path("data.csv"), 0600), 0);
    pid_t child = start_command(&proportion_model, WORDS("run", "data.csv", "-o", "fit"));
    FILE *pipe = fopen(test_path("data.csv"), "w"); /* returns once the run has opened it */
    kill(child, SIGTERM);
    assert_int_equal(finish_command(child).status, 128 + SIGTERM);
    fclose(pipe);
    assert_false(exists("fit"));
}

TEST(an_interrupted_build_leaves_nothing) {
    const char *compiler = test_file("cc", "#!/bin/sh\nkill -TERM $PPID\nexec sleep 60\n");
    assert_int_equal(chmod(compiler, 0700) | mkdir(test_path("out"), 0700), 0);
    TestRun run = TEST_RUN("env", arena_printf(test_arena(), "CC=%s", compiler),
                           arena_printf(test_arena(), "TMPDIR=%s", test_path("out")), test_bmod(), "build",
                           "models/proportion.bmod", "-o", test_path("out/sampler"));
    assert_int_equal(run.status, 128 + SIGTERM);
    assert_int_equal(rmdir(test_path("out")), 0);
}

TEST(a_killed_run_is_readable_and_resumes) {
    assert_int_equal(COMMAND(model_with_mishap(3000, SIGKILL, false), "run", "-o", "fit", SETTINGS).status,
                     128 + SIGKILL);
    assert_readable_and_incomplete();
    assert_resumes_to_an_unbroken_run();
}

TEST(a_run_killed_in_warm_up_resumes) {
    COMMAND(model_with_mishap(20, SIGKILL, false), "run", "-o", "fit", SETTINGS);
    assert_resumes_to_an_unbroken_run();
}

static TestRun run_with_room_for(rlim_t bytes, const char *const *words) {
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    fflush(NULL);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, before.rlim_max});
    pid_t child = start_command(model_with_mishap(0, 0, false), words);
    setrlimit(RLIMIT_FSIZE, &before);
    return finish_command(child);
}

TEST(a_failed_write_is_an_error_and_resumes_with_nothing_lost) {
    TestRun run = run_with_room_for(100000, WORDS("run", "-o", "fit", SETTINGS));
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "cannot write fit/chain-1.csv");
    assert_readable_and_incomplete();
    const char *written = test_read(test_path("fit/chain-1.csv"));
    assert_int_equal(strlen(written), 100000);

    assert_int_equal(run_with_room_for(50000, WORDS("run", "--resume", "fit")).status, 1);
    assert_string_equal(test_read(test_path("fit/chain-1.csv")), written);
    assert_false(exists("fit/chain-1.unfinished"));
    assert_resumes_to_an_unbroken_run();
}

TEST(a_failed_write_of_results_is_an_error) {
    const char *const lines[] = {
        "\"$0\" run models/proportion.bmod models/proportion.csv -o \"$1\" >/dev/full",
        "\"$0\" run --help >/dev/full"};
    for (int i = 0; i < COUNT_OF(lines); i++) {
        TestRun run = TEST_RUN("sh", "-c", lines[i], test_bmod(), test_path("fit"));
        assert_int_equal(run.status, 1);
        assert_contains(run.err, "cannot write to standard output");
    }
}

/* Stops dead once it has its directory. */
static pid_t start_stalled_run(const char *const *words) {
    pid_t child = start_command(model_with_mishap(3000, SIGSTOP, false), words);
    int status = 0;
    assert_int_equal(waitpid(child, &status, WUNTRACED), child);
    return child;
}

TEST(a_fit_that_is_being_written_is_neither_replaced_nor_resumed) {
    const BmodModel *model = model_with_mishap(0, 0, false);
    COMMAND(model, "run", "-o", "fit", "--draws", "10");
    pid_t child = start_stalled_run(WORDS("run", "-o", "fit", "--force", SETTINGS));
    const TestRun rivals[] = {COMMAND(model, "run", "-o", "fit", "--force"),
                              COMMAND(model, "run", "--resume", "fit"),
                              COMMAND(model, "run", "--resume", "fit.new")};
    kill(child, SIGKILL);
    finish_command(child);
    for (int i = 0; i < COUNT_OF(rivals); i++)
        assert_contains(rivals[i].err, "another run is writing to fit");
    assert_int_equal(count_rows("fit/chain-1.csv"), 10);
}
