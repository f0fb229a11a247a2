#include "analysis/calibration/truths.h"

#include "runtime/diagnostics/summary.h"
#include "runtime/sampler/start.h"
#include "support/number.h"

#include <math.h>
#include <string.h>

const int64_t *column_offsets(const BmodRun *refit) {
    const BmodDraws *draws = refit->fit->draws;
    int64_t *offsets = ARENA_ARRAY(draws->arena, int64_t, draws->columns.count);
    for (int c = 0; c < draws->columns.count; c++) {
        const BmodColumn *column = &draws->columns.items[c];
        offsets[c] = column->is_sampler ? -1
                     : c && !strcmp(column->variable, column[-1].variable)
                         ? offsets[c - 1] + 1
                         : bmod_instance_find(refit->instance, column->variable)->offset;
    }
    return offsets;
}

static bool parse_list(Arena *arena, const char *text, BmodNumbers *numbers) {
    const size_t length = strlen(text);
    const bool is_list = length > 1 && text[0] == '[' && text[length - 1] == ']';
    char *rest = arena_strndup(arena, text + is_list, is_list ? length - 2 : length);
    do {
        const char *word = strsep(&rest, ",");
        double number = 0;
        word += strspn(word, " ");
        if (!number_parse(word, strlen(word), &number) || !isfinite(number)) return false;
        LIST_PUSH(arena, *numbers, number);
    } while (rest);
    return true;
}

static bool read_setting(const BmodDraws *draws, const char *word, double *truths, BmodError *error) {
    const char *equals = strrchr(word, '='),
               *name = arena_strndup(draws->arena, word, (size_t)(equals - word));
    bool *is_named = ARENA_ARRAY(draws->arena, bool, draws->columns.count);
    BmodNumbers numbers = {0};
    if (!parse_list(draws->arena, equals + 1, &numbers))
        return bmod_fail(error, "expected a number, or a list such as [1, 2]");
    if (!bmod_mark_named(draws, name, is_named, error)) return false;
    int n_named = 0;
    for (int c = 0; c < draws->columns.count; c++) {
        if (!is_named[c] || draws->columns.items[c].is_sampler) continue;
        truths[c] = numbers.items[n_named < numbers.count ? n_named : 0];
        n_named++;
    }
    return (n_named && equals[1] != '[') || numbers.count == n_named ||
           bmod_fail(error, "'%s' has %d value%s, not %d", name, n_named, n_named == 1 ? "" : "s",
                     numbers.count);
}

static bool copy_variables(const BmodRun *refit, const BmodData *file, double *truths, BmodError *error) {
    const BmodDraws *draws = refit->fit->draws;
    bool any = false;
    for (int c = 0; c < draws->columns.count; c++) {
        const BmodColumn *column = &draws->columns.items[c];
        if (column->is_sampler || !bmod_data_has(file, column->variable)) continue;
        const BmodVariable *variable = bmod_instance_find(refit->instance, column->variable);
        if (!bmod_read_variable(draws->arena, file, variable, truths + c, error)) return false;
        for (int64_t i = 0; i < variable->count; i++)
            if (!isfinite(truths[c + i]))
                return bmod_fail(error, "%s is missing or infinite", column[i].shown);
        c += (int)variable->count - 1;
        any = true;
    }
    return any || bmod_fail(error, "it names none of the model's parameters");
}

static bool read_file(const BmodRun *refit, const char *path, double *truths, BmodError *error) {
    BmodData *file = bmod_data_of_file(path, error);
    if (!file) return false;
    const bool ok = copy_variables(refit, file, truths, error);
    bmod_data_free(file);
    return ok;
}

const double *read_truths(const BmodRun *refit, const BmodWords *words, BmodError *error) {
    double *truths = bmod_array_in(refit->fit->draws->arena, refit->fit->draws->columns.count);
    for (int c = 0; c < refit->fit->draws->columns.count; c++) truths[c] = NAN;
    for (int w = 0; w < words->count; w++) {
        const char *word = words->items[w];
        if (strchr(word, '=') ? read_setting(refit->fit->draws, word, truths, error)
                              : read_file(refit, word, truths, error))
            continue;
        bmod_reword(error, "--true %s: %s", word, error->text);
        return NULL;
    }
    return truths;
}
