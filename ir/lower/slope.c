/* An ODE's function, compiled for its solver as abi/ode.h says. */
#include "abi/kernel.h"
#include "abi/ode.h"
#include "ir/access.h"
#include "ir/dependence.h"
#include "ir/lower/lowerer.h"

enum { TIME, STATE, FIRST_SHARED };

/* What is known of an argument when compiling. */
typedef struct {
    bool varies;
    Ir *sizes[MAX_RANK]; /* those that are constants; else NULL */
} Shape;

struct Slope {
    Shape *shapes; /* by parameter */
    Ir *form;      /* a cell of `prepare`, whose initial value is the BmodOdeForm once that is known */
};

bool slope_reads_time(const Function *function) {
    return ast_stmt_mentions(function->body, function->parameters.items[TIME]);
}

static Shape shape_of(const Lowerer *l, const Value *value, bool is_shared) {
    Shape shape = {.varies = is_shared && packed_varies(l, value)};
    for (int d = 0; d < value->rank; d++)
        if (value->sizes[d]->op == OP_CONST) shape.sizes[d] = value->sizes[d];
    return shape;
}

static bool are_same_shapes(const Shape *x, const Shape *y, int count) {
    for (int i = 0; i < count; i++) {
        if (x[i].varies != y[i].varies) return false;
        for (int d = 0; d < MAX_RANK; d++)
            if (x[i].sizes[d] != y[i].sizes[d]) return false;
    }
    return true;
}

int slope_number(Lowerer *l, const Function *function, Value *const *args, Ir **form) {
    const int count = function->parameters.count;
    bool has_parts = false; /* which cannot be laid out as duals */
    for (int i = 0; i < count; i++) has_parts |= type_has_parts(function->parameters.items[i]->type);
    if (!l->options.compiles_slopes || has_parts) {
        *form = int_constant(l, BMOD_ODE_PLAIN);
        return auxiliary_number(l, function);
    }
    Shape *shapes = ARENA_ARRAY(l->arena, Shape, count);
    for (int i = 0; i < count; i++) shapes[i] = shape_of(l, args[i], i >= FIRST_SHARED);
    int k = 0;
    for (; k < l->auxiliaries.count; k++) {
        const Auxiliary *known = &l->auxiliaries.items[k];
        if (known->function == function && known->slope &&
            are_same_shapes(known->slope->shapes, shapes, count))
            break;
    }
    if (k == l->auxiliaries.count) {
        IrBuilder start = ir_at_start(l->module, ir_entry(l->module, ENTRY_PREPARE));
        const Slope slope = {shapes, ir_cell(&start, IR_INT, int_constant(l, BMOD_ODE_PLAIN))};
        LIST_PUSH(l->arena, l->auxiliaries,
                  ((Auxiliary){function, 2 * k, arena_copy(l->arena, &slope, 1, sizeof slope)}));
    }
    *form = ir_load(&l->b, l->auxiliaries.items[k].slope->form, NULL);
    return l->auxiliaries.items[k].number;
}

/* Only single elements are read through it, so its size does not matter. */
static Ir *flat_view(Lowerer *l, int argument) {
    Ir *start = int_constant(l, 0), *unknown_size = int_constant(l, 0);
    return ir_view(&l->b, ir_argument(&l->b, IR_REAL, argument), start, &unknown_size, 1);
}

static Ir *view_of_duals(Lowerer *l, Ir *argument, Ir *start, Ir *count) {
    Ir *view = ir_view(&l->b, argument, start, (Ir *[]){count, int_constant(l, BMOD_DUAL_WIDTH)}, 2);
    ir_mark(view, MARK_DUALS);
    return view;
}

static Ir *value_of_dual(Lowerer *l, const Value *value, Ir *const *indices) {
    Ir *sizes[MAX_RANK] = {0}, *stored[MAX_RANK] = {0};
    storage_order(value->type, value->sizes, sizes);
    storage_order(value->type, indices, stored);
    Ir *position = ir_flat_index(&l->b, sizes, stored, value->rank);
    return ir_load(&l->b, value->ir, (Ir *[]){position, int_constant(l, 0)});
}

/* A value with the shape of `like`, whose elements are duals from `start` on. */
static Value *in_duals(Lowerer *l, const Value *like, Ir *argument, Ir *start) {
    Value *value = value_computed(l, like->type, like->sizes, value_of_dual, NULL, 0);
    value->ir = view_of_duals(l, argument, start, value_count(l, like));
    value->is_read_in_place = true;
    return value;
}

/* Begins a function, and returns its packed arguments. `*end` is set to where those end. */
static Value **begin_function(Lowerer *l, const Auxiliary *auxiliary, IrBlock *body, Ir **end) {
    const Function *function = auxiliary->function;
    l->b = ir_at_end(l->module, body);
    l->target = l->added_to_target = NULL;
    lower_set_statement(l, function->span);
    Ir *packed = flat_view(l, ARGUMENT_OUT2);
    *end = int_constant(l, BMOD_PACKED_SIZES + 1); /* past the target so far */
    Value **args = ARENA_ARRAY(l->arena, Value *, function->parameters.count);
    for (int i = 0; i < function->parameters.count; i++)
        args[i] = unpack_with_sizes(l, function->parameters.items[i]->type, auxiliary->slope->shapes[i].sizes,
                                    packed, end);
    return args;
}

static Value *call_for_slope(Lowerer *l, const Function *function, Value *const *args) {
    Value *slope = inline_body(l, function, args);
    Ir *sizes[] = {slope->sizes[0], args[STATE]->sizes[0]};
    check_that(l, ir_binary(&l->b, OP_EQ, sizes[0], sizes[1]), BMOD_FAULT,
               "the function returns {} values, but the solver has {} unknowns", sizes, COUNT_OF(sizes));
    return slope;
}

/* Returns the view of the state. */
static Ir *lower_one_slope(Lowerer *l, const Auxiliary *auxiliary, IrBlock *body) {
    Ir *at = NULL, *zero = int_constant(l, 0), *width = int_constant(l, BMOD_DUAL_WIDTH);
    Value **args = begin_function(l, auxiliary, body, &at);
    args[STATE] = in_duals(l, args[STATE], ir_argument(&l->b, IR_REAL, ARGUMENT_IN), zero);
    at = ir_mul(&l->b, ir_binary(&l->b, OP_QUOT, ir_offset(&l->b, at, BMOD_DUAL_WIDTH - 1), width), width);
    for (int i = FIRST_SHARED; i < auxiliary->function->parameters.count; i++) {
        if (!auxiliary->slope->shapes[i].varies) continue;
        args[i] = in_duals(l, args[i], ir_argument(&l->b, IR_REAL, ARGUMENT_OUT2), at);
        at = ir_add(&l->b, at, ir_mul(&l->b, value_count(l, args[i]), width));
    }
    Value *slope = call_for_slope(l, auxiliary->function, args);
    Ir *count = args[STATE]->sizes[0];
    Ir *out = view_of_duals(l, ir_argument(&l->b, IR_REAL, ARGUMENT_OUT), zero, count);
    Ir *element = ir_open_for(&l->b, count);
    ir_store(&l->b, out, (Ir *[]){element, zero}, value_element(l, slope, &element));
    return args[STATE]->ir;
}

static void lower_scan(Lowerer *l, const Auxiliary *auxiliary, IrBlock *body) {
    Ir *end = NULL, *zero = int_constant(l, 0);
    Value **args = begin_function(l, auxiliary, body, &end);
    Ir *in = flat_view(l, ARGUMENT_IN);
    Ir *sizes[] = {args[STATE]->sizes[0], ir_convert(&l->b, ir_load(&l->b, in, &zero), IR_INT)};
    Ir *out = ir_view(&l->b, ir_argument(&l->b, IR_REAL, ARGUMENT_OUT), zero, sizes, COUNT_OF(sizes));
    Ir *times = ir_view(&l->b, in->args[0], int_constant(l, 1), &sizes[1], 1);
    Ir *moment = ir_open_for(&l->b, sizes[1]);
    args[TIME] = value_scalar(l, ir_load(&l->b, times, &moment));
    Value *slope = call_for_slope(l, auxiliary->function, args);
    Ir *element = ir_open_for(&l->b, sizes[0]);
    ir_store(&l->b, out, (Ir *[]){element, moment}, value_element(l, slope, &element));
    IR_WALK_BLOCK (it, body) {
        if (it->op != OP_CHECK) continue;
        it->n_args = 1;
        it->text = NULL;
    }
}

/* Prints apart, that is. */
static bool calls_out(const IrBlock *body) {
    IR_WALK_BLOCK (it, body)
        if (ir_class(it) == CLASS_EFFECT && it->op != OP_CHECK && it->op != OP_RUNTIME) return true;
    return false;
}

static bool follows_from_state(const IrDependence *dependence, Ir *it, IrArrival arrival) {
    (void)dependence;
    (void)it;
    return arrival.by_operand;
}

/* Indices and conditions can come to depend on the state only through some operation that is refused here. */
static bool is_linear_in(Arena *arena, IrBlock *body, Ir *state) {
    IrDependence dependence = {.depends = follows_from_state};
    const IrMap *moving = &dependence.values;
    ir_set_add(arena, &dependence.values, state);
    ir_follow_dependence(arena, &dependence, body);
    IR_WALK_BLOCK (it, body) {
        if (!ir_set_has(moving, it) || ir_is_buffer(it) || ir_is_access(it)) continue;
        const bool is_sum = it->op == OP_ADD || it->op == OP_SUB || it->op == OP_NEG;
        const bool is_multiple = (it->op == OP_MUL && !ir_set_has(moving, it->args[0])) ||
                                 ((it->op == OP_MUL || it->op == OP_DIV) && !ir_set_has(moving, it->args[1]));
        if (!is_sum && !is_multiple && it->op != OP_SELECT && it->op != OP_GROW) return false;
    }
    return true;
}

bool lower_slope(Lowerer *l, const Auxiliary *auxiliary) {
    const int number = auxiliary->number / 2;
    IrBlock *body = ir_add_function(l->module, arena_printf(l->arena, "slope_%d", number));
    l->entry = ENTRY_COUNT;
    Ir *state = lower_one_slope(l, auxiliary, body);
    if (calls_out(body)) {
        l->module->functions.count--;
        return false;
    }
    l->module->functions.items[l->module->functions.count - 1].has_duals = true;
    const bool reads_time = slope_reads_time(auxiliary->function);
    const bool is_linear = l->options.finds_linear && !reads_time && is_linear_in(l->arena, body, state);
    auxiliary->slope->form->args[0] = int_constant(l, is_linear ? BMOD_ODE_LINEAR : BMOD_ODE_DUAL);
    IrBlock *scan = ir_add_function(l->module, arena_printf(l->arena, "slope_%d_scan", number));
    l->entry = ENTRY_EXPLAIN; /* which prints nothing */
    if (reads_time) lower_scan(l, auxiliary, scan);
    return true;
}
