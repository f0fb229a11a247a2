/* A term such as lgamma(y[n] + phi) has few distinct rows, even where the predictors make each row of its
 * loop unique. This gives the slow terms that read only whole numbers a loop of their own, whose rows can be
 * merged. */
#include "opt/rows/nest.h"

/* What a value depends on. */
typedef struct {
    IrMap of_row;    /* the iteration, in any way */
    IrMap of_number; /* the iteration itself, and not just whole numbers that it looks up in the data */
    IrMap of_slow;   /* a slow function of the row */
    IrMap of_unique; /* anything else of the row */
} Sources;

static bool spread(Arena *arena, IrMap *set, Ir *it, const Ir *loop) {
    const Ir *region = it->block->owner;
    if (!ir_set_has_operand(set, it) && !(region != loop && ir_set_has(set, region))) return false;
    bool is_new = ir_set_add(arena, set, it);
    return (ir_writes(it) && ir_set_add(arena, set, it->args[0])) || is_new;
}

static Sources find_sources(IrModule *module, Ir *loop, const IrAccesses *accesses) {
    Arena *arena = module->arena;
    Sources s = {0};
    ir_set_add(arena, &s.of_row, loop);
    ir_set_add(arena, &s.of_number, loop);
    for (int i = 0; i < accesses->list.count; i++)
        if (ir_access_writes(accesses->list.items[i]))
            ir_set_add(arena, &s.of_unique, accesses->list.items[i]->buffer);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        IR_WALK_BLOCK (it, loop->body) {
            has_changed |= spread(arena, &s.of_row, it, loop);
            if (it->op == OP_LOAD && ir_is_prepared(module, it->args[0])) {
                bool is_whole = it->type == IR_INT || it->args[0]->holds_whole_numbers;
                if (!is_whole && ir_set_has_operand(&s.of_number, it)) ir_set_add(arena, &s.of_unique, it);
            } else if (spread(arena, &s.of_number, it, loop) && it->type != IR_INT) {
                ir_set_add(arena, &s.of_unique, it);
            }
            if (it->op == OP_PRIMITIVE && ir_set_has(&s.of_row, it)) ir_set_add(arena, &s.of_slow, it);
            has_changed |= spread(arena, &s.of_slow, it, loop);
            has_changed |= spread(arena, &s.of_unique, it, loop);
        }
    }
    return s;
}

Ir *separate_counts(IrModule *module, Ir *loop) {
    IrAccesses accesses = ir_accesses(module->arena, loop);
    if (accesses.has_runtime_call) return NULL;
    Sources s = find_sources(module, loop, &accesses);
    IrMap moved = {0}, copies = {0};
    bool has_unique_rows = false;
    IR_WALK_BLOCK (it, loop->body) {
        if (ir_is_index_check(it)) return NULL;
        bool is_unique = ir_set_has(&s.of_unique, it) || ir_set_has(&s.of_number, it);
        has_unique_rows |= it->op == OP_TARGET && is_unique;
        if (it->op == OP_TARGET && !is_unique && ir_set_has(&s.of_slow, it))
            ir_set_add(module->arena, &moved, it);
    }
    if (!has_unique_rows || moved.count == 0) return NULL;
    IrBuilder b = ir_after(module, loop);
    Ir *copy = ir_clone(&b, loop, &copies);
    IrList removed = {0};
    IR_WALK_BLOCK (it, loop->body) {
        bool acts = ir_class(it) == CLASS_EFFECT || (ir_writes(it) && !ir_is_within(it->args[0], loop));
        if (acts) LIST_PUSH(module->arena, removed, ir_set_has(&moved, it) ? it : ir_copy_of(&copies, it));
    }
    for (int i = 0; i < removed.count; i++) ir_remove(removed.items[i]);
    opt_remove_dead_code_in_clone(module, copy);
    return copy;
}
