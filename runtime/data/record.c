#include "runtime/data/record.h"

#include "runtime/data/cells.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *after_word(const char *text, const char *word, char separator) {
    const size_t length = strlen(word);
    return !strncmp(text, word, length) && text[length] == separator ? text + length + 1 : NULL;
}

const char *record_entry(const char *entry, const char *kind, const char *name) {
    const char *value = after_word(entry, kind, ' ');
    return value && name ? after_word(value, name, '=') : value;
}

const char *record_value(const BmodData *data, const char *kind, const char *name) {
    const char *value = NULL;
    for (int i = data->record.list.count - 1; i >= 0 && !value; i--)
        value = record_entry(data->record.list.items[i], kind, name);
    return value;
}

__attribute__((format(printf, 2, 3))) static void record(BmodData *data, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *entry = arena_vprintf(data->arena, format, args);
    va_end(args);
    if (text_is_utf8(entry)) text_set_put(data->arena, &data->record, entry);
}

static void record_units(BmodData *data, const Want *want, const Column *column) {
    const Column *numbers = want_numbers(data, want, column);
    if (!numbers) return;
    const Written written = numbers->written;
    if (written.example && *written.unit) record(data, "unit %s=%s", want->name, written.unit);
    if (written.has_groups) record(data, "thousands %c", written.mark == ',' ? '.' : ',');
    if (written.mark == ',' || written.has_groups ||
        (written.mark && column->table && column->table->separator == ';'))
        record(data, "mark %c", written.mark);
}

/* The copy holds the level 007 as the number 7. */
static void record_spellings(BmodData *data, const Want *want, const Column *column) {
    for (int i = 0; i < column->spellings.list.count; i++) {
        const char *spelling = column->spellings.list.items[i];
        char plain[CELL_TEXT_MAX];
        double value = 0;
        text_number(spelling, &value);
        cell_format(plain, value);
        if (!spellings_are_one_level(spelling, plain, value))
            record(data, "spelling %s=%s", want->name, spelling);
    }
}

/* An option that passed over a column of the model's own name must do so in new files too. Any other only
 * supplied what the files lacked. */
static void record_source(BmodData *data, const Want *want) {
    const Column *column = want->found.items[0];
    const bool passes_over = want_heading(data, want->name, want->is_exact);
    if (want->setting)
        record(data, "%s %s=%s", passes_over ? "set" : "default", want->name, want->setting);
    else if (want->is_bound)
        record(data, "%s %s=%s", passes_over ? "bind" : "header", want->name, want->header);
    else if (strcmp(column->name, want->name))
        record(data, "header %s=%s", want->name, column->name);
}

void record_reading(BmodData *data, const BmodDataRequest *request) {
    const TextSet *earlier = &data->inputs.record;
    for (int i = 0; i < earlier->list.count; i++) record(data, "%s", earlier->list.items[i]);
    if (request->encoding) record(data, "encoding %s", request->encoding);
    if (request->decimal_mark) record(data, "decimal %c", request->decimal_mark);
    if (request->drop_missing) record(data, "drop missing");
    for (int i = 0; i < data->codes.count; i++) {
        const MissingCode code = data->codes.items[i];
        record(data, "na %s=%s", code.column, code.text);
    }
    for (int i = 0; i < data->wants.count; i++) {
        const Want *want = data->wants.items[i];
        if (!want->found.count || want->is_stood_in || want->is_row) continue;
        record_source(data, want);
        for (int k = 0; k < want->found.count; k++) {
            const Column *column = want->found.items[k];
            const Table *table = column->table;
            record_units(data, want, column);
            for (int p = 0; p < column->parts.count; p++) record_units(data, want, column->parts.items[p]);
            record_spellings(data, want, column);
            if (table && table->kept.items && table->kept.items[table->kept.count - 1] < table->n_rows - 1)
                record(data, "rows %s=%" PRId64, want->name, table_ordinal(table, table->n_rows - 1));
        }
    }
}

int64_t record_count_rows(const BmodData *data, const Table *table) {
    for (int i = 0; i < data->wants.count; i++) {
        const Want *want = data->wants.items[i];
        const char *count = record_value(data, "rows", want->name);
        if (count && want->found.count == 1 && want->found.items[0]->table == table)
            return strtol(count, NULL, 10);
    }
    return table->n_rows ? table_ordinal(table, table->n_rows - 1) : 0;
}

static char mark_recorded(const BmodData *fitted, const char *kind) {
    const char *mark = record_value(fitted, kind, NULL);
    return mark && (*mark == ',' || *mark == '.') ? *mark : 0;
}

static bool apply_binding(BmodData *data, Want *want, const BmodData *fitted, BmodError *error) {
    const char *strict = record_value(fitted, "bind", want->name);
    const char *header = strict ? strict : record_value(fitted, "header", want->name);
    if (!header || want->is_bound) return true;
    const Want *unbound = arena_copy(data->arena, want, 1, sizeof *want);
    if (!wants_bind(data, arena_printf(data->arena, "%s=%s", want->name, header), error)) return false;
    want->unbound = unbound;
    want->shuns_own_name = strict;
    return true;
}

bool record_apply(BmodData *data, const BmodDataRequest *request, BmodError *error) {
    const BmodData *fitted = request->fitted;
    Inputs *inputs = &data->inputs;
    inputs->fitted_encoding = record_value(fitted, "encoding", NULL);
    data->drop_missing |= record_value(fitted, "drop", NULL) != NULL;
    const char stated = mark_recorded(fitted, "decimal");
    if (!request->decimal_mark)
        inputs->marks = (Marks){.stated = stated,
                                .fitted = stated ? stated : mark_recorded(fitted, "mark"),
                                .fitted_groups = mark_recorded(fitted, "thousands")};
    bool keeps_codes = true;
    for (int i = 0; i < request->n_missing_codes; i++) keeps_codes &= *request->missing_codes[i] != '\0';
    for (int i = 0; keeps_codes && i < fitted->record.list.count; i++) {
        const char *codes = record_entry(fitted->record.list.items[i], "na", NULL);
        if (codes) wants_add_codes(data, codes);
    }
    for (int i = 0; i < data->wants.count; i++)
        if (!apply_binding(data, data->wants.items[i], fitted, error)) return false;
    return true;
}

bool record_apply_setting(BmodData *data, Want *want, const BmodDataRequest *request, BmodError *error) {
    const char *forced = record_value(request->fitted, "set", want->name);
    const char *value = forced ? forced : record_value(request->fitted, "default", want->name);
    if (!value) return true;
    const Column *column = want->found.count ? want->found.items[0] : NULL;
    if (column && !forced) {
        if (!want->is_exact)
            add_note(data, "%s is read from %s, in place of the fit's --set %s=%s.", want->name, column->path,
                     want->name, value);
        return true;
    }
    if (column && !data->inputs.record.list.count)
        add_note(data,
                 "the fit's --set %s=%s also holds for %s. To read that file's values, give --bind %s=%s.",
                 want->name, value, column->path, want->name, column->name);
    want->found = (Columns){0};
    /* A prediction takes from the fit whatever it lacks. */
    return request->predicts || wants_set(data, arena_printf(data->arena, "%s=%s", want->name, value), error);
}
