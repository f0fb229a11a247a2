/* bin/stanc: checks a program, describes its variables, and makes its launcher. */
#include "hosts/cli/compile.h"
#include "hosts/home/home.h"
#include "parser/include.h"
#include "runtime/fit/comments.h"
#include "support/output_file.h"

#include <string.h>

static const char command_name[] = "stanc";

typedef struct {
    BmodWords include_paths, names, names_in_messages; /* clients may repeat an option, and the last counts */
    const char *output, *launcher;
    bool info, threads, version, formats, is_ignored;
    BmodWords ignored;
} StancOptions;

#define FIELD(name) offsetof(StancOptions, name)
#define IGNORED(name) \
    { name, BMOD_OPTION_FLAG, FIELD(is_ignored), .help = "has no effect" }

static const BmodOption options_in_use[] = {
    {"info", BMOD_OPTION_FLAG, FIELD(info), .help = "print the variables and included files as JSON"},
    {"include-paths", BMOD_OPTION_WORDS, FIELD(include_paths), "DIR,...", .help = "where #include looks"},
    {"name", BMOD_OPTION_WORDS, FIELD(names), "NAME", .help = "the model's name"},
    {"filename-in-msg", BMOD_OPTION_WORDS, FIELD(names_in_messages), "FILE",
     .help = "what messages call the model"},
    {"o", BMOD_OPTION_TEXT, FIELD(output), "FILE", "write a placeholder for the C++", .letter = 'o'},
    {"launcher", BMOD_OPTION_TEXT, FIELD(launcher), "FILE", .help = "write a script that runs the model"},
    {"threads", BMOD_OPTION_FLAG, FIELD(threads), .help = "have that script report STAN_THREADS=true"},
    {"version", BMOD_OPTION_FLAG, FIELD(version), .help = "name the release of Stan that this follows"},
};

static const BmodOption other_options[] = {
    IGNORED("O"),
    IGNORED("O0"),
    IGNORED("O1"),
    IGNORED("Oexperimental"),
    IGNORED("allow-undefined"),
    IGNORED("standalone-functions"),
    IGNORED("use-opencl"),
    IGNORED("warn-pedantic"),
    IGNORED("warn-uninitialized"),
    {"color", BMOD_OPTION_WORDS, FIELD(ignored), "WHEN", .help = "has no effect"},
    {"max-line-length", BMOD_OPTION_WORDS, FIELD(ignored), "N", .help = "has no effect"},
    {"canonicalize", BMOD_OPTION_WORDS, FIELD(ignored), "WHAT", .help = "has no effect"},
    {"auto-format", BMOD_OPTION_FLAG, FIELD(formats), .help = "is refused"},
    {"print-canonical", BMOD_OPTION_FLAG, FIELD(formats), .help = "is refused"},
};

/* cmdstanr 0.9 quotes values for a shell even where there is none. */
static const char *unquoted(Arena *arena, const char *text) {
    const size_t length = strlen(text);
    return length > 1 && *text == '\'' && text[length - 1] == '\''
               ? arena_strndup(arena, text + 1, length - 2)
               : text;
}

static BmodWords folders_of(Arena *arena, const BmodWords *lists) {
    BmodWords folders = {0};
    LIST_EACH (list, *lists) {
        char *rest = arena_printf(arena, "%s", *list);
        for (const char *folder; (folder = strsep(&rest, ","));)
            if (*folder) LIST_PUSH(arena, folders, unquoted(arena, folder));
    }
    return folders;
}

/* cmdstanr compiles a copy with a random name, and gives the user's as NAME_model. */
static const char *name_to_show(Arena *arena, const StancOptions *options, const char *path) {
    if (options->names_in_messages.count)
        return unquoted(arena, options->names_in_messages.items[options->names_in_messages.count - 1]);
    if (!options->names.count) return path;
    const char *name = unquoted(arena, options->names.items[options->names.count - 1]);
    const char *suffix = strrchr(name, '_');
    const size_t length = bmod_same_word(suffix, "_model") ? (size_t)(suffix - name) : strlen(name);
    return arena_printf(arena, "%.*s.stan", (int)length, name);
}

/* A tuple's "type" lists its members. */
static json_t *type_json(Type type) {
    const char *element = type.is_complex ? "complex" : type.base == BASE_INT ? "int" : "real";
    json_t *kind = type.base == BASE_TUPLE ? json_array() : json_string(element);
    for (int m = 0; type.base == BASE_TUPLE && m < type.tuple->members.count; m++)
        json_array_append_new(kind, type_json(type.tuple->members.items[m]));
    return json_pack("{so si}", "type", kind, "dimensions", type_rank(type));
}

static json_t *block_json(const TypedModel *model, BlockKind block) {
    json_t *variables = json_object();
    LIST_EACH (entry, model->blocks[block]) {
        const Variable *variable = (*entry)->kind == STMT_DECLARE ? (*entry)->variable : NULL;
        if (variable && !bmod_has_word(&model->schema->internal, variable->name))
            json_object_set_new(variables, variable->name, type_json(variable->type));
    }
    return variables;
}

/* cmdstanr demands every input, and the short form makes its own from columns. */
static void print_info(const TypedModel *model, const BmodWords *included) {
    json_t *files = json_array();
    LIST_EACH (path, *included) json_array_append_new(files, json_string(*path));
    bmod_print_json(json_pack("{so so so so so}", "inputs",
                              model->schema->columns.count ? json_object() : block_json(model, BLOCK_DATA),
                              "parameters", block_json(model, BLOCK_PARAMETERS), "transformed parameters",
                              block_json(model, BLOCK_TRANSFORMED_PARAMETERS), "generated quantities",
                              block_json(model, BLOCK_GENERATED_QUANTITIES), "included_files", files));
}

static bool save_placeholder(const char *path, BmodError *error) {
    static const FileKind kind = {"placeholder", .opening = "// Made by bmod, in place of stanc's C++.\n"};
    static const char text[] =
        "#error bmod writes no C++, so model methods and exposed functions need CmdStan\n";
    return file_save(&kind, path, file_write_bytes, &(Bytes){text, strlen(text)}, error);
}

static int translate(Arena *arena, const StancOptions *options, const char *path) {
    const Source *file = read_model(arena, path);
    if (!file) return BMOD_EXIT_FAULT;
    IncludeSearch search = {.folders = folders_of(arena, &options->include_paths)};
    Diags diags = {.arena = arena};
    const Source *whole = parse_include_from(arena, file, &search, &diags);
    diags_print(&diags, stderr);
    if (!whole) return BMOD_EXIT_FAULT;
    Source *source = arena_copy(arena, whole, 1, sizeof *whole);
    source->name = name_to_show(arena, options, path);
    const TypedModel *model = analyse_source(arena, source);
    if (!model) return BMOD_EXIT_FAULT;
    if (options->info) print_info(model, &search.found);
    BmodError error;
    const bool ok =
        (!options->output || save_placeholder(options->output, &error)) &&
        (!options->launcher || save_launcher(arena, source, options->threads, options->launcher, &error));
    return ok ? BMOD_EXIT_DONE : bmod_print_error(&error);
}

int home_stanc(Arena *arena, int argc, char **argv) {
    StancOptions options = {0};
    const BmodOptionGroup groups[] = {
        {"Options", options_in_use, COUNT_OF(options_in_use), &options},
        {"Those of Stan's compiler", other_options, COUNT_OF(other_options), &options}};
    const BmodCommand command = {.name = command_name,
                                 .operands = "MODEL",
                                 .max_operands = 1,
                                 .description =
                                     "Checks a model with bmod, for clients that expect Stan's compiler.",
                                 .example = "--info model.stan",
                                 .groups = groups,
                                 .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    if (options.version) {
        puts("stanc3 v" BMOD_STAN_MAJOR "." BMOD_STAN_MINOR ".0 (bmod)");
        return BMOD_EXIT_DONE;
    }
    if (options.formats)
        return bmod_usage_error(command_name,
                                "bmod does not format programs; it reads removed syntax as it is");
    return operands.count ? translate(arena, &options, operands.items[0])
                          : bmod_usage_error(command_name, "expected MODEL");
}
