/* Stan's JSON: one object whose members are numbers or rectangular arrays, outermost index first.
 *
 * A tuple is an object with the keys "1", "2" and so on. Each of its members becomes a variable of its own,
 * "t.1", whose first dimensions are those of the arrays round the tuple.
 *
 * A fit's copy of its data adds keys that Stan skips, since they are not identifiers: "_levels.NAME" holds
 * the texts that the codes in NAME stand for, "_order.NAME" the order of its levels if one was given,
 * "_rows.NAME" the original positions of the rows of NAME's table, and the prefix "_tableK." keeps tables
 * apart. RECORD_KEY tells how the files were read. */
#include "runtime/data/cells.h"
#include "runtime/data/json_events.h"
#include "runtime/data/missing.h"
#include "support/map.h"

#include <stdlib.h>

typedef struct {
    Inputs *inputs;
    const char *path;
    int depth;                     /* 1 in the outer object */
    Column *column;                /* NULL while a value is skipped */
    bool is_levels;                /* strings are text, even "NaN" */
    int leaf_depth;                /* arrays round each scalar; -1 until one is seen */
    int64_t counts[DATA_MAX_RANK]; /* elements so far in each open array */
    int group;
    Column *previous;
} JsonReader;

static const char *after_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static void begin_member(JsonReader *reader, const char *text, size_t length) {
    Inputs *inputs = reader->inputs;
    const char *name = text_composed(inputs->arena, arena_strndup(inputs->arena, text, length));
    const char *number = after_prefix(name, "_table");
    reader->group = 0;
    if (number && strchr(number, '.')) {
        reader->group = (int)strtol(number, NULL, 10);
        name = strchr(number, '.') + 1;
    }
    reader->is_levels =
        after_prefix(name, "_levels.") || after_prefix(name, "_order.") || !strcmp(name, RECORD_KEY);
    const bool is_extra = reader->is_levels || after_prefix(name, "_rows.");
    if (!is_extra) LIST_PUSH(inputs->arena, inputs->headings, ((Heading){name, reader->path, false}));
    const bool is_wanted = is_extra || inputs_mode(inputs, name, false) != READ_NOTHING;
    reader->column = is_wanted ? inputs_add_column(inputs, name, reader->path) : NULL;
    reader->leaf_depth = -1;
}

static void decode_levels(Column *codes, const Column *levels) {
    codes->texts = levels->texts;
    codes->has_saved_levels = true;
    for (int64_t i = 0; i < codes->count; i++) {
        const double code = codes->cells[i];
        if (code >= 1 && code <= (double)levels->count)
            codes->cells[i] = levels->cells[(int64_t)code - 1];
        else if (!cell_is_missing(code))
            codes->fault = "a code has no level";
    }
}

/* An extra key describes the variable just before it. */
static void end_member(JsonReader *reader) {
    Column *column = reader->column;
    Column *owner = reader->previous;
    const char *levels_of = after_prefix(column->name, "_levels.");
    const char *rows_of = after_prefix(column->name, "_rows.");
    const char *order_of = after_prefix(column->name, "_order.");
    column->has_saved_levels = levels_of;
    inputs_finish_column(reader->inputs, column);
    if (!strcmp(column->name, RECORD_KEY)) {
        reader->inputs->record = column->texts;
    } else if (!levels_of && !rows_of && !order_of) {
        if (column->rank)
            column->table =
                inputs_table_of_arrays(reader->inputs, reader->path, reader->group, column->sizes[0]);
        reader->previous = column;
    } else if (owner && levels_of && !strcmp(levels_of, owner->name)) {
        decode_levels(owner, column);
    } else if (owner && order_of && !strcmp(order_of, owner->name)) {
        owner->order = column->texts;
    } else if (owner && rows_of && owner->table && owner->table->n_rows == column->count) {
        owner->table->ordinals =
            arena_copy(reader->inputs->arena, column->cells, (size_t)column->count, sizeof(double));
    }
}

static void give_up(JsonReader *reader, const char *fault) {
    reader->column->fault = fault;
    reader->column->rank = 0;
    reader->column = NULL;
}

static const char ragged[] = "the array is not rectangular";

static double scalar_cell(JsonReader *reader, JsonEvent event, const char *text, size_t length) {
    double value = NAN;
    if (event == EVENT_NULL) return NAN;
    const bool is_number = !reader->is_levels && number_parse(text, length, &value);
    if (is_number && (event == EVENT_NUMBER || !isfinite(value))) return value;
    if (!reader->is_levels) cell_trim(&text, &length);
    /* JSON has null, so a text of letters alone, such as Namibia's NA, is meant as it stands. */
    if (!reader->is_levels && length && strchr(".#<", *text) && text_means_missing(text, length)) return NAN;
    return cell_of_text(text_set_add(reader->inputs->arena, &reader->column->texts, text, length));
}

/* `nesting` counts the arrays round the element that the event belongs to. */
static void on_value_event(JsonReader *reader, JsonEvent event, const char *text, size_t length,
                           int nesting) {
    Column *column = reader->column;
    if (event == EVENT_OPEN_OBJECT) {
        give_up(reader, "it holds an object, where numbers or arrays are expected");
        return;
    }
    if (event != EVENT_CLOSE_ARRAY && nesting) reader->counts[nesting - 1]++;
    if (event == EVENT_OPEN_ARRAY) {
        if (nesting == DATA_MAX_RANK)
            give_up(reader, "it has more than 8 dimensions");
        else if (reader->leaf_depth >= 0 && nesting >= reader->leaf_depth)
            give_up(reader, ragged);
        else
            reader->counts[nesting] = 0;
        if (reader->column && nesting == column->rank) column->sizes[column->rank++] = -1;
        return;
    }
    if (event == EVENT_CLOSE_ARRAY) {
        if (column->sizes[nesting] < 0) column->sizes[nesting] = reader->counts[nesting];
        if (column->sizes[nesting] != reader->counts[nesting]) give_up(reader, ragged);
    } else if (nesting != column->rank) {
        give_up(reader, ragged);
    } else {
        reader->leaf_depth = nesting;
        column_push(column, scalar_cell(reader, event, text, length));
    }
    if (reader->column && !nesting) end_member(reader);
}

/* A member of a tuple, or of one within it. */
typedef struct {
    const char *name;
    JsonReader values; /* has a column if the model wants this member */
} TupleMember;

/* What lies deeper, or has a longer name, is no member of a tuple that a model could declare. */
enum { MOST_TUPLE_DEPTH = 64, LONGEST_PATH = 1024 };

typedef struct {
    JsonReader plain;
    LIST(TupleMember *) members; /* those that are wanted, of the variable being read */
    TextMap members_by_name;
    char path[LONGEST_PATH];               /* the name of the variable or member being read */
    size_t path_lengths[MOST_TUPLE_DEPTH]; /* at each open object */
    int n_objects, n_arrays;
} Reader;

static bool lies_under(const char *name, const char *path) {
    const char *rest = after_prefix(name, path);
    return rest && (!*rest || *rest == '.');
}

static void add_tuple_member(Reader *reader) {
    Inputs *inputs = reader->plain.inputs;
    if (text_map_get(&reader->members_by_name, reader->path)) return;
    TupleMember *member = ARENA_NEW(inputs->arena, TupleMember);
    member->name = arena_printf(inputs->arena, "%s", reader->path);
    text_map_set(inputs->arena, &reader->members_by_name, member->name, member);
    if (inputs_mode(inputs, member->name, false) == READ_NOTHING) return;
    member->values = (JsonReader){.inputs = inputs, .path = reader->plain.path};
    begin_member(&member->values, member->name, strlen(member->name));
    for (int i = 0; i < reader->n_arrays && member->values.column; i++)
        on_value_event(&member->values, EVENT_OPEN_ARRAY, NULL, 0, i);
    LIST_PUSH(inputs->arena, reader->members, member);
}

/* Each member sees its own values, and the arrays round them. */
static void on_tuple_event(Reader *reader, JsonEvent event, const char *text, size_t length) {
    if (event == EVENT_OPEN_OBJECT) {
        reader->path_lengths[reader->n_objects++] = strlen(reader->path);
    } else if (event == EVENT_CLOSE_OBJECT) {
        reader->path[reader->path_lengths[--reader->n_objects]] = '\0';
    } else if (event == EVENT_KEY) {
        const size_t kept = reader->path_lengths[reader->n_objects - 1];
        snprintf(reader->path + kept, sizeof reader->path - kept, ".%.*s", (int)length, text);
    } else {
        if (event == EVENT_CLOSE_ARRAY)
            reader->n_arrays--;
        else if (reader->n_objects)
            add_tuple_member(reader);
        LIST_EACH (member, reader->members)
            if ((*member)->values.column && lies_under((*member)->name, reader->path))
                on_value_event(&(*member)->values, event, text, length, reader->n_arrays);
        if (event == EVENT_OPEN_ARRAY) reader->n_arrays++;
    }
}

static bool on_event(void *state, JsonEvent event, const char *text, size_t length) {
    Reader *whole = state;
    JsonReader *reader = &whole->plain;
    if (!reader->depth && event != EVENT_OPEN_OBJECT) return false;
    if (event == EVENT_CLOSE_ARRAY || event == EVENT_CLOSE_OBJECT) reader->depth--;
    if (event == EVENT_KEY && reader->depth == 1) {
        begin_member(reader, text, length);
        *whole = (Reader){.plain = *reader};
        snprintf(whole->path, sizeof whole->path, "%.*s", (int)length, text);
    } else if (reader->depth) {
        if (reader->column) on_value_event(reader, event, text, length, reader->depth - 1);
        if (reader->depth < MOST_TUPLE_DEPTH) on_tuple_event(whole, event, text, length);
    }
    if (event == EVENT_OPEN_ARRAY || event == EVENT_OPEN_OBJECT) reader->depth++;
    return true;
}

bool inputs_read_json(Inputs *inputs, FILE *in, const char *path, BmodError *error) {
    Reader reader = {.plain = {.inputs = inputs, .path = path}};
    size_t offset = 0;
    const int first = inputs->columns.count;
    const char *fault = json_events(in, on_event, &reader, &offset);
    for (int i = first; !fault && strcmp(path, "--set") && i < inputs->columns.count; i++)
        inputs_forget_codes(inputs, inputs->columns.items[i]);
    if (!fault) return true;
    if (!reader.plain.depth && !reader.plain.leaf_depth)
        return bmod_fail(error, "%s: JSON data must be one object, such as {\"y\": [1, 2]}", path);
    return bmod_fail(error, "%s: invalid JSON at byte %zu: %s", path, offset + 1, fault);
}

bool inputs_read_json_text(Inputs *inputs, const char *json, const char *path, BmodError *error) {
    FILE *in = fmemopen((char *)json, strlen(json), "r");
    if (!in) out_of_memory();
    const bool ok = inputs_read_json(inputs, in, path, error);
    fclose(in);
    return ok;
}
