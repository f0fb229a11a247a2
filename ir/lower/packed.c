/* Calls that are not inlined: kernels written in C, and the auxiliary functions that recursion and solvers
 * need. Arguments and results travel as one array of reals, laid out as runtime/kernel.h says. */
#include "abi/kernel.h"
#include "ir/lower/lowerer.h"

static Ir *packed_size(Lowerer *l, Value *const *values, int count) {
    Ir *size = int_constant(l, 0);
    for (int i = 0; i < count; i++)
        size = ir_add(&l->b, ir_offset(&l->b, size, BMOD_PACKED_SIZES + values[i]->rank),
                      value_count(l, values[i]));
    return size;
}

/* `explain` says so too, since a solver's steps, and so its failures, depend on what it differentiates. */
bool packed_varies(const Lowerer *l, const Value *value) {
    bool has_derivatives =
        l->entry == ENTRY_LOG_DENSITY || l->entry == ENTRY_EXPLAIN || l->entry == ENTRY_COUNT;
    return has_derivatives && !value->is_data && value->type.base != BASE_INT;
}

static void pack(Lowerer *l, Value *const *values, int count, Ir *buffer) {
    Ir *at = int_constant(l, 0);
    for (int i = 0; i < count; i++) {
        const int head[] = {
            [BMOD_PACKED_RANK] = values[i]->rank, [BMOD_PACKED_VARIES] = packed_varies(l, values[i])};
        for (int k = 0; k < BMOD_PACKED_SIZES + values[i]->rank; k++) {
            Ir *header =
                k < BMOD_PACKED_SIZES ? int_constant(l, head[k]) : values[i]->sizes[k - BMOD_PACKED_SIZES];
            ir_store(&l->b, buffer, &at, ir_convert(&l->b, header, IR_REAL));
            at = ir_offset(&l->b, at, 1);
        }
        value_pack(l, values[i], buffer, at);
        at = ir_add(&l->b, at, value_count(l, values[i]));
    }
}

static Value **boxed_parts(Lowerer *l, Value *const *values, int count);

/* A new buffer of the values, each with its header. */
static Ir *packed(Lowerer *l, Value *const *values, int count, Ir **size) {
    values = boxed_parts(l, values, count);
    *size = packed_size(l, values, count);
    Ir *buffer = ir_alloc(&l->b, IR_REAL, NULL, size, 1);
    pack(l, values, count, buffer);
    return buffer;
}

/* The same values, but with a vector in place of each that has parts. */
static Value **boxed_parts(Lowerer *l, Value *const *values, int count) {
    Value **boxed = arena_copy(l->arena, values, (size_t)count, sizeof(Value *));
    for (int i = 0; i < count; i++) {
        if (values[i]->kind != VALUE_PARTS) continue;
        Ir *size = NULL, *buffer = packed(l, values[i]->operands, values[i]->n_operands, &size);
        boxed[i] = value_stored(l, (Type){.base = BASE_VECTOR}, &size, buffer);
        boxed[i]->is_data = values[i]->is_data;
    }
    return boxed;
}

/* An auxiliary function's input is a view of its argument, and its containers are read in place. */
static Value *elements_at(Lowerer *l, Type type, Ir *const *sizes, Ir *buffer, Ir *start) {
    if (buffer->op != OP_VIEW || type_rank(type) == 0)
        return value_settle(l, value_unpacked(l, type, sizes, buffer, start));
    if (type.base == BASE_INT) {
        Ir *count = ir_product(&l->b, sizes, type_rank(type));
        Ir *reals = ir_view(&l->b, buffer->args[0], start, &count, 1);
        Value *ints = value_unpacked(l, type, sizes, reals, int_constant(l, 0));
        ints->is_read_in_place = true;
        return ints;
    }
    Ir *stored[MAX_RANK] = {0};
    storage_order(type, sizes, stored);
    return value_stored(l, type, sizes, ir_view(&l->b, buffer->args[0], start, stored, type_rank(type)));
}

Value *unpack_with_sizes(Lowerer *l, Type type, Ir *const *known, Ir *buffer, Ir **at) {
    Ir *sizes[MAX_RANK] = {0};
    *at = ir_offset(&l->b, *at, BMOD_PACKED_SIZES);
    for (int d = 0; d < type_rank(type); d++) {
        sizes[d] = known[d] ? known[d] : ir_convert(&l->b, ir_load(&l->b, buffer, at), IR_INT);
        *at = ir_offset(&l->b, *at, 1);
    }
    Value *value = elements_at(l, type, sizes, buffer, *at);
    *at = ir_add(&l->b, *at, value_count(l, value));
    return value;
}

static Value *unpack(Lowerer *l, Type type, Ir *buffer, Ir **at) {
    if (!type_has_parts(type)) return unpack_with_sizes(l, type, (Ir *[MAX_RANK]){0}, buffer, at);
    *at = ir_offset(&l->b, *at, BMOD_PACKED_SIZES + 1); /* the header of the vector */
    Value **parts = new_parts(l, type);
    for (int k = 0; k < type_count_parts(type); k++) parts[k] = unpack(l, type_part(type, k), buffer, at);
    return value_of_parts(l, type, parts);
}

/* Returns the buffer of packed results. */
static Ir *emit_call(Lowerer *l, const char *name, bool has_effect, Value *const *args, int n_args) {
    Ir *size = NULL, *in = packed(l, args, n_args, &size);
    Ir *out = ir_emit(&l->b, OP_GROWING, IR_REAL, NULL, 0);
    Ir *call = ir_emit(&l->b, OP_CALL, IR_INT, (Ir *[]){in, out}, 2);
    call->text = name;
    if (has_effect) ir_mark(call, MARK_EFFECT);
    bool omitted_checks = l->omits_checks;
    l->omits_checks = false;
    for (BmodStatus status = BMOD_REJECT; status <= BMOD_FAULT; status++)
        check_that(l, ir_binary(&l->b, OP_NE, call, int_constant(l, -(int64_t)status)), status, "", NULL, 0);
    l->omits_checks = omitted_checks;
    return out;
}

Value *call_kernel(Lowerer *l, const char *name, bool has_effect, Type result, Value *const *args,
                   int n_args) {
    Ir *at = int_constant(l, 0);
    return unpack(l, result, emit_call(l, name, has_effect, args, n_args), &at);
}

int auxiliary_number(Lowerer *l, const Function *function) {
    int i = 0;
    while (i < l->auxiliaries.count &&
           (l->auxiliaries.items[i].function != function || l->auxiliaries.items[i].slope))
        i++;
    if (i == l->auxiliaries.count) LIST_PUSH(l->arena, l->auxiliaries, ((Auxiliary){function, 2 * i, NULL}));
    return l->auxiliaries.items[i].number;
}

Value *as_parameter(Lowerer *l, Value *arg, const Variable *parameter) {
    if (!type_has_parts(parameter->type)) return arg;
    Value *promoted = value_retyped(l, arg, parameter->type);
    promoted->is_data = arg->is_data;
    return promoted;
}

/* An auxiliary function also takes the target so far, and its first result is what it adds to that. */
Value *call_auxiliary(Lowerer *l, const Function *function, Value *const *args) {
    int count = function->parameters.count;
    Value **all = ARENA_ARRAY(l->arena, Value *, count + 3);
    bool uses_target = l->target && (name_suffix(function->name) == SUFFIX_LP ||
                                     name_suffix(function->name) == SUFFIX_JACOBIAN);
    all[0] = value_scalar(l, int_constant(l, auxiliary_number(l, function)));
    all[1] = value_scalar(l, int_constant(l, count + 1));
    all[2] = value_scalar(l, uses_target ? ir_load(&l->b, l->target, NULL) : ir_real(l->module, 0));
    for (int i = 0; i < count; i++) all[i + 3] = as_parameter(l, args[i], function->parameters.items[i]);
    Ir *out = emit_call(l, "bmod_rt_auxiliary", true, all, count + 3), *at = int_constant(l, 0);
    Value *added = unpack(l, TYPE_REAL, out, &at);
    if (uses_target) add_to_target(l, added->ir);
    return function->result.base == BASE_VOID ? NULL : unpack(l, function->result, out, &at);
}

static void lower_auxiliary(Lowerer *l, const Function *function, const char *name) {
    l->b = ir_at_end(l->module, ir_add_function(l->module, name));
    Ir *at = int_constant(l, 0), *unknown_size = int_constant(l, 0);
    Ir *in = ir_view(&l->b, ir_argument(&l->b, IR_REAL, ARGUMENT_IN), at, &unknown_size, 1);
    Ir *target_before = unpack(l, TYPE_REAL, in, &at)->ir;
    l->target = ir_cell(&l->b, IR_REAL, target_before);
    l->added_to_target = ir_cell(&l->b, IR_REAL, ir_real(l->module, 0));
    Value **args = ARENA_ARRAY(l->arena, Value *, function->parameters.count);
    for (int i = 0; i < function->parameters.count; i++)
        args[i] = unpack(l, function->parameters.items[i]->type, in, &at);
    Value *result = inline_body(l, function, args);
    Value *results[] = {value_scalar(l, ir_load(&l->b, l->added_to_target, NULL)),
                        result ? result : value_scalar(l, int_constant(l, 0))};
    Value *const *boxed = boxed_parts(l, results, COUNT_OF(results));
    Ir *size = packed_size(l, boxed, COUNT_OF(results));
    pack(l, boxed, COUNT_OF(results), ir_emit(&l->b, OP_RESULT, IR_REAL, &size, 1));
}

void lower_auxiliaries(Lowerer *l) {
    for (int i = 0; i < l->auxiliaries.count; i++) {
        const Auxiliary auxiliary = l->auxiliaries.items[i];
        const Function *function = auxiliary.function;
        if (auxiliary.slope && lower_slope(l, &auxiliary)) continue;
        l->entry = ENTRY_COUNT;
        lower_auxiliary(l, function, arena_printf(l->arena, "auxiliary_%d", i));
        l->entry = ENTRY_EXPLAIN; /* which prints nothing */
        lower_auxiliary(l, function, arena_printf(l->arena, "auxiliary_%d_adjoint", i));
        l->module->functions.items[l->module->functions.count - 1].is_differentiated = true;
    }
}
