/* Divides a loop's body wherever its longest chain of dependent operations has grown too long, at the places
 * where the fewest values are handed on. */
#include "ir/opt/vector/strips.h"

#include <limits.h>

/* Latencies in cycles, as on recent x86 cores. A product and the sum that takes it make up one operation of
 * four or five. */
enum { SUM_LATENCY = 2, PRODUCT_LATENCY = 3, DIVISION_LATENCY = 14, ROOT_LATENCY = 20, CALL_LATENCY = 40 };

enum {
    /* The processor overlaps the vectors of a strip only while a step's chain, in cycles, and its length, in
     * instructions, fit the window in which it reorders. */
    LONGEST_CHAIN = 85,
    LONGEST_STEP = 400,
    FINE_LONGEST_CHAIN = 9, /* so that the small programs of tests are divided too */
    ASSUMED_TRIPS = 8,      /* of an inner loop: enough to show whether its iterations wait for each other */
};

typedef struct {
    Steps *steps;
    Arena *arena;
    int longest_chain; /* in cycles */
    int start;         /* the position where the step begins */
    /* By position in the loop: */
    int *last_use;
    int *ready;    /* cycles from the start of the step until the value, or the buffer's content, is there */
    bool *is_tied; /* must be in one step with what comes before it */
} Divider;

static bool is_inside(const Divider *d, const Ir *value) {
    return value != d->steps->loop && ir_is_within(value, d->steps->loop);
}

static int latency_of(const Ir *it) {
    if (it->op == OP_EXTERN || it->op == OP_RUNTIME) return CALL_LATENCY;
    if (!it->is_vector && it->type != IR_REAL) return it->op == OP_ACCUM ? SUM_LATENCY : 0;
    switch (it->op) {
    case OP_DIV: return DIVISION_LATENCY;
    case OP_SQRT: return ROOT_LATENCY;
    case OP_MUL: return PRODUCT_LATENCY;
    case OP_NEG: return 0;
    default: return ir_class(it) == CLASS_PURE && ir_ops[it->op].cost ? SUM_LATENCY : 0;
    }
}

/* A step is ended no sooner than this, since handing values on has its own cost. */
static int shortest_chain(const Divider *d) { return d->longest_chain / 3; }

/* A region is divided within if it would take up most of a step. */
static int longest_whole_region(const Divider *d) { return 2 * d->longest_chain / 3; }

/* Only an innermost loop is followed more than once, which keeps the work linear in a deep nest. */
static int64_t trips_to_follow(const Ir *region) {
    if (region->op != OP_FOR) return 1;
    IR_WALK_BLOCK (it, region->body)
        if (it->op == OP_FOR) return 1;
    const Ir *count = region->args[0];
    return count->op == OP_CONST && count->integer < ASSUMED_TRIPS ? count->integer : ASSUMED_TRIPS;
}

static int chain_through(Divider *d, const IrBlock *block);

/* When a statement is done, counting from the start of the step. */
static int finish(Divider *d, const Ir *it) {
    int begin = 0;
    for (int i = 0; i < it->n_args; i++) {
        const Ir *arg = it->args[i];
        if (is_inside(d, arg) && arg->position >= d->start && d->ready[arg->position] > begin)
            begin = d->ready[arg->position];
    }
    int end = begin + latency_of(it);
    d->ready[it->position] = end;
    if (ir_writes(it) && is_inside(d, it->args[0])) d->ready[it->args[0]->position] = end;
    for (int64_t trip = it->body && !ir_has_mark(it, MARK_RARE) ? trips_to_follow(it) : 0; trip > 0; trip--) {
        int body = chain_through(d, it->body), otherwise = chain_through(d, it->otherwise);
        end = body > end ? body : end;
        end = otherwise > end ? otherwise : end;
    }
    return end;
}

static int chain_through(Divider *d, const IrBlock *block) {
    int longest = 0;
    for (const Ir *it = block ? block->first : NULL; it; it = it->next) {
        int end = finish(d, it);
        if (end > longest) longest = end;
    }
    return longest;
}

static bool is_worth_entering(Divider *d, Ir *region) {
    bool is_shared = !ir_is_within(region->args[0], d->steps->loop);
    if (!region->body || ir_has_mark(region, MARK_RARE) ||
        (region->op != OP_IF && !(region->op == OP_FOR && is_shared)))
        return false;
    if (d->is_tied[region->position + 1] || d->is_tied[region->end + 1]) return false;
    int start = d->start;
    d->start = region->position + 1;
    bool is_long =
        chain_through(d, region->body) + chain_through(d, region->otherwise) > longest_whole_region(d);
    d->start = start;
    return is_long;
}

/* How many of the values from `first` on would be handed to a step that began at `start`. */
static int handed_on(const Divider *d, const Ir *first, const Ir *start) {
    int count = 0;
    for (const Ir *it = first; it != start; it = it->next)
        if (d->last_use[it->position] >= start->position && !ir_set_has(&d->steps->recomputed, it)) count++;
    return count;
}

static void divide(Divider *d, const IrBlock *block);

/* Returns the statement after the step that begins with `first`, or NULL at the block's end. */
static Ir *take_step(Divider *d, Ir *first) {
    Ir *best = NULL;
    int longest = 0, fewest = INT_MAX;
    d->start = first->position;
    for (Ir *it = first; it; it = it->next) {
        if (it->body && is_worth_entering(d, it)) {
            ir_set_add(d->arena, &d->steps->entered, it);
            divide(d, it->body);
            divide(d, it->otherwise);
            return it->next;
        }
        if (longest >= shortest_chain(d) && !d->is_tied[it->position]) {
            int count = handed_on(d, first, it);
            if (count <= fewest) {
                fewest = count;
                best = it;
            }
        }
        int end = finish(d, it);
        if (end > longest) longest = end;
        if (best && (longest > d->longest_chain || it->position - first->position > LONGEST_STEP)) {
            ir_set_add(d->arena, &d->steps->starts, best);
            return best;
        }
    }
    return NULL;
}

static void divide(Divider *d, const IrBlock *block) {
    for (Ir *it = block ? block->first : NULL; it;) it = take_step(d, it);
}

static bool is_recomputed(const Divider *d, const Ir *value) {
    if (value->op == OP_LOAD) {
        const IrAccess *access = ir_map_get(&d->steps->accesses.by_buffer, value->args[0]->id);
        if (!access || ir_access_writes(access)) return false;
    } else if (!ir_is_speculatable(value) || ir_ops[value->op].cost > 1 || value->op == OP_INSERT ||
               (value->type == IR_REAL && value->op != OP_SPLAT)) {
        return false;
    }
    int n_handed_on = 0;
    for (int i = 0; i < value->n_args; i++)
        if (is_inside(d, value->args[i]) && value->args[i]->op != OP_FOR &&
            !ir_set_has(&d->steps->recomputed, value->args[i]))
            n_handed_on++;
    /* A mask is dearer to store than the one number that it tests. */
    const bool is_comparison =
        value->type == IR_BOOL && value->n_args == 2 && value->args[0]->type != IR_BOOL;
    return n_handed_on <= (is_comparison ? 1 : 0);
}

/* A value that is recomputed needs its operands wherever it is used. */
static void find_last_uses(Divider *d, const IrBlock *block) {
    for (const Ir *it = block ? block->last : NULL; it; it = it->prev) {
        find_last_uses(d, it->otherwise);
        find_last_uses(d, it->body);
        int use = ir_set_has(&d->steps->recomputed, it) ? d->last_use[it->position] : it->position;
        for (int i = 0; i < it->n_args; i++)
            if (is_inside(d, it->args[i]) && d->last_use[it->args[i]->position] < use)
                d->last_use[it->args[i]->position] = use;
    }
}

/* Nothing may come between reading an outer buffer and storing to it: the iterations share a running
 * product, and idle lanes put back what they found in the elements of others. */
static void tie_updates(Divider *d, const IrMap *uses) {
    const IrAccesses *accesses = &d->steps->accesses;
    for (int i = 0; i < accesses->list.count; i++) {
        const IrList *list = ir_map_get(uses, accesses->list.items[i]->buffer->id);
        int first_read = INT_MAX, last_store = 0;
        for (Ir **use = list->items; use < list->items + list->count; use++) {
            if (ir_reads(*use) && first_read == INT_MAX) first_read = (*use)->position;
            if ((*use)->op == OP_STORE) last_store = (*use)->position;
        }
        for (int position = last_store; position > first_read; position--) d->is_tied[position] = true;
    }
}

bool find_steps(IrModule *module, Ir *loop, Steps *steps) {
    Arena *arena = module->arena;
    *steps = (Steps){.loop = loop, .accesses = ir_accesses(arena, loop)};
    IrMap uses = ir_buffer_uses(arena, loop->body);
    int n_positions = loop->body->last->end + 2;
    Divider d = {.steps = steps,
                 .arena = arena,
                 .longest_chain = module->is_fine_grained ? FINE_LONGEST_CHAIN : LONGEST_CHAIN,
                 .last_use = ARENA_ARRAY(arena, int, n_positions),
                 .ready = ARENA_ARRAY(arena, int, n_positions),
                 .is_tied = ARENA_ARRAY(arena, bool, n_positions)};
    IR_WALK_BLOCK (it, loop->body) {
        /* Each iteration of a strip gets an equal part of a private array. */
        if (ir_is_buffer(it) && !ir_is_cell(it) && ir_is_within(*ir_sizes(it), loop)) return false;
        if (is_recomputed(&d, it)) ir_set_add(arena, &steps->recomputed, it);
    }
    find_last_uses(&d, loop->body);
    tie_updates(&d, &uses);
    divide(&d, loop->body);
    return steps->starts.count + steps->entered.count > 0;
}
