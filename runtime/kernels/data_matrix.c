#include "runtime/kernels/data_matrix.h"

#include "runtime/instance.h"
#include "runtime/simd.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Cycles for a product and its adjoint. */
static const double LOOP_VECTOR_CYCLES = 4.5, VECTOR_CYCLES = 3, STRIP_CYCLES = 4, PANEL_CYCLES = 10,
                    MOVED_ROW_CYCLES = 4, POSITION_CYCLES = 4, CALL_CYCLES = 300;

static double element(const BmodDataMatrix *m, const double *row, int64_t column) {
    return row[column * m->steps[BMOD_COLUMNS]];
}

/* The value of more than half of a column, by Boyer and Moore's vote; but 0 if there is none, or if it is so
 * much larger than another that taking it away and adding it back would cost that one digits. NaN if any is
 * not finite. */
static double commonest_in(const BmodDataMatrix *m, int64_t column) {
    enum { MOST_RATIO = 4 };
    double candidate = 0, least = INFINITY;
    int64_t lead = 0, count = 0;
    for (int64_t i = 0; i < m->n_rows; i++) {
        const double x = element(m, bmod_data_row(m, i), column);
        if (!isfinite(2 * x)) return NAN;
        if (lead == 0) candidate = x;
        lead += x == candidate ? 1 : -1;
        if (fabs(x) < least) least = fabs(x);
    }
    if (fabs(candidate) > MOST_RATIO * least) return 0;
    for (int64_t i = 0; i < m->n_rows; i++) count += element(m, bmod_data_row(m, i), column) == candidate;
    return 2 * count > m->n_rows ? candidate : 0;
}

static double rest_of(const BmodDataMatrix *m, const double *row, int64_t column) {
    return element(m, row, column) - m->commonest[column];
}

/* Some rows, in an order. */
typedef struct {
    int32_t *rows;
    int64_t count;
} Order;

static uint64_t hash_of(const BmodDataMatrix *m, const double *row) {
    uint64_t hash = 0;
    for (int64_t k = 0; k < m->n_columns; k++) {
        const BmodSlot x = {.real = element(m, row, k)};
        hash = (hash ^ (hash >> 29) ^ (uint64_t)x.integer) * 0x9E3779B97F4A7C15U;
    }
    return hash ^ (hash >> 40);
}

static bool are_equal(const BmodDataMatrix *m, const double *x, const double *y) {
    int64_t k = 0;
    while (k < m->n_columns && element(m, x, k) == element(m, y, k)) k++;
    return k == m->n_columns;
}

/* `first_like` receives, for each row, the first that equals it. */
static Order distinct_rows(Arena *arena, const BmodDataMatrix *m, int32_t *first_like) {
    const uint64_t n_places = 2 * (uint64_t)m->n_rows + 1;
    struct {
        uint32_t tag;
        int32_t row; /* from 1; 0 is a free place */
    } *table = arena_alloc(arena, n_places, sizeof *table);
    Order order = {ARENA_ARRAY(arena, int32_t, m->n_rows), 0};
    for (int32_t i = 0; i < m->n_rows; i++) {
        const double *row = bmod_data_row(m, i);
        const uint64_t hash = hash_of(m, row);
        const uint32_t tag = (uint32_t)(hash >> 32);
        uint64_t at = hash % n_places;
        while (table[at].row &&
               (table[at].tag != tag || !are_equal(m, row, bmod_data_row(m, table[at].row - 1))))
            at = (at + 1) % n_places;
        if (!table[at].row) {
            table[at].tag = tag;
            table[at].row = i + 1;
            order.rows[order.count++] = i;
        }
        first_like[i] = table[at].row - 1;
    }
    return order;
}

static int compare_zeros(const void *first, const void *second, void *matrix) {
    const BmodDataMatrix *m = matrix;
    const int32_t i = *(const int32_t *)first, j = *(const int32_t *)second;
    const double *x = bmod_data_row(m, i), *y = bmod_data_row(m, j);
    for (int64_t k = 0; k < m->n_columns; k++) {
        const int difference = (rest_of(m, x, k) == 0) - (rest_of(m, y, k) == 0);
        if (difference) return difference;
    }
    return (i > j) - (i < j);
}

static bool is_mostly_zero(const BmodDataMatrix *m, Order order) {
    int64_t n_zeros = 0;
    for (int64_t i = 0; i < order.count; i++) {
        const double *row = bmod_data_row(m, order.rows[i]);
        for (int64_t k = 0; k < m->n_columns; k++) n_zeros += rest_of(m, row, k) == 0;
    }
    return 2 * n_zeros > order.count * m->n_columns;
}

/* A way to cut the matrix into panels. */
typedef struct {
    Order order;
    bool moves_rows, is_wide;
    int n_vectors;
    int64_t n_panels, length, n_strips;
    double cycles;
} Layout;

/* Returns whether the strip is other than zero. */
static bool read_strip(const BmodDataMatrix *m, const Layout *layout, int64_t panel, int64_t position,
                       double *strip) {
    const int64_t breadth = (int64_t)layout->n_vectors * BMOD_LANES;
    bool has_value = false;
    for (int64_t lane = 0; lane < breadth; lane++) {
        const int64_t across = panel * breadth + lane;
        const int64_t i = layout->is_wide ? position : across, k = layout->is_wide ? across : position;
        strip[lane] = i < layout->order.count && k < m->n_columns
                          ? rest_of(m, bmod_data_row(m, layout->order.rows[i]), k)
                          : 0;
        has_value |= strip[lane] != 0;
    }
    return has_value;
}

/* Returns how many strips there are, and keeps them unless `panels` is NULL. */
static int64_t cut_panels(const BmodDataMatrix *m, const Layout *layout, const BmodPanels *panels) {
    const int64_t breadth = (int64_t)layout->n_vectors * BMOD_LANES;
    int64_t count = 0;
    for (int64_t panel = 0; panel < layout->n_panels; panel++) {
        for (int32_t position = 0; position < layout->length; position++) {
            double strip[BMOD_BROAD_VECTORS * BMOD_LANES];
            if (!read_strip(m, layout, panel, position, strip)) continue;
            if (panels) {
                panels->positions[count] = position;
                memcpy(panels->strips + count * breadth, strip, (size_t)breadth * sizeof *strip);
            }
            count++;
        }
        if (panels) panels->starts[panel + 1] = count;
    }
    return count;
}

/* The panels lie along the shorter side, so that the adjoint has few sums to keep. */
static Layout layout_of(const BmodDataMatrix *m, Order order, bool moves_rows, int n_vectors) {
    const bool is_wide = order.count < m->n_columns;
    const int64_t breadth = (int64_t)n_vectors * BMOD_LANES, across = is_wide ? m->n_columns : order.count;
    Layout layout = {order,
                     moves_rows,
                     is_wide,
                     n_vectors,
                     .n_panels = (across + breadth - 1) / breadth,
                     .length = is_wide ? order.count : m->n_columns};
    layout.n_strips = cut_panels(m, &layout, NULL);
    layout.cycles = CALL_CYCLES + (STRIP_CYCLES + VECTOR_CYCLES * n_vectors) * (double)layout.n_strips +
                    PANEL_CYCLES * (double)layout.n_panels + POSITION_CYCLES * (double)layout.length +
                    (moves_rows ? MOVED_ROW_CYCLES * (double)m->n_rows : 0);
    return layout;
}

static Layout quicker(Layout x, Layout y) { return y.cycles < x.cycles ? y : x; }

static Layout best_layout(Arena *arena, const BmodDataMatrix *m, int32_t *first_like) {
    const Order all = {ARENA_ARRAY(arena, int32_t, m->n_rows), m->n_rows},
                distinct = distinct_rows(arena, m, first_like);
    for (int32_t i = 0; i < all.count; i++) all.rows[i] = i;
    const bool is_sparse = is_mostly_zero(m, distinct), sorts = is_sparse && distinct.count >= m->n_columns;
    if (sorts)
        qsort_r(distinct.rows, (size_t)distinct.count, sizeof *distinct.rows, compare_zeros, (void *)m);
    Layout best = layout_of(m, all, false, BMOD_BROAD_VECTORS);
    if (is_sparse) best = quicker(best, layout_of(m, all, false, 1));
    if (!sorts && distinct.count == all.count) return best;
    return quicker(
        best, quicker(layout_of(m, distinct, true, BMOD_BROAD_VECTORS), layout_of(m, distinct, true, 1)));
}

static void adopt(Arena *arena, BmodDataMatrix *m, const Layout *layout, const int32_t *first_like) {
    const Order order = layout->order;
    m->is_rearranged = true;
    m->is_wide = layout->is_wide;
    m->n_kept = order.count;
    m->panels =
        (BmodPanels){layout->n_panels, layout->n_vectors, ARENA_ARRAY(arena, int64_t, layout->n_panels + 1),
                     ARENA_ARRAY(arena, int32_t, layout->n_strips),
                     bmod_array_in(arena, layout->n_strips * layout->n_vectors * BMOD_LANES)};
    cut_panels(m, layout, &m->panels);
    if (!layout->moves_rows) return;
    m->kept_as = ARENA_ARRAY(arena, int32_t, m->n_rows);
    for (int32_t i = 0; i < order.count; i++) m->kept_as[order.rows[i]] = i;
    for (int64_t i = 0; i < m->n_rows; i++) m->kept_as[i] = m->kept_as[first_like[i]];
}

int64_t bmod_rt_describe_matrix(BmodContext *context, BmodSlot *slot, const double *elements, int64_t n_outer,
                                int64_t outer_step, int64_t n_inner, int64_t inner_step, int64_t n_columns,
                                int64_t column_step, int64_t is_required) {
    Arena *kept = bmod_evaluator_of(context)->preparing->arena;
    BmodDataMatrix *m = slot->pointer = ARENA_NEW(kept, BmodDataMatrix);
    *m = (BmodDataMatrix){elements,
                          n_outer,
                          n_outer * n_inner,
                          n_columns,
                          .steps = {outer_step, inner_step, column_step},
                          .commonest = bmod_array_in(kept, n_columns)};
    if (m->n_rows == 0 || n_columns == 0) return false;
    for (int64_t k = 0; k < n_columns; k++) {
        m->commonest[k] = commonest_in(m, k);
        if (isnan(m->commonest[k])) return false;
    }
    Arena *arena = arena_new();
    int32_t *first_like = ARENA_ARRAY(arena, int32_t, m->n_rows);
    const Layout layout = best_layout(arena, m, first_like);
    const double in_loop =
        LOOP_VECTOR_CYCLES * (double)(bmod_whole_lanes(m->n_rows) * n_columns) / BMOD_LANES;
    const bool pays = is_required || bmod_suits_any_data(m->n_rows, n_columns) || layout.cycles < in_loop;
    if (pays) adopt(kept, m, &layout, first_like);
    arena_free(arena);
    return pays;
}
