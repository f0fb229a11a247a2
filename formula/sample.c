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

typedef enum {
    COLUMNS_NAMED,
    COLUMNS_USED,     /* less those that `-` took away */
    COLUMNS_COMPLETE, /* and less those in mi(), which may have gaps */
} ColumnChoice;

static void list_variables(Arena *arena, const TermSet *terms, ColumnChoice choice, Nodes *names) {
    for (int v = 0; v < terms->variables.count; v++) {
        const Node *variable = terms->variables.items[v];
        if (choice == COLUMNS_COMPLETE && node_is_call(variable, "mi")) continue;
        if (choice == COLUMNS_NAMED || terms_use(terms, v)) node_list_columns(arena, variable, names);
    }
}

static void list_each(Arena *arena, Nodes nodes, Nodes *names) {
    for (int i = 0; i < nodes.count; i++) node_list_columns(arena, nodes.items[i], names);
}

static void list_side(Arena *arena, const RightSide *side, ColumnChoice choice, Nodes *names) {
    list_variables(arena, &side->population, choice, names);
    list_each(arena, side->offsets, names);
    list_each(arena, side->specials, names);
    for (int g = 0; g < side->groups.count; g++) {
        const GroupTerm *group = &side->groups.items[g];
        list_variables(arena, &group->effects, choice, names);
        list_each(arena, group->factors, names);
        if (group->call) node_list_columns(arena, group->call, names);
    }
}

/* The columns on the right of any of the equation's formulas. */
static void list_predictors(Arena *arena, const Equation *equation, ColumnChoice choice, Nodes *names) {
    list_side(arena, &equation->side, choice, names);
    for (int i = 0; i < equation->parameters.count; i++)
        list_side(arena, &equation->parameters.items[i].side, choice, names);
    Nodes in_curve = {0};
    if (equation->curve) node_list_columns(arena, equation->curve, &in_curve);
    for (int i = 0; i < in_curve.count; i++)
        if (!equation_parameter(equation, in_curve.items[i]->text))
            LIST_PUSH(arena, *names, in_curve.items[i]);
}

static bool is_predictor(Arena *arena, const Equation *equation, const char *name) {
    Nodes names = {0};
    list_predictors(arena, equation, COLUMNS_USED, &names);
    for (int i = 0; i < names.count; i++)
        if (!strcmp(names.items[i]->text, name)) return true;
    return false;
}

/* The upper end of an interval is needed only in the rows that have one. */
static void list_required(Arena *arena, const Equation *equation, Nodes *names) {
    list_predictors(arena, equation, COLUMNS_COMPLETE, names);
    if (equation->failures) node_list_columns(arena, equation->outcome, names);
    const Node *total = equation->failures ? equation->failures : equation->trials;
    if (total) node_list_columns(arena, total, names);
    for (int kind = 0; kind < ADDITION_COUNT; kind++) {
        const Node *call = equation->additions[kind];
        for (int i = 0; call && i < call->args.count; i++) {
            const char *keyword = call->args.items[i]->keyword;
            const bool is_upper = kind == ADDITION_CENS && (keyword ? !strcmp(keyword, "y2") : i == 1);
            if (!is_upper && !node_is_setting(call, i)) node_list_columns(arena, call->args.items[i], names);
        }
    }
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

/* So that a matrix's file is not read as a table. */
static void want_matrices(Sample *sample, const Node *node) {
    for (int i = 0; i < node->args.count; i++) {
        const Node *arg = node->args.items[i];
        if (node_is_matrix(node, i) && node_is_column(arg) && !sample_names(sample, arg->text)) {
            want(sample, arg->text, READ_NUMBERS);
            want_named(sample->data, arg->text)->is_square = true;
        }
        want_matrices(sample, arg);
    }
}

static bool read_columns(Sample *sample, const Node *tree, const BmodDataOptions *files) {
    want_levels_as_text(sample, tree);
    want_matrices(sample, tree);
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

/* As in the short form, a row may lack its outcome, but nothing else unless it is dropped. */
static bool choose_rows(Sample *sample) {
    const Formula *formula = sample->formula;
    Nodes names = {0};
    Columns required = {0};
    for (int i = 0; i < formula->equations.count; i++)
        list_required(sample->arena, &formula->equations.items[i], &names);
    for (int i = 0; i < names.count; i++) {
        const Column *column = sample_column(sample, names.items[i]->text);
        const char *label = names.items[i]->label;
        if (formula->equations.count > 1 && formula_equation_of(formula, names.items[i]->text) &&
            column_has_missing(column))
            return column_fail(
                column, -1, sample->error,
                "it has missing values, and is both an outcome and a predictor. To impute them, "
                "write %s | mi() for the outcome and mi(%s) for the predictor",
                label, label);
        LIST_PUSH(sample->arena, required, column);
    }
    return require_complete(sample->data, required, sample->error);
}

/* A column may be on both sides, as in I(after - before) ~ before, if the outcome has one of its own. */
bool sample_of_equation(const Sample *whole, const Equation *equation, Sample *sample) {
    Arena *arena = whole->arena;
    *sample = *whole;
    sample->equation = equation;
    Nodes names = {0};
    Columns outcomes = {0};
    node_list_columns(arena, equation->outcome, &names);
    if (!names.count) return bmod_fail(sample->error, "the outcome, left of the '~', names no column");
    for (int i = 0; i < names.count; i++) {
        if (is_predictor(arena, equation, names.items[i]->text)) continue;
        LIST_PUSH(arena, sample->outcome_names, names.items[i]->text);
        LIST_PUSH(arena, outcomes, sample_column(sample, names.items[i]->text));
    }
    if (!outcomes.count)
        return bmod_fail(sample->error, "%s is the outcome, so it cannot also be a predictor",
                         text_shown(arena, names.items[0]->text));
    sample->rows = complete_rows(arena, sample->table->kept, outcomes.items, outcomes.count);
    return sample->rows.count || column_fail(outcomes.items[0], -1, sample->error, "no row has a value");
}

bool sample_column_predicts(const Sample *sample, const char *name) {
    for (int i = 0; i < sample->formula->equations.count; i++)
        if (is_predictor(sample->arena, &sample->formula->equations.items[i], name)) return true;
    return false;
}

static void want_groups_as_text(Sample *sample, const RightSide *side) {
    for (int g = 0; g < side->groups.count; g++)
        for (int i = 0; i < side->groups.items[g].factors.count; i++)
            want(sample, side->groups.items[g].factors.items[i]->text, READ_TEXT);
}

bool sample_read(Sample *sample, const BmodDataOptions *files) {
    const Formula *formula = sample->formula;
    open_data(sample, files);
    Nodes names = {0};
    for (int i = 0; i < formula->equations.count; i++) {
        const Equation *equation = &formula->equations.items[i];
        node_list_columns(sample->arena, equation->left, &names);
        list_predictors(sample->arena, equation, COLUMNS_NAMED, &names);
        want_columns(sample, names);
        want_groups_as_text(sample, &equation->side);
        for (int k = 0; k < equation->parameters.count; k++)
            want_groups_as_text(sample, &equation->parameters.items[k].side);
    }
    return read_columns(sample, formula->tree, files) && find_table(sample, names) && choose_rows(sample);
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
