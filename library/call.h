/* library/call.h: what the functions of bmod.h share: the memory of a call, and its arguments and results
 * in the library's forms and the caller's. */
#ifndef BMOD_LIBRARY_CALL_H
#define BMOD_LIBRARY_CALL_H

#include "library/bmod.h"

#include "runtime/data/options.h"
#include "runtime/diagnostics/summary.h"
#include "runtime/fit/plan.h"
#include "support/diag.h"
#include "support/progress.h"

typedef struct {
    Arena *work; /* ends with the call */
    Arena *kept; /* holds the result, until bmod_free */
    void *result;
    BmodError *error;
    BmodWords warnings, notes;
} Call;

/* With a result of that size, all zeros. */
Call call_begin(size_t size, BmodError *error);
/* Returns the result, or NULL if the call failed. */
const void *call_end(const Call *call, bool ok);

/* Copies for the result. NULL stays NULL. */
const char *keep_text(const Call *call, const char *text);
BmodTexts keep_texts(const Call *call, BmodWords words);
const double *keep_numbers(const Call *call, const double *numbers, int64_t count);
/* Unless it is NULL. */
void add_word(const Call *call, BmodWords *words, const char *word);
/* Adds the warnings among them, with their places. */
void take_warnings(Call *call, const Diags *diags);

BmodWords given_words(Arena *arena, BmodTexts texts);
/* The words are copied, but the sources are still the caller's. */
BmodDataOptions given_data(Arena *arena, const BmodInput *input);
bool gives_data(const BmodInput *input);
BmodProgress *progress_for(const Call *call, BmodListener listener);
bool given_plan(const Call *call, const BmodSampling *options, BmodPlan *plan);
/* The default, for 0. */
bool given_mass(const Call *call, double given, double *mass);
bool given_request(const Call *call, BmodIntervals intervals, BmodSummaryRequest *request);
/* NULL, or two ends in order. */
bool given_range(const Call *call, const char *name, const double *ends, BmodNumbers *range);

/* A row for each estimate of a summary that was made for those intervals. */
const BmodEstimateRow *estimate_rows(const Call *call, const BmodSummary *summary, BmodIntervals intervals);

#endif
