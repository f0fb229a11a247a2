/* The table of an exact fit, from one call of the model's `generate`. */
#include "runtime/exact/exact.h"
#include "runtime/fit/manifest.h"
#include "runtime/fit/saved.h"

#include <math.h>
#include <stdlib.h>

/* Where a column lies among the generated values. */
typedef struct {
    int64_t offset, stride; /* the stride is between states */
} Cell;

typedef struct {
    const BmodInstance *instance;
    const BmodSchema *schema;
    BmodDraws *draws;
    LIST(Cell) cells;
} Tabulation;

static const BmodVariable *variable_named_by(const BmodInstance *instance, const char *name) {
    return name ? bmod_instance_find(instance, name) : NULL;
}

void bmod_mark_discrete(BmodInstance *instance) {
    LIST_EACH (variable, instance->variables)
        variable->is_discrete = bmod_has_word(&bmod_data_schema(instance->data)->discrete, variable->name);
}

static int64_t count_states(const BmodInstance *instance) {
    const SchemaExact *exact = &bmod_data_schema(instance->data)->exact;
    const BmodVariable *priors = variable_named_by(instance, exact->log_prior);
    return priors ? priors->count : exact->is_possible;
}

bool bmod_is_exact(const BmodInstance *instance) { return count_states(instance) > 0; }

/* With no continuous parameter, the density is the sum over all states. */
static bool find_evidence(BmodEvaluator *evaluator, double *log_evidence, BmodError *error) {
    double nothing[BMOD_PADDING] = {0}, density[1 + BMOD_PADDING] = {0};
    const BmodStatus status = bmod_log_density(evaluator, nothing, nothing, density);
    *log_evidence = density[0];
    if (status == BMOD_OK && isfinite(*log_evidence)) return true;
    bmod_explain(evaluator, nothing, error);
    if (status == BMOD_OK && *log_evidence == -INFINITY)
        bmod_reword(error, "%s\nThe model gives these data probability 0, so there is no posterior.",
                    error->text);
    return false;
}

/* From the generated values. Not finite where the outcome is transformed and has no Jacobian. */
static double log_jacobian_in(const BmodInstance *instance, const double *values) {
    const BmodSchema *schema = bmod_data_schema(instance->data);
    const BmodVariable *variable = variable_named_by(instance, schema->log_jacobian);
    if (variable) return values[variable->offset];
    return schema->has_transformed_outcome ? NAN : 0;
}

static void record(double log_evidence, double log_jacobian, json_t *manifest) {
    json_object_set_new(manifest, "log_evidence",
                        json_real(log_evidence + (isfinite(log_jacobian) ? log_jacobian : 0)));
    if (!isfinite(log_jacobian)) json_object_set_new(manifest, "transformed_outcome", json_true());
}

/* The density, and every output. The caller frees `values`. */
static bool evaluate(const BmodInstance *instance, bool is_muted, double *log_evidence, double **values,
                     BmodError *error) {
    BmodInstance with_tables = *instance;
    with_tables.skips_unsaved = false;
    BmodEvaluator *evaluator = bmod_evaluator_new(&with_tables, 0);
    evaluator->muted = is_muted;
    *values = bmod_array_new(instance->n_values);
    const bool ok = find_evidence(evaluator, log_evidence, error) &&
                    bmod_generate(evaluator, (double[BMOD_PADDING]){0}, *values, error) == BMOD_OK;
    bmod_evaluator_free(evaluator);
    return ok;
}

void bmod_record_evidence(const BmodInstance *instance, json_t *manifest) {
    BmodError ignored; /* the chains meet the same fault, and report it */
    double log_evidence = 0, *values = NULL;
    if (evaluate(instance, true, &log_evidence, &values, &ignored))
        record(log_evidence, log_jacobian_in(instance, values), manifest);
    free(values);
}

static bool choose_columns(Tabulation *t, const BmodWords *save, json_t *manifest, BmodError *error) {
    if (!bmod_check_saved(t->instance, save, error)) return false;
    for (int v = 0; v < t->instance->variables.count; v++) {
        const BmodVariable *variable = &t->instance->variables.items[v];
        const SchemaTabulated *varying = schema_tabulated(t->schema, variable->name);
        const bool lacks_table = varying && !varying->table;
        const bool is_fixed_list = !varying && variable->rank && count_states(t->instance) > 1;
        if (!bmod_is_saved(variable, save) || (!save->count && (lacks_table || is_fixed_list))) continue;
        if (lacks_table) return bmod_fail(error, "'%s' cannot be saved in a table of states", variable->name);
        const BmodVariable *table = varying ? variable_named_by(t->instance, varying->table) : NULL;
        for (int64_t i = 0; i < variable->count; i++)
            LIST_PUSH(
                t->draws->arena, t->cells,
                (table ? (Cell){table->offset + i * table->sizes[0], 1} : (Cell){variable->offset + i, 0}));
        bmod_draws_add_variable(t->draws, variable->name, variable->rank, variable->sizes);
        bmod_manifest_add_variable(manifest, t->instance, variable);
    }
    bmod_draws_describe(t->draws, json_object_get(manifest, "variables"));
    return true;
}

/* States outside the support, which the model marks with NaN, are left out. */
static void fill_states(const Tabulation *t, const double *values, double log_jacobian) {
    BmodDraws *draws = t->draws;
    BmodChainDraws *chain = draws->chains.items;
    const BmodVariable *priors = variable_named_by(t->instance, t->schema->exact.log_prior);
    const BmodVariable *likelihoods = variable_named_by(t->instance, t->schema->exact.log_likelihood);
    double total = 0;
    chain->count = 0;
    for (int64_t s = 0; s < chain->capacity; s++) {
        const double log_prior = priors ? values[priors->offset + s] : 0;
        const double log_likelihood = likelihoods ? values[likelihoods->offset + s] : draws->log_evidence;
        if (isnan(log_likelihood)) continue;
        const int64_t row = chain->count++;
        for (int c = 0; c < t->cells.count; c++)
            *bmod_draw_at(chain, row, c) = values[t->cells.items[c].offset + s * t->cells.items[c].stride];
        draws->log_prior[row] = log_prior;
        draws->log_likelihood[row] = log_likelihood + log_jacobian;
        total += draws->weights[row] = exp(log_prior + log_likelihood - draws->log_evidence);
    }
    /* A log evidence of many digits has few left after the point. */
    for (int64_t row = 0; row < chain->count; row++) draws->weights[row] /= total;
}

bool bmod_exact_tabulate(const BmodInstance *instance, const BmodWords *save, BmodDraws *draws,
                         json_t *manifest, BmodError *error) {
    const int64_t n_states = count_states(instance);
    Tabulation t = {.instance = instance, .schema = bmod_data_schema(instance->data), .draws = draws};
    double *values = NULL;
    const bool ok = choose_columns(&t, save, manifest, error) &&
                    evaluate(instance, false, &draws->log_evidence, &values, error) &&
                    bmod_exact_reserve(draws, n_states, error);
    if (ok) {
        const double log_jacobian = log_jacobian_in(instance, values);
        fill_states(&t, values, isfinite(log_jacobian) ? log_jacobian : 0);
        json_object_set_new(manifest, "states", json_integer(draws->chains.items[0].count));
        record(draws->log_evidence, log_jacobian, manifest);
        bmod_draws_take_evidence(draws, manifest);
    }
    free(values);
    return ok;
}
