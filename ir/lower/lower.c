/* The entries of a model, each put together from its blocks. */
#include "ir/lower/lower.h"

#include "abi/lend.h"
#include "ir/lower/lowerer.h"

/* A parameter or a derived value, as `prepare` sized it. */
typedef struct {
    const Stmt *declaration;
    int rank; /* a variable that has parts is saved as one vector */
    Ir *sizes[MAX_RANK];
    Ir *start;      /* in a draw */
    Ir *free_start; /* in the unconstrained point */
} Output;

typedef LIST(Output) OutputList;

enum { MOST_VALUES_IN_A_DRAW = 100000000 };

static const BlockKind OUTPUT_BLOCKS[] = {BLOCK_PARAMETERS, BLOCK_TRANSFORMED_PARAMETERS,
                                          BLOCK_GENERATED_QUANTITIES};

static void begin_entry(Lowerer *l, IrEntry entry, const char *name) {
    l->b = ir_at_end(l->module, ir_add_function(l->module, name));
    l->entry = entry;
    bool keeps_target = entry == ENTRY_LOG_DENSITY || entry == ENTRY_EXPLAIN || entry == ENTRY_TRACE;
    l->target = keeps_target ? ir_cell(&l->b, IR_REAL, ir_real(l->module, 0)) : NULL;
}

/* Its scalars are final afterwards, and so are read once. */
static void lower_derived(Lowerer *l, const StmtList *block) {
    lower_statements(l, block);
    for (int i = 0; i < block->count; i++) {
        const Stmt *stmt = block->items[i];
        if (stmt->kind != STMT_DECLARE) continue;
        lower_set_statement(l, stmt->span);
        bind_variable(l, stmt->variable, value_settle(l, bound_value(l, stmt->variable)));
        check_constraints(l, stmt->variable);
    }
}

static BmodRole role_of(const Variable *variable) {
    if (variable->block == BLOCK_PARAMETERS) return BMOD_PARAMETER;
    if (variable->is_unsaved) return BMOD_UNSAVED;
    return variable->block == BLOCK_TRANSFORMED_PARAMETERS ? BMOD_TRANSFORMED_PARAMETER
                                                           : BMOD_GENERATED_QUANTITY;
}

/* Refuses at once what would otherwise fill the memory with the names of columns. */
static void check_draw_size(Lowerer *l, const Output *output, Ir **total) {
    const Variable *variable = output->declaration->variable;
    if (variable->is_unsaved || !output->rank) return;
    *total = ir_add(&l->b, *total, count_as_real(l, output->sizes, output->rank));
    Ir *shown[] = {*total, ir_real(l->module, MOST_VALUES_IN_A_DRAW)};
    check_that(l, ir_binary(&l->b, OP_LE, shown[0], shown[1]), BMOD_FAULT,
               "a draw would have {} values, and can have at most {}", shown, COUNT_OF(shown));
}

/* Sizes the output, and tells the runtime of it. Returns the count of its unconstrained values. */
static Ir *declare_output(Lowerer *l, Output *output, Ir **total) {
    const Variable *variable = output->declaration->variable;
    lower_set_statement(l, output->declaration->span);
    Value *shape = type_has_parts(variable->type) ? allocate_declared(l, variable) : NULL;
    output->rank = shape ? 1 : type_rank(variable->type);
    if (shape)
        output->sizes[0] = parts_count(l, variable, shape, false);
    else
        lower_sizes(l, variable, output->sizes);
    check_draw_size(l, output, total);
    Ir *n_free = int_constant(l, 0);
    if (variable->block == BLOCK_PARAMETERS)
        n_free = shape ? parts_count(l, variable, shape, true) : free_count(l, variable, output->sizes);
    Ir *args[] = {ir_text(l->module, variable->name),
                  int_constant(l, role_of(variable)),
                  int_constant(l, type_is_all_ints(variable->type)),
                  n_free,
                  int_constant(l, output->rank),
                  size_array(l, output->sizes, output->rank)};
    ir_call_runtime(&l->b, "bmod_rt_declare", IR_VOID, args, COUNT_OF(args));
    if (shape) parts_name_columns(l, variable, shape);
    return n_free;
}

static OutputList declare_outputs(Lowerer *l) {
    OutputList outputs = {0};
    Ir *zero = int_constant(l, 0), *start = zero, *free_start = zero, *total = ir_real(l->module, 0);
    for (int k = 0; k < COUNT_OF(OUTPUT_BLOCKS); k++) {
        const StmtList *block = &l->model->blocks[OUTPUT_BLOCKS[k]];
        for (int i = 0; i < block->count; i++) {
            if (block->items[i]->kind != STMT_DECLARE) continue;
            Output output = {.declaration = block->items[i], .start = start, .free_start = free_start};
            Ir *n_free = declare_output(l, &output, &total);
            start = ir_add(&l->b, start, ir_product(&l->b, output.sizes, output.rank));
            free_start = ir_add(&l->b, free_start, n_free);
            LIST_PUSH(l->arena, outputs, output);
        }
    }
    l->module->dimension = free_start;
    return outputs;
}

static bool is_parameter(const Output *output) {
    return output->declaration->variable->block == BLOCK_PARAMETERS;
}

static void lower_parameters(Lowerer *l, const OutputList *outputs) {
    Ir *point = ir_argument(&l->b, IR_REAL, ARGUMENT_IN);
    for (const Output *it = outputs->items; it < outputs->items + outputs->count && is_parameter(it); it++) {
        const Variable *variable = it->declaration->variable;
        lower_set_statement(l, it->declaration->span);
        bind_variable(l, variable, constrain(l, variable, it->sizes, point, it->free_start));
    }
}

static void write_output(Lowerer *l, const Output *output, Ir *draw) {
    const Variable *variable = output->declaration->variable;
    Value *value = bound_value(l, variable);
    if (value->kind == VALUE_PARTS)
        parts_write_to_draw(l, variable, value, draw, output->start);
    else
        value_assign(l, place_in_draw(l, variable->type, output->sizes, draw, output->start), value);
}

/* Writes the variables that these statements declare. */
static void write_draw(Lowerer *l, const OutputList *outputs, Ir *draw, const StmtList *statements) {
    for (int i = 0, next = 0; i < statements->count; i++) {
        const Stmt *stmt = statements->items[i];
        for (; stmt->kind == STMT_DECLARE && next < outputs->count; next++) {
            if (outputs->items[next].declaration != stmt) continue;
            write_output(l, &outputs->items[next], draw);
            break;
        }
    }
}

/* Each block is written once it is done, so that a rejection loses only what comes after. */
static void lower_generate(Lowerer *l, const OutputList *outputs) {
    Ir *draw = ir_argument(&l->b, IR_REAL, ARGUMENT_OUT);
    lower_parameters(l, outputs);
    write_draw(l, outputs, draw, &l->model->blocks[BLOCK_PARAMETERS]);
    StmtList parts[3] = {l->model->blocks[BLOCK_TRANSFORMED_PARAMETERS]};
    split_off_unsaved(l, &l->model->blocks[BLOCK_GENERATED_QUANTITIES], &parts[1], &parts[2]);
    for (int k = 0; k < COUNT_OF(parts); k++) {
        if (k == 2 && parts[k].count)
            ir_open_if(
                &l->b,
                ir_convert(&l->b, ir_call_runtime(&l->b, "bmod_rt_wants_unsaved", IR_INT, NULL, 0), IR_BOOL));
        lower_derived(l, &parts[k]);
        write_draw(l, outputs, draw, &parts[k]);
    }
}

static void lower_unconstrain(Lowerer *l, const OutputList *outputs) {
    Ir *draw = ir_argument(&l->b, IR_REAL, ARGUMENT_IN), *point = ir_argument(&l->b, IR_REAL, ARGUMENT_OUT);
    for (const Output *it = outputs->items; it < outputs->items + outputs->count && is_parameter(it); it++) {
        const Variable *variable = it->declaration->variable;
        Value *value = type_has_parts(variable->type)
                           ? parts_read_from_draw(l, variable, draw, it->start)
                           : value_settle(l, place_in_draw(l, variable->type, it->sizes, draw, it->start));
        lower_set_statement(l, it->declaration->span);
        bind_variable(l, variable, value);
        check_constraints(l, variable);
        unconstrain(l, variable, value, point, it->free_start);
    }
}

static void lower_density(Lowerer *l, const OutputList *outputs) {
    lower_parameters(l, outputs);
    lower_derived(l, &l->model->blocks[BLOCK_TRANSFORMED_PARAMETERS]);
    lower_statements(l, &l->model->blocks[BLOCK_MODEL]);
    if (l->entry != ENTRY_EXPLAIN) return;
    Ir *result = ir_view(&l->b, ir_argument(&l->b, IR_REAL, ARGUMENT_OUT2), int_constant(l, 0), NULL, 0);
    ir_store(&l->b, result, NULL, ir_load(&l->b, l->target, NULL));
}

/* Whitening needs a container of unconstrained values, and another parameter to scale them. */
static bool may_have_structure(const OutputList *outputs) {
    int n_parameters = 0;
    bool has_container = false;
    for (const Output *it = outputs->items; it < outputs->items + outputs->count && is_parameter(it); it++) {
        const Variable *variable = it->declaration->variable;
        has_container |= type_rank(variable->type) && variable->constraint == CONSTRAINT_NONE &&
                         !variable->lower && !variable->upper;
        n_parameters++;
    }
    return has_container && n_parameters > 1;
}

static void lower_trace(Lowerer *l, const OutputList *outputs) {
    l->omits_checks = true;
    if (may_have_structure(outputs)) lower_density(l, outputs);
    l->omits_checks = false;
}

/* NULL if it must be done again. */
static IrModule *try_lowering(Arena *arena, TypedModel *model, LowerOptions options, IrMap *markov_needs) {
    const BmodData *known = options.known;
    IrModule *module = ir_module_new(arena);
    Lowerer *l = ARENA_NEW(arena, Lowerer);
    *l = (Lowerer){.arena = arena, .module = module, .model = model, .frame = ARENA_NEW(arena, CallFrame)};
    l->options = options;
    l->markov_needs = markov_needs;
    l->milestones = source_milestones(arena, model->source);
    module->n_slots = BMOD_LOANS_SLOT + 1;
    module->library = (IrLibrary){l, expand_library_function};
    module->source_name = model->source->name;
    module->assumptions = options.assumptions;
    module->source = model->source->text;
    module->schema = bmod_schema_text(arena, model->schema);

    begin_entry(l, ENTRY_PREPARE, "prepare");
    /* Built samplers and libraries also serve callers that want no Jacobian. */
    if (!known) l->jacobian_weight = ir_call_runtime(&l->b, "bmod_rt_jacobian_weight", IR_REAL, NULL, 0);
    const StmtList *data = &model->blocks[BLOCK_DATA];
    for (int i = 0; i < data->count; i++)
        if (data->items[i]->kind == STMT_DECLARE) read_data(l, data->items[i], known);
    lower_derived(l, &l->model->blocks[BLOCK_TRANSFORMED_DATA]);
    OutputList outputs = declare_outputs(l);

    begin_entry(l, ENTRY_LOG_DENSITY, "log_density");
    module->functions.items[ENTRY_LOG_DENSITY].is_differentiated = true;
    lower_density(l, &outputs);
    begin_entry(l, ENTRY_EXPLAIN, "explain");
    lower_density(l, &outputs);
    begin_entry(l, ENTRY_GENERATE, "generate");
    lower_generate(l, &outputs);
    begin_entry(l, ENTRY_UNCONSTRAIN, "unconstrain");
    lower_unconstrain(l, &outputs);
    begin_entry(l, ENTRY_TRACE, "trace");
    lower_trace(l, &outputs);
    begin_entry(l, ENTRY_HESSIAN_TIMES, "hessian_times"); /* which a pass fills */
    lower_auxiliaries(l);
    lower_priors(l);
    return l->must_repeat ? NULL : module;
}

IrModule *lower_model(Arena *arena, TypedModel *model, LowerOptions options) {
    IrMap *markov_needs = ARENA_NEW(arena, IrMap);
    IrModule *module = NULL;
    while (!module) module = try_lowering(arena, model, options, markov_needs);
    return module;
}
