/* Replaces each #include by the file's text, between line markers (support/diag.h). The result needs no
 * other file, and positions in it still name the file and line that the user wrote. */
#include "parser/include.h"

#include "parser.tab.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_INCLUDES = 1000, MOST_BYTES = 64 << 20 };

typedef struct {
    Arena *arena;
    Diags *diags;
    const Source *model;
    LIST(char) text;
    int n_includes;
    IncludeSearch *search;
} Expansion;

typedef struct Inclusion {
    const Source *source;
    const char *name; /* as written in the directive; NULL for the model itself */
    ino_t inode;
    dev_t device;
    const struct Inclusion *outer;
} Inclusion;

static bool expand(Expansion *expansion, const Inclusion *file);

static void append(Expansion *expansion, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) LIST_PUSH(expansion->arena, expansion->text, text[i]);
}

static void append_marker(Expansion *expansion, int line, const char *name) {
    const char *marker =
        arena_printf(expansion->arena, "\n" LINE_MARKER "%d%s%s\n", line, name ? " " : "", name ? name : "");
    append(expansion, marker, strlen(marker));
}

/* The name is bare, or in quotes or angle brackets. Shortens the directive to end with it. */
static const char *included_name(Arena *arena, Span *directive) {
    const char *name = directive->source->text + directive->start + strlen("#include");
    name += strspn(name, " \t");
    bool is_quoted = *name == '"' || *name == '<';
    name += is_quoted;
    size_t length = strcspn(name, is_quoted ? "\">\r\n" : " \t\r\n");
    bool is_closed = name[length] == '"' || name[length] == '>';
    directive->end = (int)(name + length - directive->source->text) + is_closed;
    return arena_strndup(arena, name, length);
}

static const char *beside(Arena *arena, const Source *source, const char *name) {
    const char *slash = strrchr(source->name, '/');
    if (!slash || *name == '/') return name;
    return arena_printf(arena, "%.*s/%s", (int)(slash - source->name), source->name, name);
}

/* NULL if none has it. */
static const char *in_folders(const Expansion *expansion, const char *name) {
    struct stat status;
    for (int i = 0; *name != '/' && i < expansion->search->folders.count; i++) {
        const char *path = arena_printf(expansion->arena, "%s/%s", expansion->search->folders.items[i], name);
        if (stat(path, &status) == 0) return path;
    }
    return NULL;
}

/* Fills in the file's text and identity. Returns what went wrong, or NULL. */
static const char *load(Expansion *expansion, Inclusion *file) {
    const char *path = in_folders(expansion, file->name);
    struct stat status;
    if (!path) path = beside(expansion->arena, expansion->model, file->name);
    if (stat(path, &status) != 0) path = beside(expansion->arena, file->outer->source, file->name);
    if (stat(path, &status) != 0) return strerror(errno);
    if (!S_ISREG(status.st_mode)) return "it is not a file";
    for (const Inclusion *outer = file->outer; outer->name; outer = outer->outer)
        if (outer->inode == status.st_ino && outer->device == status.st_dev) return "it includes itself";
    if (++expansion->n_includes > MOST_INCLUDES || status.st_size + expansion->text.count > MOST_BYTES)
        return "the model would be too large";

    FILE *in = fopen(path, "rb");
    if (!in) return strerror(errno);
    char *text = ARENA_ARRAY(expansion->arena, char, status.st_size + 1);
    size_t length = fread(text, 1, (size_t)status.st_size, in);
    fclose(in);
    if (length != (size_t)status.st_size) return "it could not be read to its end";
    file->source = arena_copy(expansion->arena, &(Source){path, text, length, false}, 1, sizeof(Source));
    LIST_PUSH(expansion->arena, expansion->search->found, path);
    file->inode = status.st_ino;
    file->device = status.st_dev;
    return NULL;
}

static bool include(Expansion *expansion, const Inclusion *outer, Span *directive) {
    Inclusion file = {.name = included_name(expansion->arena, directive), .outer = outer};
    const char *fault = load(expansion, &file);
    if (!file.source) {
        diag_add(expansion->diags, DIAG_ERROR, *directive, "cannot include '%s': %s", file.name, fault);
        return false;
    }
    append_marker(expansion, 1, file.name);
    if (!expand(expansion, &file)) return false;
    append_marker(expansion, span_position(*directive).line, outer->name);
    return true;
}

static bool expand(Expansion *expansion, const Inclusion *file) {
    const Source *source = file->source;
    Diags ignored = {.arena = expansion->arena}; /* the same faults are found again in the whole text */
    TokenList tokens = lex_source(expansion->arena, source, &ignored);
    int copied = 0;
    for (int i = 0; i < tokens.count; i++) {
        if (tokens.items[i].kind != TOKEN_INCLUDE) continue;
        Span directive = {source, tokens.items[i].start, tokens.items[i].end};
        append(expansion, source->text + copied, (size_t)(directive.start - copied));
        if (!include(expansion, file, &directive)) return false;
        copied = directive.end;
    }
    append(expansion, source->text + copied, source->length - (size_t)copied);
    return true;
}

const Source *parse_expand_includes(Arena *arena, const Source *source, Diags *diags) {
    return parse_include_from(arena, source, &(IncludeSearch){0}, diags);
}

const Source *parse_include_from(Arena *arena, const Source *source, IncludeSearch *search, Diags *diags) {
    if (source->length > MOST_BYTES) {
        diag_add(diags, DIAG_ERROR, (Span){source, 0, 0}, "this file is too large to be a model");
        return NULL;
    }
    if (source->is_library || !strstr(source->text, "#include")) return source;
    Expansion expansion = {.arena = arena, .diags = diags, .model = source, .search = search};
    if (!expand(&expansion, &(Inclusion){.source = source})) return NULL;
    size_t length = (size_t)expansion.text.count;
    Source whole = {source->name, arena_strndup(arena, expansion.text.items, length), length, false};
    return arena_copy(arena, &whole, 1, sizeof whole);
}
