#include "present/prediction/rows.h"

#include "runtime/diagnostics/columns.h"
#include "support/number.h"
#include "support/terminal.h"

#include <math.h>

enum { SHOWN_ROWS = 40, SHOWN_POINTS = 200, NAMED_COLUMNS = 8, USUAL_DIGITS = 4 };

static const char *const field_names[N_FIELDS] = {"observed",   "mean",    "sd",        "lower",
                                                  "median",     "upper",   "log_score", "p_positive",
                                                  "below_rope", "in_rope", "above_rope"};

static const char *number_text(Arena *arena, double value) {
    return isnan(value)
               ? "-"
               : arena_printf(arena, fabs(value) >= 1e4 && fabs(value) < 1e9 ? "%.0f" : "%.4g", value);
}

const char *place_text(Arena *arena, const RowKey *key, Place place) {
    if (place.text) return place.text;
    const bool needs_more = key->digits > USUAL_DIGITS && !isnan(place.number);
    if (needs_more)
        return arena_printf(arena, "%.*g", (int)fmax(key->digits, ceil(log10(fabs(place.number) + 1))),
                            place.number);
    const bool is_exact = key->kind != KEY_ALONG && !isnan(place.number);
    return is_exact ? arena_printf(arena, "%.15g", place.number) : number_text(arena, place.number);
}

static const char *heading_of(Arena *arena, const Prediction *it, Field field) {
    const PredictRequest *request = &it->request;
    if (field == FIELD_POSITIVE) return arena_printf(arena, "P(>%g)", it->no_effect);
    if (field != FIELD_LOWER && field != FIELD_UPPER) return field_names[field];
    if (request->hdi)
        return arena_printf(arena, "%g%% HDI %s", 100 * request->mass, field == FIELD_UPPER ? "high" : "low");
    return arena_printf(arena, "%g%%", 50 + (field == FIELD_UPPER ? 50 : -50) * request->mass);
}

/* A value of the outcome itself may be a category. */
static const char *field_text(Arena *arena, const Prediction *it, const PredictedRow *row, Field field) {
    const double value = row->fields[field];
    const bool is_quantile = field >= FIELD_LOWER && field <= FIELD_UPPER;
    const char *label = field == FIELD_OBSERVED || (is_quantile && prediction_simulates(it))
                            ? category_label(row->strand->categories, value)
                            : NULL;
    if (field >= FIELD_POSITIVE && !isnan(value)) return arena_printf(arena, "%.3f", value);
    const char *text = label ? label : number_text(arena, value);
    if (field != FIELD_OBSERVED || !row->censoring) return text;
    if (row->censoring == CENSORED_INTERVAL)
        return arena_printf(arena, "%s to %s", text, number_text(arena, row->observed_upper));
    return arena_printf(arena, "%s %s", row->censoring == CENSORED_RIGHT ? ">" : "<=", text);
}

static void add_row(BmodTable *table, const Prediction *it, const PredictedRow *row) {
    bmod_table_row(table, row->strand->categories->name);
    for (int k = 0; k < it->keys.count; k++)
        bmod_table_cell(table, it->keys.items[k].name, "%s",
                        place_text(table->arena, &it->keys.items[k], row->places[k]));
    for (Field field = 0; field < N_FIELDS; field++)
        if (it->has_field[field])
            bmod_table_cell(table, heading_of(table->arena, it, field), "%s",
                            field_text(table->arena, it, row, field));
}

void prediction_print_table(const Prediction *it, bool all, FILE *out) {
    BmodTable table = {.arena = it->study->arena, .corner = "outcome"};
    for (int r = 0; r < it->rows.count && (all || r < (it->question ? SHOWN_ROWS : SHOWN_POINTS)); r++)
        add_row(&table, it, &it->rows.items[r]);
    if (it->rows.count > table.rows.count)
        bmod_table_row(&table, arena_printf(table.arena, "... and %d more rows; --all or --csv gives them",
                                            it->rows.count - table.rows.count));
    bmod_table_print(&table, out);
}

/* With the comma before it. */
static void print_cell(double value, FILE *out) {
    char text[NUMBER_TEXT_MAX];
    fputc_unlocked(',', out);
    if (isnan(value))
        fputs("NA", out);
    else
        fwrite(text, 1, (size_t)(number_format(text, value) - text), out);
}

static void print_text_cell(const char *text, FILE *out) {
    fputc(',', out);
    bmod_print_csv_field(out, text);
}

void prediction_print_csv(const Prediction *it, FILE *out) {
    if (!it->rows.count) return;
    fputs("outcome", out);
    LIST_EACH (key, it->keys) print_text_cell(key->name, out);
    for (Field field = 0; field < N_FIELDS; field++)
        if (it->has_field[field]) print_text_cell(field_names[field], out);
    fputs(it->has_censoring ? ",censored,observed_upper\n" : "\n", out);
    LIST_EACH (row, it->rows) {
        bmod_print_csv_field(out, row->strand->categories->name);
        for (const Place *place = row->places; place < row->places + it->keys.count; place++) {
            if (place->text)
                print_text_cell(place->text, out);
            else
                print_cell(place->number, out);
        }
        for (Field field = 0; field < N_FIELDS; field++)
            if (it->has_field[field]) print_cell(row->fields[field], out);
        if (it->has_censoring) {
            print_text_cell(censoring_name(row->censoring), out);
            print_cell(row->observed_upper, out);
        }
        fputc('\n', out);
    }
}

static json_t *place_json(const RowKey *key, Place place) {
    if (place.text) return json_string(place.text);
    return key->kind == KEY_ROW ? json_integer((json_int_t)place.number) : bmod_json_number(place.number);
}

/* Columns go under "where", since they may have any name. The first predictor is also "at". */
static json_t *row_json(const Prediction *it, const PredictedRow *row) {
    json_t *object = json_pack("{ss}", "outcome", row->strand->categories->name), *where = json_object();
    for (int k = 0; k < it->keys.count; k++) {
        const RowKey *key = &it->keys.items[k];
        if (!k && key->kind == KEY_ALONG) json_object_set_new(object, "at", place_json(key, row->places[k]));
        json_object_set_new(key->kind == KEY_ALONG || key->kind == KEY_BY ? where : object, key->name,
                            place_json(key, row->places[k]));
    }
    if (json_object_size(where)) json_object_set(object, "where", where);
    json_decref(where);
    for (Field field = 0; field < N_FIELDS; field++)
        if (it->has_field[field])
            json_object_set_new(object, field_names[field], bmod_json_number(row->fields[field]));
    if (it->has_censoring) {
        json_object_set_new(object, "censored", json_string(censoring_name(row->censoring)));
        json_object_set_new(object, "observed_upper", bmod_json_number(row->observed_upper));
    }
    return object;
}

void prediction_print_json(const Prediction *it, FILE *out) {
    LIST_EACH (row, it->rows) {
        json_t *object = row_json(it, row);
        fputs(row > it->rows.items ? ",\n  " : "[\n  ", out);
        json_dumpf(object, out, 0);
        json_decref(object);
    }
    fputs(it->rows.count ? "\n]\n" : "[]\n", out);
}

/* A row of data is numbered as in its table, and any other by its place among the results. */
static const char *column_name(const Prediction *it, const PredictedRow *row) {
    Arena *arena = it->study->arena;
    if (!it->question)
        return arena_printf(arena, "%s[%d]", it->quantity ? "effect" : "expected",
                            (int)(row - it->rows.items) + 1);
    const Strand *strand = row->strand;
    return has_place(strand->place)
               ? arena_printf(arena, "%s[%.0f,%d]", strand->categories->name, row->places->number,
                              strand->position + 1)
               : arena_printf(arena, "%s[%.0f]", strand->categories->name, row->places->number);
}

const char *prediction_draws_key(const Prediction *it) {
    Arena *arena = it->study->arena;
    BmodWords entries = {0};
    for (int r = 0; !it->question && r < it->rows.count && r < NAMED_COLUMNS; r++) {
        const PredictedRow *row = &it->rows.items[r];
        const char *entry =
            arena_printf(arena, "%s is %s", column_name(it, row), row->strand->categories->name);
        for (int k = 0; k < it->keys.count; k++)
            if (has_place(row->places[k]))
                entry = arena_printf(arena, "%s, %s %s", entry, it->keys.items[k].name,
                                     place_text(arena, &it->keys.items[k], row->places[k]));
        LIST_PUSH(arena, entries, entry);
    }
    if (!entries.count) return NULL;
    return arena_printf(arena, "%s%s.", bmod_join(arena, &entries, "; "),
                        it->rows.count > NAMED_COLUMNS ? "; and so on, in the order of --csv" : "");
}

typedef struct {
    const Prediction *prediction;
    FILE *out;
} DrawPrinter;

static bool print_draw(void *context, int64_t chain, int64_t draw, const double *values) {
    const DrawPrinter *printer = context;
    fprintf(printer->out, "%lld,%lld", (long long)chain, (long long)draw);
    for (int r = 0; r < printer->prediction->rows.count; r++) print_cell(values[r], printer->out);
    fputc('\n', printer->out);
    return !ferror(printer->out);
}

bool prediction_print_draws(const Prediction *it, FILE *out, BmodError *error) {
    fputs("chain,draw", out);
    LIST_EACH (row, it->rows) print_text_cell(column_name(it, row), out);
    fputc('\n', out);
    return prediction_each_draw(it, print_draw, &(DrawPrinter){it, out}, error);
}
