#include "tests/language/forms.h"

#include <math.h>
#include <string.h>

static const double point[] = {1, 2, 3};

static const BmodModel *compile(const char *functions, const char *statements, const char *disabled) {
    const char *source = arena_printf(
        test_arena(),
        "functions { real digits(vector v) { real r = 0; for (d in v) r = 10 * r + d; return r; } %s }\n"
        "data { int which, zero, two, billion; array[3] int k; vector[3] y; }\n"
        "parameters { vector[3] x; }\n"
        "model { real a = x[1], b = x[2], c = x[3];\n%s\n}",
        functions, statements);
    return test_compile(source, (TestOptions){.disabled = disabled});
}

/* Unoptimised code is the same under a branch, so one compilation serves all the forms. */
static const BmodModel *compile_all(const char *functions, const Form *forms, int count, bool as_expected) {
    const char *branches = "";
    for (int i = 0; i < count; i++)
        branches = arena_printf(test_arena(), "%sif (which == %d) { %s%s; }\n", branches, i,
                                as_expected ? "target += " : "",
                                as_expected ? forms[i].expected : forms[i].statements);
    return compile(functions, branches, "all");
}

static TestModel *instantiate(const BmodModel *compiled, int which) {
    return test_instantiate(compiled,
                            arena_printf(test_arena(),
                                         "{\"which\": %d, \"zero\": 0, \"two\": 2, \"billion\": 1000000000,"
                                         " \"k\": [3, 1, 3], \"y\": [0.5, 1.5, -1]}",
                                         which));
}

static BmodStatus evaluate(TestModel *model) {
    return model->instance ? test_evaluate(model, point) : BMOD_FAULT;
}

static bool agrees(TestModel *got, const TestModel *expected, const Form *form, const char *how) {
    if (evaluate(got) != BMOD_OK) {
        print_error("%s, '%s' fails: %s\n", how, form->statements, got->error.text);
        return false;
    }
    for (int i = 0; i <= got->dimension; i++) {
        double value = i ? got->gradient[i - 1] : got->log_density;
        double wanted = i ? expected->gradient[i - 1] : expected->log_density;
        if (value == wanted || fabs(value - wanted) <= 1e-10 * fmax(1, fabs(value))) continue;
        print_error("%s, '%s' gives %.12g and not %.12g in column %d\n", how, form->statements, value, wanted,
                    i);
        return false;
    }
    return true;
}

void test_forms(const char *functions, const Form *forms, int count) {
    const BmodModel *plain = compile_all(functions, forms, count, false);
    const BmodModel *formulas = compile_all("", forms, count, true);
    int n_wrong = 0;
    for (int i = 0; i < count; i++) {
        TestModel *expected = instantiate(formulas, i);
        if (evaluate(expected) != BMOD_OK) fail_msg("%s", expected->error.text);
        const BmodModel *optimised = compile(functions, forms[i].statements, NULL);
        n_wrong += !agrees(instantiate(plain, i), expected, &forms[i], "Unoptimised");
        n_wrong += !agrees(instantiate(optimised, i), expected, &forms[i], "Optimised");
    }
    assert_int_equal(n_wrong, 0);
}

static bool fails(TestModel *model, BmodStatus status, const Form *form, const char *how) {
    BmodStatus got = evaluate(model);
    const char *message = got == BMOD_OK ? "" : model->error.text;
    if (got == status && strstr(message, "test.bmod:") && strstr(message, form->expected)) return true;
    print_error("%s, '%s' gives status %d and \"%s\"\n", how, form->statements, got, message);
    return false;
}

void test_failures(const char *functions, BmodStatus status, const Form *forms, int count) {
    const BmodModel *plain = compile_all(functions, forms, count, false);
    int n_wrong = 0;
    for (int i = 0; i < count; i++) {
        const BmodModel *optimised = compile(functions, forms[i].statements, NULL);
        n_wrong += !fails(instantiate(plain, i), status, &forms[i], "Unoptimised");
        n_wrong += !fails(instantiate(optimised, i), status, &forms[i], "Optimised");
    }
    assert_int_equal(n_wrong, 0);
}
