#include "runtime/summary/estimates.h"

#include <math.h>
#include <string.h>

static bool is_named(const BmodColumn *column, const char *name) {
    return !strcmp(name, column->variable) || !strcmp(name, column->shown) || !strcmp(name, column->name);
}

static bool choose_columns(BmodSummary *summary, const BmodWords *names, BmodError *error) {
    const BmodDraws *draws = summary->draws;
    bool *used = ARENA_ARRAY(draws->arena, bool, names->count);
    for (int i = 0; i < draws->columns.count; i++) {
        const BmodColumn *column = &draws->columns.items[i];
        bool chosen = !names->count && !column->is_sampler;
        for (int n = 0; n < names->count; n++)
            if (is_named(column, names->items[n])) chosen = used[n] = true;
        if (chosen) LIST_PUSH(draws->arena, summary->estimates, ((BmodEstimate){.column = column}));
    }
    for (int n = 0; n < names->count; n++)
        if (!used[n]) return bmod_fail(error, "the draws have no variable '%s'", names->items[n]);
    return true;
}

static int64_t count_at_least(const BmodChainDraws *chain, int column, double threshold) {
    int64_t count = 0;
    for (int64_t i = 0; column >= 0 && i < chain->count; i++)
        count += *bmod_draw_at(chain, i, column) >= threshold;
    return count;
}

/* How far fresh momentum moves the energy, against how far the energy ranges (Betancourt 2016). */
static double e_bfmi(const BmodChainDraws *chain, int energy) {
    if (energy < 0) return NAN;
    double mean = 0, jumps = 0, spread = 0;
    for (int64_t i = 0; i < chain->count; i++) mean += *bmod_draw_at(chain, i, energy) / (double)chain->count;
    for (int64_t i = 0; i < chain->count; i++) {
        double now = *bmod_draw_at(chain, i, energy), before = *bmod_draw_at(chain, i ? i - 1 : 0, energy);
        jumps += (now - before) * (now - before);
        spread += (now - mean) * (now - mean);
    }
    return jumps / spread;
}

static bool never_moves(const BmodChainDraws *chain, int log_density, const BmodDraws *draws) {
    for (int column = 0; column < draws->columns.count; column++) {
        if (!draws->columns.items[column].is_free && column != log_density) continue;
        for (int64_t i = 1; i < chain->count; i++)
            if (*bmod_draw_at(chain, i, column) != *bmod_draw_at(chain, 0, column)) return false;
    }
    return true;
}

static void examine_chains(BmodSummary *summary) {
    const BmodDraws *draws = summary->draws;
    int divergent = bmod_draws_find(draws, "divergent__"), energy = bmod_draws_find(draws, "energy__");
    int depth = draws->max_depth ? bmod_draws_find(draws, "treedepth__") : -1;
    int log_density = bmod_draws_find(draws, "lp__");
    BmodChainHealth *total = &summary->total;
    summary->has_sampler_columns = divergent >= 0;
    total->e_bfmi = NAN;
    for (int c = 0; c < draws->chains.count; c++) {
        const BmodChainDraws *chain = &draws->chains.items[c];
        if (!chain->count) continue;
        BmodChainHealth health = {.id = chain->id,
                                  .n_draws = chain->count,
                                  .n_divergent = count_at_least(chain, divergent, 1),
                                  .n_at_max_depth = count_at_least(chain, depth, (double)draws->max_depth),
                                  .e_bfmi = e_bfmi(chain, energy),
                                  .is_stuck = divergent >= 0 && log_density >= 0 && chain->count > 1 &&
                                              never_moves(chain, log_density, draws)};
        LIST_PUSH(draws->arena, summary->chains, health);
        total->n_draws += health.n_draws;
        total->n_divergent += health.n_divergent;
        total->n_at_max_depth += health.n_at_max_depth;
        total->e_bfmi = fmin(total->e_bfmi, health.e_bfmi);
    }
}

/* Of chains with unequal lengths, compares those, and as much of them, as covers the most draws. */
static void choose_compared_draws(BmodSummary *summary) {
    for (int c = 0; c < summary->chains.count; c++) {
        int64_t length = summary->chains.items[c].n_draws, n_as_long = 0;
        if (length == summary->n_compared_draws) continue;
        for (int other = 0; other < summary->chains.count; other++)
            n_as_long += summary->chains.items[other].n_draws >= length;
        if (n_as_long * length <= summary->n_compared_chains * summary->n_compared_draws) continue;
        summary->n_compared_chains = n_as_long;
        summary->n_compared_draws = length;
    }
}

static bool check_size(int64_t n_draws, BmodError *error) {
    if (!n_draws) return bmod_fail(error, "there are no draws to summarise");
    return n_draws <= UINT32_MAX || bmod_fail(error, "cannot summarise more than %u draws", UINT32_MAX);
}

BmodSummary *bmod_summarise(const BmodDraws *draws, const BmodWords *names, int n_threads, BmodError *error) {
    BmodSummary *summary = ARENA_NEW(draws->arena, BmodSummary);
    summary->draws = draws;
    examine_chains(summary);
    if (!check_size(summary->total.n_draws, error) || !choose_columns(summary, names, error)) return NULL;
    choose_compared_draws(summary);
    bmod_compute_estimates(summary, n_threads);
    bmod_add_warnings(summary);
    return summary;
}
