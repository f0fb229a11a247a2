/* The expected values on a grid, averaged over its groups in each draw. */
#include "analysis/prediction/effects.h"

#include "analysis/prediction/gaps.h"
#include "analysis/prediction/predictions.h"
#include "analysis/study/cache.h"
#include "analysis/study/groups.h"
#include "runtime/data/loader.h"

#include <math.h>

BmodWords study_predictors(Study *study) {
    const BmodWords lists[] = {data_predictors(study->arena, study->data),
                               data_level_predictors(study->arena, study->data)};
    BmodWords columns = {0};
    for (const BmodWords *list = lists; list < lists + COUNT_OF(lists); list++)
        for (int i = 0; i < list->count; i++)
            if (want_named(study->data, list->items[i])->found.items[0]->rank == 1 &&
                !bmod_has_word(&columns, list->items[i]))
                LIST_PUSH(study->arena, columns, list->items[i]);
    return columns;
}

int64_t study_count_levels(Study *study, const char *predictor) {
    const TextSet *levels = predictor_levels(study->data, predictor);
    return levels ? levels->list.count : 0;
}

typedef struct {
    const Question *question;
    const Grid *grid;
    double *curves; /* by outcome, point and draw */
} Curves;

static bool is_on_grid(const Outcome *outcome, const Grid *grid) {
    return outcome->count == grid->count * grid->n_groups;
}

static void average_groups(void *context, AskedDraw draw) {
    const Curves *it = context;
    const Grid *grid = it->grid;
    for (int o = 0; o < it->question->outcomes.count; o++) {
        const Outcome *outcome = &it->question->outcomes.items[o];
        for (int64_t i = 0; is_on_grid(outcome, grid) && i < grid->count; i++) {
            double sum = 0;
            for (int64_t j = 0; j < grid->n_groups; j++)
                sum += draw.answers[0][outcome->offset + j * grid->count + i];
            it->curves[(o * grid->count + i) * it->question->study->n_draws + draw.index] =
                sum / (double)grid->n_groups;
        }
    }
}

/* The relation that the point breaks in some group, or NULL. */
static const char *broken_at(const Outcome *outcome, const Grid *grid, int64_t point) {
    for (int64_t j = 0; outcome->broken && is_on_grid(outcome, grid) && j < grid->n_groups; j++)
        if (outcome->broken[j * grid->count + point]) return outcome->broken[j * grid->count + point];
    return NULL;
}

static Gaps gaps_along(Arena *arena, const Outcome *outcome, const Grid *grid) {
    Gaps gaps = {0};
    for (int64_t i = 0; i < grid->count; i++)
        if (broken_at(outcome, grid, i))
            gaps_add(arena, &gaps,
                     grid->levels ? text_shown(arena, grid->levels[i])
                                  : arena_printf(arena, "%.4g", grid->values[i]),
                     broken_at(outcome, grid, i));
    return gaps;
}

const Effect *study_effects(Study *study, const char *predictor, NewData settings, double mass, int *count,
                            BmodError *error) {
    Grid grid = {.predictor = arena_printf(study->arena, "%s", predictor)};
    settings.grid = &grid;
    const Question *question = question_new(study, ASK_MEANS, &settings, error);
    if (!question) return NULL;
    study_equalise(study, EQUALISED_DRAWS);
    const int64_t n_series = question->outcomes.count * grid.count;
    Curves curves = {question, &grid, bmod_array_in(study->arena, n_series * study->n_draws)};
    if (!questions_each_draw(&question, 1, average_groups, &curves, error)) return NULL;
    const Predictions *predictions = series_summarise(study, curves.curves, n_series, mass);
    Effect *effects = ARENA_ARRAY(study->arena, Effect, question->outcomes.count + 1);
    *count = 0;
    for (int o = 0; o < question->outcomes.count; o++) {
        const int64_t first = o * grid.count;
        const double *mean = predictions->mean + first;
        const Outcome *outcome = &question->outcomes.items[o];
        bool varies = false, is_defined = true;
        for (int64_t i = 0; i < grid.count; i++) {
            varies |= mean[i] != mean[0];
            is_defined &= !isnan(mean[i]) || broken_at(outcome, &grid, i);
        }
        const Gaps gaps = gaps_along(study->arena, outcome, &grid);
        const char *unidentified =
            gaps_sentence(study->arena, &gaps, arena_printf(study->arena, "%s =", grid.predictor), grid.held);
        if (gaps.places.count == grid.count) {
            bmod_fail(error, "%s", unidentified);
            return NULL;
        }
        if (varies && is_defined)
            effects[(*count)++] = (Effect){outcome->name,
                                           grid.predictor,
                                           grid.held,
                                           grid.count,
                                           grid.values,
                                           grid.levels,
                                           mean,
                                           predictions->lower + first,
                                           predictions->upper + first,
                                           unidentified};
    }
    return effects;
}
