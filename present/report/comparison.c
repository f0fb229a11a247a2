/* Several fits side by side: how well each predicts, and the estimates that they share. */
#include "analysis/loo/remarks.h"
#include "analysis/loo/standings.h"
#include "present/report/fit.h"

#include <math.h>
#include <string.h>

enum { MOST_SHARED = 6, FIT_ROW = 26 };

typedef struct {
    LIST(const Reported *) fits; /* those that have a score */
    LIST(Loo *) loos;
    const LooStanding *standings;
} Contest;

static bool is_sound(const Contest *contest) {
    LIST_EACH (loo, contest->loos) {
        if (!loo_is_sound(*loo)) return false;
    }
    return true;
}

/* Of the best fit over the next. */
static const char *lead_text(Arena *arena, const Contest *contest) {
    const LooTotal gap = contest->standings[loo_with_rank(contest->standings, 1)].difference;
    const char *size = arena_printf(arena, "The lead in elpd is %.1f", fabs(gap.estimate));
    return gap.se > 0 ? arena_printf(arena, "%s ± %.1f (%.1f standard errors).", size, gap.se,
                                     fabs(gap.estimate) / gap.se)
                      : arena_printf(arena, "%s.", size);
}

static void add_conclusion(Section *section, const Contest *contest) {
    Arena *arena = section->page->arena;
    BmodWords doubted = {0};
    LIST_EACH (fit, contest->fits) {
        if ((*fit)->summary->warnings.count) LIST_PUSH(arena, doubted, (*fit)->name);
    }
    section_say(section, doubted.count || !is_sound(contest) ? ITEM_BAD : ITEM_GOOD, "%s %s",
                loo_verdict(arena, contest->loos.items, contest->standings), lead_text(arena, contest));
    if (doubted.count)
        section_say(section, ITEM_WARNING,
                    "The scores are in doubt until the warnings about %s are dealt with.",
                    bmod_join(arena, &doubted, " and "));
    LIST_EACH (loo, contest->loos) {
        LIST_EACH (warning, (*loo)->warnings) section_say(section, ITEM_WARNING, "%s", *warning);
    }
    section_say(
        section, ITEM_TEXT,
        "The score (elpd) is the log probability of each point when predicted from the others, summed; "
        "higher is better. The weights are those of the mixture of the fits that predicts best.");
    LIST_EACH (loo, contest->loos) {
        const BmodWords notes = loo_notes(*loo);
        LIST_EACH (note, notes) section_say(section, ITEM_TEXT, "%s", *note);
    }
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
        const LooStanding *standing = &contest->standings[loo_with_rank(contest->standings, rank)];
        const Reported *fit = contest->fits.items[standing - contest->standings];
        const Loo *loo = contest->loos.items[standing - contest->standings];
        bmod_table_row(table, names[rank] = fit->name);
        add_score(table, "Difference", x[rank] = standing->difference.estimate);
        add_score(table, "Its SE", standing->difference.se);
        add_score(table, "elpd", loo->total_elpd_loo.estimate);
        add_score(table, "Its SE", loo->total_elpd_loo.se);
        add_score(table, "Effective parameters", loo->total_p_loo.estimate);
        bmod_table_cell(table, "Weight", "%s",
                        is_sound(contest) ? arena_printf(arena, "%.2f", standing->weight) : "NA");
        bmod_table_cell(table, "Mended points", "%s",
                        grouped(arena, loo->is_exact ? 0 : loo->n_points - loo->n_scored[BY_WEIGHTS]));
        bmod_table_cell(table, "Unreliable points", "%s%s", loo->n_unreliable ? CELL_FLAG : "",
                        grouped(arena, loo->n_unreliable));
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

/* Scores anew those that must be rounded to be compared. */
static bool put_on_one_scale(Arena *arena, const Contest *contest, BmodError *error) {
    Study **studies = ARENA_ARRAY(arena, Study *, contest->fits.count);
    for (int f = 0; f < contest->fits.count; f++) studies[f] = contest->fits.items[f]->study;
    const Scale *scales = studies_scales(arena, studies, contest->fits.count, error);
    for (int f = 0; scales && f < contest->fits.count; f++)
        if (scales[f].roundings.count &&
            !(contest->loos.items[f] = study_loo_on(studies[f], scales[f], error)))
            return false;
    return scales;
}

/* As `compare` does, so that the two agree. */
static bool mend(const Contest *contest, BmodError *error) {
    LIST_EACH (loo, contest->loos) {
        if (!loo_mend(*loo, (Mending){USUAL_REFITS, NULL}, error)) return false;
    }
    return true;
}

static void add_scores(Section *section, Reported *const *fits, int count) {
    Arena *arena = section->page->arena;
    Contest contest = {0};
    for (int f = 0; f < count; f++) {
        if (!fits[f]->loo) continue;
        LIST_PUSH(arena, contest.fits, fits[f]);
        LIST_PUSH(arena, contest.loos, fits[f]->loo);
    }
    BmodError error;
    if (contest.loos.count < 2) return;
    if (put_on_one_scale(arena, &contest, &error) && mend(&contest, &error))
        contest.standings = loo_compare(arena, contest.loos.items, contest.loos.count, &error);
    if (contest.standings) {
        add_conclusion(section, &contest);
        add_standings(section, &contest);
    } else {
        section_say(section, ITEM_OMISSION, "The fits' scores are not compared: %s.", error.text);
    }
}

static const BmodEstimate *find(const Reported *fit, const char *shown) {
    for (int e = 0; e < fit->summary->estimates.count; e++)
        if (!strcmp(fit->summary->estimates.items[e].column->shown, shown))
            return &fit->summary->estimates.items[e];
    return NULL;
}

/* False unless another fit has it too. */
static bool add_shared(Section *section, Reported *const *fits, int count, const char *shown) {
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

void add_comparison(Section *section, Reported *const *fits, int count) {
    add_scores(section, fits, count);
    Estimates chosen = choose_drawn(fits[0], false, 4 * MOST_SHARED);
    for (int i = 0, n_shown = 0; i < chosen.count && n_shown + 1 < MOST_SHARED; i++)
        n_shown += add_shared(section, fits, count, chosen.items[i]->column->shown);
    for (int f = 0; f < count; f++)
        if (!fits[f]->loo)
            section_say(section, ITEM_OMISSION, "%s has no score: %s.", fits[f]->name, fits[f]->why_no_loo);
}
