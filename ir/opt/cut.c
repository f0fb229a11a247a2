/* Cuts each long function into pieces, since the time that a back end takes over a function grows faster
 * than its length. All that stays of the function is the calls of its pieces, and the long loops and branches
 * around them. A piece works on its own copies of cells, which can so stay in registers. */
#include "ir/opt/passes.h"
#include "ir/piece.h"

enum { MAX_UNCUT_INSTRUCTIONS = 3000, PIECE_INSTRUCTIONS = 300, FINE_PIECE_INSTRUCTIONS = 12 };

typedef struct {
    IrModule *module;
    int function;
    Ir *frame;
    int64_t n_slots;
    IrList regions;      /* that stay */
    IrList piece_frames; /* in program order */
    IrMap frames;        /* by the body of the function or of a piece */
    IrMap slots;         /* by value: a constant */
} Cutter;

static int length_of(const Ir *statement) { return statement->end - statement->position + 1; }

static void move_into_pieces(Cutter *c, IrBlock *block) {
    if (!block) return;
    Arena *arena = c->module->arena;
    IrBuilder piece = {0};
    int room = 0, most = c->module->is_fine_grained ? FINE_PIECE_INSTRUCTIONS : PIECE_INSTRUCTIONS;
    IR_EACH (it, block) {
        if (length_of(it) > (c->module->is_fine_grained ? most : MAX_UNCUT_INSTRUCTIONS)) {
            LIST_PUSH(arena, c->regions, it);
            move_into_pieces(c, it->body);
            move_into_pieces(c, it->otherwise);
            room = 0;
            continue;
        }
        if (room <= 0) {
            Ir *frame = ir_add_piece(c->module, c->function);
            IrBuilder here = ir_before(c->module, it);
            ir_call_last_piece(&here, &c->frame, 1);
            LIST_PUSH(arena, c->piece_frames, frame);
            ir_map_set(arena, &c->frames, frame->block->id, frame);
            piece = ir_at_end(c->module, frame->block);
            room = most;
        }
        room -= length_of(it);
        ir_move(&piece, it);
    }
}

/* The frame as the function that defines a value knows it; NULL for a constant. */
static Ir *frame_around(const Cutter *c, const Ir *value) {
    const IrBlock *block = value->block;
    while (block && block->owner) block = block->owner->block;
    return block ? ir_map_get(&c->frames, block->id) : NULL;
}

/* Has the value saved where it is made. */
static int64_t slot_of(Cutter *c, Ir *value) {
    Ir *slot = ir_map_get(&c->slots, value->id);
    if (slot) return slot->integer;
    slot = ir_int(c->module, ir_take_slots(c->module, &c->n_slots, value));
    ir_map_set(c->module->arena, &c->slots, value->id, slot);
    IrBuilder b = ir_is_cell(value) ? ir_at_end(c->module, value->block) : ir_after(c->module, value);
    if (value->body) b = ir_at_start(c->module, value->body);
    ir_save(&b, frame_around(c, value), slot->integer, value);
    return slot->integer;
}

/* The stack of a piece is gone when that returns. */
static void move_to_workspace(IrModule *module, Ir *local) {
    IrBuilder b = ir_before(module, local);
    Ir *size = ir_int(module, local->integer);
    local->op = OP_WORKSPACE;
    local->integer = module->n_buffers++;
    ir_emit(&b, OP_RESERVE, IR_VOID, &size, 1)->integer = local->integer;
}

static bool is_as_cheap_as_slot(const Ir *value) {
    return value->op == OP_SPLAT || value->op == OP_IOTA || value->op == OP_VIEW ||
           value->op == OP_WORKSPACE || value->op == OP_RESTORE || value->op == OP_RESTORE_BUFFER;
}

static Ir *import(Cutter *c, IrBuilder *b, Ir *frame, IrMap *copies, Ir *value) {
    if (value->op == OP_CONST || frame_around(c, value) == frame) return value;
    Ir *copy = ir_map_get(copies, value->id);
    if (copy) return copy;
    if (value->op == OP_LOCAL) move_to_workspace(c->module, value);
    if (is_as_cheap_as_slot(value)) {
        Ir *args[3] = {0};
        for (int i = 0; i < value->n_args; i++) args[i] = import(c, b, frame, copies, value->args[i]);
        copy = ir_emit_like(b, value, args, value->n_args);
    } else {
        copy = ir_restore(b, frame, slot_of(c, value), value);
    }
    ir_map_set(c->module->arena, copies, value->id, copy);
    return copy;
}

static void connect_region(Cutter *c, Ir *region) {
    IrBuilder b = ir_before(c->module, region);
    Ir *operand = region->args[0];
    region->args[0] = import(c, &b, c->frame, &(IrMap){0}, operand);
    if (region->op != OP_WHILE) return;
    b = ir_at_end(c->module, region->body);
    ir_store(&b, region->args[0], NULL,
             ir_load(&b, ir_restore(&b, c->frame, slot_of(c, operand), operand), NULL));
}

static void connect_piece(Cutter *c, Ir *frame) {
    IrMap copies = {0}, is_written = {0};
    IrList written = {0};
    IR_WALK_BLOCK (it, frame->block) {
        for (int i = 0; i < it->n_args; i++) {
            Ir *value = it->args[i];
            IrBuilder b = ir_before(c->module, ir_statement_in(frame->block, it));
            it->args[i] = import(c, &b, frame, &copies, value);
            if (it->args[i] != value && ir_is_cell(value) && ir_writes(it) &&
                ir_set_add(c->module->arena, &is_written, value))
                LIST_PUSH(c->module->arena, written, value);
        }
    }
    IrBuilder end = ir_at_end(c->module, frame->block);
    for (int i = 0; i < written.count; i++)
        ir_save(&end, frame, slot_of(c, written.items[i]), ir_map_get(&copies, written.items[i]->id));
}

static void cut(IrModule *module, int function) {
    IrBlock *body = module->functions.items[function].body;
    IrBuilder b = ir_at_start(module, body);
    Cutter c = {.module = module, .function = function, .frame = ir_emit(&b, OP_WORKSPACE, IR_REAL, NULL, 0)};
    c.frame->integer = module->n_buffers++;
    c.frame->name = "frame";
    ir_remove(c.frame);
    ir_map_set(module->arena, &c.frames, body->id, c.frame);
    IrList arguments = {0};
    IR_WALK_BLOCK (it, body)
        if (it->op == OP_ARGUMENT) LIST_PUSH(module->arena, arguments, it);
    for (int i = 0; i < arguments.count; i++) ir_remove(arguments.items[i]);
    move_into_pieces(&c, body);
    b = ir_at_start(module, body);
    ir_insert(&b, c.frame);
    for (int i = 0; i < arguments.count; i++) ir_insert(&b, arguments.items[i]);
    for (int i = 0; i < c.regions.count; i++) connect_region(&c, c.regions.items[i]);
    /* Last to first, so that what is copied from an earlier piece still has its own operands. */
    for (int i = c.piece_frames.count - 1; i >= 0; i--) connect_piece(&c, c.piece_frames.items[i]);
    b = ir_at_start(module, body);
    ir_emit(&b, OP_RESERVE, IR_VOID, (Ir *[]){ir_int(module, c.n_slots)}, 1)->integer = c.frame->integer;
}

void opt_cut(IrModule *module) {
    for (int i = 0, count = module->functions.count; i < count; i++)
        if (ir_number(module->functions.items[i].body) > MAX_UNCUT_INSTRUCTIONS || module->is_fine_grained)
            cut(module, i);
}
