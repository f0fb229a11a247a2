/* Takes the product of a data matrix and a vector out of the loop over its rows, and gives it to
 * runtime/kernels/data_matrix.h. Unless the sizes settle it, only the data can tell whether that pays, so the
 * row's own sum stays as the other choice. */
#include "ir/opt/passes.h"
#include "runtime/kernels/data_matrix.h"

enum { LEAST_ELEMENTS = 1000, SEARCH_BUDGET = 32 };

/* for (outer) for (inner) for (column) sum += data[those three, in any order] * weight(column) */
typedef struct {
    Ir *loops[BMOD_MATRIX_AXES]; /* the inner one may be NULL */
    Ir *accum, *data, *weight;
    Ir *description, *pays; /* in `prepare` */
} Product;

typedef LIST(Product) Products;

static Ir *outer_loop(const Product *p) { return p->loops[BMOD_OUTER_ROWS]; }
static Ir *column_loop(const Product *p) { return p->loops[BMOD_COLUMNS]; }

static Ir *count_of(IrModule *module, const Product *p, int axis) {
    return p->loops[axis] ? p->loops[axis]->args[0] : ir_int(module, 1);
}

/* -1 for a loop that is not an index of the data. */
static int dimension_of(const Product *p, int axis) {
    int d = ir_index_count(p->data) - 1;
    while (d >= 0 && p->data->args[d + 1] != p->loops[axis]) d--;
    return d;
}

static bool find_loops(const IrModule *module, Product *p) {
    if (p->data->op != OP_LOAD || !ir_is_prepared(module, p->data->args[0])) return false;
    const int rank = ir_index_count(p->data);
    if (rank < 2 || rank > BMOD_MATRIX_AXES) return false;
    p->loops[BMOD_INNER_ROWS] = NULL;
    Ir *loop = p->accum;
    for (int axis = BMOD_COLUMNS; axis >= 0; axis--) {
        if (axis == BMOD_INNER_ROWS && rank < BMOD_MATRIX_AXES) continue;
        loop = p->loops[axis] = loop->block->owner;
        if (!loop || loop->op != OP_FOR || !ir_is_prepared(module, loop->args[0]) ||
            dimension_of(p, axis) < 0)
            return false;
    }
    return true;
}

static bool is_same_in_all_rows(const Product *p, const IrAccesses *accesses, const Ir *value, int *budget) {
    if (value == column_loop(p) || !ir_is_within(value, outer_loop(p))) return true;
    const IrAccess *access =
        value->op == OP_LOAD ? ir_map_get(&accesses->by_buffer, value->args[0]->id) : NULL;
    if (--*budget < 0 || (access ? ir_access_writes(access) : !ir_is_speculatable(value))) return false;
    for (int i = 0; i < value->n_args; i++)
        if (!is_same_in_all_rows(p, accesses, value->args[i], budget)) return false;
    return true;
}

/* `prepare` may read the matrix only if it can tell that the density would. */
static bool is_read_safely(const IrModule *module, const Product *p) {
    IR_WALK (it, outer_loop(p))
        if (ir_is_index_check(it)) return false;
    for (const Ir *region = outer_loop(p)->block->owner; region; region = region->block->owner)
        if (region->op == OP_WHILE || !ir_is_prepared(module, region->args[0])) return false;
    return true;
}

/* The number of rows, or -1 if it is not a constant. */
static int64_t constant_rows(IrModule *module, const Product *p) {
    const Ir *outer = count_of(module, p, BMOD_OUTER_ROWS), *inner = count_of(module, p, BMOD_INNER_ROWS);
    return outer->op == OP_CONST && inner->op == OP_CONST ? outer->integer * inner->integer : -1;
}

static bool is_too_small(IrModule *module, const Product *p) {
    const Ir *columns = column_loop(p)->args[0];
    const int64_t rows = constant_rows(module, p);
    return !module->is_fine_grained && columns->op == OP_CONST &&
           (columns->integer < BMOD_LEAST_COLUMNS || (rows >= 0 && rows * columns->integer < LEAST_ELEMENTS));
}

static bool find_product(IrModule *module, Ir *loop, Product *p) {
    *p = (Product){.accum = loop->body->last};
    IR_EACH (it, loop->body)
        if (it != p->accum && it->op != OP_LOAD && !ir_is_speculatable(it)) return false;
    if (!p->accum || p->accum->op != OP_ACCUM || !ir_is_cell(p->accum->args[0])) return false;
    const Ir *term = ir_stored_value(p->accum);
    for (int i = 0; i < 2 && term->op == OP_MUL && term->type == IR_REAL; i++) {
        p->data = term->args[i];
        p->weight = term->args[1 - i];
        if (!find_loops(module, p) || is_too_small(module, p)) continue;
        const IrAccesses accesses = ir_accesses(module->arena, outer_loop(p));
        if (is_same_in_all_rows(p, &accesses, p->weight, &(int){SEARCH_BUDGET}))
            return is_read_safely(module, p);
    }
    return false;
}

static Ir *is_reached(IrBuilder *prepare, const Ir *statement) {
    Ir *region = statement->block->owner;
    if (!region) return ir_bool(prepare->module, true);
    Ir *enters = region->op == OP_IF ? region->args[0]
                                     : ir_binary(prepare, OP_LT, ir_int(prepare->module, 0), region->args[0]);
    if (statement->block == region->otherwise) enters = ir_unary(prepare, OP_NOT, enters);
    return ir_binary(prepare, OP_AND, is_reached(prepare, region), enters);
}

static void describe(IrModule *module, Product *p) {
    IrBuilder b = ir_at_end(module, ir_entry(module, ENTRY_PREPARE));
    Ir *buffer = p->data->args[0], *zero = ir_int(module, 0), *is_read = is_reached(&b, outer_loop(p));
    p->description = ir_alloc(&b, IR_REAL, NULL, (Ir *[]){ir_int(module, 1)}, 1);
    Ir *args[3 + 2 * BMOD_MATRIX_AXES] = {p->description, buffer};
    for (int axis = 0; axis < BMOD_MATRIX_AXES; axis++) {
        const int d = dimension_of(p, axis);
        args[2 + 2 * axis] = ir_select(&b, is_read, ir_at_least_zero(&b, count_of(module, p, axis)), zero);
        args[3 + 2 * axis] = d < 0 ? zero : ir_product(&b, ir_sizes(buffer) + d + 1, ir_rank(buffer) - d - 1);
    }
    const Ir *columns = column_loop(p)->args[0];
    const bool is_settled =
        module->is_fine_grained ||
        (columns->op == OP_CONST && bmod_suits_any_data(constant_rows(module, p), columns->integer));
    args[COUNT_OF(args) - 1] = ir_int(module, is_settled);
    Ir *pays = ir_call_runtime(&b, "bmod_rt_describe_matrix", IR_INT, args, COUNT_OF(args));
    p->pays = is_settled ? ir_bool(module, true) : ir_convert(&b, pays, IR_BOOL);
}

static bool have_same_matrix(IrModule *module, const Product *p, const Product *q) {
    for (int axis = 0; axis < BMOD_MATRIX_AXES; axis++)
        if (count_of(module, p, axis) != count_of(module, q, axis) ||
            dimension_of(p, axis) != dimension_of(q, axis))
            return false;
    return p->data->args[0] == q->data->args[0] && outer_loop(p)->block == outer_loop(q)->block;
}

/* Where the product does not pay, both of its vectors are empty. */
static Ir *emit_kernel(IrModule *module, const Product *p) {
    IrBuilder prepare = ir_at_end(module, ir_entry(module, ENTRY_PREPARE)),
              b = ir_before(module, outer_loop(p));
    Ir *zero = ir_int(module, 0), *counts[BMOD_MATRIX_AXES] = {0};
    for (int axis = 0; axis < BMOD_MATRIX_AXES; axis++)
        counts[axis] = ir_at_least_zero(&prepare, count_of(module, p, axis));
    Ir *n_rows = ir_select(&prepare, p->pays, ir_product(&prepare, counts, BMOD_COLUMNS), zero);
    Ir *n_columns = ir_select(&prepare, ir_convert(&prepare, n_rows, IR_BOOL), counts[BMOD_COLUMNS], zero);
    Ir *sums = ir_alloc(&b, IR_REAL, NULL, &n_rows, 1), *weights = ir_alloc(&b, IR_REAL, NULL, &n_columns, 1);
    IrMap copies = {0};
    Ir *column = ir_open_for(&b, n_columns);
    ir_map_set(module->arena, &copies, column_loop(p)->id, column);
    ir_store(&b, weights, &column, ir_recompute(&b, p->weight, outer_loop(p), &copies));
    ir_close(&b, column);
    Ir *operands[] = {sums, p->data->args[0], weights, p->description};
    ir_emit(&b, OP_KERNEL, IR_VOID, operands, COUNT_OF(operands))->text = "bmod_rt_data_product";
    return sums;
}

static void read_sum(IrModule *module, const Product *p, Ir *sums) {
    IrBuilder b = ir_before(module, column_loop(p));
    Ir *choice = ir_open_if(&b, p->pays), *row = outer_loop(p), *inner = p->loops[BMOD_INNER_ROWS];
    if (inner) row = ir_add(&b, ir_mul(&b, inner, row->args[0]), row);
    ir_accum(&b, p->accum->args[0], NULL, ir_load(&b, sums, &row));
    ir_open_else(&b, choice);
    ir_move(&b, column_loop(p));
}

void opt_data_products(IrModule *module) {
    Products products = {0};
    IR_WALK_BLOCK (it, ir_entry(module, ENTRY_LOG_DENSITY)) {
        Product p;
        if (it->op == OP_FOR && find_product(module, it, &p)) LIST_PUSH(module->arena, products, p);
    }
    for (Product *p = products.items; p < products.items + products.count; p++) {
        const Product *same = products.items;
        while (!have_same_matrix(module, same, p)) same++;
        if (same == p) describe(module, p);
        p->description = same->description;
        p->pays = same->pays;
        read_sum(module, p, emit_kernel(module, p));
    }
}
