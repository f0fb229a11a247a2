#include "tests/analysis/asking.h"

#include <gsl/gsl_randist.h>
#include <math.h>

static void free_asker(void *asker) { asker_free(asker); }

Study *fitted(const char *model, const char *data) {
    const char *fit =
        FIT("run", test_file("m.bmod", model), test_file(data[0] == '{' ? "d.json" : "d.csv", data),
            "--chains", "1", "--draws", "40", "--warmup", "40");
    BmodError error;
    Study *study = study_open(test_arena(), fit, &error);
    if (!study) fail_msg("%s", error.text);
    return study;
}

Asker *asker_of(Study *study, QuestionKind kind, int64_t size) {
    BmodError error;
    const Question *question = question_new(study, kind, NULL, &error);
    if (!question) fail_msg("%s", error.text);
    assert_int_equal(question_size(question), size);
    Asker *asker = asker_new(question);
    test_defer(free_asker, asker);
    return asker;
}

const double *answer(Asker *asker, const double *parameters, uint64_t stream) {
    BmodError error;
    const double *values = ask(asker, parameters, stream, &error);
    if (!values) fail_msg("%s", error.text);
    return values;
}

const char *refusal(Study *study, QuestionKind kind) {
    BmodError *error = ARENA_NEW(test_arena(), BmodError);
    const Question *question = question_new(study, kind, NULL, error);
    Asker *asker = question ? asker_new(question) : NULL;
    test_defer(free_asker, asker);
    assert_true(!asker || !ask(asker, NULL, 0, error));
    return error->text;
}

double log_normal(double y, double mu, double sigma) { return log(gsl_ran_gaussian_pdf(y - mu, sigma)); }
