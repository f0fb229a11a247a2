/* Each outcome's expected value along each predictor. */
#include "analysis/prediction/effects.h"
#include "analysis/prediction/categories.h"
#include "present/report/fit.h"
#include "support/terminal.h"

enum { MOST_PREDICTORS = 9, MOST_LEVELS = 30, MOST_ACROSS = 5, CHARACTERS_ACROSS = 40 };

/* A number with only two values is drawn as a factor. */
static const char *const *levels_along(Arena *arena, const Effect *effect) {
    if (!effect->grid || effect->count > 2) return effect->levels;
    const char **levels = ARENA_ARRAY(arena, const char *, effect->count);
    for (int64_t i = 0; i < effect->count; i++) levels[i] = arena_printf(arena, "%g", effect->grid[i]);
    return levels;
}

static bool stand_side_by_side(const char *const *names, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (bmod_text_width(names[i]) * count > CHARACTERS_ACROSS) return false;
    return count <= MOST_ACROSS;
}

static void add_effect(Section *section, const Reported *fit, const Effect *effect) {
    Arena *arena = fit->arena;
    const char *const *names = levels_along(arena, effect);
    const Categories outcome = categories_of(fit->study, effect->outcome);
    const char *title = arena_printf(arena, "%s by %s", outcome.name, effect->predictor);
    Figure *figure = section_figure(section, "effect", title, title);
    if (*effect->held) figure->subtitle = arena_printf(arena, "At %s", effect->held);
    if (outcome.labels.count > 2)
        figure->subtitle = arena_printf(arena, "%s%s%s", categories_key(arena, &outcome),
                                        *effect->held ? "; at " : "", effect->held);
    const Axis expected = {.label = arena_printf(arena, "%s %s",
                                                 bmod_has_word(&fit->binary_outcomes, effect->outcome)
                                                     ? "Probability of"
                                                     : "Expected",
                                                 outcome.name)};
    if (!names) {
        Panel *panel = figure_add_panel(figure, NULL, (Axis){.label = effect->predictor}, expected);
        PLOT(panel, MARK_LINE, effect->count, effect->grid, effect->mean, .label = "Mean");
        PLOT(panel, MARK_BAND, effect->count, effect->grid, .low = effect->lower, .high = effect->upper,
             .label = "95% interval");
        return;
    }
    const Axis levels = {effect->predictor, .categories = names, .n_categories = (int)effect->count,
                         .row_height = effect->count <= MOST_ACROSS ? 28 : 0};
    const char *label = "Mean and 95% interval";
    if (stand_side_by_side(names, effect->count))
        PLOT(figure_add_panel(figure, NULL, levels, expected), MARK_Y_INTERVALS, effect->count,
             .y = effect->mean, .low = effect->lower, .high = effect->upper, .size = 2.5, .label = label);
    else
        PLOT(figure_add_panel(figure, NULL, expected, levels), MARK_X_INTERVALS, effect->count, effect->mean,
             .low = effect->lower, .high = effect->upper, .label = label);
}

/* Returns why some or all of it is not shown, or NULL. */
static const char *add_predictor(Section *section, const Reported *fit, const char *predictor) {
    int64_t n_levels = study_count_levels(fit->study, predictor);
    if (n_levels > MOST_LEVELS)
        return arena_printf(fit->arena, "Not shown for %s, which has %s.", predictor,
                            counted(fit->arena, n_levels, "level"));
    BmodError error;
    int count = 0;
    const Effect *effects = study_effects(fit->study, predictor, (NewData){0}, 0.95, &count, &error);
    if (!effects) return arena_printf(fit->arena, "Not shown for %s: %s.", predictor, error.text);
    for (int i = 0; i < count; i++) add_effect(section, fit, &effects[i]);
    if (count && effects->unidentified)
        return arena_printf(fit->arena, "Left out, since %s.", effects->unidentified);
    return count ? NULL
                 : arena_printf(fit->arena, "Not shown for %s: no outcome has a mean that varies with it.",
                                predictor);
}

void add_effects(Section *section, const Reported *fit) {
    BmodWords predictors = fit->study ? study_predictors(fit->study) : (BmodWords){0}, omissions = {0};
    if (!predictors.count) {
        section_say(section, ITEM_OMISSION, "Not shown: %s.",
                    fit->study ? "effects need a model in the short form, with predictors"
                               : fit->why_no_study);
        return;
    }
    section_say(
        section, ITEM_TEXT,
        "The expected outcome as one predictor varies and the others are held. The intervals are of that "
        "expectation, not of single observations.");
    for (int p = 0; p < predictors.count && p < MOST_PREDICTORS; p++) {
        const char *omission = add_predictor(section, fit, predictors.items[p]);
        if (omission) LIST_PUSH(fit->arena, omissions, omission);
    }
    if (section->items.count == 1) section->items.count = 0;
    for (int i = 0; i < omissions.count; i++) section_say(section, ITEM_OMISSION, "%s", omissions.items[i]);
    if (predictors.count > MOST_PREDICTORS)
        section_say(section, ITEM_OMISSION, "This leaves out %s, from %s on.",
                    counted(fit->arena, predictors.count - MOST_PREDICTORS, "more predictor"),
                    predictors.items[MOST_PREDICTORS]);
}
