/* What one fit says: summary and hypothesis. */
#include "analysis/hypothesis/hypothesis.h"
#include "analysis/summary.h"
#include "library/call.h"

#include <math.h>

static bool summarise(const Call *call, const BmodFit *fit, BmodSummaryOptions options,
                      BmodSummaryAnswer *answer) {
    BmodSummaryRequest request;
    if (!given_request(call, options.intervals, &request)) return false;
    request.names = given_words(call->work, options.variables);
    const BmodSummary *summary = fit_summary(call->work, fit, request, options.r_squared, call->error);
    if (!summary) return false;
    *answer = (BmodSummaryAnswer){estimate_rows(call, summary, options.intervals), summary->estimates.count,
                                  summary->total.n_divergent, keep_texts(call, summary->warnings)};
    return true;
}

const BmodSummaryAnswer *bmod_summary(const BmodFit *fit, const BmodSummaryOptions *options,
                                      BmodError *error) {
    const Call call = call_begin(sizeof(BmodSummaryAnswer), error);
    return call_end(&call, summarise(&call, fit, options ? *options : (BmodSummaryOptions){0}, call.result));
}

typedef LIST(BmodHypothesisRow) HypothesisRows;

static void add_finding(const Call *call, const Finding *finding, BmodIntervals intervals,
                        HypothesisRows *rows) {
    const char *text = keep_text(call, finding->text);
    if (finding->kind == FINDING_POINT) {
        const Chance chance = finding_point_chance(finding);
        LIST_PUSH(call->kept, *rows,
                  ((BmodHypothesisRow){text, text, chance.probability, chance.mcse,
                                       finding_bayes_factor(finding), NULL}));
        return;
    }
    const BmodEstimateRow *estimates =
        finding->summary ? estimate_rows(call, finding->summary, intervals) : NULL;
    for (int e = 0; e < finding->values->columns.count; e++) {
        Chance chance = {.probability = NAN, .mcse = NAN};
        if (finding->chances) chance = finding->chances[estimates ? e * N_ROPE_PARTS + ROPE_INSIDE : e];
        LIST_PUSH(
            call->kept, *rows,
            ((BmodHypothesisRow){text, keep_text(call, finding->values->columns.items[e].shown),
                                 chance.probability, chance.mcse, NAN, estimates ? &estimates[e] : NULL}));
    }
}

static bool inquire(Call *call, const BmodFit *fit, BmodTexts expressions, BmodHypothesisOptions options,
                    BmodHypothesisAnswer *answer) {
    Inquiry inquiry = {0};
    const BmodWords texts = given_words(call->work, expressions);
    if (!texts.count) return bmod_fail(call->error, "there is no expression");
    if (!given_request(call, options.intervals, &inquiry.request) ||
        !given_range(call, "rope", options.rope, &inquiry.rope) ||
        !inquiry_open(&inquiry, call->work, fit, call->error))
        return false;
    if (!inquiry_answer(&inquiry, texts)) return diags_fail(inquiry.diags, call->error);
    HypothesisRows rows = {0};
    for (int f = 0; f < inquiry.findings.count; f++)
        add_finding(call, &inquiry.findings.items[f], options.intervals, &rows);
    bmod_add_words(call->work, &call->warnings, &inquiry.inputs->warnings);
    add_word(call, &call->warnings, inquiry_caveat(&inquiry));
    take_warnings(call, inquiry.diags);
    *answer = (BmodHypothesisAnswer){rows.items, rows.count, keep_texts(call, call->warnings)};
    return true;
}

const BmodHypothesisAnswer *bmod_hypothesis(const BmodFit *fit, BmodTexts expressions,
                                            const BmodHypothesisOptions *options, BmodError *error) {
    Call call = call_begin(sizeof(BmodHypothesisAnswer), error);
    return call_end(&call, inquire(&call, fit, expressions, options ? *options : (BmodHypothesisOptions){0},
                                   call.result));
}
