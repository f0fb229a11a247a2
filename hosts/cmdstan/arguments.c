/* CmdStan nests its arguments in groups, but a key needs its group only where two share it, as `file` does.
 */
#include "hosts/cmdstan/arguments.h"

#include "hosts/cmdstan/cmdstan.h"
#include "runtime/sampler/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void bmod_stan_note(const char *format, ...) {
    Arena *arena = arena_new();
    va_list args;
    va_start(args, format);
    bmod_print_lines(stderr, arena_printf(arena, "note: %s\n", arena_vprintf(arena, format, args)));
    va_end(args);
    arena_free(arena);
}

/* Whether the word, up to any `=`, is in the list, where each has a space on both sides. */
static bool is_among(const char *word, const char *list) {
    const size_t length = strcspn(word, "=");
    for (const char *at = list; at[1]; at = strchr(at + 1, ' '))
        if (!strncmp(at + 1, word, length) && at[length + 1] == ' ') return true;
    return false;
}

/* STAN_METHOD_COUNT if the word names none. */
static StanMethod method_named(const char *word) {
    if (!strncmp(word, "method=", strlen("method="))) word += strlen("method=");
    StanMethod method = 0;
    while (method < STAN_METHOD_COUNT && strcmp(word, bmod_stan_method_name(method))) method++;
    return method;
}

static bool is_file(const char *path) {
    struct stat status;
    return !stat(path, &status) && !S_ISDIR(status.st_mode);
}

/* The sampler's own line has options and data files, and a file may be called `sample`. */
bool bmod_is_cmdstan_line(const BmodWords *words) {
    bool are_files = true;
    for (int i = 0; i < words->count; i++) {
        if (words->items[i][0] == '-') return false;
        are_files = are_files && is_file(words->items[i]);
    }
    return !are_files &&
           (method_named(words->items[0]) < STAN_METHOD_COUNT ||
            is_among(words->items[0], " info help help-all id init num_threads method data output random "));
}

const char *bmod_stan_key(const BmodOption *option) {
    const char *dot = strrchr(option->name, '.');
    return dot ? dot + 1 : option->name;
}

typedef struct {
    Arena *arena;
    StanArguments *arguments;
    const char *section; /* the path of the latest group, with its closing dot */
} Line;

/* The key's option in the latest group; or else outside any; or else its only one. */
static const BmodOption *find(const Line *line, const BmodOptionGroup *group, const char *key) {
    const BmodOption *found = bmod_find_option(group, arena_printf(line->arena, "%s%s", line->section, key));
    if (found || (found = bmod_find_option(group, key))) return found;
    for (const BmodOption *option = group->options; option < group->options + group->n_options; option++) {
        if (strcmp(bmod_stan_key(option), key)) continue;
        if (found) return NULL;
        found = option;
    }
    return found;
}

static bool is_idle(const BmodOption *option) {
    const size_t first = offsetof(StanArguments, idle);
    return option->offset >= first && option->offset < first + sizeof(StanIdle);
}

static bool has_default(const StanArguments *arguments, const BmodOption *option) {
    const StanArguments defaults = bmod_stan_defaults(arguments->method);
    return !memcmp((const char *)arguments + option->offset, (const char *)&defaults + option->offset,
                   option->kind == BMOD_OPTION_CHOICE ? sizeof(int) : sizeof(int64_t));
}

static bool set(Line *line, const char *word, BmodError *error) {
    const char *key = arena_strndup(line->arena, word, strcspn(word, "=")), *value = word + strlen(key);
    BmodOptionGroup group = bmod_stan_method_options(line->arguments);
    if (!find(line, &group, key)) group = bmod_stan_common_options(line->arguments);
    const BmodOption *option = find(line, &group, key);
    if (!option || !*value++)
        return bmod_fail(error, "this sampler cannot honour '%s' with the method %s", word,
                         bmod_stan_method_name(line->arguments->method));
    line->section = arena_strndup(line->arena, option->name, (size_t)(bmod_stan_key(option) - option->name));
    if (option->kind == BMOD_OPTION_TEXT && !*value) return true;
    if (option->kind == BMOD_OPTION_CHOICE && is_among(value, " false true "))
        value = *value == 't' ? "1" : "0";
    const char *wanted = bmod_set_option(line->arena, &group, option, value);
    if (wanted) return bmod_fail(error, "this sampler cannot honour '%s': it takes %s", word, wanted);
    if (is_idle(option) && !has_default(line->arguments, option))
        bmod_stan_note("'%s' has no effect, since bmod's algorithm has no such setting.", word);
    return true;
}

/* A choice may be made by its word alone. */
static bool take_bare_word(Line *line, const char *word, BmodError *error) {
    if (is_among(word, " data output random adapt ")) {
        line->section = arena_printf(line->arena, "%s.", word);
        return true;
    }
    static const char *const choices[][2] = {
        {"algorithm", " hmc fixed_param lbfgs bfgs newton meanfield fullrank "},
        {"engine", " nuts static "},
        {"metric", " diag_e dense_e unit_e "},
        {"test", " gradient "}};
    for (int i = 0; i < COUNT_OF(choices); i++)
        if (is_among(word, choices[i][1]))
            return set(line, arena_printf(line->arena, "%s=%s", choices[i][0], word), error);
    return set(line, word, error);
}

bool bmod_stan_parse(Arena *arena, const BmodWords *words, StanArguments *arguments, BmodError *error) {
    StanMethod method = STAN_METHOD_COUNT;
    for (int i = 0; i < words->count && method == STAN_METHOD_COUNT; i++)
        method = method_named(words->items[i]);
    if (method == STAN_METHOD_COUNT)
        return bmod_fail(error, "name a method, such as sample or optimize; `help` lists them all");
    *arguments = bmod_stan_defaults(method);
    Line line = {arena, arguments, ""};
    const char *threads = getenv("STAN_NUM_THREADS");
    if (threads && *threads && !set(&line, arena_printf(arena, "num_threads=%s", threads), error))
        return bmod_fail(error, "STAN_NUM_THREADS: %s", error->text);
    for (int i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (method_named(word) != method && !(strchr(word, '=') ? set : take_bare_word)(&line, word, error))
            return false;
    }
    if (arguments->max_depth > BMOD_DEPTH_LIMIT) {
        bmod_stan_note("max_depth is taken as %d, the most that this sampler allows.", BMOD_DEPTH_LIMIT);
        arguments->max_depth = BMOD_DEPTH_LIMIT;
    }
    return !arguments->diagnostic_file ||
           bmod_fail(error, "this sampler cannot honour 'diagnostic_file=%s'", arguments->diagnostic_file);
}

static void print_arguments(BmodOptionGroup group) {
    printf("\n%s:\n", group.title);
    for (const BmodOption *option = group.options; option < group.options + group.n_options; option++) {
        fputs("  ", stdout);
        for (const char *c = option->name; *c; c++) putchar(*c == '.' ? ' ' : *c);
        printf("=%s%s\n", option->value, is_idle(option) ? " (no effect)" : "");
    }
}

void bmod_stan_print_help(void) {
    puts("This sampler takes `info` and these parts of CmdStan's command line.\n"
         "For example: sample num_samples=500 data file=data.json random seed=1 output file=draws.csv");
    StanArguments arguments = {0};
    print_arguments(bmod_stan_common_options(&arguments));
    for (; arguments.method < STAN_METHOD_COUNT; arguments.method++)
        print_arguments(bmod_stan_method_options(&arguments));
}
