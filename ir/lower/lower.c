/* The entries of a model, each put together from its blocks. */
#include "ir/lower/lower.h"

#include "abi/lend.h"
#include "ir/lower/lowerer.h"
#include "runtime/versions.h"

/* A parameter or a derived value, as `prepare` sized it. */
typedef struct {
    const Stmt *declaration;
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

static Ir *size_array(Lowerer *l, Ir *const *sizes, int rank) {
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

static Value *borrow_container(Lowerer *l, const Variable *variable) {
    const Type type = variable->type;
    const int rank = type_rank(type);
    const BmodLayout reals = type.base == BASE_MATRIX ? BMOD_LEND_MATRICES : BMOD_LEND_REALS;
    const int64_t slot = l->module->n_slots++;
    Ir *sizes[MAX_RANK] = {0}, *stored[MAX_RANK] = {0};
    lower_sizes(l, variable, sizes);
    Ir *args[] = {ir_text(l->module, variable->name), int_constant(l, rank), size_array(l, sizes, rank),
                  int_constant(l, type.base == BASE_INT ? BMOD_LEND_INTS : reals), int_constant(l, slot)};
    check_read(l, "bmod_rt_lend", args, COUNT_OF(args));
    Ir *elements = ir_emit(&l->b, OP_RESTORE_BUFFER, element_type(type), NULL, 0);
    elements->integer = slot;
    storage_order(type, sizes, stored);
    return value_stored(l, type, sizes, ir_view(&l->b, elements, int_constant(l, 0), stored, rank));
}

static void read_data(Lowerer *l, const Stmt *declaration, const BmodData *known) {
    const Variable *variable = declaration->variable;
    lower_set_statement(l, declaration->span);
    bind_variable(l, variable,
                  type_rank(variable->type) ? borrow_container(l, variable)
                                            : read_scalar(l, variable, known));
    check_constraints(l, variable);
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
    if (variable->is_unsaved || !type_rank(variable->type)) return;
    *total = ir_add(&l->b, *total, count_as_real(l, output->sizes, type_rank(variable->type)));
    Ir *shown[] = {*total, ir_real(l->module, MOST_VALUES_IN_A_DRAW)};
    check_that(l, ir_binary(&l->b, OP_LE, shown[0], shown[1]), BMOD_FAULT,
               "a draw would have {} values, and can have at most {}", shown, COUNT_OF(shown));
}

static OutputList declare_outputs(Lowerer *l) {
    OutputList outputs = {0};
    Ir *zero = int_constant(l, 0), *start = zero, *free_start = zero, *total = ir_real(l->module, 0);
    for (int k = 0; k < COUNT_OF(OUTPUT_BLOCKS); k++) {
        const StmtList *block = &l->model->blocks[OUTPUT_BLOCKS[k]];
        for (int i = 0; i < block->count; i++) {
            if (block->items[i]->kind != STMT_DECLARE) continue;
            Output output = {.declaration = block->items[i], .start = start, .free_start = free_start};
            const Variable *variable = output.declaration->variable;
            int rank = type_rank(variable->type);
            lower_set_statement(l, output.declaration->span);
            lower_sizes(l, variable, output.sizes);
            check_draw_size(l, &output, &total);
            Ir *n_free = OUTPUT_BLOCKS[k] == BLOCK_PARAMETERS ? free_count(l, variable, output.sizes) : zero;
            Ir *args[] = {ir_text(l->module, variable->name),
                          int_constant(l, role_of(variable)),
                          int_constant(l, variable->type.base == BASE_INT),
                          n_free,
                          int_constant(l, rank),
                          size_array(l, output.sizes, rank)};
            ir_call_runtime(&l->b, "bmod_rt_declare", IR_VOID, args, COUNT_OF(args));
            start = ir_add(&l->b, start, ir_product(&l->b, output.sizes, rank));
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

/* A variable's place in a draw, where the first index is the fastest. */
static Value *place_in_draw(Lowerer *l, const Output *output, Ir *draw) {
    Type type = output->declaration->variable->type;
    int rank = type_rank(type);
    Ir *reversed[MAX_RANK] = {0};
    for (int d = 0; d < rank; d++) reversed[d] = output->sizes[rank - 1 - d];
    Value *stored = value_stored(l, (Type){BASE_REAL, rank}, reversed,
                                 ir_view(&l->b, draw, output->start, reversed, rank));
    return value_transposed(l, stored, type);
}

/* Writes the variables that these statements declare. */
static void write_draw(Lowerer *l, const OutputList *outputs, Ir *draw, const StmtList *statements) {
    for (int i = 0, next = 0; i < statements->count; i++) {
        const Stmt *stmt = statements->items[i];
        for (; stmt->kind == STMT_DECLARE && next < outputs->count; next++) {
            if (outputs->items[next].declaration != stmt) continue;
            value_assign(l, place_in_draw(l, &outputs->items[next], draw), bound_value(l, stmt->variable));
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
        Value *value = value_settle(l, place_in_draw(l, it, draw));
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
