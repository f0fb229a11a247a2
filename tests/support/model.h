/* tests/support/model.h: a model's text and data to something that a test can evaluate. */
#ifndef BMOD_TESTS_SUPPORT_MODEL_H
#define BMOD_TESTS_SUPPORT_MODEL_H

#include "runtime/instance.h"
#include "tests/support/test.h"

typedef struct {
    const char *data;     /* Stan's JSON, or NULL */
    const char *disabled; /* optimisations, as for --disable */
    const char *cpu;
    bool uses_c;                         /* the C back end, which is also the one where there is no LLVM */
    bool knows_sizes;                    /* compiles for `data` alone, as `bmod run` does */
    bool is_fine_grained, wants_hessian; /* see ir/pipeline.h */
} TestOptions;

typedef struct {
    const BmodInstance *instance; /* NULL if `prepare` failed */
    BmodEvaluator *evaluator;
    BmodError error; /* of the latest failure */
    int dimension;
    double log_density;
    double *gradient, *draw;
} TestModel;

/* NULL on failure. */
BmodData *test_load_json(const BmodSchema *schema, const char *json, BmodError *error);

/* Fails the test if the model does not compile. All is released when the test ends. */
TestModel *test_try_model(const char *source, TestOptions options);
/* The two halves of that, to try one model on several data sets. */
const BmodModel *test_compile(const char *text, TestOptions options);
TestModel *test_instantiate(const BmodModel *compiled, const char *json);
/* Also fails it if the data are refused. */
TestModel *test_model(const char *source, TestOptions options);
#define TEST_MODEL(source, ...) test_model(source, (TestOptions){__VA_ARGS__})

/* At an unconstrained point: sets `log_density` and `gradient`, or `error`. Values that are not finite are
 * no failure. */
BmodStatus test_evaluate(TestModel *model, const double *point);
/* Sets `draw`, or `error`. */
BmodStatus test_generate(TestModel *model, const double *point);
/* A variable's part of `draw`. */
const double *test_drawn(const TestModel *model, const char *variable);

/* Holds the gradient to central differences of the log density, and leaves the model evaluated at `point`. */
void test_gradient_by_differences(TestModel *model, const double *point, double tolerance);

#endif
