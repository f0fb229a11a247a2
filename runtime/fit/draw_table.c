/* A plain CSV of draws, as R or pandas writes one: a `chain` column, a `draw` column and the variables. */
#include "runtime/data/inputs.h"
#include "runtime/fit/formats.h"
#include "runtime/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    double chain, draw;
    int64_t row;
} DrawPlace;

typedef struct {
    const Column *chain, *draw;
    LIST(const Column *) variables;
    BmodWords names;
} Layout;

static bool check_numbers(const Column *column, bool may_be_missing, BmodError *error) {
    if (column->fault) return bmod_fail(error, "%s", column->fault);
    for (int64_t i = 0; i < column->count; i++)
        if (cell_text(column->cells[i]) >= 0 || (!may_be_missing && isnan(column->cells[i])))
            return column_fail(column, i, error, "this is not a number");
    return true;
}

static bool find_layout(const Inputs *inputs, const char *path, Layout *layout, BmodError *error) {
    for (int i = 0; i < inputs->columns.count; i++) {
        const Column *column = inputs->columns.items[i];
        if (!column->table || !column->table->is_csv) continue;
        if (bmod_is_index_name(column->name, "chain")) {
            layout->chain = column;
        } else if (bmod_is_index_name(column->name, "draw") || !strcmp(column->name, ".iteration")) {
            layout->draw = column;
        } else {
            LIST_PUSH(inputs->arena, layout->variables, column);
            LIST_PUSH(inputs->arena, layout->names, column->name);
        }
    }
    if (!layout->chain || !layout->draw || !layout->variables.count) {
        bmod_fail(error,
                  "%s is not a fit, a Stan CSV file, or a table of draws with columns 'chain' and 'draw'",
                  path);
        return false;
    }
    bool ok = check_numbers(layout->chain, false, error) && check_numbers(layout->draw, false, error);
    for (int i = 0; ok && i < layout->variables.count; i++)
        ok = check_numbers(layout->variables.items[i], true, error);
    return ok;
}

static int compare_places(const void *left, const void *right) {
    const DrawPlace *a = left, *b = right;
    if (a->chain != b->chain) return a->chain < b->chain ? -1 : 1;
    return (a->draw > b->draw) - (a->draw < b->draw);
}

static bool add_chain(BmodDraws *draws, const Layout *layout, const DrawPlace *places, int64_t count,
                      double *row, BmodError *error) {
    int64_t id = fabs(places->chain) < 1e15 ? (int64_t)places->chain : 0;
    if (!bmod_draws_add_chain(draws, id, count, bmod_spill_directory(), error)) return false;
    for (int64_t i = 0; i < count; i++) {
        if (i && places[i].draw == places[i - 1].draw)
            return column_fail(layout->draw, places[i].row, error, "chain %g already has a draw %g",
                               places[i].chain, places[i].draw);
        for (int v = 0; v < layout->variables.count; v++)
            row[v] = layout->variables.items[v]->cells[places[i].row];
        bmod_draws_append(draws, &draws->chains.items[draws->chains.count - 1], row);
    }
    return true;
}

static bool add_chains(Arena *arena, BmodDraws *draws, const Layout *layout, BmodError *error) {
    int64_t n_rows = layout->chain->count;
    DrawPlace *places = ARENA_ARRAY(arena, DrawPlace, n_rows);
    for (int64_t i = 0; i < n_rows; i++)
        places[i] = (DrawPlace){layout->chain->cells[i], layout->draw->cells[i], i};
    qsort(places, (size_t)n_rows, sizeof *places, compare_places);
    double *row = bmod_array_in(arena, layout->variables.count);
    for (int64_t first = 0, end = 0; first < n_rows; first = end) {
        while (end < n_rows && places[end].chain == places[first].chain) end++;
        if (!add_chain(draws, layout, places + first, end - first, row, error)) return false;
    }
    return true;
}

bool bmod_read_draw_table(BmodDraws *draws, const char *path, BmodError *error) {
    Inputs inputs = {.arena = arena_new()};
    Layout layout = {0};
    bool ok = inputs_read(&inputs, path, error) && find_layout(&inputs, path, &layout, error) &&
              bmod_agree_on_columns(draws, &layout.names, false, path, error) &&
              add_chains(inputs.arena, draws, &layout, error);
    inputs_release(&inputs);
    arena_free(inputs.arena);
    return ok;
}
