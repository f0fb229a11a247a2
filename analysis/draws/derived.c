#include "analysis/draws/derived.h"

#include "runtime/fit/formats.h"
#include "runtime/memory.h"

int64_t count_draws(const BmodDraws *draws) {
    int64_t count = 0;
    for (int c = 0; c < draws->chains.count; c++) count += draws->chains.items[c].count;
    return count;
}

void read_column(const BmodDraws *draws, int column, double *out) {
    for (int c = 0; c < draws->chains.count; c++)
        for (int64_t i = 0; i < draws->chains.items[c].count; i++)
            *out++ = *bmod_draw_at(&draws->chains.items[c], i, column);
}

double *column_values(Arena *arena, const BmodDraws *draws, int column) {
    double *values = bmod_array_in(arena, count_draws(draws));
    read_column(draws, column, values);
    return values;
}

int64_t *spaced_draws(Arena *arena, const BmodDraws *draws, int64_t count) {
    const double *weights = draws->weights;
    const int64_t n_draws = count_draws(draws);
    int64_t *chosen = ARENA_ARRAY(arena, int64_t, count), state = 0;
    double before = 0;
    for (int64_t i = 0; i < count; i++) {
        const double share = ((double)i + 0.5) / (double)count;
        while (weights && state + 1 < n_draws && before + weights[state] < share) before += weights[state++];
        chosen[i] = weights ? state : (int64_t)(share * (double)n_draws);
    }
    return chosen;
}

BmodDraws *derived_draws_new(const BmodDraws *like, BmodWords names, BmodError *error) {
    BmodDraws *draws = bmod_draws_new();
    draws->is_exact = like->is_exact;
    draws->weights = like->weights;
    for (int i = 0; i < names.count; i++) {
        bmod_draws_add_column(draws, names.items[i], false);
        draws->columns.items[i].is_sampler = false;
    }
    for (int c = 0; c < like->chains.count; c++) {
        const BmodChainDraws *chain = &like->chains.items[c];
        if (bmod_draws_add_chain(draws, chain->id, chain->count, bmod_spill_directory(), error)) continue;
        bmod_draws_free(draws);
        return NULL;
    }
    return draws;
}

BmodDraws *derived_draws_of(const BmodDraws *like, BmodWords names, const double *const *series,
                            BmodError *error) {
    BmodDraws *draws = derived_draws_new(like, names, error);
    int64_t draw = 0;
    for (int c = 0; draws && c < draws->chains.count; c++)
        for (BmodChainDraws *chain = &draws->chains.items[c]; chain->count < chain->capacity;
             chain->count++, draw++)
            for (int i = 0; i < names.count; i++) *bmod_draw_at(chain, chain->count, i) = series[i][draw];
    return draws;
}
