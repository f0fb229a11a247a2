/* The functions of tiles.h for vectors of WIDTH reals, which tiles.c includes once for each width. A vector
 * at the edge of a matrix runs on into the next column or the padding, where it writes back what it read. */

#define Vector NAMED(Vector)
#define Mask NAMED(Mask)
typedef double Vector __attribute__((vector_size(WIDTH * sizeof(double)), aligned(8), may_alias));
typedef int64_t Mask __attribute__((vector_size(WIDTH * sizeof(int64_t))));

#define VECTOR(address) (*(Vector *)(address))

/* `chosen` in the lanes from `first` to just before `end`, and `other` in the rest. */
TARGET BMOD_INLINE Vector NAMED(within)(int64_t first, int64_t end, Vector chosen, Vector other) {
    static const int64_t numbers[] __attribute__((aligned(64))) = {0, 1, 2, 3, 4, 5, 6, 7};
    const Mask lanes = *(const Mask *)numbers, mask = (lanes >= first) & (lanes < end);
    return (Vector)(((Mask)chosen & mask) | ((Mask)other & ~mask));
}

/* Interleaving the first half of the vectors with the second, once for each bit of a lane's number, exchanges
 * the numbers of vector and lane. */
TARGET BMOD_INLINE void NAMED(transpose_square)(double *to, ptrdiff_t to_lead, const double *from,
                                                ptrdiff_t from_lead) {
    Vector x[WIDTH], y[WIDTH];
    UNROLLED for (int i = 0; i < WIDTH; i++) x[i] = VECTOR(from + i * from_lead);
    UNROLLED for (int bit = 1; bit < WIDTH; bit *= 2) {
        UNROLLED for (int i = 0; i < WIDTH; i += 2) {
            y[i] = __builtin_shufflevector(x[i / 2], x[(i + WIDTH) / 2], LOW_HALVES);
            y[i + 1] = __builtin_shufflevector(x[i / 2], x[(i + WIDTH) / 2], HIGH_HALVES);
        }
        UNROLLED for (int i = 0; i < WIDTH; i++) x[i] = y[i];
    }
    UNROLLED for (int i = 0; i < WIDTH; i++) VECTOR(to + i * to_lead) = x[i];
}

/* The last square of a row or column moves back to overlap the one before. */
TARGET static void NAMED(transpose)(Dense to, Dense from) {
    if (to.rows < WIDTH || to.cols < WIDTH) {
        for (ptrdiff_t j = 0; j < to.cols; j++)
            for (ptrdiff_t i = 0; i < to.rows; i++)
                to.elements[j * to.lead + i] = from.elements[i * from.lead + j];
        return;
    }
    for (int top = 0; top < to.rows; top += WIDTH) {
        const ptrdiff_t i = top + WIDTH <= to.rows ? top : to.rows - WIDTH;
        for (int left = 0; left < to.cols; left += WIDTH) {
            const ptrdiff_t j = left + WIDTH <= to.cols ? left : to.cols - WIDTH;
            NAMED(transpose_square)
            (to.elements + j * to.lead + i, to.lead, from.elements + i * from.lead + j, from.lead);
        }
    }
}

/* The columns from `left` on of a product that is at most one tile tall, and whose `a` is not transposed. */
TARGET BMOD_INLINE void NAMED(multiply_tile)(const Multiplication *p, int left, int n_vectors,
                                             int n_columns) {
    const ptrdiff_t down = dense_row_step(p->b), across = dense_column_step(p->b), lead = p->a.lead;
    const double *a = p->a.elements, *b = p->b.elements + left * across;
    Vector sums[TILE_COLUMNS][TILE_VECTORS] = {0};
    for (int k = p->a.cols; k > 0; k--, a += lead, b += down) {
        UNROLLED for (ptrdiff_t j = 0; j < n_columns; j++) {
            UNROLLED for (ptrdiff_t v = 0; v < n_vectors; v++) sums[j][v] +=
                VECTOR(a + v * WIDTH) * b[j * across];
        }
    }
    const Multiplication q = *p; /* which no store can change */
    const bool is_whole = q.c.rows == n_vectors * WIDTH && left + n_columns - 1 + q.least_lag <= 0 &&
                          left + q.most_lag >= q.c.rows - 1;
    double *column = q.c.elements + (ptrdiff_t)left * q.c.lead;
    UNROLLED for (int j = 0; j < n_columns; j++, column += q.c.lead) {
        const int first = left + j + q.least_lag, past = left + j + q.most_lag + 1;
        const int end = past < q.c.rows ? past : q.c.rows;
        UNROLLED for (ptrdiff_t v = 0; v < n_vectors; v++) {
            const Vector old = VECTOR(column + v * WIDTH);
            const Vector made = q.adds ? old + q.factor * sums[j][v] : q.factor * sums[j][v];
            VECTOR(column + v * WIDTH) =
                is_whole ? made : NAMED(within)(first - v * WIDTH, end - v * WIDTH, made, old);
        }
    }
}

TARGET BMOD_INLINE void NAMED(multiply_tiles)(const Multiplication *p, int n_vectors) {
    const int past = p->c.rows - p->least_lag, end = past < p->c.cols ? past : p->c.cols;
    int left = p->most_lag < 0 ? -p->most_lag : 0;
    for (; left + TILE_COLUMNS <= end; left += TILE_COLUMNS)
        NAMED(multiply_tile)(p, left, n_vectors, TILE_COLUMNS);
    for (; left + 2 <= end; left += 2) NAMED(multiply_tile)(p, left, n_vectors, 2);
    if (left < end) NAMED(multiply_tile)(p, left, n_vectors, 1);
}

/* A panel that is transposed, or that many tiles will read, is first copied to consecutive vectors. */
TARGET static void NAMED(multiply_panel)(Multiplication *p) {
    enum { HEIGHT = TILE_VECTORS * WIDTH, MOST_UNCOPIED_TILES = 3 };
    Vector copy[PANEL_DEPTH][TILE_VECTORS] __attribute__((aligned(64)));
    const Dense a = p->a, panel = {(double *)copy, a.rows, a.cols, HEIGHT, false};
    const int n_vectors = (a.rows + WIDTH - 1) / WIDTH;
    if (a.is_transposed) {
        for (int k = 0; k < a.cols && a.rows % WIDTH; k++) copy[k][n_vectors - 1] = (Vector){0};
        NAMED(transpose)(panel, transposed(a));
        p->a = panel;
    } else if (p->c.cols > MOST_UNCOPIED_TILES * TILE_COLUMNS && a.lead > HEIGHT) {
        for (ptrdiff_t k = 0; k < a.cols; k++)
            for (ptrdiff_t v = 0; v < n_vectors; v++)
                copy[k][v] = VECTOR(a.elements + k * a.lead + v * WIDTH);
        p->a = panel;
    }
    if (n_vectors == 1) NAMED(multiply_tiles)(p, 1);
    if (n_vectors == 2) NAMED(multiply_tiles)(p, 2);
    if (n_vectors == 3) NAMED(multiply_tiles)(p, 3);
}

/* For one column, transposing `a` would cost more than the product. */
TARGET static void NAMED(multiply_by_dots)(const Multiplication *p) {
    const int depth = p->a.cols;
    const double *b = p->b.elements;
    for (int i = p->least_lag > 0 ? p->least_lag : 0; i < p->c.rows && i <= p->most_lag; i++) {
        const double *a = dense_at(p->a, i, 0);
        Vector sums = {0};
        int k = 0;
        for (; k + WIDTH <= depth; k += WIDTH) sums += VECTOR(a + k) * VECTOR(b + k);
        sums += NAMED(within)(0, depth - k, VECTOR(a + k) * VECTOR(b + k), (Vector){0});
        double sum = 0;
        UNROLLED for (int lane = 0; lane < WIDTH; lane++) sum += sums[lane];
        p->c.elements[i] = p->factor * sum + (p->adds ? p->c.elements[i] : 0);
    }
}

TARGET static void NAMED(multiply)(const Multiplication *p) {
    enum { HEIGHT = TILE_VECTORS * WIDTH };
    if (p->c.cols == 1 && p->a.is_transposed && dense_row_step(p->b) == 1) {
        NAMED(multiply_by_dots)(p);
        return;
    }
    const int depth = p->a.cols, n_panels = depth ? (depth + PANEL_DEPTH - 1) / PANEL_DEPTH : 1;
    for (int n = 0, first = 0; n < n_panels; n++) {
        const int end = n + 1 == n_panels ? depth : first + (depth - first) / (n_panels - n);
        for (int top = 0; top < p->c.rows; top += HEIGHT) {
            const int bottom = top + HEIGHT < p->c.rows ? top + HEIGHT : p->c.rows;
            Multiplication part = {.c = dense_rows(p->c, top, bottom),
                                   .a = dense_block(p->a, top, first, bottom - top, end - first),
                                   .b = dense_rows(p->b, first, end),
                                   .factor = p->factor,
                                   .adds = p->adds || n > 0,
                                   .least_lag = p->least_lag - top,
                                   .most_lag = p->most_lag - top};
            NAMED(multiply_panel)(&part);
        }
        first = end;
    }
}

/* All is read before any is written, since the last vector of one x[i] may reach into the next. */
TARGET BMOD_INLINE void NAMED(substitute_in_vector)(const Substitution *s, int order, double *x,
                                                    ptrdiff_t step, int count) {
    Vector solved[TILE_ORDER] = {0};
    UNROLLED for (int i = 0; i < TILE_ORDER; i++) {
        if (i >= order) break;
        Vector rest = VECTOR(x + i * step);
        UNROLLED for (int k = 0; k < i; k++) rest -= s->weights[i][k] * solved[k];
        solved[i] = rest * s->weights[i][i];
    }
    UNROLLED for (int i = 0; i < TILE_ORDER; i++) {
        if (i >= order) break;
        VECTOR(x + i * step) =
            count >= WIDTH ? solved[i] : NAMED(within)(0, count, solved[i], VECTOR(x + i * step));
    }
}

TARGET static void NAMED(substitute)(const Substitution *s, double *x, ptrdiff_t step, int count) {
    for (; count >= WIDTH && s->order == TILE_ORDER; x += WIDTH, count -= WIDTH)
        NAMED(substitute_in_vector)(s, TILE_ORDER, x, step, WIDTH);
    for (; count > 0; x += WIDTH, count -= WIDTH) NAMED(substitute_in_vector)(s, s->order, x, step, count);
}

static const Tiles NAMED(tiles) = {NAMED(multiply), NAMED(transpose), NAMED(substitute)};

#undef Vector
#undef Mask
#undef VECTOR
#undef NAMED
#undef TARGET
#undef WIDTH
#undef TILE_COLUMNS
#undef LOW_HALVES
#undef HIGH_HALVES
