#include "tests/library/table.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_invalid(const Row *row) { return row->mark == '!' || row->mark == '?'; }

static Row read_row(char *line, Group *heading) {
    Row row = {.line = TEXT("%s", line)};
    heading->name = strsep(&line, " ");
    int n_args = 0, n_values = 0;
    for (char *word; (word = strsep(&line, " "));) {
        if (row.mark) {
            assert_true(n_values < MAX_VALUES);
            row.values[n_values++] = strtod(word, NULL);
        } else if (strchr("=~:!?", *word)) {
            row.mark = *word;
        } else {
            assert_true(n_args < MAX_ARGS);
            heading->types[n_args] = word[strspn(word, "-0123456789")] ? 'r' : 'i';
            row.args[n_args++] = strtod(word, NULL);
        }
    }
    assert_true(row.mark && (n_values || is_invalid(&row)));
    return row;
}

Table table_read(const char *path) {
    Table table = {0};
    for (char *rest = TEXT("%s", test_read(path)), *line; (line = strsep(&rest, "\n"));) {
        if (!*line || *line == '#') continue;
        Group heading = {0};
        Row row = read_row(line, &heading);
        const Group *known = table_find(table, heading.name, heading.types);
        if (!known) LIST_PUSH(test_arena(), table, heading);
        Group *group = &table.items[known ? known - table.items : table.count - 1];
        assert_true(group->rows.count < N_SLOTS);
        LIST_PUSH(test_arena(), group->rows, row);
    }
    return table;
}

const Group *table_find(Table table, const char *name, const char *types) {
    for (int i = 0; i < table.count; i++)
        if (strcmp(table.items[i].name, name) == 0 && strcmp(table.items[i].types, types) == 0)
            return &table.items[i];
    return NULL;
}

/* Each call has this many vectors of parameters: its weights, then its arguments. */
enum { N_VECTORS = 1 + MAX_ARGS, WEIGHT = -1 };

static int place(int call, int arg, int slot) { return (call * N_VECTORS + 1 + arg) * N_SLOTS + slot; }

const char *table_arguments(const Group *group, int call, int first) {
    const char *text = "";
    for (int k = first; group->types[k]; k++)
        text = TEXT(group->types[k] == 'i' ? "%s%sto_int(x[%d, n])" : "%s%sx[%d, n]", text, *text ? ", " : "",
                    call * N_VECTORS + k + 2);
    return text;
}

const char *table_source(const Call *calls, int n_calls, const char *generated) {
    const char *loops = "";
    for (int c = 0; c < n_calls; c++)
        loops = TEXT("%s  for (n in 1:N) target += x[%d, n] * %s(%s);\n", loops, c * N_VECTORS + 1,
                     calls[c].function, table_arguments(calls[c].group, c, 0));
    return TEXT("data { int N; }\nparameters { array[%d] vector[N] x; }\nmodel {\n%s}\n%s",
                n_calls * N_VECTORS, loops, generated);
}

TestModel *table_model(const char *source, const char *disabled) {
    return TEST_MODEL(source, .data = TEXT("{\"N\": %d}", N_SLOTS), .disabled = disabled);
}

/* Rows that are to be rejected give their slots to the first. */
static const Row *row_in(const Call *call, int slot) {
    const Row *row = &call->group->rows.items[slot % call->group->rows.count];
    return is_invalid(row) ? call->group->rows.items : row;
}

static void put_row(double *point, int call, int slot, const Row *row) {
    point[place(call, WEIGHT, slot)] = 1;
    for (int k = 0; k < MAX_ARGS; k++) point[place(call, k, slot)] = row->args[k];
}

double *table_point_at(const TestModel *model, const Call *calls, int n_calls, const Row *row) {
    double *point = ARENA_ARRAY(test_arena(), double, model->dimension);
    for (int c = 0; c < n_calls; c++)
        for (int slot = 0; slot < N_SLOTS; slot++)
            put_row(point, c, slot, row ? row : row_in(calls + c, slot));
    return point;
}

static const double *gradient_at(TestModel *model, const double *point) {
    if (test_evaluate(model, point) != BMOD_OK) fail_msg("%s", model->error.text);
    return arena_copy(test_arena(), model->gradient, (size_t)model->dimension, sizeof(double));
}

/* Nothing is relative to a value that has underflowed. */
static double allowance(const Call *call, double value, double tolerance) {
    return tolerance * fmax(call->floor, fabs(value)) + DBL_MIN;
}

static bool is_within(double got, double want, double margin) {
    return isfinite(want) ? fabs(got - want) <= margin : got == want || (isnan(got) && isnan(want));
}

static int check_values(const double *gradient, const Call *call, int c, double tolerance) {
    for (int slot = 0; slot < N_SLOTS; slot++) {
        const Row *row = row_in(call, slot);
        double got = gradient[place(c, WEIGHT, slot)], want = row->values[call->column];
        if (is_within(got, want, allowance(call, want, tolerance))) continue;
        print_error("%s is %.17g in slot %d: %s\n", call->function, got, slot, row->line);
        return 1;
    }
    return 0;
}

static bool is_smooth(const Call *call, int slot, int arg) {
    return row_in(call, slot)->mark != ':' && call->group->types[arg] == 'r';
}

static double step_at(double x) { return 1e-5 * (x == 0 ? 1 : fabs(x)); }

/* The gradient with one argument of every smooth row moved by so many steps. */
static const double *moved(TestModel *model, const Call *calls, int n_calls, int arg, int n_steps) {
    double *point = table_point_at(model, calls, n_calls, NULL);
    for (int c = 0; c < n_calls; c++)
        for (int slot = 0; slot < N_SLOTS; slot++)
            if (is_smooth(calls + c, slot, arg))
                point[place(c, arg, slot)] += n_steps * step_at(point[place(c, arg, slot)]);
    return gradient_at(model, point);
}

/* By the five-point rule, allowing for what an error of `tolerance` in the values does to it. */
static int check_partials(TestModel *model, const Call *calls, int n_calls, int arg, double tolerance) {
    const double *at[5];
    for (int i = 0; i < 5; i++) at[i] = moved(model, calls, n_calls, arg, i - 2);
    int n_faults = 0;
    for (int c = 0; c < n_calls; c++) {
        for (int slot = 0; slot < N_SLOTS; slot++) {
            const Row *row = row_in(calls + c, slot);
            int f = place(c, WEIGHT, slot);
            if (!is_smooth(calls + c, slot, arg) || isinf(at[2][f])) continue;
            double step = step_at(row->args[arg]), got = at[2][place(c, arg, slot)];
            double want = (8 * (at[3][f] - at[1][f]) - (at[4][f] - at[0][f])) / (12 * step);
            double noise = allowance(calls + c, at[2][f], tolerance) / step;
            if (fabs(got - want) <= 1e-6 * fabs(want) + noise) continue;
            print_error("%s has partial %d of %.10g, not %.10g: %s\n", calls[c].function, arg + 1, got, want,
                        row->line);
            n_faults++;
            break;
        }
    }
    return n_faults;
}

static int check_rejections(TestModel *model, const Call *calls, int n_calls, int c) {
    int n_faults = 0;
    for (int i = 0; i < calls[c].group->rows.count; i++) {
        const Row *row = &calls[c].group->rows.items[i];
        if (row->mark != '!' && (row->mark != '?' || calls[c].column)) continue;
        double *point = table_point_at(model, calls, n_calls, NULL);
        put_row(point, c, i, row);
        if (test_evaluate(model, point) != BMOD_OK && *model->error.text) continue;
        print_error("%s does not reject %s\n", calls[c].function, row->line);
        n_faults++;
    }
    return n_faults;
}

int table_check(TestModel *model, const Call *calls, int n_calls, double tolerance) {
    const double *gradient = gradient_at(model, table_point_at(model, calls, n_calls, NULL));
    int n_faults = 0;
    for (int c = 0; c < n_calls; c++)
        n_faults +=
            check_values(gradient, calls + c, c, tolerance) + check_rejections(model, calls, n_calls, c);
    for (int arg = 0; arg < MAX_ARGS; arg++)
        n_faults += check_partials(model, calls, n_calls, arg, tolerance);
    return n_faults;
}

DefinitionList library_definitions(const TypedModel *model) {
    DefinitionList all = {0};
    library_define_all(model->checker);
    LIST_EACH (first, model->checker->definitions.values)
        for (Definition *at = *first; at; at = at->next) LIST_PUSH(test_arena(), all, at);
    return all;
}

static bool is_number(Type type) { return type_equal(type, TYPE_INT) || type_equal(type, TYPE_REAL); }

const char *scalar_types(const Function *function) {
    char *types = ARENA_ARRAY(test_arena(), char, function->parameters.count + 1);
    for (int i = 0; i < function->parameters.count; i++) {
        if (!is_number(function->parameters.items[i]->type)) return NULL;
        types[i] = function->parameters.items[i]->type.base == BASE_INT ? 'i' : 'r';
    }
    return is_number(function->result) ? types : NULL;
}
