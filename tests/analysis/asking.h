/* tests/analysis/asking.h: studies and askers that last until the test ends. */
#ifndef BMOD_TESTS_ANALYSIS_ASKING_H
#define BMOD_TESTS_ANALYSIS_ASKING_H

#include "analysis/study/question.h"
#include "tests/course/course.h"

static const char xy[] = "x,y\n1,1.5\n2,2.25\n3,4\n";
#define XY_DATA "data { int N; vector[N] x; vector<lower=0>[N] y; }"
#define B_AND_SIGMA "parameters { real b; real<lower=0> sigma; }"

/* A very short run. The data are CSV or JSON. */
Study *fitted(const char *model, const char *data);
/* The answer must have that size. */
Asker *asker_of(Study *study, QuestionKind kind, int64_t size);
const double *answer(Asker *asker, const double *parameters, uint64_t stream);
#define AT(study, kind, size, ...) answer(asker_of(study, kind, size), (const double[]){__VA_ARGS__}, 0)
/* Why the question has no answer. */
const char *refusal(Study *study, QuestionKind kind);

double log_normal(double y, double mu, double sigma);

#endif
