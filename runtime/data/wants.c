/* Matches the names that a model reads with the names in files. */
#include "runtime/data/cells.h"
#include "runtime/data/loader.h"
#include "runtime/data/missing.h"
#include "runtime/data/record.h"
#include "support/suggest.h"

#include <stdlib.h>

enum { LISTED_NAMES = 20 };

Want *want_add(BmodData *data, const char *name, ReadMode mode) {
    Want *want = ARENA_NEW(data->arena, Want);
    *want = (Want){.name = name, .header = name, .mode = mode};
    LIST_PUSH(data->arena, data->wants, want);
    return want;
}

Want *want_named(const BmodData *data, const char *name) {
    for (int i = 0; i < data->wants.count; i++)
        if (!strcmp(data->wants.items[i]->name, name)) return data->wants.items[i];
    return NULL;
}

const Want *want_of_row(const BmodData *data) {
    const Want *want = want_named(data, "row");
    return want && want->is_row ? want : NULL;
}

/* The next letter that counts in a loose match, or 0 at the end. */
static int32_t next_letter(const char **text, const char *end) {
    while (*text < end) {
        const int32_t c = text_next_character(text, end);
        if (c != '.' && c != '_' && c != '-' && !character_is_blank(c)) return character_lowered(c);
    }
    return 0;
}

/* Whether the first `length` bytes of `header` spell `name`. Loosely, "Kid score" spells kid_score. */
static bool spells(const char *header, size_t length, const char *name, bool is_loose) {
    if (!is_loose) return strlen(name) == length && !memcmp(header, name, length);
    const char *header_end = header + length, *name_end = name + strlen(name);
    for (;;) {
        const int32_t letter = next_letter(&header, header_end);
        if (letter != next_letter(&name, name_end)) return false;
        if (!letter) return true;
    }
}

static bool heading_spells(const Heading *heading, const char *name, bool is_exact) {
    return spells(heading->name, strlen(heading->name), name, heading->is_csv && !is_exact);
}

bool want_heading(const BmodData *data, const char *name, bool is_exact) {
    for (int i = 0; i < data->inputs.headings.count; i++)
        if (heading_spells(&data->inputs.headings.items[i], name, is_exact)) return true;
    return false;
}

/* K for the header NAME.K, else 0. */
static long part_number(const char *header, const char *name, bool is_loose) {
    const char *dot = strrchr(header, '.');
    if (!dot || strspn(dot + 1, "0123456789") != strlen(dot + 1)) return 0;
    return spells(header, (size_t)(dot - header), name, is_loose) ? strtol(dot + 1, NULL, 10) : 0;
}

static bool may_match(const Want *want, const char *header, bool is_loose) {
    const size_t length = strlen(header);
    for (int i = 0; i < want->bound_parts.count; i++)
        if (spells(header, length, want->bound_parts.items[i], is_loose)) return true;
    if (want->bound_parts.count) return false;
    return spells(header, length, want->header, is_loose) ||
           (want->is_matrix && part_number(header, want->header, is_loose));
}

static bool is_claimed(const BmodData *data, const char *header, bool is_loose) {
    for (int i = 0; i < data->wants.count; i++) {
        const Want *want = data->wants.items[i];
        if (may_match(want, header, is_loose && !want->is_exact)) return true;
    }
    return false;
}

static ReadMode mode_of(const void *context, const char *header, bool is_csv) {
    const BmodData *data = context;
    ReadMode mode = READ_NOTHING;
    for (int i = 0; i < data->wants.count; i++) {
        for (const Want *want = data->wants.items[i]; want; want = want->unbound)
            if (want->mode > mode && may_match(want, header, is_csv && !want->is_exact)) mode = want->mode;
    }
    return mode;
}

/* A code may name its column as the file does, or as the model does. */
static bool code_is_for(const BmodData *data, MissingCode code, const char *header) {
    if (!*code.column || spells(header, strlen(header), code.column, true)) return true;
    for (int i = 0; i < data->wants.count; i++) {
        const Want *bound = data->wants.items[i];
        if (strcmp(bound->name, code.column) && strcmp(bound->header, code.column)) continue;
        for (const Want *want = bound; want; want = want->unbound)
            if (may_match(want, header, true)) return true;
    }
    return false;
}

static void forget_codes(const void *context, Column *column) {
    const BmodData *data = context;
    for (int i = 0; i < data->codes.count; i++)
        if (code_is_for(data, data->codes.items[i], column->name))
            column_forget_code(data->arena, column, data->codes.items[i].text);
}

/* The first `count` are those of this run's options. */
static bool check_codes(const BmodData *data, int count, BmodError *error) {
    for (const MissingCode *code = data->codes.items; code < data->codes.items + count; code++) {
        bool is_used = !*code->column;
        for (int i = 0; i < data->inputs.headings.count; i++)
            is_used |= code_is_for(data, *code, data->inputs.headings.items[i].name);
        if (!is_used)
            return bmod_fail(error, "--na: the data have no column %s",
                             text_shown(data->arena, code->column));
    }
    return true;
}

/* One name, or one part of a matrix, to look for in one file. */
typedef struct {
    const char *path, *header;
    long part; /* 0 for the name itself */
    bool is_exact;
} Search;

/* An exact spelling wins. A loose one must not be another want's exact spelling. */
static bool search_file(const BmodData *data, Search search, Columns *found, BmodError *error) {
    const Column *match = NULL;
    for (int is_loose = 0; is_loose <= !search.is_exact && !match; is_loose++) {
        for (int i = 0; i < data->inputs.columns.count; i++) {
            const Column *column = data->inputs.columns.items[i];
            const char *name = column->name;
            if (column->path != search.path) continue;
            if (is_loose && !(column->table && column->table->is_csv)) continue;
            if (search.part ? part_number(name, search.header, is_loose) != search.part
                            : !spells(name, strlen(name), search.header, is_loose))
                continue;
            if (is_loose && is_claimed(data, name, false)) continue;
            if (match && !(match->table && column->table && match->table->group != column->table->group))
                return column_fail(column, -1, error, "the name is a duplicate of %s. Rename one of the two",
                                   text_shown(data->arena, match->name));
            match = column;
            LIST_PUSH(data->arena, *found, column);
        }
    }
    return true;
}

static bool add_matrix(BmodData *data, Want *want, Columns parts, BmodError *error) {
    Column *matrix = ARENA_NEW(data->arena, Column);
    Table *table = parts.items[0]->table;
    *matrix = (Column){.name = want->name, .path = parts.items[0]->path, .table = table, .rank = 2};
    for (int i = 0; i < parts.count; i++) {
        if (parts.items[i]->fault) return column_fail(parts.items[i], -1, error, "%s", parts.items[i]->fault);
        if (parts.items[i]->rank != 1 || parts.items[i]->table != table)
            return column_fail(parts.items[i], -1, error, "the columns of '%s' must be arrays of one length",
                               want->name);
        const Column *numbers = column_as_numbers(data->arena, parts.items[i], NULL, error);
        if (!numbers) return false;
        LIST_PUSH(data->arena, matrix->parts, numbers);
    }
    matrix->sizes[0] = table->n_rows;
    matrix->sizes[1] = parts.count;
    matrix->count = table->n_rows * parts.count;
    matrix_gather(data->arena, matrix);
    LIST_PUSH(data->arena, want->found, matrix);
    return true;
}

static bool find_bound_parts(BmodData *data, Want *want, const char *path, BmodError *error) {
    Columns parts = {0};
    const char *absent = NULL;
    for (int i = 0; i < want->bound_parts.count; i++) {
        const int n_before = parts.count;
        if (!search_file(data, (Search){path, want->bound_parts.items[i], 0, false}, &parts, error))
            return false;
        if (parts.count == n_before && !absent) absent = want->bound_parts.items[i];
    }
    if (!parts.count) return true;
    if (!absent) return add_matrix(data, want, parts, error);
    want->header = absent; /* for the message, if no other file has them all */
    return true;
}

static bool find_numbered_parts(BmodData *data, Want *want, const char *path, BmodError *error) {
    Columns parts = {0};
    for (long part = 1; parts.count == part - 1; part++)
        if (!search_file(data, (Search){path, want->header, part, false}, &parts, error)) return false;
    for (int i = 0; i < data->inputs.columns.count; i++) {
        const Column *column = data->inputs.columns.items[i];
        if (column->path == path && part_number(column->name, want->header, false) > parts.count)
            return column_fail(column, -1, error, "there is no column '%s.%d' before it", want->header,
                               parts.count + 1);
    }
    return !parts.count || add_matrix(data, want, parts, error);
}

static bool find_in_file(BmodData *data, Want *want, const char *path, BmodError *error) {
    if (want->bound_parts.count) return find_bound_parts(data, want, path, error);
    const int n_before = want->found.count;
    if (want->is_matrix && !find_numbered_parts(data, want, path, error)) return false;
    if (want->found.count > n_before) return true;
    Columns found = {0};
    if (!search_file(data, (Search){path, want->header, 0, want->is_exact}, &found, error)) return false;
    if (want->is_matrix && found.count && found.items[0]->table && found.items[0]->table->is_csv)
        return add_matrix(data, want, found, error);
    for (int i = 0; i < found.count; i++) LIST_PUSH(data->arena, want->found, found.items[i]);
    return true;
}

static bool find_in_files(BmodData *data, Want *want, int n_columns, BmodError *error) {
    Column *const *columns = data->inputs.columns.items;
    for (int i = 0; i < n_columns; i++)
        if ((!i || columns[i]->path != columns[i - 1]->path) &&
            !find_in_file(data, want, columns[i]->path, error))
            return false;
    for (int i = 0; !data->takes_every_name && i < want->found.count; i++)
        if (want->found.items[i]->fault)
            return column_fail(want->found.items[i], -1, error, "%s", want->found.items[i]->fault);
    return true;
}

/* A fit's copy of its data has the model's own names, whatever was bound. */
static bool find_as_fitted(BmodData *data, Want *want, int n_columns, BmodError *error) {
    const bool is_copy = data->inputs.record.list.count;
    if (!is_copy && !find_in_files(data, want, n_columns, error)) return false;
    if (want->found.count || (want->shuns_own_name && !is_copy)) return true;
    const Want bound = *want;
    *want = *bound.unbound;
    if (!find_in_files(data, want, n_columns, error)) return false;
    if (!want->found.count) *want = bound;
    return true;
}

static bool find_want(BmodData *data, Want *want, const BmodDataRequest *request, int n_columns,
                      BmodError *error) {
    if (want->found.count) return true;
    if (!(want->unbound ? find_as_fitted : find_in_files)(data, want, n_columns, error)) return false;
    if (want->is_bound && !want->unbound)
        return want->found.count || want_fail_absent(data, want, NULL, error);
    return !request->fitted || record_apply_setting(data, want, request, error);
}

bool wants_read(BmodData *data, const BmodDataRequest *request, BmodError *error) {
    Inputs *inputs = &data->inputs;
    inputs->mode_of = data->takes_every_name ? NULL : mode_of;
    inputs->forget_codes = forget_codes;
    inputs->context = data;
    inputs->marks.stated = request->decimal_mark;
    for (int i = 0; i < request->n_missing_codes; i++)
        wants_add_codes(data, text_composed(data->arena, request->missing_codes[i]));
    const int n_codes = data->codes.count;
    for (int i = 0; i < request->n_bindings; i++)
        if (!wants_bind(data, text_composed(data->arena, request->bindings[i]), error)) return false;
    if (request->fitted && bmod_data_request_has_files(request) && !record_apply(data, request, error))
        return false;
    for (int i = 0; i < request->n_paths; i++) {
        Want *square = square_in_file(data, request->paths[i]);
        if (!(square ? square_read(data, square, request->paths[i], error)
                     : inputs_read(inputs, request->paths[i], error)))
            return false;
    }
    for (int i = 0; i < request->n_sources; i++)
        if (!inputs_read_source(inputs, &request->sources[i], error)) return false;
    /* The draws of a fit follow its own order of levels. */
    for (int i = 0; request->predicts && i < inputs->columns.count; i++)
        inputs->columns.items[i]->order = (TextSet){0};
    if (!check_codes(data, n_codes, error)) return false;
    const int n_columns = inputs->columns.count;
    for (int i = 0; data->takes_every_name && i < inputs->headings.count; i++)
        if (!want_named(data, inputs->headings.items[i].name))
            want_add(data, inputs->headings.items[i].name, READ_NUMBERS)->is_exact = true;
    for (int i = 0; i < request->n_settings; i++)
        if (!wants_set(data, text_composed(data->arena, request->settings[i]), error)) return false;
    for (int i = 0; i < data->wants.count; i++)
        if (!find_want(data, data->wants.items[i], request, n_columns, error)) return false;
    return true;
}

static const char *list_headings(const BmodData *data) {
    const char *text = "";
    const int count = data->inputs.headings.count;
    for (int i = 0; i < count && i < LISTED_NAMES; i++)
        text = arena_printf(data->arena, "%s%s%s", text, i ? ", " : "",
                            text_shown(data->arena, data->inputs.headings.items[i].name));
    return count > LISTED_NAMES ? arena_printf(data->arena, "%s and %d more", text, count - LISTED_NAMES)
                                : text;
}

bool want_fail_absent(const BmodData *data, const Want *want, const char *hint, BmodError *error) {
    Arena *arena = data->arena;
    const Inputs *inputs = &data->inputs;
    hint = hint ? arena_printf(arena, " %s", hint) : "";
    if (!inputs->headings.count)
        return bmod_fail(error,
                         "the model needs '%s': give a CSV or JSON file that has it, or --set %s=VALUE.%s",
                         want->name, want->name, hint);
    Suggestion suggestion = {.typed = want->header};
    for (int i = 0; i < inputs->headings.count; i++)
        if (!is_claimed(data, inputs->headings.items[i].name, false))
            suggest_consider(&suggestion, inputs->headings.items[i].name);
    const Heading *first = inputs->headings.items;
    const bool is_one_file = first->path == first[inputs->headings.count - 1].path;
    const char *names = suggestion.best
                            ? arena_printf(arena, "Did you mean %s?", text_shown(arena, suggestion.best))
                            : arena_printf(arena, "The names found are %s.", list_headings(data));
    const char *remedy =
        arena_printf(arena, "Use --bind %s=%s or --set %s=VALUE if it has another source.", want->name,
                     want->is_matrix ? "COLUMN,COLUMN,..." : "COLUMN", want->name);
    if (want->unbound)
        remedy = arena_printf(arena, "The fit read %s from it. %s", want->name, remedy);
    else if (want->is_bound)
        remedy = "It was named by --bind.";
    return bmod_fail(error, "%s no %s %s. %s %s%s",
                     is_one_file ? arena_printf(arena, "%s has", first->path) : "the data have",
                     first->is_csv ? "column" : "variable", text_shown(arena, want->header), names, remedy,
                     hint);
}

const Column *want_column(const Want *want, const Table *table, BmodError *error) {
    if (want->found.count == 1) return want->found.items[0];
    const Column *match = NULL;
    bool has_single_value = false;
    for (int i = 0; i < want->found.count; i++) {
        has_single_value |= !want->found.items[i]->table;
        if (want->found.items[i]->table == table) match = want->found.items[i];
    }
    if (match && !has_single_value) return match;
    bmod_fail(error, "'%s' is in both %s and %s. Remove or rename one", want->name,
              want->found.items[0]->path, want->found.items[1]->path);
    return NULL;
}

bool wants_check_parameter(const BmodData *data, const char *name, BmodError *error) {
    for (int i = 0; i < data->inputs.headings.count; i++) {
        const Heading *heading = &data->inputs.headings.items[i];
        if (!heading_spells(heading, name, false)) continue;
        if (is_claimed(data, heading->name, false)) continue;
        return bmod_fail(
            error,
            "%s has a %s %s, but the model treats '%s' as a parameter. Add `data %s;` to the model "
            "to use the %s, or `parameter %s;` to ignore it",
            heading->path, heading->is_csv ? "column" : "variable", text_shown(data->arena, heading->name),
            name, name, heading->is_csv ? "column" : "variable", name);
    }
    return true;
}
