/* Stan's CSV layout: "# key = value" comments, a header, then rows of bare numbers. Programs write these
 * files and they run to gigabytes, so they do not go through the general reader of tables. */
#include "runtime/fit/checksums.h"
#include "runtime/fit/formats.h"
#include "runtime/fit/manifest.h"
#include "runtime/memory.h"
#include "support/file_view.h"
#include "support/number.h"
#include "support/parallel.h"
#include "support/rereadable.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    off_t offset;
    int64_t n_lines; /* before it */
} Position;

typedef struct {
    FILE *in;
    off_t offset; /* of the next line */
    char *text;
    size_t capacity, length;
    int64_t number;
    bool is_whole; /* it ended in a newline */
} Lines;

/* One chain of a file. */
typedef struct {
    BmodChainSource source;
    Position start, next; /* the latter is that of a further chain, or 0 */
    uint32_t checksum;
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
    LIST(File) list;
    int first; /* that a pass reads */
} Files;

static Lines open_lines(const char *path, Position start) {
    Lines lines = {fopen(strcmp(path, "-") ? path : "/dev/stdin", "re"), start.offset,
                   .number = start.n_lines};
    if (lines.in) fseeko(lines.in, start.offset, SEEK_SET);
    return lines;
}

static bool next_line(Lines *lines) {
    ssize_t length = getline(&lines->text, &lines->capacity, lines->in);
    if (length <= 0) return false;
    lines->offset += length;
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

static bool is_header(const char *line) { return !strncmp(line, "lp__,", 5); }

static void close_lines(Lines *lines) {
    if (lines->in) fclose(lines->in);
    free(lines->text);
}

bool bmod_is_stan_csv(const char *path) {
    Lines lines = open_lines(path, (Position){0});
    while (lines.in && next_line(&lines) && !holds_cells(&lines)) continue;
    char *header = lines.number ? lines.text : NULL;
    bool is_stan = header && is_header(header);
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
        file->failed = !bmod_fail(&file->error, "cannot read %s: %s", file->source.name, strerror(errno));
    close_lines(lines);
}

/* The first pass: settings, names and the number of rows. */
static void survey(void *shared, int64_t job, int worker) {
    (void)worker;
    Files *files = shared;
    File *file = &files->list.items[files->first + job];
    Position after_cells = {0};
    Lines lines = open_lines(file->source.path, file->start);
    while (lines.in && next_line(&lines)) {
        if (file->names.count && is_header(lines.text)) {
            file->next = after_cells;
            break;
        }
        if (holds_cells(&lines)) after_cells = (Position){lines.offset, lines.number};
        if (holds_cells(&lines) && file->source.manifest)
            file->checksum = checksum_add(file->checksum, lines.text, lines.length);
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
                             file->source.name, lines->number, comma ? "more" : "fewer", file->names.count);
        size_t length = (size_t)((comma ? comma : end) - cell);
        if (!number_parse(cell, length, &row[i]))
            return bmod_fail(&file->error, "%s:%" PRId64 ": '%.*s' in column %s is not a number",
                             file->source.name, lines->number, (int)(length < 40 ? length : 40), cell,
                             file->names.items[i]);
        cell += length + 1;
    }
    return true;
}

static void read_rows(void *shared, int64_t job, int worker) {
    (void)worker;
    Files *files = shared;
    File *file = &files->list.items[job];
    if (!file->chain) return;
    double *row = bmod_array_in(file->arena, file->names.count);
    Lines lines = open_lines(file->source.path, file->start);
    int64_t n_to_skip = 1 + n_warmup_rows(file);
    while (lines.in && !file->failed && file->chain->count < file->n_rows && next_line(&lines)) {
        if (!holds_cells(&lines) || n_to_skip-- > 0) continue;
        file->failed = !parse_row(file, &lines, row);
        if (!file->failed) bmod_draws_append(files->draws, file->chain, row);
    }
    finish_pass(file, &lines);
}

static bool run_pass(Files *files, int first, BmodJob *pass, BmodError *error) {
    files->first = first;
    bmod_run_jobs(files->list.count - first, bmod_core_count(), pass, files);
    for (int i = first; i < files->list.count; i++)
        if (files->list.items[i].failed) return bmod_fail(error, "%s", files->list.items[i].error.text);
    return true;
}

static void add_file(Files *files, BmodChainSource source, Position start, bool wants_every_row) {
    LIST_PUSH(files->draws->arena, files->list,
              ((File){.source = source,
                      .start = start,
                      .arena = arena_new(),
                      .id = files->list.count + 1,
                      .thin = 1,
                      .wants_every_row = wants_every_row}));
}

static bool survey_all(Files *files, BmodError *error) {
    for (int first = 0, end; first < files->list.count; first = end) {
        if (!run_pass(files, first, survey, error)) return false;
        end = files->list.count;
        for (int i = first; i < end; i++) {
            const File *file = &files->list.items[i];
            if (file->next.offset) add_file(files, file->source, file->next, file->wants_every_row);
        }
    }
    return true;
}

/* The chains of a run that has not ended are short as a matter of course. */
static bool check_whole(BmodDraws *draws, const File *file, BmodError *error) {
    const json_t *manifest = file->source.manifest;
    const int64_t n_planned = thinned(file, file->n_draws);
    const bool is_short = !file->n_rows || file->n_rows < n_planned;
    if (!file->n_rows)
        bmod_note_gap(draws, file->source.name, file->names.count ? "holds no draws" : "is empty");
    else if (is_short && (!manifest || bmod_manifest_is_complete(manifest)))
        bmod_note_gap(draws, file->source.name,
                      arena_printf(file->arena, "has only %" PRId64 " of its %" PRId64 " draws", file->n_rows,
                                   n_planned));
    else if (file->is_cut_short && !manifest)
        bmod_note_gap(draws, file->source.name, "ends in the middle of a row");
    draws->incomplete |= is_short || file->is_cut_short;
    const bool has_lost_rows =
        !file->n_rows || (is_short && n_planned == bmod_manifest_option(manifest, "draws"));
    return bmod_check_chain(file->arena, manifest, file->source.name, has_lost_rows ? NULL : &file->checksum,
                            error);
}

static bool add_chain(BmodDraws *draws, const File *file, BmodError *error) {
    if (!file->wants_every_row && file->method && strcmp(file->method, "sample") &&
        !bmod_manifest_is_approximate(file->source.manifest))
        return bmod_fail(error, "%s holds the result of '%s', not draws from a sampler", file->source.name,
                         file->method);
    if (!check_whole(draws, file, error)) return false;
    if (!file->n_rows) return true;
    if (file->max_depth > draws->max_depth) draws->max_depth = file->max_depth;
    return bmod_agree_on_columns(draws, &file->names, true, file->source.name, error) &&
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
                                 other->source.name, one->source.name, one->seed, one->id);
    return true;
}

static bool read_files(BmodDraws *draws, const BmodChainSources *sources, bool wants_every_row,
                       BmodError *error) {
    int next_chain = draws->chains.count;
    Files files = {.draws = draws};
    for (int i = 0; i < sources->count; i++)
        add_file(&files, sources->items[i], (Position){0}, wants_every_row);
    bool ok = survey_all(&files, error);
    File *const all = files.list.items;
    const int count = files.list.count;
    for (int i = 0; ok && i < count; i++) ok = add_chain(draws, &all[i], error);
    for (int i = 0; ok && i < count; i++)
        if (all[i].n_rows) all[i].chain = &draws->chains.items[next_chain++];
    ok = ok && run_pass(&files, 0, read_rows, error) && check_distinct(all, count, error);
    for (int i = 0; i < count; i++) arena_free(all[i].arena);
    return ok;
}

bool bmod_read_chains(BmodDraws *draws, const BmodChainSources *sources, BmodError *error) {
    return read_files(draws, sources, false, error);
}

bool bmod_read_stan_csv(BmodDraws *draws, const BmodWords *paths, BmodError *error) {
    BmodChainSources sources = {0};
    for (int i = 0; i < paths->count; i++)
        LIST_PUSH(draws->arena, sources, ((BmodChainSource){paths->items[i], paths->items[i], NULL}));
    return bmod_read_chains(draws, &sources, error);
}

bool bmod_read_stan_rows(BmodDraws *draws, const char *path, BmodError *error) {
    BmodChainSource source = {path, rereadable_path(draws->arena, path, error), NULL};
    return source.path && read_files(draws, &(BmodChainSources){&source, 1}, true, error);
}
