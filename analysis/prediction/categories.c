#include "analysis/prediction/categories.h"

#include "analysis/snippet.h"
#include "runtime/data/levels.h"
#include "runtime/data/loader.h"

enum { MOST_CATEGORIES = 100 };

static bool is_operation(const Expr *expr, Operator op) {
    return expr->kind == EXPR_BINARY && expr->op == op;
}

static bool marks_level(const Expr *expr) {
    return is_operation(expr, OPERATOR_EQ) && expr->args.items[0]->kind == EXPR_NAME &&
           expr->args.items[1]->kind == EXPR_STRING;
}

/* As a model writes an outcome on which its own trials depend. */
static bool is_name_plus_zero(const Expr *expr) {
    return is_operation(expr, OPERATOR_ADD) && expr->args.items[0]->kind == EXPR_NAME &&
           expr->args.items[1]->kind == EXPR_INT && !expr->args.items[1]->int_value;
}

static const char *other_level(const Study *study, const char *column, const char *level) {
    const Want *want = want_named(study->data, column);
    BmodError unused;
    const TextSet *levels =
        want && want->found.count ? levels_of(study->arena, want->found.items, 1, &unused) : NULL;
    const int position = levels && levels->list.count == 2 ? level_of_text(levels, level) : -1;
    return position < 0 ? arena_printf(study->arena, "not %s", level) : levels->list.items[!position];
}

/* Takes terms of one column whose numbers rise. A number that is passed over has no label. */
static bool add_numbered(Arena *arena, const Expr *sum, Categories *categories) {
    Expr *const *args = sum->args.items;
    if (is_operation(sum, OPERATOR_ADD))
        return add_numbered(arena, args[0], categories) && add_numbered(arena, args[1], categories);
    if (!is_operation(sum, OPERATOR_MUL) || args[0]->kind != EXPR_INT || !marks_level(args[1])) return false;
    const int64_t number = args[0]->int_value;
    const char *column = args[1]->args.items[0]->text;
    if (number <= categories->labels.count || number > MOST_CATEGORIES ||
        (categories->name && strcmp(categories->name, column)))
        return false;
    categories->name = column;
    while (categories->labels.count < number) LIST_PUSH(arena, categories->labels, NULL);
    categories->labels.items[number - 1] = args[1]->args.items[1]->text;
    return true;
}

Categories categories_of(const Study *study, const char *outcome) {
    Arena *arena = study->arena;
    LIST_EACH (entry, study->data->schema->variables) {
        const BmodWords labels = bmod_same_word(entry->column, outcome)
                                     ? bmod_data_categories(study->data, entry->name)
                                     : (BmodWords){0};
        if (labels.count) return (Categories){outcome, 1, labels};
    }
    const Stmt *stmt = snippet_parse(&(Diags){.arena = arena}, "outcome", "outcome = ", outcome);
    const Expr *expr = stmt ? stmt->value : NULL;
    Categories numbered = {.first = 1}, plain = {.name = outcome};
    if (expr && is_operation(expr, OPERATOR_ADD) && add_numbered(arena, expr, &numbered)) return numbered;
    if (expr && is_name_plus_zero(expr)) plain.name = expr->args.items[0]->text;
    if (expr && marks_level(expr)) {
        const char *level = expr->args.items[1]->text;
        LIST_PUSH(arena, plain.labels, other_level(study, expr->args.items[0]->text, level));
        LIST_PUSH(arena, plain.labels, level);
    }
    return plain;
}

const char *category_label(const Categories *categories, double value) {
    const double index = value - categories->first;
    return index >= 0 && index < categories->labels.count && index == floor(index)
               ? categories->labels.items[(int)index]
               : NULL;
}

const char *categories_key(Arena *arena, const Categories *categories) {
    BmodWords entries = {0};
    for (int i = 0; i < categories->labels.count; i++)
        if (categories->labels.items[i])
            LIST_PUSH(arena, entries,
                      arena_printf(arena, "%d is %s", categories->first + i,
                                   text_shown(arena, categories->labels.items[i])));
    return bmod_join(arena, &entries, ", ");
}
