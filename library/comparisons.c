/* Fits set side by side: compare, evidence and report. */
#include <string.h>

#include "analysis/evidence/rivals.h"
#include "analysis/loo/remarks.h"
#include "analysis/loo/standings.h"
#include "library/call.h"
#include "present/report/report.h"

static bool has_fits(const Call *call, int n_fits) {
    return n_fits > 0 || bmod_fail(call->error, "there is no fit");
}

/* Fits made in memory often share a name, and a message must say which one it means. */
static const BmodFit *const *named_apart(Arena *arena, const BmodFit *const *fits, int n_fits) {
    const BmodFit **apart = ARENA_ARRAY(arena, const BmodFit *, n_fits);
    for (int f = 0; f < n_fits; f++) {
        int n_namesakes = 0;
        for (int other = 0; other < n_fits; other++) n_namesakes += !strcmp(fits[other]->name, fits[f]->name);
        BmodFit *copy = arena_copy(arena, fits[f], 1, sizeof *copy);
        if (n_namesakes > 1 && copy->model_text) copy->name = arena_printf(arena, "fit %d", f + 1);
        apart[f] = copy;
    }
    return apart;
}

static bool compare(Call *call, const BmodFit *const *fits, int n_fits, BmodCompareOptions options,
                    BmodCompareAnswer *answer) {
    const CompareRequest request = {
        {options.folds, options.leave_out, options.future, options.after, options.data, options.seed},
        {options.refits ? *options.refits : USUAL_REFITS, progress_for(call, options.listener)},
        options.no_mending};
    if (compare_request_conflict(&request))
        return bmod_fail(call->error, "%s", compare_request_conflict(&request));
    Comparison comparison;
    if (!has_fits(call, n_fits) || !compare_fits(call->work, named_apart(call->work, fits, n_fits), n_fits,
                                                 &request, &comparison, call->error))
        return false;
    BmodCompareRow *rows = ARENA_ARRAY(call->kept, BmodCompareRow, n_fits);
    for (int f = 0; f < n_fits; f++) {
        const Loo *loo = comparison.loos[f];
        const LooStanding *standing = &comparison.standings[f];
        rows[f] = (BmodCompareRow){.rank = standing->rank + 1,
                                   .elpd_loo = loo->total_elpd_loo.estimate,
                                   .se = loo->total_elpd_loo.se,
                                   .p_loo = loo->total_p_loo.estimate,
                                   .elpd_diff = standing->difference.estimate,
                                   .se_diff = standing->difference.se,
                                   .weight = standing->weight,
                                   .elpd_waic = loo->total_elpd_waic.estimate,
                                   .p_waic = loo->total_p_waic.estimate,
                                   .n_points = loo->n_points,
                                   .n_unreliable = loo->n_unreliable,
                                   .pointwise_elpd_loo = keep_numbers(call, loo->elpd_loo, loo->n_points),
                                   .pareto_k = keep_numbers(call, loo->pareto_k, loo->n_points)};
        const BmodWords notes = loo_notes(loo);
        bmod_add_words(call->work, &call->notes, &notes);
    }
    add_word(call, &call->notes, comparison.caveat);
    *answer = (BmodCompareAnswer){rows, keep_texts(call, comparison.warnings), keep_texts(call, call->notes)};
    return true;
}

const BmodCompareAnswer *bmod_compare_with(const BmodFit *const *fits, int n_fits,
                                           const BmodCompareOptions *options, BmodError *error) {
    Call call = call_begin(sizeof(BmodCompareAnswer), error);
    return call_end(&call,
                    compare(&call, fits, n_fits, options ? *options : (BmodCompareOptions){0}, call.result));
}

const BmodCompareAnswer *bmod_compare(const BmodFit *const *fits, int n_fits, BmodError *error) {
    return bmod_compare_with(fits, n_fits, NULL, error);
}

static bool weigh(Call *call, const BmodFit *const *fits, int n_fits, const double *odds,
                  BmodEvidenceAnswer *answer) {
    Rivals rivals;
    if (!has_fits(call, n_fits) ||
        !rivals_begin(call->work, n_fits, odds, odds ? n_fits : 0, &rivals, call->error))
        return false;
    fits = named_apart(call->work, fits, n_fits);
    Study **studies = ARENA_ARRAY(call->work, Study *, n_fits);
    for (int f = 0; f < n_fits; f++) {
        studies[f] = study_of_fit(call->work, fits[f], call->error);
        if (!studies[f]) return false;
    }
    if (!rivals_weigh(&rivals, studies, call->error)) return false;
    BmodEvidenceRow *rows = ARENA_ARRAY(call->kept, BmodEvidenceRow, n_fits);
    for (int f = 0; f < n_fits; f++) {
        const Rival *rival = &rivals.items[f];
        rows[f] = (BmodEvidenceRow){rival->evidence.log_evidence, rival->evidence.error,
                                    rival_log_factor(rival, &rivals.items[n_fits - 1]), rival->probability};
        bmod_add_words(call->work, &call->notes, &rival->evidence.notes);
    }
    *answer = (BmodEvidenceAnswer){rows, keep_texts(call, rivals.warnings), keep_texts(call, call->notes)};
    return true;
}

const BmodEvidenceAnswer *bmod_evidence(const BmodFit *const *fits, int n_fits, const double *prior_odds,
                                        BmodError *error) {
    Call call = call_begin(sizeof(BmodEvidenceAnswer), error);
    return call_end(&call, weigh(&call, fits, n_fits, prior_odds, call.result));
}

static bool report(Call *call, const BmodFit *const *fits, int n_fits, BmodTexts variables,
                   BmodReportAnswer *answer) {
    const BmodWords names = given_words(call->work, variables);
    Page page;
    if (!has_fits(call, n_fits) || !report_on(call->work, fits, n_fits, &names, &page, call->error))
        return false;
    BmodWords verdicts = {0};
    for (int s = 0; s < page.sections.count; s++) {
        const Section *section = page.sections.items[s];
        if (!section_is_verdict(section)) continue;
        add_word(call, &verdicts, section->items.items[0].text);
        for (int i = 0; i < section->items.count; i++)
            if (section->items.items[i].kind == ITEM_WARNING)
                add_word(call, &call->warnings, section->items.items[i].text);
    }
    *answer = (BmodReportAnswer){page_html(call->kept, &page), keep_texts(call, verdicts),
                                 keep_texts(call, call->warnings)};
    return true;
}

const BmodReportAnswer *bmod_report(const BmodFit *const *fits, int n_fits, BmodTexts variables,
                                    BmodError *error) {
    Call call = call_begin(sizeof(BmodReportAnswer), error);
    return call_end(&call, report(&call, fits, n_fits, variables, call.result));
}
