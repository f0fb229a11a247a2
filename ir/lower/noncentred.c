/* Finds the location and scale of a hierarchy that is written as location + scale * z. */
#include "ir/lower/hierarchy.h"

/* The one instruction that has the value as an operand, or NULL. */
static Ir *only_user(const Ir *value) {
    Ir *user = NULL;
    IR_WALK_BLOCK (it, value->block) {
        for (int i = 0; i < it->n_args; i++) {
            if (it->args[i] != value) continue;
            if (user) return NULL;
            user = it;
        }
    }
    return user;
}

static Ir *only_other_load(const IrSlicer *slicer, const Ir *view, const IrMap *variates) {
    const IrList *uses = ir_map_get(&slicer->uses, view->id);
    Ir *load = NULL;
    for (int i = 0; i < uses->count; i++) {
        if (ir_set_has(variates, uses->items[i])) continue;
        if (load) return NULL;
        load = uses->items[i];
    }
    return load && load->op == OP_LOAD ? load : NULL;
}

static Ir *other_operand(const Ir *binary, const Ir *operand) {
    return binary->args[binary->args[0] == operand];
}

/* A value that the density ignores might not even be a number. */
static bool reaches_target(const IrSlicer *slicer, const Ir *value) {
    IrSlice slice = {.of = slicer};
    IR_WALK_BLOCK (it, slicer->function)
        if (it->op == OP_TARGET) ir_slice_add(&slice, it);
    return ir_set_has(&slice.set, value);
}

static bool is_usable_location(const IrSlicer *slicer, Ir *value, const Ir *view) {
    IrSlice slice = {.of = slicer};
    ir_slice_add(&slice, value);
    return !ir_set_has(&slice.set, view) && ir_slice_stands_alone(&slice);
}

static bool is_at_top(const Ir *value) { return !value->block || !value->block->owner; }

/* Whether the loops around a load are those over its elements, and not, say, over observations. */
static bool is_once_for_each_element(const Ir *load) {
    int depth = 0;
    for (const Ir *loop = ir_enclosing_loop(load->block); loop; loop = ir_enclosing_loop(loop->block)) {
        bool is_index = false;
        for (int i = 1; i < load->n_args; i++) is_index |= load->args[i] == loop;
        if (!is_index) return false;
        depth++;
    }
    return depth > 0;
}

/* The instruction that multiplies or divides the value, if that is its only use. */
static Ir *only_scaling(const Ir *value) {
    Ir *user = only_user(value);
    return user && (user->op == OP_MUL || (user->op == OP_DIV && user->args[0] == value)) ? user : NULL;
}

/* Follows z * a * b ... as far as its last factor that varies, since those after it may be predictors.
 * Returns that product, or NULL if no factor varies. */
static const Ir *follow_product(const IrSlicer *slicer, const Ir *load, PriorTerm *term) {
    const Ir *product = NULL;
    int count = 0;
    for (const Ir *value = load, *next = NULL; (next = only_scaling(value)); value = next) {
        Ir *factor = other_operand(next, value);
        LIST_PUSH(slicer->module->arena, term->factors, ((ScaleFactor){factor, next->op}));
        if (!ir_slicer_varies(slicer, factor)) continue;
        product = next;
        count = term->factors.count;
    }
    term->factors.count = count;
    return product;
}

bool find_scaled_use(const IrSlicer *slicer, const Ir *view, const IrMap *variates, PriorTerm *term) {
    Ir *load = only_other_load(slicer, view, variates), *zero = ir_real(slicer->module, 0);
    *term =
        (PriorTerm){.family = BMOD_STANDARDISED, .load = load, .rows = {zero, ir_real(slicer->module, 1)}};
    const Ir *product = load ? follow_product(slicer, load, term) : NULL;
    if (!product || !reaches_target(slicer, product)) return false;

    const Ir *next = only_user(product);
    Ir *location =
        next && next->op == OP_ADD && next->block == product->block ? other_operand(next, product) : zero;
    if (is_usable_location(slicer, location, view)) term->rows[BMOD_PRIOR_LOCATION] = location;
    term->block = product->block;
    if (is_once_for_each_element(load) && (term->factors.count == 1 || product->block == load->block))
        return true;
    term->block = slicer->function;
    term->load = NULL;
    if (!is_at_top(location)) term->rows[BMOD_PRIOR_LOCATION] = zero;
    for (int i = 0; i < term->factors.count; i++)
        if (!is_at_top(term->factors.items[i].value)) return false;
    return true;
}
