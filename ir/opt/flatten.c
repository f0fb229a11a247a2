/* Leaves each array with one index and no initial value, so that the arithmetic of addresses and the loops
 * that fill are ordinary code. */
#include "ir/opt/passes.h"

static bool is_array(const Ir *buffer) {
    return (buffer->op == OP_ALLOC || buffer->op == OP_VIEW || buffer->op == OP_RESULT) &&
           ir_rank(buffer) > 0;
}

static void flatten_access(IrModule *module, Ir *access) {
    const Ir *buffer = access->args[0];
    int rank = ir_rank(buffer);
    if (rank < 2) return;
    IrBuilder b = ir_before(module, access);
    access->args[1] = ir_flat_index(&b, ir_sizes(buffer), access->args + 1, rank);
    access->args[2] = ir_stored_value(access);
    access->n_args -= rank - 1;
}

/* The call that abi/kernel.h describes. */
static void spell_out_kernel(IrModule *module, Ir *kernel) {
    enum { PARTS = 4 };
    const int n_matrices = ir_has_mark(kernel, MARK_ADJOINT) ? kernel->n_args / 2 : kernel->n_args;
    Ir **args = ARENA_ARRAY(module->arena, Ir *, 1 + PARTS * kernel->n_args), *zero = ir_int(module, 0);
    IrBuilder b = ir_before(module, kernel);
    args[0] = ir_int(module, kernel->n_args);
    for (int i = 0; i < kernel->n_args; i++) {
        Ir *buffer = kernel->args[i], **parts = &args[1 + PARTS * i];
        const bool is_given = ir_is_buffer(buffer);
        parts[0] = is_given ? buffer : kernel->args[0];
        parts[1] = is_given ? ir_sizes(buffer)[ir_rank(buffer) - 1] : zero;
        parts[2] = is_given ? ir_product(&b, ir_sizes(buffer), ir_rank(buffer) - 1) : zero;
        parts[3] = ir_int(module, kernel->integer >> (i % n_matrices) & 1);
    }
    kernel->op = OP_RUNTIME;
    kernel->n_args = 1 + PARTS * kernel->n_args;
    kernel->args = args;
    kernel->integer = kernel->marks = 0;
    ir_mark(kernel, MARK_VARIADIC);
}

static void flatten_buffer(IrModule *module, Ir *buffer) {
    IrBuilder b = ir_before(module, buffer);
    int rank = ir_rank(buffer);
    Ir *count = ir_product(&b, ir_sizes(buffer), rank), *initial = buffer->args[0];
    *ir_sizes(buffer) = count;
    buffer->n_args -= rank - 1;
    if (buffer->op != OP_ALLOC || initial->type == IR_VOID) return;
    buffer->args[0] = ir_undefined(module);
    b = ir_after(module, buffer);
    ir_fill(&b, buffer, count, initial);
}

void opt_flatten(IrModule *module) {
    for (int i = 0; i < module->functions.count; i++)
        IR_WALK_BLOCK (it, module->functions.items[i].body) {
            if (ir_is_access(it)) flatten_access(module, it);
            if (it->op == OP_KERNEL) spell_out_kernel(module, it);
        }
    for (int i = 0; i < module->functions.count; i++)
        IR_WALK_BLOCK (it, module->functions.items[i].body)
            if (is_array(it)) flatten_buffer(module, it);
}
