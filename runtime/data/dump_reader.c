/* The file is rewritten as JSON, for that reader. Nothing in it is evaluated.
 *
 *     file       (name "<-" value [";"])...
 *     value      vector | "structure(" vector ", " (".Dim" | "dim") "=" vector ")"
 *     vector     run | "c(" run, ... ")" | ("integer" | "double" | "numeric") "(" count ")"
 *     run        number [":" number]
 */
#include "runtime/data/dump_reader.h"

#include "support/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* A few characters, as in 1:1e9, could otherwise ask for all the memory. */
static const double most_values = 1e8;

typedef LIST(double) Numbers;

typedef struct {
    Arena *arena;
    const char *path, *text, *at;
    BmodError *error;
} Dump;

bool is_dump_file(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (!strcasecmp(dot, ".R") || !strcasecmp(dot, ".rdump") || !strcasecmp(dot, ".dump"));
}

static bool fail(const Dump *dump, const char *expected) {
    int line = 1;
    for (const char *c = dump->text; c < dump->at; c++) line += *c == '\n';
    return bmod_fail(dump->error,
                     "%s:%d: expected %s. An R file of data may only assign numbers and arrays of them, "
                     "as dump() writes them",
                     dump->path, line, expected);
}

static void skip_space(Dump *dump) {
    while (isspace((unsigned char)*dump->at) || *dump->at == '#')
        dump->at += *dump->at == '#' ? strcspn(dump->at, "\n") : 1;
}

static bool accept(Dump *dump, const char *word) {
    skip_space(dump);
    if (strncmp(dump->at, word, strlen(word))) return false;
    dump->at += strlen(word);
    return true;
}

static bool expect(Dump *dump, const char *word) {
    return accept(dump, word) || fail(dump, arena_printf(dump->arena, "'%s'", word));
}

static bool accept_call(Dump *dump, const char *function) {
    const char *start = dump->at;
    if (accept(dump, function) && accept(dump, "(")) return true;
    dump->at = start;
    return false;
}

/* R's NA becomes a NaN, and so a missing value. */
static bool read_number(Dump *dump, double *value) {
    static const struct {
        const char *word;
        double value;
    } words[] = {{"NA_integer_", NAN}, {"NA_real_", NAN}, {"NA", NAN}, {"TRUE", 1}, {"FALSE", 0}};
    for (int i = 0; i < COUNT_OF(words); i++) {
        *value = words[i].value;
        if (accept(dump, words[i].word)) return true;
    }
    const size_t length = strcspn(dump->at, ",():;# \t\r\n");
    const size_t suffix = length && dump->at[length - 1] == 'L';
    if (!number_parse(dump->at, length - suffix, value)) return fail(dump, "a number");
    dump->at += length;
    return true;
}

static bool is_whole(double value) { return fabs(value) <= INT32_MAX && value == floor(value); }

/* Adds `count` numbers, which go up by `step`. */
static bool add_run(Dump *dump, Numbers *numbers, double first, double step, double count) {
    if (!is_whole(count) || count < 0 || count + numbers->count > most_values)
        return fail(dump, "a count from 0 to 100 million");
    for (int i = 0; i < (int)count; i++) LIST_PUSH(dump->arena, *numbers, first + step * i);
    return true;
}

static bool read_run(Dump *dump, Numbers *numbers, bool *is_range) {
    double first = 0, last = 0;
    if (!read_number(dump, &first)) return false;
    *is_range = accept(dump, ":");
    if (!*is_range) return add_run(dump, numbers, first, 0, 1);
    return read_number(dump, &last) &&
           ((is_whole(first) && is_whole(last)) || fail(dump, "whole numbers around ':'")) &&
           add_run(dump, numbers, first, last < first ? -1 : 1, fabs(last - first) + 1);
}

/* As in Stan, c(1) is an array and 1 is not. */
static bool read_vector(Dump *dump, Numbers *numbers, bool *is_array) {
    *is_array = true;
    if (accept_call(dump, "integer") || accept_call(dump, "double") || accept_call(dump, "numeric")) {
        double count = 0;
        return accept(dump, ")") ||
               (read_number(dump, &count) && add_run(dump, numbers, 0, 0, count) && expect(dump, ")"));
    }
    if (!accept_call(dump, "c")) return read_run(dump, numbers, is_array);
    if (accept(dump, ")")) return true;
    do
        if (!read_run(dump, numbers, &(bool){false})) return false;
    while (accept(dump, ","));
    return expect(dump, ")");
}

static bool check_sizes(const Dump *dump, Numbers sizes, int count) {
    double product = 1, n_arrays = 1;
    LIST_EACH (size, sizes) {
        if (!is_whole(*size) || *size < 0) return fail(dump, "whole numbers as dimensions");
        product *= *size;
        n_arrays = fmax(n_arrays, product);
    }
    if (!sizes.count || sizes.count > DATA_MAX_RANK) return fail(dump, "from 1 to 8 dimensions");
    return (product == count && n_arrays <= most_values) ||
           fail(dump, arena_printf(dump->arena, "dimensions that hold the %d values", count));
}

static bool read_value(Dump *dump, Numbers *values, Numbers *sizes) {
    const bool has_sizes = accept_call(dump, "structure");
    bool is_array = false;
    if (!read_vector(dump, values, &is_array)) return false;
    if (has_sizes)
        return expect(dump, ",") && (accept(dump, "dim") || expect(dump, ".Dim")) && expect(dump, "=") &&
               read_vector(dump, sizes, &is_array) && expect(dump, ")") &&
               check_sizes(dump, *sizes, values->count);
    if (is_array) LIST_PUSH(dump->arena, *sizes, values->count);
    return true;
}

/* R has the first index fastest, and JSON has it outermost. */
static void write_array(FILE *out, const double *values, int64_t offset, int64_t stride, const double *sizes,
                        int rank) {
    if (!rank) {
        char text[NUMBER_TEXT_MAX + 1];
        const double value = values[offset];
        *number_format(text, value) = '\0';
        fputs(isfinite(value) ? text : isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity", out);
        return;
    }
    fputc('[', out);
    for (int64_t i = 0; i < (int64_t)*sizes; i++) {
        if (i) fputc(',', out);
        write_array(out, values, offset + i * stride, stride * (int64_t)*sizes, sizes + 1, rank - 1);
    }
    fputc(']', out);
}

static bool copy_name(Dump *dump, FILE *out) {
    const char quote[] = {strchr("\"'`", *dump->at) ? *dump->at : '\0', '\0'};
    const char *name = dump->at += strlen(quote);
    while (isalnum((unsigned char)*dump->at) || *dump->at == '_' || *dump->at == '.') dump->at++;
    if (dump->at == name) return fail(dump, "a variable's name");
    fprintf(out, "\"%.*s\":", (int)(dump->at - name), name);
    return expect(dump, quote);
}

static bool rewrite(Dump *dump, FILE *out) {
    fputc('{', out);
    skip_space(dump);
    for (bool is_first = true; *dump->at; is_first = false) {
        Numbers values = {0}, sizes = {0};
        if (!is_first) fputc(',', out);
        if (!copy_name(dump, out) || !(accept(dump, "=") || expect(dump, "<-")) ||
            !read_value(dump, &values, &sizes))
            return false;
        write_array(out, values.items, 0, 1, sizes.items, sizes.count);
        accept(dump, ";");
        skip_space(dump);
    }
    fputc('}', out);
    return true;
}

bool inputs_read_dump(Inputs *inputs, FILE *in, const char *path, BmodError *error) {
    char *text = NULL, *json = NULL;
    size_t capacity = 0, json_length = 0;
    const ssize_t length = getdelim(&text, &capacity, '\0', in);
    Dump dump = {arena_new(), path, text, text, error};
    FILE *out = open_memstream(&json, &json_length);
    if (!out) out_of_memory();
    bool ok = length > 0 && text[length - 1] ? rewrite(&dump, out) : bmod_fail(error, "%s is not text", path);
    if (fclose(out)) out_of_memory();
    arena_free(dump.arena);
    free(text);
    ok = ok && inputs_read_json_text(inputs, json, path, error);
    free(json);
    return ok;
}
