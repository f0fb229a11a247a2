/* The posterior of discrete parameters, for people and as JSON. */
#include "runtime/diagnostics/columns.h"
#include "runtime/exact/exact.h"
#include "support/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A longer table shows only its likeliest states, and only so many elements of a sampled variable. */
enum { WHOLE_TABLE = 30, STATES_SHOWN = 10, COLUMNS_SHOWN = 8, ELEMENTS_SHOWN = 3, VALUES_SHOWN = 5 };

/* A value, or the number of a state. */
typedef struct {
    double value, probability;
} Chance;

typedef LIST(Chance) Chances;

static int by_value(const void *left, const void *right) {
    const Chance *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

static int likeliest_first(const void *left, const void *right) {
    const Chance *a = left, *b = right;
    if (a->probability == b->probability) return by_value(a, b);
    return a->probability > b->probability ? -1 : 1;
}

static void add_state_row(BmodTable *table, const BmodDraws *draws, int64_t s, int n_columns) {
    const BmodChainDraws *states = draws->chains.items;
    bmod_table_row(table, arena_printf(table->arena, "%.7g", *bmod_draw_at(states, s, 0)));
    for (int c = 1; c < n_columns; c++)
        bmod_table_cell(table, draws->columns.items[c].shown, "%.7g", *bmod_draw_at(states, s, c));
    bmod_table_cell(table, "prior", "%s", bmod_exp_text(table->arena, draws->log_prior[s], 7));
    bmod_table_cell(table, "likelihood", "%s", bmod_exp_text(table->arena, draws->log_likelihood[s], 7));
    bmod_table_cell(table, "posterior", "%.7g", draws->weights[s]);
}

static void print_table(Arena *arena, const BmodDraws *draws, bool all, FILE *out) {
    const int64_t n_states = draws->chains.items[0].count;
    const int64_t n_rows = all || n_states <= WHOLE_TABLE ? n_states : STATES_SHOWN;
    const int n_columns = all ? draws->columns.count : (int)fmin(draws->columns.count, COLUMNS_SHOWN);
    Chance *order = ARENA_ARRAY(arena, Chance, n_states);
    for (int64_t s = 0; s < n_states; s++) order[s] = (Chance){(double)s, draws->weights[s]};
    if (n_rows < n_states) qsort(order, (size_t)n_states, sizeof *order, likeliest_first);

    BmodTable table = {.arena = arena, .corner = draws->columns.items[0].shown};
    double shown = 0;
    for (int64_t i = 0; i < n_rows; i++) {
        add_state_row(&table, draws, (int64_t)order[i].value, n_columns);
        shown += order[i].probability;
    }
    bmod_table_print(&table, out);
    if (n_rows < n_states)
        fprintf(out, "These likeliest %" PRId64 " of %" PRId64 " states hold %.3g of the posterior.\n",
                n_rows, n_states, shown);
    if (n_rows < n_states || n_columns < draws->columns.count)
        fputs("'bmod summary FIT --all' shows the whole table.\n", out);
    fputc('\n', out);
}

/* Each value that was drawn, in order, with its share of the draws. */
static Chances frequencies(Arena *arena, const BmodDraws *draws, int column) {
    Chances drawn = {0}, distinct = {0};
    for (int c = 0; c < draws->chains.count; c++)
        for (int64_t i = 0; i < draws->chains.items[c].count; i++) {
            const double value = *bmod_draw_at(&draws->chains.items[c], i, column);
            if (!isnan(value)) LIST_PUSH(arena, drawn, ((Chance){value, 0}));
        }
    if (drawn.count) qsort(drawn.items, (size_t)drawn.count, sizeof *drawn.items, by_value);
    for (int first = 0, end = 0; first < drawn.count; first = end) {
        while (end < drawn.count && drawn.items[end].value == drawn.items[first].value) end++;
        LIST_PUSH(arena, distinct, ((Chance){drawn.items[first].value, (double)(end - first) / drawn.count}));
    }
    return distinct;
}

static void print_frequencies(const BmodDraws *draws, int column, int width, FILE *out) {
    Arena *arena = arena_new();
    const Chances chances = frequencies(arena, draws, column);
    if (chances.count) qsort(chances.items, (size_t)chances.count, sizeof *chances.items, likeliest_first);
    const char *name = draws->columns.items[column].shown;
    bmod_print_text(out, name);
    fprintf(out, "%*s", width - bmod_text_width(name), "");
    for (int i = 0; i < chances.count && i < VALUES_SHOWN; i++)
        fprintf(out, "  %.7g (%.3f)", chances.items[i].value, chances.items[i].probability);
    fputs(chances.count > VALUES_SHOWN ? "  ...\n" : "\n", out);
    arena_free(arena);
}

static void print_likeliest_values(Arena *arena, const BmodDraws *draws, bool all, FILE *out) {
    LIST(int) shown = {0};
    int width = 0, n_left_out = 0;
    for (int c = 0, element = 0; c < draws->columns.count; c++) {
        const BmodColumn *column = &draws->columns.items[c];
        element = c && !strcmp(column->variable, column[-1].variable) ? element + 1 : 0;
        n_left_out += column->is_discrete && !all && element >= ELEMENTS_SHOWN;
        if (!column->is_discrete || (!all && element >= ELEMENTS_SHOWN)) continue;
        LIST_PUSH(arena, shown, c);
        width = (int)fmax(width, bmod_text_width(column->shown));
    }
    if (!shown.count) return;
    fputs("The likeliest values of the discrete parameters, with their probabilities:\n", out);
    for (int i = 0; i < shown.count; i++) print_frequencies(draws, shown.items[i], width, out);
    if (n_left_out) fprintf(out, "  ... and %d more\n", n_left_out);
    fputc('\n', out);
}

void bmod_print_states(const BmodDraws *draws, bool all, FILE *out) {
    Arena *arena = arena_new();
    if (!draws->is_exact)
        print_likeliest_values(arena, draws, all, out);
    else if (draws->columns.count)
        print_table(arena, draws, all, out);
    /* A model with no likelihood has evidence 1, which is not worth a line. */
    if (fabs(draws->log_evidence) > 1e-12)
        fprintf(out, "The evidence%s is exactly %s (log %.10g).%s\n%s",
                draws->has_transformed_outcome ? " for the transformed outcome, without its Jacobian," : "",
                bmod_exp_text(arena, draws->log_evidence, 10), draws->log_evidence,
                draws->has_transformed_outcome
                    ? "\nTo compare models, `bmod evidence` gives that for the data as recorded."
                    : "",
                draws->columns.count ? "\n" : "");
    arena_free(arena);
}

static json_t *state_json(const BmodDraws *draws, int64_t s) {
    json_t *values = json_object();
    for (int c = 0; c < draws->columns.count; c++)
        json_object_set_new(values, draws->columns.items[c].shown,
                            bmod_json_number(*bmod_draw_at(draws->chains.items, s, c)));
    return json_pack(
        "{so so so so so}", "values", values, "prior", bmod_json_number(exp(draws->log_prior[s])),
        "likelihood", bmod_json_number(exp(draws->log_likelihood[s])), "log_likelihood",
        bmod_json_number(draws->log_likelihood[s]), "posterior", bmod_json_number(draws->weights[s]));
}

static json_t *frequencies_json(const BmodDraws *draws, int column) {
    Arena *arena = arena_new();
    const Chances chances = frequencies(arena, draws, column);
    json_t *list = json_array();
    for (int i = 0; i < chances.count; i++)
        json_array_append_new(list, json_pack("{so sf}", "value", bmod_json_number(chances.items[i].value),
                                              "probability", chances.items[i].probability));
    arena_free(arena);
    return list;
}

void bmod_add_states_json(const BmodDraws *draws, json_t *object) {
    if (!isnan(draws->log_evidence))
        json_object_set_new(object,
                            draws->has_transformed_outcome ? "log_evidence_without_jacobian" : "log_evidence",
                            bmod_json_number(draws->log_evidence));
    if (draws->has_transformed_outcome) json_object_set_new(object, "transformed_outcome", json_true());
    if (draws->is_exact) {
        json_t *states = json_array();
        for (int64_t s = 0; s < draws->chains.items[0].count; s++)
            json_array_append_new(states, state_json(draws, s));
        json_object_set_new(object, "states", states);
        return;
    }
    json_t *columns = json_object();
    for (int c = 0; c < draws->columns.count; c++)
        if (draws->columns.items[c].is_discrete)
            json_object_set_new(columns, draws->columns.items[c].shown, frequencies_json(draws, c));
    if (json_object_size(columns)) json_object_set(object, "discrete", columns);
    json_decref(columns);
}
