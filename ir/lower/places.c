/* Where in a statement a check stands: the loops around it, and the row of the data that they have reached.
 * Labels, rows and values are looked up when a check fails, through the directives of abi/model.h.
 */
#include "ir/lower/lowerer.h"

enum { MAX_PLACES = 4, MOST_NAMES = 32 };

typedef LIST(const char *) Names;

static bool keeps_first_index(const Value *view) {
    const Axis *first = view->axes;
    return view->operands[0]->rank && first->from == 0 && !first->lookup && ir_is_int(first->start, 0);
}

/* The variables of the data whose element i goes into element i of this value. */
static void add_sources(Lowerer *l, const Value *value, Names *names) {
    if (!value || !value->rank || names->count == MOST_NAMES) return;
    if (value->kind == VALUE_REINDEXED && keeps_first_index(value)) add_sources(l, value->operands[0], names);
    for (int i = 0; value->kind == VALUE_COMPUTED && i < value->n_operands; i++)
        if (value->operands[i]->rank == value->rank) add_sources(l, value->operands[i], names);
    if (value->kind != VALUE_STORED || value->ir->op != OP_VIEW ||
        value->ir->args[0]->op != OP_RESTORE_BUFFER)
        return;
    for (int i = 0; i < names->count; i++)
        if (names->items[i] == value->ir->name) return;
    LIST_PUSH(l->arena, *names, value->ir->name);
}

static void add_indexed(Lowerer *l, const Expr *expr, const Variable *index, Names *names) {
    if (!expr) return;
    Expr *const *args = expr->args.items;
    if (expr->kind == EXPR_INDEX && args[0]->variable && args[1]->variable == index)
        add_sources(l, find_binding(l, args[0]->variable), names);
    for (int i = 0; i < expr->args.count; i++) add_indexed(l, args[i], index, names);
}

static void add_indexed_in(Lowerer *l, const Stmt *stmt, const Variable *index, Names *names) {
    if (!stmt) return;
    const Expr *const parts[] = {stmt->left, stmt->value, stmt->lower, stmt->upper};
    for (int i = 0; i < COUNT_OF(parts); i++) add_indexed(l, parts[i], index, names);
    for (int i = 0; i < stmt->statements.count; i++)
        add_indexed_in(l, stmt->statements.items[i], index, names);
    add_indexed_in(l, stmt->body, index, names);
    add_indexed_in(l, stmt->otherwise, index, names);
}

static const char *directive(Lowerer *l, char sign, Names names) {
    const char *text = "";
    for (int i = 0; i < names.count; i++) text = arena_printf(l->arena, "%s%s\n", text, names.items[i]);
    return names.count ? arena_printf(l->arena, "{%c%s\n", sign, text) : NULL;
}

static const char *loop_label(Lowerer *l, const Stmt *loop) {
    if (loop->kind == STMT_FOREACH) return "element {}";
    const char *name = message_literal(l, loop->shown_factor ? loop->shown_factor : loop->variable->name);
    if (loop->shown_position) return arena_printf(l->arena, "%s {}", name);
    Variable *size = loop->upper->variable;
    const bool may_have_labels = size && size->is_top_level && size->block == BLOCK_DATA;
    return arena_printf(
        l->arena, "%s = %s", name,
        may_have_labels ? directive(l, loop->shown_factor ? '=' : '#', (Names){&size->name, 1}) : "{}");
}

LoopPlace place_of_loop(Lowerer *l, const Stmt *loop, Ir *position) {
    Names names = {0};
    if (loop->kind == STMT_FOR)
        add_indexed_in(l, loop->body, loop->variable, &names);
    else if (loop->value->variable && loop->value->type.base != BASE_MATRIX)
        add_sources(l, find_binding(l, loop->value->variable), &names);
    Ir *shown = loop->shown_position ? lower_scalar(l, loop->shown_position, IR_INT) : position;
    return (LoopPlace){l->place, loop_label(l, loop), shown, directive(l, '@', names), position};
}

LoopPlace place_of_element(Lowerer *l, Value *const *containers, int count, Ir *index) {
    Names names = {0};
    for (int i = 0; i < count; i++) add_sources(l, containers[i], &names);
    Ir *position = ir_offset(&l->b, index, 1);
    return (LoopPlace){l->place, "element {}", position, directive(l, '@', names), position};
}

static const char *labels_from(Lowerer *l, const LoopPlace *place, int room, IrList *args) {
    if (!place || room == 0) return "";
    const char *outer = labels_from(l, place->outer, room - 1, args);
    if (!place->label) return outer;
    LIST_PUSH(l->arena, *args, place->value);
    return arena_printf(l->arena, "%s, %s", outer, place->label);
}

const char *place_labels(Lowerer *l, IrList *args) { return labels_from(l, l->place, MAX_PLACES, args); }

const char *place_origin(Lowerer *l, IrList *args) {
    const LoopPlace *place = l->place;
    while (place && !place->origin) place = place->outer;
    if (!place) return "";
    LIST_PUSH(l->arena, *args, place->position);
    return place->origin;
}
