/* `formula`: writes the model for a regression formula to a file, and hands that file to `run`. */
#include "formula/formula.h"
#include "formula/files.h"
#include "hosts/cli/commands.h"
#include "hosts/cli/run.h"
#include "support/path.h"
#include "support/rereadable.h"
#include "support/terminal.h"

static const char command_name[] = "bmod formula";

typedef struct {
    ModelChoices choices;
    int family, link; /* positions among the names, or -1 */
    BmodWords priors, references;
    const char *path;
    bool prints_only;
} FormulaOptions;

#define FIELD(name) offsetof(FormulaOptions, name)

enum { FAMILY_OPTION, LINK_OPTION };

/* The choices of the first two come from the tables of families and links. */
static const BmodOption formula_options[] = {
    [FAMILY_OPTION] = {"family", BMOD_OPTION_CHOICE, FIELD(family),
                       .help = "the outcome's distribution (gaussian; binomial with trials)"},
    [LINK_OPTION] = {"link", BMOD_OPTION_CHOICE, FIELD(link), .help = "where the family has a choice"},
    {"prior-for", BMOD_OPTION_WORDS, FIELD(priors), "NAME=PRIOR",
     .help = "for a coefficient, a term, or a class: b, Intercept, sigma, sd, cor"},
    {"reference", BMOD_OPTION_WORDS, FIELD(references), "COLUMN=LEVEL",
     .help = "the level that the others are compared with (the first)"},
    {"model", BMOD_OPTION_TEXT, FIELD(path), "FILE", .help = "where to write the model (a new OUTCOME.bmod)"},
    {"print", BMOD_OPTION_FLAG, FIELD(prints_only), .help = "write and show the model, but do not fit it"},
};

/* For where `run` would find a fault too late: a chosen prior should leave no file behind, and --print never
 * runs. */
static bool is_sound(Arena *arena, const char *text) {
    const Source source = {.name = "the model", .text = text, .length = strlen(text)};
    Diags diags = {.arena = arena};
    if (sema_analyse(arena, &source, &diags)) return true;
    diags_print(&diags, stderr);
    return false;
}

static void show_lines(Arena *arena, const char *text, FILE *out) {
    for (const char *end = NULL; (end = strchr(text, '\n')); text = end + 1) {
        bmod_print_text(out, arena_strndup(arena, text, (size_t)(end - text)));
        fputc('\n', out);
    }
}

static void show_model(Arena *arena, const char *text, const char *path, bool prints_only,
                       const BmodRunOptions *run) {
    if (prints_only && run->json) {
        bmod_print_json(json_pack("{so? so?}", "file", json_string(path), "model", json_string(text)));
    } else if (prints_only || !run->quiet) {
        FILE *out = run->json ? stderr : stdout;
        show_lines(arena, text, out);
        if (!prints_only) fputc('\n', out);
        fflush(out);
    }
    if (!run->quiet) show_lines(arena, arena_printf(arena, "The model is in %s.\n", path), stderr);
}

static int fit_formula(Arena *arena, const char *text, FormulaOptions *options, RunRequest *request) {
    BmodError error;
    const BmodWords paths = request->data.paths;
    for (int i = 0; i < paths.count; i++) {
        paths.items[i] = rereadable_path(arena, paths.items[i], &error);
        if (!paths.items[i]) return bmod_print_error(&error);
    }
    Diags diags = {.arena = arena};
    WrittenModel model;
    const bool is_written = formula_to_model(&diags, text, &request->data, &options->choices, &model, &error);
    diags_print(&diags, stderr);
    for (int i = 0; i < model.warnings.count; i++) bmod_print_warning(model.warnings.items[i]);
    if (!is_written) return diags.n_errors ? BMOD_EXIT_FAULT : bmod_print_error(&error);
    if ((options->priors.count || options->prints_only) && !is_sound(arena, model.text))
        return BMOD_EXIT_FAULT;
    const char *path = files_save_model(arena, options->path, model.stem, model.text, &error);
    if (!path) return bmod_print_error(&error);
    /* They are comments in the model, which --quiet does not show. */
    for (int i = 0; request->run.quiet && !options->prints_only && i < model.notes.count; i++)
        show_lines(arena, arena_printf(arena, "%s\n", model.notes.items[i]), stderr);
    show_model(arena, model.text, path, options->prints_only, &request->run);
    return options->prints_only ? bmod_finish_output(BMOD_EXIT_DONE)
                                : run_model_file(arena, command_name, path, request);
}

int command_formula(Arena *arena, int argc, char **argv) {
    FormulaOptions options = {.choices.priors.arena = arena, .family = -1, .link = -1};
    const BmodWords families = family_names(arena), links = link_names(arena);
    BmodOption *own = arena_copy(arena, formula_options, COUNT_OF(formula_options), sizeof *own);
    own[FAMILY_OPTION].value = bmod_join(arena, &families, "|");
    own[LINK_OPTION].value = bmod_join(arena, &links, "|");
    RunRequest request;
    BmodOptionGroup groups[1 + RUN_OPTION_GROUPS] = {{"Model", own, COUNT_OF(formula_options), &options}};
    run_option_groups(&request, groups + 1);
    const BmodCommand command = {
        .name = command_name,
        .operands = "FORMULA DATA...",
        .min_operands = 2,
        .max_operands = -1,
        .description =
            "Writes the model for a regression formula in R's notation, with every prior spelled out, shows\n"
            "it, and fits it as `run` does. No file is ever replaced.",
        .example = "'reaction ~ days + (1 + days | subject)' sleepstudy.csv --prior-for 'days=normal(0, 20)'",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    /* A shell turns a bare ~ into the home directory. */
    for (int i = 1; i < operands.count && !strchr(operands.items[0], '~'); i++)
        if (strchr(operands.items[i], '~') || is_directory(operands.items[i]))
            return bmod_usage_error(command_name, "the formula comes first, in quotes: 'y ~ x + z' data.csv");
    if (options.family >= 0) options.choices.family = family_named(families.items[options.family]);
    if (options.link >= 0) options.choices.link = link_named(links.items[options.link]);
    BmodError error;
    if (!formula_read_choices(arena, options.priors, options.references, &options.choices, &error))
        return bmod_usage_error(command_name, "%s", error.text);
    request.data.paths = (BmodWords){operands.items + 1, operands.count - 1};
    return fit_formula(arena, operands.items[0], &options, &request);
}
