/* Trace plots, and rank plots (Vehtari, Gelman, Simpson, Carpenter and Buerkner 2021). */
#include "present/report/fit.h"

#include "runtime/diagnostics/sort.h"

#include <math.h>

enum { MOST_FIGURES = 9, MOST_CHAINS = 8, TRACE_COLUMNS = 250, RANK_BINS = 20, MOST_MARKED = 300 };

typedef struct {
    int64_t id, first, count; /* `first` is its place among all the draws */
    Colour colour;
} Chain;

typedef LIST(Chain) ChainList;

/* Red is kept for divergences. */
static ChainList shown_chains(const Reported *fit) {
    ChainList chains = {0};
    int64_t first = 0;
    for (int c = 0; c < fit->draws->chains.count && chains.count < MOST_CHAINS; c++) {
        const BmodChainDraws *draws = &fit->draws->chains.items[c];
        Chain chain = {draws->id, first, draws->count, (Colour)(chains.count % COLOUR_RED)};
        if (chain.count) LIST_PUSH(fit->arena, chains, chain);
        first += chain.count;
    }
    return chains;
}

/* Through the least and the greatest draw of each short stretch, so that no excursion is lost. */
static void plot_trace(Panel *panel, const Chain *chain, const double *values) {
    double x[2 * TRACE_COLUMNS], y[2 * TRACE_COLUMNS];
    int64_t stretch = (chain->count + TRACE_COLUMNS - 1) / TRACE_COLUMNS, count = 0;
    for (int64_t start = 0; start < chain->count; start += stretch) {
        int64_t least = start, most = start;
        for (int64_t i = start; i < start + stretch && i < chain->count; i++) {
            if (values[i] < values[least]) least = i;
            if (values[i] > values[most]) most = i;
        }
        const int64_t ends[] = {least < most ? least : most, least < most ? most : least};
        for (int e = 0; e < 2; e++) x[count] = (double)ends[e] + 1, y[count++] = values[ends[e]];
    }
    PLOT(panel, MARK_LINE, count, x, y, .colour = chain->colour, .size = 0.6, .opacity = 0.75);
}

static void plot_divergences(Panel *panel, const Reported *fit, const ChainList *chains,
                             const double *values) {
    double x[MOST_MARKED], y[MOST_MARKED];
    int64_t stride = (fit->summary->total.n_divergent + MOST_MARKED - 1) / MOST_MARKED, seen = 0, count = 0;
    for (const Chain *chain = chains->items; chain < chains->items + chains->count; chain++)
        for (int64_t i = 0; i < chain->count; i++)
            if (fit->divergent[chain->first + i] >= 1 && seen++ % stride == 0)
                x[count] = (double)i + 1, y[count++] = values[chain->first + i];
    PLOT(panel, MARK_POINTS, count, x, y, .colour = COLOUR_INK, .size = 3.5, .label = "Divergent");
}

/* Each draw's bin among all the draws. Ties share that of their middle rank. */
static uint8_t *rank_bins(Arena *arena, double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) values[i] = isnan(values[i]) ? INFINITY : values[i];
    BmodSorter sorter = bmod_sorter_new(arena, count);
    bmod_sort(&sorter, values);
    uint8_t *bins = ARENA_ARRAY(arena, uint8_t, count);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorter.sorted[end] == sorter.sorted[first]) end++;
        for (int64_t i = first; i < end; i++)
            bins[sorter.order[i]] = (uint8_t)((first + end - 1) * RANK_BINS / (2 * count));
    }
    return bins;
}

/* A histogram for each chain, standing in its row of an axis that runs downwards. */
static void plot_ranks(Panel *panel, const ChainList *chains, const uint8_t *bins) {
    double shares[MOST_CHAINS][RANK_BINS] = {0}, top = 2.0 / RANK_BINS;
    for (int c = 0; c < chains->count; c++)
        for (int64_t i = 0; i < chains->items[c].count; i++)
            top =
                fmax(top, shares[c][bins[chains->items[c].first + i]] += 1 / (double)chains->items[c].count);
    for (int c = 0; c < chains->count; c++) {
        double x[RANK_BINS], base[RANK_BINS], tip[RANK_BINS], even = c + 0.45 - 0.95 / RANK_BINS / top;
        for (int b = 0; b < RANK_BINS; b++)
            x[b] = 100 * (b + 0.5) / RANK_BINS, base[b] = c + 0.45,
            tip[b] = base[b] - 0.95 * shares[c][b] / top;
        PLOT(panel, MARK_Y_INTERVALS, RANK_BINS, x, .low = base, .high = tip,
             .colour = chains->items[c].colour, .size = 12.5, .opacity = 0.8);
        PLOT(panel, MARK_Y_RULES, 1, .y = &even, .colour = COLOUR_INK, .size = 0.6, .is_dashed = true);
    }
}

static void add_figure(Section *section, const Reported *fit, const ChainList *chains,
                       const BmodEstimate *estimate) {
    Arena *arena = fit->arena;
    const char *name = estimate->column->shown, **numbers = ARENA_ARRAY(arena, const char *, chains->count);
    double *values = fit_values(fit, estimate->column);
    Figure *figure = section_figure(section, "chains", name, name);
    figure->panel_height = 180;
    figure->subtitle = arena_printf(
        arena, "%sR-hat %s, bulk ESS %s, tail ESS %s", trouble_of(fit, estimate) > 0 ? CELL_FLAG : "",
        statistic_text(arena, estimate, BMOD_RHAT), statistic_text(arena, estimate, BMOD_ESS_BULK),
        statistic_text(arena, estimate, BMOD_ESS_TAIL));
    Panel *trace =
        figure_add_panel(figure, NULL, (Axis){"Draw", .is_whole = true}, axis_for(fit, estimate, values));
    for (int c = 0; c < chains->count; c++) {
        plot_trace(trace, &chains->items[c], values + chains->items[c].first);
        numbers[c] = grouped(arena, chains->items[c].id);
    }
    if (fit->divergent) plot_divergences(trace, fit, chains, values);
    if (chains->count < 2) return;
    plot_ranks(figure_add_panel(
                   figure, NULL, (Axis){"Rank among all draws (%)", .low = 0, .high = 100},
                   (Axis){"Chain", .categories = numbers, .n_categories = chains->count, .row_height = 25}),
               chains, rank_bins(arena, values, fit->n_draws));
}

void add_chains(Section *section, const Reported *fit) {
    Estimates chosen = choose_drawn(fit, false, MOST_FIGURES);
    ChainList chains = shown_chains(fit);
    if (chosen.count)
        section_say(
            section, ITEM_TEXT,
            "Healthy chains overlap in one level band, with no drift and no flat stretches.%s",
            chains.count > 1
                ? " Under each trace, every chain's ranks should be about as level as the dashed line."
                : "");
    for (int i = 0; i < chosen.count; i++) add_figure(section, fit, &chains, chosen.items[i]);
    say_left_out(section, fit, chosen.count);
    if (fit->summary->chains.count > chains.count)
        section_say(section, ITEM_OMISSION, "Only the first %d of %d chains are drawn.", chains.count,
                    fit->summary->chains.count);
}
