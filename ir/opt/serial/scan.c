/* A recurrence x = a x + u, where a and u do not depend on x, becomes a loop that finds every a and u, a call
 * to abi/scan.h, and a loop that does the rest with each x at hand. Both loops can run in lanes. The
 * adjoint of any recurrence of one number has this form. */
#include "ir/opt/serial/serial.h"

/* slope * x + offset, for the x that an iteration starts with. NULL stands for zero. */
typedef struct {
    Ir *slope, *offset;
} Line;

typedef struct {
    const Dependence *d;
    IrBuilder b; /* in a block that joins the loop only if the recurrence is linear */
    IrMap lines; /* by value that depends on x */
} Scanner;

static Line line_of(const Scanner *s, Ir *value) {
    const Line *line = ir_map_get(&s->lines, value->id);
    return line ? *line : (Line){NULL, value};
}

static Ir *or_zero(const Scanner *s, Ir *value) { return value ? value : ir_real(s->d->module, 0); }

static Line combine(Scanner *s, IrOp op, Line x, Line y) {
    return (Line){ir_combine(&s->b, op, x.slope, y.slope), ir_combine(&s->b, op, x.offset, y.offset)};
}

static Ir *unless_zero(Scanner *s, Ir *factor, Ir *product) {
    Ir *zero = ir_real(s->d->module, 0);
    return factor && product ? ir_select(&s->b, ir_binary(&s->b, OP_EQ, factor, zero), zero, product)
                             : product;
}

/* Differentiation's `v == 0 ? 0 : v * partial`, given the line of the product. */
static bool guard_product(Scanner *s, const Ir *select, Line *line) {
    const Ir *test = select->args[0], *product = select->args[2];
    if (product->op == OP_NEG) product = product->args[0];
    if (test->op != OP_EQ || !ir_is_real(test->args[1], 0) || !ir_is_real(select->args[1], 0)) return false;
    Ir *tested = test->args[0]->op == OP_NEG ? test->args[0]->args[0] : test->args[0];
    Line factor = line_of(s, tested);
    line->slope = unless_zero(s, factor.slope, line->slope);
    line->offset = unless_zero(s, factor.offset, line->offset);
    return product->op == OP_MUL && (product->args[0] == tested || product->args[1] == tested);
}

static bool find_line(Scanner *s, const Ir *it, Line *line) {
    Line x = line_of(s, it->args[0]), y = it->n_args > 1 ? line_of(s, it->args[1]) : x;
    switch (it->op) {
    case OP_NEG:
    case OP_ADD:
    case OP_SUB: *line = combine(s, it->op, x, y); return true;
    case OP_MUL:
        *line = x.slope ? combine(s, OP_MUL, x, (Line){y.offset, y.offset})
                        : combine(s, OP_MUL, (Line){x.offset, x.offset}, y);
        return !(x.slope && y.slope);
    case OP_SELECT:
        *line = line_of(s, it->args[2]);
        if (ir_set_has(&s->d->following, it->args[0])) return guard_product(s, it, line);
        line->slope = ir_select(&s->b, it->args[0], or_zero(s, y.slope), or_zero(s, line->slope));
        line->offset = ir_select(&s->b, it->args[0], or_zero(s, y.offset), or_zero(s, line->offset));
        return true;
    default: return false;
    }
}

/* What the cell holds at the end of an iteration. */
static bool follow_cell(Scanner *s, const Ir *cell, Line *held) {
    const Dependence *d = s->d;
    *held = (Line){ir_real(d->module, 1), NULL};
    IR_EACH (it, d->loop->body) {
        if (!ir_set_has(&d->leading, it) || !ir_set_has(&d->following, it) || it->op == OP_EQ) continue;
        Line line = *held;
        if (ir_is_access(it) ? it->args[0] != cell : it->type != IR_REAL || !find_line(s, it, &line))
            return false;
        if (it->op == OP_STORE) *held = line_of(s, ir_stored_value(it));
        if (it->op == OP_ACCUM) *held = combine(s, OP_ADD, *held, line_of(s, ir_stored_value(it)));
        ir_map_set(d->module->arena, &s->lines, it->id, arena_copy(d->module->arena, &line, 1, sizeof line));
    }
    return true;
}

bool replace_by_scan(const Dependence *d) {
    IrModule *module = d->module;
    Ir *loop = d->loop, *cell = d->carried.items[0];
    if (d->carried.count > 1 || !ir_is_cell(cell) || cell->type != IR_REAL) return false;
    Scanner s = {.d = d, .b = ir_at_end(module, ir_block_new(module, NULL))};
    Line next;
    if (!follow_cell(&s, cell, &next)) return false;

    IrBuilder b = ir_before(module, loop);
    Ir *count = ir_at_least_zero(&b, loop->args[0]), *slopes = ir_alloc(&b, IR_REAL, NULL, &count, 1),
       *offsets = ir_alloc(&b, IR_REAL, NULL, &count, 1), *starts = ir_alloc(&b, IR_REAL, NULL, &count, 1);
    b = ir_at_end(module, loop->body);
    ir_move_all(&b, s.b.block);
    ir_store(&b, slopes, &loop, or_zero(&s, next.slope));
    ir_store(&b, offsets, &loop, or_zero(&s, next.offset));
    Ir *second = split_loop(module, loop, &d->not_before, true);

    b = ir_before(module, second);
    Ir *is_reversed = ir_int(module, ir_has_mark(loop, MARK_REVERSED));
    Ir *args[] = {slopes, offsets, starts, count, is_reversed, ir_load(&b, cell, NULL)};
    ir_store(&b, cell, NULL, ir_call_runtime(&b, "bmod_rt_scan", IR_REAL, args, COUNT_OF(args)));
    b = ir_at_start(module, second->body);
    Ir *own = ir_cell(&b, IR_REAL, ir_load(&b, starts, &second));
    IR_WALK_BLOCK (it, second->body)
        if (ir_is_access(it) && it->args[0] == cell) it->args[0] = own;
    return true;
}
