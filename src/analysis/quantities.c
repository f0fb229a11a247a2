#include "analysis/quantities.h"

#include "runtime/summary/summary.h"

#include <string.h>

bool is_continuous_parameter(const BmodColumn *column, const json_t *manifest) {
    const json_t *variable = json_object_get(json_object_get(manifest, "variables"), column->variable);
    const char *role = json_string_value(json_object_get(variable, "role"));
    return role && !strcmp(role, "parameter") && !column->is_discrete;
}

bool choose_quantities(const BmodDraws *draws, const json_t *manifest, const BmodWords *names,
                       ColumnList *columns, BmodError *error) {
    bool *is_named = ARENA_ARRAY(draws->arena, bool, draws->columns.count);
    for (int n = 0; n < names->count; n++)
        if (!mark_quantity(draws, names->items[n], is_named, error)) return false;
    *columns = (ColumnList){0};
    for (int c = 0; c < draws->columns.count; c++) {
        const BmodColumn *column = &draws->columns.items[c];
        const bool is_single = !strcmp(column->name, column->variable);
        const bool is_usual = is_single || column->is_discrete || is_continuous_parameter(column, manifest);
        if (!column->is_sampler && (names->count ? is_named[c] : is_usual))
            LIST_PUSH(draws->arena, *columns, c);
    }
    return columns->count || bmod_fail(error, "there is no parameter to examine");
}

bool mark_quantity(const BmodDraws *draws, const char *name, bool *is_chosen, BmodError *error) {
    bool is_found = false;
    for (int c = 0; c < draws->columns.count; c++)
        if (!strcmp(name, draws->columns.items[c].variable) || !strcmp(name, draws->columns.items[c].shown))
            is_chosen[c] = is_found = true;
    return is_found || bmod_fail(error, "the draws have no variable '%s'", name);
}
