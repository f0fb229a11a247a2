/* table.csv: a row for each joint state, in the layout of a chain's file. */
#include "runtime/exact/exact.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/formats.h"
#include "support/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { POSTERIOR, LOG_PRIOR, LOG_LIKELIHOOD, N_LEADING };
static const char *const leading_names[N_LEADING] = {"posterior__", "log_prior__", "log_likelihood__"};

bool bmod_exact_reserve(BmodDraws *draws, int64_t n_states, BmodError *error) {
    if (!bmod_draws_add_chain(draws, 1, n_states, bmod_spill_directory(), error)) return false;
    draws->is_exact = true;
    draws->chains.items[0].count = n_states;
    draws->weights = ARENA_ARRAY(draws->arena, double, n_states);
    draws->log_prior = ARENA_ARRAY(draws->arena, double, n_states);
    draws->log_likelihood = ARENA_ARRAY(draws->arena, double, n_states);
    return true;
}

static void write_cell(double value, bool is_last, FILE *out) {
    char text[NUMBER_TEXT_MAX + 1];
    char *end = number_format(text, value);
    *end++ = is_last ? '\n' : ',';
    fwrite_unlocked(text, 1, (size_t)(end - text), out);
}

void bmod_exact_write(const void *table, FILE *out) {
    const BmodDraws *draws = table;
    const BmodChainDraws *states = draws->chains.items;
    const int n_columns = draws->columns.count;
    for (int i = 0; i < N_LEADING; i++) fprintf(out, "%s%s", i ? "," : "", leading_names[i]);
    for (int c = 0; c < n_columns; c++) fprintf(out, ",%s", draws->columns.items[c].name);
    fputc('\n', out);
    for (int64_t s = 0; s < states->count; s++) {
        write_cell(draws->weights[s], false, out);
        write_cell(draws->log_prior[s], false, out);
        write_cell(draws->log_likelihood[s], !n_columns, out);
        for (int c = 0; c < n_columns; c++) write_cell(*bmod_draw_at(states, s, c), c + 1 == n_columns, out);
    }
}

static bool check_whole(const BmodDraws *file, const char *path, int64_t n_states, BmodError *error) {
    if (!file->chains.count || file->chains.items[0].count != n_states)
        return bmod_fail(error, "%s should have a row for each of %" PRId64 " states, but has not", path,
                         n_states);
    for (int i = 0; i < N_LEADING; i++)
        if (bmod_draws_find(file, leading_names[i]) != i)
            return bmod_fail(error, "column %d of %s should be %s", i + 1, path, leading_names[i]);
    double total = 0;
    for (int64_t s = 0; s < n_states; s++) total += *bmod_draw_at(file->chains.items, s, POSTERIOR);
    return fabs(total - 1) < 1e-6 ||
           bmod_fail(error, "the posterior probabilities in %s add up to %g, not 1", path, total);
}

static bool is_column_of(const char *column, const char *variable) {
    const size_t length = strlen(variable);
    return !strncmp(column, variable, length) && (!column[length] || column[length] == '.');
}

static bool check_columns(const BmodDraws *file, const char *path, const json_t *variables,
                          BmodError *error) {
    const char *name = NULL;
    const json_t *variable = NULL;
    json_object_foreach((json_t *)variables, name, variable) {
        const json_t *sizes = json_object_get(variable, "sizes");
        double n_lacking = 1;
        for (size_t d = 0; d < json_array_size(sizes); d++)
            n_lacking *= json_number_value(json_array_get(sizes, d));
        for (int c = 0; c < file->columns.count; c++)
            n_lacking -= is_column_of(file->columns.items[c].name, name);
        if (n_lacking > 0) return bmod_fail(error, "%s lacks a column of '%s'", path, name);
    }
    return true;
}

static bool copy_states(BmodDraws *draws, const BmodDraws *file, BmodError *error) {
    const BmodChainDraws *rows = file->chains.items;
    for (int c = N_LEADING; c < file->columns.count; c++)
        bmod_draws_add_column(draws, file->columns.items[c].name, true);
    if (!bmod_exact_reserve(draws, rows->count, error)) return false;
    for (int64_t s = 0; s < rows->count; s++) {
        draws->weights[s] = *bmod_draw_at(rows, s, POSTERIOR);
        draws->log_prior[s] = *bmod_draw_at(rows, s, LOG_PRIOR);
        draws->log_likelihood[s] = *bmod_draw_at(rows, s, LOG_LIKELIHOOD);
        for (int c = 0; c < draws->columns.count; c++)
            *bmod_draw_at(draws->chains.items, s, c) = *bmod_draw_at(rows, s, N_LEADING + c);
    }
    return true;
}

bool bmod_exact_read(BmodDraws *draws, const char *directory, int64_t n_states, const json_t *variables,
                     BmodError *error) {
    BmodDraws *file = bmod_draws_new();
    const char *path = arena_printf(file->arena, "%s/" BMOD_FIT_TABLE, directory);
    const bool ok = bmod_read_stan_csv(file, &(BmodWords){&path, 1}, error) &&
                    check_whole(file, path, n_states, error) && check_columns(file, path, variables, error) &&
                    copy_states(draws, file, error);
    bmod_draws_free(file);
    return ok;
}
