/* Reads the data block. */
#include "abi/lend.h"
#include "ir/lower/lowerer.h"
#include "runtime/versions.h"

Ir *size_array(Lowerer *l, Ir *const *sizes, int rank) {
    Ir *array = ir_alloc(&l->b, IR_INT, NULL, (Ir *[]){int_constant(l, rank)}, 1);
    for (int d = 0; d < rank; d++) ir_store(&l->b, array, (Ir *[]){int_constant(l, d)}, sizes[d]);
    return array;
}

static void check_read(Lowerer *l, const char *reader, Ir *const *args, int n_args) {
    Ir *status = ir_call_runtime(&l->b, reader, IR_INT, args, n_args);
    check_that(l, ir_binary(&l->b, OP_EQ, status, int_constant(l, BMOD_OK)), BMOD_FAULT, "", NULL, 0);
}

static Value *read_scalar(Lowerer *l, const Variable *variable, const BmodData *known) {
    const bool is_int = variable->type.base == BASE_INT;
    Value *cell = value_allocate(l, variable->type, NULL, NULL);
    Ir *args[] = {ir_text(l->module, variable->name), int_constant(l, 0), size_array(l, NULL, 0), cell->ir};
    check_read(l, is_int ? "bmod_rt_read_ints" : "bmod_rt_read_reals", args, COUNT_OF(args));
    int64_t constant = 0;
    BmodError ignored; /* `prepare` will meet it again */
    if (known && is_int && bmod_data_ints(known, variable->name, 0, NULL, &constant, &ignored))
        return value_scalar(l, int_constant(l, constant));
    if (is_int && bmod_assumed_value(l->options.assumptions, variable->name, &constant))
        return value_scalar(l, int_constant(l, constant));
    return value_settle(l, cell);
}

static Value *borrow_container(Lowerer *l, const char *name, Type type, Ir *const *sizes) {
    const int rank = type_rank(type);
    const BmodLayout reals = type.base == BASE_MATRIX ? BMOD_LEND_MATRICES : BMOD_LEND_REALS;
    const int64_t slot = l->module->n_slots++;
    Ir *stored[MAX_RANK] = {0};
    Ir *args[] = {ir_text(l->module, name), int_constant(l, rank), size_array(l, sizes, rank),
                  int_constant(l, type.base == BASE_INT ? BMOD_LEND_INTS : reals), int_constant(l, slot)};
    check_read(l, "bmod_rt_lend", args, COUNT_OF(args));
    Ir *elements = ir_emit(&l->b, OP_RESTORE_BUFFER, element_type(type), NULL, 0);
    elements->integer = slot;
    storage_order(type, sizes, stored);
    return value_stored(l, type, sizes, ir_view(&l->b, elements, int_constant(l, 0), stored, rank));
}

/* In the data, a complex number is an array of its two parts. */
static Value *borrow_complex(Lowerer *l, const char *name, Type type, Ir **sizes) {
    const int rank = type_rank(type);
    sizes[rank] = int_constant(l, N_COMPLEX_PARTS);
    Value *pairs = borrow_container(l, name, (Type){.base = BASE_REAL, .array_rank = rank + 1}, sizes),
          *parts[N_COMPLEX_PARTS];
    Axis axes[MAX_RANK] = {0};
    for (int d = 0; d < rank; d++) axes[d] = (Axis){.start = int_constant(l, 0), .from = d};
    for (int k = 0; k < N_COMPLEX_PARTS; k++) {
        axes[rank] = (Axis){.start = int_constant(l, k), .from = -1};
        parts[k] = value_settle(l, value_reindexed(l, pairs, type_part(type, k), sizes, axes));
    }
    return value_of_parts(l, type, parts);
}

/* The first `n_outer` of the sizes are given: those of the arrays of tuples that the variable is a member of.
 */
static Value *read_variable(Lowerer *l, const Variable *variable, Ir **sizes, int n_outer,
                            const BmodData *known) {
    const Type type = type_in_arrays(variable->type, n_outer);
    if (type_is_scalar(type)) return read_scalar(l, variable, known);
    lower_sizes(l, variable, sizes + n_outer);
    if (type.is_complex) return borrow_complex(l, variable->name, type, sizes);
    if (!variable->members.count) return borrow_container(l, variable->name, type, sizes);
    Value **parts = new_parts(l, type);
    for (int k = 0; k < variable->members.count; k++)
        parts[k] = read_variable(l, variable->members.items[k], sizes, type.array_rank, known);
    return value_of_parts(l, type, parts);
}

void read_data(Lowerer *l, const Stmt *declaration, const BmodData *known) {
    const Variable *variable = declaration->variable;
    lower_set_statement(l, declaration->span);
    bind_variable(l, variable, read_variable(l, variable, (Ir *[MAX_RANK]){0}, 0, known));
    check_constraints(l, variable);
}
