/* Stan's CSV layout: "# key = value" comments, a header, then rows of bare numbers. Programs write these
 * files and they run to gigabytes, so they do not go through the general reader of tables. */
#include "runtime/fit/formats.h"
#include "runtime/memory.h"
#include "runtime/parallel.h"
#include "support/number.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    FILE *in;
    char *text;
    size_t capacity, length;
    int64_t number;
    bool is_whole; /* it ended in a newline */
} Lines;

typedef struct {
    const char *path;
    Arena *arena;
    BmodWords names;
    int64_t id, n_draws, n_warmup, thin, max_depth, n_rows;
    const char *seed, *method;
    bool wants_every_row, saves_warmup, is_cut_short, failed;
    BmodChainDraws *chain;
    BmodError error;
} File;

typedef struct {
    BmodDraws *draws;
    File *files;
} Files;

static bool next_line(Lines *lines) {
    ssize_t length = getline(&lines->text, &lines->capacity, lines->in);
    if (length <= 0) return false;
    lines->is_whole = lines->text[length - 1] == '\n';
    while (length && (lines->text[length - 1] == '\n' || lines->text[length - 1] == '\r')) length--;
    lines->text[lines->length = (size_t)length] = '\0';
    if (!lines->number++ && !strncmp(lines->text, "\xef\xbb\xbf", 3))
        memmove(lines->text, lines->text + 3, (lines->length -= 3) + 1);
    return true;
}

/* A last line with no newline was cut short, perhaps in the middle of a number. */
static bool holds_cells(const Lines *lines) {
    return lines->length && lines->text[0] != '#' && lines->is_whole;
}

static void close_lines(Lines *lines) {
    if (lines->in) fclose(lines->in);
    free(lines->text);
}

bool bmod_is_stan_csv(const char *path) {
    Lines lines = {.in = fopen(path, "re")};
    while (lines.in && next_line(&lines) && !holds_cells(&lines)) continue;
    char *header = lines.number ? lines.text : NULL;
    bool is_stan = header && !strncmp(header, "lp__,", 5);
    for (const char *name; is_stan && (name = strsep(&header, ","));)
        is_stan = !bmod_is_index_name(name, "chain");
    close_lines(&lines);
    return is_stan;
}

static void read_setting(File *file, const char *comment) {
    char key[32], value[32];
    if (sscanf(comment, "# %31[a-z_] = %31s", key, value) != 2) return;
    int64_t number = strtoll(value, NULL, 10);
    if (!strcmp(key, "id")) file->id = number;
    if (!strcmp(key, "num_samples")) file->n_draws = number;
    if (!strcmp(key, "num_warmup")) file->n_warmup = number;
    if (!strcmp(key, "thin") && number > 0) file->thin = number;
    if (!strcmp(key, "max_depth")) file->max_depth = number;
    if (!strcmp(key, "save_warmup")) file->saves_warmup = number || !strcmp(value, "true");
    if (!strcmp(key, "algorithm") && !strcmp(value, "fixed_param")) file->saves_warmup = false;
    if (!strcmp(key, "seed")) file->seed = arena_printf(file->arena, "%s", value);
    if (!strcmp(key, "method")) file->method = arena_printf(file->arena, "%s", value);
}

static int64_t thinned(const File *file, int64_t count) {
    return count > 0 ? (count - 1) / file->thin + 1 : 0;
}

static int64_t n_warmup_rows(const File *file) {
    return file->saves_warmup && !file->wants_every_row ? thinned(file, file->n_warmup) : 0;
}

static void finish_pass(File *file, Lines *lines) {
    if (!lines->in || ferror(lines->in))
        file->failed = !bmod_fail(&file->error, "cannot read %s: %s", file->path, strerror(errno));
    close_lines(lines);
}

/* The first pass: settings, names and the number of rows. */
static void survey(void *shared, int64_t job, int worker) {
    (void)worker;
    File *file = &((Files *)shared)->files[job];
    Lines lines = {.in = fopen(file->path, "re")};
    while (lines.in && next_line(&lines)) {
        if (file->names.count) {
            file->n_rows += holds_cells(&lines);
            file->is_cut_short = !lines.is_whole && lines.text[0] != '#';
        } else if (holds_cells(&lines)) {
            char *header = arena_strndup(file->arena, lines.text, lines.length);
            for (char *name; (name = strsep(&header, ","));) LIST_PUSH(file->arena, file->names, name);
        } else {
            read_setting(file, lines.text);
        }
    }
    file->n_rows = file->n_rows > n_warmup_rows(file) ? file->n_rows - n_warmup_rows(file) : 0;
    finish_pass(file, &lines);
}

static bool parse_row(File *file, const Lines *lines, double *row) {
    const char *cell = lines->text, *end = cell + lines->length;
    for (int i = 0; i < file->names.count; i++) {
        const char *comma = memchr(cell, ',', (size_t)(end - cell));
        if (!comma != (i + 1 == file->names.count))
            return bmod_fail(&file->error, "%s:%" PRId64 ": this row has %s cells than the header's %d",
                             file->path, lines->number, comma ? "more" : "fewer", file->names.count);
        size_t length = (size_t)((comma ? comma : end) - cell);
        if (!number_parse(cell, length, &row[i]))
            return bmod_fail(&file->error, "%s:%" PRId64 ": '%.*s' in column %s is not a number", file->path,
                             lines->number, (int)(length < 40 ? length : 40), cell, file->names.items[i]);
        cell += length + 1;
    }
    return true;
}

static void read_rows(void *shared, int64_t job, int worker) {
    (void)worker;
    Files *files = shared;
    File *file = &files->files[job];
    if (!file->chain) return;
    double *row = bmod_array_in(file->arena, file->names.count);
    Lines lines = {.in = fopen(file->path, "re")};
    int64_t n_to_skip = 1 + n_warmup_rows(file);
    while (lines.in && !file->failed && file->chain->count < file->n_rows && next_line(&lines)) {
        if (!holds_cells(&lines) || n_to_skip-- > 0) continue;
        file->failed = !parse_row(file, &lines, row);
        if (!file->failed) bmod_draws_append(files->draws, file->chain, row);
    }
    finish_pass(file, &lines);
}

static bool run_pass(Files *files, int count, BmodJob *pass, BmodError *error) {
    bmod_run_jobs(count, bmod_core_count(), pass, files);
    for (int i = 0; i < count; i++)
        if (files->files[i].failed) return bmod_fail(error, "%s", files->files[i].error.text);
    return true;
}

static bool add_chain(BmodDraws *draws, const File *file, BmodError *error) {
    if (!file->wants_every_row && file->method && strcmp(file->method, "sample"))
        return bmod_fail(error, "%s holds the result of '%s', not draws from a sampler", file->path,
                         file->method);
    if (file->is_cut_short || file->n_rows < thinned(file, file->n_draws)) draws->incomplete = true;
    if (!file->n_rows) return true;
    if (file->max_depth > draws->max_depth) draws->max_depth = file->max_depth;
    return bmod_agree_on_columns(draws, &file->names, true, file->path, error) &&
           bmod_draws_add_chain(draws, file->id, file->n_rows, bmod_spill_directory(), error);
}

/* A chain counted twice would pass for convergence. */
static bool check_distinct(const File *files, int count, BmodError *error) {
    for (const File *one = files; one < files + count; one++)
        for (const File *other = files; other < one; other++)
            if (one->chain && other->chain && one->seed && other->seed && one->id == other->id &&
                !strcmp(one->seed, other->seed) &&
                *bmod_draw_at(one->chain, 0, 0) == *bmod_draw_at(other->chain, 0, 0))
                return bmod_fail(error,
                                 "%s and %s hold the same draws (seed %s, chain %" PRId64
                                 "). Runs that are pooled need different --first-chain or --seed.",
                                 other->path, one->path, one->seed, one->id);
    return true;
}

static bool read_files(BmodDraws *draws, const BmodWords *paths, bool wants_every_row, BmodError *error) {
    int count = paths->count, next_chain = draws->chains.count;
    Files files = {draws, ARENA_ARRAY(draws->arena, File, count)};
    for (int i = 0; i < count; i++)
        files.files[i] = (File){.path = paths->items[i],
                                .arena = arena_new(),
                                .id = i + 1,
                                .thin = 1,
                                .wants_every_row = wants_every_row};
    bool ok = run_pass(&files, count, survey, error);
    for (int i = 0; ok && i < count; i++) ok = add_chain(draws, &files.files[i], error);
    for (int i = 0; ok && i < count; i++)
        if (files.files[i].n_rows) files.files[i].chain = &draws->chains.items[next_chain++];
    ok = ok && run_pass(&files, count, read_rows, error) && check_distinct(files.files, count, error);
    for (int i = 0; i < count; i++) arena_free(files.files[i].arena);
    return ok;
}

bool bmod_read_stan_csv(BmodDraws *draws, const BmodWords *paths, BmodError *error) {
    return read_files(draws, paths, false, error);
}

bool bmod_read_stan_rows(BmodDraws *draws, const char *path, BmodError *error) {
    return read_files(draws, &(BmodWords){&path, 1}, true, error);
}
