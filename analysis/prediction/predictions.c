#include "analysis/prediction/predictions.h"

#include "analysis/study/cache.h"
#include "runtime/diagnostics/shape.h"
#include "runtime/diagnostics/sort.h"
#include "support/parallel.h"

#include <math.h>

typedef struct {
    Predictions *out;
    BmodSorter *sorters; /* for each worker */
    double mass;
    bool is_narrowest;
} Summariser;

static void summarise(void *context, int64_t index, double *series, int worker) {
    const Summariser *it = context;
    const Predictions *out = it->out;
    BmodSorter *sorter = &it->sorters[worker];
    const int64_t count = sorter->count;
    double sum = 0, squares = 0;
    bool has_nan = false;
    for (int64_t i = 0; i < count; i++) sum += series[i], has_nan |= isnan(series[i]);
    const double mean = out->mean[index] = sum / (double)count;
    for (int64_t i = 0; i < count; i++) squares += (series[i] - mean) * (series[i] - mean);
    out->sd[index] = sqrt(squares / (double)(count - 1));
    double ends[2] = {NAN, NAN};
    out->median[index] = NAN;
    if (!has_nan) {
        bmod_sort(sorter, series);
        const BmodSorted sorted = {.values = sorter->sorted, .count = count};
        out->median[index] = bmod_quantile(sorted, 0.5);
        ends[0] = bmod_quantile(sorted, 0.5 - it->mass / 2);
        ends[1] = bmod_quantile(sorted, 0.5 + it->mass / 2);
        if (it->is_narrowest) bmod_narrowest_interval(sorted, it->mass, ends);
    }
    out->lower[index] = ends[0];
    out->upper[index] = ends[1];
}

static Summariser summariser_new(Study *study, int64_t count, double mass, bool is_narrowest) {
    Arena *arena = study->arena;
    Summariser it = {ARENA_NEW(arena, Predictions), ARENA_ARRAY(arena, BmodSorter, bmod_core_count()), mass,
                     is_narrowest};
    double **const arrays[] = {&it.out->mean, &it.out->sd, &it.out->median, &it.out->lower, &it.out->upper};
    for (int i = 0; i < COUNT_OF(arrays); i++) *arrays[i] = ARENA_ARRAY(arena, double, count);
    for (int w = 0; w < bmod_core_count(); w++) it.sorters[w] = bmod_sorter_new(arena, study->n_draws);
    return it;
}

const Predictions *question_summarise(const Question *question, double mass, bool is_narrowest,
                                      BmodError *error) {
    study_equalise(question->study, EQUALISED_DRAWS);
    Summariser it = summariser_new(question->study, question->size, mass, is_narrowest);
    return question_each_series(question, summarise, &it, error) ? it.out : NULL;
}

typedef struct {
    Summariser summariser;
    double *const *series;
} SeriesList;

static void summarise_listed(void *shared, int64_t index, int worker) {
    SeriesList *list = shared;
    summarise(&list->summariser, index, list->series[index], worker);
}

const Predictions *series_summarise(Study *study, double *const *series, int64_t count, double mass,
                                    bool is_narrowest) {
    SeriesList list = {summariser_new(study, count, mass, is_narrowest), series};
    bmod_run_jobs(count, bmod_core_count(), summarise_listed, &list);
    return list.summariser.out;
}
