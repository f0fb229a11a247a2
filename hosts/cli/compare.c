#include "hosts/cli/commands.h"

#include "hosts/common/commands.h"
#include "present/comparison/comparison.h"
#include "runtime/owned.h"
#include "support/path.h"

#include <glob.h>
#include <unistd.h>

typedef struct {
    bool pointwise, json, strict;
} CompareOptions;

static const BmodOption compare_options[] = {
    {"pointwise", BMOD_OPTION_FLAG, offsetof(CompareOptions, pointwise),
     .help = "give the values of each point"},
    {"json", BMOD_OPTION_FLAG, offsetof(CompareOptions, json), .help = "print an object for each fit"},
    {"strict", BMOD_OPTION_FLAG, offsetof(CompareOptions, strict),
     .help = "exit with status 1 if there is a warning"},
};

static BmodWords files_matching(Arena *arena, const char *pattern) {
    BmodWords paths = {0};
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        LIST_PUSH(arena, paths, arena_printf(arena, "%s", found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

/* A fit's directory, a file of draws, or a pattern for the files of its chains. */
static const BmodFit *read_operand(Arena *arena, const char *path, BmodError *error) {
    BmodWords paths = access(path, F_OK) ? files_matching(arena, path) : (BmodWords){0};
    for (int i = 0; i < paths.count; i++) {
        if (!is_directory(paths.items[i])) continue;
        bmod_fail(error, "%s matches the directory %s; a pattern in quotes is for CSV files", path,
                  paths.items[i]);
        return NULL;
    }
    if (!paths.count) LIST_PUSH(arena, paths, path);
    BmodFit *fit = bmod_own_fit(arena, bmod_fit_read(&paths, error));
    if (fit) fit->name = path;
    return fit;
}

static int compare(Arena *arena, const BmodWords *paths, const CompareOptions *options) {
    BmodError error;
    const BmodFit **fits = ARENA_ARRAY(arena, const BmodFit *, paths->count);
    for (int f = 0; f < paths->count; f++) {
        fits[f] = read_operand(arena, paths->items[f], &error);
        if (!fits[f]) return bmod_print_error(&error);
    }
    Comparison comparison;
    if (!compare_fits(arena, fits, paths->count, &comparison, &error)) return bmod_print_error(&error);
    if (options->json)
        bmod_print_json(comparison_json(&comparison, options->pointwise));
    else
        comparison_print(&comparison, options->pointwise, stdout);
    const int status = bmod_finish_with_warnings(&comparison.warnings, options->strict);
    if (comparison.caveat) fprintf(stderr, "%s\n", comparison.caveat);
    return status;
}

int command_compare(Arena *arena, int argc, char **argv) {
    CompareOptions options = {0};
    const BmodOptionGroup group = {"Comparison", compare_options, COUNT_OF(compare_options), &options};
    const BmodCommand command = {
        .name = "bmod compare",
        .operands = "FIT...",
        .min_operands = 1,
        .max_operands = -1,
        .description = "Estimates how well each fit predicts a row that it has not seen (PSIS-LOO and WAIC), "
                       "and gives the\n"
                       "differences and stacking weights. A FIT is a fit's directory, a CSV of draws with "
                       "log_lik columns,\n"
                       "or a pattern in quotes for the CSV files of its chains, such as 'output_*.csv'.",
        .example = "full-fit null-fit",
        .groups = &group,
        .n_groups = 1};
    BmodWords paths = {0};
    int status = BMOD_EXIT_DONE;
    return bmod_parse_options(arena, &command, argc, argv, &paths, &status) ? compare(arena, &paths, &options)
                                                                            : status;
}
