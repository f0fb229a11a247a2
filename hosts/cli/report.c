#include "hosts/cli/commands.h"
#include "hosts/common/commands.h"

#include "present/report/report.h"
#include "support/terminal.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ReportRequest request;
    const char *output, *figures;
    bool json;
} Options;

#define FIELD(name) offsetof(Options, name)

static const BmodOption report_options[] = {
    {"output", BMOD_OPTION_TEXT, FIELD(output), "FILE", .letter = 'o',
     .help = "the page; by default the first fit's name with .html, in this directory"},
    {"figures", BMOD_OPTION_TEXT, FIELD(figures), "DIR", .help = "also save each figure there, as SVG"},
    {"variables", BMOD_OPTION_NAMES, FIELD(request.variables), "NAMES",
     .help = "draw these variables or elements"},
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
        if (!section->items.count || !item_is_verdict(first)) continue;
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

static int write_report(Arena *arena, const Options *options) {
    BmodError error;
    Report report = {0};
    bool ok = page_can_save(options->output, &error) &&
              report_open(arena, &options->request, &report, &error) &&
              page_save(&report.page, options->output, &error) &&
              (!options->figures || page_save_figures(&report.page, options->figures, &error));
    if (ok) print_result(&report.page, options);
    report_close(&report);
    return ok ? bmod_finish_output(BMOD_EXIT_DONE) : bmod_print_error(&error);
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
    if (!bmod_parse_options(arena, &command, argc, argv, &options.request.paths, &status)) return status;
    if (!options.output) options.output = default_output(arena, options.request.paths.items[0]);
    return write_report(arena, &options);
}
