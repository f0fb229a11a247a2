#include "analysis/draws/quantities.h"

#include "runtime/diagnostics/summary.h"

#include <string.h>

const json_t *manifest_entry(const json_t *manifest, const char *variable, const char *key) {
    return json_object_get(json_object_get(json_object_get(manifest, "variables"), variable), key);
}

bool is_listed_parameter(const BmodColumn *column, const json_t *manifest) {
    const char *role = json_string_value(manifest_entry(manifest, column->variable, "role"));
    return role && !strcmp(role, "parameter");
}

bool is_continuous_parameter(const BmodColumn *column, const json_t *manifest) {
    return !column->is_discrete && is_listed_parameter(column, manifest);
}

/* Draws that have no rows yet show no value to be constant. */
static bool is_constant(const BmodDraws *draws, int column) {
    const BmodChainDraws *first = draws->chains.items;
    for (const BmodChainDraws *chain = first; chain < first + draws->chains.count && first->count; chain++)
        for (int64_t i = 0; i < chain->count; i++)
            if (*bmod_draw_at(chain, i, column) != *bmod_draw_at(first, 0, column)) return false;
    return draws->chains.count && first->count;
}

bool choose_quantities(const BmodDraws *draws, const json_t *manifest, const BmodWords *names,
                       ColumnList *columns, BmodError *error) {
    bool *is_named = ARENA_ARRAY(draws->arena, bool, draws->columns.count);
    for (int n = 0; n < names->count; n++)
        if (!bmod_mark_named(draws, names->items[n], is_named, error)) return false;
    *columns = (ColumnList){0};
    for (int c = 0; c < draws->columns.count; c++) {
        const BmodColumn *column = &draws->columns.items[c];
        const bool is_single = !strcmp(column->name, column->variable) && !is_constant(draws, c);
        const bool is_usual = is_single || column->is_discrete || is_continuous_parameter(column, manifest);
        if (!column->is_sampler && (names->count ? is_named[c] : is_usual && !column->is_hidden))
            LIST_PUSH(draws->arena, *columns, c);
    }
    return columns->count || bmod_fail(error, "there is no parameter to examine");
}
