/* How points depend on parameters. It is found by trying values, so that it holds however a program indexes
 * them. */
#include "analysis/study/held_out.h"

#include "analysis/draws/arrays.h"
#include "analysis/study/cache.h"
#include "analysis/study/new_data.h"
#include "sema/questions/powers.h"

#include <stdlib.h>

/* The draws at which a question is tried. One could hide a dependence, as on a mixture's weak component. */
enum { N_TRIALS = 3 };

static double *parameters_for(const Study *study, int trial) {
    double *parameters = bmod_array_in(study->arena, study->cache->n_parameters);
    study_parameters(study, (study->n_draws - 1) * trial / N_TRIALS, parameters);
    return parameters;
}

/* NULL on failure. */
static const double *answer_in_trial(const Question *question, int trial) {
    BmodError ignored;
    Asker *asker = asker_new(question);
    const double *answer = ask(asker, parameters_for(question->study, trial), 0, &ignored);
    double *copy = answer ? bmod_array_in(question->study->arena, question->size) : NULL;
    if (copy) memcpy(copy, answer, (size_t)question->size * sizeof *copy);
    asker_free(asker);
    return copy;
}

static bool are_close(double one, double other) { return fabs(one - other) <= 1e-8 * (1 + fabs(one)); }

Study *study_of_outcomes(Study *study, BmodWords *unscored) {
    Arena *arena = study->arena;
    bool fills_gaps = false;
    LIST_EACH (frame, study->model->schema->frames) fills_gaps |= frame->lacks != NULL;
    if (!fills_gaps || study->model->has_discrete) return study;
    Study *twin = arena_copy(arena, study, 1, sizeof *study);
    twin->cache = ARENA_NEW(arena, StudyCache);
    twin->model = model_afresh(arena, study->source, SUM_ALL);
    *twin->cache = (StudyCache){.models[SUM_ALL] = twin->model, .n_parameters = -1};
    *unscored = model_drop_predictors(arena, twin->model);
    return unscored->count ? twin : study;
}

const Question *points_from_terms(const Question *points) {
    if (!points_are_written_out(points->derived)) return points;
    Arena *arena = points->study->arena;
    Study *twin = arena_copy(arena, points->study, 1, sizeof *twin);
    twin->cache = arena_copy(arena, twin->cache, 1, sizeof *twin->cache);
    twin->model = twin->cache->models[SUM_ALL] = arena_copy(arena, twin->model, 1, sizeof *twin->model);
    twin->model->blocks[BLOCK_GENERATED_QUANTITIES] = (StmtList){0};
    BmodError ignored;
    const Question *terms = question_new(twin, ASK_POINTWISE, NULL, &ignored);
    bool agree = terms && terms->size == points->size;
    for (int trial = 0; agree && trial < N_TRIALS; trial++) {
        const double *own = answer_in_trial(points, trial), *found = answer_in_trial(terms, trial);
        agree = own && found;
        for (int64_t i = 0; agree && i < points->size; i++) agree = are_close(own[i], found[i]);
    }
    return agree ? terms : points;
}

bool points_add_up(const Question *points) {
    if (!points_are_written_out(points->derived)) return true;
    BmodError ignored;
    const Question *totals = question_new(points->study, ASK_TOTALS, NULL, &ignored);
    double constant = NAN;
    for (int trial = 0; totals && trial < N_TRIALS; trial++) {
        const double *own = answer_in_trial(points, trial), *total = answer_in_trial(totals, trial);
        if (!own || !total) return false;
        if (!trial) constant = array_sum(own, points->size) - total[1];
        if (!are_close(array_sum(own, points->size), total[1] + constant)) return false;
    }
    return totals;
}

typedef struct {
    Asker *asker;
    const Parameter *parameter;
    int64_t n_levels;
    const double *base, *other; /* two draws */
    const double *at_base;      /* the points there */
    double *mixed;
    /* For each point, the bits that are 1 in some level on which it depends, and those that are 0 in some. */
    int64_t *bits[2];
} Probe;

/* Moves the levels that have that value of a bit to the other draw, and notes the points that follow. */
static bool probe_bit(const Probe *probe, int64_t bit, int value) {
    const Question *points = probe->asker->question;
    const Parameter *parameter = probe->parameter;
    memcpy(probe->mixed, probe->base, (size_t)points->study->cache->n_parameters * sizeof *probe->mixed);
    for (int64_t e = 0; e < parameter->count; e++)
        if (((e % probe->n_levels & bit) != 0) == value)
            probe->mixed[parameter->offset + e] = probe->other[parameter->offset + e];
    BmodError ignored;
    const double *answer = ask(probe->asker, probe->mixed, 0, &ignored);
    for (int64_t i = 0; answer && i < points->size; i++)
        if (answer[i] != probe->at_base[i]) probe->bits[value][i] |= bit;
    return answer;
}

static bool find_levels(const Question *points, const Parameter *parameter, Ownership *ownership) {
    const Study *study = points->study;
    const int64_t n_levels = new_data_is_short(points->data) ? parameter->sizes[0] : parameter->count;
    int64_t *levels = ARENA_ARRAY(study->arena, int64_t, points->size);
    int64_t *n_members = ARENA_ARRAY(study->arena, int64_t, n_levels);
    Probe probe = {asker_new(points), parameter, n_levels,
                   .mixed = bmod_array_in(study->arena, study->cache->n_parameters),
                   .bits = {ARENA_ARRAY(study->arena, int64_t, points->size), levels}};
    bool is_owned = n_levels > 1;
    for (int trial = 0; is_owned && trial < N_TRIALS; trial++) {
        probe.base = parameters_for(study, trial);
        probe.other = parameters_for(study, trial + 1);
        is_owned = (probe.at_base = answer_in_trial(points, trial)) != NULL;
        for (int64_t bit = 1; is_owned && bit < n_levels; bit *= 2)
            is_owned = probe_bit(&probe, bit, 0) && probe_bit(&probe, bit, 1);
    }
    asker_free(probe.asker);
    for (int64_t i = 0; is_owned && i < points->size; i++) {
        is_owned = !(probe.bits[0][i] & levels[i]) && levels[i] < n_levels;
        if (!probe.bits[0][i] && !levels[i]) levels[i] = -1;
        if (is_owned && levels[i] >= 0) n_members[levels[i]]++;
    }
    *ownership = (Ownership){parameter->name, n_levels, levels, n_members};
    return is_owned;
}

static int by_falling_levels(const void *one, const void *other) {
    const Ownership *a = one, *b = other;
    return a->n_levels != b->n_levels ? (a->n_levels < b->n_levels) - (a->n_levels > b->n_levels)
                                      : strcmp(a->parameter, b->parameter);
}

Ownerships points_ownerships(const Question *points) {
    Study *study = points->study;
    Ownerships all = {0};
    if (points->is_conditional || points_are_written_out(points->derived)) return all;
    TypedModel *whole = model_afresh(study->arena, study->source, SUM_ROWS);
    const BmodWords names = model_leaf_parameters(study->arena, whole, points->derived);
    LIST_EACH (name, names) {
        Ownership ownership;
        if (find_levels(points, study_parameter(study, *name), &ownership))
            LIST_PUSH(study->arena, all, ownership);
    }
    if (all.count) qsort(all.items, (size_t)all.count, sizeof *all.items, by_falling_levels);
    return all;
}
