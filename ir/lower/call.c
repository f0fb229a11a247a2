/* Calls: broadcasting over containers, then inlining, a primitive, or a function written in C. */
#include "ir/lower/lowerer.h"
#include "parser/parser.h"

#include <assert.h>

enum { MAX_LIBRARY_ARGS = 12, MOST_NESTED_CALLS = 128 };

static Type parameter_type(const Function *function, int i) { return function->parameters.items[i]->type; }

static bool has_companion(Lowerer *l, const Function *function, const char *suffix, bool takes_result) {
    int count = function->parameters.count;
    if (!span_is_library(function->span) || count >= MAX_LIBRARY_ARGS) return false;
    Type types[MAX_LIBRARY_ARGS];
    for (int i = 0; i < count; i++) types[i] = parameter_type(function, i);
    types[count] = TYPE_REAL;
    Callee callee;
    const char *name = arena_printf(l->arena, "%s__%s", function->name, suffix);
    return sema_resolve_library(l->model, name, types, takes_result ? count + 1 : count, &callee);
}

/* Ints have no partials, so the first real argument tells. */
static bool is_primitive(Lowerer *l, const Function *function) {
    if (!function_is_scalar(function)) return false;
    for (int i = 0; i < function->parameters.count; i++)
        if (parameter_type(function, i).base == BASE_REAL)
            return has_companion(l, function, arena_printf(l->arena, "d%d", i + 1), true);
    return false;
}

static Ir *emit_scalar_call(Lowerer *l, IrOp op, const char *name, const Function *function,
                            Value *const *args) {
    int count = function->parameters.count;
    Ir **operands = ARENA_ARRAY(l->arena, Ir *, count);
    for (int i = 0; i < count; i++)
        operands[i] = value_as(l, args[i], element_type(parameter_type(function, i)));
    Ir *call = ir_emit(&l->b, op, element_type(function->result), operands, count);
    call->text = name;
    return call;
}

static Value *bind_argument(Lowerer *l, Value *arg, Type type) {
    Value *bound = NULL;
    if (arg->rank || type_has_parts(type))
        bound = value_retyped(l, value_settle(l, arg), type);
    else if (type.base == BASE_REAL)
        bound = value_scalar(l, value_as(l, arg, IR_REAL));
    else
        bound = value_settle(l, arg);
    bound->is_data = arg->is_data;
    return bound;
}

Value *inline_body(Lowerer *l, const Function *function, Value *const *args) {
    /* All are evaluated before any is bound, since one may call this same function. */
    int count = function->parameters.count;
    Value **bound = ARENA_ARRAY(l->arena, Value *, count);
    for (int i = 0; i < count; i++) bound[i] = bind_argument(l, args[i], parameter_type(function, i));
    for (int i = 0; i < count; i++) bind_variable(l, function->parameters.items[i], bound[i]);
    note_prior(l, function, bound);

    CallFrame frame = {.merge.type = function->result}, *caller = l->frame;
    Span statement = l->statement;
    const char *where = l->where;
    bool has_result = function->result.base != BASE_VOID;
    if (returns_early(function->body)) {
        frame.has_returned = ir_cell(&l->b, IR_INT, int_constant(l, 0));
        if (has_result) frame.merge = merge_begin(l, function->result);
    }
    l->frame = &frame;
    lower_statement(l, function->body);
    l->frame = caller;
    l->statement = statement;
    l->where = where;
    return has_result && frame.has_returned ? merge_end(l, &frame.merge) : frame.result;
}

static bool is_auxiliary(const Lowerer *l, const Function *function) {
    for (int i = 0; i < l->auxiliaries.count; i++)
        if (l->auxiliaries.items[i].function == function) return true;
    return false;
}

/* Functions that each call the next twice would double the code at each level. So a call takes only so many
 * further calls with it. The rest become real calls, as do all later ones of the same functions. */
static Value *call_users_function(Lowerer *l, const Function *function, Value *const *args) {
    if (!l->n_open_calls) l->n_nested_calls = 0;
    const bool is_full = l->n_nested_calls >= MOST_NESTED_CALLS || l->depth > MAX_NESTING;
    if (is_full || (l->has_outlined && is_auxiliary(l, function))) {
        l->has_outlined = true;
        return call_auxiliary(l, function, args);
    }
    l->n_nested_calls++;
    l->n_open_calls++;
    Value *result = inline_body(l, function, args);
    l->n_open_calls--;
    return result;
}

static bool takes_parts(const Function *function) {
    LIST_EACH (parameter, function->parameters)
        if (type_has_parts((*parameter)->type)) return true;
    return false;
}

static Value *call_definition(Lowerer *l, const Function *function, Value *const *args) {
    if (function->is_recursive) return call_auxiliary(l, function, args);
    if (span_is_users(function->span)) return call_users_function(l, function, args);
    Value *described = takes_parts(function) ? NULL : markov_call(l, function, args);
    if (described) return described;
    if (function->body) return inline_body(l, function, args);
    if (l->entry == ENTRY_TRACE && has_companion(l, function, "traced", false))
        return call_library(l, arena_printf(l->arena, "%s__traced", function->name), args,
                            function->parameters.count);
    const char *symbol =
        arena_printf(l->arena, "%s%s", function->is_private ? "bmod_rt_" : "", function->name);
    const bool draws = is_generator(function);
    if (!function_is_scalar(function)) return call_dense_kernel(l, symbol, args, function->parameters.count);
    Ir *call = emit_scalar_call(l, draws ? OP_RUNTIME : OP_EXTERN, symbol, function, args);
    if (draws) ir_mark(call, MARK_DRAW);
    return value_scalar(l, call);
}

static Value *call_function(Lowerer *l, const Function *function, Value *const *args) {
    if (!is_primitive(l, function)) return call_definition(l, function, args);
    Ir *call = emit_scalar_call(l, OP_PRIMITIVE, function->name, function, args);
    if (has_companion(l, function, "lanes", false)) ir_mark(call, MARK_HAS_LANES);
    return value_scalar(l, call);
}

static int extra_rank(const Function *function, Value *const *args, int i) {
    return args[i]->rank - type_rank(parameter_type(function, i));
}

static LoopPlace place_of_call(Lowerer *l, const Function *function, Value *const *args, Ir *const *indices,
                               int rank) {
    const int count = rank == 1 ? function->parameters.count : 0;
    Value **containers = ARENA_ARRAY(l->arena, Value *, count);
    for (int i = 0; i < count; i++) containers[i] = extra_rank(function, args, i) ? args[i] : NULL;
    return place_of_element(l, containers, count, indices[rank - 1]);
}

static Value *call_at(Lowerer *l, const Function *function, Value *const *args, Ir *const *indices,
                      int rank) {
    int count = function->parameters.count;
    Value **parts = ARENA_ARRAY(l->arena, Value *, count);
    const LoopPlace place = place_of_call(l, function, args, indices, rank);
    l->place = &place;
    for (int i = 0; i < count; i++) parts[i] = value_part(l, args[i], indices, extra_rank(function, args, i));
    Value *result = call_function(l, function, parts);
    l->place = place.outer;
    return result;
}

static Ir *mapped_element(Lowerer *l, const Value *value, Ir *const *indices) {
    return value_as(l, call_at(l, value->detail, value->operands, indices, value->rank),
                    element_type(value->type));
}

/* An array of containers, whose shape only the calls themselves tell. */
static Value *map_to_containers(Lowerer *l, const Callee *callee, Value *const *args, Ir *const *sizes,
                                int rank) {
    Merge merge = merge_begin(l, callee->result);
    for (int d = 0; d < rank; d++) ir_store(&l->b, merge.size_cells[d], NULL, sizes[d]);
    Ir *count = ir_product(&l->b, sizes, rank), *indices[MAX_RANK] = {0};
    ir_open_loops(&l->b, sizes, rank, indices);
    Value *item = value_settle(l, call_at(l, callee->function, args, indices, rank));
    for (int d = 0; d < item->rank; d++) ir_store(&l->b, merge.size_cells[d + rank], NULL, item->sizes[d]);
    Ir *stride = value_count(l, item);
    ir_grow(&l->b, merge.buffer, ir_mul(&l->b, count, stride));
    value_pack(l, item, merge.buffer, ir_mul(&l->b, ir_flat_index(&l->b, sizes, indices, rank), stride));
    ir_close_loops(&l->b, indices, rank);
    return merge_end(l, &merge);
}

static Value *reduce_calls(Lowerer *l, const Callee *callee, Value *const *args, Ir *const *sizes, int rank) {
    bool is_explained = l->entry == ENTRY_EXPLAIN && !l->added_to_target && callee == l->summed_into_target;
    bool is_sum = callee->broadcast == BROADCAST_SUM;
    Ir *total = ir_cell(&l->b, IR_REAL, ir_real(l->module, is_sum ? 0 : 1)), *indices[MAX_RANK] = {0};
    ir_open_loops(&l->b, sizes, rank, indices);
    Ir *term = value_as(l, call_at(l, callee->function, args, indices, rank), IR_REAL);
    if (is_sum && is_explained) {
        const LoopPlace place = place_of_call(l, callee->function, args, indices, 1);
        l->place = &place;
        check_term(l, term);
        l->place = place.outer;
    }
    if (is_sum)
        ir_accum(&l->b, total, NULL, term);
    else
        ir_store(&l->b, total, NULL, ir_mul(&l->b, ir_load(&l->b, total, NULL), term));
    ir_close_loops(&l->b, indices, rank);
    return value_scalar(l, ir_load(&l->b, total, NULL));
}

/* Both parts of an element come from one call, so they are stored. */
static Value *map_to_complex(Lowerer *l, const Callee *callee, Value *const *args, Ir *const *sizes) {
    Value *mapped = value_allocate(l, callee->result, sizes, NULL);
    Ir *indices[MAX_RANK] = {0};
    Ir *loops = open_elements(l, mapped, indices);
    Value *element = call_at(l, callee->function, args, indices, mapped->rank);
    value_assign(l, value_part(l, mapped, indices, mapped->rank), element);
    close_elements(l, loops);
    return mapped;
}

static Value *call_for_each_part(Lowerer *l, const Callee *callee, Value *const *args, int n_args) {
    Value *parts[N_COMPLEX_PARTS], **own = ARENA_ARRAY(l->arena, Value *, n_args);
    for (int k = 0; k < N_COMPLEX_PARTS; k++) {
        for (int i = 0; i < n_args; i++)
            own[i] = parameter_type(callee->function, i).base == BASE_INT ? args[i]
                                                                          : value_component(l, args[i], k);
        parts[k] = call_function(l, callee->function, own);
    }
    return value_of_parts(l, callee->result, parts);
}

Value *apply_callee(Lowerer *l, const Callee *callee, Value *const *args, int n_args) {
    if (callee->broadcast == BROADCAST_PARTS) return call_for_each_part(l, callee, args, n_args);
    const Function *function = callee->function;
    Value **operands = arena_copy(l->arena, args, (size_t)n_args, sizeof(Value *));
    const Value *shape = NULL;
    int rank = 0;
    for (int i = 0; i < n_args && callee->broadcast != BROADCAST_NONE; i++) {
        int extra = extra_rank(function, args, i);
        if (extra == 0) operands[i] = value_settle(l, args[i]);
        if (shape)
            check_same_sizes(l, shape->sizes, args[i]->sizes, extra < rank ? extra : rank, "the arguments");
        if (extra > rank) {
            shape = args[i];
            rank = extra;
        }
    }
    if (!shape) return call_function(l, function, operands);
    if (callee->broadcast != BROADCAST_MAP) return reduce_calls(l, callee, operands, shape->sizes, rank);
    if (type_rank(function->result)) return map_to_containers(l, callee, operands, shape->sizes, rank);
    if (callee->result.is_complex) return map_to_complex(l, callee, operands, shape->sizes);
    Value *mapped = value_computed(l, callee->result, shape->sizes, mapped_element, operands, n_args);
    mapped->detail = function;
    bool has_effect = is_generator(function) || name_suffix(function->name) == SUFFIX_JACOBIAN;
    return has_effect ? value_settle(l, mapped) : mapped;
}

Value *lower_argument(Lowerer *l, const Expr *expr) {
    Value *value = arena_copy(l->arena, lower_expr(l, expr), 1, sizeof(Value));
    value->is_data = expr_is_data(l, expr);
    return value;
}

Value *lower_call(Lowerer *l, const Expr *expr) {
    if (expr->callee.builtin) return lower_builtin(l, expr);
    Value **args = ARENA_ARRAY(l->arena, Value *, expr->args.count);
    for (int i = 0; i < expr->args.count; i++) args[i] = lower_argument(l, expr->args.items[i]);
    for (int i = 0; i < expr->args.count; i++)
        if (args[i]->rank && call_uses_every_element(expr)) check_is_set(l, expr->args.items[i], args[i]);
    return apply_callee(l, &expr->callee, args, expr->args.count);
}

Callee library_callee(Lowerer *l, const char *name, const Type *types, int n_args) {
    Callee callee = {0};
    bool is_found = sema_resolve_library(l->model, name, types, n_args, &callee);
    assert(is_found);
    (void)is_found;
    return callee;
}

Value *call_library(Lowerer *l, const char *name, Value *const *args, int n_args) {
    Type types[MAX_LIBRARY_ARGS];
    for (int i = 0; i < n_args; i++) types[i] = args[i]->type;
    Callee callee = library_callee(l, name, types, n_args);
    return apply_callee(l, &callee, args, n_args);
}

Ir *expand_library_function(void *lowerer, IrBuilder *builder, const char *name, Ir *const *args,
                            int n_args) {
    Lowerer *l = lowerer;
    Type types[MAX_LIBRARY_ARGS];
    Value **values = ARENA_ARRAY(l->arena, Value *, n_args);
    for (int i = 0; i < n_args; i++) {
        values[i] = value_scalar(l, args[i]);
        types[i] = values[i]->type;
    }
    Callee callee;
    if (!sema_resolve_library(l->model, name, types, n_args, &callee)) return NULL;
    l->b = *builder;
    l->omits_checks = true;
    Ir *result = value_as(l, call_definition(l, callee.function, values), element_type(callee.result));
    *builder = l->b;
    return result;
}
