/* The reverse sweep.
 *
 * A block is followed by its own reverse: each statement's mirror, last to first. A region that changes
 * nothing but the target is closed: the target's adjoint is 1 from the start, so the region's blocks get
 * their reverse at their own ends, and a row is done in one go. Any other region gets a mirror that runs
 * backwards, to which the values that it needs are carried. Overwritten memory is never restored: it is
 * the loaded values that are kept. */
#include "ir/autodiff/autodiff.h"

#include "abi/model.h"
#include "ir/access.h"
#include "ir/autodiff/adjoints.h"

static Ir *shadow_of(const Reverser *r, const Ir *buffer) { return ir_map_get(&r->shadows, buffer->id); }

/* The call that fills a growing buffer, or NULL. */
static Ir *call_filling(const Reverser *r, const Ir *buffer) {
    const IrList *uses = buffer->op == OP_GROWING ? ir_map_get(&r->uses, buffer->id) : NULL;
    return uses && uses->items[0]->op == OP_CALL ? uses->items[0] : NULL;
}

static void make_shadow(Reverser *r, Ir *buffer) {
    Ir *shadow = NULL, *sizes[IR_MAX_RANK] = {0}, *zero = ir_int(r->module, 0);
    for (int d = 0; buffer->op != OP_GROWING && buffer->op != OP_ARGUMENT && d < ir_rank(buffer); d++)
        sizes[d] = ad_carried(r, ir_sizes(buffer)[d]);
    switch (buffer->op) {
    case OP_ARGUMENT: shadow = ir_argument(&r->b, IR_REAL, ARGUMENT_OUT); break;
    case OP_VIEW:
        shadow = ir_view(&r->b, shadow_of(r, buffer->args[0]), buffer->args[1], sizes, ir_rank(buffer));
        break;
    case OP_RESULT:
        shadow = ir_view(&r->b, ir_argument(&r->b, IR_REAL, ARGUMENT_OUT2), zero, sizes, ir_rank(buffer));
        break;
    case OP_GROWING: shadow = ir_emit(&r->b, OP_GROWING, IR_REAL, NULL, 0); break;
    default: shadow = ir_alloc(&r->b, IR_REAL, ir_real(r->module, 0), sizes, ir_rank(buffer));
    }
    if (shadow->op == OP_GROWING) ir_mark(shadow, MARK_CLEARED);
    shadow->name = ad_adjoint_name(r, buffer);
    ir_map_set(r->module->arena, &r->shadows, buffer->id, shadow);
    Ir *call = call_filling(r, buffer);
    if (!call) return;
    Ir *count = ad_carried(r, call);
    IrBuilder once_known = count == call ? ir_after(r->module, call) : r->b;
    ir_grow(&once_known, shadow, count);
}

/* Fills `indices` and returns the shadow. One of unknown size grows as it is used. */
static Ir *shadow_element(Reverser *r, const Ir *access, Ir **indices) {
    Ir *shadow = shadow_of(r, access->args[0]);
    for (int d = 0; d < ir_index_count(access); d++) indices[d] = ad_carried(r, access->args[d + 1]);
    if (shadow->op == OP_GROWING && !call_filling(r, access->args[0]))
        ir_grow(&r->b, shadow, ir_offset(&r->b, indices[0], 1));
    return shadow;
}

/* Whether an element may have held an active value before this store. */
static bool may_overwrite(const Reverser *r, Ir *store) {
    const Ir *buffer = store->args[0], *statement = ir_statement_in(buffer->block, store);
    const IrList *uses = ir_map_get(&r->uses, buffer->id);
    if (ir_has_mark(buffer, MARK_WRITTEN_ONCE)) return false;
    if (buffer->op == OP_ALLOC && ad_is_active(r, buffer->args[0])) return true;
    for (int i = 0; i < uses->count && uses->items[i]->position <= statement->end; i++) {
        const Ir *use = uses->items[i];
        if (use != store && ir_writes_to(use, buffer) &&
            (ir_class(use) != CLASS_WRITE || ad_is_active(r, ir_stored_value(use))))
            return true;
    }
    for (const Ir *loop = ir_enclosing_loop(store->block); loop && ir_is_within(loop, statement);
         loop = ir_enclosing_loop(loop->block)) {
        IrShift shift;
        int d = 0;
        while (d < ir_index_count(store) && !ir_is_shifted_iteration(store->args[d + 1], loop, &shift)) d++;
        if (d == ir_index_count(store)) return true;
    }
    return false;
}

static void reverse_write(Reverser *r, Ir *write) {
    Ir *indices[IR_MAX_RANK] = {0}, *shadow = shadow_element(r, write, indices);
    ad_contribute(r, ir_stored_value(write), (Adjoint){ir_load(&r->b, shadow, indices), MAYBE_UNREAD});
    if (write->op == OP_STORE && may_overwrite(r, write))
        ir_store(&r->b, shadow, indices, ir_real(r->module, 0));
}

/* The first `count` elements of a flat buffer, as they were just after `call`. */
static Ir *carried_buffer(Reverser *r, Ir *call, Ir *buffer, Ir *count) {
    if (call == r->carrier.root) return buffer;
    IrBuilder forward = ir_after(r->module, call);
    Ir *loop = ir_open_for(&forward, count), *element = ir_load(&forward, buffer, &loop);
    count = ad_carried(r, count);
    Ir *copy = ir_alloc(&r->b, IR_REAL, NULL, &count, 1), *mirror = ir_open_for(&r->b, count);
    carry_enter(&r->carrier, loop->body, mirror, mirror->body);
    ir_store(&r->b, copy, &mirror, ad_carried(r, element));
    ir_close(&r->b, mirror);
    r->carrier.current = r->b.block;
    return copy;
}

static void reverse_call(Reverser *r, Ir *call) {
    Ir *in = call->args[0], *out = call->args[1];
    Ir *args[] = {carried_buffer(r, call, in, *ir_sizes(in)), carried_buffer(r, call, out, call),
                  shadow_of(r, in), shadow_of(r, out)};

    const char *name = arena_printf(r->module->arena, "%s_adjoint", call->text);
    Ir *status = ir_call_runtime(&r->b, name, IR_INT, args, COUNT_OF(args));
    Ir *is_done = ir_binary(&r->b, OP_EQ, status, ir_int(r->module, BMOD_OK));
    ir_emit(&r->b, OP_CHECK, IR_VOID, &is_done, 1)->integer = BMOD_REJECT;
}

static void reverse_instruction(Reverser *r, Ir *it);

static void reverse_region(Reverser *r, Ir *region) {
    Ir *mirror = region->op == OP_IF ? ir_open_if(&r->b, ad_carried(r, region->args[0]))
                                     : ir_open_for(&r->b, carry_trip_count(&r->carrier, region));
    if (region->op != OP_IF) ir_mark(mirror, MARK_REVERSED);
    if (ir_has_mark(region, MARK_RARE)) ir_mark(mirror, MARK_RARE);
    mirror->name = region->name;
    IrBlock *sources[] = {region->body, region->otherwise}, *mirrors[] = {mirror->body, mirror->otherwise};
    for (int i = 0; i < 2 && sources[i]; i++) {
        r->b = ir_at_end(r->module, mirrors[i]);
        carry_enter(&r->carrier, sources[i], mirror, mirrors[i]);
        IR_EACH (it, sources[i])
            if (ir_is_buffer(it) && ad_is_active(r, it)) make_shadow(r, it);
        IR_EACH_REVERSED (it, sources[i]) reverse_instruction(r, it);
    }
    ir_close(&r->b, mirror);
    r->carrier.current = r->b.block;
}

static bool holds_active(const Reverser *r, Ir *region) {
    IR_WALK (it, region)
        if (ir_set_has_operand(&r->active, it)) return true;
    return false;
}

static void reverse_instruction(Reverser *r, Ir *it) {
    if (ir_class(it) == CLASS_REGION) {
        if (holds_active(r, it)) reverse_region(r, it);
    } else if (it->op == OP_TARGET) {
        ad_contribute(r, it->args[0], (Adjoint){ir_real(r->module, 1), ALWAYS_USED});
    } else if (it->op == OP_STORE || it->op == OP_ACCUM || it->op == OP_CALL) {
        if (ad_is_active(r, it->args[0])) (it->op == OP_CALL ? reverse_call : reverse_write)(r, it);
    } else if (it->op == OP_KERNEL) {
        ad_reverse_kernel(r, it);
    } else if (ir_is_cell(it)) {
        if (ad_is_active(r, it->args[0]))
            ad_contribute(r, it->args[0], (Adjoint){ir_load(&r->b, shadow_of(r, it), NULL), MAYBE_UNREAD});
    } else if (ad_is_active(r, it) && !ir_is_buffer(it)) {
        Adjoint adjoint = ad_total(r, it);
        Ir *indices[IR_MAX_RANK] = {0};
        if (adjoint.value && it->op == OP_LOAD)
            ir_accum(&r->b, shadow_element(r, it, indices), indices, adjoint.value);
        else if (adjoint.value)
            ad_propagate(r, it, adjoint);
    }
}

/* Adjoints that a closed region adds early must not meet the reverse of a later store. */
static bool is_closed(const Reverser *r, Ir *region) {
    IrAccesses accesses = ir_accesses(r->module->arena, region);
    for (int i = 0; i < accesses.list.count; i++) {
        const Ir *buffer = accesses.list.items[i]->buffer;
        if (ad_is_active(r, buffer) && ir_last_write(&r->uses, buffer) >= region->position) return false;
    }
    return true;
}

static void begin_statement(Reverser *r, Ir *statement, IrBuilder at) {
    r->carrier = (Carrier){.module = r->module,
                           .root = statement,
                           .uses = &r->uses,
                           .recomputes = carry_is_quick_to_recompute,
                           .current = at.block};
    r->b = at;
}

static void append_reverse(Reverser *r, IrBlock *block) {
    if (!block) return;
    IrList open = {0};
    IR_EACH (it, block) {
        if (ir_is_buffer(it) && ad_is_active(r, it)) {
            begin_statement(r, it, ir_after(r->module, it));
            make_shadow(r, it);
        }
        if (ir_class(it) == CLASS_REGION && is_closed(r, it)) {
            append_reverse(r, it->body);
            append_reverse(r, it->otherwise);
        } else {
            LIST_PUSH(r->module->arena, open, it);
        }
    }
    for (int i = open.count - 1; i >= 0; i--) {
        begin_statement(r, open.items[i], ir_at_end(r->module, block));
        reverse_instruction(r, open.items[i]);
    }
}

static void write_density(IrModule *module, IrBlock *function) {
    IrBuilder b = ir_at_start(module, function);
    Ir *zero = ir_int(module, 0), *total = ir_cell(&b, IR_REAL, ir_real(module, 0));
    total->name = "target";
    Ir *gradient = ir_view(&b, ir_argument(&b, IR_REAL, ARGUMENT_OUT), zero, &module->dimension, 1);
    ir_fill(&b, gradient, module->dimension, ir_real(module, 0));
    module->dimension = NULL;
    IR_WALK_BLOCK (it, function)
        if (it->op == OP_TARGET) ir_redirect_target(module, it, total);
    b = ir_at_end(module, function);
    ir_store(&b, ir_view(&b, ir_argument(&b, IR_REAL, ARGUMENT_OUT2), zero, NULL, 0), NULL,
             ir_load(&b, total, NULL));
}

const char *ad_reverse(IrModule *module, IrBlock *function) {
    Reverser r = {.module = module, .uses = ir_buffer_uses(module->arena, function)};
    r.active = ad_find_active(module, function);
    append_reverse(&r, function);
    if (function == ir_entry(module, ENTRY_LOG_DENSITY)) write_density(module, function);
    IR_EACH (it, function) {
        IrBuilder b = ir_before(module, it);
        if (it->op == OP_RESULT) ir_replace(it, ir_alloc(&b, IR_REAL, NULL, it->args, it->n_args));
    }
    return r.undifferentiable;
}
