/* Replaces primitives by their definitions in the library. */
#include "ir/opt/passes.h"

Ir *expand_primitive(IrModule *module, Ir *call, const char *suffix) {
    IrBuilder b = ir_before(module, call);
    Ir *previous = call->prev;
    IrBlock *block = call->block;
    ir_resolve_args(call);
    const char *name = arena_printf(module->arena, "%s%s", call->text, suffix);
    ir_replace(call, module->library.expand(module->library.self, &b, name, call->args, call->n_args));
    return previous ? previous->next : block->first;
}

static void expand_in(IrModule *module, IrBlock *block, bool keeps_vectorisable) {
    for (Ir *it = block ? block->first : NULL; it;) {
        ir_resolve_args(it);
        if (it->op == OP_PRIMITIVE && !(keeps_vectorisable && ir_has_mark(it, MARK_HAS_LANES))) {
            it = expand_primitive(module, it, "");
            continue;
        }
        expand_in(module, it->body, keeps_vectorisable);
        expand_in(module, it->otherwise, keeps_vectorisable);
        it = it->next;
    }
}

void opt_expand_scalar_primitives(IrModule *module, IrBlock *function) { expand_in(module, function, true); }
void opt_expand_primitives(IrModule *module, IrBlock *function) { expand_in(module, function, false); }
