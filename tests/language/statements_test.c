/* Each case in this folder's files is a piece of a model block, run both optimised and not:
 *
 *   equals: E   it gives the log density and gradient of `target += E`
 *   fault: T    it stops the run, with a message that holds a position and T
 *   rejects: T  it rejects the point, with such a message
 *
 * A case may use the parameter `vector[3] x`, evaluated at (1, 2, 3), whose elements are also `a`, `b` and
 * `c`; the data `zero`, `two` and `billion`, which the compiler cannot fold; and the data
 * `array[3] int k = {3, 1, 3}` and `vector[3] y = [0.5, 1.5, -1]'`. A file's one frame holds its functions.
 */
#include "tests/support/cases.h"
#include "tests/support/model.h"

#include <math.h>
#include <string.h>

static const BmodModel *compile(const char *frame, const char *statements, const char *disabled) {
    const char *blocks = arena_printf(test_arena(),
                                      "data { int which, zero, two, billion; array[3] int k; vector[3] y; }\n"
                                      "parameters { vector[3] x; }\n"
                                      "model { real a = x[1], b = x[2], c = x[3];\n%s\n}",
                                      statements);
    return test_compile(framed(frame, blocks), (TestOptions){.disabled = disabled});
}

typedef struct {
    BmodStatus status;
    const TestModel *model;
} Outcome;

static Outcome evaluate(const BmodModel *compiled, int which) {
    const char *data = arena_printf(test_arena(),
                                    "{\"which\": %d, \"zero\": 0, \"two\": 2, \"billion\": 1000000000,"
                                    " \"k\": [3, 1, 3], \"y\": [0.5, 1.5, -1]}",
                                    which);
    TestModel *model = test_instantiate(compiled, data);
    return (Outcome){model->instance ? test_evaluate(model, (double[]){1, 2, 3}) : BMOD_FAULT, model};
}

static bool agrees(Outcome got, Outcome expected, const char *label) {
    if (got.status != BMOD_OK || expected.status != BMOD_OK) {
        print_error("%s: %s\n", label, (got.status != BMOD_OK ? got : expected).model->error.text);
        return false;
    }
    for (int i = 0; i <= got.model->dimension; i++) {
        const double value = i ? got.model->gradient[i - 1] : got.model->log_density;
        const double wanted = i ? expected.model->gradient[i - 1] : expected.model->log_density;
        if (value == wanted || fabs(value - wanted) <= 1e-10 * fmax(1, fabs(value))) continue;
        print_error("%s: gives %.12g and not %.12g in column %d\n", label, value, wanted, i);
        return false;
    }
    return true;
}

static bool fails(Outcome got, Expectation expected, const char *label) {
    const bool is_fault = !strcmp(expected.key, "fault");
    if (!is_fault && strcmp(expected.key, "rejects") != 0)
        fail_msg("%s: '%s' is no key", label, expected.key);
    const char *message = got.status == BMOD_OK ? "" : got.model->error.text;
    if (got.status == (is_fault ? BMOD_FAULT : BMOD_REJECT) && strstr(message, "test.bmod:") &&
        strstr(message, expected.text))
        return true;
    print_error("%s: gives status %d and \"%s\"\n", label, got.status, message);
    return false;
}

TEST_FILES(statements_do_what_their_comments_say, "tests/language/*.bmod") {
    Arena *arena = test_arena();
    const FileCases cases = cases_in(path);
    const char *frame = cases.items[0].frame;

    /* Unoptimised code is the same under a branch, so one compilation serves all the cases. */
    const char *branches = "", *formulas = "";
    for (int i = 0; i < cases.count; i++) {
        const FileCase *it = &cases.items[i];
        if (it->expectations.count != 1 || it->frame != frame)
            fail_msg("%s: a case has one expectation, and a file one frame", it->place);
        branches = arena_printf(arena, "%sif (which == %d) { %s }\n", branches, i, it->code);
        if (!strcmp(it->expectations.items[0].key, "equals"))
            formulas = arena_printf(arena, "%sif (which == %d) target += %s;\n", formulas, i,
                                    it->expectations.items[0].text);
    }
    const BmodModel *plain = compile(frame, branches, "all");
    const BmodModel *answers = *formulas ? compile("...", formulas, "all") : NULL;

    int n_wrong = 0;
    for (int i = 0; i < cases.count; i++) {
        const FileCase *it = &cases.items[i];
        const Expectation expected = it->expectations.items[0];
        const bool has_answer = !strcmp(expected.key, "equals");
        const Outcome answer = has_answer ? evaluate(answers, i) : (Outcome){0};
        for (int is_optimised = 0; is_optimised <= 1; is_optimised++) {
            const Outcome got = evaluate(is_optimised ? compile(frame, it->code, NULL) : plain, i);
            const char *label = arena_printf(arena, "%s: %soptimised", it->place, is_optimised ? "" : "un");
            n_wrong += !(has_answer ? agrees(got, answer, label) : fails(got, expected, label));
        }
    }
    assert_int_equal(n_wrong, 0);
}
