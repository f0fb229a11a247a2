#include "runtime/sampler/whitening/structure.h"

#include <stdlib.h>
#include <string.h>

/* Products in multiplying out a part, which take a second at most; and its cells, which take 50 MB. */
enum { MOST_PRODUCTS = 1 << 28, MOST_CELLS = 1 << 21 };

/* A matrix that grows a row at a time. */
typedef struct {
    LIST(int) ends;
    LIST(BmodCell) cells;
} Rows;

/* The sum over k of the outer products of row k of `left` and of `right`. */
typedef struct {
    Rows left, right;
} Products;

typedef struct {
    Arena *scratch;
    BmodBasis basis;
    Products products[BMOD_PART_COUNT];
    Rows predictors;
} Reader;

static void end_row(Arena *arena, Rows *rows) { LIST_PUSH(arena, rows->ends, rows->cells.count); }

static BmodSparse finish(Arena *arena, const Rows *rows) {
    BmodSparse matrix = {rows->ends.count, ARENA_ARRAY(arena, int, rows->ends.count + 1),
                         ARENA_ARRAY(arena, BmodCell, rows->cells.count)};
    for (int i = 0; i < rows->ends.count; i++) matrix.starts[i + 1] = rows->ends.items[i];
    for (int k = 0; k < rows->cells.count; k++) matrix.cells[k] = rows->cells.items[k];
    return matrix;
}

static BmodSparse transposed(Arena *arena, const BmodSparse *matrix, int n_columns) {
    const int count = matrix->starts[matrix->n_rows];
    int *starts = ARENA_ARRAY(arena, int, n_columns + 2);
    BmodCell *cells = ARENA_ARRAY(arena, BmodCell, count);
    for (int k = 0; k < count; k++) starts[matrix->cells[k].column + 2]++;
    for (int j = 0; j < n_columns; j++) starts[j + 2] += starts[j + 1];
    for (int i = 0; i < matrix->n_rows; i++)
        BMOD_EACH_CELL (cell, matrix, i) cells[starts[cell->column + 1]++] = (BmodCell){i, cell->coefficient};
    return (BmodSparse){n_columns, starts, cells};
}

static void add_row(Reader *r, Rows *rows, BmodForm form, BmodCoefficient multiple) {
    for (const BmodPart *part = form.items; part < form.items + form.count; part++)
        LIST_PUSH(r->scratch, rows->cells,
                  ((BmodCell){r->basis.elements.items[part->element].place,
                              bmod_times(r->basis.expressions, multiple, part->coefficient)}));
    end_row(r->scratch, rows);
}

/* w a b is -u' K u / 2 for K = -w (a b' + b a'). */
static void add_product(Reader *r, int a, int b, BmodCoefficient weight) {
    const bool has_data = r->basis.roles[a].is_residual || r->basis.roles[b].is_residual;
    Products *products = &r->products[has_data ? BMOD_DATA_PART : BMOD_PRIOR_PART];
    weight.factor *= a == b ? -2 : -1;
    BmodForm form = bmod_form_of(&r->basis, a);
    add_row(r, &products->left, form, weight);
    if (a != b) form = bmod_form_of(&r->basis, b);
    add_row(r, &products->right, form, bmod_constant(1));
    if (a == b) return;
    add_row(r, &products->left, form, weight);
    add_row(r, &products->right, bmod_form_of(&r->basis, a), bmod_constant(1));
}

/* Goes back from the target, with the weight that each record has in it. */
static void read_quadratic_terms(Reader *r) {
    const BmodTape *tape = r->basis.tape;
    const BmodRoles *roles = r->basis.roles;
    BmodExpressions *all = r->basis.expressions;
    BmodCoefficient *weights = ARENA_ARRAY(r->scratch, BmodCoefficient, tape->count);
    LIST(int) products = {0};
    for (int i = tape->count - 1; i >= 0 && !all->has_failed; i--) {
        const BmodRecord *it = &tape->records[i];
        BmodCoefficient weight = it->op == BMOD_TAPE_TARGET ? bmod_constant(1) : weights[i];
        if (roles[i].degree != BMOD_QUADRATIC || weight.factor == 0) continue;
        int operands[] = {it->a, it->op == BMOD_TAPE_ADD ? it->b : -1};
        if (it->op == BMOD_TAPE_MULTIPLY && roles[it->a].degree == BMOD_AFFINE) {
            LIST_PUSH(r->scratch, products, i);
            continue;
        }
        if (it->op == BMOD_TAPE_MULTIPLY) {
            operands[0] = bmod_scaled_operand(it, roles);
            weight =
                bmod_times(all, weight, bmod_coefficient_of(&r->basis, operands[0] == it->a ? it->b : it->a));
        }
        weight.factor *= it->op == BMOD_TAPE_SCALE ? it->constant : it->op == BMOD_TAPE_RESIDUAL ? -1 : 1;
        for (int k = 0; k < COUNT_OF(operands); k++)
            if (operands[k] >= 0 && roles[operands[k]].degree == BMOD_QUADRATIC)
                weights[operands[k]] = bmod_plus(all, weights[operands[k]], weight);
    }
    while (products.count-- && !bmod_basis_has_failed(&r->basis)) {
        const int i = products.items[products.count];
        add_product(r, tape->records[i].a, tape->records[i].b, weights[i]);
    }
}

/* Every state also has cells on P's diagonal and in its last column. */
static void read_predictors(Reader *r, const BmodStructure *structure) {
    const BmodBasis *basis = &r->basis;
    Rows *rows = &r->products[BMOD_LEARNT_PART].left;
    for (int i = 0; i < basis->tape->count && !bmod_basis_has_failed(basis); i++) {
        if (basis->roles[i].degree != BMOD_AFFINE || !basis->roles[i].is_in_rest) continue;
        BmodForm form = bmod_form_of(&r->basis, i), states = {form.items, 0};
        for (int k = 0; k < form.count; k++)
            if (form.items[k].element != basis->n) states.items[states.count++] = form.items[k];
        add_row(r, &r->predictors, states, bmod_constant(1));
        for (BmodPart *part = states.items; part < states.items + states.count; part++)
            part->coefficient = bmod_constant(bmod_usual_value(structure, part->coefficient));
        add_row(r, rows, states, bmod_constant(1));
    }
    for (int i = 0; i < basis->n; i++) {
        BmodPart parts[] = {{i, bmod_constant(0)}, {basis->n, bmod_constant(0)}};
        if (structure->is_latent[i]) add_row(r, rows, (BmodForm){parts, COUNT_OF(parts)}, bmod_constant(1));
    }
    r->products[BMOD_LEARNT_PART].right = *rows;
}

typedef struct {
    Rows rows;
    int *latest;       /* for each column, its last cell so far */
    LIST(int) earlier; /* for each cell, the one before it in its column */
} Sum;

static void add_cell(Arena *arena, Sum *sum, int row_start, int column, BmodCoefficient coefficient) {
    for (int k = sum->latest[column]; k >= row_start && sum->rows.cells.items; k = sum->earlier.items[k]) {
        BmodCoefficient *cell = &sum->rows.cells.items[k].coefficient;
        if (cell->expression != coefficient.expression) continue;
        cell->factor += coefficient.factor;
        return;
    }
    LIST_PUSH(arena, sum->earlier, sum->latest[column]);
    sum->latest[column] = sum->rows.cells.count;
    LIST_PUSH(arena, sum->rows.cells, ((BmodCell){column, coefficient}));
}

static int64_t count_products(const BmodSparse *left, const BmodSparse *right) {
    int64_t count = 0;
    for (int k = 0; k < left->n_rows; k++)
        count += (int64_t)(left->starts[k + 1] - left->starts[k]) * (right->starts[k + 1] - right->starts[k]);
    return count;
}

static bool multiply_out(Reader *r, Arena *arena, const Products *products, BmodSparse *result) {
    const int n = r->basis.n;
    const BmodSparse left = finish(r->scratch, &products->left), right = finish(r->scratch, &products->right),
                     uses = transposed(r->scratch, &left, n + 1);
    if (count_products(&left, &right) > MOST_PRODUCTS) return false;
    Sum sum = {.latest = ARENA_ARRAY(r->scratch, int, n + 1)};
    memset(sum.latest, -1, (size_t)(n + 1) * sizeof *sum.latest);
    /* The same two expressions meet again and again. */
    int last_a = BMOD_ONE, last_b = BMOD_ONE;
    BmodCoefficient unit = bmod_constant(1);
    for (int i = 0; i < n && sum.rows.cells.count < MOST_CELLS; i++) {
        const int row_start = sum.rows.cells.count;
        BMOD_EACH_CELL (use, &uses, i) {
            BMOD_EACH_CELL (cell, &right, use->column) {
                const BmodCoefficient a = use->coefficient, b = cell->coefficient;
                if (a.expression != last_a || b.expression != last_b)
                    unit = bmod_times(r->basis.expressions, (BmodCoefficient){1, last_a = a.expression},
                                      (BmodCoefficient){1, last_b = b.expression});
                add_cell(r->scratch, &sum, row_start, cell->column,
                         (BmodCoefficient){a.factor * b.factor * unit.factor, unit.expression});
            }
        }
        end_row(r->scratch, &sum.rows);
    }
    *result = finish(arena, &sum.rows);
    return result->n_rows == n;
}

static bool follows_hyperparameters(const BmodSparse *matrix) {
    for (int k = 0; k < matrix->starts[matrix->n_rows]; k++)
        if (matrix->cells[k].coefficient.expression != BMOD_ONE) return true;
    return false;
}

static void keep_steps(Arena *arena, const BmodBasis *basis, BmodStructure *structure) {
    structure->n_elements = basis->elements.count;
    structure->elements = ARENA_ARRAY(arena, BmodElement, basis->elements.count);
    for (int e = 0; e < basis->elements.count; e++) structure->elements[e] = basis->elements.items[e];
    structure->n_steps = basis->steps.count;
    structure->steps = ARENA_ARRAY(arena, int, basis->steps.count);
    for (int k = 0; k < basis->steps.count; k++) {
        BmodForm *definition = &structure->elements[structure->steps[k] = basis->steps.items[k]].definition;
        definition->items = arena_copy(arena, definition->items, (size_t)definition->count, sizeof(BmodPart));
    }
}

static bool read_structure(Arena *arena, Reader *r, BmodStructure *structure) {
    for (int i = 0; i < structure->n; i++) structure->is_latent[i] = r->basis.roles[i].degree == BMOD_AFFINE;
    bmod_choose_states(&r->basis);
    read_quadratic_terms(r);
    read_predictors(r, structure);
    for (int part = 0; part < BMOD_PART_COUNT; part++) {
        if (bmod_basis_has_failed(&r->basis) ||
            !multiply_out(r, arena, &r->products[part], &structure->parts[part]))
            return false;
        if (!follows_hyperparameters(&structure->parts[BMOD_PRIOR_PART])) return false;
    }
    keep_steps(arena, &r->basis, structure);
    structure->predictors = finish(arena, &r->predictors);
    structure->uses = transposed(arena, &structure->predictors, structure->n);
    return !bmod_basis_has_failed(&r->basis);
}

BmodStructure *bmod_find_structure(Arena *arena, const BmodInstance *instance) {
    const BmodTape tape = bmod_record_density(instance);
    Reader r = {.scratch = arena_new()};
    const BmodRoles *roles = bmod_find_roles(r.scratch, instance, &tape);
    const int n = (int)instance->dimension;
    BmodStructure *structure = ARENA_NEW(arena, BmodStructure);
    *structure = (BmodStructure){n, ARENA_ARRAY(arena, bool, n), .expressions = bmod_expressions_in(arena)};
    if (roles) r.basis = bmod_basis_in(r.scratch, &tape, roles, n, &structure->expressions);
    if (!roles || !read_structure(arena, &r, structure)) structure = NULL;
    arena_free(r.scratch);
    free(tape.records);
    return structure;
}
