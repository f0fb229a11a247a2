#include "runtime/diagnostics/causes.h"

#include "runtime/diagnostics/series.h"
#include "runtime/diagnostics/sort.h"
#include "runtime/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A chain with this ESS of its own has explored the place where it is. */
static const double settled_ess = 20;
/* One that has this many times less than every other is held up by something of its own. */
static const double lagging_factor = 10;
/* A gap in mean log density, beyond which the lower place is unlikely to hold much of the posterior. */
static const double telling_gap = 10;

/* A longer run aims well clear of the limits, since a short one flatters a slow chain. */
static const double aimed_ess_over_limit = 2.5, aimed_excess_of_rhat = 0.004;
/* A fit with fewer effective draws than this for each chain has not seen how far its posterior reaches. */
static const double least_ess_to_extrapolate = 5;
enum { USUAL_DRAWS = 1000, MOST_CHAINS_NAMED = 4 };

/* One chain's view of the variable. */
typedef struct {
    int64_t id;
    double low, median, high; /* quartiles */
    double ess;
    double log_density; /* its mean; NaN if the draws have none */
} View;

typedef LIST(View) Views;

static double mean_of(const BmodChainDraws *chain, int column) {
    double sum = 0;
    for (int64_t i = 0; i < chain->count && column >= 0; i++) sum += *bmod_draw_at(chain, i, column);
    return column >= 0 ? sum / (double)chain->count : NAN;
}

static int by_median(const void *a, const void *b) {
    const double first = ((const View *)a)->median, second = ((const View *)b)->median;
    return (first > second) - (first < second);
}

/* In order of their medians. The variable has an R-hat or an ESS, so none of these draws is NaN. */
static Views views_of(const BmodSummary *summary, const BmodEstimate *estimate) {
    const BmodDraws *draws = summary->draws;
    const int64_t half = summary->n_compared_draws / 2, n = 2 * half;
    double *values = bmod_array_in(draws->arena, n);
    BmodSorter sorter = bmod_sorter_new(draws->arena, n);
    BmodSeries series = bmod_series_new(draws->arena, 2, half);
    Views views = {0};
    for (int c = 0; c < draws->chains.count; c++) {
        const BmodChainDraws *chain = &draws->chains.items[c];
        if (chain->count < summary->n_compared_draws) continue;
        for (int64_t i = 0; i < n; i++)
            values[i] = *bmod_draw_at(chain, i, estimate->column - draws->columns.items);
        bmod_sort(&sorter, values);
        bmod_series_load(&series, values);
        const View view = {chain->id,
                           sorter.sorted[n / 4],
                           sorter.sorted[half],
                           sorter.sorted[n - 1 - n / 4],
                           fmax(1, bmod_series_ess(&series)),
                           mean_of(chain, bmod_draws_find(draws, "lp__"))};
        LIST_PUSH(draws->arena, views, view);
    }
    if (views.items) qsort(views.items, (size_t)views.count, sizeof *views.items, by_median);
    return views;
}

/* The chain with the least ESS, if it is far behind all the others and they have settled; or NULL. */
static const View *find_laggard(Views views) {
    const View *slowest = views.items;
    for (int c = 1; c < views.count; c++)
        if (views.items[c].ess < slowest->ess) slowest = &views.items[c];
    for (const View *view = views.items; view < views.items + views.count; view++)
        if (view != slowest && view->ess < fmax(settled_ess, lagging_factor * slowest->ess)) return NULL;
    return views.count > 1 ? slowest : NULL;
}

/* How many chains have settled mostly below the rest, which have settled too; 0 if there is no such gap. */
static int count_below_gap(Views views) {
    int n_below = 0;
    for (int c = 0; c < views.count; c++) {
        if (views.items[c].ess < settled_ess) return 0;
        if (c && !n_below && views.items[c - 1].high < views.items[c].low) n_below = c;
    }
    return n_below;
}

static int by_id(const void *a, const void *b) {
    const int64_t first = ((const View *)a)->id, second = ((const View *)b)->id;
    return (first > second) - (first < second);
}

/* "Chain 2 stays", "Chains 1 and 3 stay" or "12 chains stay". Sorts them. */
static const char *chains_stay(Arena *arena, Views group) {
    if (group.count > MOST_CHAINS_NAMED) return arena_printf(arena, "%d chains stay", group.count);
    qsort(group.items, (size_t)group.count, sizeof *group.items, by_id);
    const char *text = arena_printf(arena, "Chain%s %" PRId64, group.count > 1 ? "s" : "", group.items[0].id);
    for (int c = 1; c < group.count; c++)
        text = arena_printf(arena, "%s%s%" PRId64, text, c + 1 < group.count ? ", " : " and ",
                            group.items[c].id);
    return arena_printf(arena, "%s stay%s", text, group.count > 1 ? "" : "s");
}

static const char *describe_modes(Arena *arena, const char *name, Views views, int n_below) {
    const Views below = {views.items, n_below}, above = {views.items + n_below, views.count - n_below};
    const Views few = below.count <= above.count ? below : above,
                many = few.items == below.items ? above : below;
    const View here = few.items[few.count / 2], there = many.items[many.count / 2];
    const char *where = arena_printf(arena,
                                     "%s where %s is near %.3g, and not %.3g, so the posterior has several "
                                     "modes and more draws will not help.",
                                     chains_stay(arena, few), name, here.median, there.median);
    const double gap = here.log_density - there.log_density;
    if (fabs(gap) > telling_gap)
        return arena_printf(arena,
                            "%s The log density is %.0f %s there. Try --init with values from the higher "
                            "mode, or a prior that rules out the lower.",
                            where, fabs(gap), gap < 0 ? "lower" : "higher");
    return arena_printf(arena,
                        "%s If they differ only in labels or signs, fix those with an ordering or a bound; "
                        "otherwise try a prior that says which is meant.",
                        where);
}

/* Rounded up to one digit. ESS grows as the draws do, and R-hat's excess over 1 falls as fast. */
static double draws_that_suffice(const BmodSummary *summary, const BmodEstimate *estimate) {
    const double factor = fmax(aimed_ess_over_limit * bmod_ess_limit(summary) / bmod_least_ess(estimate),
                               (estimate->of[BMOD_RHAT] - 1) / aimed_excess_of_rhat);
    const double draws = factor * (double)summary->n_compared_draws, unit = pow(10, floor(log10(draws)));
    return unit * ceil(draws / unit);
}

const char *bmod_cause_of_poor_mixing(const BmodSummary *summary, const BmodEstimate *estimate) {
    Arena *arena = summary->draws->arena;
    const char *name = estimate->column->shown;
    const Views views = views_of(summary, estimate);
    const int n_below = count_below_gap(views);
    if (n_below) return describe_modes(arena, name, views, n_below);
    const View *laggard = find_laggard(views);
    if (laggard)
        return arena_printf(arena,
                            "Chain %" PRId64
                            " moves far more slowly in %s than the others, so it is badly tuned or caught in "
                            "a narrow region. Try --warmup 3000 --target-accept 0.95.",
                            laggard->id, name);
    if (bmod_least_ess(estimate) >= least_ess_to_extrapolate * views.count &&
        isfinite(estimate->of[BMOD_RHAT]))
        return arena_printf(arena,
                            "There are too few draws for how slowly %s moves. Try --draws %.0f, which "
                            "--resume can add to a saved fit.",
                            name, draws_that_suffice(summary, estimate));
    if (summary->n_compared_draws < USUAL_DRAWS)
        return arena_printf(arena, "The run is too short to explore %s. Try --draws %d or more.", name,
                            USUAL_DRAWS);
    return arena_printf(
        arena,
        "No chain has found the whole range of %s, so the data and priors may leave it undetermined. Look "
        "for a flat prior or redundant parameters; if there are none, try --thin 100.",
        name);
}
