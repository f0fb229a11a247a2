#include "ir/ir.h"

typedef struct {
    Arena *arena;
    bool *is_visible; /* by id */
    const char *fault;
} Verifier;

static bool is_scalar(const Ir *value, IrType type) {
    return value->type == type && !value->is_vector && !ir_is_buffer(value);
}

static bool are_alike(const Ir *x, const Ir *y) { return x->type == y->type && x->is_vector == y->is_vector; }

static bool access_is_well_typed(const Ir *access) {
    const Ir *buffer = access->args[0];
    const Ir *element = access->op == OP_LOAD ? access : ir_stored_value(access);
    if (!ir_is_buffer(buffer) || element->type != buffer->type) return false;
    if (buffer->is_vector && !element->is_vector) return false;
    for (int d = 0; d < ir_index_count(access); d++)
        if (!is_scalar(access->args[d + 1], IR_INT)) return false;
    return ir_index_count(access) == ir_rank(buffer);
}

static bool is_well_typed(const Ir *it) {
    Ir *const *args = it->args;
    if (ir_ops[it->op].arity >= 0 && it->n_args != ir_ops[it->op].arity) return false;
    if (ir_is_access(it)) return access_is_well_typed(it);
    switch (it->op) {
    case OP_DIV: return it->type == IR_REAL && are_alike(it, args[0]) && are_alike(it, args[1]);
    case OP_AND:
    case OP_OR: return it->type == IR_BOOL && are_alike(it, args[0]) && are_alike(it, args[1]);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return it->type != IR_BOOL && are_alike(it, args[0]) && are_alike(it, args[1]);
    case OP_LT:
    case OP_LE:
    case OP_EQ:
    case OP_NE: return args[0]->type != IR_BOOL && are_alike(args[0], args[1]);
    case OP_SELECT:
        return args[0]->type == IR_BOOL && args[0]->is_vector == it->is_vector && are_alike(it, args[1]) &&
               are_alike(it, args[2]);
    case OP_TO_REAL: return args[0]->type == IR_INT;
    case OP_FOR: return is_scalar(args[0], IR_INT);
    case OP_IF:
    case OP_CHECK: return is_scalar(args[0], IR_BOOL);
    case OP_TARGET: return is_scalar(args[0], IR_REAL);
    default: return true;
    }
}

static void report(Verifier *v, const Ir *instruction, const char *what) {
    if (!v->fault)
        v->fault =
            arena_printf(v->arena, "%s %%%d %s", ir_ops[instruction->op].spelling, instruction->id, what);
}

static void verify_marks(Verifier *v, const Ir *it) {
    for (IrMark mark = 0; it->marks && mark < MARK_COUNT; mark++)
        if (ir_has_mark(it, mark) && it->op != ir_marks[mark].ops[0] && it->op != ir_marks[mark].ops[1])
            report(v, it, arena_printf(v->arena, "cannot be marked %s", ir_marks[mark].spelling));
}

static void hide_block(Verifier *v, const IrBlock *block) {
    IR_EACH (instruction, block) v->is_visible[instruction->id] = false;
}

static void verify_block(Verifier *v, const IrBlock *block) {
    IR_EACH (instruction, block) {
        if (instruction->block != block) report(v, instruction, "is not linked to its block");
        for (int i = 0; i < instruction->n_args; i++)
            if (instruction->args[i]->op != OP_CONST && !v->is_visible[instruction->args[i]->id])
                report(v, instruction, "uses a value that is not in scope");
        if (!is_well_typed(instruction)) report(v, instruction, "has operands of the wrong type");
        verify_marks(v, instruction);
        v->is_visible[instruction->id] = true;
        const IrBlock *inner[] = {instruction->body, instruction->otherwise};
        for (int i = 0; i < 2 && inner[i]; i++) {
            verify_block(v, inner[i]);
            hide_block(v, inner[i]);
            v->is_visible[instruction->id] = false;
        }
    }
}

const char *ir_verify(IrModule *module) {
    Verifier v = {module->arena, ARENA_ARRAY(module->arena, bool, module->n_ids + 1), NULL};
    for (int i = 0; i < module->functions.count; i++) {
        verify_block(&v, module->functions.items[i].body);
        if (i != ENTRY_PREPARE) hide_block(&v, module->functions.items[i].body);
    }
    return v.fault;
}
