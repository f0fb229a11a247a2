/* Computes a slow function once for each of its arguments, in a table, where a nest of loops would repeat
 * it: log(theta[k]) inside a loop over rows, or exp(a[group[n]]) with far fewer groups than rows. One of
 * data alone, such as lgamma(y[n] + 1) in `generate`, gets its table in `prepare`. */
#include "ir/opt/passes.h"

enum { MAX_DIMENSIONS = 3, SEARCH_BUDGET = 48, LEAST_REPEATS = 3 };

/* A value as a function of a few indices, anywhere within `outer`. */
typedef struct {
    IrModule *module;
    Ir *outer;
    IrAccesses accesses;
    Ir *indices[MAX_DIMENSIONS], *sizes[MAX_DIMENSIONS];
    int rank, budget;
    int widest_load; /* the most indices of any one array that it reads */
    bool is_of_data;
} Function;

static bool add_index(Function *f, Ir *index, Ir *size) {
    for (int d = 0; d < f->rank; d++)
        if (f->indices[d] == index) return f->sizes[d] == size;
    if (f->rank == MAX_DIMENSIONS || ir_is_within(size, f->outer)) return false;
    f->indices[f->rank] = index;
    f->sizes[f->rank++] = size;
    return true;
}

/* Only loads that are in bounds for every value of the indices are allowed, so the table needs no guard. */
static bool find_indices(Function *f, Ir *value) {
    const Ir *source = value->op == OP_LOAD && ir_is_within(value, f->outer) ? value->args[0] : value;
    f->is_of_data &= ir_is_within(source, f->outer) || ir_is_prepared(f->module, source);
    if (!ir_is_within(value, f->outer)) return true;
    if (f->budget == 0) return false;
    f->budget--;
    if (value->op != OP_LOAD) {
        for (int i = 0; i < value->n_args && ir_is_speculatable(value); i++)
            if (!find_indices(f, value->args[i])) return false;
        return ir_is_speculatable(value);
    }
    const Ir *buffer = value->args[0];
    const IrAccess *access = ir_map_get(&f->accesses.by_buffer, buffer->id);
    if (!access || ir_access_writes(access) || buffer->op == OP_GROWING) return false;
    if (ir_index_count(value) > f->widest_load) f->widest_load = ir_index_count(value);
    for (int d = 0; d < ir_index_count(value); d++) {
        Ir *index = value->args[d + 1], *size = ir_sizes(buffer)[d];
        bool is_valid_constant = index->op == OP_CONST && size->op == OP_CONST && index->integer >= 0 &&
                                 index->integer < size->integer;
        if (!is_valid_constant && (!ir_is_within(index, f->outer) || !add_index(f, index, size)))
            return false;
    }
    return true;
}

/* A loop of unknown length counts as repetition only where each index is a loop over its whole dimension. */
static bool is_repeated(const Function *f, const Ir *value) {
    double repeats = 1;
    unsigned swept = 0;
    bool has_unknown_loop = false;
    for (const Ir *loop = value; loop != f->outer;) {
        loop = ir_enclosing_loop(loop->block);
        int d = 0;
        while (d < f->rank && (f->indices[d] != loop || f->sizes[d] != loop->args[0])) d++;
        if (d < f->rank)
            swept |= 1U << d;
        else if (loop->args[0]->op == OP_CONST)
            repeats *= (double)loop->args[0]->integer;
        else
            has_unknown_loop = true;
    }
    for (int d = 0; d < f->rank; d++) {
        if (swept >> d & 1) continue;
        if (f->sizes[d]->op != OP_CONST) return false;
        repeats /= (double)f->sizes[d]->integer;
    }
    return repeats >= LEAST_REPEATS || (has_unknown_loop && swept == (1U << f->rank) - 1);
}

/* Then the table is no larger than the data: one over rows by grid points could fill the memory. */
static bool belongs_in_prepare(const Function *f) {
    for (int d = 0; d < f->rank; d++)
        if (f->indices[d]->op != OP_FOR || f->indices[d]->args[0] != f->sizes[d]) return false;
    return f->is_of_data && f->rank <= f->widest_load;
}

/* The indices were checked, if need be, before the loads that they come from. */
static void replace_by_table(const Function *f, Ir *value) {
    IrBuilder b = belongs_in_prepare(f) ? ir_at_end(f->module, ir_entry(f->module, ENTRY_PREPARE))
                                        : ir_before(f->module, f->outer);
    Ir *table = ir_alloc(&b, IR_REAL, NULL, f->sizes, f->rank), *loops[MAX_DIMENSIONS] = {0};
    IrMap copies = {0};
    ir_open_loops(&b, f->sizes, f->rank, loops);
    for (int d = 0; d < f->rank; d++) ir_map_set(f->module->arena, &copies, f->indices[d]->id, loops[d]);
    ir_store(&b, table, loops, ir_recompute(&b, value, f->outer, &copies));
    b = ir_before(f->module, value);
    ir_replace(value, ir_load(&b, table, f->indices));
}

static bool is_slow(const Ir *value) {
    return value->type == IR_REAL && ir_class(value) == CLASS_PURE &&
           ir_ops[value->op].cost > ir_ops[OP_MUL].cost;
}

/* From the last instruction back, so that the largest expression gets the table. */
static void tabulate_in(Function *f, const IrBlock *block) {
    for (Ir *it = block ? block->last : NULL, *previous = NULL; it; it = previous) {
        previous = it->prev;
        tabulate_in(f, it->otherwise);
        tabulate_in(f, it->body);
        f->rank = f->widest_load = 0;
        f->is_of_data = true;
        f->budget = SEARCH_BUDGET;
        if (is_slow(it) && find_indices(f, it) && f->rank > 0 &&
            (belongs_in_prepare(f) || is_repeated(f, it)))
            replace_by_table(f, it);
    }
}

void opt_tabulate(IrModule *module, IrBlock *function) {
    if (!function) return;
    IR_EACH (it, function) {
        if (ir_is_loop(it)) {
            Function f = {.module = module, .outer = it, .accesses = ir_accesses(module->arena, it)};
            tabulate_in(&f, it->body);
            ir_apply_replacements(it->body);
        }
        opt_tabulate(module, it->body);
        opt_tabulate(module, it->otherwise);
    }
}
