#include "analysis/hypothesis/hypothesis.h"

#include "analysis/draws/density.h"
#include "analysis/draws/derived.h"
#include "ast/build.h"
#include "runtime/owned.h"
#include "support/parallel.h"

#include <math.h>

static bool is_equality(const Expr *expr) { return expr->op == OPERATOR_EQ || expr->op == OPERATOR_NE; }

static BmodDraws *evaluate(const Inquiry *inquiry, const Finding *finding, const Expr *part) {
    return expression_evaluate(&inquiry->saved, inquiry->diags, &finding->expression, part, finding->text);
}

/* Whether the expression sets one continuous column against a constant, which then are the finding's. */
static bool find_point(const Inquiry *inquiry, Finding *finding) {
    const Expr *tree = finding->expression.tree;
    const BmodDraws *draws = inquiry->saved.draws;
    for (int side = 0; side < 2 && is_equality(tree) && !draws->is_exact; side++) {
        const SavedVariable *input = expression_input(&finding->expression, tree->args.items[side]);
        if (!input || type_rank(input->type) || input->is_int || !is_constant(tree->args.items[!side]))
            continue;
        const BmodColumn *column = &draws->columns.items[input->columns[0]];
        Arena *arena = inquiry->saved.arena;
        BmodSorted sorted =
            sorted_draws(arena, column_values(arena, draws, input->columns[0]), count_draws(draws));
        if (column->is_discrete || (!column->is_free && bmod_looks_discrete(sorted))) return false;
        BmodDraws *constant = evaluate(inquiry, finding, tree->args.items[!side]);
        bool is_point = constant && constant->columns.count == 1;
        finding->column = input->columns[0];
        if (is_point) finding->point = column_values(arena, constant, 0)[0];
        bmod_draws_free(constant);
        return is_point;
    }
    return false;
}

/* Two sides that vary continuously are never equal, and a probability of 0 would pass for evidence against
 * it. */
static void check_equality(const Inquiry *inquiry, const Finding *finding, const Expr *equality) {
    Arena *arena = inquiry->saved.arena;
    const BmodDraws *draws = inquiry->saved.draws;
    Diags unheard = {.arena = arena}; /* the difference may fail where the whole expression never takes it */
    const Expr *gap =
        ast_binary(arena, equality->span, OPERATOR_SUB, equality->args.items[0], equality->args.items[1]);
    BmodDraws *gaps = expression_evaluate(&inquiry->saved, &unheard, &finding->expression, gap, "");
    bool is_possible = !gaps || draws->is_exact, is_near_miss = false;
    for (int e = 0; gaps && e < gaps->columns.count && !(is_possible && e); e++) {
        const double *values = column_values(arena, gaps, e);
        BmodSorted sorted = sorted_draws(arena, values, count_draws(gaps));
        double size = sorted.count ? fmax(-sorted.values[0], sorted.values[sorted.count - 1]) : 0;
        is_possible = is_possible || bmod_looks_discrete(sorted);
        for (int64_t i = 0; i < sorted.count; i++) {
            is_possible = is_possible || sorted.values[i] == 0;
            is_near_miss = is_near_miss || (sorted.values[i] != 0 && fabs(sorted.values[i]) < 1e-14 * size);
        }
    }
    bmod_draws_free(gaps);
    if (!is_possible)
        diag_add(inquiry->diags, DIAG_ERROR, equality->span,
                 "these two sides are continuous, and equal in no draw. A Bayes factor needs one parameter, "
                 "a number and nothing else, as in 'delta == 0'; for a region around a value, use --rope");
    else if (is_near_miss)
        diag_add(inquiry->diags, DIAG_ERROR, equality->span,
                 "these two sides sometimes differ by rounding alone; write abs(a - b) < 1e-9 to count those "
                 "as equal");
}

static void check_equalities(const Inquiry *inquiry, const Finding *finding, const Expr *expr) {
    if (is_equality(expr)) check_equality(inquiry, finding, expr);
    for (int i = 0; is_condition(expr) && i < expr->args.count; i++)
        check_equalities(inquiry, finding, expr->args.items[i]);
}

bool finding_classify(const Inquiry *inquiry, Finding *finding) {
    if (!expression_bind(&inquiry->saved, inquiry->diags, finding->text, &finding->expression)) return false;
    const Expr *tree = finding->expression.tree;
    finding->kind = find_point(inquiry, finding) ? FINDING_POINT
                    : is_condition(tree)         ? FINDING_EVENT
                                                 : FINDING_QUANTITY;
    if (finding->kind != FINDING_POINT && !inquiry->diags->n_errors)
        finding->values = bmod_own_draws(inquiry->saved.arena, evaluate(inquiry, finding, tree));
    if (finding->values) check_equalities(inquiry, finding, tree);
    return !inquiry->diags->n_errors;
}

/* The least effective sample size of the variables in it. */
static double ess_of_inputs(const Inquiry *inquiry, const Finding *finding) {
    const BmodDraws *draws = inquiry->saved.draws;
    bool *is_used = ARENA_ARRAY(inquiry->saved.arena, bool, draws->columns.count);
    for (int i = 0; i < finding->expression.inputs.count; i++) {
        const SavedVariable *input = finding->expression.inputs.items[i];
        for (int64_t e = 0; e < input->count; e++) is_used[input->columns[e]] = true;
    }
    double least = INFINITY;
    for (int e = 0; e < inquiry->inputs->estimates.count; e++) {
        const BmodEstimate *estimate = &inquiry->inputs->estimates.items[e];
        if (is_used[estimate->column - draws->columns.items])
            least = fmin(least, fmin(estimate->of[BMOD_ESS_BULK], estimate->of[BMOD_ESS_TAIL]));
    }
    return least;
}

typedef struct {
    Meter meter;
    double *values, *indicator;
} Counter;

typedef struct {
    const Finding *finding;
    const double *rope; /* NULL for an event */
    double ess_of_inputs;
    Counter *counters; /* one for each worker */
} Counting;

static void count_element(const Counting *counting, Counter *counter, int element) {
    const int n_parts = counting->rope ? N_ROPE_PARTS : 1;
    const int64_t n_draws = counter->meter.summary->total.n_draws;
    const double *rope = counting->rope, *x = counter->values;
    read_column(counting->finding->values, element, counter->values);
    for (int part = 0; part < n_parts; part++) {
        for (int64_t i = 0; rope && i < n_draws; i++)
            counter->indicator[i] = (x[i] >= rope[0]) + (x[i] > rope[1]) == part;
        counting->finding->chances[element * n_parts + part] =
            chance_of(&counter->meter, rope ? counter->indicator : x, counting->ess_of_inputs);
    }
}

/* A job is a block's worth of elements, which share cache lines. */
static void count_block(void *shared, int64_t block, int worker) {
    const Counting *counting = shared;
    const int count = counting->finding->values->columns.count;
    for (int e = (int)block * BMOD_BLOCK_WIDTH; e < (block + 1) * BMOD_BLOCK_WIDTH && e < count; e++)
        count_element(counting, &counting->counters[worker], e);
}

static void count_chances(const Inquiry *inquiry, Finding *finding) {
    Arena *arena = inquiry->saved.arena;
    const int count = finding->values->columns.count,
              n_blocks = (count + BMOD_BLOCK_WIDTH - 1) / BMOD_BLOCK_WIDTH;
    const int n_workers = n_blocks < bmod_core_count() ? n_blocks : bmod_core_count();
    const int64_t n_draws = count_draws(finding->values);
    Counting counting = {finding, finding->kind == FINDING_EVENT ? NULL : inquiry->rope.items,
                         ess_of_inputs(inquiry, finding), ARENA_ARRAY(arena, Counter, n_workers)};
    for (int w = 0; w < n_workers; w++)
        counting.counters[w] = (Counter){meter_new(arena, inquiry->inputs), bmod_array_in(arena, n_draws),
                                         bmod_array_in(arena, n_draws)};
    finding->chances = ARENA_ARRAY(arena, Chance, count * N_ROPE_PARTS);
    bmod_run_jobs(n_blocks, n_workers, count_block, &counting);
}

static bool measure(const Inquiry *inquiry, Finding *finding, BmodError *error) {
    if (finding->kind == FINDING_POINT && !inquiry->saved.study)
        return bmod_fail(error,
                         "a Bayes factor needs the prior, and so a fit's directory rather than bare draws");
    if (finding->kind == FINDING_POINT) {
        Meter meter = meter_new(inquiry->saved.arena, inquiry->inputs);
        return savage_dickey(inquiry->saved.study, &meter, finding->column, finding->point, &finding->ratio,
                             error);
    }
    if (finding->kind == FINDING_EVENT || inquiry->rope.count) count_chances(inquiry, finding);
    if (finding->kind == FINDING_EVENT) return true;
    finding->summary = bmod_summarise_as(finding->values, &inquiry->request, bmod_core_count(), error);
    return finding->summary;
}

bool inquiry_open(Inquiry *inquiry, Arena *arena, const BmodFit *fit, BmodError *error) {
    Study *study = fit->manifest ? study_of_fit(arena, fit, error) : NULL;
    inquiry->saved = (Saved){arena, study ? study->draws : bmod_fit_view(arena, fit), study};
    inquiry->diags = arena_copy(arena, &(Diags){.arena = arena}, 1, sizeof(Diags));
    return study || !fit->manifest;
}

bool inquiry_answer(Inquiry *inquiry, BmodWords texts) {
    Arena *arena = inquiry->saved.arena;
    BmodError error = {.text = "there are no draws"};
    BmodWords used = {0};
    for (int t = 0; t < texts.count && count_draws(inquiry->saved.draws); t++) {
        LIST_PUSH(arena, inquiry->findings, ((Finding){.text = texts.items[t]}));
        Finding *finding = &inquiry->findings.items[t];
        if (!finding_classify(inquiry, finding)) return false;
        for (int i = 0; i < finding->expression.inputs.count; i++)
            LIST_PUSH(arena, used, finding->expression.inputs.items[i]->name);
    }
    if (inquiry->findings.count)
        inquiry->inputs = bmod_summarise(inquiry->saved.draws, &used, bmod_core_count(), &error);
    if (!inquiry->inputs) {
        diag_add(inquiry->diags, DIAG_ERROR, (Span){0}, "%s", error.text);
        return false;
    }
    for (int f = 0; f < inquiry->findings.count; f++)
        if (!measure(inquiry, &inquiry->findings.items[f], &error))
            diag_add(inquiry->diags, DIAG_ERROR, inquiry->findings.items[f].expression.tree->span, "%s",
                     error.text);
    return !inquiry->diags->n_errors;
}

const char *inquiry_caveat(const Inquiry *inquiry) {
    const Study *study = inquiry->saved.study;
    return study && study->is_prior ? "This fit was run with --prior, so these figures ignore the data."
                                    : NULL;
}

double finding_bayes_factor(const Finding *finding) {
    double for_point = finding->ratio.posterior_density / finding->ratio.prior_density;
    return finding->expression.tree->op == OPERATOR_EQ ? for_point : 1 / for_point;
}

Chance finding_point_chance(const Finding *finding) {
    const double factor = finding_bayes_factor(finding), error = factor * finding->ratio.relative_error;
    return (Chance){.probability = factor / (1 + factor), .mcse = error / ((1 + factor) * (1 + factor))};
}
