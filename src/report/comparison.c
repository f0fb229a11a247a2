/* Several fits side by side: how well each predicts, and the estimates that they share. */
#include "report/fit.h"

#include <math.h>
#include <string.h>

enum { MOST_SHARED = 6, FIT_ROW = 26 };

/* A smaller difference in elpd matters little, whatever its standard error. */
static const double least_difference = 4;

typedef struct {
    LIST(const Fit *) fits; /* those that have a score */
    const LooStanding *standings;
} Contest;

static int with_rank(const Contest *contest, int rank) {
    int f = 0;
    while (f + 1 < contest->fits.count && contest->standings[f].rank != rank) f++;
    return f;
}

static bool is_doubtful(const Fit *fit) { return fit->loo->n_unreliable || fit->summary->warnings.count; }

static void add_conclusion(Section *section, const Contest *contest) {
    const char *best = contest->fits.items[with_rank(contest, 0)]->name, *rival = NULL;
    Arena *arena = section->page->arena;
    BmodWords doubtful = {0};
    for (int rank = contest->fits.count - 1; rank >= 0; rank--) {
        int f = with_rank(contest, rank);
        LooTotal difference = contest->standings[f].difference;
        if (rank && !(-difference.estimate > least_difference && -difference.estimate > 2 * difference.se))
            rival = contest->fits.items[f]->name;
        if (is_doubtful(contest->fits.items[f])) LIST_PUSH(arena, doubtful, contest->fits.items[f]->name);
    }
    if (doubtful.count)
        section_say(section, ITEM_BAD,
                    "%s scores best, but the comparison is in doubt: see the warnings of %s.", best,
                    bmod_join(arena, &doubtful, " and "));
    else if (rival)
        section_say(section, ITEM_GOOD, "%s scores best, but these data cannot tell it from %s.", best,
                    rival);
    else
        section_say(section, ITEM_GOOD, "%s predicts new data clearly best.", best);
    section_say(
        section, ITEM_TEXT,
        "The score (elpd) is the log probability of each point when predicted from the others, summed; "
        "higher is better. A difference is clear if it is above %g and above twice its standard error. The "
        "weights are those of the mixture of the fits that predicts best.",
        least_difference);
}

static void add_score(BmodTable *table, const char *heading, double value) {
    if (isnan(value))
        bmod_table_cell(table, heading, "NA");
    else
        bmod_table_cell(table, heading, "%s%.1f", value <= -0.05 ? "−" : "", fabs(value));
}

static void add_standings(Section *section, const Contest *contest) {
    Arena *arena = section->page->arena;
    int count = contest->fits.count;
    BmodTable *table = section_table(section, "Fit", NULL);
    const char **names = ARENA_ARRAY(arena, const char *, count);
    double *x = bmod_array_in(arena, count), *low = bmod_array_in(arena, count),
           *high = bmod_array_in(arena, count);
    for (int rank = 0; rank < count; rank++) {
        const LooStanding *standing = &contest->standings[with_rank(contest, rank)];
        const Fit *fit = contest->fits.items[standing - contest->standings];
        bmod_table_row(table, names[rank] = fit->name);
        add_score(table, "Difference", x[rank] = standing->difference.estimate);
        add_score(table, "Its SE", standing->difference.se);
        add_score(table, "elpd", fit->loo->total_elpd_loo.estimate);
        add_score(table, "Its SE", fit->loo->total_elpd_loo.se);
        add_score(table, "Effective parameters", fit->loo->total_p_loo.estimate);
        bmod_table_cell(table, "Weight", "%.2f", standing->weight);
        bmod_table_cell(table, "Unreliable points", "%s%s", fit->loo->n_unreliable ? CELL_FLAG : "",
                        grouped(arena, fit->loo->n_unreliable));
        low[rank] = x[rank] - 2 * standing->difference.se, high[rank] = x[rank] + 2 * standing->difference.se;
    }
    Panel *panel =
        figure_add_panel(section_figure(section, "comparison", "", "Predictive score"), NULL,
                         (Axis){.label = "elpd, less that of the best"},
                         (Axis){.categories = names, .n_categories = count, .row_height = FIT_ROW});
    PLOT(panel, MARK_X_RULES, 1, &(double){0}, .colour = COLOUR_GREY, .is_dashed = true);
    PLOT(panel, MARK_X_INTERVALS, count, x, .low = low, .high = high, .size = 2.2,
         .label = "± 2 standard errors");
}

static void add_scores(Section *section, Fit *const *fits, int count) {
    Arena *arena = section->page->arena;
    Contest contest = {0};
    LIST(Loo *) loos = {0};
    for (int f = 0; f < count; f++) {
        if (!fits[f]->loo) continue;
        LIST_PUSH(arena, contest.fits, fits[f]);
        LIST_PUSH(arena, loos, fits[f]->loo);
    }
    BmodError error;
    contest.standings = loos.count > 1 ? loo_compare(arena, loos.items, loos.count, &error) : NULL;
    if (contest.standings) {
        add_conclusion(section, &contest);
        add_standings(section, &contest);
    } else if (loos.count > 1) {
        section_say(section, ITEM_OMISSION, "The fits' scores are not compared: %s.", error.text);
    }
}

static const BmodEstimate *find(const Fit *fit, const char *shown) {
    for (int e = 0; e < fit->summary->estimates.count; e++)
        if (!strcmp(fit->summary->estimates.items[e].column->shown, shown))
            return &fit->summary->estimates.items[e];
    return NULL;
}

/* False unless another fit has it too. */
static bool add_shared(Section *section, Fit *const *fits, int count, const char *shown) {
    Arena *arena = section->page->arena;
    Estimates rows = {0};
    BmodWords names = {0};
    for (int f = 0; f < count; f++) {
        const BmodEstimate *estimate = find(fits[f], shown);
        if (!estimate) continue;
        LIST_PUSH(arena, rows, estimate);
        LIST_PUSH(arena, names, fits[f]->name);
    }
    if (rows.count < 2) return false;
    plot_intervals(section_figure(section, "comparison", shown, shown), shown, rows, names.items)
        ->y.row_height = FIT_ROW;
    return true;
}

void add_comparison(Section *section, Fit *const *fits, int count) {
    add_scores(section, fits, count);
    Estimates chosen = choose_drawn(fits[0], false, 4 * MOST_SHARED);
    for (int i = 0, n_shown = 0; i < chosen.count && n_shown + 1 < MOST_SHARED; i++)
        n_shown += add_shared(section, fits, count, chosen.items[i]->column->shown);
    for (int f = 0; f < count; f++)
        if (!fits[f]->loo)
            section_say(section, ITEM_OMISSION, "%s has no score: %s.", fits[f]->name, fits[f]->why_no_loo);
}
