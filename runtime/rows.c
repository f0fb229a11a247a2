#include "abi/rows.h"

#include "runtime/instance.h"
#include "runtime/simd.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS_PER_CHUNK = 32, MAX_KEY_VALUES = 1 << 22, ROWS_BETWEEN_FACTORISATIONS = 64 };

/* Weighted rows lose some of the savings that plain ones allow. */
static const double WEIGHTED_COST = 1.5;

typedef struct {
    double *values;
    int64_t count, capacity;
} Reals;

/* The distinct sequences of reals seen so far, numbered in order. */
typedef struct {
    Reals stored;                   /* each is its length, its number and its values */
    int64_t *slots, n_slots, count; /* a slot is 1 + a position in `stored`, or 0 */
} Distinct;

typedef struct {
    Reals rows;   /* of `width` fields each */
    Reals shifts; /* the first row's columns, which are held apart so that a large mean costs no precision */
    int64_t n_original;
} RowGroup;

struct BmodRowTable {
    double chunk_cost, row_cost, branch_cost;
    int64_t n_vectors, last_vector; /* of the original loop that hold any of the rows; the last, from 1 */
    Reals parts[BMOD_ROW_PARTS];    /* of the row being described */
    int64_t n_original, n_origins, n_columns, width;
    bool is_abandoned; /* the keys took too much room, so there is little to merge */
    Distinct group_keys, row_keys;
    RowGroup *groups;
    Reals places;  /* by row key: the start of its row in its group */
    Reals chunked; /* the result */
    int64_t per_chunk;
};

typedef struct BmodRowTable Table;

static Table *table_of(BmodContext *context, int64_t table) {
    return &bmod_evaluator_of(context)->row_tables[table];
}

static void append(Reals *list, const double *values, int64_t count) {
    if (list->count + count > list->capacity) {
        list->capacity = 2 * (list->count + count);
        list->values = bmod_resize(list->values, list->capacity, sizeof(double));
    }
    for (int64_t i = 0; i < count; i++) list->values[list->count++] = values[i];
}

static void append_one(Reals *list, double value) { append(list, &value, 1); }

static int64_t *find_slot(const Distinct *set, const double *values, int64_t length) {
    uint64_t hash = 0;
    for (int64_t i = 0; i < length; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        hash = (hash ^ bits ^ bits >> 32) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29;
    }
    for (;; hash++) {
        int64_t *slot = &set->slots[hash & (uint64_t)(set->n_slots - 1)];
        if (!*slot) return slot;
        const double *entry = set->stored.values + *slot - 1;
        if ((int64_t)entry[0] == length &&
            (!length || !memcmp(entry + 2, values, (size_t)length * sizeof *values)))
            return slot;
    }
}

/* A new sequence gets the next number. */
static int64_t number_of(Distinct *set, const Reals *key) {
    if (2 * set->count >= set->n_slots) {
        free(set->slots);
        set->n_slots = set->n_slots ? 4 * set->n_slots : 64;
        set->slots = (int64_t *)bmod_array_new(set->n_slots);
        for (int64_t at = 0; at < set->stored.count; at += 2 + (int64_t)set->stored.values[at])
            *find_slot(set, set->stored.values + at + 2, (int64_t)set->stored.values[at]) = at + 1;
    }
    int64_t *slot = find_slot(set, key->values, key->count);
    if (!*slot) {
        *slot = set->stored.count + 1;
        append(&set->stored, (double[]){(double)key->count, (double)set->count}, 2);
        set->count++;
        append(&set->stored, key->values, key->count);
    }
    return (int64_t)set->stored.values[*slot];
}

/* Householder reflections, in place, on rows that are `stride` apart. The first `done` rows are triangular
 * already, so below the diagonal only the later ones are not zero. */
BMOD_VECTORISED static void triangularise(double *matrix, int64_t n_rows, int64_t n_columns, int64_t stride,
                                          int64_t done, double *sums) {
    for (int64_t j = 0; j < n_columns; j++) {
        double *pivot = matrix + j * stride, scale = 0, norm = 0;
        int64_t first = j < done ? done : j + 1;
        for (int64_t i = first; i < n_rows; i++) scale += fabs(matrix[i * stride + j]);
        if (scale == 0) continue;
        scale += fabs(pivot[j]);
        for (int64_t i = first; i < n_rows; i++)
            norm += (matrix[i * stride + j] / scale) * (matrix[i * stride + j] / scale);
        double diagonal = -copysign(scale * sqrt(norm + (pivot[j] / scale) * (pivot[j] / scale)), pivot[j]);
        /* The reflection is I - tau v v', with v = (1, column / head). */
        double head = pivot[j] - diagonal, tau = -head / diagonal;
        for (int64_t k = j + 1; k < n_columns; k++) sums[k] = pivot[k];
        for (int64_t i = first; i < n_rows; i++) {
            double *row = matrix + i * stride, v = row[j] / head;
            row[j] = v;
            for (int64_t k = j + 1; k < n_columns; k++) sums[k] += v * row[k];
        }
        for (int64_t k = j + 1; k < n_columns; k++) {
            sums[k] *= tau;
            pivot[k] -= sums[k];
        }
        for (int64_t i = first; i < n_rows; i++) {
            double *row = matrix + i * stride, v = row[j];
            for (int64_t k = j + 1; k < n_columns; k++) row[k] -= v * sums[k];
            row[j] = 0;
        }
        pivot[j] = diagonal;
    }
}

static void factorise(Table *t, RowGroup *group) {
    int64_t n_rows = group->rows.count / t->width;
    if (n_rows <= t->n_columns) return;
    double *sums = bmod_array_new(t->n_columns);
    int64_t done = group->n_original > n_rows ? t->n_columns : 0;
    triangularise(group->rows.values + 1 + t->n_origins, n_rows, t->n_columns, t->width, done, sums);
    group->rows.count = t->n_columns * t->width;
    free(sums);
}

int64_t bmod_rt_rows_begin(BmodContext *context, double chunk_cost, double row_cost, double branch_cost) {
    BmodEvaluator *evaluator = bmod_evaluator_of(context);
    evaluator->row_tables = bmod_resize(evaluator->row_tables, evaluator->n_row_tables + 1, sizeof(Table));
    evaluator->row_tables[evaluator->n_row_tables] = (Table){.chunk_cost = chunk_cost,
                                                             .row_cost = row_cost,
                                                             .branch_cost = branch_cost,
                                                             .width = 1,
                                                             .per_chunk = 1};
    return evaluator->n_row_tables++;
}

void bmod_rt_rows_add(BmodContext *context, int64_t table, int64_t part, double value) {
    append_one(&table_of(context, table)->parts[part], value);
}

static void file_row(Table *t) {
    int64_t n_groups = t->group_keys.count, number = number_of(&t->group_keys, &t->parts[BMOD_ROW_GROUP]);
    if (number == n_groups) {
        const bool must_grow = (n_groups & (n_groups - 1)) == 0; /* at 0 and at each power of two */
        if (must_grow) t->groups = bmod_resize(t->groups, 2 * n_groups + 1, sizeof(RowGroup));
        t->groups[number] = (RowGroup){0};
    }
    RowGroup *group = &t->groups[number];
    group->n_original++;
    if (!t->n_columns) {
        append_one(&t->parts[BMOD_ROW_KEY], (double)number);
        int64_t known = number_of(&t->row_keys, &t->parts[BMOD_ROW_KEY]);
        if (known < t->places.count) {
            group->rows.values[(int64_t)t->places.values[known]]++;
            return;
        }
        append_one(&t->places, (double)group->rows.count);
        t->is_abandoned = t->row_keys.stored.count > MAX_KEY_VALUES;
    }
    append_one(&group->rows, 1);
    append(&group->rows, t->parts[BMOD_ROW_ORIGIN].values, t->n_origins);
    double *columns = t->parts[BMOD_ROW_COLUMN].values;
    if (group->n_original == 1) append(&group->shifts, columns, t->n_columns);
    for (int64_t k = 1; k < t->n_columns; k++) columns[k] -= group->shifts.values[k];
    append(&group->rows, columns, t->n_columns);
    if (t->n_columns && group->rows.count == (t->n_columns + ROWS_BETWEEN_FACTORISATIONS) * t->width)
        factorise(t, group);
}

void bmod_rt_rows_next(BmodContext *context, int64_t table) {
    Table *t = table_of(context, table);
    t->n_origins = t->parts[BMOD_ROW_ORIGIN].count;
    t->n_columns = t->parts[BMOD_ROW_COLUMN].count;
    t->width = 1 + t->n_origins + t->n_columns;
    t->n_original++;
    int64_t vector = 1 + (int64_t)t->parts[BMOD_ROW_ORIGIN].values[0] / BMOD_LANES;
    if (vector != t->last_vector) t->n_vectors++;
    t->last_vector = vector;
    if (!t->is_abandoned) file_row(t);
    for (int part = 0; part < BMOD_ROW_PARTS; part++) t->parts[part].count = 0;
}

static int64_t chunks_in(const Table *t, const RowGroup *group, int64_t per_chunk) {
    return (group->rows.count / t->width + per_chunk - 1) / per_chunk;
}

static double cost_with(const Table *t, int64_t per_chunk) {
    int64_t n_chunks = 0;
    for (int64_t g = 0; g < t->group_keys.count; g++) n_chunks += chunks_in(t, &t->groups[g], per_chunk);
    return (double)bmod_whole_lanes(n_chunks) *
           (t->chunk_cost + (double)per_chunk * t->row_cost * WEIGHTED_COST);
}

/* A chunk is filled up with copies of its group's first row that count for nothing. */
static void cut_into_chunks(Table *t, const RowGroup *group) {
    int64_t n_rows = group->rows.count / t->width, n_chunks = chunks_in(t, group, t->per_chunk);
    for (int64_t r = 0; r < n_chunks * t->per_chunk; r++) {
        append(&t->chunked, group->rows.values + (r < n_rows ? r : 0) * t->width, t->width);
        double *row = t->chunked.values + t->chunked.count - t->width;
        if (t->n_columns)
            row[0] = (double)group->n_original / (double)n_chunks;
        else if (r >= n_rows)
            row[0] = 0;
        double *columns = row + 1 + t->n_origins;
        for (int64_t k = t->n_columns - 1; k >= 0; k--)
            columns[k] = r >= n_rows ? 0 : columns[k] + (k ? columns[0] * group->shifts.values[k] : 0);
    }
}

static void release_groups(Table *t) {
    for (int64_t g = 0; g < t->group_keys.count; g++) {
        free(t->groups[g].rows.values);
        free(t->groups[g].shifts.values);
    }
    for (int part = 0; part < BMOD_ROW_PARTS; part++) free(t->parts[part].values);
    void *owned[] = {t->groups,           t->places.values,          t->group_keys.stored.values,
                     t->group_keys.slots, t->row_keys.stored.values, t->row_keys.slots};
    for (int i = 0; i < COUNT_OF(owned); i++) free(owned[i]);
    *t = (Table){.chunked = t->chunked, .width = t->width, .per_chunk = t->per_chunk};
}

double bmod_rt_rows_end(BmodContext *context, int64_t table) {
    Table *t = table_of(context, table);
    for (int64_t g = 0; g < t->group_keys.count && t->n_columns; g++) factorise(t, &t->groups[g]);
    double least = cost_with(t, 1);
    for (int64_t per_chunk = 2; per_chunk <= MAX_ROWS_PER_CHUNK && t->chunk_cost > 0; per_chunk++) {
        double cost = cost_with(t, per_chunk);
        if (cost < least) {
            least = cost;
            t->per_chunk = per_chunk;
        }
    }
    for (int64_t g = 0; g < t->group_keys.count && !t->is_abandoned; g++) cut_into_chunks(t, &t->groups[g]);
    /* Where rows stay as they are, a branch runs in all lanes if it does in one. */
    double idle = fmax(0, (double)(BMOD_LANES * t->n_vectors - t->n_original)) * t->branch_cost;
    double saving =
        t->is_abandoned ? -INFINITY : (double)t->n_original * (t->chunk_cost + t->row_cost) + idle - least;
    release_groups(t);
    return saving;
}

int64_t bmod_rt_rows_chunks(BmodContext *context, int64_t table) {
    const Table *t = table_of(context, table);
    return t->chunked.count / (t->width * t->per_chunk);
}

int64_t bmod_rt_rows_per_chunk(BmodContext *context, int64_t table) {
    return table_of(context, table)->per_chunk;
}

double bmod_rt_rows_get(BmodContext *context, int64_t table, int64_t chunk, int64_t row, int64_t field) {
    const Table *t = table_of(context, table);
    return t->chunked.values[(chunk * t->per_chunk + row) * t->width + field];
}

void bmod_rows_release(BmodContext *context) {
    BmodEvaluator *evaluator = bmod_evaluator_of(context);
    for (int64_t i = 0; i < evaluator->n_row_tables; i++) {
        release_groups(&evaluator->row_tables[i]);
        free(evaluator->row_tables[i].chunked.values);
    }
    free(evaluator->row_tables);
    evaluator->row_tables = NULL;
    evaluator->n_row_tables = 0;
}
