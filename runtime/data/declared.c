/* Declared data. Arrays are loaded first, since they supply the sizes and level counts that are not given. */
#include "runtime/data/cells.h"
#include "runtime/data/levels.h"
#include "runtime/data/loader.h"

#include <inttypes.h>

typedef struct {
    const SchemaDeclared *entry;
    const Want *want;
    const Column *column; /* NULL if the data lack it */
    int rank;
    const char *count;     /* J, for the codes `int<lower=1, upper=J>` */
    const TextSet *levels; /* if they were text */
} Declared;

typedef struct {
    BmodData *data;
    BmodError *error;
    LIST(Declared) all;
} Declarations;

/* NULL unless that size is a plain name. */
static const char *size_name(const SchemaDeclared *entry, int dimension) {
    return dimension < entry->sizes.count ? entry->sizes.items[dimension].name : NULL;
}

static bool starts_at_one(const SchemaDeclared *entry) { return entry->bounds.lower.number == 1; }

static bool is_size(const BmodData *data, const char *name) {
    LIST_EACH (entry, data->schema->declared) {
        if (starts_at_one(entry) && bmod_same_word(name, entry->bounds.upper.name)) return true;
        for (int i = 0; i < entry->sizes.count; i++)
            if (bmod_same_word(name, size_name(entry, i))) return true;
    }
    return false;
}

void declared_want(BmodData *data) {
    LIST_EACH (entry, data->schema->declared) {
        Want *want = want_add(data, entry->name, READ_NUMBERS);
        want->is_matrix = entry->sizes.count == 2;
        want->is_exact = is_size(data, want->name); /* a column n is not the row count N */
    }
}

static bool is_csv(const Column *column) { return column && column->table && column->table->is_csv; }

/* In JSON a NaN is a value like any other, as it is to Stan. */
static bool drops_rows(const SchemaDeclared *entry, const Column *column) {
    return is_csv(column) || (column->table && entry->is_by_row);
}

void declared_list_required(const BmodData *data, Columns *required) {
    LIST_EACH (entry, data->schema->declared) {
        const Want *want = want_named(data, entry->name);
        for (int i = 0; i < want->found.count; i++)
            if (drops_rows(entry, want->found.items[i]))
                LIST_PUSH(data->arena, *required, want->found.items[i]);
    }
}

static void define(Declarations *d, DataVariable variable) {
    LIST_PUSH(d->data->arena, d->data->variables, variable);
    LIST_PUSH(d->data->arena, d->data->saved, variable);
}

/* Negative if it is unknown or no size at all. */
static int64_t known_size(const Declarations *d, const char *name) {
    const DataVariable *variable = name ? variable_named(d->data, name) : NULL;
    if (!variable || variable_count(variable) != 1) return -1;
    const double value = column_cell(variable->column, rows_at(variable->rows, 0));
    return value >= 0 && value <= INT32_MAX ? (int64_t)value : -1;
}

static bool is_inferable(const Declarations *d, const char *name) {
    for (int i = 0; i < d->all.count; i++) {
        const Declared *size = &d->all.items[i];
        if (bmod_same_word(name, size->want->name)) return !size->column && !variable_named(d->data, name);
    }
    return false;
}

static void infer(Declarations *d, const char *name, int64_t size) {
    if (is_inferable(d, name)) define(d, variable_of_size(d->data->arena, name, size));
}

/* The table of another array of the same length, to choose between columns of one name. */
static const Table *sibling_table(const Declarations *d, const Declared *declared) {
    for (int i = 0; i < d->all.count; i++) {
        const Declared *other = &d->all.items[i];
        if (other->want->found.count == 1 &&
            bmod_same_word(size_name(other->entry, 0), size_name(declared->entry, 0)))
            return other->want->found.items[0]->table;
    }
    return NULL;
}

static bool is_coded(const Declared *declared) {
    const bool has_lower = declared->entry->bounds.lower.kind != EXTENT_ABSENT;
    if (!declared->entry->is_int || !declared->rank || !column_is_words(declared->column)) return false;
    return starts_at_one(declared->entry) || (!has_lower && !column_is_yes_no(declared->column));
}

static bool choose_column(Declarations *d, Declared *declared) {
    if (!declared->want->found.count) return true;
    declared->column = want_column(declared->want, sibling_table(d, declared), d->error);
    if (!declared->column) return false;
    if (is_coded(declared)) return true;
    const char *advice = arena_printf(
        d->data->arena, "Text is coded by level only in an array of int<lower=1, upper=J>, which '%s' is not",
        declared->want->name);
    declared->column = column_as_numbers(d->data->arena, declared->column, advice, d->error);
    return declared->column;
}

static bool load_scalar(Declarations *d, const Declared *declared) {
    DataVariable variable = variable_of_column(declared->want->name, declared->column);
    if (is_csv(declared->column)) {
        variable.rank = 0;
        if (!rows_by_level(d->data->arena, declared->column, NULL, 0, &variable.rows, d->error)) return false;
    }
    define(d, variable);
    return true;
}

static bool shares_count(const Declared *a, const Declared *b) {
    return b->column && (a == b || bmod_same_word(a->count, b->count));
}

static const char *order_shown(const Declared *codes) {
    return codes->column->order.list.count ? "their given" : "sorted";
}

/* Text columns with one upper bound share their levels. */
static bool code_levels(Declarations *d, Declared *first) {
    Arena *arena = d->data->arena;
    Columns columns = {0};
    for (int i = 0; i < d->all.count; i++) {
        const Declared *other = &d->all.items[i];
        if (!shares_count(first, other) || !other->column->texts.list.count) continue;
        LIST_PUSH(arena, columns, other->column);
        for (int k = 0; k < other->want->found.count; k++)
            LIST_PUSH(arena, columns, other->want->found.items[k]);
    }
    const TextSet *levels = levels_of(arena, columns.items, columns.count, d->error);
    if (!levels) return false;
    const int64_t given = known_size(d, first->count);
    if (given >= 0 && given != levels->list.count)
        return column_fail(first->column, -1, d->error, "it has %d levels, but %s is %" PRId64,
                           levels->list.count, first->count, given);
    for (int i = 0; i < d->all.count; i++) {
        Declared *other = &d->all.items[i];
        if (!shares_count(first, other) || !other->column->texts.list.count) continue;
        other->levels = levels;
        other->column = column_coded(arena, other->column, levels);
    }
    infer(d, first->count, levels->list.count);
    if (first->count)
        LIST_PUSH(arena, d->data->labels, ((Labels){first->count, levels->list.items, levels->list.count}));
    else
        add_note(d->data, "'%s' is text, so its %d levels are numbered from 1 in %s order.",
                 first->want->name, levels->list.count, order_shown(first));
    return true;
}

static int64_t largest_code(const Declarations *d, const char *count) {
    double largest = 0;
    for (int i = 0; i < d->all.count; i++) {
        const Declared *codes = &d->all.items[i];
        if (!codes->column || !bmod_same_word(count, codes->count)) continue;
        const Rows rows = is_csv(codes->column) && codes->rank == 1 ? codes->column->table->kept
                                                                    : (Rows){codes->column->count, NULL};
        for (int64_t k = 0; k < rows.count; k++)
            largest = fmax(largest, column_cell(codes->column, rows_at(rows, k)));
    }
    return (int64_t)fmin(largest, INT32_MAX);
}

static void infer_from_codes(Declarations *d, const Declared *codes) {
    if (!is_inferable(d, codes->count)) return;
    const int64_t count = largest_code(d, codes->count);
    infer(d, codes->count, count);
    add_note(d->data,
             "%s is taken to be %" PRId64 ", the largest value of '%s'. Give it with --set if it is larger.",
             codes->count, count, codes->want->name);
}

/* An array with one element per level is matched to the levels by a column of codes in its own table.
 * Numeric codes leave it in the file's order where it already has one row for each. */
static const Declared *find_key(Declarations *d, const Declared *array, Key *key) {
    const char *count = size_name(array->entry, 0);
    const Table *table = array->column->table;
    for (int i = 0; i < d->all.count; i++) {
        const Declared *codes = &d->all.items[i];
        if (!codes->column || !bmod_same_word(count, codes->count) ||
            bmod_same_word(count, size_name(codes->entry, 0)))
            continue;
        for (int k = 0; k < codes->want->found.count; k++) {
            const Column *column = codes->want->found.items[k];
            if (column->table != table || column->rank != 1) continue;
            if (!codes->levels && codes->column->table == table && known_size(d, count) == table->kept.count)
                continue;
            if (!codes->levels && codes->column->table != table) infer(d, count, table->kept.count);
            infer_from_codes(d, codes);
            *key = (Key){codes->levels ? column_coded(d->data->arena, column, codes->levels) : column,
                         codes->levels, known_size(d, count)};
            return key->n_levels >= 0 ? codes : NULL;
        }
    }
    return NULL;
}

static void note_assumed_order(Declarations *d, const Declared *array) {
    for (int i = 0; i < d->all.count; i++) {
        const Declared *codes = &d->all.items[i];
        if (!codes->levels || !bmod_same_word(size_name(array->entry, 0), codes->count)) continue;
        add_note(d->data,
                 "%s has no column '%s', so the rows of '%s' are taken to follow its levels in %s order.",
                 array->column->path, codes->want->name, array->want->name, order_shown(codes));
        return;
    }
}

static bool load_array(Declarations *d, const Declared *array) {
    const Column *column = array->column;
    DataVariable variable = variable_of_column(array->want->name, column);
    variable.is_coded = array->levels;
    variable.is_in_table = array->entry->is_by_row;
    Key key = {0};
    if (is_csv(column) && find_key(d, array, &key)) {
        if (!rows_by_level(d->data->arena, column, &key, 1, &variable.rows, d->error)) return false;
        variable.sizes[0] = variable.rows.count;
    } else if (drops_rows(array->entry, column)) {
        variable.rows = column->table->kept;
        variable.sizes[0] = variable.rows.count;
        if (is_csv(column)) note_assumed_order(d, array);
    }
    define(d, variable);
    for (int i = 0; i < array->rank && i < variable.rank; i++)
        infer(d, size_name(array->entry, i), variable.sizes[i]);
    if (array->rank != variable.rank && variable_count(&variable))
        return column_fail(column, -1, d->error, "it has %d dimension%s, but the model declares %d for '%s'",
                           variable.rank, variable.rank == 1 ? "" : "s", array->rank, array->want->name);
    return check_literal_bounds(d->data->arena, &variable, array->entry->bounds, d->error);
}

/* Stan lets an empty array be left out. A size that is an expression is known only to the model. */
static bool may_be_empty(const Declarations *d, const Declared *declared) {
    LIST_EACH (size, declared->entry->sizes) {
        if (size->kind == EXTENT_EXPRESSION || (size->kind == EXTENT_INT && !size->number)) return true;
        if (!known_size(d, size->name)) return true;
    }
    return false;
}

/* An absent array is reported before the sizes that it would have supplied. */
static bool check_present(const Declarations *d) {
    for (int is_scalar = 0; is_scalar <= 1; is_scalar++) {
        for (int i = 0; i < d->all.count; i++) {
            const Declared *declared = &d->all.items[i];
            if ((declared->rank == 0) != is_scalar || variable_named(d->data, declared->want->name)) continue;
            if (!may_be_empty(d, declared)) return want_fail_absent(d->data, declared->want, NULL, d->error);
        }
    }
    return true;
}

bool declared_load(BmodData *data, BmodError *error) {
    Declarations d = {.data = data, .error = error};
    LIST_EACH (entry, data->schema->declared) {
        Declared declared = {
            .entry = entry, .want = want_named(data, entry->name), .rank = entry->sizes.count};
        if (declared.rank && entry->is_int &&
            (starts_at_one(entry) || entry->bounds.lower.kind == EXTENT_ABSENT))
            declared.count = entry->bounds.upper.name;
        LIST_PUSH(data->arena, d.all, declared);
    }
    Declared *const all = d.all.items;
    for (int i = 0; i < d.all.count; i++)
        if (!choose_column(&d, &all[i])) return false;
    for (int i = 0; i < d.all.count; i++)
        if (all[i].column && !all[i].rank && !load_scalar(&d, &all[i])) return false;
    for (int i = 0; i < d.all.count; i++)
        if (all[i].column && all[i].column->texts.list.count && !all[i].levels && !code_levels(&d, &all[i]))
            return false;
    for (int i = 0; i < d.all.count; i++)
        if (all[i].column && all[i].rank && !load_array(&d, &all[i])) return false;
    for (int i = 0; i < d.all.count; i++)
        if (all[i].column && starts_at_one(all[i].entry)) infer_from_codes(&d, &all[i]);
    return check_present(&d);
}
