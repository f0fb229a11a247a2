/* Matérn covariances of points on a line, and their Cholesky factors, as descriptions that are never stored.
 * stdlib/markov.bmod has the arithmetic.
 *
 * Lowering is hopeful. It describes each such matrix, and follows the description through variables, calls,
 * multiples and changes to the diagonal, to the few functions that can use it. Whatever asks for any other
 * element notes that the matrix must be dense after all, and the model is then lowered again. */
#include "ir/lower/lowerer.h"

#include <string.h>

static const Type VECTOR = {.base = BASE_VECTOR}, MATRIX = {.base = BASE_MATRIX};

/* With no more points than this, the dense way is as quick. */
enum { MOST_DENSE_POINTS = 4 };

typedef struct {
    MarkovNeeds *needs;
    const IrBlock *block; /* in which its variable is declared, if it has one */
    Value *points, *rate, *weights;
    Value *nugget;                                  /* what the diagonal has beyond the kernel */
    Value *order, *steps, *gains, *unsorted_factor; /* of a factor only */
} Markov;

static void require(Lowerer *l, bool *need) {
    l->must_repeat |= !*need;
    *need = true;
}

static Ir *kernel_variance(Lowerer *l, const Markov *m) {
    return value_element(l, m->weights, (Ir *[]){int_constant(l, 0)});
}

static bool can_reach(Lowerer *l, const Markov *m, Ir *const *indices) {
    if (!m->gains && indices[0] == indices[1]) return true;
    require(l, &m->needs->is_dense);
    return false;
}

static Ir *markov_element(Lowerer *l, const Value *value, Ir *const *indices) {
    const Markov *m = value->detail;
    if (!can_reach(l, m, indices)) return ir_real(l->module, 0);
    return ir_add(&l->b, kernel_variance(l, m), value_element(l, m->nugget, indices));
}

void markov_store(Lowerer *l, const Value *matrix, Ir *const *indices, Ir *element) {
    const Markov *m = matrix->detail;
    if (!can_reach(l, m, indices)) return;
    ir_store(&l->b, m->nugget->ir, indices,
             ir_sub(&l->b, ir_convert(&l->b, element, IR_REAL), kernel_variance(l, m)));
}

static const Markov *description_of(const Value *value) {
    return value->compute == markov_element ? value->detail : NULL;
}

static const Markov *covariance_of(const Value *value) {
    const Markov *m = description_of(value);
    return m && !m->gains ? m : NULL;
}

/* It gets a nugget of its own, which a variable may change. */
static Value *described(Lowerer *l, Markov m) {
    m.block = l->b.block;
    m.nugget = value_copy(l, m.nugget, VECTOR);
    Ir *sizes[] = {m.points->sizes[0], m.points->sizes[0]};
    Value *value = value_computed(l, MATRIX, sizes, markov_element, &m.points, 1);
    value->detail = arena_copy(l->arena, &m, 1, sizeof m);
    value->is_read_in_place = true;
    return value;
}

#define LIBRARY(l, name, ...) \
    value_settle(l, call_library(l, name, (Value *[]){__VA_ARGS__}, COUNT_OF(((Value *[]){__VA_ARGS__}))))

static int state_size(const char *kernel) {
    static const char *const kernels[] = {"gp_exponential_cov", "gp_matern32_cov", "gp_matern52_cov"};
    for (int i = 0; i < COUNT_OF(kernels); i++)
        if (strcmp(kernel, kernels[i]) == 0) return i + 1;
    return 0;
}

/* Each statement has its own in each entry, so a matrix that is saved with the draws is dense only there. */
static MarkovNeeds *needs_here(Lowerer *l) {
    const intptr_t key = (intptr_t)l->statement.start * (ENTRY_COUNT + 1) + l->entry + 1;
    if (!ir_map_get(l->markov_needs, key))
        ir_map_set(l->arena, l->markov_needs, key, ARENA_NEW(l->arena, MarkovNeeds));
    return ir_map_get(l->markov_needs, key);
}

static Value *describe_kernel(Lowerer *l, int n_states, Value *x, Value *sigma, Value *length_scale) {
    const bool is_on_line =
        x->rank == 1 || (x->type.base == BASE_VECTOR && x->rank == 2 && ir_is_int(x->sizes[1], 1));
    const bool is_few = x->sizes[0]->op == OP_CONST && x->sizes[0]->integer <= MOST_DENSE_POINTS;
    if (!is_on_line || is_few || length_scale->rank || needs_here(l)->is_dense) return NULL;
    Value *p = value_scalar(l, int_constant(l, n_states));
    Markov m = {.needs = needs_here(l)};
    m.points = value_copy(l, LIBRARY(l, "markov_points", x), VECTOR);
    m.weights = LIBRARY(l, "markov_weights", p, sigma);
    m.rate = LIBRARY(l, "markov_rate", p, length_scale);
    m.nugget = value_allocate(l, VECTOR, x->sizes, ir_real(l->module, 0));
    return described(l, m);
}

static Value *describe_factor(Lowerer *l, Markov m) {
    m.order = LIBRARY(l, "markov_order", m.points);
    m.steps = LIBRARY(l, "markov_steps", m.points, m.order, m.rate, m.weights);
    m.gains = LIBRARY(l, "markov_gains", m.steps, m.order, m.weights, m.nugget);
    if (m.needs->is_multiplied)
        m.unsorted_factor =
            LIBRARY(l, "markov_unsorted_factor", m.points, m.order, m.rate, m.weights, m.nugget);
    return described(l, m);
}

static Value *use_factor(Lowerer *l, const Markov *m, const char *name, Value *const *args) {
    if (strcmp(name, "is_cholesky_factor_cov") == 0) return value_scalar(l, int_constant(l, 1));
    if (strcmp(name, "sum_log_diagonal") == 0) return LIBRARY(l, "markov_half_log_determinant", m->gains);
    if (strcmp(name, "standardised") == 0)
        return LIBRARY(l, "markov_standardised", m->steps, m->gains, m->order, args[1]);
    if (strcmp(name, "multiply") != 0) return NULL;
    require(l, &m->needs->is_multiplied);
    /* Without that factor, this lowering is to be repeated, and any value of the right shape will do. */
    return m->unsorted_factor ? LIBRARY(l, "markov_product", m->steps, m->gains, m->unsorted_factor, args[1])
                              : value_copy(l, args[1], args[1]->type);
}

static Value *diagonal_matrix(Lowerer *l, const Function *function, Value *diagonal) {
    diagonal = value_settle(l, diagonal);
    Value *matrix = arena_copy(l->arena, inline_body(l, function, &diagonal), 1, sizeof(Value));
    matrix->diagonal = diagonal;
    return matrix;
}

Value *markov_call(Lowerer *l, const Function *function, Value *const *args) {
    const char *name = function->name;
    if (!l->options.finds_markov || function->parameters.count == 0) return NULL;
    if (function->parameters.count == 3 && state_size(name))
        return describe_kernel(l, state_size(name), args[0], args[1], args[2]);
    if (strcmp(name, "diag_matrix") == 0) return diagonal_matrix(l, function, args[0]);
    const Markov *m = description_of(args[0]);
    if (m && m->gains) return use_factor(l, m, name, args);
    return m && strcmp(name, "cholesky_decompose") == 0 ? describe_factor(l, *m) : NULL;
}

Value *markov_operate(Lowerer *l, Operator op, Value *x, Value *y) {
    const Markov *covariance = covariance_of(x) ? covariance_of(x) : covariance_of(y);
    if (!covariance) return NULL;
    Value *other = covariance_of(x) ? y : x;
    Markov m = *covariance;
    if (op == OPERATOR_ADD && other->diagonal) {
        m.nugget = LIBRARY(l, "markov_sum", m.nugget, other->diagonal);
    } else if (op == OPERATOR_MUL && other->rank == 0) {
        m.weights = LIBRARY(l, "markov_scaled", other, m.weights);
        m.nugget = LIBRARY(l, "markov_scaled", other, m.nugget);
    } else {
        return NULL;
    }
    return described(l, m);
}

bool markov_declare(Lowerer *l, const Variable *variable, const Value *value) {
    const Markov *m = description_of(value);
    if (m) bind_variable(l, variable, described(l, *m));
    return m != NULL;
}

/* Under a branch or in a loop, the statements that follow might see either value. */
bool markov_assign(Lowerer *l, const Variable *variable, const Value *value) {
    if (!description_of(value)) return false;
    const Value *old = bound_value(l, variable);
    check_same_sizes(l, old->sizes, value->sizes, old->rank, "the two sides");
    const IrBlock *home = description_of(old) ? description_of(old)->block : old->ir->block;
    return home == l->b.block && markov_declare(l, variable, value);
}
