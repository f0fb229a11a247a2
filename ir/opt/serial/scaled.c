/* A recurrence through log_sum_exp, such as a forward algorithm, would wait for an exponential and a
 * logarithm at each step. This holds each of its values as log(fraction 2^exponent), so that its sums are
 * products and its log_sum_exp is a sum. What it takes in is converted apart from the recurrence, and what it
 * gives out likewise. Each value has an exponent of its own, so none underflows however far behind it falls.
 * stdlib/scaled.bmod has the arithmetic. */
#include "ir/opt/passes.h"

#include <math.h>

/* The loops over a few states are worth unrolling whatever their length: only then can `distribute` put the
 * conversions in lanes. */
enum { MAX_UNROLLED_STATES = 6, MAX_UNROLLED_INSTRUCTIONS = 6000, MAX_SEARCHED_VALUES = 2000 };

typedef struct {
    Ir *fraction, *exponent;
} Scaled;

typedef struct {
    IrModule *module;
    IrMap uses;
    IrMap members;  /* the values and buffers of the recurrences */
    IrMap drifting; /* those of the buffers that can change for ever with no log_sum_exp on the way */
    IrMap scaled;   /* by value or buffer */
    IrBuilder b;
} Scaler;

/* For the library's log_sum_exp of a container, select(total == 0, -inf, shift + log(..total..)) with
 * total += exp(x - shift) in a loop: the load of x. Otherwise NULL. */
static Ir *summed_element(const Scaler *s, const Ir *it) {
    if (it->op != OP_SELECT || !ir_is_real(it->args[1], -INFINITY)) return NULL;
    const Ir *test = it->args[0], *sum = it->args[2];
    if (test->op != OP_EQ || !ir_is_real(test->args[1], 0) || sum->op != OP_ADD ||
        !ir_is_primitive(sum->args[1], "log"))
        return NULL;
    const Ir *total = test->args[0], *inside = sum->args[1]->args[0];
    if (inside->op != OP_SELECT || inside->args[0] != test || inside->args[2] != total) return NULL;
    if (total->op != OP_LOAD || !ir_is_cell(total->args[0]) || total->args[0]->block != it->block)
        return NULL;
    const IrList *uses = ir_map_get(&s->uses, total->args[0]->id);
    if (uses->count != 3 || uses->items[0]->block != it->block || uses->items[2] != total) return NULL;
    const Ir *start = uses->items[0], *accum = uses->items[1], *loop = accum->block->owner;
    if (start->op != OP_STORE || !ir_is_real(start->args[1], 0) || accum->op != OP_ACCUM) return NULL;
    if (!loop || loop->op != OP_FOR || loop->block != it->block || !ir_is_primitive(accum->args[1], "exp"))
        return NULL;
    const Ir *gap = accum->args[1]->args[0];
    if (gap->op != OP_SUB || gap->args[1] != sum->args[0] || gap->args[0]->op != OP_LOAD) return NULL;
    IR_EACH (inner, loop->body)
        if (inner != accum && inner->op != OP_LOAD && !ir_is_speculatable(inner)) return NULL;
    return gap->args[0]->block == loop->body ? gap->args[0] : NULL;
}

static bool is_log_sum(const Scaler *s, const Ir *it) {
    return ir_is_primitive(it, "log_sum_exp") || summed_element(s, it);
}

/* What is added to, chosen for or stored in a value or a buffer. */
static IrList sources_of(const Scaler *s, const Ir *it) {
    Arena *arena = s->module->arena;
    IrList sources = {0};
    Ir *element = summed_element(s, it);
    const IrList *uses = it->op == OP_ALLOC ? ir_map_get(&s->uses, it->id) : NULL;
    if (element) {
        LIST_PUSH(arena, sources, element);
    } else if (it->op == OP_ADD || it->op == OP_SUB || it->op == OP_SELECT || is_log_sum(s, it)) {
        for (int i = it->n_args - 2; i < it->n_args; i++) LIST_PUSH(arena, sources, it->args[i]);
    } else if (it->op == OP_LOAD || it->op == OP_ALLOC) {
        LIST_PUSH(arena, sources, it->args[0]);
    }
    for (int i = 0; uses && i < uses->count; i++) {
        if (!ir_is_access(uses->items[i])) return (IrList){0};
        if (ir_writes(uses->items[i])) LIST_PUSH(arena, sources, ir_stored_value(uses->items[i]));
    }
    return sources;
}

/* All that flows into `start`, which is itself among them only if it lies on a cycle. */
static IrList upstream_of(const Scaler *s, Ir *start, bool passes_log_sums, IrMap *found) {
    IrList all = {0};
    for (int next = -1; next < all.count && all.count < MAX_SEARCHED_VALUES; next++) {
        const Ir *it = next < 0 ? start : all.items[next];
        const IrList sources = passes_log_sums || !is_log_sum(s, it) ? sources_of(s, it) : (IrList){0};
        for (int i = 0; i < sources.count; i++)
            if (!ir_is_prepared(s->module, sources.items[i]) &&
                ir_set_add(s->module->arena, found, sources.items[i]))
                LIST_PUSH(s->module->arena, all, sources.items[i]);
    }
    return all;
}

/* Adds the cycles through a log_sum_exp to the members, if there are any. */
static bool find_cycles(Scaler *s, Ir *log_sum) {
    Arena *arena = s->module->arena;
    IrMap found = {0}, on_cycle = {0};
    const IrList upstream = upstream_of(s, log_sum, true, &found);
    if (!ir_set_has(&found, log_sum) || upstream.count >= MAX_SEARCHED_VALUES) return false;
    ir_set_add(arena, &on_cycle, log_sum);
    for (int before = 0; before != on_cycle.count;) {
        before = on_cycle.count;
        for (int i = upstream.count - 1; i >= 0; i--) {
            const IrList sources = sources_of(s, upstream.items[i]);
            if (!ir_set_has_any(&on_cycle, sources.items, sources.count)) continue;
            ir_set_add(arena, &on_cycle, upstream.items[i]);
            ir_set_add(arena, &s->members, upstream.items[i]);
        }
    }
    return true;
}

static Ir *call(Scaler *s, const char *name, Ir *x, Ir *y) {
    return s->module->library.expand(s->module->library.self, &s->b, name, (Ir *[]){x, y}, y ? 2 : 1);
}

static Scaled scaled_of(Scaler *s, Ir *value) {
    const Scaled *known = ir_map_get(&s->scaled, value->id);
    if (known) return *known;
    if (value->type == IR_VOID) return (Scaled){value, value};
    Ir *exponent = call(s, "scaled_exponent", value, NULL);
    return (Scaled){call(s, "scaled_fraction", value, exponent), exponent};
}

static Scaled in_range(Scaler *s, Scaled x) {
    Ir *excess = call(s, "scaled_excess", x.fraction, NULL);
    return (Scaled){ir_mul(&s->b, x.fraction, call(s, "scaled_factor", ir_real(s->module, 0), excess)),
                    ir_add(&s->b, x.exponent, excess)};
}

static Scaled add_logs(Scaler *s, IrOp op, Scaled x, Scaled y) {
    return (Scaled){ir_binary(&s->b, op == OP_ADD ? OP_MUL : OP_DIV, x.fraction, y.fraction),
                    ir_binary(&s->b, op, x.exponent, y.exponent)};
}

static Ir *greater(Scaler *s, Ir *x, Ir *y) { return ir_select(&s->b, ir_binary(&s->b, OP_LT, x, y), y, x); }

static Ir *fraction_at(Scaler *s, Scaled x, Ir *exponent) {
    return ir_mul(&s->b, x.fraction, call(s, "scaled_factor", x.exponent, exponent));
}

static Scaled sum_of_two(Scaler *s, Scaled x, Scaled y) {
    Ir *exponent = greater(s, x.exponent, y.exponent), *first = fraction_at(s, x, exponent);
    return in_range(s, (Scaled){ir_add(&s->b, first, fraction_at(s, y, exponent)), exponent});
}

/* Two loops take the place of the one that `element` is in: for the greatest exponent, and for the sum. */
static Scaled sum_of_elements(Scaler *s, Ir *element) {
    Ir *original = element->block->owner;
    const Scaled x = scaled_of(s, element);
    s->b = ir_after(s->module, original);
    Ir *greatest = ir_cell(&s->b, IR_REAL, ir_real(s->module, -INFINITY));
    Ir *total = ir_cell(&s->b, IR_REAL, ir_real(s->module, 0));
    for (int is_summing = 0; is_summing < 2; is_summing++) {
        IrMap copies = {0};
        Ir *loop = ir_open_for(&s->b, original->args[0]), *so_far = ir_load(&s->b, greatest, NULL);
        ir_map_set(s->module->arena, &copies, original->id, loop);
        const Scaled term = {ir_recompute(&s->b, x.fraction, original, &copies),
                             ir_recompute(&s->b, x.exponent, original, &copies)};
        if (is_summing)
            ir_accum(&s->b, total, NULL, fraction_at(s, term, so_far));
        else
            ir_store(&s->b, greatest, NULL, greater(s, term.exponent, so_far));
        ir_close(&s->b, loop);
    }
    return in_range(s, (Scaled){ir_load(&s->b, total, NULL), ir_load(&s->b, greatest, NULL)});
}

static Scaled load_scaled(Scaler *s, const Ir *access) {
    const Scaled buffers = scaled_of(s, access->args[0]);
    return (Scaled){ir_load(&s->b, buffers.fraction, access->args + 1),
                    ir_load(&s->b, buffers.exponent, access->args + 1)};
}

static Scaled convert_value(Scaler *s, Ir *it) {
    if (it->op == OP_LOAD) return load_scaled(s, it);
    if (it->op == OP_ALLOC) {
        const Scaled initial = scaled_of(s, it->args[0]);
        return (Scaled){ir_alloc(&s->b, IR_REAL, initial.fraction, ir_sizes(it), ir_rank(it)),
                        ir_alloc(&s->b, IR_REAL, initial.exponent, ir_sizes(it), ir_rank(it))};
    }
    Ir *element = summed_element(s, it);
    if (element) return sum_of_elements(s, element);
    const Scaled x = scaled_of(s, it->args[it->n_args - 2]), y = scaled_of(s, it->args[it->n_args - 1]);
    if (it->op == OP_SELECT)
        return (Scaled){ir_select(&s->b, it->args[0], x.fraction, y.fraction),
                        ir_select(&s->b, it->args[0], x.exponent, y.exponent)};
    return it->op == OP_PRIMITIVE ? sum_of_two(s, x, y) : add_logs(s, it->op, x, y);
}

static void convert_write(Scaler *s, const Ir *write) {
    const Scaled buffers = scaled_of(s, write->args[0]);
    Scaled x = scaled_of(s, ir_stored_value(write));
    if (write->op == OP_ACCUM) x = add_logs(s, OP_ADD, load_scaled(s, write), x);
    const IrOp made_by = ir_stored_value(write)->op;
    const bool may_drift =
        ir_set_has(&s->drifting, write->args[0]) && made_by != OP_LOAD && made_by != OP_CONST;
    if (write->op == OP_ACCUM || may_drift) x = in_range(s, x);
    ir_store(&s->b, buffers.fraction, write->args + 1, x.fraction);
    ir_store(&s->b, buffers.exponent, write->args + 1, x.exponent);
}

/* The originals stay in place until all are converted, since their shapes are still looked at. */
static void convert(Scaler *s, IrBlock *function) {
    Arena *arena = s->module->arena;
    IrList originals = {0};
    IrMap logarithms = {0};
    IR_WALK_BLOCK (it, function) {
        if (!ir_set_has(&s->members, ir_is_access(it) ? it->args[0] : it)) continue;
        LIST_PUSH(arena, originals, it);
        IrMap found = {0};
        if (it->op == OP_ALLOC) upstream_of(s, it, false, &found);
        if (ir_set_has(&found, it)) ir_set_add(arena, &s->drifting, it);
    }
    for (int i = 0; i < originals.count; i++) {
        Ir *it = originals.items[i];
        s->b = ir_before(s->module, it);
        if (ir_writes(it)) {
            convert_write(s, it);
            continue;
        }
        const Scaled x = convert_value(s, it);
        ir_map_set(arena, &s->scaled, it->id, arena_copy(arena, &x, 1, sizeof x));
        if (it->op != OP_ALLOC)
            ir_map_set(arena, &logarithms, it->id, call(s, "scaled_log", x.fraction, x.exponent));
    }
    for (int i = 0; i < originals.count; i++)
        ir_replace(originals.items[i], ir_map_get(&logarithms, originals.items[i]->id));
}

/* A conversion under a branch, as for an output that may be missing, could not leave the recurrence. */
static void lift_from_branches(IrModule *module, IrBlock *block) {
    for (Ir *branch = block ? block->first : NULL; branch; branch = branch->next) {
        lift_from_branches(module, branch->body);
        lift_from_branches(module, branch->otherwise);
        if (branch->op != OP_IF || ir_has_mark(branch, MARK_RARE)) continue;
        const IrAccesses accesses = ir_accesses(module->arena, branch);
        IrBuilder b = ir_before(module, branch);
        IrBlock *arms[] = {branch->body, branch->otherwise};
        for (int arm = 0; arm < 2; arm++) {
            IR_EACH (it, arms[arm]) {
                const IrAccess *access =
                    it->op == OP_LOAD ? ir_map_get(&accesses.by_buffer, it->args[0]->id) : NULL;
                bool can_leave =
                    access ? !ir_access_writes(access) && ir_is_always_in_bounds(it) : ir_is_speculatable(it);
                for (int i = 0; i < it->n_args; i++) can_leave &= !ir_is_within(it->args[i], branch);
                if (can_leave) ir_move(&b, it);
            }
        }
    }
}

void opt_scale_recurrences(IrModule *module) {
    IrBlock *density = ir_entry(module, ENTRY_LOG_DENSITY);
    Scaler s = {.module = module, .uses = ir_buffer_uses(module->arena, density)};
    IrList nests = {0};
    IR_WALK_BLOCK (it, density) {
        Ir *nest = is_log_sum(&s, it) ? ir_enclosing_loop(it->block) : NULL;
        if (!nest || (!ir_set_has(&s.members, it) && !find_cycles(&s, it))) continue;
        while (ir_enclosing_loop(nest->block)) nest = ir_enclosing_loop(nest->block);
        if (nests.count == 0 || nests.items[nests.count - 1] != nest) LIST_PUSH(module->arena, nests, nest);
    }
    if (nests.count == 0) return;
    convert(&s, density);
    opt_remove_dead_code(module);
    opt_simplify(module);
    for (int i = 0; i < nests.count; i++)
        opt_unroll_within(module, nests.items[i], MAX_UNROLLED_STATES, MAX_UNROLLED_INSTRUCTIONS);
    opt_simplify(module);
    for (int i = 0; i < nests.count; i++) lift_from_branches(module, nests.items[i]->body);
}
