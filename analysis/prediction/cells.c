#include "analysis/prediction/cells.h"

#include "runtime/data/cells.h"
#include "runtime/data/levels.h"

#include <stdlib.h>

Place axis_place(const GridAxis *axis, int64_t position) {
    return axis->levels ? (Place){axis->levels[position], NAN} : (Place){NULL, axis->values[position]};
}

typedef double Pair __attribute__((vector_size(16), aligned(8), may_alias));

/* Several sums at once, since each must wait for its last addition. Values that lie together are read in
 * pairs. */
double cell_average(const Cells *cells, int64_t cell, const double *values) {
    const int64_t first = cells->starts[cell], count = cells->starts[cell + 1] - first,
                  *at = cells->positions + first;
    const double *shares = cells->shares + first;
    Pair low = {0}, high = {0};
    int64_t i = 0;
    if (at[count - 1] - at[0] == count - 1) {
        for (const double *run = values + at[0]; i + 4 <= count; i += 4) {
            low += *(const Pair *)(shares + i) * *(const Pair *)(run + i);
            high += *(const Pair *)(shares + i + 2) * *(const Pair *)(run + i + 2);
        }
    }
    for (; i + 4 <= count; i += 4) {
        low += *(const Pair *)(shares + i) * (Pair){values[at[i]], values[at[i + 1]]};
        high += *(const Pair *)(shares + i + 2) * (Pair){values[at[i + 2]], values[at[i + 3]]};
    }
    double sum = (low[0] + low[1]) + (high[0] + high[1]);
    for (; i < count; i++) sum += shares[i] * values[at[i]];
    return sum;
}

static Cells cells_new(Arena *arena, int64_t most, int n_keys, int64_t n_rows, int64_t most_terms) {
    return (Cells){.n_keys = n_keys,
                   .places = ARENA_ARRAY(arena, Place, most * n_keys),
                   .n_rows = n_rows,
                   .starts = ARENA_ARRAY(arena, int64_t, most + 1),
                   .positions = ARENA_ARRAY(arena, int64_t, most_terms),
                   .shares = ARENA_ARRAY(arena, double, most_terms)};
}

Cells cells_of_grid(Arena *arena, const Grid *grid) {
    const int64_t count = axes_count_points(grid->axes), n_rows = count * grid->n_groups;
    Cells cells = cells_new(arena, count, grid->axes.count, n_rows, n_rows);
    for (; cells.count < count; cells.count++) {
        const int64_t point = cells.count;
        for (int a = 0; a < cells.n_keys; a++)
            cells.places[point * cells.n_keys + a] =
                axis_place(&grid->axes.items[a], axes_position(grid->axes, a, point));
        for (int64_t j = 0; j < grid->n_groups; j++) {
            cells.positions[point * grid->n_groups + j] = j * count + point;
            cells.shares[point * grid->n_groups + j] = 1 / (double)grid->n_groups;
        }
        cells.starts[point + 1] = (point + 1) * grid->n_groups;
    }
    return cells;
}

/* One of the cohort's rows. Its cell is a rank among the combinations of the columns seen so far. */
typedef struct {
    int64_t cell, place, row;
    double weight;
} Entrant;

static int compare_entrants(const void *one, const void *other) {
    const Entrant *a = one, *b = other;
    if (a->cell != b->cell) return a->cell < b->cell ? -1 : 1;
    return a->place != b->place ? (a->place < b->place ? -1 : 1) : (a->row > b->row) - (a->row < b->row);
}

/* Leaves the entrants in order, with cells numbered from 0. Returns how many there are. */
static int64_t rank_cells(Entrant *entrants, int64_t count) {
    qsort(entrants, (size_t)count, sizeof *entrants, compare_entrants);
    int64_t n_cells = 0;
    for (int64_t i = 0, last = -1; i < count; i++) {
        n_cells += entrants[i].cell != last;
        last = entrants[i].cell;
        entrants[i].cell = n_cells - 1;
    }
    return n_cells;
}

int64_t *cohort_positions(const Cohort *cohort, const Outcome *outcome) {
    int64_t *positions = ARENA_ARRAY(cohort->study->arena, int64_t, cohort->count);
    for (int64_t i = 0, next = 0; i < cohort->count; i++) {
        while (cohort->table && next < outcome->count &&
               outcome->rows[next] < table_ordinal(cohort->table, cohort_row(cohort, i)))
            next++;
        if (outcome->count == cohort->predicted.count)
            positions[i] = cohort->places ? cohort->places[i] : i;
        else
            positions[i] = next < outcome->count &&
                                   outcome->rows[next] == table_ordinal(cohort->table, cohort_row(cohort, i))
                               ? next++
                               : -1;
    }
    return positions;
}

static bool list_entrants(const Cohort *cohort, const int64_t *positions, const Column *weights,
                          Entrant *entrants, int64_t *count, BmodError *error) {
    for (int64_t i = 0; i < cohort->count; i++) {
        const int64_t row = cohort_row(cohort, i);
        const double weight = weights ? column_cell(weights, row) : 1;
        if (weight < 0 || isinf(weight))
            return column_fail(weights, row, error,
                               "a weight must be finite and not negative, but this is %g", weight);
        if (weight > 0 && positions[i] >= 0) entrants[(*count)++] = (Entrant){0, positions[i], row, weight};
    }
    return *count || (weights ? column_fail(weights, -1, error, "no row has a weight above 0")
                              : bmod_fail(error, "there are no rows to average over"));
}

static Place place_of(const Column *column, int64_t row) {
    const double cell = column_cell(column, row);
    return cell_text(cell) >= 0 ? (Place){column->texts.list.items[cell_text(cell)], NAN}
                                : (Place){NULL, cell};
}

/* Takes the entrants of the next cell, and returns the one after them. Those that were merged make one term.
 */
static const Entrant *add_cell(Cells *cells, const Entrant *first, const Entrant *end,
                               const Column *const *by) {
    for (int k = 0; k < cells->n_keys; k++)
        cells->places[cells->count * cells->n_keys + k] = place_of(by[k], first->row);
    double total = 0;
    const Entrant *after = first;
    for (; after < end && after->cell == first->cell; after++) total += after->weight;
    int64_t n_terms = cells->starts[cells->count];
    for (const Entrant *entrant = first; entrant < after; entrant++) {
        if (entrant == first || entrant->place != entrant[-1].place)
            cells->positions[n_terms++] = entrant->place;
        cells->shares[n_terms - 1] += entrant->weight / total;
    }
    cells->starts[++cells->count] = n_terms;
    return after;
}

bool cells_of_cohort(const Cohort *cohort, const Outcome *outcome, BmodWords by, const Column *weights,
                     Cells *cells, BmodError *error) {
    Arena *arena = cohort->study->arena;
    Entrant *entrants = ARENA_ARRAY(arena, Entrant, cohort->count);
    const Column **columns = ARENA_ARRAY(arena, const Column *, by.count);
    int64_t count = 0;
    if (!list_entrants(cohort, cohort_positions(cohort, outcome), weights, entrants, &count, error))
        return false;
    int64_t n_cells = by.count ? 0 : rank_cells(entrants, count);
    for (int k = 0; k < by.count; k++) {
        columns[k] = cohort_column(cohort, by.items[k], error);
        const TextSet *levels = columns[k] ? levels_of(arena, &columns[k], 1, error) : NULL;
        if (!levels) return false;
        for (Entrant *entrant = entrants; entrant < entrants + count; entrant++)
            entrant->cell =
                entrant->cell * levels->list.count + level_of_cell(levels, columns[k], entrant->row);
        n_cells = rank_cells(entrants, count);
    }
    *cells = cells_new(arena, n_cells, by.count, outcome->count, count);
    cells->n_averaged = count;
    for (const Entrant *next = entrants; next < entrants + count;)
        next = add_cell(cells, next, entrants + count, columns);
    return true;
}
