#include "ir/slice.h"

#include "ir/access.h"
#include "ir/dependence.h"

#include <stdlib.h>

bool ir_slicer_varies(const IrSlicer *slicer, const Ir *value) { return ir_set_has(&slicer->varying, value); }

bool ir_slicer_block_varies(const IrSlicer *slicer, const IrBlock *block) {
    while (block->owner && !ir_slicer_varies(slicer, block->owner)) block = block->owner->block;
    return block->owner != NULL;
}

static bool follows_from_argument(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    (void)dependence;
    return it->op == OP_ARGUMENT || arrival.by_operand || (arrival.by_control && ir_writes(it));
}

IrSlicer ir_slicer(IrModule *module, IrBlock *function) {
    IrDependence varying = {.depends = follows_from_argument};
    ir_follow_dependence(module->arena, &varying, function);
    return (IrSlicer){module, function, ir_buffer_uses(module->arena, function), varying.values};
}

static void include(IrSlice *slice, Ir *value) {
    const IrModule *module = slice->of->module;
    if (!value || !value->block || value->block == ir_entry(module, ENTRY_PREPARE)) return;
    if (ir_set_add(module->arena, &slice->set, value)) LIST_PUSH(module->arena, slice->members, value);
}

void ir_slice_add(IrSlice *slice, Ir *value) {
    int next = slice->members.count;
    for (include(slice, value); next < slice->members.count; next++) {
        const Ir *member = slice->members.items[next];
        include(slice, member->block->owner);
        for (int i = 0; i < member->n_args; i++) include(slice, member->args[i]);
        const IrList *uses = ir_map_get(&slice->of->uses, member->id);
        for (int i = 0; uses && i < uses->count; i++)
            if (ir_writes_to(uses->items[i], member)) include(slice, uses->items[i]);
    }
}

static bool stands_alone(const IrSlicer *slicer, const Ir *it) {
    if (ir_class(it) == CLASS_EFFECT) return false;
    if (ir_is_loop(it)) return !ir_slicer_varies(slicer, it) && !ir_slicer_block_varies(slicer, it->block);
    int n_positions = 0; /* indices or sizes, which follow the first operand */
    if (ir_is_access(it)) n_positions = ir_index_count(it);
    if (it->op == OP_ALLOC || it->op == OP_GROW) n_positions = it->n_args - 1;
    return !n_positions || (!ir_set_has_any(&slicer->varying, it->args + 1, n_positions) &&
                            !ir_slicer_block_varies(slicer, it->block));
}

bool ir_slice_stands_alone(const IrSlice *slice) {
    for (int i = 0; i < slice->members.count; i++)
        if (!stands_alone(slice->of, slice->members.items[i])) return false;
    return true;
}

Ir *ir_slice_copy_of(const IrSlice *slice, Ir *value) { return ir_copy_of(&slice->copies, value); }

static int compare_positions(const void *x, const void *y) {
    return (*(Ir *const *)x)->position - (*(Ir *const *)y)->position;
}

static void note_block_copy(IrSlice *slice, const IrBlock *from, IrBlock *to) {
    if (from) ir_map_set(slice->of->module->arena, &slice->block_copies, from->id, to);
}

void ir_slice_copy(IrSlice *slice, IrBlock *to) {
    IrModule *module = slice->of->module;
    IrList *members = &slice->members;
    if (members->count) qsort(members->items, (size_t)members->count, sizeof(Ir *), compare_positions);
    note_block_copy(slice, slice->of->function, to);
    for (int m = 0; m < members->count; m++) {
        const Ir *it = members->items[m];
        IrBuilder b = ir_at_end(module, ir_map_get(&slice->block_copies, it->block->id));
        Ir *copy = ir_emit_like(&b, it, it->args, it->n_args);
        for (int i = 0; i < copy->n_args; i++) copy->args[i] = ir_slice_copy_of(slice, copy->args[i]);
        ir_map_set(module->arena, &slice->copies, it->id, copy);
        note_block_copy(slice, it->body, copy->body);
        note_block_copy(slice, it->otherwise, copy->otherwise);
    }
}
