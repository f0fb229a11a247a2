#include "analysis/sensitivity/variants.h"

#include "analysis/draws/derived.h"
#include "analysis/draws/health.h"
#include "analysis/study/refit.h"
#include "parser/parser.h"
#include "runtime/data/loader.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/read.h"
#include "runtime/parallel.h"

#include <string.h>

static bool defines(const Stmt *statement, const char *name) {
    if (statement->kind == STMT_DECLARE) return statement->value && !strcmp(statement->variable->name, name);
    return statement->kind == STMT_ASSIGN && statement->left->kind == EXPR_NAME &&
           !strcmp(statement->left->text, name);
}

static bool is_number(const Expr *expr) {
    if (expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY || expr->kind == EXPR_CALL) {
        for (int i = 0; i < expr->args.count; i++)
            if (!is_number(expr->args.items[i])) return false;
        return true;
    }
    return expr->kind == EXPR_INT || expr->kind == EXPR_REAL;
}

/* The statement that defines the name, in the short form or at the top of `transformed data`; or NULL. */
static const Stmt *find_definition(const Study *fit, const char *name) {
    Diags diags = {.arena = fit->arena};
    const Program *program = parse_program(fit->arena, fit->source, &diags);
    if (!program) return NULL;
    const StmtList *statements =
        program_is_short(program) ? &program->statements : &program->blocks[BLOCK_TRANSFORMED_DATA];
    for (int i = statements->count - 1; i >= 0; i--)
        if (defines(statements->items[i], name)) return statements->items[i];
    return NULL;
}

static bool check_variable(const Study *fit, const char *name, const Stmt *definition, BmodError *error) {
    if (definition)
        return (is_number(definition->value) && definition->op == OPERATOR_NONE) ||
               bmod_fail(error, "%s: cannot vary '%s', which is not defined as a number",
                         span_location(fit->arena, definition->span), name);
    const DataVariable *datum = variable_named(fit->data, name);
    if (!datum)
        return bmod_fail(error,
                         "cannot vary '%s': it is neither in the data of %s nor a constant of its model, "
                         "defined as in '%s = 5;'",
                         name, fit->name, name);
    return (datum->column && datum->column->count == 1) ||
           bmod_fail(error, "cannot vary '%s': the data give it several values, not one", name);
}

static Source with_definition(const Study *fit, const Stmt *definition, const char *value) {
    const Span span = definition->value->span;
    const char *text = span.source->text;
    const char *changed = arena_printf(fit->arena, "%.*s%s%s", span.start, text, value, text + span.end);
    return (Source){.name = fit->source->name, .text = changed, .length = strlen(changed)};
}

static Study *open_variant(const Study *fit, const Stmt *definition, const char *setting, BmodError *error) {
    const char *path = arena_printf(fit->arena, "%s/" BMOD_FIT_DATA, bmod_fit_home(fit->arena, fit->name));
    const BmodDataOptions data = {.paths = {&path, 1}, .settings = {&setting, !definition}};
    const Source source =
        definition ? with_definition(fit, definition, strchr(setting, '=') + 1) : *fit->source;
    Study *study = study_of_source(&source, &data, fit->seed, error);
    if (study) study->name = setting;
    return study;
}

/* As the fit was sampled; what its manifest does not say is as usual. */
static RefitPlan plan_like(const Study *fit) {
    RefitPlan plan = {bmod_default_settings(), BMOD_DEFAULT_CHAINS, 1};
    const json_t *options = json_object_get(fit->manifest, "options");
    const struct {
        const char *key;
        int64_t *field, least, most;
    } counts[] = {{"chains", &plan.n_chains, 1, 10000},
                  {"draws", &plan.sampler.n_draws, 1, 1000000000},
                  {"warmup", &plan.sampler.n_warmup, 1, 1000000000},
                  {"max_depth", &plan.sampler.max_depth, 1, BMOD_DEPTH_LIMIT}};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        const int64_t value = json_integer_value(json_object_get(options, counts[i].key));
        if (value >= counts[i].least && value <= counts[i].most) *counts[i].field = value;
    }
    const double target = json_number_value(json_object_get(options, "target_accept"));
    if (target > 0 && target < 1) plan.sampler.target_accept = target;
    plan.sampler.as_written = json_is_true(json_object_get(options, "as_written"));
    return plan;
}

/* The study takes over the draws and the manifest. */
static void complete(Variant *variant, Refit *refit) {
    Study *study = variant->study;
    study->draws = refit->draws;
    study->manifest = refit->manifest;
    study->n_draws = count_draws(refit->draws);
    *refit = (Refit){0};
    variant->has_evidence = study_evidence(study, (Scale){0}, &variant->evidence, &variant->no_evidence);
    if (variant->has_evidence)
        variant->warnings = variant->evidence.warnings;
    else
        examine_draws(study->draws, study->manifest, study->name, &variant->warnings);
}

bool refit_variants(const Study *fit, const char *name, const BmodWords *values, Variant *variants,
                    BmodError *error) {
    if (fit->is_prior)
        return bmod_fail(error, "%s was run with --prior, and only a posterior can be refitted", fit->name);
    const Stmt *definition = find_definition(fit, name);
    if (!check_variable(fit, name, definition, error)) return false;
    const RefitPlan plan = plan_like(fit);
    Refit *refits = ARENA_ARRAY(fit->arena, Refit, values->count);
    bool ok = true;
    for (int v = 0; ok && v < values->count; v++) {
        const char *setting = arena_printf(fit->arena, "%s=%s", name, values->items[v]);
        variants[v].study = open_variant(fit, definition, setting, error);
        const BmodInstance *instance = variants[v].study ? study_instance(variants[v].study, error) : NULL;
        ok = (instance && refit_begin(&refits[v], instance, &plan, error)) ||
             bmod_fail(error, "with %s: %s", setting, error->text);
    }
    const int failed = ok ? refit_run(refits, values->count, bmod_core_count(), false, error) : -1;
    if (failed >= 0) ok = bmod_fail(error, "with %s: %s", variants[failed].study->name, error->text);
    for (int v = 0; v < values->count; v++) {
        if (ok) complete(&variants[v], &refits[v]);
        refit_free(&refits[v]);
    }
    return ok;
}
