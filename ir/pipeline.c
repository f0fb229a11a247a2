#include "ir/pipeline.h"

#include "ir/autodiff/autodiff.h"
#include "ir/lower/lower.h"
#include "ir/opt/passes.h"

#include <assert.h>
#include <string.h>

typedef enum { ON_MODULE, ON_HOT_FUNCTIONS, ON_ALL_FUNCTIONS, ADDS_TANGENTS, DIFFERENTIATES } Reach;

/* What holds of the IR after lowering, until a pass spoils it. */
typedef enum {
    FORWARD = 1,    /* the density is a sum of `target` terms, with no adjoints */
    PRIMITIVES = 2, /* the library's functions are whole, and have their partials */
    SCALAR = 4,     /* no value has lanes, but in functions of duals, which a pass that needs this skips */
    SHAPED = 8,     /* buffers have their dimensions, so accesses can be compared index by index */
    UNPLACED = 16,  /* buffers have no storage yet, and every function sees the values of `prepare` */
} Form;

/* No pass relies on another's analyses: each numbers the instructions and finds the uses for itself. */
typedef struct {
    const char *name;
    Reach reach;
    void (*on_module)(IrModule *module);
    void (*on_function)(IrModule *module, IrBlock *function);
    unsigned needs, spoils; /* sets of Form */
    bool is_required;
} Pass;

static void clean_up(IrModule *module) {
    opt_simplify(module);
    opt_remove_dead_code(module);
}

#define WHOLE(function) ON_MODULE, .on_module = (function)
#define HOT(function) ON_HOT_FUNCTIONS, .on_function = (function)
#define ALL(function) ON_ALL_FUNCTIONS, .on_function = (function)

static const Pass simplify = {"simplify", WHOLE(clean_up), .needs = UNPLACED};
static const Pass trace = {"trace", WHOLE(opt_trace), .needs = FORWARD | PRIMITIVES, .is_required = true};
static const Pass unroll = {"unroll", HOT(opt_unroll), .needs = SCALAR};
static const Pass split = {"split", HOT(opt_split_small_arrays), .needs = SCALAR | SHAPED};
static const Pass contract = {"contract", HOT(opt_contract), .needs = SHAPED};
static const Pass terms = {"terms", WHOLE(opt_split_terms), .needs = FORWARD};
static const Pass hoist = {"hoist", HOT(opt_hoist), .needs = UNPLACED};
static const Pass hoist_regions = {"hoist", HOT(opt_hoist_regions), .needs = SHAPED};
static const Pass hoist_guarded = {"hoist", HOT(opt_hoist_guarded), .needs = SHAPED};
static const Pass stage = {"stage", WHOLE(opt_stage), .needs = FORWARD};
static const Pass scale = {"scale", WHOLE(opt_scale_recurrences), .needs = FORWARD | PRIMITIVES};
static const Pass roots = {"roots", HOT(opt_skip_roots), .needs = SCALAR | SHAPED};
static const Pass copies = {"copies", HOT(opt_share_copies), .needs = SHAPED};
static const Pass repeats = {"repeats", HOT(opt_share_repeats), .needs = FORWARD | SHAPED};
static const Pass products = {"products", WHOLE(opt_data_products), .needs = FORWARD | SHAPED};
static const Pass fuse = {"fuse", HOT(opt_fuse), .needs = SCALAR | SHAPED};
static const Pass reciprocals = {"reciprocals", HOT(opt_reciprocals), .needs = PRIMITIVES};
static const Pass tabulate = {"tabulate", HOT(opt_tabulate), .needs = PRIMITIVES | SHAPED};
static const Pass rows = {"rows", WHOLE(opt_rows), .needs = FORWARD | PRIMITIVES};
static const Pass tangent = {"tangent", ADDS_TANGENTS, .needs = FORWARD | PRIMITIVES | SCALAR | SHAPED,
                             .is_required = true};
static const Pass grad = {"grad", DIFFERENTIATES, .needs = FORWARD | PRIMITIVES | SCALAR | SHAPED,
                          .spoils = FORWARD, .is_required = true};
static const Pass hessian = {"hessian", WHOLE(ad_hessian), .needs = PRIMITIVES | SCALAR | SHAPED,
                             .is_required = true};
static const Pass expand_scalar = {"expand", ALL(opt_expand_scalar_primitives), .spoils = PRIMITIVES,
                                   .is_required = true};
static const Pass recurrences = {"recurrences", HOT(opt_recurrences), .needs = SCALAR | SHAPED};
static const Pass distribute = {"distribute", HOT(opt_distribute), .needs = SCALAR | SHAPED};
static const Pass shifts = {"shifts", HOT(opt_separate_shifts), .needs = SCALAR | SHAPED};
static const Pass estimate = {"estimate", WHOLE(opt_estimate_cost), .needs = SCALAR, .is_required = true};
static const Pass find_blocks = {"blocks", WHOLE(opt_find_blocks), .needs = SCALAR | SHAPED};
static const Pass vectorise = {"vectorise", WHOLE(opt_vectorise), .needs = SCALAR | SHAPED, .spoils = SCALAR};
static const Pass expand = {"expand", ALL(opt_expand_primitives), .spoils = PRIMITIVES, .is_required = true};
static const Pass flatten = {"flatten", WHOLE(opt_flatten), .needs = SHAPED, .spoils = SHAPED,
                             .is_required = true};
static const Pass outline_blocks = {"blocks", WHOLE(opt_outline_blocks), .needs = UNPLACED};
static const Pass strips = {"strips", HOT(opt_strips), .needs = UNPLACED};
static const Pass place = {"place", WHOLE(opt_place), .needs = UNPLACED, .spoils = UNPLACED,
                           .is_required = true};
static const Pass cut = {"cut", WHOLE(opt_cut)};

static const Pass *const passes[] = {
    &simplify, &trace,
    /* Small things become scalars. The second unrolling reaches the inner loops of triangular nests. */
    &scale, &unroll, &simplify, &roots, &unroll, &simplify, &split, &contract, &simplify,
    /* Work on data alone leaves the density. */
    &terms, &hoist, &simplify, &stage, &simplify,
    /* What is left is done as seldom as may be. */
    &repeats, &copies, &fuse, &contract, &simplify, &terms, &hoist, &simplify, &reciprocals, &hoist_regions,
    &tabulate, &simplify, &rows, &products, &simplify, &hoist_guarded, &simplify,
    /* The gradient, and its loops. */
    &tangent, &grad, &hessian, &expand_scalar, &simplify, &hoist_guarded, &recurrences, &simplify,
    &distribute, &shifts, &estimate,
    /* Threads, lanes and addresses. */
    &find_blocks, &vectorise, &expand, &flatten, &outline_blocks, &simplify, &hoist, &strips, &hoist,
    &simplify, &place, &cut};

static bool is_listed(const char *list, const char *name) {
    while (list && *list) {
        const size_t length = strcspn(list, ",");
        if (length == strlen(name) && memcmp(list, name, length) == 0) return true;
        list += list[length] == ',' ? length + 1 : length;
    }
    return false;
}

bool pipeline_disables(const char *list, const char *name) {
    return is_listed(list, name) || is_listed(list, "all");
}

PassNames pipeline_pass_names(Arena *arena, bool are_required) {
    PassNames names = {0};
    static const char *const of_lowering[] = {"sizes", "slopes", "linear", "markov"};
    for (int i = 0; i < COUNT_OF(of_lowering) && !are_required; i++) LIST_PUSH(arena, names, of_lowering[i]);
    for (int i = 0; i < COUNT_OF(passes); i++) {
        int first = 0;
        while (strcmp(passes[first]->name, passes[i]->name) != 0) first++;
        if (first == i && passes[i]->is_required == are_required) LIST_PUSH(arena, names, passes[i]->name);
    }
    return names;
}

bool pipeline_knows(Arena *arena, const char *list, BmodError *error) {
    const PassNames names = pipeline_pass_names(arena, false);
    const char *known = "all";
    for (int i = 0; i < names.count; i++) known = arena_printf(arena, "%s,%s", known, names.items[i]);
    for (char *rest = list ? arena_printf(arena, "%s", list) : NULL; rest;) {
        const char *name = strsep(&rest, ",");
        if (!is_listed(known, name))
            return bmod_fail(error, "'%s' is not an optimisation; the names are %s", name, known);
    }
    return true;
}

/* Returns what went wrong, or NULL. */
static const char *run_pass(IrModule *module, const Pass *pass, bool has_tangents) {
    const char *undifferentiable = NULL;
    if (pass->reach == ON_MODULE) pass->on_module(module);
    for (int i = 0; i < module->functions.count && pass->reach != ON_MODULE && !undifferentiable; i++) {
        const IrFunction *function = &module->functions.items[i];
        if (pass->reach == DIFFERENTIATES)
            undifferentiable = function->is_differentiated ? ad_reverse(module, function->body) : NULL;
        else if (pass->reach == ADDS_TANGENTS)
            undifferentiable = function->has_duals ? ad_tangent_of_duals(module, function->body) : NULL;
        else if (function->has_duals && has_tangents && (pass->needs & SCALAR))
            continue;
        else if (pass->reach == ON_ALL_FUNCTIONS || ir_is_hot(i))
            pass->on_function(module, function->body);
    }
    for (int i = 0; i < module->functions.count && pass->on_module != clean_up; i++)
        if (pass->reach != ON_HOT_FUNCTIONS || ir_is_hot(i))
            ir_apply_replacements(module->functions.items[i].body);
    return undifferentiable ? arena_printf(module->arena, "%s has no derivative", undifferentiable) : NULL;
}

IrModule *pipeline_run(Arena *arena, TypedModel *model, const PipelineOptions *options, BmodError *error) {
    int end = COUNT_OF(passes);
    while (options->stop_after && end > 0 && strcmp(passes[end - 1]->name, options->stop_after) != 0) end--;
    if (end == 0 && strcmp(options->stop_after, "lower") != 0) {
        bmod_fail(error, "there is no pass named '%s'", options->stop_after);
        return NULL;
    }
    const LowerOptions lowering = {.known =
                                       pipeline_disables(options->disabled, "sizes") ? NULL : options->data,
                                   .assumptions = options->assumptions,
                                   .omits_jacobian = options->omits_jacobian,
                                   .compiles_slopes = !pipeline_disables(options->disabled, "slopes"),
                                   .finds_linear = !pipeline_disables(options->disabled, "linear"),
                                   .finds_markov = !pipeline_disables(options->disabled, "markov")};
    IrModule *module = lower_model(arena, model, lowering);
    module->lanes = options->lanes;
    module->wants_hessian = options->wants_hessian;
    module->is_fine_grained = options->is_fine_grained;
    ad_marked_slopes(module);
    const char *last = "lower", *fault = options->verifies_each_pass ? ir_verify(module) : NULL;
    unsigned spoilt = 0;
    for (int i = 0; i < end && !fault; i++) {
        const Pass *pass = passes[i];
        assert(!(pass->needs & spoilt));
        spoilt |= pass->spoils;
        if (!pass->is_required && pipeline_disables(options->disabled, pass->name)) continue;
        last = pass->name;
        fault = run_pass(module, pass, spoilt & FORWARD);
        if (!fault && (options->verifies_each_pass || i + 1 == end)) fault = ir_verify(module);
    }
    if (!fault) return module;
    bmod_fail(error, "a fault in bmod itself, after its pass '%s': %s. Please report it, with the model",
              last, fault);
    return NULL;
}
