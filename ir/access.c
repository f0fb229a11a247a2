#include "ir/access.h"

#include "abi/model.h"
#include "ir/build.h"

bool ir_reads(const Ir *instruction) {
    return instruction->op == OP_LOAD || instruction->op == OP_WHILE || instruction->op == OP_RUNTIME ||
           instruction->op == OP_CALL || instruction->op == OP_KERNEL || instruction->op == OP_SAVE ||
           instruction->op == OP_PIECE;
}

bool ir_writes(const Ir *instruction) {
    return ir_class(instruction) == CLASS_WRITE || instruction->op == OP_RUNTIME ||
           instruction->op == OP_CALL || instruction->op == OP_KERNEL || instruction->op == OP_PIECE;
}

bool ir_writes_to(const Ir *instruction, const Ir *buffer) {
    if (instruction->op != OP_KERNEL) return ir_writes(instruction);
    if (!ir_has_mark(instruction, MARK_ADJOINT)) return ir_resolved(instruction->args[0]) == buffer;
    for (int i = instruction->n_args / 2; i < instruction->n_args; i++)
        if (ir_resolved(instruction->args[i]) == buffer) return true;
    return false;
}

bool ir_is_shifted_iteration(const Ir *index, const Ir *loop, IrShift *shift) {
    *shift = (IrShift){0};
    if (index->op == OP_ADD && index->args[1]->op == OP_CONST) {
        shift->constant = index->args[1]->integer;
        index = index->args[0];
    }
    if (index->op == OP_ADD && !ir_is_within(index->args[0], loop)) {
        shift->base = index->args[0];
        index = index->args[1];
    }
    return index == loop;
}

static void narrow_own_dimensions(IrAccess *access, const Ir *instruction, const Ir *statement,
                                  bool is_first) {
    int rank = ir_is_access(instruction) ? ir_index_count(instruction) : 0;
    unsigned own = 0;
    for (int d = 0; d < rank; d++) {
        IrShift shift;
        if (!ir_is_shifted_iteration(instruction->args[d + 1], statement, &shift)) continue;
        if (is_first) access->shifts[d] = shift;
        if (shift.base == access->shifts[d].base && shift.constant == access->shifts[d].constant)
            own |= 1U << d;
    }
    access->own_dimensions = is_first ? own : access->own_dimensions & own;
}

static void record_access(Arena *arena, IrAccesses *all, Ir *buffer, const Ir *instruction,
                          const Ir *statement) {
    IrAccess *access = ir_map_get(&all->by_buffer, buffer->id);
    bool is_first = !access;
    if (is_first) {
        access = ARENA_NEW(arena, IrAccess);
        access->buffer = buffer;
        ir_map_set(arena, &all->by_buffer, buffer->id, access);
        LIST_PUSH(arena, all->list, access);
    }
    access->is_read |= ir_reads(instruction);
    access->is_accumulated |= instruction->op == OP_ACCUM;
    access->is_stored |= ir_writes_to(instruction, buffer) && instruction->op != OP_ACCUM;
    narrow_own_dimensions(access, instruction, statement, is_first);
}

IrAccesses ir_accesses(Arena *arena, Ir *statement) {
    IrAccesses all = {0};
    IR_WALK (it, statement) {
        all.has_runtime_call |= it->op == OP_RUNTIME || it->op == OP_CALL || it->op == OP_KERNEL;
        all.has_check |= it->op == OP_CHECK;
        all.has_inner_loop |= ir_is_loop(it) && it != statement;
        if (!ir_reads(it) && !ir_writes(it)) continue;
        for (int i = 0; i < it->n_args; i++)
            if (ir_is_buffer(it->args[i]) && !ir_is_within(it->args[i], statement))
                record_access(arena, &all, it->args[i], it, statement);
    }
    return all;
}

bool ir_writes_outside(const IrAccesses *accesses) {
    for (int i = 0; i < accesses->list.count; i++)
        if (ir_access_writes(accesses->list.items[i])) return true;
    return false;
}

bool ir_is_parallel(const IrAccesses *of_loop) {
    for (int i = 0; i < of_loop->list.count; i++) {
        const IrAccess *access = of_loop->list.items[i];
        if (ir_access_is_ordered(access) && !access->own_dimensions &&
            !ir_has_mark(access->buffer, MARK_BY_LANE))
            return false;
    }
    return !of_loop->has_runtime_call;
}

IrMap ir_buffer_uses(Arena *arena, IrBlock *function) {
    IrMap uses = {0};
    ir_number(function);
    IR_WALK_BLOCK (it, function) {
        if (!ir_reads(it) && !ir_writes(it)) continue;
        for (int i = 0; i < it->n_args; i++) {
            if (!ir_is_buffer(it->args[i])) continue;
            IrList *list = ir_map_get(&uses, it->args[i]->id);
            if (!list) {
                list = ARENA_NEW(arena, IrList);
                ir_map_set(arena, &uses, it->args[i]->id, list);
            }
            LIST_PUSH(arena, *list, it);
        }
    }
    return uses;
}

int ir_last_write(const IrMap *uses, const Ir *buffer) {
    const IrList *list = ir_map_get(uses, buffer->id);
    for (int i = list ? list->count - 1 : -1; i >= 0; i--)
        if (ir_writes_to(list->items[i], buffer)) return list->items[i]->position;
    return 0;
}

bool ir_is_always_in_bounds(const Ir *access) {

    const Ir *buffer = access->args[0];
    if (buffer->op != OP_ALLOC && buffer->op != OP_VIEW) return false;
    int rank = ir_rank(buffer);
    for (int d = 0; d < rank; d++) {
        const Ir *index = access->args[d + 1];
        bool is_in_padding = rank == 1 && index->op == OP_CONST && index->integer < BMOD_PADDING / 2;
        if (!ir_proves_nonnegative(index)) return false;
        if (!is_in_padding && !ir_proves_at_most(index, ir_sizes(buffer)[d], -1)) return false;
    }
    return true;
}

bool ir_is_index_check(const Ir *instruction) {
    return instruction->op == OP_CHECK && instruction->integer == BMOD_FAULT;
}
