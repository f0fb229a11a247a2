#include "formula/sample.h"

#include "formula/factors.h"
#include "runtime/data/loader.h"

#include <inttypes.h>

static void want(Sample *sample, const char *name, ReadMode mode) {
    Want *known = want_named(sample->data, name);
    if (known && mode > known->mode) known->mode = mode;
    if (known) return;
    want_add(sample->data, name, mode);
    LIST_PUSH(sample->arena, sample->data_names, name);
}

static void want_columns(Sample *sample, Nodes names) {
    for (int i = 0; i < names.count; i++) want(sample, names.items[i]->text, READ_NUMBERS);
}

/* "a", or c("a", "b") */
static bool is_text(const Node *node) {
    return node->kind == NODE_TEXT ||
           (node_is_call(node, "c") && node->args.count && is_text(node->args.items[0]));
}

/* A column is read as the written model will read it: as text where it has levels. */
static void want_levels_as_text(Sample *sample, const Node *node) {
    for (int i = 0; i < node->args.count; i++) {
        const Node *arg = node->args.items[i];
        const bool meets_text =
            node->kind == NODE_OPERATOR && is_text(node->args.items[node->args.count - 1 - i]);
        if (node_is_column(arg) && (meets_text || (!i && node_makes_factor(node))))
            want(sample, arg->text, READ_TEXT);
        want_levels_as_text(sample, arg);
    }
}

static void list_variables(Arena *arena, const TermSet *terms, bool is_used_only, Nodes *names) {
    for (int v = 0; v < terms->variables.count; v++)
        if (!is_used_only || terms_use(terms, v)) node_list_columns(arena, terms->variables.items[v], names);
}

/* The columns on the right, with or without those that `-` took away. */
static Nodes list_predictors(const Sample *sample, bool is_used_only) {
    const Formula *formula = sample->formula;
    Nodes names = {0};
    list_variables(sample->arena, &formula->population, is_used_only, &names);
    for (int i = 0; i < formula->offsets.count; i++)
        node_list_columns(sample->arena, formula->offsets.items[i], &names);
    for (int g = 0; g < formula->groups.count; g++) {
        const GroupTerm *group = &formula->groups.items[g];
        list_variables(sample->arena, &group->effects, is_used_only, &names);
        for (int i = 0; i < group->factors.count; i++)
            LIST_PUSH(sample->arena, names, group->factors.items[i]);
    }
    return names;
}

/* A prior may use data that these options name. */
static void want_options(Sample *sample, BmodWords options) {
    for (int i = 0; i < options.count; i++)
        want(sample, arena_strndup(sample->arena, options.items[i], strcspn(options.items[i], "=")),
             READ_NUMBERS);
}

static void open_data(Sample *sample, const BmodDataOptions *files) {
    Arena *arena = arena_new();
    sample->files = files;
    sample->data = ARENA_NEW(arena, BmodData);
    *sample->data = (BmodData){.arena = arena,
                               .schema = ARENA_NEW(arena, BmodSchema),
                               .inputs = {.arena = arena, .encoding = files->encoding},
                               .drop_missing = files->drop_missing};
}

/* A name in a model has a space for a line break, and so cannot tell these two headers apart. */
static bool check_broken_headings(const Sample *sample) {
    const Inputs *inputs = &sample->data->inputs;
    for (const Heading *broken = inputs->headings.items;
         broken < inputs->headings.items + inputs->headings.count; broken++) {
        const char *name = name_on_one_line(sample->arena, broken->name);
        if (!strcmp(name, broken->name) || !sample_names(sample, name)) continue;
        for (int i = 0; i < inputs->headings.count; i++)
            if (!strcmp(inputs->headings.items[i].name, name))
                return bmod_fail(
                    sample->error,
                    "%s: the headers %s and %s differ only in a line break. Rename one of the two",
                    broken->path, text_shown(sample->arena, broken->name), text_shown(sample->arena, name));
    }
    return true;
}

static bool read_columns(Sample *sample, const Node *tree, const BmodDataOptions *files) {
    want_levels_as_text(sample, tree);
    want_options(sample, files->settings);
    want_options(sample, files->bindings);
    const BmodDataRequest request = bmod_data_request(files);
    return wants_read(sample->data, &request, sample->error) && check_broken_headings(sample);
}

/* The formula may know a column by a looser spelling, or through --bind. */
static const char *name_of_heading(const Sample *sample, const Heading *heading) {
    for (int i = 0; i < sample->data->wants.count; i++) {
        const Want *wanted = sample->data->wants.items[i];
        if (wanted->found.count && !strcmp(wanted->found.items[0]->name, heading->name)) return wanted->name;
    }
    return heading->name;
}

bool sample_headings(Arena *arena, const Node *tree, const BmodDataOptions *files, BmodWords *headings,
                     BmodError *error) {
    Sample sample = {.arena = arena, .error = error};
    open_data(&sample, files);
    Nodes names = {0};
    node_list_columns(arena, tree, &names);
    want_columns(&sample, names);
    const bool ok = read_columns(&sample, tree, files);
    const Inputs *inputs = &sample.data->inputs;
    for (int i = 0; ok && i < inputs->headings.count; i++)
        if (*inputs->headings.items[i].name)
            LIST_PUSH(arena, *headings,
                      name_on_one_line(arena, name_of_heading(&sample, &inputs->headings.items[i])));
    sample_release(&sample);
    return ok;
}

static bool find_table(Sample *sample, Nodes names) {
    for (int i = 0; i < names.count; i++) {
        const Want *wanted = want_named(sample->data, names.items[i]->text);
        if (!wanted->found.count) return want_fail_absent(sample->data, wanted, NULL, sample->error);
        const Column *column = want_column(wanted, sample->table, sample->error);
        if (!column) return false;
        if (column->rank > 1)
            return column_fail(column, -1, sample->error, "a formula takes columns, not matrices");
        if (!sample->table) sample->table = column->table;
        if (column->table && column->table != sample->table)
            return column_fail(column, -1, sample->error, "a formula's columns must all be in one table");
    }
    return sample->table || bmod_fail(sample->error, "the formula names no column of a table");
}

/* As in the short form, a row may lack its outcome, but nothing else unless it is dropped. A column may be on
 * both sides, as in I(after - before) ~ before, if the outcome has one of its own. */
static bool choose_rows(Sample *sample, Nodes left) {
    const Node *outcome = sample->formula->outcome;
    const Nodes predictors = list_predictors(sample, true);
    Columns required = {0}, outcomes = {0};
    BmodWords predictor_names = {0};
    for (int i = 0; i < predictors.count; i++) {
        LIST_PUSH(sample->arena, predictor_names, predictors.items[i]->text);
        LIST_PUSH(sample->arena, required, sample_column(sample, predictors.items[i]->text));
    }
    const Node *trials = sample->formula->failures ? sample->formula->tree : sample->formula->trials;
    for (int i = 0; i < left.count; i++) {
        const char *name = left.items[i]->text;
        if (node_uses(outcome, name) && !bmod_has_word(&predictor_names, name)) {
            LIST_PUSH(sample->arena, sample->outcome_names, name);
            LIST_PUSH(sample->arena, outcomes, sample_column(sample, name));
        }
        if (trials && node_uses(trials, name))
            LIST_PUSH(sample->arena, required, sample_column(sample, name));
    }
    if (!outcomes.count && left.count && node_uses(outcome, left.items[0]->text))
        return bmod_fail(sample->error, "%s is the outcome, so it cannot also be a predictor",
                         text_shown(sample->arena, left.items[0]->text));
    if (!outcomes.count) return bmod_fail(sample->error, "the outcome, left of the '~', names no column");
    if (!require_complete(sample->data, required, sample->error)) return false;
    sample->rows = complete_rows(sample->arena, sample->table->kept, outcomes.items, outcomes.count);
    return sample->rows.count || column_fail(outcomes.items[0], -1, sample->error, "no row has a value");
}

bool sample_read(Sample *sample, const BmodDataOptions *files) {
    open_data(sample, files);
    Nodes names = {0};
    node_list_columns(sample->arena, sample->formula->tree->args.items[0], &names);
    const int n_left = names.count;
    const Nodes predictors = list_predictors(sample, false);
    for (int i = 0; i < predictors.count; i++) LIST_PUSH(sample->arena, names, predictors.items[i]);
    const Formula *formula = sample->formula;
    want_columns(sample, names);
    for (int g = 0; g < formula->groups.count; g++)
        for (int i = 0; i < formula->groups.items[g].factors.count; i++)
            want(sample, formula->groups.items[g].factors.items[i]->text, READ_TEXT);
    return read_columns(sample, formula->tree, files) && find_table(sample, names) &&
           choose_rows(sample, (Nodes){names.items, n_left});
}

void sample_release(Sample *sample) { bmod_data_free(sample->data); }

const Column *sample_column(const Sample *sample, const char *name) {
    return want_column(want_named(sample->data, name), sample->table, sample->error);
}

bool sample_names(const Sample *sample, const char *name) { return want_named(sample->data, name); }

bool sample_lacks_outcomes(const Sample *sample) { return sample->rows.count < sample->table->kept.count; }

bool sample_has_stray_column(const Sample *sample, const char *name) {
    /* A column that the formula names may be left out of the model, so none counts as claimed. */
    BmodData unclaimed = *sample->data;
    unclaimed.wants.count = 0;
    BmodError ignored;
    return !wants_check_parameter(&unclaimed, name, &ignored);
}

bool sample_fail(const Sample *sample, int64_t row, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(sample->arena, format, args);
    va_end(args);
    return bmod_fail(sample->error, "%s, row %" PRId64 ": %s", sample->table->path,
                     table_file_row(sample->table, rows_at(sample->rows, row)), message);
}
