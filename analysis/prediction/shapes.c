#include "analysis/prediction/shapes.h"

#include "analysis/study/cache.h"
#include "analysis/study/cohort.h"
#include "analysis/study/groups.h"
#include "ast/build.h"
#include "runtime/data/cells.h"
#include "runtime/data/loader.h"
#include "sema/questions/terms.h"

BmodWords study_predictors(Study *study) {
    const BmodWords lists[] = {data_predictors(study->arena, study->data),
                               data_level_predictors(study->arena, study->data)};
    BmodWords columns = {0};
    for (const BmodWords *list = lists; list < lists + COUNT_OF(lists); list++)
        for (int i = 0; i < list->count; i++)
            if (want_named(study->data, list->items[i])->found.items[0]->rank == 1 &&
                !bmod_has_word(&columns, list->items[i]))
                LIST_PUSH(study->arena, columns, list->items[i]);
    return columns;
}

int64_t study_count_levels(Study *study, const char *predictor) {
    const TextSet *levels = predictor_levels(study->data, predictor);
    return levels ? levels->list.count : 0;
}

int64_t study_count_values(Study *study, const char *predictor) {
    GridAxis axis;
    BmodError unused;
    return !predictor_has_slope(study, predictor) &&
                   axis_span(study, predictor, (BmodWords){0}, SPAN_FEW, &axis, &unused)
               ? axis.count
               : 0;
}

typedef struct {
    Study *study;
    Flow *flow;
    const BmodSchema *schema;
    BmodWords predictors;
    ColumnPairs pairs;
} Search;

/* Those that it reads row by row, and not through a mean or the like. */
static BmodWords predictors_in(const Search *search, Expr *expr) {
    Arena *arena = search->study->arena;
    const BmodSchema *schema = search->schema;
    const VariableList inputs = flow_reach(search->flow, EXPRS(arena, expr), FOLLOW_CHOICES).variables;
    BmodWords columns = {0};
    LIST_EACH (input, inputs) {
        const SchemaVariable *entry = schema_variable(schema, (*input)->name);
        const SchemaFrame *frame = schema_frame_of(schema, entry);
        if (frame && !frame->reduces && entry->column && bmod_has_word(&search->predictors, entry->column))
            LIST_PUSH(arena, columns, entry->column);
    }
    return columns;
}

static void add_pair(Search *search, const char *one, const char *other) {
    bool is_new = strcmp(one, other);
    LIST_EACH (pair, search->pairs) {
        const BmodWords names = {pair->names, 2};
        is_new &= !bmod_has_word(&names, one) || !bmod_has_word(&names, other);
    }
    if (is_new) LIST_PUSH(search->study->arena, search->pairs, ((ColumnPair){{one, other}}));
}

/* A factor that holds several predictors is a whole formula, as in n * exp(a * x + b * z), and no term of
 * one. */
static void find_pairs(void *context, Expr *expr) {
    Search *search = context;
    const bool is_product = expr->op == OPERATOR_MUL || expr->op == OPERATOR_ELT_MUL;
    if (!is_product && (expr->kind != EXPR_INDEX || expr->args.count < 3)) return;
    Expr *const *parts = expr->args.items + !is_product;
    if (!parts[0] || !parts[1]) return;
    const BmodWords left = predictors_in(search, parts[0]), right = predictors_in(search, parts[1]);
    LIST_EACH (one, left) {
        if (!bmod_same_word(*one, left.items[0])) return;
    }
    LIST_EACH (other, right) {
        if (!bmod_same_word(*other, right.items[0])) return;
    }
    if (left.count && right.count) add_pair(search, left.items[0], right.items[0]);
}

ColumnPairs study_interactions(Study *study) {
    Arena *arena = study->arena;
    BmodError unused;
    TypedModel *model = study_model(study, SUM_NONE, &unused);
    if (!model) return (ColumnPairs){0};
    const Terms *terms = terms_find(arena, model);
    Groups groups = {.hierarchy = hierarchy_of(arena, model)};
    groups_find_factors(&groups, study->data);
    Search search = {study, terms->flow, .schema = model->schema};
    const BmodWords all = study_predictors(study);
    LIST_EACH (name, all) {
        if (!groups_is_group(&groups, *name)) LIST_PUSH(arena, search.predictors, *name);
    }
    visit_exprs(&(Stmt){.kind = STMT_BLOCK, .statements = terms->body}, find_pairs, &search);
    return search.pairs;
}

bool study_is_right_censored(Study *study) {
    BmodError unused;
    TypedModel *model = study_model(study, SUM_NONE, &unused);
    const Terms *terms = model ? terms_find(study->arena, model) : &(Terms){0};
    LIST_EACH (term, terms->terms) {
        if (term->role != TERM_LIKELIHOOD || !term->density) continue;
        LIST_EACH (censoring, term->density->clauses.censorings) {
            if (censoring->above) return true;
        }
    }
    return false;
}

/* NULL unless the model counts along something. */
static const char *time_column(const BmodData *data) {
    LIST_EACH (entry, data->schema->variables) {
        if (entry->lag.steps) return entry->lag.time ? entry->lag.time : "row";
    }
    LIST_EACH (factor, data->schema->factors) {
        if (factor->is_series) return factor->columns.items[0];
    }
    return want_of_row(data) ? "row" : NULL;
}

/* NULL unless the fit has it in a table, as numbers. */
static const Column *numbers_of(Study *study, const char *name) {
    const Want *want = name ? want_named(study->data, name) : NULL;
    const Column *column = want && want->found.count ? want->found.items[0] : NULL;
    BmodError unused;
    return column && column->table && column->rank == 1
               ? column_as_numbers(study->arena, column, NULL, &unused)
               : NULL;
}

bool study_series(Study *study, Series *series) {
    *series = (Series){.time = time_column(study->data)};
    const Column *times = numbers_of(study, series->time);
    if (!times) return false;
    const ColumnSpread spread = column_spread(times, 0);
    series->first = spread.least;
    series->last = spread.greatest;
    const BmodWords predictors = data_predictors(study->arena, study->data);
    LIST_EACH (name, predictors) {
        if (!series->other && strcmp(*name, series->time) && strcmp(*name, "row")) series->other = *name;
    }
    return true;
}

History series_history(Study *study, const Series *series, const char *outcome, int64_t most) {
    const Column *times = numbers_of(study, series->time), *values = numbers_of(study, outcome);
    if (!times || !values || values->table != times->table) return (History){0};
    const Rows rows = times->table->kept;
    History history = {0, ARENA_ARRAY(study->arena, double, rows.count),
                       ARENA_ARRAY(study->arena, double, rows.count)};
    for (int64_t i = 0; i < rows.count; i++) {
        const double time = column_cell(times, rows_at(rows, i));
        if (time <= series->last - (double)most) continue;
        history.times[history.count] = time;
        history.values[history.count++] = column_cell(values, rows_at(rows, i));
    }
    return history;
}

bool study_lists_values(Study *study, const char *outcome) {
    Arena *arena = study->arena;
    const Want *want = want_named(study->data, outcome);
    const Column *own = want && want->found.count ? want->found.items[0] : NULL;
    if (!own || !own->table) return false;
    const BmodWords predictors = data_predictors(arena, study->data);
    Columns columns = {0};
    LIST_EACH (name, predictors) {
        const Column *column = want_named(study->data, *name)->found.items[0];
        if (column->table == own->table) LIST_PUSH(arena, columns, column);
    }
    const Rows rows = own->table->kept;
    int64_t *unused = NULL;
    const int64_t n_settings = distinct_rows(arena, rows, columns.items, columns.count, &unused).count;
    LIST_PUSH(arena, columns, own);
    /* A binary outcome has two rows for each setting, less those of its empty cells. */
    return distinct_rows(arena, rows, columns.items, columns.count, &unused).count == rows.count &&
           3 * n_settings <= 2 * rows.count;
}
