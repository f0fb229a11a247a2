/* A series, and what the fit predicts of the times after it. */
#include "analysis/prediction/shapes.h"
#include "analysis/prediction/table.h"
#include "present/prediction/figure.h"
#include "present/report/fit.h"

#include <math.h>

/* A forecast goes a fifth as far as the data do, within these limits. */
enum { LEAST_STEPS = 3, MOST_STEPS = 50, SPANS_A_FORECAST = 5, MOST_PAST_POINTS = 500 };

static const char *times_after(Arena *arena, const Series *series) {
    const double n_steps =
        fmin(MOST_STEPS, fmax(LEAST_STEPS, (series->last - series->first) / SPANS_A_FORECAST));
    BmodWords times = {0};
    for (int step = 1; step <= n_steps; step++)
        LIST_PUSH(arena, times, arena_printf(arena, "%.0f", series->last + step));
    return arena_printf(arena, "%s=[%s]", series->time, bmod_join(arena, &times, ","));
}

static void add_figure(Section *section, const Reported *fit, const Series *series, RowRange rows) {
    Arena *arena = fit->arena;
    const char *name = rows.first->strand->categories->name;
    const int64_t count = rows.end - rows.first;
    double *time = bmod_array_in(arena, count), *median = bmod_array_in(arena, count),
           *low = bmod_array_in(arena, count), *high = bmod_array_in(arena, count);
    for (int64_t i = 0; i < count; i++) {
        time[i] = series->last + 1 + (double)i;
        median[i] = rows.first[i].fields[FIELD_MEDIAN];
        low[i] = rows.first[i].fields[FIELD_LOWER];
        high[i] = rows.first[i].fields[FIELD_UPPER];
    }
    Panel *panel =
        figure_add_panel(section_figure(section, "forecast", name, arena_printf(arena, "%s: forecast", name)),
                         NULL, (Axis){series->time, .is_whole = true}, (Axis){.label = name});
    const History past = series_history(fit->study, series, name, MOST_PAST_POINTS);
    PLOT(panel, MARK_POINTS, past.count, past.times, past.values, .colour = COLOUR_INK, .size = 3,
         .label = past.count ? "Observed" : NULL);
    PLOT(panel, MARK_LINE, count, time, median, .label = "Median");
    PLOT(panel, MARK_BAND, count, time, .low = low, .high = high, .label = "95% interval");
}

void add_forecast(Section *section, const Reported *fit) {
    Series series;
    if (!fit->study || fit_is_prior(fit) || !study_series(fit->study, &series)) return;
    if (series.other) {
        section_say(section, ITEM_OMISSION,
                    "Not shown: a forecast needs the future values of %s. Give them to 'bmod predict FIT "
                    "FILE --plot FIGURE.svg'.",
                    series.other);
        return;
    }
    const char *setting = times_after(fit->arena, &series);
    const BmodDataOptions future = {.settings = {&setting, 1}};
    Prediction prediction;
    BmodError error;
    if (!prediction_begin(&prediction, fit->study, &(PredictRequest){&future, .mass = 0.95, .seed = -1},
                          &error) ||
        !prediction_summarise(&prediction, &error)) {
        section_say(section, ITEM_OMISSION, "Not shown: %s.", error.text);
        return;
    }
    section_say(section, ITEM_TEXT,
                "What the model predicts after the last row. The interval is of single observations.");
    for (RowRange rows = outcome_rows(&prediction, prediction.rows.items); rows.first < rows.end;
         rows = outcome_rows(&prediction, rows.end))
        add_figure(section, fit, &series, rows);
}
