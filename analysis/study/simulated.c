/* A study's data with simulated outcomes in place of the observed ones. */
#include "analysis/study/cache.h"

#include "runtime/data/loader.h"
#include "sema/questions/terms.h"

/* The cells are those of the variable's table, so any variable of the same column can take them. */
static const Column *simulated_column(Arena *arena, const DataVariable *variable, const Elements *elements,
                                      const double *outcomes) {
    const Column *old = variable->column;
    const int64_t width = column_width(old), count = variable_count(variable);
    Column *column = arena_copy(arena, old, 1, sizeof *old);
    if (!old->rank) {
        column->rank = 1;
        column->count = column->sizes[0] = count ? variable_cell_index(variable, 1, count - 1) + 1 : 0;
    }
    column->parts.count = 0;
    column->texts = (TextSet){0};
    column->cells = ARENA_ARRAY(arena, double, column->count);
    for (int64_t i = 0; i < column->count; i++) column->cells[i] = cell_number(column_cell(old, i));
    for (int64_t key = 0; key < elements->count; key++) {
        int64_t index = 0; /* with the last dimension fastest, where a key has the first */
        for (int64_t d = 0, rest = key; d < variable->rank; rest /= variable->sizes[d++])
            index = index * variable->sizes[d] + rest % variable->sizes[d];
        if (elements->items[key].slot >= 0)
            column->cells[variable_cell_index(variable, width, index)] = outcomes[elements->items[key].slot];
    }
    return column;
}

static bool imputes_from_outcome(const Question *question) {
    const BmodData *data = question->study->data;
    LIST_EACH (subject, question->derived->subjects) {
        LIST_EACH (name, subject->copies) {
            const SchemaFrame *frame = schema_frame_of(data->schema, schema_variable(data->schema, *name));
            if (frame && frame->lacks && variable_count(variable_named(data, *name))) return true;
        }
    }
    return false;
}

static bool check_replaceable(const Question *question, BmodError *error) {
    for (int s = 0; s < question->derived->subjects.count; s++) {
        const Subject *subject = &question->derived->subjects.items[s];
        if (subject->is_part_of_total)
            return refuse_at(
                subject->span, error,
                "the number of trials would change with each simulated %s. Give it a column of its own",
                subject->name);
        if (!subject->is_raw || subject->variable->block != BLOCK_DATA)
            return refuse_at(subject->span, error,
                             "%s is computed from the data, so data cannot be made from its draws",
                             subject->name);
    }
    return !(question->derived->has_prior_on_outcome || imputes_from_outcome(question)) ||
           bmod_fail(error,
                     "a prior depends on the outcome, so it would change with each simulated data set");
}

static void mark_simulated(void *context, Expr *expr) {
    (void)context;
    if (expr->kind == EXPR_CALL && bmod_same_word(expr->text, IS_SIMULATED))
        *expr = (Expr){.kind = EXPR_INT, .span = expr->span, .int_value = 1, .type = TYPE_INT};
}

static void mark_likelihood(void *context, Stmt *stmt) {
    visit_exprs(&(Stmt){.value = stmt->term ? stmt->term : stmt->value}, mark_simulated, context);
}

void question_lift_bounds(const Question *question) {
    visit_stmts(&(Stmt){.statements = question->study->model->blocks[BLOCK_MODEL]}, mark_likelihood, NULL);
    const StmtList data = question->study->model->blocks[BLOCK_DATA];
    for (int s = 0; s < question->derived->subjects.count; s++) {
        for (int i = 0; i < data.count; i++) {
            Variable *variable = data.items[i]->variable;
            if (variable && bmod_has_word(&question->derived->subjects.items[s].copies, variable->name))
                variable->lower = variable->upper = NULL;
        }
    }
}

BmodData *question_data_with(const Question *question, const double *outcomes, BmodError *error) {
    if (!check_replaceable(question, error)) return NULL;
    const BmodData *original = question->study->data;
    Arena *arena = arena_new();
    BmodData *data = arena_copy(arena, original, 1, sizeof *data);
    data->arena = arena;
    data->inputs = (Inputs){.arena = arena};
    data->variables.items =
        arena_copy(arena, original->variables.items, (size_t)original->variables.count, sizeof(DataVariable));
    for (int s = 0; s < question->derived->subjects.count; s++) {
        const Subject *subject = &question->derived->subjects.items[s];
        const DataVariable *predicted = variable_named(question->data, subject->variable->name);
        const Column *column =
            predicted ? simulated_column(arena, predicted, &question->elements[s], outcomes) : NULL;
        for (int i = 0; column && i < subject->copies.count; i++) {
            DataVariable *copy = (DataVariable *)variable_named(data, subject->copies.items[i]);
            if (copy) copy->column = column;
        }
    }
    return data;
}
