/* A recurrence such as s = sqrt(a + b * square(s)) would wait for a root at each step, only to undo it. This
 * keeps the squares in a buffer of their own, which leaves the roots to `distribute`. */
#include "ir/opt/passes.h"

#include <math.h>

static bool is_square_of_element(const Ir *it) {
    return it->op == OP_MUL && it->args[0] == it->args[1] && it->args[0]->op == OP_LOAD &&
           it->type == IR_REAL;
}

/* A root that is NaN must stay so. */
static Ir *square_of(IrBuilder *b, Ir *value) {
    if (value->type == IR_VOID) return value;
    if (value->op != OP_SQRT) return ir_mul(b, value, value);
    Ir *square = value->args[0];
    return ir_select(b, ir_binary(b, OP_LT, square, ir_real(b->module, 0)), ir_real(b->module, NAN), square);
}

static bool gets_root_in(const Ir *loop, const IrList *uses) {
    bool gets_root = false;
    for (int i = 0; i < uses->count; i++) {
        const Ir *use = uses->items[i];
        if (use->op != OP_LOAD && use->op != OP_STORE) return false;
        gets_root |= use->op == OP_STORE && ir_stored_value(use)->op == OP_SQRT && ir_is_within(use, loop);
    }
    return gets_root;
}

static Ir *keep_squares(IrModule *module, Ir *buffer, const IrList *uses) {
    IrBuilder b = ir_before(module, buffer);
    Ir *squares = ir_alloc(&b, IR_REAL, square_of(&b, buffer->args[0]), ir_sizes(buffer), ir_rank(buffer));
    squares->name = "squares";
    for (int i = 0; i < uses->count; i++) {
        Ir *use = uses->items[i];
        b = ir_before(module, use);
        if (use->op == OP_STORE) ir_store(&b, squares, use->args + 1, square_of(&b, ir_stored_value(use)));
    }
    return squares;
}

void opt_skip_roots(IrModule *module, IrBlock *function) {
    IrList found = {0};
    IR_WALK_BLOCK (it, function)
        if (is_square_of_element(it) && it->args[0]->args[0]->op == OP_ALLOC && ir_enclosing_loop(it->block))
            LIST_PUSH(module->arena, found, it);
    if (found.count == 0) return;
    IrMap uses = ir_buffer_uses(module->arena, function), twins = {0};
    for (int i = 0; i < found.count; i++) {
        Ir *load = found.items[i]->args[0], *buffer = load->args[0],
           *squares = ir_map_get(&twins, buffer->id);
        const IrList *of_buffer = ir_map_get(&uses, buffer->id);
        if (!of_buffer || !gets_root_in(ir_enclosing_loop(found.items[i]->block), of_buffer)) continue;
        if (!squares) squares = keep_squares(module, buffer, of_buffer);
        ir_map_set(module->arena, &twins, buffer->id, squares);
        IrBuilder b = ir_before(module, load);
        ir_replace(found.items[i], ir_load(&b, squares, load->args + 1));
    }
}
