#include "tests/runtime/models.h"

#include "hosts/cli/commands.h"
#include "hosts/common/load.h"
#include "present/density/density.h"
#include "runtime/fit/read.h"
#include "support/terminal.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ENTRY(name) \
    static int64_t name(__attribute__((unused)) BmodContext *context, \
                        __attribute__((unused)) const double *in, __attribute__((unused)) double *out, \
                        __attribute__((unused)) double *out2)

enum { Y, N, OFFSET, N_SLOTS };

ENTRY(proportion_prepare) {
    if (bmod_rt_read_ints(context, "y", 0, NULL, &context->state[Y].integer) ||
        bmod_rt_read_ints(context, "n", 0, NULL, &context->state[N].integer))
        return BMOD_FAULT;
    context->state[OFFSET].real = bmod_rt_raw_normal_rng(context);
    bmod_rt_declare(context, "theta", BMOD_PARAMETER, 0, 1, 0, NULL);
    bmod_rt_declare(context, "odds", BMOD_TRANSFORMED_PARAMETER, 0, 0, 0, NULL);
    bmod_rt_declare(context, "logit", BMOD_UNSAVED, 0, 0, 0, NULL);
    bmod_rt_declare(context, "y_rep", BMOD_GENERATED_QUANTITY, 1, 0, 0, NULL);
    bmod_rt_declare(context, "noise", BMOD_GENERATED_QUANTITY, 0, 0, 0, NULL);
    bmod_rt_declare(context, "offset", BMOD_GENERATED_QUANTITY, 0, 0, 0, NULL);
    return BMOD_OK;
}

ENTRY(proportion_density) {
    double y = (double)context->state[Y].integer, n = (double)context->state[N].integer;
    *out2 = (y + 1) * in[0] - (n + 2) * log1p(exp(in[0]));
    if (out) out[0] = y + 1 - (n + 2) / (1 + exp(-in[0]));
    return BMOD_OK;
}

ENTRY(proportion_generate) {
    out[0] = 1 / (1 + exp(-in[0]));
    out[1] = exp(in[0]);
    out[2] = in[0];
    out[3] = (double)bmod_rt_raw_binomial_rng(context, context->state[N].integer, out[0]);
    out[4] = bmod_rt_std_uniform_rng(context);
    out[5] = context->state[OFFSET].real;
    return BMOD_OK;
}

ENTRY(proportion_unconstrain) {
    out[0] = log(in[0] / (1 - in[0]));
    if (isfinite(out[0])) return BMOD_OK;
    bmod_rt_fail(context, "theta is {}, but must be between 0 and 1", in[0]);
    return BMOD_REJECT;
}

const BmodModel proportion_model = {.source_name = "models/proportion.bmod",
                                    .source = "theta ~ beta(1, 1);\ny ~ binomial(n, theta);\n",
                                    .n_slots = N_SLOTS,
                                    .prepare = proportion_prepare,
                                    .log_density = proportion_density,
                                    .explain = proportion_density,
                                    .generate = proportion_generate,
                                    .unconstrain = proportion_unconstrain};

static struct {
    Density *density;
    int64_t dimension, rank, sizes[2];
} plain;

double fault_above, reject_generated_above;

ENTRY(plain_prepare) {
    if (plain.dimension)
        bmod_rt_declare(context, "x", BMOD_PARAMETER, 0, plain.dimension, plain.rank, plain.sizes);
    bmod_rt_declare(context, "noise", BMOD_GENERATED_QUANTITY, 0, 0, 0, NULL);
    return BMOD_OK;
}

ENTRY(plain_density) {
    if (in[0] > fault_above) return BMOD_FAULT;
    *out2 = plain.density(in, out, plain.dimension);
    return isnan(*out2) ? BMOD_REJECT : BMOD_OK;
}

ENTRY(plain_explain) {
    double *gradient = bmod_rt_reserve(context, &context->buffers[0], plain.dimension);
    int64_t status = plain_density(context, in, gradient, out2);
    if (status == BMOD_OK) return status;
    bmod_rt_append(context, status == BMOD_FAULT ? "index {} is out of range" : "x[{}] is refused", 1.0);
    bmod_rt_fail(context, "plain.bmod:{}: ", 2.0);
    return status;
}

ENTRY(plain_generate) {
    memcpy(out, in, (size_t)plain.dimension * sizeof *in);
    if (in[0] > reject_generated_above) {
        bmod_rt_fail(context, "plain.bmod:3: x[1] is too large");
        return BMOD_REJECT;
    }
    out[plain.dimension] = bmod_rt_raw_normal_rng(context);
    return BMOD_OK;
}

ENTRY(plain_unconstrain) {
    memcpy(out, in, (size_t)plain.dimension * sizeof *in);
    return BMOD_OK;
}

const BmodModel *model_of(Density *density, int64_t dimension) {
    static const BmodModel model = {"plain.bmod",
                                    "// by hand\n",
                                    NULL,
                                    0,
                                    1,
                                    plain_prepare,
                                    plain_density,
                                    plain_explain,
                                    plain_generate,
                                    plain_unconstrain,
                                    NULL,
                                    NULL,
                                    NULL,
                                    0,
                                    NULL,
                                    NULL};
    plain.density = density;
    plain.dimension = plain.sizes[0] = dimension;
    plain.rank = 1;
    fault_above = reject_generated_above = INFINITY;
    return &model;
}

const BmodModel *matrix_model_of(Density *density) {
    const BmodModel *model = model_of(density, 6);
    plain.rank = plain.sizes[0] = 2;
    plain.sizes[1] = 3;
    return model;
}

double standard_normal(const double *x, double *gradient, int64_t dimension) {
    double sum = 0;
    for (int64_t i = 0; i < dimension; i++) {
        sum -= x[i] * x[i] / 2;
        gradient[i] = -x[i];
    }
    return sum;
}

static int dispatch(const BmodModel *model, int argc, char **argv) {
    if (!strcmp(argv[0], "run")) return bmod_run_command_line(test_arena(), model, argc, argv);
    if (!strcmp(argv[0], "summary")) return command_summary(test_arena(), argc, argv);
    BmodError error;
    const BmodInstance *instance = bmod_load(test_arena(), model, &(BmodDataOptions){0}, 1, &error);
    GradientCheck check;
    if (!instance || !check_gradient(test_arena(), instance, &check, &error)) return bmod_print_error(&error);
    gradient_check_print(instance, &check, stdout);
    return BMOD_EXIT_DONE;
}

pid_t start_command(const BmodModel *model, const char *const *words) {
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child) return child;
    signal(SIGINT, SIG_DFL); /* a shell ignores it for commands in the background */
    int count = 0;
    while (words[count]) count++;
    if (chdir(test_path("")) || !freopen(arena_printf(test_arena(), ".out-%d", getpid()), "w", stdout) ||
        !freopen(arena_printf(test_arena(), ".err-%d", getpid()), "w", stderr))
        abort();
    bmod_prepare_output();
    exit(bmod_finish_output(dispatch(model, count, (char **)words)));
}

TestRun finish_command(pid_t child) {
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return (TestRun){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                     test_read(test_path(arena_printf(test_arena(), ".out-%d", child))),
                     test_read(test_path(arena_printf(test_arena(), ".err-%d", child)))};
}

const BmodSummary *summary_of(const char *path) {
    BmodError error;
    BmodDraws *draws = bmod_read_draws(&(BmodWords){&path, 1}, &error);
    const BmodSummary *summary = draws ? bmod_summarise(draws, &(BmodWords){0}, 2, &error) : NULL;
    if (!summary) fail_msg("%s", error.text);
    return summary;
}

void forget_summary(const BmodSummary *summary) { bmod_draws_free((BmodDraws *)summary->draws); }

const double *statistics_of(const BmodSummary *summary, const char *shown) {
    for (int e = 0; e < summary->estimates.count; e++)
        if (!strcmp(summary->estimates.items[e].column->shown, shown)) return summary->estimates.items[e].of;
    fail_msg("no variable %s", shown);
    abort();
}
