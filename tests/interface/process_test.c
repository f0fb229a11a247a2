/* The library as a guest in another program's process. */
#include "tests/interface/calls.h"

#include <dlfcn.h>
#include <libgen.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char tiny[] = "parameters { real x; } model { target += -x * x; }";

static BmodSampling briefly(int64_t n_draws) {
    BmodSampling sampling = bmod_usual_sampling();
    sampling.seed = sampling.chains = sampling.threads = sampling.thin = 1;
    sampling.warmup = 20;
    sampling.draws = n_draws;
    return sampling;
}

static const BmodFit *fit_of(const char *text, const BmodSampling *sampling, BmodError *error) {
    const BmodProgram *program = bmod_compile(&(BmodProblem){.text = text}, error);
    const BmodFit *fit = program ? bmod_sample(program, sampling, error) : NULL;
    bmod_free(program);
    return fit;
}

static double last_draw(const BmodFit *fit) {
    const BmodTrack track = bmod_track(fit, 0, bmod_find_column(fit, "x"));
    return track.values[(track.count - 1) * track.stride];
}

/* A run that is far too long to end by itself. It is cancelled once the other has ended. */
typedef struct {
    sem_t has_begun;
    _Atomic bool is_unwanted;
    int n_refusals;
    const BmodFit *fit;
    BmodError error;
} Endless;

static bool is_wanted(void *context, const char *phase, double share) {
    Endless *endless = context;
    sem_post(&endless->has_begun);
    const bool goes_on = !endless->is_unwanted && *phase && share < 1;
    endless->n_refusals += !goes_on;
    return goes_on;
}

static void *run_endlessly(void *context) {
    Endless *endless = context;
    BmodSampling sampling = briefly(1);
    sampling.warmup = 1000000000;
    sampling.listener = (BmodListener){is_wanted, endless};
    endless->fit =
        fit_of("parameters { real<lower=0> a; } model { a ~ gamma(2, 1); }", &sampling, &endless->error);
    sem_post(&endless->has_begun);
    return NULL;
}

typedef struct {
    size_t heap_bytes, mapped_pages;
    int free_descriptor;
} Footprint;

/* A sanitizer keeps freed memory, and finds leaks by itself. */
static Footprint footprint(void) {
    Footprint now = {.free_descriptor = dup(STDERR_FILENO)};
    close(now.free_descriptor);
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
    char line[128] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(line, sizeof line, sizes));
    fclose(sizes);
    now.mapped_pages = strtoul(line, NULL, 10);
    now.heap_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
#endif
    return now;
}

TEST(interface_runs_two_models_on_two_threads_and_500_more_without_growing) {
    enum { N_SETTLING = 50, N_ROUNDS = 500 };
    const BmodSampling sampling = briefly(10);
    Endless endless = {0};
    sem_init(&endless.has_begun, 0, 0);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_endlessly, &endless), 0);
    const BmodFit *beside_compiling = fit_of(tiny, &sampling, &last_error);
    sem_wait(&endless.has_begun);
    const BmodFit *beside_sampling = fit_of(tiny, &sampling, &last_error);
    endless.is_unwanted = true;
    pthread_join(thread, NULL);
    assert_null(endless.fit);
    assert_int_equal(endless.n_refusals, 1);
    assert_string_equal(endless.error.text, "interrupted");
    const double expected = last_draw(kept_fit(beside_compiling));
    assert_true(last_draw(kept_fit(beside_sampling)) == expected);

    Footprint settled = {0};
    for (int round = 0; round < N_ROUNDS; round++) {
        if (round == N_SETTLING) settled = footprint();
        const BmodFit *fit = fit_of(tiny, &sampling, &last_error);
        assert_true(fit && last_draw(fit) == expected);
        bmod_close(fit);
    }
    /* Less than the smallest block or page for each round. */
    const Footprint now = footprint();
    assert_in_range(now.heap_bytes, 0, settled.heap_bytes + 32 * (N_ROUNDS - N_SETTLING) - 1);
    assert_in_range(now.mapped_pages, 0, settled.mapped_pages + (N_ROUNDS - N_SETTLING) - 1);
    assert_int_equal(now.free_descriptor, settled.free_descriptor);
}

static int n_printed;

static void count_line(const char *text, size_t length) {
    n_printed += length == 6 && !memcmp(text, "hello\n", length);
}

TEST(interface_prints_nothing_and_leaves_signals_alone) {
    static const char noisy[] =
        "transformed data { print(\"hello\"); } parameters { real x; } model { x ~ normal(0, 1); }";
    const BmodSampling sampling = briefly(10);
    const char *streams = test_file("streams", "");
    const int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    FILE *file = fopen(streams, "w");
    dup2(fileno(file), STDOUT_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    void (*const before)(int) = signal(SIGINT, SIG_DFL);
    const BmodFit *fit = fit_of(noisy, &sampling, &last_error);
    const BmodFit *none = fit_of("x ~ nromal(0, 1);", &sampling, &last_error);
    fflush(NULL);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    fclose(file);
    kept_fit(fit);
    assert_null(none);
    assert_string_equal(test_read(streams), "");
    assert_true(signal(SIGINT, before) == SIG_DFL);

    bmod_on_print(count_line);
    kept_fit(fit_of(noisy, &sampling, &last_error));
    assert_int_equal(n_printed, 1);
}

static const char *shared_library(void) {
    return arena_printf(test_arena(), "%s/libbmod.so",
                        dirname(arena_printf(test_arena(), "%s", test_bmod())));
}

TEST(libbmod_exports_just_what_its_header_declares) {
    const char *header = test_read("library/bmod.h");
    const TestRun run =
        TEST_RUN("nm", "--dynamic", "--defined-only", "--extern-only", "--just-symbols", shared_library());
    assert_int_equal(run.status, 0);
    char *rest = arena_printf(test_arena(), "%s", run.out);
    for (const char *name = strsep(&rest, "\n"); *name; name = strsep(&rest, "\n")) {
        assert_memory_equal(name, "bmod_", strlen("bmod_"));
        assert_contains(header, arena_printf(test_arena(), "%s(", name));
    }
    for (const char *at = strstr(header, "bmod_"); at; at = strstr(at + 1, "bmod_")) {
        const int length = (int)strspn(at, "abcdefghijklmnopqrstuvwxyz_");
        if (at[length] == '(') assert_contains(run.out, arena_printf(test_arena(), "%.*s\n", length, at));
    }
}

/* This program has an LLVM and a runtime of its own, and exports neither. */
TEST(libbmod_compiles_and_runs_a_model_beside_another_llvm) {
    const BmodSampling sampling = briefly(10);
    const double expected = last_draw(kept_fit(fit_of(tiny, &sampling, &last_error)));
    void *library = dlopen(shared_library(), RTLD_NOW | RTLD_LOCAL);
    if (!library) fail_msg("%s", dlerror());
#define SHARED(name) ((__typeof__(&name))dlsym(library, #name))
    const BmodProgram *program = SHARED(bmod_compile)(&(BmodProblem){.text = tiny}, &last_error);
    assert_non_null(program);
    const BmodFit *fit = SHARED(bmod_sample)(program, &sampling, &last_error);
    assert_non_null(fit);
    assert_true(last_draw(fit) == expected);
    SHARED(bmod_close)(fit);
    SHARED(bmod_free)(program);
}
