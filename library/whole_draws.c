/* What other programs need beside a fit's draws: their layout, and each point's log likelihood. */
#include "analysis/study/question.h"
#include "library/call.h"

#include <stdlib.h>
#include <string.h>

const BmodManifestAnswer *bmod_manifest(const BmodFit *fit, BmodError *error) {
    const Call call = call_begin(sizeof(BmodManifestAnswer), error);
    BmodManifestAnswer *answer = call.result;
    if (fit->manifest) answer->json = arena_defer(call.kept, free, json_dumps(fit->manifest, JSON_COMPACT));
    return call_end(&call, answer->json || bmod_fail(error, "%s has draws, but no model", fit->name));
}

typedef struct {
    double *values;
    int64_t n_draws;
} Table;

static void copy_series(void *context, int64_t point, double *series, int worker) {
    (void)worker;
    const Table *table = context;
    memcpy(table->values + point * table->n_draws, series, (size_t)table->n_draws * sizeof *series);
}

static bool tabulate(const Call *call, const BmodFit *fit) {
    Study *study = study_of_fit(call->work, fit, call->error);
    const Question *points = study ? question_new(study, ASK_POINTWISE, NULL, call->error) : NULL;
    if (!points) return false;
    Table table = {arena_defer(call->kept, free, bmod_array_try(question_size(points) * study->n_draws)),
                   study->n_draws};
    if (!table.values)
        return bmod_fail(call->error, "there is not enough memory for the draws of so many rows");
    int count = 0;
    const Outcome *outcomes = question_outcomes(points, &count);
    BmodLogLikelihoodRow *rows = ARENA_ARRAY(call->kept, BmodLogLikelihoodRow, count);
    for (int i = 0; i < count; i++)
        rows[i] = (BmodLogLikelihoodRow){
            keep_text(call, outcomes[i].name), outcomes[i].count,
            arena_copy(call->kept, outcomes[i].rows, (size_t)outcomes[i].count, sizeof *outcomes[i].rows),
            table.values + outcomes[i].offset * study->n_draws};
    *(BmodLogLikelihoodAnswer *)call->result = (BmodLogLikelihoodAnswer){rows, count, study->n_draws};
    return question_each_series(points, copy_series, &table, call->error);
}

const BmodLogLikelihoodAnswer *bmod_log_likelihood(const BmodFit *fit, BmodError *error) {
    const Call call = call_begin(sizeof(BmodLogLikelihoodAnswer), error);
    return call_end(&call, tabulate(&call, fit));
}
