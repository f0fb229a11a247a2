/* Has `prepare` tell the runtime roughly how many cycles a gradient takes, from the trip counts that it
 * knows. */
#include "ir/opt/passes.h"

enum { ASSUMED_TRIPS = 4, KERNEL_CYCLES = 1000 };

/* Most loops will run in lanes. The figure does not depend on how many, so that neither do the sampler's
 * choices. */
static const double CYCLES_PER_COST = 0.125, CYCLES_PER_STEP = 0.05;

/* The product of a buffer's first sizes. */
static Ir *known_count(IrBuilder *b, const Ir *buffer, int rank) {
    Ir *count = ir_real(b->module, 1);
    for (int d = 0; d < rank; d++) {
        Ir *size = ir_is_prepared(b->module, ir_sizes(buffer)[d]) ? ir_sizes(buffer)[d]
                                                                  : ir_int(b->module, ASSUMED_TRIPS);
        count = ir_mul(b, count, ir_convert(b, size, IR_REAL));
    }
    return count;
}

/* As for a product: a step for each element of the first argument and each column of the result. */
static Ir *kernel_cycles(IrBuilder *b, const Ir *kernel) {
    const Ir *result = kernel->args[0], *first = kernel->args[1];
    Ir *steps = ir_mul(b, known_count(b, first, ir_rank(first)), known_count(b, result, ir_rank(result) - 1));
    return ir_add(b, ir_real(b->module, KERNEL_CYCLES),
                  ir_mul(b, ir_real(b->module, CYCLES_PER_STEP), steps));
}

static Ir *cycles_of(IrBuilder *b, const IrBlock *block) {
    double fixed = 0;
    Ir *total = ir_real(b->module, 0);
    IR_EACH (it, block) {
        fixed += it->op == OP_CALL ? KERNEL_CYCLES : ir_ops[it->op].cost * CYCLES_PER_COST;
        if (it->op == OP_KERNEL) total = ir_add(b, total, kernel_cycles(b, it));
        if (it->body) total = ir_add(b, total, opt_cycles(b, it));
    }
    return ir_add(b, total, ir_real(b->module, fixed));
}

Ir *opt_cycles(IrBuilder *prepare, const Ir *region) {
    IrModule *module = prepare->module;
    Ir *operand = region->args[0], *inside = cycles_of(prepare, region->body);
    if (region->op == OP_IF) {
        Ir *otherwise = cycles_of(prepare, region->otherwise);
        return ir_is_prepared(module, operand) ? ir_select(prepare, operand, inside, otherwise)
                                               : ir_add(prepare, inside, otherwise);
    }
    bool has_count = region->op == OP_FOR && ir_is_prepared(module, operand);
    Ir *trips = has_count ? ir_at_least_zero(prepare, operand) : ir_int(module, ASSUMED_TRIPS);
    return ir_mul(prepare, ir_convert(prepare, trips, IR_REAL), inside);
}

void opt_estimate_cost(IrModule *module) {
    IrBuilder prepare = ir_at_end(module, ir_entry(module, ENTRY_PREPARE));
    Ir *cycles = cycles_of(&prepare, ir_entry(module, ENTRY_LOG_DENSITY));
    ir_call_runtime(&prepare, "bmod_rt_declare_cost", IR_VOID, &cycles, 1);
}
