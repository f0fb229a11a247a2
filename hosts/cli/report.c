#include "hosts/cli/commands.h"
#include "hosts/common/commands.h"

#include "present/report/report.h"
#include "runtime/owned.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    BmodWords paths, variables;
    const char *output, *figures;
    bool json;
} Options;

#define FIELD(name) offsetof(Options, name)

static const BmodOption report_options[] = {
    {"output", BMOD_OPTION_TEXT, FIELD(output), "FILE", .letter = 'o',
     .help = "the page; by default the first fit's name with .html, in this directory"},
    {"figures", BMOD_OPTION_TEXT, FIELD(figures), "DIR", .help = "also save each figure there, as SVG"},
    {"variables", BMOD_OPTION_NAMES, FIELD(variables), "NAMES", .help = "draw these variables or elements"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print what each section found and left out, as JSON"},
};

/* In the current directory, since a file added to the fit would stop `run --force` from replacing it. */
static const char *default_output(Arena *arena, const char *fit) {
    char *real = realpath(fit, NULL);
    const char *name = real ? basename(real) : "report", *dot = strrchr(name, '.');
    int length = (int)(dot && !strcasecmp(dot, ".csv") ? (size_t)(dot - name) : strlen(name));
    const char *path = arena_printf(arena, "%.*s.html", length, name);
    free(real);
    return path;
}

static void print_result(const Page *page, const Options *options) {
    if (options->json) {
        bmod_print_json(
            json_pack("{so? so}", "page", json_string(options->output), "sections", page_json(page)));
        return;
    }
    for (int s = 0; s < page->sections.count; s++) {
        const Section *section = page->sections.items[s];
        const Item *first = section->items.items;
        if (!section_is_verdict(section)) continue;
        if (section->chapter) bmod_print_text(stdout, arena_printf(page->arena, "%s: ", section->chapter));
        bmod_print_text(stdout, first->text);
        putchar('\n');
        fflush(stdout);
        for (const Item *item = first; item < first + section->items.count; item++)
            if (item->kind == ITEM_WARNING) bmod_print_warning(item->text);
    }
    const char *figures = counted(page->arena, page->figure_names.count, "figure");
    bmod_print_text(stdout, arena_printf(page->arena, "Wrote %s, with %s%s%s.", options->output, figures,
                                         options->figures ? ", which are also in " : "",
                                         options->figures ? options->figures : ""));
    putchar('\n');
}

static const char *without_slashes(Arena *arena, const char *path) {
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/') length--;
    return arena_strndup(arena, path, length);
}

typedef LIST(const BmodFit *) Fits;

static bool add_fit(Arena *arena, const BmodWords *paths, Fits *fits, BmodError *error) {
    BmodFit *fit = bmod_own_fit(arena, bmod_fit_read(paths, error));
    if (fit && paths->count > 1)
        fit->name =
            arena_printf(arena, "%s and %s", fit->name, counted(arena, paths->count - 1, "more file"));
    LIST_PUSH(arena, *fits, fit);
    return fit;
}

/* Each directory is a fit. The files, if any, are together the chains of one. */
static bool read_fits(Arena *arena, const BmodWords *paths, Fits *fits, BmodError *error) {
    BmodWords files = {0};
    for (int i = 0; i < paths->count; i++) {
        const char *path = without_slashes(arena, paths->items[i]);
        if (!is_directory(path))
            LIST_PUSH(arena, files, path);
        else if (!add_fit(arena, &(BmodWords){&path, 1}, fits, error))
            return false;
    }
    return !files.count || add_fit(arena, &files, fits, error);
}

static int write_report(Arena *arena, const Options *options) {
    BmodError error;
    Fits fits = {0};
    Page page;
    if (!page_can_save(options->output, &error) || !read_fits(arena, &options->paths, &fits, &error) ||
        !report_on(arena, fits.items, fits.count, &options->variables, &page, &error) ||
        !page_save(&page, options->output, &error) ||
        (options->figures && !page_save_figures(&page, options->figures, &error)))
        return bmod_print_error(&error);
    print_result(&page, options);
    return BMOD_EXIT_DONE;
}

int command_report(Arena *arena, int argc, char **argv) {
    Options options = {0};
    const BmodOptionGroup group = {"Report", report_options, COUNT_OF(report_options), &options};
    const BmodCommand command = {
        .name = "bmod report",
        .operands = "FIT...",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Writes one HTML page with a verdict, the estimates and the plots to judge a fit by. Several\n"
            "fits are also compared. CSV files of draws are taken together, as the chains of one fit.",
        .example = "first-fit -o first.html --figures figures",
        .groups = &group,
        .n_groups = 1};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &options.paths, &status)) return status;
    if (!options.output) options.output = default_output(arena, options.paths.items[0]);
    return write_report(arena, &options);
}
