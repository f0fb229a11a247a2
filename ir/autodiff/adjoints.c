#include "ir/autodiff/adjoints.h"

const char *ad_adjoint_name(const Reverser *r, const Ir *primal) {
    return primal->name ? arena_printf(r->module->arena, "%s_adj", primal->name) : NULL;
}

static Adjoint add_adjoints(Reverser *r, Adjoint x, Adjoint y) {
    if (!x.value) return y;
    return (Adjoint){ir_add(&r->b, x.value, y.value), x.usage < y.usage ? x.usage : y.usage};
}

void ad_contribute(Reverser *r, Ir *value, Adjoint contribution) {
    if (!ad_is_active(r, value) || ir_is_real(contribution.value, 0)) return;
    Arena *arena = r->module->arena;
    IrBlock *home = carry_mirror(&r->carrier, value->block);
    if (!home) home = value->block;
    if (home == r->b.block) {
        const Adjoint *earlier = ir_map_get(&r->sums, value->id);
        if (earlier) contribution = add_adjoints(r, *earlier, contribution);
        ir_map_set(arena, &r->sums, value->id, arena_copy(arena, &contribution, 1, sizeof contribution));
        return;
    }
    Ir *cell = ir_map_get(&r->shadows, value->id);
    if (!cell) {
        IrBuilder start = ir_at_start(r->module, home);
        cell = ir_cell(&start, IR_REAL, ir_real(r->module, 0));
        cell->name = ad_adjoint_name(r, value);
        ir_map_set(arena, &r->shadows, value->id, cell);
    }
    ir_accum(&r->b, cell, NULL, contribution.value);
}

Adjoint ad_total(Reverser *r, const Ir *value) {
    const Adjoint *sum = ir_map_get(&r->sums, value->id);
    Adjoint total = sum ? *sum : (Adjoint){0};
    Ir *cell = ir_map_get(&r->shadows, value->id);
    return cell ? add_adjoints(r, total, (Adjoint){ir_load(&r->b, cell, NULL), MAYBE_UNTAKEN}) : total;
}

static void contribute_product(Reverser *r, Ir *operand, Adjoint adjoint, Ir *partial, Usage guarded_from) {
    if (ir_is_real(partial, 0)) return;
    Ir *zero = ir_real(r->module, 0), *product = ir_mul(&r->b, adjoint.value, partial);
    if (adjoint.usage >= guarded_from && partial->op != OP_CONST)
        product = ir_select(&r->b, ir_binary(&r->b, OP_EQ, adjoint.value, zero), zero, product);
    ad_contribute(r, operand, (Adjoint){product, adjoint.usage});
}

/* The partial of a composite function shares most of its work with the value, so in a loop it is made beside
 * that, and carried in place of the operands. */
static Ir *partial_of(Reverser *r, Ir *operation, int operand) {
    const bool is_made_beside = operation->op == OP_PRIMITIVE && !ir_has_mark(operation, MARK_HAS_LANES) &&
                                operation != r->carrier.root;
    IrBuilder forward = ir_after(r->module, operation);
    Ir *partial = is_made_beside ? ad_partial(&forward, NULL, operation, operand)
                                 : ad_partial(&r->b, &r->carrier, operation, operand);
    if (partial) return is_made_beside ? ad_carried(r, partial) : partial;
    r->undifferentiable = operation->text;
    return ir_real(r->module, 0);
}

void ad_propagate(Reverser *r, Ir *operation, Adjoint adjoint) {
    Ir *const *args = operation->args;
    if (operation->op == OP_SELECT) {
        Ir *condition = ad_carried(r, args[0]), *zero = ir_real(r->module, 0);
        ad_contribute(r, args[1], (Adjoint){ir_select(&r->b, condition, adjoint.value, zero), MAYBE_UNTAKEN});
        ad_contribute(r, args[2], (Adjoint){ir_select(&r->b, condition, zero, adjoint.value), MAYBE_UNTAKEN});
        return;
    }
    if (operation->op == OP_MUL && args[0] == args[1]) {
        adjoint.value = ir_mul(&r->b, ir_real(r->module, 2), adjoint.value);
        contribute_product(r, args[0], adjoint, ad_carried(r, args[0]), MAYBE_UNTAKEN);
        return;
    }
    Usage guarded_from = operation->op == OP_MUL || operation->op == OP_ABS ? MAYBE_UNTAKEN : MAYBE_UNREAD;
    for (int i = 0; i < operation->n_args; i++)
        if (ad_is_active(r, args[i]))
            contribute_product(r, args[i], adjoint, partial_of(r, operation, i), guarded_from);
}
