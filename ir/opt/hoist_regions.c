/* Moves out of a loop the inner loops, branches and kernel calls that do the same in all its iterations,
 * with the buffers that they fill: the factor of a covariance matrix that all rows share, say. */
#include "ir/opt/passes.h"

typedef struct {
    IrModule *module;
    Ir *loop;
    IrAccesses accesses;
    IrMap staying; /* statements of the body, buffers among them, that differ between iterations */
} Finder;

static bool is_fixed(const Finder *f, Ir *value, const Ir *user) {
    if (value == f->loop) return false;
    if (ir_is_within(value, f->loop)) return !ir_set_has(&f->staying, ir_statement_in(f->loop->body, value));
    const IrAccess *access = ir_is_buffer(value) ? ir_map_get(&f->accesses.by_buffer, value->id) : NULL;
    return !access || (!ir_access_writes(access) && !ir_writes_to(user, value));
}

static bool is_invariant(const Finder *f, Ir *statement, bool is_past_index_check) {
    IR_WALK (it, statement) {
        if (it->op == OP_TARGET || it->op == OP_RUNTIME || ir_has_mark(it, MARK_EFFECT)) return false;
        if (is_past_index_check && ir_is_access(it) && !ir_is_always_in_bounds(it)) return false;
        for (int i = 0; i < it->n_args; i++)
            if (!is_fixed(f, it->args[i], it)) return false;
    }
    return true;
}

/* A buffer stays if a statement that stays writes it, or reads it before the last write. */
static void find_staying(Finder *f) {
    Arena *arena = f->module->arena;
    IrMap read = {0};
    bool is_past_index_check = false;
    IR_EACH (statement, f->loop->body) {
        if (!is_invariant(f, statement, is_past_index_check)) ir_set_add(arena, &f->staying, statement);
        bool stays = ir_set_has(&f->staying, statement);
        IR_WALK (it, statement) {
            is_past_index_check |= stays && ir_is_index_check(it);
            for (int i = 0; i < it->n_args; i++) {
                Ir *buffer = it->args[i];
                if (!ir_is_buffer(buffer) || buffer->block != f->loop->body) continue;
                if (ir_writes_to(it, buffer) && (stays || ir_set_has(&read, buffer)))
                    ir_set_add(arena, &f->staying, buffer);
                if (stays) ir_set_add(arena, &read, buffer);
            }
        }
    }
}

static void hoist_from(IrModule *module, Ir *loop) {
    Finder f = {.module = module, .loop = loop, .accesses = ir_accesses(module->arena, loop)};
    for (int before = -1; before != f.staying.count;) {
        before = f.staying.count;
        find_staying(&f);
    }
    bool is_worth_it = false;
    IR_EACH (statement, loop->body)
        is_worth_it |= (statement->body || statement->op == OP_CALL || statement->op == OP_KERNEL) &&
                       !ir_set_has(&f.staying, statement);
    if (!is_worth_it) return;
    IrBuilder b = ir_before(module, loop);
    ir_open_if(&b, ir_binary(&b, OP_LT, ir_int(module, 0), loop->args[0]));
    IR_EACH (statement, loop->body)
        if (!ir_set_has(&f.staying, statement)) ir_move(&b, statement);
    ir_move(&b, loop);
}

void opt_hoist_regions(IrModule *module, IrBlock *function) {
    if (!function) return;
    IR_EACH (it, function) {
        opt_hoist_regions(module, it->body);
        opt_hoist_regions(module, it->otherwise);
        if (it->op == OP_FOR) hoist_from(module, it);
    }
}
