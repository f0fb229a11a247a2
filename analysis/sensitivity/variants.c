#include "analysis/sensitivity/variants.h"

#include "analysis/draws/health.h"
#include "analysis/draws/quantities.h"
#include "analysis/study/question.h"
#include "parser/parser.h"
#include "runtime/data/loader.h"
#include "runtime/fit/run.h"
#include "runtime/owned.h"
#include "support/parallel.h"

#include <math.h>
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

/* The text changes, and not only the tree, since a fit carries its source and messages quote that. */
static Source with_definition(const Study *fit, const Stmt *definition, const char *value) {
    const Span span = definition->value->span;
    const char *text = span.source->text;
    const char *changed = arena_printf(fit->arena, "%.*s%s%s", span.start, text, value, text + span.end);
    return (Source){.name = fit->source->name, .text = changed, .length = strlen(changed)};
}

static Study *open_variant(const Study *fit, const Stmt *definition, const char *setting, BmodError *error) {
    BmodDataOptions data = bmod_fit_data(fit->arena, fit->fit);
    if (!definition) LIST_PUSH(fit->arena, data.settings, setting);
    const Source source =
        definition ? with_definition(fit, definition, strchr(setting, '=') + 1) : *fit->source;
    Study *study = study_of_model(fit->arena, arena_copy(fit->arena, &source, 1, sizeof source),
                                  bmod_data_request(&data), fit->seed, error);
    if (study) study->name = setting;
    return study;
}

/* As the fit was sampled; what its manifest does not say is as usual. */
static BmodPlan plan_like(const Study *fit) {
    BmodPlan recorded, plan = bmod_default_plan();
    BmodError ignored;
    bmod_plan_read(fit->arena, fit->manifest, &recorded, &ignored);
    plan.n_chains = recorded.n_chains;
    plan.sampler = recorded.sampler;
    if (!plan.sampler.n_warmup) plan.sampler.n_warmup = -1;
    return plan;
}

static void complete(Variant *variant, const BmodFit *refit) {
    Study *study = variant->study;
    study_adopt(study, refit);
    variant->has_evidence = study_evidence(study, (Scale){0}, &variant->evidence, &variant->no_evidence);
    if (variant->has_evidence)
        variant->warnings = variant->evidence.warnings;
    else
        examine_draws(study->draws, study->manifest, study->name, &variant->warnings);
}

static bool refit_variants(const Study *fit, const char *name, const BmodWords *values, Variant *variants,
                           BmodProgress *progress, BmodError *error) {
    if (fit->is_prior)
        return bmod_fail(error, "%s was run with --prior, and only a posterior can be refitted", fit->name);
    const Stmt *definition = find_definition(fit, name);
    if (!check_variable(fit, name, definition, error)) return false;
    const BmodPlan plan = plan_like(fit);
    BmodRun *runs = ARENA_ARRAY(fit->arena, BmodRun, values->count);
    for (int v = 0; v < values->count; v++) {
        const char *setting = arena_printf(fit->arena, "%s=%s", name, values->items[v]);
        variants[v].study = open_variant(fit, definition, setting, error);
        const BmodInstance *instance = variants[v].study ? study_instance(variants[v].study, error) : NULL;
        const bool is_begun = instance && bmod_run_begin(&runs[v], instance, &plan, error);
        bmod_own_fit(fit->arena, runs[v].fit);
        if (!is_begun) return bmod_reword(error, "with %s: %s", setting, error->text);
        runs[v].is_muted = true;
    }
    const BmodRun *failed = bmod_run_chains(runs, values->count, progress, error);
    if (failed) return bmod_reword(error, "with %s: %s", variants[failed - runs].study->name, error->text);
    for (int v = 0; v < values->count; v++) complete(&variants[v], runs[v].fit);
    return true;
}

/* Checks the names that were given, or adds those of the fit's usual quantities. */
static bool choose_names(Arena *arena, const Study *fit, BmodWords *names, BmodError *error) {
    ColumnList columns;
    if (!choose_quantities(fit->draws, fit->manifest, names, &columns, error)) return false;
    if (names->count) return true;
    for (int i = 0; i < columns.count; i++) {
        const char *name = fit->draws->columns.items[columns.items[i]].variable;
        if (!i || strcmp(names->items[names->count - 1], name)) LIST_PUSH(arena, *names, name);
    }
    return true;
}

static bool summarise_variants(Variation *variation, const BmodWords *names, BmodError *error) {
    variation->have_same_data = true;
    for (int v = 0; v < variation->values.count; v++) {
        Variant *variant = &variation->variants[v];
        if (!(variation->summaries[v] =
                  bmod_summarise(variant->study->draws, names, bmod_core_count(), error)))
            return false;
        if (variation->summaries[v]->estimates.count != variation->summaries[0]->estimates.count)
            return bmod_fail(error, "%s changes the sizes of variables; choose others with --variables",
                             variant->study->name);
        if (v && variant->has_evidence &&
            !study_same_data(variation->variants[0].study, variant->study, error))
            variation->have_same_data = false;
        bmod_add_words(variation->arena, &variation->warnings, &variant->warnings);
        if (!variant->has_evidence && !variation->lack)
            variation->lack = arena_printf(variation->arena, "There is %s", variant->no_evidence.text);
    }
    return true;
}

double variant_log_factor(const Variation *variation, int v) {
    const Variant *first = variation->variants;
    return variation->have_same_data && first->has_evidence && first[v].has_evidence
               ? first[v].evidence.log_evidence - first->evidence.log_evidence
               : NAN;
}

bool study_vary(const Study *fit, BmodWords names, Variation *variation, BmodProgress *progress,
                BmodError *error) {
    Arena *arena = variation->arena = fit->arena;
    variation->variants = ARENA_ARRAY(arena, Variant, variation->values.count);
    variation->summaries = ARENA_ARRAY(arena, BmodSummary *, variation->values.count);
    return choose_names(arena, fit, &names, error) &&
           refit_variants(fit, variation->name, &variation->values, variation->variants, progress, error) &&
           summarise_variants(variation, &names, error);
}
