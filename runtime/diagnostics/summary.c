#include "runtime/diagnostics/estimates.h"
#include "support/suggest.h"

#include <math.h>
#include <string.h>

/* Without the quotes of b["a b"], and with no space after a comma. */
static const char *plainly(Arena *arena, const char *name) {
    char *plain = arena_strndup(arena, name, strlen(name)), *out = plain;
    for (const char *at = name; *at; at++)
        if (*at != '"' && !(*at == ' ' && at > name && at[-1] == ',')) *out++ = *at;
    *out = '\0';
    return plain;
}

static bool is_named(const BmodColumn *column, const char *name) {
    return !strcmp(name, column->variable) || !strcmp(name, column->shown) || !strcmp(name, column->name);
}

/* Whether a[2,1] is the column a.2.1 */
static bool is_at_position(const BmodColumn *column, const char *name) {
    const char *at = column->name;
    for (; *at && (*name == *at || (*at == '.' && (*name == '[' || *name == ','))); at++) name++;
    return !*at && !strcmp(name, "]");
}

static bool mark_columns(const BmodDraws *draws, bool matches(const BmodColumn *, const char *),
                         const char *name, bool *is_chosen) {
    bool is_found = false;
    for (int i = 0; i < draws->columns.count; i++)
        if (matches(&draws->columns.items[i], name)) is_chosen[i] = is_found = true;
    return is_found;
}

/* A level wins over a position. */
bool bmod_mark_named(const BmodDraws *draws, const char *name, bool *is_chosen, BmodError *error) {
    const char *plain = plainly(draws->arena, name);
    if (mark_columns(draws, is_named, name, is_chosen) || mark_columns(draws, is_named, plain, is_chosen) ||
        mark_columns(draws, is_at_position, plain, is_chosen))
        return true;
    Suggestion suggestion = {.typed = plain};
    for (int i = 0; i < draws->columns.count; i++)
        suggest_consider(&suggestion, strchr(name, '[') ? draws->columns.items[i].shown
                                                        : draws->columns.items[i].variable);
    return bmod_fail(error, "the draws have no variable '%s'%s", name,
                     suggestion.best ? arena_printf(draws->arena, "; did you mean '%s'?", suggestion.best)
                                     : "");
}

static BmodEstimate undefined_estimate(const BmodSummary *summary, const BmodColumn *column) {
    BmodEstimate estimate = {.column = column,
                             .quantiles = ARENA_ARRAY(summary->draws->arena, double, summary->levels.count),
                             .hdi = {NAN, NAN}};
    for (int s = 0; s < BMOD_N_STATISTICS; s++) estimate.of[s] = NAN;
    for (int i = 0; i < summary->levels.count; i++) estimate.quantiles[i] = NAN;
    return estimate;
}

static bool choose_columns(BmodSummary *summary, const BmodWords *names, BmodError *error) {
    const BmodDraws *draws = summary->draws;
    bool *is_chosen = ARENA_ARRAY(draws->arena, bool, draws->columns.count);
    for (int n = 0; n < names->count; n++)
        if (!bmod_mark_named(draws, names->items[n], is_chosen, error)) return false;
    for (int i = 0; i < draws->columns.count; i++)
        if (names->count ? is_chosen[i] : !draws->columns.items[i].is_sampler)
            LIST_PUSH(draws->arena, summary->estimates,
                      undefined_estimate(summary, &draws->columns.items[i]));
    return true;
}

/* Keeps them in order. */
static void add_level(Arena *arena, BmodNumbers *levels, double level) {
    for (int i = 0; i < levels->count; i++)
        if (fabs(levels->items[i] - level) <= 1e-12 * fmin(level, 1 - level)) return;
    LIST_PUSH(arena, *levels, level);
    for (int i = levels->count - 1; i > 0 && levels->items[i - 1] > level; i--) {
        levels->items[i] = levels->items[i - 1];
        levels->items[i - 1] = level;
    }
}

double bmod_requested_mass(const BmodSummaryRequest *request) {
    return request->mass > 0 ? request->mass : 0.95;
}

BmodNumbers bmod_requested_levels(Arena *arena, const BmodSummaryRequest *request) {
    BmodNumbers levels = {0};
    for (int i = 0; i < request->quantiles.count; i++) add_level(arena, &levels, request->quantiles.items[i]);
    if (!request->quantiles.count) add_level(arena, &levels, 0.5);
    if (!request->quantiles.count || request->mass > 0) {
        /* Rounded, so that a mass of 0.95 gives the very level that 0.025 does. */
        double outside = 1e15 - round(1e15 * bmod_requested_mass(request));
        add_level(arena, &levels, outside / 2e15);
        add_level(arena, &levels, (2e15 - outside) / 2e15);
    }
    return levels;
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

static void leave_out_hidden(BmodSummary *summary) {
    int count = 0;
    LIST_EACH (estimate, summary->estimates) {
        const BmodColumn *column = estimate->column;
        if (!column->is_hidden)
            summary->estimates.items[count++] = *estimate;
        else if (!bmod_has_word(&summary->hidden, column->variable))
            LIST_PUSH(summary->draws->arena, summary->hidden, column->variable);
    }
    summary->estimates.count = count;
}

BmodSummary *bmod_summarise_as(const BmodDraws *draws, const BmodSummaryRequest *request, int n_threads,
                               BmodError *error) {
    BmodSummary *summary = ARENA_NEW(draws->arena, BmodSummary);
    summary->draws = draws;
    summary->mass = bmod_requested_mass(request);
    summary->levels = bmod_requested_levels(draws->arena, request);
    summary->has_chosen_levels = request->quantiles.count;
    summary->has_chosen_mass = request->mass > 0;
    examine_chains(summary);
    if (!check_size(summary->total.n_draws, error) || !choose_columns(summary, &request->names, error))
        return NULL;
    choose_compared_draws(summary);
    if (draws->is_exact)
        bmod_compute_exact_estimates(summary);
    else
        bmod_compute_estimates(summary, n_threads);
    bmod_add_warnings(summary);
    if (!request->names.count && !request->shows_hidden) leave_out_hidden(summary);
    return summary;
}

BmodSummary *bmod_summarise(const BmodDraws *draws, const BmodWords *names, int n_threads, BmodError *error) {
    return bmod_summarise_as(draws, &(BmodSummaryRequest){.names = *names}, n_threads, error);
}
