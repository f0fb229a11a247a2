#include "runtime/sampler/walker.h"

#include "runtime/sampler/bends.h"
#include "runtime/sampler/centring.h"
#include "runtime/sampler/whitening/whitening.h"
#include "runtime/simd.h"

#include <string.h>

static const BmodMapKind *const kinds[BMOD_MAP_COUNT] = {
    [BMOD_WHITENING] = &bmod_whitening, [BMOD_CENTRING] = &bmod_centring, [BMOD_BENDS] = &bmod_bends};

static void make_maps(BmodWalker *walker) {
    for (int m = 0; m < BMOD_MAP_COUNT; m++) {
        walker->maps[m] = kinds[m]->make(walker->arena, walker->evaluator);
        walker->maps[m]->kind = kinds[m];
    }
}

static void release_maps(BmodWalker *walker) {
    for (int m = 0; m < BMOD_MAP_COUNT; m++)
        if (kinds[m]->release) kinds[m]->release(walker->maps[m]);
}

BmodWalker *bmod_walker_new(const BmodInstance *instance, int64_t id, const atomic_bool *stop) {
    static const atomic_bool never = false;
    Arena *arena = arena_new();
    BmodWalker *walker = ARENA_NEW(arena, BmodWalker);
    *walker = (BmodWalker){.arena = arena,
                           .evaluator = bmod_evaluator_new(instance, id),
                           .dimension = instance->dimension,
                           .random = bmod_random_new(instance->seed, id, BMOD_STREAM_SAMPLER),
                           .stop = stop ? stop : &never,
                           .current = bmod_point_in(arena, instance->dimension),
                           .log_density = bmod_array_in(arena, 1)};
    make_maps(walker);
    return walker;
}

void bmod_walker_free(BmodWalker *walker) {
    release_maps(walker);
    bmod_evaluator_free(walker->evaluator);
    arena_free(walker->arena);
}

double bmod_cost_of_step(const BmodInstance *instance) {
    const double fixed = 40, for_each_parameter = 2, cycles_in_each = 3;
    return fixed + for_each_parameter * (double)instance->dimension +
           instance->gradient_cycles / cycles_in_each;
}

double bmod_cost_of_mapped_step(const BmodWalker *walker) {
    return bmod_cost_of_step(walker->evaluator->instance) + bmod_whitening_cost(walker->maps[BMOD_WHITENING]);
}

BmodPoint bmod_point_in(Arena *arena, int64_t dimension) {
    const int64_t stride = bmod_whole_lanes(dimension);
    return (BmodPoint){.position = bmod_array_in(arena, stride), .gradient = bmod_array_in(arena, stride)};
}

void bmod_copy_point(BmodPoint *to, const BmodPoint *from, int64_t dimension) {
    memcpy(to->position, from->position, (size_t)dimension * sizeof *to->position);
    memcpy(to->gradient, from->gradient, (size_t)dimension * sizeof *to->gradient);
    to->log_density = from->log_density;
}

BmodStatus bmod_evaluate(BmodWalker *walker, BmodPoint *point) {
    walker->n_gradients++;
    const BmodStatus status = bmod_evaluate_unchecked(walker, point);
    return bmod_unless_not_finite(walker->evaluator, status, point->gradient, point->log_density);
}

const double *bmod_model_position(BmodWalker *walker, const double *position, double *log_density) {
    for (int m = BMOD_MAP_COUNT - 1; m >= 0; m--) {
        BmodMap *map = walker->maps[m];
        if (!map->is_active) continue;
        position = map->kind->place(map, position);
        *log_density -= map->log_jacobian;
    }
    return position;
}

void bmod_enter_maps(BmodWalker *walker, double *position, double *gradient) {
    for (int m = 0; m < BMOD_MAP_COUNT; m++)
        if (walker->maps[m]->is_active) kinds[m]->apply(walker->maps[m], position, gradient);
}

void bmod_enter_position(BmodWalker *walker, BmodPoint *point) {
    memset(point->gradient, 0, (size_t)bmod_whole_lanes(walker->dimension) * sizeof *point->gradient);
    bmod_enter_maps(walker, point->position, point->gradient);
}

BmodStatus bmod_evaluate_at(BmodWalker *walker, const double *position, BmodPoint *point) {
    memmove(point->position, position, (size_t)walker->dimension * sizeof *position);
    bmod_enter_position(walker, point);
    return bmod_evaluate(walker, point);
}

void bmod_leave_maps(BmodWalker *walker, BmodPoint *point) {
    bmod_model_position(walker, point->position, &point->log_density);
    for (int m = BMOD_MAP_COUNT - 1; m >= 0; m--)
        if (walker->maps[m]->is_active) kinds[m]->undo(walker->maps[m], point->position, point->gradient);
}

static double current_log_jacobian(const BmodWalker *walker, BmodMap *map) {
    map->kind->place(map, walker->current.position);
    return map->log_jacobian;
}

static void take_off(BmodWalker *walker, BmodMap *map, const BmodHistory *history) {
    if (!map->is_active) return;
    walker->current.log_density -= current_log_jacobian(walker, map);
    for (const BmodPoint *draw = history->draws; draw < history->draws + history->count; draw++)
        map->kind->undo(map, draw->position, draw->gradient);
    map->is_active = false;
}

void bmod_learn_maps(BmodWalker *walker, const BmodHistory *history) {
    int first_due = 0;
    while (first_due < BMOD_MAP_COUNT && history->iteration < walker->maps[first_due]->next_lesson)
        first_due++;
    for (int m = BMOD_MAP_COUNT - 1; m >= first_due; m--) take_off(walker, walker->maps[m], history);
    for (int m = first_due; m < BMOD_MAP_COUNT; m++) {
        BmodMap *map = walker->maps[m];
        map->kind->learn(map, walker, history);
        map->next_lesson = history->iteration + (int64_t)(map->kind->rest * (double)history->iteration);
        if (map->is_active) walker->current.log_density += current_log_jacobian(walker, map);
    }
}

/* Twice, since a first lesson probes by the prior's scale, which may be far more than the data allow. */
void bmod_begin_maps(BmodWalker *walker) {
    for (int i = 0; i < 2; i++)
        bmod_learn_maps(walker, &(BmodHistory){.draws = &walker->current, .count = 1});
}

void bmod_guess_spreads(const BmodWalker *walker, double *spreads) {
    for (int m = 0; m < BMOD_MAP_COUNT; m++)
        if (kinds[m]->guess_spreads) kinds[m]->guess_spreads(walker->maps[m], spreads);
}

void bmod_forget_maps(BmodWalker *walker) {
    release_maps(walker);
    make_maps(walker);
}
