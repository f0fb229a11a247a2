/* In a recurrence such as x[t] = f(x[t - 1]), each iteration would wait for the last one's store to come back
 * from memory. This hands the element on in a cell instead, which becomes a register. */
#include "ir/opt/passes.h"

typedef struct {
    IrModule *module;
    Ir *loop;
    int dimension; /* whose index steps with the loop */
    IrList accesses;
} Recurrence;

static int64_t shift_of(const Recurrence *r, const Ir *access) {
    IrShift shift;
    ir_is_shifted_iteration(access->args[r->dimension + 1], r->loop, &shift);
    return shift.constant;
}

/* Each must run in every iteration, with one index that steps and the others constant. */
static bool find_accesses(Recurrence *r, const Ir *buffer) {
    IrShift shift, first = {0};
    IR_WALK_BLOCK (it, r->loop->body) {
        if (ir_is_index_check(it)) return false;
        if (!ir_is_access(it) || it->args[0] != buffer) continue;
        int stepping = -1;
        for (int d = 0; d < ir_index_count(it); d++) {
            if (it->args[d + 1]->op == OP_CONST) continue;
            if (stepping >= 0 || !ir_is_shifted_iteration(it->args[d + 1], r->loop, &shift)) return false;
            stepping = d;
        }
        if (stepping < 0 || it->block != r->loop->body) return false;
        if (r->accesses.count == 0) {
            r->dimension = stepping;
            first = shift;
        }
        if (stepping != r->dimension || shift.base != first.base) return false;
        LIST_PUSH(r->module->arena, r->accesses, it);
    }
    return true;
}

static bool is_in_series(const Recurrence *r, const Ir *access, const Ir *example) {
    for (int d = 0; d < ir_index_count(example); d++)
        if (d != r->dimension && access->args[d + 1] != example->args[d + 1]) return false;
    return true;
}

static void indices_at(const Recurrence *r, IrBuilder *b, const Ir *example, Ir *iteration, int64_t shift,
                       Ir **indices) {
    for (int d = 0; d < ir_index_count(example); d++) indices[d] = example->args[d + 1];
    IrShift own;
    ir_is_shifted_iteration(indices[r->dimension], r->loop, &own);
    indices[r->dimension] = ir_offset(b, own.base ? ir_add(b, (Ir *)own.base, iteration) : iteration, shift);
}

/* For the accesses that differ from `example` in the stepping index alone, if they touch two neighbours. */
static void hand_on(Recurrence *r, const Ir *example) {
    IrList series = {0};
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (int i = 0; i < r->accesses.count; i++) {
        Ir *access = r->accesses.items[i];
        if (!access->block || !is_in_series(r, access, example)) continue;
        int64_t shift = shift_of(r, access);
        low = shift < low ? shift : low;
        high = shift > high ? shift : high;
        LIST_PUSH(r->module->arena, series, access);
    }
    if (high != low + 1) return;
    Ir *buffer = example->args[0], *loop = r->loop, *zero = ir_int(r->module, 0), *indices[IR_MAX_RANK] = {0};
    /* The element that the last iteration touched too, and the one that the next will. */
    const bool is_reversed = ir_has_mark(loop, MARK_REVERSED);
    int64_t shifts[] = {is_reversed ? high : low, is_reversed ? low : high};
    IrBuilder b = ir_before(r->module, loop);
    ir_open_if(&b, ir_binary(&b, OP_LT, zero, loop->args[0]));
    indices_at(r, &b, example, is_reversed ? ir_offset(&b, loop->args[0], -1) : zero, shifts[0], indices);
    Ir *cells[2] = {ir_cell(&b, buffer->type, ir_load(&b, buffer, indices))};
    ir_move(&b, loop);
    b = ir_at_start(r->module, loop->body);
    indices_at(r, &b, example, loop, shifts[1], indices);
    cells[1] = ir_cell(&b, buffer->type, ir_load(&b, buffer, indices));
    bool is_written[2] = {false, false};
    for (int i = 0; i < series.count; i++) {
        Ir *access = series.items[i];
        int which = shift_of(r, access) == shifts[1];
        is_written[which] |= ir_writes(access);
        b = ir_before(r->module, access);
        ir_replace(access, ir_writes(access)
                               ? ir_write(&b, access->op, cells[which], NULL, ir_stored_value(access))
                               : ir_load(&b, cells[which], NULL));
    }
    /* Each element is stored once, by the last iteration that writes it. */
    b = ir_at_end(r->module, loop->body);
    int stored = !is_written[0];
    indices_at(r, &b, example, loop, shifts[stored], indices);
    if (is_written[stored]) ir_store(&b, buffer, indices, ir_load(&b, cells[stored], NULL));
    ir_store(&b, cells[0], NULL, ir_load(&b, cells[1], NULL));
    if (!is_written[0] || !is_written[1]) return;
    b = ir_after(r->module, loop);
    indices_at(r, &b, example, is_reversed ? zero : ir_offset(&b, loop->args[0], -1), shifts[1], indices);
    ir_store(&b, buffer, indices, ir_load(&b, cells[0], NULL));
}

void opt_recurrences(IrModule *module, IrBlock *function) {
    if (!function) return;
    IR_EACH (it, function) {
        opt_recurrences(module, it->body);
        opt_recurrences(module, it->otherwise);
        IrAccesses all = it->op == OP_FOR ? ir_accesses(module->arena, it) : (IrAccesses){0};
        for (int i = 0; i < all.list.count && !all.has_runtime_call; i++) {
            const IrAccess *access = all.list.items[i];
            Recurrence r = {.module = module, .loop = it};
            if (!access->is_read || !ir_access_writes(access) || access->buffer->op == OP_GROWING ||
                !find_accesses(&r, access->buffer))
                continue;
            for (int a = 0; a < r.accesses.count; a++)
                if (r.accesses.items[a]->block) hand_on(&r, r.accesses.items[a]);
        }
    }
}
