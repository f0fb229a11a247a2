/* Moves all of the density that depends on data alone to `prepare`. A loop or branch that mixes the two
 * kinds of work is split: `prepare` gets the original with the data's part, which fills tables, and the
 * density gets a mirror of it with the rest. */
#include "ir/carry.h"
#include "ir/dependence.h"
#include "ir/opt/passes.h"

typedef struct {
    IrModule *module;
    IrBlock *density;
    IrMap uses;
    IrMap varying; /* instructions and buffers that must wait for the parameters */
    IrMap mixed;   /* regions that hold such instructions */
    Ir *constant;  /* cell: the sum of the terms that depend on data alone */
} Stager;

static bool varies(const Stager *s, const Ir *value) { return ir_set_has(&s->varying, value); }

static void mark(Stager *s, Ir *value) {
    ir_set_add(s->module->arena, &s->varying, value);
    for (Ir *region = value->block->owner; region && ir_set_add(s->module->arena, &s->mixed, region);)
        region = region->block->owner;
}

/* A `while` cannot be split, since its two halves would not know how often to run. */
static bool must_wait(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    if (arrival.by_operand || arrival.by_control || it->op == OP_ARGUMENT) return true;
    if (it->op == OP_WHILE)
        IR_WALK_BLOCK (inner, it->body)
            if (ir_set_has(&dependence->values, inner)) return true;
    return it->op == OP_RUNTIME && !ir_has_mark(it, MARK_STAGED);
}

/* The density can read only what a buffer holds once `prepare` has ended. */
static bool needs_buffer_in_density(const IrDependence *dependence, Ir *it, const Ir *buffer) {
    const Stager *s = dependence->context;
    return ir_writes_to(it, buffer) || buffer->block->owner ||
           ir_last_write(&s->uses, buffer) >= ir_statement_in(s->density, it)->position;
}

static void find_varying(Stager *s) {
    IrDependence waiting = {must_wait, needs_buffer_in_density, .context = s};
    ir_follow_dependence(s->module->arena, &waiting, s->density);
    s->varying = waiting.values;
    IR_WALK_BLOCK (it, s->density)
        if (varies(s, it)) mark(s, it);
}

/* A failure in the density is explained by another function. And a quotient is quicker as a product, whose
 * reciprocal can leave a loop or the density, and which the derivative needs too. */
static void rewrite_varying(Stager *s) {
    Ir *one = ir_real(s->module, 1);
    IR_WALK_BLOCK (it, s->density) {
        if (!varies(s, it)) continue;
        if (it->op == OP_CHECK) {
            it->n_args = 1;
            it->text = NULL;
        } else if (it->op == OP_DIV && it->args[0] != one && it->args[1]->op != OP_CONST) {
            IrBuilder b = ir_before(s->module, it);
            Ir *divisor = it->args[1], *reciprocal = ir_binary(&b, OP_DIV, one, divisor);
            if (varies(s, divisor) || (it->block->owner && varies(s, it->block->owner))) mark(s, reciprocal);
            it->op = OP_MUL;
            it->args[1] = reciprocal;
        }
    }
}

static bool is_index_arithmetic(const Ir *value) {
    return value->type == IR_INT &&
           (value->op == OP_ADD || value->op == OP_SUB || value->op == OP_NEG || value->op == OP_MUL);
}

/* Merged rows lie scattered among the data, and are worth bringing together. */
static bool is_origin_of_row(const Ir *value) {
    return value->op == OP_TO_INT && ir_has_mark(value->args[0], MARK_STAGED);
}

/* Made of iterations, and of values that are fixed throughout the innermost loop. */
static bool is_affine(const Ir *value, const Ir *loop) {
    if (is_origin_of_row(value)) return false;
    if (!loop || value == loop || !ir_is_within(value, loop)) return true;
    if (!is_index_arithmetic(value)) return false;
    return is_affine(value->args[0], loop) && is_affine(value->args[value->n_args - 1], loop);
}

/* A table is read in order, so only what is as cheap as that stays. */
static bool is_as_cheap_as_table(const Carrier *carrier, const Ir *value) {
    const Ir *loop = ir_enclosing_loop(value->block);
    if (value->op != OP_LOAD) return is_index_arithmetic(value) && is_affine(value, loop);
    for (int i = 1; i < value->n_args; i++)
        if (!is_affine(value->args[i], loop)) return false;
    return carry_load_is_settled(carrier, value);
}

static void mirror_region(Stager *s, Carrier *carrier, Ir *region, IrBuilder at) {
    Ir *operand = carry_value(carrier, region->args[0]);
    Ir *mirror = ir_emit_like(&at, region, &operand, 1);
    IrBlock *sources[] = {region->body, region->otherwise}, *mirrors[] = {mirror->body, mirror->otherwise};
    for (int i = 0; i < 2 && sources[i]; i++) {
        carry_enter(carrier, sources[i], mirror, mirrors[i]);
        IR_EACH (it, sources[i]) {
            if (varies(s, it)) {
                carry_statement(carrier, it);
            } else if (ir_set_has(&s->mixed, it)) {
                mirror_region(s, carrier, it, ir_at_end(s->module, mirrors[i]));
                carrier->current = mirrors[i];
            }
        }
    }
}

/* A size that was found under a branch on data is then as well known as any other. */
static void read_cells_beforehand(const Stager *s, IrBuilder *prepare) {
    IrList loads = {0};
    IR_WALK_BLOCK (it, s->density)
        if (it->op == OP_LOAD && ir_is_cell(it->args[0]) && ir_is_prepared(s->module, it->args[0]))
            LIST_PUSH(s->module->arena, loads, it);
    for (int i = 0; i < loads.count; i++) ir_move(prepare, loads.items[i]);
}

void opt_stage(IrModule *module) {
    Stager s = {.module = module, .density = ir_entry(module, ENTRY_LOG_DENSITY)};
    s.uses = ir_buffer_uses(module->arena, s.density);
    find_varying(&s);
    rewrite_varying(&s);

    IrBuilder prepare = ir_at_end(module, ir_entry(module, ENTRY_PREPARE));
    s.constant = ir_cell(&prepare, IR_REAL, ir_real(module, 0));
    s.constant->name = "constant_terms";
    IR_EACH (statement, s.density) {
        if (varies(&s, statement)) continue;
        IrBuilder in_place = ir_after(module, statement);
        IR_WALK (it, statement)
            if (it->op == OP_TARGET && !varies(&s, it)) ir_redirect_target(module, it, s.constant);
        ir_move(&prepare, statement);
        if (!ir_set_has(&s.mixed, statement)) continue;
        Carrier carrier = {.module = module,
                           .root = statement,
                           .uses = &s.uses,
                           .recomputes = is_as_cheap_as_table,
                           .shares_elements = true};
        mirror_region(&s, &carrier, statement, in_place);
    }
    read_cells_beforehand(&s, &prepare);
    Ir *constant = ir_load(&prepare, s.constant, NULL);
    IrBuilder end = ir_at_end(module, s.density);
    ir_emit(&end, OP_TARGET, IR_VOID, &constant, 1);
}
