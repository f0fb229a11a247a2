/* Runs a derived program, and takes what it hands over through stdlib/questions.bmod. */
#include "analysis/study/cache.h"

#include "analysis/study/notes.h"
#include "runtime/data/loader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local Asker *running;

int64_t bmod_rt_is_laying_out_rng(BmodContext *context) {
    (void)context;
    return running->is_laying_out;
}

int64_t bmod_rt_first_wanted_rng(BmodContext *context, int64_t subject) {
    (void)context;
    return running->wanted ? running->wanted[subject].first : 1;
}

int64_t bmod_rt_last_wanted_rng(BmodContext *context, int64_t subject) {
    (void)context;
    return running->wanted ? running->wanted[subject].last : INT32_MAX;
}

int64_t bmod_rt_take_value_rng(BmodContext *context, int64_t subject, double key, double value) {
    (void)context;
    const Asker *asker = running;
    int64_t slot = (int64_t)key;
    if (subject >= 0) {
        const Elements *elements = &asker->question->elements[subject];
        const Element *element = slot >= 1 && slot <= elements->count ? &elements->items[slot - 1] : NULL;
        slot = element ? element->slot : -1;
        if (element && element->broken) value = NAN;
    }
    if (slot >= asker->first_slot && slot < asker->end_slot) asker->answer[slot - asker->first_slot] += value;
    return 0;
}

int64_t bmod_rt_is_given_rng(BmodContext *context, int64_t subject, double key) {
    (void)context;
    const Elements *elements = &running->question->elements[subject];
    return key <= elements->count && elements->items[(int64_t)key - 1].is_given;
}

double bmod_rt_asked_value_rng(BmodContext *context) {
    (void)context;
    return running->question->asked;
}

/* The program has read the element by then, so the key is in range. */
static Element *element_at(int64_t subject, double key) {
    const Question *question = running->question;
    Elements *elements = &question->elements[subject];
    while (elements->count < key) LIST_PUSH(question->study->arena, *elements, ((Element){.slot = -1}));
    return &elements->items[(int64_t)key - 1];
}

int64_t bmod_rt_take_element_rng(BmodContext *context, int64_t subject, double key, double observed,
                                 double weight) {
    (void)context;
    Element *element = element_at(subject, key);
    element->observed = observed;
    element->weight += weight;
    return 0;
}

int64_t bmod_rt_take_point_rng(BmodContext *context, int64_t subject, double key) {
    (void)context;
    element_at(subject, key)->is_point = true;
    return 0;
}

/* A fitted row that lacks its weight was left out, and a new one need not have any. */
int64_t bmod_rt_take_observation_rng(BmodContext *context, int64_t subject, double key, double above,
                                     double at_most, double weight) {
    (void)context;
    const Question *question = running->question;
    const Recorded observation = {above, at_most, isnan(weight) ? question->data->has_new_rows : weight};
    element_at(subject, key)->observation =
        arena_copy(question->study->arena, &observation, 1, sizeof observation);
    return 0;
}

int64_t bmod_rt_take_gap_rng(BmodContext *context, int64_t relation, int64_t key) {
    (void)context;
    const Derived *derived = running->question->derived;
    for (int s = 0; s < derived->subjects.count; s++)
        if (derived->subjects.items[s].variable->block == BLOCK_DATA)
            element_at(s, (double)key)->broken = derived->relations.items[relation];
    return 0;
}

Asker *asker_new(const Question *question) {
    const BmodInstance *instance = question->instance;
    /* Padded like an array, so that two threads' askers never share a cache line. */
    Asker *asker = (void *)bmod_array_new(sizeof *asker / sizeof(double));
    *asker = (Asker){.question = question,
                     .evaluator = bmod_evaluator_new(instance, 0),
                     .point = bmod_array_new(instance->dimension),
                     .values = bmod_array_new(instance->n_values),
                     .answer = bmod_array_new(question->size),
                     .end_slot = question->size};
    asker->evaluator->muted = true;
    return asker;
}

void asker_free(Asker *asker) {
    if (!asker) return;
    bmod_evaluator_free(asker->evaluator);
    conditioner_free(asker->conditioner);
    free(asker->point);
    free(asker->values);
    free(asker->answer);
    free(asker);
}

bool asker_run(Asker *asker, const double *parameters, uint64_t stream, BmodError *error) {
    const Question *question = asker->question;
    for (int64_t i = 0; i < question->instance->dimension; i++)
        asker->point[i] = parameters && question->sources[i] >= 0 ? parameters[question->sources[i]] : NAN;
    return question->is_conditional && !asker->is_laying_out ? asker_condition(asker, stream, error)
                                                             : asker_generate(asker, stream, error);
}

bool asker_generate(Asker *asker, uint64_t stream, BmodError *error) {
    const Question *question = asker->question;
    if (!question->is_whole)
        memset(asker->answer, 0, (size_t)(asker->end_slot - asker->first_slot) * sizeof *asker->answer);
    /* Chains are numbered from 1 up, so these streams are none of a run's. */
    asker->evaluator->random = bmod_random_new(question->seed, (int64_t)~stream, BMOD_STREAM_MODEL);
    running = asker;
    if (bmod_generate(asker->evaluator, asker->point, asker->values, error) != BMOD_OK) return false;
    LIST_EACH (run, question->saved_runs) {
        if (run->source < 0)
            asker->answer[run->slot] = NAN;
        else
            memcpy(asker->answer + run->slot, asker->values + run->source,
                   (size_t)run->count * sizeof *asker->answer);
    }
    return true;
}

static bool check_all_drawn(const Question *question, const double *values, BmodError *error) {
    for (int i = 0; i < question->derived->subjects.count; i++) {
        const Subject *subject = &question->derived->subjects.items[i];
        const Elements *elements = &question->elements[i];
        for (int k = 0; k < elements->count; k++)
            if (!elements->items[k].weight && (!values || isnan(values[elements->items[k].slot])))
                return refuse_improper(subject, error);
    }
    return true;
}

const double *ask(Asker *asker, const double *parameters, uint64_t stream, BmodError *error) {
    if (asker->question->kind == DERIVE_PRIOR_DRAW && !check_all_drawn(asker->question, parameters, error))
        return NULL;
    return asker_run(asker, parameters, stream, error) ? asker->answer : NULL;
}
