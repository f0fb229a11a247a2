#include "present/prediction/rows.h"

#include "runtime/diagnostics/columns.h"
#include "support/number.h"
#include "support/terminal.h"

#include <math.h>

enum { SHOWN_ROWS = 40 };

typedef enum { OBSERVED, MEAN, SD, LOWER, MEDIAN, UPPER, N_FIELDS } Field;
static const char *const keys[N_FIELDS] = {"observed", "mean", "sd", "lower", "median", "upper"};

static double value_of(const PredictedRow *row, Field field) {
    return (double[]){row->observed, row->mean, row->sd, row->lower, row->median, row->upper}[field];
}

static bool has_field(const PredictRequest *request, Field field) {
    return !request->along || field == MEAN || field == LOWER || field == UPPER;
}

/* Whether it is a value of the outcome, and so may be a category. */
static bool is_outcome(const PredictRequest *request, Field field) {
    return field == OBSERVED || (field != MEAN && field != SD && !request->mean && !request->along);
}

static const char *place_heading(const PredictRequest *request) {
    return request->along ? request->along : "row";
}

static const char *heading_of(Arena *arena, const PredictRequest *request, Field field) {
    if (field != LOWER && field != UPPER) return keys[field];
    if (request->hdi)
        return arena_printf(arena, "%g%% HDI %s", 100 * request->mass, field == UPPER ? "high" : "low");
    return arena_printf(arena, "%g%%", 50 + (field == UPPER ? 50 : -50) * request->mass);
}

static void add_row(BmodTable *table, const PredictRequest *request, const PredictedRow *row) {
    bmod_table_row(table, row->outcome->name);
    bmod_table_cell(table, place_heading(request), "%s",
                    row->level ? row->level
                               : arena_printf(table->arena, request->along ? "%.4g" : "%.0f", row->place));
    for (Field field = 0; field < N_FIELDS; field++) {
        if (!has_field(request, field)) continue;
        const double value = value_of(row, field);
        const char *heading = heading_of(table->arena, request, field);
        const char *label = is_outcome(request, field) ? category_label(row->outcome, value) : NULL;
        if (label || isnan(value))
            bmod_table_cell(table, heading, "%s", label ? label : "-");
        else
            bmod_table_cell(table, heading, fabs(value) >= 1e4 && fabs(value) < 1e9 ? "%.0f" : "%.4g", value);
    }
}

void prediction_print_table(const Prediction *it, bool all, FILE *out) {
    BmodTable table = {.arena = it->study->arena, .corner = "outcome"};
    for (int64_t r = 0; r < it->n_rows && (r < SHOWN_ROWS || all || it->request.along); r++)
        add_row(&table, &it->request, &it->rows[r]);
    if (it->n_rows > table.rows.count)
        bmod_table_row(&table, arena_printf(table.arena, "... and %lld more rows; --all or --csv gives them",
                                            (long long)(it->n_rows - table.rows.count)));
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

void prediction_print_csv(const Prediction *it, FILE *out) {
    if (!it->n_rows) return;
    fputs("outcome,", out);
    bmod_print_csv_field(out, place_heading(&it->request));
    for (Field field = 0; field < N_FIELDS; field++)
        if (has_field(&it->request, field)) fprintf(out, ",%s", keys[field]);
    fputc('\n', out);
    for (const PredictedRow *row = it->rows; row < it->rows + it->n_rows; row++) {
        bmod_print_csv_field(out, row->outcome->name);
        if (row->level) {
            fputc(',', out);
            bmod_print_csv_field(out, row->level);
        } else {
            print_cell(row->place, out);
        }
        for (Field field = 0; field < N_FIELDS; field++)
            if (has_field(&it->request, field)) print_cell(value_of(row, field), out);
        fputc('\n', out);
    }
}

void prediction_print_json(const Prediction *it, FILE *out) {
    const bool is_along = it->request.along;
    for (const PredictedRow *row = it->rows; row < it->rows + it->n_rows; row++) {
        json_t *place = row->level ? json_string(row->level)
                        : is_along ? json_real(row->place)
                                   : json_integer((json_int_t)row->place);
        json_t *object = json_pack("{ss so}", "outcome", row->outcome->name, is_along ? "at" : "row", place);
        for (Field field = 0; field < N_FIELDS; field++)
            if (has_field(&it->request, field))
                json_object_set_new(object, keys[field], bmod_json_number(value_of(row, field)));
        fputs(row > it->rows ? ",\n  " : "[\n  ", out);
        json_dumpf(object, out, 0);
        json_decref(object);
    }
    fputs(it->n_rows ? "\n]\n" : "[]\n", out);
}

typedef struct {
    const Prediction *prediction;
    FILE *out;
} DrawPrinter;

static bool print_draw(void *context, int64_t chain, int64_t draw, const double *answer) {
    const DrawPrinter *printer = context;
    const Prediction *it = printer->prediction;
    fprintf(printer->out, "%lld,%lld", (long long)chain, (long long)draw);
    for (int64_t r = 0; r < it->n_rows; r++) print_cell(answer[it->rows[r].slot], printer->out);
    fputc('\n', printer->out);
    return !ferror(printer->out);
}

bool prediction_print_draws(const Prediction *it, FILE *out, BmodError *error) {
    fputs("chain,draw", out);
    for (const PredictedRow *row = it->rows; row < it->rows + it->n_rows; row++) {
        fputc(',', out);
        bmod_print_csv_field(out, arena_printf(it->study->arena, "%s[%.0f]", row->outcome->name, row->place));
    }
    fputc('\n', out);
    return prediction_each_draw(it, print_draw, &(DrawPrinter){it, out}, error);
}
