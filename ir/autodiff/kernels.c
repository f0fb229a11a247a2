/* The reverse of a dense kernel is a call of its adjoint, on the matrices as they then were. */
#include "abi/kernel.h"
#include "ir/access.h"
#include "ir/autodiff/adjoints.h"

/* Within a region that has a mirror, the elements are carried there like any other values. */
static Ir *kept_copy(Reverser *r, Ir *kernel, Ir *buffer) {
    IrBuilder forward = ir_after(r->module, kernel);
    Ir *loops[IR_MAX_RANK] = {0}, *sizes[IR_MAX_RANK] = {0}, *mirrors[IR_MAX_RANK] = {0};
    const int rank = ir_rank(buffer);
    if (kernel == r->carrier.root) {
        Ir *copy = ir_alloc(&forward, IR_REAL, NULL, ir_sizes(buffer), rank);
        ir_open_loops(&forward, ir_sizes(buffer), rank, loops);
        ir_store(&forward, copy, loops, ir_load(&forward, buffer, loops));
        return copy;
    }
    ir_open_loops(&forward, ir_sizes(buffer), rank, loops);
    Ir *element = ir_load(&forward, buffer, loops);
    for (int d = 0; d < rank; d++) sizes[d] = ad_carried(r, ir_sizes(buffer)[d]);
    Ir *copy = ir_alloc(&r->b, IR_REAL, NULL, sizes, rank);
    for (int d = 0; d < rank; d++) {
        mirrors[d] = ir_open_for(&r->b, sizes[d]);
        carry_enter(&r->carrier, loops[d]->body, mirrors[d], mirrors[d]->body);
    }
    ir_store(&r->b, copy, mirrors, ad_carried(r, element));
    ir_close(&r->b, mirrors[0]);
    r->carrier.current = r->b.block;
    return copy;
}

static bool is_unchanged_since(const Reverser *r, const Ir *buffer) {
    const Ir *root = r->carrier.root;
    const int last_write = ir_last_write(&r->uses, buffer);
    return root->body ? !ir_is_within(buffer, root) && last_write < root->position
                      : last_write <= root->position;
}

void ad_reverse_kernel(Reverser *r, Ir *kernel) {
    const int count = kernel->n_args;
    Ir *operands[2 * BMOD_MAX_KERNEL_OPERANDS] = {0};
    bool has_active_argument = false;
    for (int i = 1; i < count; i++) has_active_argument |= ad_is_active(r, kernel->args[i]);
    if (!has_active_argument) return;
    for (int i = 0; i < count; i++) {
        Ir *buffer = kernel->args[i];
        operands[i] = is_unchanged_since(r, buffer) ? buffer : kept_copy(r, kernel, buffer);
        operands[count + i] =
            ad_is_active(r, buffer) ? ir_map_get(&r->shadows, buffer->id) : ir_int(r->module, 0);
    }
    Ir *adjoint = ir_emit_like(&r->b, kernel, operands, 2 * count);
    adjoint->text = arena_printf(r->module->arena, "%s_adjoint", kernel->text);
    ir_mark(adjoint, MARK_ADJOINT);
}
