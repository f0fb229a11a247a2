/* Moves out of each loop the work that is the same in all its iterations. */
#include "ir/opt/passes.h"

typedef struct {
    IrModule *module;
    Ir *loop;
    IrAccesses accesses;
    bool may_guard, is_guarded;
    bool is_past_index_check; /* one that stays in the loop */
} Hoister;

static bool has_invariant_operands(const Hoister *h, const Ir *instruction) {
    for (int i = 0; i < instruction->n_args; i++)
        if (ir_is_within(instruction->args[i], h->loop)) return false;
    return true;
}

static Ir *loop_runs(const Hoister *h, IrBuilder *b) {
    if (h->loop->op == OP_WHILE || h->is_guarded) return ir_bool(h->module, true);
    return ir_binary(b, OP_LT, ir_int(h->module, 0), h->loop->args[0]);
}

/* Whether an access can be made before the loop, once the loop is guarded if need be. */
static bool make_safe(Hoister *h, const Ir *access) {
    if (ir_is_always_in_bounds(access)) return true;
    if (!h->may_guard || h->is_past_index_check || access->block != h->loop->body) return false;
    if (!h->is_guarded) {
        IrBuilder b = ir_before(h->module, h->loop);
        ir_open_if(&b, loop_runs(h, &b));
        ir_move(&b, h->loop);
        h->is_guarded = true;
    }
    return true;
}

static bool can_leave(Hoister *h, const Ir *instruction) {
    if (!has_invariant_operands(h, instruction)) return false;
    if (ir_is_speculatable(instruction)) return true;
    const IrAccess *access =
        ir_is_access(instruction) ? ir_map_get(&h->accesses.by_buffer, instruction->args[0]->id) : NULL;
    if (instruction->op == OP_LOAD) return access && !ir_access_writes(access) && make_safe(h, instruction);
    if (instruction->block != h->loop->body) return false;
    if (instruction->op == OP_CHECK) return !h->accesses.has_runtime_call;
    if (h->loop->op == OP_WHILE) return false;
    if (instruction->op == OP_TARGET) return true;
    return instruction->op == OP_ACCUM && access && !access->is_read && !access->is_stored &&
           !ir_stored_value(instruction)->is_vector && make_safe(h, instruction);
}

static void leave(const Hoister *h, Ir *instruction) {
    IrBuilder b = ir_before(h->module, h->loop);
    if (instruction->op == OP_CHECK) {
        instruction->args[0] =
            ir_binary(&b, OP_OR, ir_unary(&b, OP_NOT, loop_runs(h, &b)), instruction->args[0]);
    } else if (instruction->op == OP_TARGET || instruction->op == OP_ACCUM) {
        Ir **term = &instruction->args[instruction->n_args - 1];
        Ir *total = ir_mul(&b, ir_convert(&b, h->loop->args[0], (*term)->type), *term);
        *term = ir_select(&b, loop_runs(h, &b), total, ir_zero(h->module, total->type));
    }
    ir_move(&b, instruction);
}

/* Inner loops are done already, so only branches need entering. */
static void hoist_from(Hoister *h, IrBlock *block) {
    IR_EACH (it, block) {
        if (it->op == OP_IF && !ir_has_mark(it, MARK_RARE)) {
            hoist_from(h, it->body);
            hoist_from(h, it->otherwise);
        } else if (it->body) {
            IR_WALK (inner, it) h->is_past_index_check |= ir_is_index_check(inner);
        } else if (can_leave(h, it)) {
            leave(h, it);
        } else {
            h->is_past_index_check |= ir_is_index_check(it);
        }
    }
}

static void hoist_in(IrModule *module, IrBlock *block, bool may_guard) {
    if (!block) return;
    IR_EACH (it, block) {
        hoist_in(module, it->body, may_guard);
        hoist_in(module, it->otherwise, may_guard);
        if (!ir_is_loop(it)) continue;
        Hoister h = {
            .module = module, .loop = it, .accesses = ir_accesses(module->arena, it), .may_guard = may_guard};
        hoist_from(&h, it->body);
    }
}

void opt_hoist(IrModule *module, IrBlock *function) { hoist_in(module, function, false); }
void opt_hoist_guarded(IrModule *module, IrBlock *function) { hoist_in(module, function, true); }
