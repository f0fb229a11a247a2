/* Each outcome's expected value along each predictor, and along the pairs that interact. */
#include "analysis/prediction/shapes.h"
#include "present/prediction/figure.h"
#include "present/report/fit.h"

enum { MOST_PREDICTORS = 9, MOST_LEVELS = 30, MOST_INTERACTIONS = 6, MOST_COLOURED_LEVELS = COLOUR_INK };

static bool predict(const Reported *fit, PredictRequest request, Prediction *prediction, BmodError *error) {
    request.mass = 0.95;
    request.seed = -1;
    return prediction_begin(prediction, fit->study, &request, error) &&
           prediction_summarise(prediction, error);
}

static void add_figures(Section *section, const char *kind, const Prediction *prediction) {
    for (RowRange rows = outcome_rows(prediction, prediction->rows.items); rows.first < rows.end;
         rows = outcome_rows(prediction, rows.end)) {
        const char *title = prediction_title(prediction, rows);
        prediction_draw(section_figure(section, kind, title, title), prediction, rows);
    }
}

/* Returns why some or all of it is not shown, or NULL. */
static const char *add_along(Section *section, const Reported *fit, PredictRequest request) {
    const char *names = bmod_join(fit->arena, &request.along, " and ");
    Prediction prediction;
    BmodError error;
    if (!predict(fit, request, &prediction, &error))
        return arena_printf(fit->arena, "Not shown%s%s: %s.", *names ? " for " : "", names, error.text);
    add_figures(section, request.survival ? "survival" : "effect", &prediction);
    return prediction.unidentified ? arena_printf(fit->arena, "Left out, since %s.", prediction.unidentified)
                                   : NULL;
}

static void keep_omission(const Reported *fit, BmodWords *omissions, const char *omission) {
    if (omission) LIST_PUSH(fit->arena, *omissions, omission);
}

/* The text that introduces the figures goes if there are none. */
static void finish_section(Section *section, BmodWords omissions) {
    if (section->items.count == 1) section->items.count = 0;
    LIST_EACH (omission, omissions) section_say(section, ITEM_OMISSION, "%s", *omission);
}

/* A number goes across, and of two factors the one with more levels. */
static void add_interactions(Section *section, const Reported *fit, BmodWords *omissions) {
    const ColumnPairs pairs = study_interactions(fit->study);
    int n_shown = 0;
    LIST_EACH (pair, pairs) {
        const int64_t first = study_count_values(fit->study, pair->names[0]),
                      second = study_count_values(fit->study, pair->names[1]);
        const bool swaps = first && (!second || second > first);
        const char *names[] = {pair->names[swaps], pair->names[!swaps]};
        if ((swaps ? first : second) > MOST_COLOURED_LEVELS || first > MOST_LEVELS || second > MOST_LEVELS ||
            n_shown++ >= MOST_INTERACTIONS)
            keep_omission(fit, omissions,
                          arena_printf(fit->arena,
                                       "%s interacts with %s too: see `bmod predict --along %s,%s`.",
                                       names[0], names[1], names[0], names[1]));
        else
            keep_omission(fit, omissions, add_along(section, fit, (PredictRequest){.along = {names, 2}}));
    }
}

void add_effects(Section *section, const Reported *fit) {
    BmodWords predictors = fit->study ? study_predictors(fit->study) : (BmodWords){0}, omissions = {0};
    if (!predictors.count) {
        section_say(section, ITEM_OMISSION, "Not shown: %s.",
                    fit->study ? "effects need a model in the short form, with predictors"
                               : fit->why_no_study);
        return;
    }
    section_say(section, ITEM_TEXT,
                "The expected outcome as one predictor varies, or two that interact, and the others are "
                "held. The intervals are of that "
                "expectation, not of single observations.");
    for (int p = 0; p < predictors.count && p < MOST_PREDICTORS; p++) {
        const char **predictor = &predictors.items[p];
        const int64_t n_levels = study_count_levels(fit->study, *predictor);
        keep_omission(fit, &omissions,
                      n_levels > MOST_LEVELS
                          ? arena_printf(fit->arena, "Not shown for %s, which has %s.", *predictor,
                                         counted(fit->arena, n_levels, "level"))
                          : add_along(section, fit, (PredictRequest){.along = {predictor, 1}}));
    }
    if (section->items.count > 1) add_interactions(section, fit, &omissions);
    finish_section(section, omissions);
    if (predictors.count > MOST_PREDICTORS)
        section_say(section, ITEM_OMISSION, "This leaves out %s, from %s on.",
                    counted(fit->arena, predictors.count - MOST_PREDICTORS, "more predictor"),
                    predictors.items[MOST_PREDICTORS]);
}

void add_survival(Section *section, const Reported *fit) {
    if (!fit->study || !study_is_right_censored(fit->study)) return;
    section_say(section, ITEM_TEXT,
                "The probability of lasting beyond each time, at some values of one predictor while the "
                "others are held.");
    const BmodWords predictors = study_predictors(fit->study);
    BmodWords omissions = {0};
    for (int p = 0; p < predictors.count && p < MOST_PREDICTORS; p++)
        if (study_count_values(fit->study, predictors.items[p]) <= MOST_COLOURED_LEVELS)
            keep_omission(fit, &omissions,
                          add_along(section, fit,
                                    (PredictRequest){.survival = true, .along = {&predictors.items[p], 1}}));
    if (section->items.count == 1)
        keep_omission(fit, &omissions,
                      add_along(section, fit, (PredictRequest){.survival = true, .average = true}));
    finish_section(section, omissions);
}
