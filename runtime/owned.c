#include "runtime/owned.h"

static void release_arena(void *arena) { arena_free(arena); }
static void release_data(void *data) { bmod_data_free(data); }
static void release_instance(void *instance) { bmod_instance_free(instance); }
static void release_evaluator(void *evaluator) { bmod_evaluator_free(evaluator); }
static void release_draws(void *draws) { bmod_draws_free(draws); }
static void release_fit(void *fit) { bmod_fit_free(fit); }

Arena *bmod_own_arena(Arena *arena, Arena *owned) { return arena_defer(arena, release_arena, owned); }

BmodData *bmod_own_data(Arena *arena, BmodData *data) { return arena_defer(arena, release_data, data); }

BmodInstance *bmod_own_instance(Arena *arena, BmodInstance *instance) {
    return arena_defer(arena, release_instance, instance);
}

BmodEvaluator *bmod_own_evaluator(Arena *arena, BmodEvaluator *evaluator) {
    return arena_defer(arena, release_evaluator, evaluator);
}

BmodDraws *bmod_own_draws(Arena *arena, BmodDraws *draws) { return arena_defer(arena, release_draws, draws); }

BmodFit *bmod_own_fit(Arena *arena, BmodFit *fit) { return arena_defer(arena, release_fit, fit); }
