/* Finds hierarchical priors as the density is lowered, and cuts out of it the functions that abi/prior.h
 * describes. The density itself is left as it is. */
#include "ir/lower/hierarchy.h"

#include <string.h>

/* The location and the scale are the last two arguments of each that has them. */
typedef struct {
    const char *density;
    BmodFamily family;
    bool is_of_logarithm;
} PriorFamily;

static const PriorFamily families[] = {
    {"normal_lpdf", BMOD_NORMAL, false},       {"lognormal_lpdf", BMOD_NORMAL, true},
    {"student_t_lpdf", BMOD_STUDENT_T, false}, {"cauchy_lpdf", BMOD_STUDENT_T, false},
    {"logistic_lpdf", BMOD_LOGISTIC, false},   {"double_exponential_lpdf", BMOD_LAPLACE, false},
    {"gumbel_lpdf", BMOD_GUMBEL, false},       {"std_normal_lpdf", BMOD_STANDARDISED, false}};

typedef struct {
    Ir *view; /* of its unconstrained values */
    LIST(const PriorTerm *) terms;
    IrMap standard_variates; /* loads of its elements that are given a standard normal density */
    IrSlice slice;
    bool is_waiting; /* has a prior that can be used, and is not yet in the order */
} Parameter;

static const PriorFamily *family_of(const Function *function) {
    if (!span_is_library(function->span)) return NULL;
    for (int i = 0; i < COUNT_OF(families); i++)
        if (strcmp(function->name, families[i].density) == 0) return &families[i];
    return NULL;
}

/* Whether the unconstrained values are what the family locates and scales. */
static bool suits(const Variable *parameter, const PriorFamily *family) {
    const Expr *lower = parameter->lower;
    if (parameter->constraint != CONSTRAINT_NONE || parameter->upper || parameter->offset ||
        parameter->multiplier)
        return false;
    if (!lower || !family->is_of_logarithm) return !lower && !family->is_of_logarithm;
    double bound = 0;
    return ast_literal(lower, &bound) && bound == 0;
}

/* The buffer that a value is an element of, or NULL. */
static const Ir *source_of(const Lowerer *l, const Ir *value) {
    if (value->op != OP_LOAD) return NULL;
    const Ir *original = ir_map_get(&l->flattened, value->args[0]->id);
    return original ? original : value->args[0];
}

/* The number of the parameter that the variate is an element of, or -1. */
static int parameter_of(const Lowerer *l, const Ir *variate, const PriorFamily *family) {
    const StmtList *block = &l->model->blocks[BLOCK_PARAMETERS];
    for (int i = 0, number = 0; i < block->count; i++) {
        if (block->items[i]->kind != STMT_DECLARE) continue;
        const Variable *variable = block->items[i]->variable;
        const Value *value = bound_value(l, variable);
        bool is_element =
            value->kind != VALUE_PARTS && value->ir == (value->rank ? source_of(l, variate) : variate);
        if (is_element) return suits(variable, family) ? number : -1;
        number++;
    }
    return -1;
}

/* Whether a call of the function is added in a sum. */
static bool is_added(const Expr *sum, const Function *function) {
    if (!sum || sum->callee.function == function) return sum != NULL;
    if (sum->kind != EXPR_BINARY || (sum->op != OPERATOR_ADD && sum->op != OPERATOR_SUB)) return false;
    return is_added(sum->args.items[0], function) ||
           (sum->op == OPERATOR_ADD && is_added(sum->args.items[1], function));
}

void note_prior(Lowerer *l, const Function *function, Value *const *args) {
    if (l->entry != ENTRY_LOG_DENSITY || !is_added(l->increment, function)) return;
    const PriorFamily *family = family_of(function);
    if (!family) return;
    int count = function->parameters.count;
    Ir *variate = args[0]->ir;
    PriorTerm term = {.parameter = parameter_of(l, variate, family),
                      .family = family->family,
                      .block = l->b.block,
                      .load = variate->op == OP_LOAD ? variate : NULL};
    if (count > 2) term.rows[BMOD_PRIOR_LOCATION] = args[count - 2]->ir;
    if (count > 2) term.rows[BMOD_PRIOR_SCALE] = args[count - 1]->ir;
    if (count > 3) term.rows[BMOD_PRIOR_FREEDOM] = args[1]->ir;
    if (term.family == BMOD_NORMAL && !family->is_of_logarithm && ir_is_real(args[1]->ir, 0) &&
        ir_is_real(args[2]->ir, 1))
        term.family = BMOD_STANDARDISED;
    if (term.parameter >= 0) LIST_PUSH(l->arena, l->prior_terms, arena_copy(l->arena, &term, 1, sizeof term));
}

static bool has_fixed_place(const IrSlicer *slicer, const PriorTerm *term) {
    for (int i = 1; term->load && i < term->load->n_args; i++)
        if (ir_slicer_varies(slicer, term->load->args[i])) return false;
    return !ir_slicer_block_varies(slicer, term->block);
}

static void add_to_slice(IrSlice *slice, const PriorTerm *term) {
    ir_slice_add(slice, term->block->owner);
    for (int row = 0; row < BMOD_PRIOR_ROWS; row++) ir_slice_add(slice, term->rows[row]);
    for (int i = 0; i < term->factors.count; i++) ir_slice_add(slice, term->factors.items[i].value);
    for (int i = 1; term->load && i < term->load->n_args; i++) ir_slice_add(slice, term->load->args[i]);
}

static bool scale_varies(const IrSlicer *slicer, const PriorTerm *term) {
    for (int i = 0; i < term->factors.count; i++)
        if (ir_slicer_varies(slicer, term->factors.items[i].value)) return true;
    return ir_slicer_varies(slicer, term->rows[BMOD_PRIOR_SCALE]);
}

static void take_term(Lowerer *l, Parameter *parameter, const PriorTerm *term) {
    const IrSlicer *slicer = parameter->slice.of;
    if (!scale_varies(slicer, term) || !has_fixed_place(slicer, term)) return;
    if (parameter->terms.count && parameter->terms.items[0]->family != term->family) return;
    IrSlice alone = {.of = slicer};
    add_to_slice(&alone, term);
    if (ir_set_has(&alone.set, parameter->view) || !ir_slice_stands_alone(&alone)) return;
    add_to_slice(&parameter->slice, term);
    LIST_PUSH(l->arena, parameter->terms, term);
    parameter->is_waiting = true;
}

/* Every buffer that a variate is loaded from has the layout of the view, or is flat. */
static Ir *column_of(IrBuilder *b, const Parameter *parameter, const Ir *load) {
    int rank = ir_index_count(load);
    Ir *indices[MAX_RANK] = {ir_int(b->module, 0)};
    for (int d = 0; d < rank; d++) indices[d] = ir_slice_copy_of(&parameter->slice, load->args[d + 1]);
    return rank < 2 ? indices[0] : ir_flat_index(b, ir_sizes(parameter->view), indices, rank);
}

static Ir *count_values(IrBuilder *b, const Parameter *parameter) {
    return ir_product(b, ir_sizes(parameter->view), ir_rank(parameter->view));
}

static Ir *copy_of_row(IrBuilder *b, const IrSlice *slice, const PriorTerm *term, int row) {
    Ir *value = ir_slice_copy_of(slice, term->rows[row]);
    for (int i = 0; row == BMOD_PRIOR_SCALE && i < term->factors.count; i++) {
        const ScaleFactor factor = term->factors.items[i];
        value = ir_binary(b, factor.op, value, ir_slice_copy_of(slice, factor.value));
    }
    return value;
}

static void emit_function(Lowerer *l, Parameter *parameter, Ir *row_length, const char *name) {
    IrBlock *body = ir_add_function(l->module, name);
    IrBuilder b = ir_at_end(l->module, body);
    Ir *result = ir_emit(&b, OP_RESULT, IR_REAL, (Ir *[]){int_constant(l, BMOD_PRIOR_ROWS), row_length}, 2);
    ir_slice_copy(&parameter->slice, body);
    for (int i = 0; i < parameter->terms.count; i++) {
        const PriorTerm *term = parameter->terms.items[i];
        b = ir_at_end(l->module, ir_map_get(&parameter->slice.block_copies, term->block->id));
        Ir *column =
            term->load ? column_of(&b, parameter, term->load) : ir_open_for(&b, count_values(&b, parameter));
        for (int row = 0; row < BMOD_PRIOR_ROWS && term->rows[row]; row++)
            ir_store(&b, result, (Ir *[]){int_constant(l, row), column},
                     copy_of_row(&b, &parameter->slice, term, row));
    }
}

static void emit_prior(Lowerer *l, Parameter *parameter, int number) {
    l->b = ir_at_end(l->module, ir_entry(l->module, ENTRY_PREPARE));
    Ir *args[] = {int_constant(l, number), int_constant(l, l->module->functions.count - ENTRY_COUNT),
                  int_constant(l, parameter->terms.items[0]->family)};
    ir_call_runtime(&l->b, "bmod_rt_declare_prior", IR_VOID, args, COUNT_OF(args));
    Ir *count = count_values(&l->b, parameter);
    Ir *bits = int_constant(l, BMOD_PRIOR_ROW_BITS);
    Ir *n_groups = ir_binary(&l->b, OP_SHR, ir_offset(&l->b, count, (1 << BMOD_PRIOR_ROW_BITS) - 1), bits);
    Ir *row_length = ir_binary(&l->b, OP_SHL, n_groups, bits);
    emit_function(l, parameter, row_length, arena_printf(l->arena, "prior_%d", number));
    emit_function(l, parameter, row_length, arena_printf(l->arena, "prior_%d_adjoint", number));
    l->module->functions.items[l->module->functions.count - 1].is_differentiated = true;
}

static bool is_ready(const Parameter *parameter, const Parameter *all, int count) {
    for (int i = 0; i < count; i++)
        if (all[i].is_waiting && ir_set_has(&parameter->slice.set, all[i].view)) return false;
    return true;
}

/* Each comes after those that it depends on. Where none can come next, the first is given up. */
static void emit_in_order(Lowerer *l, Parameter *all, int count) {
    for (;;) {
        int first = 0;
        while (first < count && !all[first].is_waiting) first++;
        if (first == count) return;
        int next = first;
        while (next < count && !(all[next].is_waiting && is_ready(&all[next], all, count))) next++;
        if (next < count) emit_prior(l, &all[next], next);
        all[next < count ? next : first].is_waiting = false;
    }
}

void lower_priors(Lowerer *l) {
    if (!l->prior_terms.count) return;
    IrSlicer slicer = ir_slicer(l->module, ir_entry(l->module, ENTRY_LOG_DENSITY));
    Parameter *all = ARENA_ARRAY(l->arena, Parameter, l->model->blocks[BLOCK_PARAMETERS].count);
    int count = 0;
    /* The density views the point once for each parameter, in order. */
    IR_EACH (it, slicer.function)
        if (it->op == OP_VIEW) all[count++] = (Parameter){.view = it, .slice.of = &slicer};
    for (int i = 0; i < l->prior_terms.count; i++) {
        const PriorTerm *term = l->prior_terms.items[i];
        if (term->family != BMOD_STANDARDISED)
            take_term(l, &all[term->parameter], term);
        else if (term->load)
            ir_set_add(l->arena, &all[term->parameter].standard_variates, term->load);
    }
    for (Parameter *it = all; it < all + count; it++) {
        PriorTerm *term = ARENA_NEW(l->arena, PriorTerm);
        if (it->standard_variates.count && find_scaled_use(&slicer, it->view, &it->standard_variates, term))
            take_term(l, it, term);
    }
    emit_in_order(l, all, count);
}
