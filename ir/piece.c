#include "ir/piece.h"

Ir *ir_add_piece(IrModule *module, int of) {
    int number = module->functions.count;
    const IrFunction whole = module->functions.items[of];
    IrBuilder b =
        ir_at_end(module, ir_add_function(module, arena_printf(module->arena, "%s_%d", whole.name, number)));
    module->functions.items[number].whole = whole.whole;
    module->n_pieces++;
    Ir *frame = ir_argument(&b, IR_REAL, ARGUMENT_IN);
    frame->name = "frame";
    return frame;
}

Ir *ir_call_last_piece(IrBuilder *b, Ir *const *buffers, int n_buffers) {
    Ir *call = ir_emit(b, OP_PIECE, IR_VOID, buffers, n_buffers);
    call->integer = b->module->functions.count - 1;
    return call;
}

int64_t ir_take_slots(const IrModule *module, int64_t *n_slots, const Ir *value) {
    int64_t width = value->is_vector ? module->lanes : 1, first = (*n_slots + width - 1) / width * width;
    *n_slots = first + width;
    return first;
}

void ir_save(IrBuilder *b, Ir *frame, int64_t slot, Ir *value) {
    Ir *args[] = {ir_is_cell(value) ? ir_load(b, value, NULL) : value, frame};
    ir_emit(b, OP_SAVE, IR_VOID, args, frame ? 2 : 1)->integer = slot;
}

Ir *ir_restore(IrBuilder *b, Ir *frame, int64_t slot, const Ir *like) {
    bool is_array = ir_is_buffer(like) && !ir_is_cell(like);
    Ir *value = ir_emit(b, is_array ? OP_RESTORE_BUFFER : OP_RESTORE, like->type, &frame, frame != NULL);
    value->integer = slot;
    value->is_vector = like->is_vector;
    value->name = like->name;
    return ir_is_cell(like) ? ir_emit_like(b, like, &value, 1) : value;
}
