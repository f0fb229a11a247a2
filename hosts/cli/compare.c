#include "hosts/cli/commands.h"

#include "hosts/common/commands.h"
#include "hosts/common/progress_bar.h"
#include "present/comparison/comparison.h"
#include "runtime/fit/plan.h"
#include "runtime/owned.h"
#include "support/path.h"

#include <glob.h>
#include <unistd.h>

static const char name[] = "bmod compare";

typedef struct {
    CompareRequest request;
    bool pointwise, json, quiet, strict;
} CompareOptions;

#define FIELD(member) offsetof(CompareOptions, member)

static const BmodOption split_options[] = {
    {"folds", BMOD_OPTION_INTEGER, FIELD(request.split.n_folds), "K",
     "refit without each of K random folds of the rows, or of the groups", .low = 2,
     .high = BMOD_LARGEST_COUNT},
    {"leave-out", BMOD_OPTION_TEXT, FIELD(request.split.group), "COLUMN",
     .help = "refit without each whole group"},
    {"future", BMOD_OPTION_TEXT, FIELD(request.split.time), "COLUMN|row",
     .help = "predict each time from the earlier ones alone"},
    {"after", BMOD_OPTION_INTEGER, FIELD(request.split.n_first), "N",
     "with --future: predict the times after the first N (half of them)", .low = 1,
     .high = BMOD_LARGEST_COUNT},
    {"data", BMOD_OPTION_TEXT, FIELD(request.split.table), "FILE",
     .help = "the fitted table, for a COLUMN that no model reads"},
    {"seed", BMOD_OPTION_INTEGER, FIELD(request.split.seed), "N", "chooses the folds (0)", .low = 0,
     .high = BMOD_SEED_MAX},
};

static const BmodOption compare_options[] = {
    {"refits", BMOD_OPTION_INTEGER, FIELD(request.mending.most_refits), "N",
     "the most refits of each fit (as many as take about two minutes of a core)", .low = 0,
     .high = BMOD_LARGEST_COUNT},
    {"no-mending", BMOD_OPTION_FLAG, FIELD(request.only_weighs),
     .help = "leave points with a high k as they are"},
    {"pointwise", BMOD_OPTION_FLAG, FIELD(pointwise), .help = "give the values of each point"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print an object for each fit"},
    {"quiet", BMOD_OPTION_FLAG, FIELD(quiet), .help = "show no progress"},
    {"strict", BMOD_OPTION_FLAG, FIELD(strict), .help = "exit with status 1 if there is a warning"},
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
    CompareRequest request = options->request;
    request.mending.progress = bmod_bar_start(options->quiet);
    const bool ok = compare_fits(arena, fits, paths->count, &request, &comparison, &error);
    bmod_bar_erase();
    if (!ok) return bmod_print_error(&error);
    if (options->json)
        bmod_print_json(comparison_json(&comparison, options->pointwise));
    else
        comparison_print(&comparison, options->pointwise, stdout);
    const int status = bmod_finish_with_warnings(&comparison.warnings, options->strict);
    if (comparison.caveat) fprintf(stderr, "%s\n", comparison.caveat);
    return status;
}

int command_compare(Arena *arena, int argc, char **argv) {
    CompareOptions options = {.request.mending = {USUAL_REFITS}};
    const BmodOptionGroup groups[] = {{"What to leave out", split_options, COUNT_OF(split_options), &options},
                                      {"Comparison", compare_options, COUNT_OF(compare_options), &options}};
    const BmodCommand command = {
        .name = name,
        .operands = "FIT...",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Estimates how well each fit predicts a row that it has not seen, and gives the differences and\n"
            "stacking weights. It weighs the draws (PSIS-LOO), and integrates or refits where that fails.\n"
            "A FIT is a fit's directory, a CSV of draws with log_lik columns, or a pattern in quotes for "
            "the\n"
            "CSV files of its chains, such as 'output_*.csv'.",
        .example = "full-fit null-fit",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords paths = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &paths, &status)) return status;
    const char *conflict = compare_request_conflict(&options.request);
    return conflict ? bmod_usage_error(name, "%s", conflict) : compare(arena, &paths, &options);
}
