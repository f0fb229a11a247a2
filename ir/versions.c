#include "ir/versions.h"

#include "runtime/versions.h"

#include <string.h>

/* An int up to this is likelier to be a model's shape, which other data share, than a count of rows. */
enum { MOST_SMALL = 12 };

/* The commonest numbers of correlated effects and of hidden states. Each further one would add to every build
 * of such a model. */
static const int LIKELY_ORDERS[] = {2, 3};

static void add_version(Arena *arena, BmodWords *versions, const char *assumptions) {
    if (assumptions && (!versions->count || strcmp(versions->items[versions->count - 1], assumptions) != 0))
        LIST_PUSH(arena, *versions, assumptions);
}

static const Variable *single_int(const Stmt *stmt) {
    const bool is_one = stmt->kind == STMT_DECLARE && type_equal(stmt->variable->type, TYPE_INT);
    return is_one && !strchr(stmt->variable->name, '\n') ? stmt->variable : NULL;
}

static const char *ints_of(Arena *arena, const StmtList *data, const BmodData *example, int64_t most) {
    const char *assumptions = NULL;
    for (int i = 0; i < data->count; i++) {
        const Variable *variable = single_int(data->items[i]);
        int64_t value = 0;
        BmodError ignored; /* the version then serves any value */
        if (variable && bmod_data_ints(example, variable->name, 0, NULL, &value, &ignored) && value <= most)
            assumptions = bmod_assume(arena, assumptions, variable->name, value);
    }
    return assumptions;
}

/* Whether a parameter is a matrix of correlations, covariances or transitions, with `size` rows and columns.
 */
static bool is_order_of_parameter(const TypedModel *model, const Variable *size) {
    const StmtList *parameters = &model->blocks[BLOCK_PARAMETERS];
    for (int i = 0; i < parameters->count; i++) {
        const Variable *parameter = parameters->items[i]->variable;
        const int rank = parameter ? parameter->sizes.count : 0;
        if (rank >= 2 && parameter->constraint != CONSTRAINT_NONE &&
            parameter->sizes.items[rank - 1]->variable == size &&
            parameter->sizes.items[rank - 2]->variable == size)
            return true;
    }
    return false;
}

static int64_t greater(int64_t a, int64_t b) { return a > b ? a : b; }

/* The greatest number that is written as an index into a dimension of that size; 0 if there is none. */
static int64_t greatest_index(const Expr *expr, const Variable *size) {
    if (!expr) return 0;
    const Variable *container = expr->kind == EXPR_INDEX ? expr->args.items[0]->variable : NULL;
    int64_t greatest = 0;
    for (int i = 0; i < expr->args.count; i++) {
        const Expr *arg = expr->args.items[i];
        const bool is_into_size = container && i >= 1 && i <= container->sizes.count &&
                                  container->sizes.items[i - 1]->variable == size;
        greatest = greater(greatest, is_into_size && arg->kind == EXPR_INT ? arg->int_value
                                                                           : greatest_index(arg, size));
    }
    return greatest;
}

static int64_t greatest_index_in(const Stmt *stmt, const Variable *size) {
    if (!stmt) return 0;
    int64_t greatest = greater(greatest_index(stmt->left, size), greatest_index(stmt->value, size));
    greatest = greater(
        greatest, greater(greatest_index_in(stmt->body, size), greatest_index_in(stmt->otherwise, size)));
    for (int i = 0; i < stmt->statements.count; i++)
        greatest = greater(greatest, greatest_index_in(stmt->statements.items[i], size));
    return greatest;
}

/* A program that names the columns one by one, as generated ones do, shows how many there are. */
static int64_t order_or(const TypedModel *model, const Variable *size, int64_t guess) {
    int64_t greatest = 0;
    for (BlockKind kind = BLOCK_TRANSFORMED_PARAMETERS; kind <= BLOCK_MODEL; kind++)
        greatest = greater(greatest, greatest_index_in(&(Stmt){.statements = model->blocks[kind]}, size));
    return greatest > 1 ? greatest : guess;
}

static const char *guessed_orders(Arena *arena, const TypedModel *model, int64_t guess) {
    const StmtList *data = &model->blocks[BLOCK_DATA];
    const char *assumptions = NULL;
    for (int i = 0; i < data->count; i++) {
        const Variable *size = single_int(data->items[i]);
        if (size && is_order_of_parameter(model, size))
            assumptions = bmod_assume(arena, assumptions, size->name, order_or(model, size, guess));
    }
    return assumptions;
}

BmodWords plan_versions(Arena *arena, const TypedModel *model, const BmodData *example) {
    BmodWords versions = {0};
    if (example) {
        add_version(arena, &versions, ints_of(arena, &model->blocks[BLOCK_DATA], example, INT64_MAX));
        add_version(arena, &versions, ints_of(arena, &model->blocks[BLOCK_DATA], example, MOST_SMALL));
    }
    for (int i = 0; i < COUNT_OF(LIKELY_ORDERS) && !example; i++)
        add_version(arena, &versions, guessed_orders(arena, model, LIKELY_ORDERS[i]));
    return versions;
}
