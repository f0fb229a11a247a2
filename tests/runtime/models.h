/* tests/runtime/models.h: models written by hand, so that the runtime is tested apart from the compiler. */
#ifndef BMOD_TESTS_RUNTIME_MODELS_H
#define BMOD_TESTS_RUNTIME_MODELS_H

#include "abi/model.h"
#include "runtime/diagnostics/summary.h"
#include "tests/support/test.h"

#include <sys/types.h>

/* theta ~ beta(1, 1); y ~ binomial(n, theta); with a transformed `odds`, the generated `y_rep`, `noise`
 * (uniform) and `offset` (drawn once, with the data), and the unsaved `logit`. */
extern const BmodModel proportion_model;

/* Returns the log density, or NAN to reject the point. */
typedef double Density(const double *x, double *gradient, int64_t dimension);

Density standard_normal;

/* One unconstrained vector `x` and a generated `noise`. Each call replaces the last model. */
const BmodModel *model_of(Density *density, int64_t dimension);

/* The same, but x is a 2 by 3 matrix. */
const BmodModel *matrix_model_of(Density *density);

/* Makes the last model fault, or reject in `generate`, wherever x[1] is above this. */
extern double fault_above, reject_generated_above;

/* Runs one of run, check and summary in a process of its own, from the test's folder. */
pid_t start_command(const BmodModel *model, const char *const *words);
TestRun finish_command(pid_t child);
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define COMMAND(model, ...) finish_command(start_command(model, WORDS(__VA_ARGS__)))

const BmodSummary *summary_of(const char *path);
void forget_summary(const BmodSummary *summary);
const double *statistics_of(const BmodSummary *summary, const char *shown);

#endif
