#include "compiler/pipeline.h"

#include "autodiff/autodiff.h"
#include "ir/lower/lower.h"
#include "opt/passes.h"

#include <string.h>

typedef enum { ON_MODULE, ON_HOT_FUNCTIONS, ON_ALL_FUNCTIONS, DIFFERENTIATES } Reach;

typedef struct {
    const char *name;
    Reach reach;
    void (*on_module)(IrModule *module);
    void (*on_function)(IrModule *module, IrBlock *function);
    bool is_required;
} Pass;

static void clean_up(IrModule *module) {
    opt_simplify(module);
    opt_remove_dead_code(module);
}

#define SIMPLIFY \
    { "simplify", ON_MODULE, .on_module = clean_up }
#define HOT(name, function) \
    { name, ON_HOT_FUNCTIONS, .on_function = (function) }

static const Pass passes[] = {
    SIMPLIFY,
    HOT("unroll", opt_unroll),
    SIMPLIFY,
    HOT("unroll", opt_unroll), /* the inner loops of triangular nests */
    SIMPLIFY,
    HOT("split", opt_split_small_arrays),
    HOT("contract", opt_contract),
    SIMPLIFY,
    {"terms", ON_MODULE, .on_module = opt_split_terms},
    HOT("hoist", opt_hoist),
    SIMPLIFY,
    {"stage", ON_MODULE, .on_module = opt_stage},
    SIMPLIFY,
    HOT("fuse", opt_fuse),
    HOT("contract", opt_contract),
    SIMPLIFY,
    {"terms", ON_MODULE, .on_module = opt_split_terms},
    HOT("hoist", opt_hoist),
    SIMPLIFY,
    HOT("reciprocals", opt_reciprocals),
    HOT("hoist", opt_hoist_regions),
    HOT("tabulate", opt_tabulate),
    SIMPLIFY,
    {"rows", ON_MODULE, .on_module = opt_rows},
    SIMPLIFY,
    HOT("hoist", opt_hoist_guarded),
    SIMPLIFY,
    {"grad", DIFFERENTIATES, .is_required = true},
    {"expand", ON_ALL_FUNCTIONS, .on_function = opt_expand_scalar_primitives, .is_required = true},
    SIMPLIFY,
    HOT("hoist", opt_hoist_guarded),
    HOT("recurrences", opt_recurrences),
    SIMPLIFY,
    HOT("distribute", opt_distribute),
    {"estimate", ON_MODULE, .on_module = opt_estimate_cost, .is_required = true},
    {"blocks", ON_MODULE, .on_module = opt_find_blocks},
    {"vectorise", ON_MODULE, .on_module = opt_vectorise},
    {"expand", ON_ALL_FUNCTIONS, .on_function = opt_expand_primitives, .is_required = true},
    {"flatten", ON_MODULE, .on_module = opt_flatten, .is_required = true},
    {"blocks", ON_MODULE, .on_module = opt_outline_blocks},
    SIMPLIFY,
    HOT("hoist", opt_hoist),
    HOT("strips", opt_strips),
    HOT("hoist", opt_hoist),
    SIMPLIFY,
    {"place", ON_MODULE, .on_module = opt_place, .is_required = true},
    {"cut", ON_MODULE, .on_module = opt_cut},
};

static bool is_listed(const char *list, const char *name) {
    for (size_t length = 0; list && *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && memcmp(list, name, length) == 0) return true;
    }
    return false;
}

static bool is_disabled(const PipelineOptions *options, const char *name) {
    return is_listed(options->disabled, name) || is_listed(options->disabled, "all");
}

bool pipeline_knows(Arena *arena, const char *list, BmodError *error) {
    const char *known = "all,sizes";
    for (int i = 0; i < COUNT_OF(passes); i++)
        if (!passes[i].is_required && !is_listed(known, passes[i].name))
            known = arena_printf(arena, "%s,%s", known, passes[i].name);
    for (char *rest = list ? arena_printf(arena, "%s", list) : NULL, *name; (name = strsep(&rest, ","));)
        if (!is_listed(known, name))
            return bmod_fail(error, "'%s' is not an optimisation; the names are %s", name, known);
    return true;
}

/* Returns what went wrong, or NULL. */
static const char *run_pass(IrModule *module, const Pass *pass) {
    const char *undifferentiable = NULL;
    if (pass->reach == ON_MODULE) pass->on_module(module);
    for (int i = 0; i < module->functions.count && pass->reach != ON_MODULE && !undifferentiable; i++) {
        const IrFunction *function = &module->functions.items[i];
        if (pass->reach == DIFFERENTIATES)
            undifferentiable = function->is_differentiated ? ad_reverse(module, function->body) : NULL;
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
    while (options->stop_after && end > 0 && strcmp(passes[end - 1].name, options->stop_after) != 0) end--;
    if (end == 0 && strcmp(options->stop_after, "lower") != 0) {
        bmod_fail(error, "there is no pass named '%s'", options->stop_after);
        return NULL;
    }
    IrModule *module = lower_model(arena, model, is_disabled(options, "sizes") ? NULL : options->data,
                                   options->omits_jacobian);
    module->lanes = options->lanes;
    module->is_fine_grained = options->is_fine_grained;
    const char *last = "lower", *fault = options->verifies_each_pass ? ir_verify(module) : NULL;
    for (int i = 0; i < end && !fault; i++) {
        const Pass *pass = &passes[i];
        if (!pass->is_required && is_disabled(options, pass->name)) continue;
        last = pass->name;
        fault = run_pass(module, pass);
        if (!fault && (options->verifies_each_pass || i + 1 == end)) fault = ir_verify(module);
    }
    if (!fault) return module;
    bmod_fail(error, "a fault in bmod itself, after its pass '%s': %s. Please report it, with the model",
              last, fault);
    return NULL;
}
