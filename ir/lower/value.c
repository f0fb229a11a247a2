/* Containers as recipes for their elements: views, copies and merges. */
#include "ir/lower/lowerer.h"

#include <assert.h>

static Value *new_value(Lowerer *l, Value value, Ir *const *sizes) {
    value.rank = type_rank(value.type);
    assert(value.rank <= MAX_RANK);
    for (int d = 0; sizes && d < value.rank; d++) value.sizes[d] = sizes[d];
    return arena_copy(l->arena, &value, 1, sizeof value);
}

Value *value_scalar(Lowerer *l, Ir *ir) {
    return new_value(
        l, (Value){.kind = VALUE_SCALAR, .type = ir->type == IR_REAL ? TYPE_REAL : TYPE_INT, .ir = ir}, NULL);
}

Value *value_computed(Lowerer *l, Type type, Ir *const *sizes, ComputeElement *compute,
                      Value *const *operands, int n_operands) {
    Value *value = new_value(l, (Value){.kind = VALUE_COMPUTED, .type = type, .compute = compute}, sizes);
    value->operands = arena_copy(l->arena, operands, (size_t)n_operands, sizeof(Value *));
    value->n_operands = n_operands;
    return value;
}

void storage_order(Type type, Ir *const *logical, Ir **stored) {
    int rank = type_rank(type);
    for (int d = 0; d < rank; d++) stored[d] = logical[d];
    if (type.base != BASE_MATRIX) return;
    stored[rank - 2] = logical[rank - 1];
    stored[rank - 1] = logical[rank - 2];
}

Value *value_stored(Lowerer *l, Type type, Ir *const *sizes, Ir *buffer) {
    return new_value(l, (Value){.kind = VALUE_STORED, .type = type, .ir = buffer}, sizes);
}

Value *value_allocate(Lowerer *l, Type type, Ir *const *sizes, Ir *initial) {
    if (type.is_complex) {
        const Type real = type_part(type, PART_REAL);
        Value *real_part = value_allocate(l, real, sizes, initial);
        return value_of_parts(l, type, (Value *[]){real_part, value_allocate(l, real, sizes, initial)});
    }
    Ir *stored[MAX_RANK] = {0};
    storage_order(type, sizes, stored);
    return value_stored(l, type, sizes,
                        ir_alloc(&l->b, element_type(type), initial, stored, type_rank(type)));
}

Value *value_reindexed(Lowerer *l, Value *source, Type type, Ir *const *sizes, const Axis *axes) {
    if (source->kind == VALUE_PARTS) return parts_reindexed(l, source, type, sizes, axes);
    Value *value = new_value(l, (Value){.kind = VALUE_REINDEXED, .type = type, .name = source->name}, sizes);
    value->operands = arena_copy(l->arena, &source, 1, sizeof(Value *));
    value->axes = arena_copy(l->arena, axes, (size_t)source->rank, sizeof *axes);
    return value;
}

static Type part_type(Type type, int n_indices) {
    if (n_indices <= type.array_rank) return type_in_arrays(type, -n_indices);
    return (Type){n_indices < type_rank(type) ? BASE_ROW_VECTOR : BASE_REAL, 0,
                  .is_complex = type.is_complex};
}

Value *value_part(Lowerer *l, Value *value, Ir *const *indices, int n_indices) {
    if (n_indices == 0) return value;
    Axis axes[MAX_RANK] = {0};
    for (int d = 0; d < value->rank; d++)
        axes[d] = (Axis){.start = d < n_indices ? indices[d] : int_constant(l, 0), .from = d - n_indices};
    return value_reindexed(l, value, part_type(value->type, n_indices), value->sizes + n_indices, axes);
}

/* Reverses the order of the indices, if asked. */
static Value *permuted(Lowerer *l, Value *value, Type type, bool is_reversed) {
    Axis axes[MAX_RANK] = {0};
    Ir *sizes[MAX_RANK] = {0};
    for (int d = 0; d < value->rank; d++) {
        axes[d] = (Axis){.start = int_constant(l, 0), .from = is_reversed ? value->rank - 1 - d : d};
        sizes[axes[d].from] = value->sizes[d];
    }
    return value_reindexed(l, value, type, sizes, axes);
}

Value *value_transposed(Lowerer *l, Value *value, Type type) { return permuted(l, value, type, true); }

Value *value_retyped(Lowerer *l, Value *value, Type type) {
    if (type_equal(value->type, type)) return value;
    if (type_has_parts(type)) {
        Value **parts = new_parts(l, type);
        for (int k = 0; k < type_count_parts(type); k++)
            parts[k] = value_retyped(l, value_component(l, value, k), type_part(type, k));
        return value_of_parts(l, type, parts);
    }
    return value->rank ? permuted(l, value, type, false)
                       : value_scalar(l, value_as(l, value, element_type(type)));
}

static Ir *packed_position(Lowerer *l, const Value *value, Ir *const *indices, Ir *start) {
    Ir *sizes[MAX_RANK] = {0}, *stored[MAX_RANK] = {0};
    storage_order(value->type, value->sizes, sizes);
    storage_order(value->type, indices, stored);
    return ir_add(&l->b, start, ir_flat_index(&l->b, sizes, stored, value->rank));
}

static Ir *unpack_element(Lowerer *l, const Value *value, Ir *const *indices) {
    Ir *position = packed_position(l, value, indices, value->operands[0]->ir);
    return ir_load(&l->b, value->ir, &position);
}

Value *value_unpacked(Lowerer *l, Type type, Ir *const *sizes, Ir *buffer, Ir *start) {
    Value *value = value_computed(l, type, sizes, unpack_element, (Value *[]){value_scalar(l, start)}, 1);
    value->ir = buffer;
    return value;
}

void value_pack(Lowerer *l, const Value *value, Ir *buffer, Ir *start) {
    Ir *indices[MAX_RANK] = {0};
    Ir *loops = open_elements(l, value, indices);
    Ir *element = ir_convert(&l->b, value_element(l, value, indices), buffer->type);
    Ir *position = packed_position(l, value, indices, start);
    ir_store(&l->b, buffer, &position, element);
    close_elements(l, loops);
}

static void source_indices(Lowerer *l, const Value *value, Ir *const *indices, Ir **in_source) {
    const Value *source = value->operands[0];
    for (int d = 0; d < source->rank; d++) {
        Axis axis = value->axes[d];
        in_source[d] = axis.start;
        if (axis.from < 0) continue;
        Ir *index = indices[axis.from];
        if (axis.lookup) index = check_index(l, source, d, value_element(l, axis.lookup, &index));
        in_source[d] = ir_add(&l->b, axis.start, index);
    }
}

Ir *value_element(Lowerer *l, const Value *value, Ir *const *indices) {
    Ir *inner[MAX_RANK] = {0}, *element = value->ir;
    if (value->kind == VALUE_STORED) {
        storage_order(value->type, indices, inner);
        element = ir_load(&l->b, value->ir, inner);
    } else if (value->kind == VALUE_REINDEXED) {
        source_indices(l, value, indices, inner);
        element = value_element(l, value->operands[0], inner);
    } else if (value->kind == VALUE_COMPUTED) {
        element = value->compute(l, value, indices);
    }
    return ir_convert(&l->b, element, element_type(value->type));
}

static void store_element(Lowerer *l, const Value *to, Ir *const *indices, Ir *element) {
    Ir *inner[MAX_RANK] = {0};
    if (to->kind == VALUE_REINDEXED) {
        source_indices(l, to, indices, inner);
        store_element(l, to->operands[0], inner, element);
        return;
    }
    if (to->kind == VALUE_COMPUTED) {
        markov_store(l, to, indices, element);
        return;
    }
    storage_order(to->type, indices, inner);
    ir_store(&l->b, to->ir, inner, ir_convert(&l->b, element, to->ir->type));
}

Ir *value_as(Lowerer *l, const Value *value, IrType type) {
    Ir *const no_indices[MAX_RANK] = {0};
    return ir_convert(&l->b, value->kind == VALUE_SCALAR ? value->ir : value_element(l, value, no_indices),
                      type);
}

Ir *value_count(Lowerer *l, const Value *value) { return ir_product(&l->b, value->sizes, value->rank); }

Ir *open_elements(Lowerer *l, const Value *value, Ir **indices) {
    Ir *sizes[MAX_RANK] = {0}, *loops[MAX_RANK] = {0};
    storage_order(value->type, value->sizes, sizes);
    ir_open_loops(&l->b, sizes, value->rank, loops);
    storage_order(value->type, loops, indices);
    return loops[0];
}

void close_elements(Lowerer *l, Ir *outermost) {
    if (outermost) ir_close(&l->b, outermost);
}

void value_assign(Lowerer *l, const Value *to, const Value *from) {
    for (int k = 0; k < type_count_parts(to->type); k++) value_assign(l, to->operands[k], from->operands[k]);
    if (to->kind == VALUE_PARTS) return;
    Ir *indices[MAX_RANK] = {0};
    Ir *loops = open_elements(l, to, indices);
    store_element(l, to, indices, value_element(l, from, indices));
    close_elements(l, loops);
}

Value *value_copy(Lowerer *l, const Value *value, Type type) {
    if (value->kind == VALUE_PARTS) {
        Value **parts = new_parts(l, type);
        for (int k = 0; k < value->n_operands; k++)
            parts[k] = value_copy(l, value->operands[k], type_part(type, k));
        return value_of_parts(l, type, parts);
    }
    Value *copy = value_allocate(l, type, value->sizes, NULL);
    value_assign(l, copy, value);
    return copy;
}

Value *value_flattened(Lowerer *l, Value *container, Type type) {
    if (container->rank == 1) return value_retyped(l, container, type);
    if (type.is_complex) {
        Value *parts[N_COMPLEX_PARTS];
        for (int k = 0; k < N_COMPLEX_PARTS; k++)
            parts[k] = value_flattened(l, container->operands[k], type_part(type, k));
        return value_of_parts(l, type, parts);
    }
    Ir *count = value_count(l, container);
    Value *flat = value_allocate(l, type, &count, NULL);
    value_pack(l, container, flat->ir, int_constant(l, 0));
    if (container->kind == VALUE_STORED) ir_map_set(l->arena, &l->flattened, flat->ir->id, container->ir);
    return flat;
}

static bool is_view(const Value *value) {
    if (value->kind != VALUE_REINDEXED) return value->kind == VALUE_STORED || value->is_read_in_place;
    for (int d = 0; d < value->operands[0]->rank; d++)
        if (value->axes[d].lookup && !is_view(value->axes[d].lookup)) return false;
    return is_view(value->operands[0]);
}

Value *value_settle(Lowerer *l, Value *value) {
    if (value->kind == VALUE_SCALAR) return value;
    if (value->kind == VALUE_PARTS) {
        Value **parts = new_parts(l, value->type);
        for (int k = 0; k < value->n_operands; k++) parts[k] = value_settle(l, value->operands[k]);
        return value_of_parts(l, value->type, parts);
    }
    if (value->rank == 0) return value_scalar(l, value_as(l, value, element_type(value->type)));
    return is_view(value) ? value : value_copy(l, value, value->type);
}

Merge merge_begin(Lowerer *l, Type type) {
    Merge merge = {.type = type};
    if (type_has_parts(type)) {
        merge.parts = ARENA_ARRAY(l->arena, Merge, type_count_parts(type));
        for (int k = 0; k < type_count_parts(type); k++) merge.parts[k] = merge_begin(l, type_part(type, k));
        return merge;
    }
    if (type_rank(type) == 0) {
        merge.buffer = ir_cell(&l->b, element_type(type), NULL);
        ir_mark(merge.buffer, MARK_WRITTEN_ONCE);
        return merge;
    }
    merge.buffer = ir_emit(&l->b, OP_GROWING, element_type(type), NULL, 0);
    for (int d = 0; d < type_rank(type); d++)
        merge.size_cells[d] = ir_cell(&l->b, IR_INT, int_constant(l, 0));
    return merge;
}

void merge_set(Lowerer *l, const Merge *merge, Value *value) {
    for (int k = 0; k < type_count_parts(merge->type); k++)
        merge_set(l, &merge->parts[k], value_component(l, value, k));
    if (merge->parts) return;
    if (value->rank == 0) {
        ir_store(&l->b, merge->buffer, NULL, value_as(l, value, merge->buffer->type));
        return;
    }
    for (int d = 0; d < value->rank; d++) ir_store(&l->b, merge->size_cells[d], NULL, value->sizes[d]);
    ir_grow(&l->b, merge->buffer, value_count(l, value));
    value_pack(l, value, merge->buffer, int_constant(l, 0));
}

Value *merge_end(Lowerer *l, const Merge *merge) {
    if (merge->parts) {
        Value **parts = new_parts(l, merge->type);
        for (int k = 0; k < type_count_parts(merge->type); k++) parts[k] = merge_end(l, &merge->parts[k]);
        return value_of_parts(l, merge->type, parts);
    }
    if (type_rank(merge->type) == 0) return value_scalar(l, ir_load(&l->b, merge->buffer, NULL));
    Ir *sizes[MAX_RANK] = {0};
    for (int d = 0; d < type_rank(merge->type); d++) sizes[d] = ir_load(&l->b, merge->size_cells[d], NULL);
    return value_copy(l, value_unpacked(l, merge->type, sizes, merge->buffer, int_constant(l, 0)),
                      merge->type);
}
