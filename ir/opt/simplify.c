/* One walk in program order that folds, merges equal computations, forwards stores to loads, and turns small
 * branches into selections. */
#include "ir/opt/passes.h"

#include <string.h>

enum { MAX_SELECTION_COST = 16 };

/* Something known within `block`: an instruction like `key`, at this version of its buffer, gives `value`. */
typedef struct Fact {
    IrOp op;
    const Ir *key;
    int version;
    Ir *value;
    const IrBlock *block;
    struct Fact *next;
} Fact;

typedef struct {
    int version;    /* changes with each write; 0 while the initial value stands */
    int sum_epoch;  /* changes with each access but an addition */
    Ir *last_store; /* not read since */
} BufferState;

typedef struct {
    IrModule *module;
    Arena *arena; /* of this run */
    Fact **facts;
    unsigned n_buckets;
    BufferState *buffers; /* by id, as is the next; this pass makes no buffers or blocks */
    bool *is_open;
} Simplifier;

/* An access is known by its buffer and indices, and a check by its condition. */
static int key_length(const Ir *key) {
    if (ir_is_access(key)) return ir_index_count(key) + 1;
    return key->op == OP_CHECK ? 1 : key->n_args;
}

static bool is_vector_access(const Ir *key) {
    return ir_writes(key) ? ir_stored_value(key)->is_vector : key->is_vector;
}

static bool have_same_key(const Ir *x, const Ir *y) {
    int length = key_length(x);
    if (length != key_length(y) || is_vector_access(x) != is_vector_access(y)) return false;
    if ((x->op == OP_PRIMITIVE || x->op == OP_EXTERN) && strcmp(x->text, y->text) != 0) return false;
    return length == 0 || memcmp(x->args, y->args, (size_t)length * sizeof(Ir *)) == 0;
}

static Fact **bucket(const Simplifier *s, IrOp op, const Ir *key, int version) {
    unsigned hash = op + 64U * (unsigned)version;
    for (int i = 0; i < key_length(key); i++) hash = hash * 1000003U + (unsigned)key->args[i]->id;
    return &s->facts[hash % s->n_buckets];
}

static const Fact *recall(const Simplifier *s, IrOp op, const Ir *key, int version) {
    for (Fact **link = bucket(s, op, key, version); *link;) {
        Fact *fact = *link;
        if (!s->is_open[fact->block->id])
            *link = fact->next;
        else if (fact->op == op && fact->version == version && have_same_key(fact->key, key))
            return fact;
        else
            link = &fact->next;
    }
    return NULL;
}

static void remember(Simplifier *s, IrOp op, const Ir *key, int version, Ir *value) {
    Fact **head = bucket(s, op, key, version), *fact = ARENA_NEW(s->arena, Fact);
    *fact = (Fact){op, key, version, value, key->block, *head};
    *head = fact;
}

static void note_read(Simplifier *s, const Ir *buffer) {
    s->buffers[buffer->id].sum_epoch++;
    s->buffers[buffer->id].last_store = NULL;
}

/* What an access would find in its element, or NULL. */
static Ir *known_element(const Simplifier *s, const Ir *access) {
    const Ir *buffer = access->args[0];
    int version = s->buffers[buffer->id].version;
    const Fact *fact = recall(s, OP_LOAD, access, version);
    if (fact) return fact->value;
    if (version || buffer->op != OP_ALLOC) return NULL;
    Ir *initial = buffer->args[0]->type == IR_VOID ? ir_zero(s->module, buffer->type) : buffer->args[0];
    return initial->is_vector == is_vector_access(access) ? initial : NULL;
}

static bool is_load_of(const Ir *value, const Ir *access) {
    return value->op == OP_LOAD && have_same_key(value, access);
}

/* x = x + a - b is an addition of a - b, which commutes with others. NULL if `sum` does not start with x. */
static Ir *increment_in(IrBuilder *b, const Ir *sum, const Ir *x, int depth) {
    if ((sum->op != OP_ADD && sum->op != OP_SUB) || depth == 0) return NULL;
    if (sum->args[0] == x) return sum->op == OP_ADD ? sum->args[1] : ir_unary(b, OP_NEG, sum->args[1]);
    if (sum->args[1] == x && sum->op == OP_ADD) return sum->args[0];
    Ir *first = increment_in(b, sum->args[0], x, depth - 1);
    return first ? ir_binary(b, sum->op, first, sum->args[1]) : NULL;
}

static void rewrite_write(Simplifier *s, Ir *write, IrOp op, Ir *value) {
    IrBuilder b = ir_before(s->module, write);
    ir_write(&b, op, write->args[0], write->args + 1, value);
    ir_remove(write);
}

static void visit_store(Simplifier *s, Ir *store) {
    BufferState *state = &s->buffers[store->args[0]->id];
    Ir *known = known_element(s, store), *value = ir_stored_value(store);
    IrBuilder b = ir_before(s->module, store);
    Ir *increment = known && is_load_of(known, store) ? increment_in(&b, value, known, 8) : NULL;
    if (increment) {
        rewrite_write(s, store, OP_ACCUM, increment);
        return;
    }
    Ir *earlier = state->last_store;
    if (earlier && earlier->block == store->block && have_same_key(earlier, store)) ir_remove(earlier);
    *state = (BufferState){state->version + 1, state->sum_epoch + 1, store};
    remember(s, OP_LOAD, store, state->version, value);
}

static bool is_zero(const Ir *value) {
    return value->op == OP_SPLAT ? is_zero(value->args[0]) : ir_is_real(value, 0) || ir_is_int(value, 0);
}

static void visit_accum(Simplifier *s, Ir *accum) {
    BufferState *state = &s->buffers[accum->args[0]->id];
    Ir *value = ir_stored_value(accum), *known = known_element(s, accum);
    const Fact *earlier = recall(s, OP_ACCUM, accum, state->sum_epoch);
    IrBuilder b = ir_before(s->module, accum);
    if (is_zero(value)) {
        ir_remove(accum);
    } else if (known && !is_load_of(known, accum) &&
               (accum->args[0]->block == accum->block || accum->n_args > 2)) {
        rewrite_write(s, accum, OP_STORE, ir_add(&b, known, value));
    } else if (earlier && earlier->value->block == accum->block) {
        rewrite_write(s, accum, OP_ACCUM, ir_add(&b, ir_stored_value(earlier->value), value));
        ir_remove(earlier->value);
    } else {
        state->version++;
        state->last_store = NULL;
        remember(s, OP_ACCUM, accum, state->sum_epoch, accum);
    }
}

static void visit_value(Simplifier *s, Ir *instruction) {
    IrBuilder b = ir_before(s->module, instruction);
    bool is_load = instruction->op == OP_LOAD;
    Ir *same = is_load ? known_element(s, instruction) : ir_fold(&b, instruction);
    const Fact *fact = same || is_load ? NULL : recall(s, instruction->op, instruction, 0);
    if (same || fact) {
        ir_replace(instruction, same ? same : fact->value);
        return;
    }
    if (is_load) note_read(s, instruction->args[0]);
    remember(s, instruction->op, instruction, is_load ? s->buffers[instruction->args[0]->id].version : 0,
             instruction);
}

static void visit_check(Simplifier *s, Ir *check) {
    if (ir_is_bool(check->args[0], true) || recall(s, OP_CHECK, check, 0))
        ir_remove(check);
    else
        remember(s, OP_CHECK, check, 0, check);
}

/* For what this pass does not look into, and for a loop, whose writes reach its own start. */
static void note_opaque(Simplifier *s, const Ir *instruction) {
    for (int i = 0; i < instruction->n_args && (ir_reads(instruction) || ir_writes(instruction)); i++) {
        const Ir *buffer = ir_resolved(instruction->args[i]);
        if (!ir_is_buffer(buffer)) continue;
        if (instruction->op != OP_ACCUM) note_read(s, buffer);
        s->buffers[buffer->id].version += ir_writes_to(instruction, buffer);
    }
}

static void simplify_block(Simplifier *s, IrBlock *block);

static void visit_inner_block(Simplifier *s, IrBlock *block) {
    simplify_block(s, block);
    s->is_open[block->id] = false;
}

static void visit_repeated_body(Simplifier *s, Ir *region) {
    IR_WALK (inner, region) note_opaque(s, inner);
    visit_inner_block(s, region->body);
    note_opaque(s, region);
}

static void visit_loop(Simplifier *s, Ir *loop) {
    const Ir *count = loop->args[0];
    if (count->op == OP_CONST && count->integer <= 1) {
        IrBuilder b = ir_before(s->module, loop);
        if (count->integer == 1) ir_move_all(&b, loop->body);
        ir_replace(loop, ir_int(s->module, 0));
        return;
    }
    visit_repeated_body(s, loop);
}

/* The cost of running an arm whichever way its branch goes; above the limit if that cannot be done. */
static int unconditional_cost(const IrBlock *arm) {
    int cost = 0;
    IR_EACH (it, arm) {
        bool is_on_cell = ir_is_access(it) && ir_is_cell(it->args[0]) && !it->args[0]->is_vector;
        bool is_safe = ir_is_speculatable(it) || it->op == OP_CHECK || is_on_cell || ir_is_cell(it) ||
                       (it->op == OP_LOAD && ir_is_always_in_bounds(it));
        if (!is_safe || it->is_vector) return MAX_SELECTION_COST + 1;
        if (ir_class(it) == CLASS_PURE) cost += ir_ops[it->op].cost;
    }
    return cost;
}

static void make_unconditional(IrBuilder *b, IrBlock *arm, Ir *is_taken) {
    IrMap own_cells = {0};
    IR_EACH (it, arm) {
        if (ir_is_cell(it)) ir_set_add(b->module->arena, &own_cells, it);
        if (it->op == OP_CHECK) it->args[0] = ir_binary(b, OP_OR, ir_unary(b, OP_NOT, is_taken), it->args[0]);
        if (ir_writes(it) && !ir_set_has(&own_cells, it->args[0])) {
            Ir *otherwise =
                it->op == OP_STORE ? ir_load(b, it->args[0], NULL) : ir_zero(b->module, it->args[0]->type);
            it->args[1] = ir_select(b, is_taken, it->args[1], otherwise);
            ir_unmark(it->args[0], MARK_WRITTEN_ONCE);
        }
        ir_move(b, it);
    }
}

/* An arm that leaves its branch is visited again, and finds the cells as they were before it. */
static void rewind_cells(Simplifier *s, const IrBlock *arm, const IrMap *versions_before) {
    IR_EACH (it, arm) {
        if (!ir_writes(it)) continue;
        const int *version = ir_map_get(versions_before, it->args[0]->id);
        BufferState *state = &s->buffers[it->args[0]->id];
        if (version) *state = (BufferState){*version, state->sum_epoch + 1, NULL};
    }
}

static void visit_branch(Simplifier *s, Ir *branch) {
    Ir *condition = branch->args[0];
    IrBuilder b = ir_before(s->module, branch);
    if (condition->op == OP_CONST) {
        ir_move_all(&b, condition->integer ? branch->body : branch->otherwise);
        ir_remove(branch);
        return;
    }
    IrMap versions_before = {0};
    IR_WALK (it, branch) {
        if (ir_class(it) != CLASS_WRITE || !ir_is_cell(it->args[0])) continue;
        const int *version = &s->buffers[it->args[0]->id].version;
        ir_map_set(s->arena, &versions_before, it->args[0]->id,
                   arena_copy(s->arena, version, 1, sizeof *version));
    }
    visit_inner_block(s, branch->body);
    visit_inner_block(s, branch->otherwise);
    if (ir_has_mark(branch, MARK_RARE) ||
        unconditional_cost(branch->body) + unconditional_cost(branch->otherwise) > MAX_SELECTION_COST)
        return;
    rewind_cells(s, branch->body, &versions_before);
    rewind_cells(s, branch->otherwise, &versions_before);
    make_unconditional(&b, branch->body, condition);
    make_unconditional(&b, branch->otherwise, ir_unary(&b, OP_NOT, condition));
    ir_remove(branch);
}

static void visit(Simplifier *s, Ir *instruction) {
    ir_resolve_args(instruction);
    switch (instruction->op) {
    case OP_STORE: visit_store(s, instruction); break;
    case OP_ACCUM: visit_accum(s, instruction); break;
    case OP_CHECK: visit_check(s, instruction); break;
    case OP_FOR:
    case OP_WHILE: visit_loop(s, instruction); break;
    case OP_BLOCKS: visit_repeated_body(s, instruction); break;
    case OP_IF: visit_branch(s, instruction); break;
    case OP_ALLOC: s->buffers[instruction->id] = (BufferState){0}; break;
    default:
        if (instruction->op == OP_LOAD || ir_class(instruction) == CLASS_PURE)
            visit_value(s, instruction);
        else
            note_opaque(s, instruction);
    }
}

/* Whatever takes an instruction's place is put before it, and is visited in turn. A marker keeps that
 * place, since earlier instructions may be removed meanwhile. */
static void simplify_block(Simplifier *s, IrBlock *block) {
    Ir marker = {.op = OP_CONST};
    IrBuilder start = ir_at_start(s->module, block);
    ir_insert(&start, &marker);
    s->is_open[block->id] = true;
    while (marker.next) {
        Ir *instruction = marker.next;
        visit(s, instruction);
        if (!instruction->block) continue;
        IrBuilder after = ir_after(s->module, instruction);
        ir_move(&after, &marker);
    }
    ir_remove(&marker);
}

void opt_simplify(IrModule *module) {
    Arena *arena = arena_new();
    Simplifier s = {.module = module, .arena = arena, .n_buckets = (unsigned)module->n_ids / 4 | 1};
    s.facts = ARENA_ARRAY(arena, Fact *, s.n_buckets);
    s.buffers = ARENA_ARRAY(arena, BufferState, module->n_ids + 1);
    s.is_open = ARENA_ARRAY(arena, bool, module->n_ids + 1);
    simplify_block(&s, ir_entry(module, ENTRY_PREPARE));
    for (int i = ENTRY_PREPARE + 1; i < module->functions.count; i++)
        visit_inner_block(&s, module->functions.items[i].body);
    arena_free(arena);
}
