/* The two things that a nest becomes: code that describes its rows, and a loop over the chunks that come
 * back. The loop finds a row's data through its origin, and staging then makes tables of them. */
#include "abi/blocks.h"
#include "abi/rows.h"
#include "ir/opt/rows/nest.h"

Ir *call_rows(IrBuilder *b, const char *name, IrType type, Ir *const *args, int n_args) {
    Ir *call =
        ir_call_runtime(b, arena_printf(b->module->arena, "bmod_rt_rows_%s", name), type, args, n_args);
    ir_mark(call, MARK_STAGED);
    return call;
}

/* The product of some factors, given `copies` of what lies outside the product's loop, in one iteration. */
static Ir *product_of(IrBuilder *b, Ir *const *factors, int count, const Ir *loop, IrMap *copies) {
    Ir *product = ir_real(b->module, 1);
    for (int i = 0; i < count; i++)
        product = ir_mul(b, product,
                         loop ? ir_recompute(b, factors[i], loop, copies) : ir_copy_of(copies, factors[i]));
    return product;
}

/* Opens a copy of the product's loop, if it has one, and forgets the copies of that loop's values. */
static Ir *open_product(IrBuilder *b, const Product *product, IrMap *copies) {
    if (!product->loop) return NULL;
    IR_WALK (it, product->loop) ir_map_set(b->module->arena, copies, it->id, NULL);
    Ir *loop = ir_open_for(b, product->loop->args[0]);
    ir_map_set(b->module->arena, copies, product->loop->id, loop);
    return loop;
}

static bool is_constant_column(const Product *product) { return product->n_columns == 0 && !product->loop; }

static void describe(IrBuilder *b, Ir *table, BmodRowPart part, Ir *value) {
    call_rows(b, "add", IR_VOID, (Ir *[]){table, ir_int(b->module, part), ir_convert(b, value, IR_REAL)}, 3);
}

/* The column of ones comes first, and serves every product that has no data. */
static void describe_columns(const Nest *nest, IrBuilder *b, Ir *table) {
    describe(b, table, BMOD_ROW_COLUMN, ir_real(b->module, 1));
    for (int s = 0; s < nest->squares.count; s++) {
        const LinearForm *form = &nest->squares.items[s].form;
        for (const Product *product = form->items; product < form->items + form->count; product++) {
            if (is_constant_column(product)) continue;
            IrMap copies = {0};
            Ir *loop = open_product(b, product, &copies);
            describe(b, table, BMOD_ROW_COLUMN,
                     product_of(b, product->columns, product->n_columns, product->loop, &copies));
            if (loop) ir_close(b, loop);
        }
    }
}

/* A value from an outer block of the path is described with each row. */
static void describe_consumed(const Nest *nest, Ir *table, Ir *value) {
    if (nest->squares.count && value->type == IR_REAL) return;
    IrBuilder b = nest_is_on_path(nest, value->block->owner) ? ir_at_end(nest->module, nest_leaf(nest))
                                                             : ir_after(nest->module, value);
    if (value->body) b = ir_at_start(nest->module, value->body);

    describe(&b, table, nest->squares.count || value == nest->group ? BMOD_ROW_GROUP : BMOD_ROW_KEY, value);
}

void nest_describe_rows(const Nest *nest, Ir *table) {
    IrMap seen = {0};
    IrList consumed = {0}, effects = {0};
    IR_WALK (it, nest_loop(nest)) {
        if (ir_class(it) == CLASS_EFFECT) LIST_PUSH(nest->module->arena, effects, it);
        for (int i = 0; i < it->n_args; i++)
            if (nest_consumes(nest, it, it->args[i]) && ir_set_add(nest->module->arena, &seen, it->args[i]))
                LIST_PUSH(nest->module->arena, consumed, it->args[i]);
    }
    for (int i = 0; i < consumed.count; i++) describe_consumed(nest, table, consumed.items[i]);
    IrBuilder b = ir_at_end(nest->module, nest_leaf(nest));
    for (int d = 0; d < nest->depth; d++)
        if (nest->path[d]->owner->op == OP_FOR) describe(&b, table, BMOD_ROW_ORIGIN, nest->path[d]->owner);
    if (nest->squares.count) describe_columns(nest, &b, table);
    call_rows(&b, "next", IR_VOID, &table, 1);
    for (int i = 0; i < effects.count; i++) ir_remove(effects.items[i]);
}

typedef struct {
    const Nest *nest;
    IrBuilder b;
    Ir *table, *chunk, *row;
    IrMap copies;
} Chunks;

static const char GET_FIELD[] = "bmod_rt_rows_get";

bool is_row_field(const Ir *instruction) { return instruction->text == GET_FIELD; }

static Ir *field(Chunks *c, Ir *number) {
    return ir_call_runtime(&c->b, GET_FIELD, IR_REAL, (Ir *[]){c->table, c->chunk, c->row, number}, 4);
}

/* Makes the path's iterations those of the current row. Returns the number of the field after them. */
static int take_origins(Chunks *c) {
    int number = 1;
    for (int d = 0; d < c->nest->depth; d++) {
        const Ir *region = c->nest->path[d]->owner;
        if (region->op == OP_FOR)
            ir_map_set(c->b.module->arena, &c->copies, region->id,
                       ir_convert(&c->b, field(c, ir_int(c->b.module, number++)), IR_INT));
    }
    return number;
}

static bool is_square(const Nest *nest, const Ir *instruction) {
    for (int s = 0; s < nest->squares.count; s++)
        if (nest->squares.items[s].target == instruction) return true;
    return false;
}

static void copy_weighted_row(Chunks *c) {
    Ir *weight = field(c, ir_int(c->b.module, 0));
    for (int d = 0; d < c->nest->depth; d++) {
        IR_EACH (statement, c->nest->path[d]) {
            if (nest_is_on_path(c->nest, statement)) break;
            if (statement == c->nest->group || is_square(c->nest, statement)) continue;
            Ir *copy = ir_clone(&c->b, statement, &c->copies);
            IR_WALK (it, copy) {
                IrBuilder before = ir_before(c->b.module, it);
                if (it->op == OP_TARGET) it->args[0] = ir_mul(&before, weight, it->args[0]);
            }
        }
    }
}

static void emit_square(Chunks *c, const Square *square, Ir *ones, Ir **next_field) {
    IrBuilder *b = &c->b;
    Ir *sum = ir_cell(b, IR_REAL, ir_real(b->module, 0));
    for (const Product *product = square->form.items; product < square->form.items + square->form.count;
         product++) {
        Ir *loop = open_product(b, product, &c->copies);
        Ir *column =
            is_constant_column(product) ? ones : field(c, loop ? ir_add(b, *next_field, loop) : *next_field);
        Ir *term =
            ir_mul(b, column, product_of(b, product->others, product->n_others, product->loop, &c->copies));
        ir_accum(b, sum, NULL, product->is_negative ? ir_unary(b, OP_NEG, term) : term);
        if (loop) ir_close(b, loop);
        if (!is_constant_column(product))
            *next_field =
                ir_add(b, *next_field, loop ? ir_at_least_zero(b, loop->args[0]) : ir_int(b->module, 1));
    }
    Ir *scaled = ir_mul(b, product_of(b, square->scale.others, square->scale.n_others, NULL, &c->copies),
                        ir_load(b, sum, NULL));
    Ir *term = ir_mul(b, ir_real(b->module, square->factor), ir_mul(b, scaled, scaled));
    ir_emit(b, OP_TARGET, IR_VOID, &term, 1);
}

/* Squares with no groups make as many chunks as columns. Others are no slower than the nest as it stands. */
static bool is_brief(const Nest *nest) {
    enum { GRADIENT_PER_VALUE = 3 };
    if (nest->squares.count && !nest->is_grouped) return true;
    IrBuilder prepare = ir_at_end(nest->module, ir_entry(nest->module, ENTRY_PREPARE));
    const Ir *cycles = opt_cycles(&prepare, nest_loop(nest));
    return cycles->op == OP_CONST && GRADIENT_PER_VALUE * cycles->real < BMOD_LEAST_SPLIT_CYCLES;
}

void nest_emit_chunks(const Nest *nest, IrBuilder b, Ir *table, Ir *n_chunks) {
    IrModule *module = nest->module;
    Ir *per_chunk = nest->is_grouped ? call_rows(&b, "per_chunk", IR_INT, &table, 1) : ir_int(module, 1);
    Chunks c = {.nest = nest, .b = b, .table = table, .row = ir_int(module, 0)};
    c.chunk = ir_open_for(&c.b, n_chunks);
    if (is_brief(nest)) ir_mark(c.chunk, MARK_BRIEF);
    int first_column = take_origins(&c);
    if (nest->squares.count) copy_weighted_row(&c);
    if (nest->group) ir_recompute(&c.b, nest->group, nest_loop(nest), &c.copies);
    c.row = ir_open_for(&c.b, per_chunk);
    if (!nest->squares.count) {
        take_origins(&c);
        copy_weighted_row(&c);
        return;
    }
    Ir *ones = field(&c, ir_int(module, first_column)), *next_field = ir_int(module, first_column + 1);
    for (int s = 0; s < nest->squares.count; s++) emit_square(&c, &nest->squares.items[s], ones, &next_field);
}
