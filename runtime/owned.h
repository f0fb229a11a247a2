/* runtime/owned.h: things that are freed with an arena. Each returns its argument, which may be NULL. */
#ifndef BMOD_RUNTIME_OWNED_H
#define BMOD_RUNTIME_OWNED_H

#include "runtime/fit/fit.h"
#include "runtime/instance.h"

Arena *bmod_own_arena(Arena *arena, Arena *owned);
BmodData *bmod_own_data(Arena *arena, BmodData *data);
BmodInstance *bmod_own_instance(Arena *arena, BmodInstance *instance);
BmodEvaluator *bmod_own_evaluator(Arena *arena, BmodEvaluator *evaluator);
BmodDraws *bmod_own_draws(Arena *arena, BmodDraws *draws);
BmodFit *bmod_own_fit(Arena *arena, BmodFit *fit);

#endif
