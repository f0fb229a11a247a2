/* A processor overlaps iterations only as far as it can see ahead, so in a long body such as exp, then log,
 * then a quotient, most of its units wait. This takes the iterations of a loop over vectors a strip at a
 * time, and runs each short step of the body over the whole strip before the next. Small tables hand values
 * from step to step. Unlike interleaving copies of the body, it leaves little more code to compile. */
#include "ir/opt/vector/strips.h"

enum { STRIP_VECTORS = 8, LEAST_VECTORS = 3 };

/* Where a value or a private buffer of the original body now is. */
typedef struct {
    Ir *copy, *place; /* in the step that made it, and that step's loop */
    Ir *table;
} Home;

/* A branch that differs between iterations, and the arm that the current statements are in. */
typedef struct Guard {
    Ir *condition;
    bool holds;
    const struct Guard *outer;
} Guard;

typedef struct {
    IrModule *module;
    const Steps *steps;
    Ir *strip, *first, *length; /* the loop over strips, and the iterations of the current one */
    IrBuilder between;          /* where the next step goes */
    IrMap homes, shared;        /* the second: copies of the inner loops that now surround steps */

    Ir *place; /* the open step's loop, or NULL */
    IrBuilder b;
    IrMap copies;
    IrList written; /* cells */
} Stripper;

static Home *home_of(Stripper *s, const Ir *value) {
    Home *home = ir_map_get(&s->homes, value->id);
    if (!home) ir_map_set(s->module->arena, &s->homes, value->id, home = ARENA_NEW(s->module->arena, Home));
    return home;
}

static Ir *new_table(const Stripper *s, IrType type, Ir *width) {
    IrBuilder b = ir_at_start(s->module, s->strip->body);
    Ir *size = ir_mul(&b, ir_int(s->module, STRIP_VECTORS), width),
       *table = ir_alloc(&b, type, NULL, &size, 1);
    table->name = "strip";
    return table;
}

static Ir *width_of(const Stripper *s, const Ir *value) {
    return ir_int(s->module, value->is_vector ? s->module->lanes : 1);
}

/* Of a value, or of a cell. */
static Ir *table_of(Stripper *s, const Ir *value) {
    Home *home = home_of(s, value);
    if (!home->table)
        home->table = new_table(s, value->type == IR_BOOL ? IR_INT : value->type, width_of(s, value));
    return home->table;
}

static void put(Stripper *s, IrBuilder *b, const Ir *original, Ir *place, Ir *value) {
    Ir *index = ir_mul(b, width_of(s, original), place);
    ir_store(b, table_of(s, original), &index, value->type == IR_BOOL ? ir_convert(b, value, IR_INT) : value);
}

static Ir *get(Stripper *s, const Ir *original) {
    Ir *index = ir_mul(&s->b, width_of(s, original), s->place),
       *load = ir_load(&s->b, table_of(s, original), &index);
    load->is_vector = original->is_vector;
    return ir_convert(&s->b, load, original->type);
}

/* Makes a value of an earlier step known in this one. */
static Ir *import(Stripper *s, Ir *value) {
    Ir *copy = ir_map_get(&s->copies, value->id);
    if (copy || !ir_is_within(value, s->steps->loop)) return copy ? copy : value;
    Home *home = home_of(s, value);
    if (value == s->steps->loop) {
        copy = ir_add(&s->b, s->first, s->place);
    } else if (value->op == OP_FOR) {
        copy = ir_map_get(&s->shared, value->id);
    } else if (ir_is_buffer(value)) {
        copy = ir_is_cell(value) ? ir_emit_like(&s->b, value, (Ir *[]){get(s, value)}, 1) : home->table;
    } else if (ir_set_has(&s->steps->recomputed, value)) {
        for (int i = 0; i < value->n_args; i++) import(s, value->args[i]);
        copy = ir_clone(&s->b, value, &s->copies);
    } else {
        IrBuilder after = ir_after(s->module, home->copy);
        if (!home->table) put(s, &after, value, home->place, home->copy);
        copy = get(s, value);
    }
    ir_map_set(s->module->arena, &s->copies, value->id, copy);
    return copy;
}

static void open_guards(Stripper *s, const Guard *guard) {
    if (!guard) return;
    open_guards(s, guard->outer);
    Ir *condition = import(s, guard->condition);
    ir_open_if(&s->b, guard->holds ? condition : ir_unary(&s->b, OP_NOT, condition));
}

static void open_step(Stripper *s, const Guard *guard) {
    s->b = s->between;
    s->place = ir_open_for(&s->b, s->length);
    s->copies = (IrMap){0};
    s->written = (IrList){0};
    open_guards(s, guard);
}

/* Stores that no later step reads are dead code. */
static void close_step(Stripper *s) {
    for (int i = 0; s->place && i < s->written.count; i++) {
        Ir *cell = s->written.items[i];
        put(s, &s->b, cell, s->place, ir_load(&s->b, ir_copy_of(&s->copies, cell), NULL));
    }
    s->place = NULL;
}

static void note_written(Stripper *s, Ir *cell) {
    for (int i = 0; i < s->written.count; i++)
        if (s->written.items[i] == cell) return;
    LIST_PUSH(s->module->arena, s->written, cell);
}

static void divide_array(Stripper *s, Ir *array) {
    IrBuilder b = ir_before(s->module, s->strip);
    Home *home = home_of(s, array);
    home->copy = ir_offset(&b, *ir_sizes(array), s->module->lanes); /* the width of an iteration's part */
    home->table = new_table(s, array->type, home->copy);
}

static void add_to_step(Stripper *s, Ir *statement) {
    IrMap widths = {0};
    IR_WALK (it, statement) {
        for (int i = 0; i < it->n_args; i++) {
            Ir *arg = it->args[i];
            if (ir_is_within(arg, statement) || !ir_is_within(arg, s->steps->loop)) continue;
            Ir *copy = import(s, arg);
            if (ir_is_cell(arg) && ir_writes(it)) note_written(s, arg);
            if (ir_is_buffer(arg) && !ir_is_cell(arg))
                ir_map_set(s->module->arena, &widths, copy->id, home_of(s, arg)->copy);
        }
    }
    Ir *copy = ir_clone(&s->b, statement, &s->copies);
    *home_of(s, statement) = (Home){.copy = copy, .place = s->place};
    if (ir_is_cell(statement)) note_written(s, statement);
    IR_WALK (it, copy) {
        Ir *width = ir_is_access(it) ? ir_map_get(&widths, it->args[0]->id) : NULL;
        IrBuilder b = ir_before(s->module, it);
        if (width) it->args[1] = ir_add(&b, it->args[1], ir_mul(&b, width, s->place));
    }
}

static void emit_steps(Stripper *s, const IrBlock *block, const Guard *guard);

/* A region that is the same for all iterations comes to surround its steps. */
static void enter(Stripper *s, Ir *region, const Guard *guard) {
    if (ir_is_within(region->args[0], s->steps->loop)) {
        emit_steps(s, region->body, &(Guard){region->args[0], true, guard});
        emit_steps(s, region->otherwise, &(Guard){region->args[0], false, guard});
        return;
    }
    Ir *copy = ir_emit_like(&s->between, region, region->args, region->n_args);
    ir_map_set(s->module->arena, &s->shared, region->id, copy);
    s->between = ir_at_end(s->module, copy->body);
    emit_steps(s, region->body, guard);
    if (region->otherwise) {
        ir_open_else(&s->between, copy);
        emit_steps(s, region->otherwise, guard);
    }
    ir_close(&s->between, copy);
}

static void emit_steps(Stripper *s, const IrBlock *block, const Guard *guard) {
    IR_EACH (it, block) {
        bool is_entered = ir_set_has(&s->steps->entered, it);
        if (is_entered || ir_set_has(&s->steps->starts, it)) close_step(s);
        if (is_entered) {
            enter(s, it, guard);
        } else if (ir_is_buffer(it) && !ir_is_cell(it)) {
            divide_array(s, it);
        } else if (!ir_set_has(&s->steps->recomputed, it)) {
            if (!s->place) open_step(s, guard);
            add_to_step(s, it);
        }
    }
    close_step(s);
}

static void take_in_strips(IrModule *module, Ir *loop) {
    Ir *count = loop->args[0], *whole = ir_int(module, STRIP_VECTORS);
    Steps steps;
    bool is_short = count->op == OP_CONST && count->integer < LEAST_VECTORS;
    if (is_short || !loop->body->first || !find_steps(module, loop, &steps)) return;
    Stripper s = {.module = module, .steps = &steps, .between = ir_before(module, loop)};
    IrBuilder *b = &s.between;
    s.strip = ir_open_for(b, ir_binary(b, OP_QUOT, ir_offset(b, count, STRIP_VECTORS - 1), whole));
    s.first = ir_mul(b, whole, s.strip);
    Ir *rest = ir_sub(b, count, s.first);
    s.length = ir_select(b, ir_binary(b, OP_LT, rest, whole), rest, whole);
    emit_steps(&s, loop->body, NULL);
    ir_remove(loop);
}

static void find_loops(IrModule *module, IrBlock *block) {
    if (!block) return;
    IR_EACH (it, block) {
        if (ir_has_mark(it, MARK_SUITS_STRIPS)) {
            take_in_strips(module, it);
        } else {
            find_loops(module, it->body);
            find_loops(module, it->otherwise);
        }
    }
}

void opt_strips(IrModule *module, IrBlock *function) {
    if (function != ir_entry(module, ENTRY_GENERATE)) find_loops(module, function);
}
