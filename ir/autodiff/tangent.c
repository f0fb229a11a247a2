/* Forward mode: each active value gets its tangent beside it, and each active buffer a shadow that holds
 * those of its elements.
 *
 * The tangent of a dual fills one vector register, or several parts where registers are narrower. Its first
 * lane, where the value lies in memory, is computed with the rest and never used. */
#include "ir/autodiff/autodiff.h"

#include "abi/model.h"
#include "abi/ode.h"
#include "ir/autodiff/partials.h"

#include <math.h>
#include <string.h>

typedef struct {
    IrModule *module;
    IrMap active;
    int lanes, n_parts;
    bool is_of_gradient;
    IrMap parts[BMOD_DUAL_WIDTH]; /* by value: that part of its tangent. By buffer: that of its shadow */
    IrBuilder b;
    const char *undifferentiable;
} Tangents;

static bool is_active(const Tangents *t, const Ir *value) { return ir_set_has(&t->active, value); }

static Ir *spread(Tangents *t, Ir *scalar) {
    return t->lanes > 1 ? ir_unary(&t->b, OP_SPLAT, scalar) : scalar;
}

/* NULL stands for zero. */
static Ir *tangent_of(const Tangents *t, const Ir *value, int part) {
    return ir_map_get(&t->parts[part], value->id);
}

static Ir *tangent_or_zero(Tangents *t, const Ir *value, int part) {
    Ir *tangent = tangent_of(t, value, part);
    return tangent ? tangent : spread(t, ir_real(t->module, 0));
}

static void set_tangent(Tangents *t, const Ir *value, int part, Ir *tangent) {
    ir_map_set(t->module->arena, &t->parts[part], value->id, tangent);
}

/* An element that is not set, or still holds the NaN of its declaration, needs no tangent. */
static Ir *new_array_shadow(Tangents *t, const Ir *array) {
    const Ir *initial = array->args[0];
    const bool is_unset = initial->type == IR_VOID || (initial->op == OP_CONST && isnan(initial->real));
    Ir *sizes[IR_MAX_RANK] = {0};
    int rank = ir_rank(array);
    for (int d = 0; d < rank; d++) sizes[d] = ir_sizes(array)[d];
    if (t->lanes > 1) sizes[rank++] = ir_int(t->module, t->lanes);
    return ir_alloc(&t->b, IR_REAL, is_unset ? NULL : ir_real(t->module, 0), sizes, rank);
}

static Ir *new_shadow(Tangents *t, Ir *buffer, int part) {
    if (ir_has_mark(buffer, MARK_DUALS)) return buffer;
    Ir *shadow = NULL;
    if (buffer->op == OP_VIEW) {
        const int argument = buffer->args[0]->integer == ARGUMENT_IN ? ARGUMENT_OUT2 : ARGUMENT_OUT;
        shadow = ir_view(&t->b, ir_argument(&t->b, IR_REAL, argument), buffer->args[1], ir_sizes(buffer),
                         ir_rank(buffer));
    } else if (buffer->op == OP_GROWING) {
        shadow = ir_emit_like(&t->b, buffer, NULL, 0);
    } else if (ir_is_cell(buffer)) {
        shadow = ir_cell(&t->b, IR_REAL, tangent_or_zero(t, buffer->args[0], part));
        shadow->is_vector = t->lanes > 1;
    } else {
        shadow = new_array_shadow(t, buffer);
    }
    shadow->name = buffer->name ? arena_printf(t->module->arena, "%s_dot", buffer->name) : NULL;
    return shadow;
}

/* Fills `indices` and returns the shadow. */
static Ir *shadow_element(Tangents *t, const Ir *access, int part, Ir **indices) {
    const Ir *buffer = access->args[0];
    const int rank = ir_index_count(access);
    for (int d = 0; d < rank; d++) indices[d] = access->args[d + 1];
    indices[rank] = ir_int(t->module, 0);
    if (ir_has_mark(buffer, MARK_DUALS)) indices[rank - 1] = ir_int(t->module, (int64_t)part * t->lanes);
    if (buffer->op == OP_GROWING) indices[0] = ir_mul(&t->b, indices[0], ir_int(t->module, t->lanes));
    return tangent_of(t, buffer, part);
}

static Ir *load_tangent(Tangents *t, const Ir *load, int part) {
    Ir *indices[IR_MAX_RANK + 1] = {0}, *shadow = shadow_element(t, load, part, indices);
    Ir *tangent = ir_load(&t->b, shadow, indices);
    tangent->is_vector = t->lanes > 1;
    return tangent;
}

/* A dual is stored whole, since a processor cannot quickly load what two recent stores have written. */
static void write_tangent(Tangents *t, Ir *write, int part) {
    Ir *indices[IR_MAX_RANK + 1] = {0}, *shadow = shadow_element(t, write, part, indices);
    Ir *value = ir_stored_value(write), *tangent = tangent_or_zero(t, value, part);
    if (ir_has_mark(shadow, MARK_DUALS) && part == 0) {
        tangent =
            t->lanes > 1 ? ir_op(&t->b, OP_INSERT, (Ir *[]){tangent, ir_int(t->module, 0), value}) : value;
        ir_remove(write);
    }
    ir_write(&t->b, write->op, shadow, indices, tangent);
}

/* A zero stands for "does not depend on", so it stays zero even times the infinite slope at a pole. */
static Ir *guarded_product(Tangents *t, Ir *partial, Ir *tangent) {
    IrBuilder *b = &t->b;
    Ir *zero = spread(t, ir_real(t->module, 0)), *product = ir_mul(b, partial, tangent);
    Ir *has_zero =
        ir_binary(b, OP_OR, ir_binary(b, OP_EQ, partial, zero), ir_binary(b, OP_EQ, tangent, zero));
    return ir_select(b, ir_binary(b, OP_AND, has_zero, ir_binary(b, OP_NE, product, product)), zero, product);
}

static bool may_have_pole(const Tangents *t, const Ir *operation) {
    return operation->op == OP_PRIMITIVE || (operation->op == OP_DIV && is_active(t, operation->args[1]));
}

static void add_term(Tangents *t, Ir *operation, int operand) {
    Ir *partial = ad_partial(&t->b, NULL, operation, operand);
    if (!partial) t->undifferentiable = operation->text;
    if (!partial || ir_is_real(partial, 0)) return;
    const bool is_unit = partial->op == OP_CONST && fabs(partial->real) == 1;
    for (int part = 0; part < t->n_parts; part++) {
        Ir *term = tangent_of(t, operation->args[operand], part);
        if (!is_unit)
            term = may_have_pole(t, operation) ? guarded_product(t, spread(t, partial), term)
                                               : ir_mul(&t->b, spread(t, partial), term);
        const IrOp sign = ir_is_real(partial, -1) ? OP_SUB : OP_ADD;
        set_tangent(t, operation, part, ir_combine(&t->b, sign, tangent_of(t, operation, part), term));
    }
}

bool ad_is_linear_kernel(const Ir *kernel) {
    static const char name[] = "bmod_rt_data_product"; /* and its adjoint */
    return strncmp(kernel->text, name, strlen(name)) == 0;
}

static void repeat_on_tangents(Tangents *t, const Ir *kernel) {
    enum { WEIGHTS = 2, ADJOINT_OF_SUMS = 4 };
    if (!is_active(t, kernel->args[ir_has_mark(kernel, MARK_ADJOINT) ? ADJOINT_OF_SUMS : WEIGHTS])) return;
    Ir **operands = ARENA_ARRAY(t->module->arena, Ir *, kernel->n_args);
    for (int i = 0; i < kernel->n_args; i++) operands[i] = ir_copy_of(&t->parts[0], kernel->args[i]);
    ir_emit_like(&t->b, kernel, operands, kernel->n_args);
}

static void differentiate_part(Tangents *t, Ir *it, int part) {
    switch (it->op) {
    case OP_LOAD: set_tangent(t, it, part, load_tangent(t, it, part)); break;
    case OP_STORE:
    case OP_ACCUM: write_tangent(t, it, part); break;
    case OP_KERNEL: repeat_on_tangents(t, it); break;
    case OP_GROW:
        ir_grow(&t->b, tangent_of(t, it->args[0], part),
                ir_mul(&t->b, it->args[1], ir_int(t->module, t->lanes)));
        break;
    case OP_SELECT: {
        Ir *condition = spread(t, it->args[0]), *if_true = tangent_or_zero(t, it->args[1], part);
        set_tangent(t, it, part, ir_select(&t->b, condition, if_true, tangent_or_zero(t, it->args[2], part)));
        break;
    }
    default: set_tangent(t, it, part, new_shadow(t, it, part));
    }
}

/* The tangent needs the reciprocal anyway, and that need not wait for the dividend. */
static void divide_by_product(Tangents *t, Ir *quotient) {
    IrBuilder before = ir_before(t->module, quotient);
    quotient->op = OP_MUL;
    quotient->args[1] = ir_binary(&before, OP_DIV, ir_real(t->module, 1), quotient->args[1]);
}

void ad_refuse_unless(IrBuilder *b, Ir *condition) {
    ir_emit(b, OP_CHECK, IR_VOID, &condition, 1)->integer = BMOD_REJECT;
}

/* A gradient has special cases, such as a zero adjoint, whose formulas hold at one point alone and so have
 * the wrong tangents. They show as ties in comparisons, from which the direction leads away. */
static void refuse_tie(Tangents *t, Ir *it) {
    const bool compares = it->op == OP_LT || it->op == OP_LE || it->op == OP_EQ || it->op == OP_NE;
    if (!(compares || it->op == OP_ABS) || !ir_set_has_operand(&t->active, it)) return;
    t->b = ir_before(t->module, it);
    Ir *left = it->args[0], *right = compares ? it->args[1] : ir_real(t->module, 0);
    Ir *keep_together = ir_binary(&t->b, OP_EQ, tangent_or_zero(t, left, 0), tangent_or_zero(t, right, 0));
    ad_refuse_unless(&t->b, ir_binary(&t->b, OP_OR, ir_binary(&t->b, OP_NE, left, right), keep_together));
}

static void differentiate_block(Tangents *t, IrBlock *block) {
    if (!block) return;
    IR_EACH (it, block) {
        differentiate_block(t, it->body);
        differentiate_block(t, it->otherwise);
        if (t->is_of_gradient) refuse_tie(t, it);
        if (!is_active(t, it) || it->op == OP_ARGUMENT) continue;
        if (it->op == OP_DIV && !is_active(t, it->args[1])) divide_by_product(t, it);
        t->b = ir_after(t->module, it);
        if (ir_class(it) == CLASS_PURE && it->op != OP_SELECT) {
            for (int i = 0; i < it->n_args; i++)
                if (tangent_of(t, it->args[i], 0)) add_term(t, it, i);
        } else {
            for (int part = 0; part < t->n_parts; part++) differentiate_part(t, it, part);
        }
    }
}

const char *ad_tangent_of_duals(IrModule *module, IrBlock *function) {
    Tangents t = {.module = module,
                  .active = ad_find_active(module, function),
                  .lanes = module->lanes,
                  .n_parts = BMOD_DUAL_WIDTH / module->lanes};
    differentiate_block(&t, function);
    return t.undifferentiable;
}

const char *ad_tangent_of_gradient(IrModule *module, IrBlock *function) {
    Tangents t = {module, ad_find_active(module, function), .lanes = 1, .n_parts = 1, .is_of_gradient = true};
    differentiate_block(&t, function);
    return t.undifferentiable;
}

const char *ad_tangent_of_seeds(IrModule *module, IrBlock *function, IrMap active, IrMap *tangents) {
    Tangents t = {module, active, .lanes = 1, .n_parts = 1, .parts = {*tangents}};
    differentiate_block(&t, function);
    *tangents = t.parts[0];
    return t.undifferentiable;
}
