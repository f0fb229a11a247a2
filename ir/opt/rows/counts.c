/* A term such as lgamma(y[n] + phi) has few distinct rows, even where the predictors make each row of its
 * loop unique. This gives the slow terms that read only whole numbers a loop of their own, whose rows can be
 * merged. */
#include "ir/dependence.h"
#include "ir/opt/rows/nest.h"

/* What a value depends on. */
typedef struct {
    const IrModule *module;
    IrMap of_row;    /* the iteration, in any way */
    IrMap of_number; /* the iteration itself, and not just whole numbers that it looks up in the data */
    IrMap of_slow;   /* a slow function of the row */
    IrMap of_unique; /* anything else of the row */
} Sources;

static bool reads_data(const Sources *s, const Ir *it) {
    return it->op == OP_LOAD && ir_is_prepared(s->module, it->args[0]);
}

static bool is_reached(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    (void)dependence, (void)it;
    return arrival.by_operand || arrival.by_control;
}

static bool is_of_number(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    return !reads_data(dependence->context, it) && is_reached(dependence, it, arrival);
}

static bool is_slow(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    const Sources *s = dependence->context;
    return (it->op == OP_PRIMITIVE && ir_set_has(&s->of_row, it)) || is_reached(dependence, it, arrival);
}

static bool is_unique_to_row(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    const Sources *s = dependence->context;
    if (is_reached(dependence, it, arrival)) return true;
    if (it->type == IR_INT) return false;
    if (!reads_data(s, it)) return ir_set_has(&s->of_number, it);
    return !ir_has_mark(it->args[0], MARK_WHOLE) && ir_set_has_operand(&s->of_number, it);
}

static IrMap follow(const Sources *s, Ir *loop, IrDependence dependence) {
    dependence.context = s;
    ir_follow_dependence(s->module->arena, &dependence, loop->body);
    return dependence.values;
}

static Sources find_sources(IrModule *module, Ir *loop, const IrAccesses *accesses) {
    Sources s = {.module = module};
    ir_set_add(module->arena, &s.of_row, loop);
    ir_set_add(module->arena, &s.of_number, loop);
    for (int i = 0; i < accesses->list.count; i++)
        if (ir_access_writes(accesses->list.items[i]))
            ir_set_add(module->arena, &s.of_unique, accesses->list.items[i]->buffer);
    s.of_row = follow(&s, loop, (IrDependence){is_reached, .values = s.of_row});
    s.of_number = follow(&s, loop, (IrDependence){is_of_number, .values = s.of_number});
    s.of_slow = follow(&s, loop, (IrDependence){.depends = is_slow});
    s.of_unique = follow(&s, loop, (IrDependence){is_unique_to_row, .values = s.of_unique});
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
