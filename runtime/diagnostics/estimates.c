#include "runtime/diagnostics/estimates.h"

#include "runtime/diagnostics/ranks.h"
#include "runtime/diagnostics/series.h"
#include "runtime/memory.h"
#include "runtime/simd.h"
#include "support/parallel.h"

#include <float.h>
#include <math.h>

/* Fewer values than this take less time than starting a thread. */
enum { VALUES_A_THREAD = 10000 };

static const double quantile_levels[] = {0.025, 0.05, 0.25, 0.5, 0.75, 0.95, 0.975};
static const double hdi_masses[] = {0.89, 0.9, 0.95};

typedef struct {
    const BmodChainDraws *chain;
    int64_t first, count;
} Stretch;

/* One thread's scratch space. */
typedef struct {
    Arena *arena;
    double *values, *derived, *folded;
    uint32_t *folded_order;
    BmodSorter sorter;
    BmodSeries series;
} Workspace;

/* A column is gathered with the halves of the compared chains first, then all other draws. */
typedef struct {
    BmodSummary *summary;
    LIST(Stretch) stretches;
    int64_t count, n_split, half_length;
    const double *scores; /* of ranks */
    LIST(int64_t) divergent;
    Workspace *workspaces;
} Plan;

static void gather(const Plan *plan, int64_t column, double *out) {
    for (int s = 0; s < plan->stretches.count; s++) {
        const Stretch *stretch = &plan->stretches.items[s];
        const double *in = bmod_draw_at(stretch->chain, stretch->first, column);
        for (int64_t i = 0; i < stretch->count; i++) *out++ = in[i * BMOD_BLOCK_WIDTH];
    }
}

static void add_stretch(Plan *plan, const BmodChainDraws *chain, int64_t first, int64_t end) {
    LIST_PUSH(plan->summary->draws->arena, plan->stretches, ((Stretch){chain, first, end - first}));
    plan->count += end - first;
}

static void plan_stretches(Plan *plan) {
    const BmodDraws *draws = plan->summary->draws;
    const BmodChainDraws *chains = draws->chains.items, *end = chains + draws->chains.count;
    int64_t length = plan->summary->n_compared_draws, half = plan->half_length = length / 2;
    for (const BmodChainDraws *chain = chains; chain < end; chain++) {
        if (chain->count < length) continue;
        add_stretch(plan, chain, 0, half);
        add_stretch(plan, chain, length - half, length);
    }
    plan->n_split = plan->count;
    for (const BmodChainDraws *chain = chains; chain < end; chain++) {
        if (chain->count >= length) add_stretch(plan, chain, half, length - half);
        add_stretch(plan, chain, chain->count >= length ? length : 0, chain->count);
    }
}

static void plan_divergent(Plan *plan) {
    const BmodDraws *draws = plan->summary->draws;
    if (!plan->summary->total.n_divergent) return;
    double *flags = bmod_array_in(draws->arena, plan->count);
    gather(plan, bmod_draws_find(draws, "divergent__"), flags);
    for (int64_t i = 0; i < plan->n_split; i++)
        if (flags[i] > 0) LIST_PUSH(draws->arena, plan->divergent, i);
}

static Workspace workspace_new(const Plan *plan) {
    Arena *arena = arena_new();
    return (Workspace){arena,
                       bmod_array_in(arena, plan->count),
                       bmod_array_in(arena, plan->count),
                       bmod_array_in(arena, plan->count),
                       ARENA_ARRAY(arena, uint32_t, plan->count),
                       bmod_sorter_new(arena, plan->count),
                       bmod_series_new(arena, 2 * plan->summary->n_compared_chains, plan->half_length)};
}

void bmod_describe_sorted(const BmodSummary *summary, BmodSorted sorted, BmodEstimate *estimate) {
    double *of = estimate->of;
    for (int i = 0; i < COUNT_OF(quantile_levels); i++)
        of[BMOD_Q2_5 + i] = bmod_quantile(sorted, quantile_levels[i]);
    for (int i = 0; i < COUNT_OF(hdi_masses); i++)
        bmod_narrowest_interval(sorted, hdi_masses[i], &of[BMOD_HDI89_LOWER + 2 * i]);
    for (int i = 0; i < summary->levels.count; i++)
        estimate->quantiles[i] = bmod_quantile(sorted, summary->levels.items[i]);
    bmod_narrowest_interval(sorted, summary->mass, estimate->hdi);
    of[BMOD_MEDIAN] = of[BMOD_Q50];
    of[BMOD_MODE] = bmod_mode(sorted);

    /* Rounding alone moves the diagonal of a correlation matrix by an ulp or two. */
    double least = sorted.values[0], most = sorted.values[sorted.count - 1];
    estimate->is_constant =
        isfinite(most - least) ? most - least <= 4 * DBL_EPSILON * fabs(least) : least == most;
    if (!estimate->is_constant) bmod_histogram(sorted, estimate->histogram);
}

/* Drops from a sorted list the draws that are in neither half of a compared chain. */
static void keep_split_draws(const Plan *plan, double *sorted, uint32_t *order) {
    if (plan->n_split == plan->count) return;
    for (int64_t i = 0, n_kept = 0; i < plan->count; i++) {
        if (order[i] >= plan->n_split) continue;
        sorted[n_kept] = sorted[i];
        order[n_kept++] = order[i];
    }
}

/* Replaces each draw by the normal score of its rank; ties share their mean rank. */
static void load_scores(const Plan *plan, Workspace *work, const double *sorted, const uint32_t *order) {
    for (int64_t first = 0, last = 0; first < plan->n_split; first = ++last) {
        while (last + 1 < plan->n_split && sorted[last + 1] == sorted[first]) last++;
        for (int64_t i = first; i <= last; i++) work->derived[order[i]] = plan->scores[first + last];
    }
    bmod_series_load(&work->series, work->derived);
}

/* Sorts |x - median| by merging inwards from both ends of the sorted x. */
static void fold(const Plan *plan, Workspace *work, double median) {
    const double *sorted = work->sorter.sorted;
    for (int64_t low = 0, high = plan->n_split - 1; low <= high;) {
        bool from_low = median - sorted[low] > sorted[high] - median;
        int64_t taken = from_low ? low : high;
        work->folded[high - low] = fabs(sorted[taken] - median);
        work->folded_order[high - low] = work->sorter.order[taken];
        low += from_low;
        high -= !from_low;
    }
}

static void rank_diagnostics(const Plan *plan, Workspace *work, BmodEstimate *estimate) {
    keep_split_draws(plan, work->sorter.sorted, work->sorter.order);
    load_scores(plan, work, work->sorter.sorted, work->sorter.order);
    estimate->of[BMOD_RHAT] = bmod_series_rhat(&work->series);
    estimate->of[BMOD_ESS_BULK] = bmod_series_ess(&work->series);
    for (int i = 0; i < plan->divergent.count; i++)
        estimate->divergent_score += work->derived[plan->divergent.items[i]] / plan->divergent.count;

    if (!isfinite(estimate->of[BMOD_Q50])) return;
    fold(plan, work, estimate->of[BMOD_Q50]);
    load_scores(plan, work, work->folded, work->folded_order);
    estimate->of[BMOD_RHAT] = fmax(estimate->of[BMOD_RHAT], bmod_series_rhat(&work->series));
}

static double ess_of(Workspace *work, const double *values) {
    bmod_series_load(&work->series, values);
    return bmod_series_ess(&work->series);
}

static double ess_below(const Plan *plan, Workspace *work, double cut) {
    const BmodSorter *sorter = &work->sorter;
    for (int64_t i = 0; i < plan->n_split; i++) work->derived[i] = 0;
    int64_t i = 0;
    /* Only the smaller side is marked: an indicator and its complement have the same ESS. */
    if (cut < sorter->sorted[plan->n_split / 2])
        for (; sorter->sorted[i] <= cut; i++) work->derived[sorter->order[i]] = 1;
    else
        for (i = plan->n_split - 1; sorter->sorted[i] > cut; i--) work->derived[sorter->order[i]] = 1;
    return ess_of(work, work->derived);
}

/* Leaves the squared deviations in `squares`, and returns the variance of those with divisor `count`. */
BMOD_VECTORISED static double moments(const double *values, int64_t count, double *squares, double *of) {
    double n = (double)count, origin = isfinite(values[0]) ? values[0] : 0;
    double mean = origin + bmod_sum_about(values, count, origin) / n;
    for (int64_t i = 0; i < count; i += BMOD_LANES)
        LANES(squares, i) = (LANES(values, i) - mean) * (LANES(values, i) - mean);
    LANES(squares, count) = (BmodLanes){0};
    double second = bmod_sum_about(squares, count, 0) / n;
    of[BMOD_MEAN] = mean;
    of[BMOD_SD] = sqrt(second * n / (n - 1));
    return bmod_dot(squares, squares, count) / n - second * second;
}

static bool has_nan(const double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (isnan(values[i])) return true;
    return false;
}

double bmod_unit_of(BmodSorted sorted) {
    const double size = fmax(fabs(sorted.values[0]), fabs(sorted.values[sorted.count - 1]));
    return isnormal(size) && (size > 1e50 || size < 1e-50) ? ldexp(1, ilogb(size)) : 1;
}

static void estimate_column(const Plan *plan, Workspace *work, BmodEstimate *estimate) {
    double *of = estimate->of;
    int64_t count = plan->count;
    double variance_of_squares = moments(work->values, count, work->derived, of);
    if (isnan(of[BMOD_MEAN]) && has_nan(work->values, count)) return;

    bmod_sort(&work->sorter, work->values);
    const BmodSorted sorted = {work->sorter.sorted, NULL, count};
    bmod_describe_sorted(plan->summary, sorted, estimate);
    const double unit = bmod_unit_of(sorted);
    if (unit != 1) {
        for (int64_t i = 0; i < count; i++) work->values[i] /= unit;
        variance_of_squares = moments(work->values, count, work->derived, of);
    }
    const double second = of[BMOD_SD] * of[BMOD_SD] * (double)(count - 1) / (double)count;
    of[BMOD_MEAN] *= unit;
    of[BMOD_SD] *= unit;
    if (estimate->is_constant || plan->half_length < 2) return;
    if (plan->summary->draws->approximation_note)
        return; /* R-hat and ESS would vouch for any approximation */

    const bool is_finite = isfinite(sorted.values[0]) && isfinite(sorted.values[count - 1]);
    const double ess_of_squares = ess_of(work, work->derived);
    rank_diagnostics(plan, work, estimate);
    if (!is_finite) return;
    of[BMOD_MCSE_SD] = unit * sqrt(variance_of_squares / (4 * second * ess_of_squares));
    of[BMOD_ESS_MEAN] = ess_of(work, work->values);
    of[BMOD_MCSE_MEAN] = of[BMOD_SD] / sqrt(of[BMOD_ESS_MEAN]);
    double lower = ess_below(plan, work, of[BMOD_Q5]), upper = ess_below(plan, work, of[BMOD_Q95]);
    of[BMOD_ESS_TAIL] = isnan(lower) || lower < upper ? lower : upper;
}

/* A job is a block's worth of columns, which share cache lines. */
static void estimate_block(void *shared, int64_t block, int worker) {
    const Plan *plan = shared;
    const BmodSummary *summary = plan->summary;
    Workspace *work = &plan->workspaces[worker];
    if (!work->arena) *work = workspace_new(plan);
    for (int64_t e = block * BMOD_BLOCK_WIDTH;
         e < (block + 1) * BMOD_BLOCK_WIDTH && e < summary->estimates.count; e++) {
        BmodEstimate *estimate = &summary->estimates.items[e];
        gather(plan, estimate->column - summary->draws->columns.items, work->values);
        estimate_column(plan, work, estimate);
    }
}

void bmod_compute_estimates(BmodSummary *summary, int n_threads) {
    Plan plan = {.summary = summary};
    plan_stretches(&plan);
    plan.scores = bmod_rank_scores(summary->draws->arena, plan.n_split);
    plan_divergent(&plan);
    int64_t useful = 1 + plan.count * summary->estimates.count / VALUES_A_THREAD;
    if (n_threads > useful) n_threads = (int)useful;
    plan.workspaces = ARENA_ARRAY(summary->draws->arena, Workspace, n_threads);
    bmod_run_jobs((summary->estimates.count + BMOD_BLOCK_WIDTH - 1) / BMOD_BLOCK_WIDTH, n_threads,
                  estimate_block, &plan);
    for (int i = 0; i < n_threads; i++) arena_free(plan.workspaces[i].arena);
}
