/* Finds likelihoods in which a row's reals occur only in squares of forms that are linear in them: a normal
 * whose mean is a sum of data times terms in the parameters, however it was written. */
#include "ir/opt/rows/nest.h"

enum { MAX_PRODUCTS = 600 };

static bool has_column(const Nest *nest, const Ir *value) { return ir_set_has(&nest->of_column, value); }

/* Whether a value can be computed again after the inner loop that it was made in. */
static bool is_repeatable(const Nest *nest, const Ir *value, const Ir *loop) {
    if (value == loop || !ir_is_within(value, loop))
        return !ir_is_buffer(value) || !ir_is_within(value, nest_loop(nest));
    for (int i = 0; i < value->n_args; i++)
        if (!is_repeatable(nest, value->args[i], loop)) return false;
    return value->op == OP_LOAD || ir_class(value) == CLASS_PURE;
}

static bool multiply(Product *into, const Product *by) {
    if ((into->loop && by->loop) || into->n_columns + by->n_columns > MAX_FACTORS ||
        into->n_others + by->n_others > MAX_FACTORS)
        return false;
    into->is_negative ^= by->is_negative;
    if (by->loop) into->loop = by->loop;
    for (int i = 0; i < by->n_columns; i++) into->columns[into->n_columns++] = by->columns[i];
    for (int i = 0; i < by->n_others; i++) into->others[into->n_others++] = by->others[i];
    return true;
}

static bool add_to_form(const Nest *nest, LinearForm *form, Ir *value, Product times);

/* A cell that starts a sum, which is then added to directly or in loops that are the same for all rows. */
static bool add_sum_in_cell(const Nest *nest, LinearForm *form, const Ir *load, Product times) {
    const Ir *cell = load->args[0];
    const IrList *uses = ir_map_get(&nest->uses, cell->id);
    if (times.loop || load->block != cell->block || uses->items[uses->count - 1] != load) return false;
    if (uses->items[0]->op != OP_STORE &&
        (cell->args[0]->type == IR_VOID || !add_to_form(nest, form, cell->args[0], times)))
        return false;
    for (int i = 0; i + 1 < uses->count; i++) {
        const Ir *write = uses->items[i];
        Ir *loop = times.loop = write->block == cell->block ? NULL : write->block->owner;
        if (write->op != OP_ACCUM && (write->op != OP_STORE || i > 0 || loop)) return false;
        if (loop && (loop->op != OP_FOR || loop->block != cell->block || !ir_set_has(nest->data, loop) ||
                     ir_is_within(loop->args[0], nest_loop(nest))))
            return false;
        if (loop && !is_repeatable(nest, ir_stored_value(write), loop)) return false;
        if (!add_to_form(nest, form, ir_stored_value(write), times)) return false;
    }
    return true;
}

static bool add_product(const Nest *nest, LinearForm *form, const Ir *product, Product times) {
    LinearForm first = {0};
    if (!add_to_form(nest, &first, product->args[0], times)) return false;
    for (int i = 0; i < first.count; i++)
        if (!add_to_form(nest, form, product->args[1], first.items[i])) return false;
    return true;
}

static bool add_to_form(const Nest *nest, LinearForm *form, Ir *value, Product times) {
    if (ir_is_real(value, 0)) return true;
    if (!has_column(nest, value) || ir_set_has(nest->data, value)) {
        Product factor = {.columns = {value},
                          .others = {value},
                          .n_columns = has_column(nest, value),
                          .n_others = !has_column(nest, value)};
        if (form->count == MAX_PRODUCTS || !multiply(&times, &factor)) return false;
        LIST_PUSH(nest->module->arena, *form, times);
        return true;
    }
    Product negated = times;
    negated.is_negative = !times.is_negative;
    switch (value->op) {
    case OP_NEG: return add_to_form(nest, form, value->args[0], negated);
    case OP_ADD:
    case OP_SUB:
        return add_to_form(nest, form, value->args[0], times) &&
               add_to_form(nest, form, value->args[1], value->op == OP_SUB ? negated : times);
    case OP_MUL: return add_product(nest, form, value, times);
    case OP_LOAD: return ir_is_cell(value->args[0]) && add_sum_in_cell(nest, form, value, times);
    default: return false;
    }
}

static bool find_square(const Nest *nest, Ir *target, Square *square) {
    *square = (Square){.target = target, .factor = 1};
    Ir *value = target->args[0];
    while (value->op == OP_NEG || (value->op == OP_MUL && value->args[0]->op == OP_CONST)) {
        square->factor *= value->op == OP_NEG ? -1 : value->args[0]->real;
        value = value->args[value->n_args - 1];
    }
    if (value->op != OP_MUL || value->args[0] != value->args[1]) return false;
    value = value->args[0];
    while (value->op == OP_MUL && has_column(nest, value->args[0]) != has_column(nest, value->args[1]) &&
           square->scale.n_others < MAX_FACTORS) {
        const int plain = has_column(nest, value->args[0]) ? 1 : 0;
        square->scale.others[square->scale.n_others++] = value->args[plain];
        value = value->args[1 - plain];
    }
    return add_to_form(nest, &square->form, value, (Product){0}) && square->form.count > 0;
}

void nest_find_squares(Nest *nest) {
    IR_WALK (it, nest_loop(nest)) {
        if (ir_class(it) != CLASS_EFFECT || !has_column(nest, it)) continue;
        Square square;
        if (it->op != OP_TARGET || it->block != nest_leaf(nest) || !find_square(nest, it, &square)) {
            nest->squares.count = 0;
            return;
        }
        LIST_PUSH(nest->module->arena, nest->squares, square);
    }
}
