/* Turns a copy of the density into the entry that abi/trace.h describes. */
#include "abi/trace.h"

#include "ir/access.h"
#include "ir/dependence.h"
#include "ir/opt/passes.h"

#include <string.h>

static const char *const function_names[BMOD_FUNCTION_COUNT] = {
#define FUNCTION(id, spelling) spelling,
#include "abi/functions.def"
#undef FUNCTION
};

typedef struct {
    IrBuilder b;
    IrMap handles; /* the reals and buffers that may hold one */
} Tracer;

/* Ints and truths are always plain, whatever they follow from. */
static bool may_be_handle(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    (void)dependence;
    return it->op == OP_ARGUMENT || (arrival.by_operand && (it->type == IR_REAL || ir_writes(it)));
}

static bool takes_handles(const IrDependence *dependence, Ir *it, const Ir *buffer) {
    return buffer->type == IR_REAL && ir_writes(it) && ir_set_has(&dependence->values, it);
}

static Ir *record(Tracer *t, int op, Ir *x, Ir *y, Ir *value) {
    Ir *zero = ir_real(t->b.module, 0);
    Ir *args[] = {ir_int(t->b.module, op), x, y ? y : zero, value ? value : zero};
    return ir_call_runtime(&t->b, "bmod_rt_trace", IR_REAL, args, COUNT_OF(args));
}

static int traced_function(const Ir *it) {
    const char *name = it->op == OP_PRIMITIVE || it->op == OP_EXTERN ? it->text : ir_ops[it->op].spelling;
    if (strcmp(name, "power") == 0 && it->args[1]->type == IR_REAL) return BMOD_TRACE_POWER;
    for (int k = 0; k < BMOD_FUNCTION_COUNT; k++)
        if (strcmp(name, function_names[k]) == 0) return BMOD_TRACE_FUNCTIONS + k;
    return BMOD_TRACE_OTHER;
}

/* The model works the result out from plain numbers, and records it if it is a real. */
static Ir *trace_function(Tracer *t, const Ir *it) {
    Ir **plain = ARENA_ARRAY(t->b.module->arena, Ir *, it->n_args);
    for (int i = 0; i < it->n_args; i++) {
        Ir *operand = it->args[i];
        plain[i] = ir_set_has(&t->handles, operand)
                       ? ir_call_runtime(&t->b, "bmod_rt_traced_value", IR_REAL, &operand, 1)
                       : operand;
    }
    Ir *value = ir_emit_like(&t->b, it, plain, it->n_args), *result = value;
    if (it->type != IR_REAL) return value;
    const int op = traced_function(it);
    if (op != BMOD_TRACE_OTHER) return record(t, op, it->args[0], it->args[it->n_args - 1], value);
    for (int i = 0; i < it->n_args; i++)
        if (ir_set_has(&t->handles, it->args[i])) result = record(t, op, it->args[i], result, value);
    return result;
}

/* What stands for a pure instruction, some of whose operands may be handles. */
static Ir *trace_value(Tracer *t, const Ir *it) {
    Ir *const *args = it->args;
    switch (it->op) {
    case OP_ADD: return record(t, BMOD_TRACE_ADD, args[0], args[1], NULL);
    case OP_SUB: return record(t, BMOD_TRACE_SUBTRACT, args[0], args[1], NULL);
    case OP_MUL: return record(t, BMOD_TRACE_MULTIPLY, args[0], args[1], NULL);
    case OP_DIV: return record(t, BMOD_TRACE_DIVIDE, args[0], args[1], NULL);
    case OP_NEG: return record(t, BMOD_TRACE_MULTIPLY, args[0], ir_real(t->b.module, -1), NULL);
    default: return trace_function(t, it);
    }
}

static void trace_block(Tracer *t, IrBlock *block) {
    IR_EACH (it, block) {
        if (it->body) trace_block(t, it->body);
        if (it->otherwise) trace_block(t, it->otherwise);
        const bool has_handle = ir_set_has_operand(&t->handles, it);
        t->b = ir_before(t->b.module, it);
        if (it->op == OP_TARGET) {
            if (has_handle) record(t, BMOD_TRACE_TARGET, it->args[0], NULL, NULL);
            ir_remove(it);
        } else if (has_handle && it->op == OP_ACCUM) {
            Ir *buffer = it->args[0], **indices = it->args + 1;
            Ir *sum = record(t, BMOD_TRACE_ADD, ir_load(&t->b, buffer, indices), ir_stored_value(it), NULL);
            ir_store(&t->b, buffer, indices, sum);
            ir_remove(it);
        } else if (has_handle && ir_class(it) == CLASS_PURE && it->op != OP_SELECT) {
            ir_replace(it, trace_value(t, it));
        }
    }
}

void opt_trace(IrModule *module) {
    IrBlock *function = ir_entry(module, ENTRY_TRACE);
    IrDependence handles = {.depends = may_be_handle, .spreads_to = takes_handles};
    ir_follow_dependence(module->arena, &handles, function);
    bool is_traceable = true;
    IR_WALK_BLOCK (it, function)
        if ((it->op == OP_CALL || it->op == OP_RUNTIME) && ir_set_has_operand(&handles.values, it))
            is_traceable = false;
    if (is_traceable)
        trace_block(&(Tracer){ir_at_end(module, function), handles.values}, function);
    else
        IR_EACH (it, function) ir_remove(it);
}
