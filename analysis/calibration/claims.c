#include "analysis/calibration/claims.h"

#include "analysis/draws/derived.h"
#include "analysis/hypothesis/hypothesis.h"
#include "analysis/study/cache.h"
#include "runtime/owned.h"
#include "sema/questions/powers.h"

#include <gsl/gsl_randist.h>
#include <math.h>

typedef struct {
    Finding finding;
    const CompiledExpression *compiled; /* NULL for a point */
} Hypothesis;

struct Judge {
    const Study *study;
    Standard standard;
    Hypothesis *hypotheses;
};

static void add_claims(Arena *arena, const Standard *standard, const Finding *finding, Claims *claims) {
    const double *rope = standard->rope.items;
    if (finding->kind == FINDING_POINT) LIST_PUSH(arena, *claims, ((Claim){finding->text, CLAIM_POINT}));
    for (int e = 0; finding->values && e < finding->values->columns.count; e++) {
        const char *name = finding->values->columns.items[e].shown;
        if (finding->kind == FINDING_EVENT) {
            LIST_PUSH(arena, *claims, ((Claim){name, CLAIM_EVENT}));
        } else if (!standard->rope.count) {
            LIST_PUSH(arena, *claims, ((Claim){arena_printf(arena, "%s excludes 0", name), CLAIM_OUTSIDE}));
        } else {
            const char *region = arena_printf(arena, "[%g, %g]", rope[0], rope[1]);
            LIST_PUSH(arena, *claims,
                      ((Claim){arena_printf(arena, "%s outside %s", name, region), CLAIM_OUTSIDE}));
            LIST_PUSH(arena, *claims,
                      ((Claim){arena_printf(arena, "%s inside %s", name, region), CLAIM_INSIDE}));
        }
    }
}

/* Deriving programs changes a model's checker, so each trial has a model of its own. */
static Study *study_of_trial(Arena *arena, const Study *design, const BmodRun *run) {
    Study *study = arena_copy(arena, design, 1, sizeof *design);
    study->arena = arena;
    study->data = (BmodData *)run->instance->data;
    study->model = model_afresh(arena, design->source, SUM_ALL);
    study->cache = ARENA_NEW(arena, StudyCache);
    *study->cache = (StudyCache){
        .models[SUM_ALL] = study->model, .instance = (BmodInstance *)run->instance, .n_parameters = -1};
    study_adopt(study, run->fit);
    return study;
}

/* So that a point with no Bayes factor is refused at once, and not in every trial. */
static bool check_point(Study *study, const Finding *finding, BmodError *error) {
    double lower = 0, upper = 0;
    return study_marginal_prior(study, finding->column, &lower, &upper, error) ||
           bmod_reword(error, "'%s' has no Savage-Dickey ratio: %s", finding->text, error->text);
}

Judge *judge_new(Study *study, const BmodRun *example, const Standard *standard, Claims *claims,
                 BmodError *error) {
    Arena *arena = study->arena;
    Judge *judge = ARENA_NEW(arena, Judge);
    *judge = (Judge){study, *standard, ARENA_ARRAY(arena, Hypothesis, standard->hypotheses.count)};
    Study *fitted = study_of_trial(arena, study, example);
    const Inquiry inquiry = {{arena, fitted->draws, fitted}, .diags = &(Diags){.arena = arena}};
    bool has_quantity = false;
    for (int h = 0; h < standard->hypotheses.count; h++) {
        Hypothesis *it = &judge->hypotheses[h];
        Finding *finding = &it->finding;
        finding->text = standard->hypotheses.items[h];
        if (finding_classify(&inquiry, finding) && finding->kind != FINDING_POINT)
            it->compiled = expression_compile(&inquiry.saved, inquiry.diags, &finding->expression,
                                              finding->expression.tree, finding->text);
        if (inquiry.diags->n_errors) diags_fail(inquiry.diags, error);
        if (inquiry.diags->n_errors || (!it->compiled && !check_point(fitted, finding, error))) return NULL;
        has_quantity |= finding->kind == FINDING_QUANTITY;
        add_claims(arena, standard, finding, claims);
    }
    if (!standard->rope.count || has_quantity) return judge;
    bmod_fail(error, "--rope applies to a quantity such as 'delta', not to a comparison");
    return NULL;
}

typedef struct {
    double mean, sd, below, above; /* the last two are probabilities beyond the region's ends */
} Marginal;

static Marginal marginal_of(Arena *arena, const BmodDraws *draws, int column, double low, double high) {
    const double *values = column_values(arena, draws, column);
    const int64_t count = count_draws(draws);
    double total = 0, squares = 0;
    Marginal it = {0};
    for (int64_t s = 0; s < count; s++) {
        const double weight = draws->weights ? draws->weights[s] : 1, gap = values[s] - it.mean;
        if (weight == 0) continue;
        it.mean += weight / (total += weight) * gap;
        squares += weight * gap * (values[s] - it.mean);
        it.below += weight * (values[s] < low);
        it.above += weight * (values[s] > high);
    }
    return (Marginal){it.mean, sqrt(squares / total), it.below / total, it.above / total};
}

/* Returns the next verdict. */
static Verdict *judge_values(Arena *arena, const Standard *standard, FindingKind kind,
                             const BmodDraws *values, Verdict *verdict) {
    const bool has_rope = standard->rope.count && kind == FINDING_QUANTITY;
    const double *rope = has_rope ? standard->rope.items : (const double[]){0, 0},
                 tail = (1 - standard->level) / 2;
    for (int e = 0; e < values->columns.count; e++) {
        const Marginal it = marginal_of(arena, values, e, rope[0], rope[1]);
        const double side = fmax(it.below, it.above);
        *verdict++ = kind == FINDING_EVENT ? (Verdict){it.above, NAN, NAN, it.above >= standard->level}
                                           : (Verdict){side, it.mean, it.sd, side >= 1 - tail};
        if (has_rope) *verdict++ = (Verdict){1 - it.below - it.above, it.mean, it.sd, side <= tail};
    }
    return verdict;
}

/* Where the point is too far from the draws for its density to be measured, that of a normal serves. */
static bool judge_point(Study *study, const Standard *standard, Finding finding, Verdict *verdict,
                        BmodError *error) {
    const char *name = study->draws->columns.items[finding.column].name;
    const BmodSummary *summary = bmod_summarise(study->draws, &(BmodWords){&name, 1}, 1, error);
    if (!summary) return false;
    Meter meter = meter_new(study->arena, summary);
    const double mean = summary->estimates.items->of[BMOD_MEAN], sd = summary->estimates.items->of[BMOD_SD];
    if (!savage_dickey(study, &meter, finding.column, finding.point, &finding.ratio, error)) {
        if (!finding.ratio.is_out_of_reach) return false;
        finding.ratio.posterior_density = gsl_ran_gaussian_pdf(finding.point - mean, sd);
    }
    const double probability = 1 / (1 + 1 / finding_bayes_factor(&finding));
    *verdict = (Verdict){probability, mean, sd, probability >= standard->level};
    return true;
}

bool judge_fit(const Judge *judge, const BmodRun *run, int64_t trial, Verdict *verdicts, BmodError *error) {
    Arena *arena = arena_new();
    Diags diags = {.arena = arena};
    bool ok = true;
    for (int h = 0; ok && h < judge->standard.hypotheses.count; h++) {
        const Hypothesis *it = &judge->hypotheses[h];
        if (!it->compiled) {
            ok = judge_point(study_of_trial(arena, judge->study, run), &judge->standard, it->finding,
                             verdicts++, error);
            continue;
        }
        const BmodDraws *values =
            bmod_own_draws(arena, expression_apply(it->compiled, run->fit->draws, 1 + trial, &diags));
        if (values)
            verdicts = judge_values(arena, &judge->standard, it->finding.kind, values, verdicts);
        else
            diags_fail(&diags, error);
        ok = values;
    }
    arena_free(arena);
    return ok;
}
