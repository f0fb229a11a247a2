/* Lets a matrix stand for its own copy. Assignments and returns copy whole matrices, and fusion cannot remove
 * a copy that a kernel writes or reads. */
#include "ir/opt/passes.h"

/* The buffer that a nest of loops copies whole into another, which `store` writes; or NULL. */
static Ir *source_of(const Ir *store, Ir **nest) {
    const Ir *copy = store->args[0], *load = ir_stored_value(store);
    if (store->op != OP_STORE || load->op != OP_LOAD || load->block != store->block) return NULL;
    Ir *source = load->args[0];
    if ((source->op != OP_ALLOC && source->op != OP_VIEW) || ir_rank(source) != ir_rank(copy)) return NULL;
    const Ir *inner = store;
    for (int d = ir_rank(copy) - 1; d >= 0; d--) {
        Ir *loop = *nest = inner->block->owner, *size = ir_sizes(copy)[d];
        if (store->args[d + 1] != loop || load->args[d + 1] != loop || loop->op != OP_FOR) return NULL;
        if (loop->args[0] != size || ir_sizes(source)[d] != size) return NULL;
        inner = loop;
    }
    return ir_is_within(source, *nest) ? NULL : source;
}

/* Either neither changes afterwards, or the source is made afresh each time and not needed again. */
static bool can_share(const IrMap *uses, const Ir *copy, const Ir *source, const Ir *nest) {
    const IrList *of_copy = ir_map_get(uses, copy->id), *of_source = ir_map_get(uses, source->id);
    if (of_copy->count > 1 && of_copy->items[1]->position <= nest->end) return false;
    if (!ir_statement_in(nest->block, of_copy->items[of_copy->count - 1])) return false;
    if (ir_last_write(uses, source) >= nest->position) return false;
    return ir_last_write(uses, copy) <= nest->end ||
           (source->op == OP_ALLOC && source->block == nest->block &&
            of_source->items[of_source->count - 1]->position <= nest->end);
}

void opt_share_copies(IrModule *module, IrBlock *function) {
    IrList buffers = {0};
    IR_WALK_BLOCK (it, function)
        if (it->op == OP_ALLOC && ir_rank(it) > 1) LIST_PUSH(module->arena, buffers, it);
    if (buffers.count == 0) return;
    IrMap uses = ir_buffer_uses(module->arena, function);
    for (int i = 0; i < buffers.count; i++) {
        Ir *copy = buffers.items[i], *nest = NULL;
        const IrList *of_copy = ir_map_get(&uses, copy->id);
        Ir *store = of_copy ? of_copy->items[0] : NULL, *source = store ? source_of(store, &nest) : NULL;
        if (!source || !nest || !can_share(&uses, copy, source, nest)) continue;
        ir_remove(store);
        ir_replace(copy, source);
        ir_apply_replacements(function);
        uses = ir_buffer_uses(module->arena, function);
    }
}
