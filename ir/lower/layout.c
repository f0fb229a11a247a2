/* The order of a variable's numbers, which is CmdStan's. The parts of each tuple or complex number lie
 * together. In a draw the first index is the fastest; in the unconstrained point the order is that of
 * storage. */
#include "ir/lower/lowerer.h"

Value *place_in_draw(Lowerer *l, Type type, Ir *const *sizes, Ir *draw, Ir *start) {
    const int rank = type_rank(type);
    Ir *reversed[MAX_RANK] = {0};
    for (int d = 0; d < rank; d++) reversed[d] = sizes[rank - 1 - d];
    Value *stored = value_stored(l, (Type){.base = BASE_REAL, .array_rank = rank}, reversed,
                                 ir_view(&l->b, draw, start, reversed, rank));
    return value_transposed(l, stored, type);
}

/* One step of a column's name, such as ".3", ":2" or ".real". */
typedef struct Step {
    const struct Step *before;
    const char *format;
    Ir *value;
} Step;

/* A part of a variable, or of one of its items. */
typedef struct {
    const Variable *declared;
    Value *value;
    Ir *start;
    const Step *name;
} Piece;

typedef struct {
    void (*visit)(Lowerer *l, const Piece *piece, Ir *buffer); /* gets those of ints or reals */
    Ir *buffer;
    bool is_unconstrained;
} Walk;

/* A complex number has no members: both of its parts are plain reals. */
static const Variable *declared_part(const Variable *variable, int part) {
    static const Variable real = {.name = "", .type = {BASE_REAL}};
    return variable->members.items ? variable->members.items[part] : &real;
}

static Ir *item_count(Lowerer *l, const Variable *variable, Value *value, bool is_unconstrained) {
    Ir *count = int_constant(l, 0), *first[MAX_RANK] = {0};
    for (int d = 0; d < value->rank; d++) first[d] = count;
    const Value *item = value_part(l, value, first, value->rank);
    for (int k = 0; k < item->n_operands; k++)
        count = ir_add(&l->b, count,
                       parts_count(l, declared_part(variable, k), item->operands[k], is_unconstrained));
    return count;
}

Ir *parts_count(Lowerer *l, const Variable *variable, Value *value, bool is_unconstrained) {
    if (value->kind != VALUE_PARTS)
        return is_unconstrained ? free_count(l, variable, value->sizes) : value_count(l, value);
    Ir *n_items = value_count(l, value);
    return ir_mul(&l->b, n_items, item_count(l, variable, value, is_unconstrained));
}

static const Step *named(Lowerer *l, const Step *before, const char *format, Ir *value) {
    return arena_copy(l->arena, &(Step){before, format, value}, 1, sizeof(Step));
}

/* Sizes or indices from the slowest to the fastest, or back again. */
static void reorder(const Value *value, bool is_unconstrained, Ir *const *from, Ir **to) {
    for (int d = 0; d < value->rank; d++) to[d] = from[value->rank - 1 - d];
    if (is_unconstrained) storage_order(value->type, from, to);
}

/* Opens loops over the items, and makes the piece one of them, which takes `stride` places. Returns what
 * close_elements takes. */
static Ir *open_items(Lowerer *l, Piece *piece, bool is_unconstrained, Ir *stride) {
    const int rank = piece->value->rank;
    if (!rank) return NULL;
    Ir *sizes[MAX_RANK] = {0}, *loops[MAX_RANK] = {0}, *indices[MAX_RANK] = {0};
    reorder(piece->value, is_unconstrained, piece->value->sizes, sizes);
    ir_open_loops(&l->b, sizes, rank, loops);
    reorder(piece->value, is_unconstrained, loops, indices);
    piece->start =
        ir_add(&l->b, piece->start, ir_mul(&l->b, ir_flat_index(&l->b, sizes, loops, rank), stride));
    piece->value = value_part(l, piece->value, indices, rank);
    for (int d = 0; d < rank; d++)
        piece->name = named(l, piece->name, ".{}", ir_offset(&l->b, indices[d], 1));
    return loops[0];
}

static void walk_piece(Lowerer *l, const Walk *walk, Piece piece) {
    if (piece.value->kind != VALUE_PARTS) {
        walk->visit(l, &piece, walk->buffer);
        return;
    }
    const bool is_free = walk->is_unconstrained;
    Ir *loops = open_items(l, &piece, is_free, item_count(l, piece.declared, piece.value, is_free));
    for (int k = 0; k < piece.value->n_operands; k++) {
        const char *complex_step = k == PART_REAL ? ".real" : ".imag";
        const char *step = piece.value->type.is_complex ? complex_step : arena_printf(l->arena, ":%d", k + 1);
        const Piece part = {declared_part(piece.declared, k), piece.value->operands[k], piece.start,
                            named(l, piece.name, step, NULL)};
        walk_piece(l, walk, part);
        piece.start = ir_add(&l->b, piece.start, parts_count(l, part.declared, part.value, is_free));
    }
    close_elements(l, loops);
}

static Value *piece_in_draw(Lowerer *l, const Piece *piece, Ir *draw) {
    return place_in_draw(l, piece->value->type, piece->value->sizes, draw, piece->start);
}

static void write_piece(Lowerer *l, const Piece *piece, Ir *draw) {
    value_assign(l, piece_in_draw(l, piece, draw), piece->value);
}

void parts_write_to_draw(Lowerer *l, const Variable *variable, Value *value, Ir *draw, Ir *start) {
    walk_piece(l, &(Walk){write_piece, .buffer = draw},
               (Piece){.declared = variable, .value = value, .start = start});
}

static void read_piece(Lowerer *l, const Piece *piece, Ir *draw) {
    value_assign(l, piece->value, piece_in_draw(l, piece, draw));
}

Value *parts_read_from_draw(Lowerer *l, const Variable *variable, Ir *draw, Ir *start) {
    Value *value = allocate_declared(l, variable);
    walk_piece(l, &(Walk){read_piece, .buffer = draw},
               (Piece){.declared = variable, .value = value, .start = start});
    return value_settle(l, value);
}

static void append_name(Lowerer *l, const Step *step) {
    if (!step) return;
    append_name(l, step->before);
    message_append(l, step->format, step->value ? ir_convert(&l->b, step->value, IR_REAL) : NULL);
}

static void name_piece(Lowerer *l, const Piece *piece, Ir *unused) {
    (void)unused;
    Piece element = *piece;
    Ir *loops = open_items(l, &element, false, int_constant(l, 1));
    append_name(l, element.name);
    ir_call_runtime(&l->b, "bmod_rt_name_element", IR_VOID, NULL, 0);
    close_elements(l, loops);
}

void parts_name_columns(Lowerer *l, const Variable *variable, Value *value) {
    walk_piece(l, &(Walk){.visit = name_piece},
               (Piece){.declared = variable, .value = value, .start = int_constant(l, 0)});
}

static void check_piece(Lowerer *l, const Piece *piece, Ir *unused) {
    (void)unused;
    bind_variable(l, piece->declared, piece->value);
    check_constraints(l, piece->declared);
}

void parts_check_constraints(Lowerer *l, const Variable *variable) {
    walk_piece(l, &(Walk){.visit = check_piece},
               (Piece){.declared = variable, .value = bound_value(l, variable), .start = int_constant(l, 0)});
}

static void constrain_piece(Lowerer *l, const Piece *piece, Ir *point) {
    value_assign(l, piece->value, constrain(l, piece->declared, piece->value->sizes, point, piece->start));
}

Value *parts_constrain(Lowerer *l, const Variable *parameter, Ir *point, Ir *start) {
    Value *value = allocate_declared(l, parameter);
    Ir *count = parts_count(l, parameter, value, true);
    const Walk walk = {constrain_piece, ir_view(&l->b, point, start, &count, 1), .is_unconstrained = true};
    walk_piece(l, &walk, (Piece){.declared = parameter, .value = value, .start = int_constant(l, 0)});
    return value_settle(l, value);
}

static void unconstrain_piece(Lowerer *l, const Piece *piece, Ir *point) {
    unconstrain(l, piece->declared, piece->value, point, piece->start);
}

void parts_unconstrain(Lowerer *l, const Variable *parameter, Value *value, Ir *point, Ir *start) {
    walk_piece(l, &(Walk){unconstrain_piece, point, .is_unconstrained = true},
               (Piece){.declared = parameter, .value = value, .start = start});
}
