/* The points of a model whose levels have classes, as sites are occupied or not. Given a drawn class, a
 * point's likelihood has a few values only, and no draw has a class that the point alone rules out, so
 * importance sampling cannot leave it out. Instead the class z is summed out, given the level's other points:
 *   p(y[i] | others) = sum over z of p(z) p(all | z) / sum over z of p(z) p(others | z). */
#include "analysis/study/held_out.h"

#include "analysis/study/conditioner.h"
#include "analysis/study/points.h"
#include "sema/questions/hierarchy.h"

#include <math.h>
#include <string.h>

/* The variable that has the factor's level for each row of the outcome, or NULL. */
static const DataVariable *codes_beside(const BmodData *data, const char *outcome, const char *factor) {
    const SchemaFrame *frame = schema_frame_of(data->schema, schema_variable(data->schema, outcome));
    const SchemaFactor *shared = schema_factor(data->schema, factor);
    if (!frame || !shared || shared->columns.count != 1) return NULL;
    LIST_EACH (entry, data->schema->variables)
        if (entry->as == AS_CODE && schema_frame_of(data->schema, entry) == frame &&
            bmod_has_word(&shared->columns, entry->column))
            return variable_named(data, entry->name);
    return NULL;
}

static bool can_sum(const Question *question, const Varying *parameter) {
    if (!parameter->is_discrete || !parameter->is_summable || parameter->is_by_row || parameter->is_in_prior)
        return false;
    const char *factor = parameter->factors.items[0];
    for (int i = 0; i < parameter->outcomes.count; i++)
        if (!codes_beside(question->data, parameter->outcomes.items[i], factor)) return false;
    return parameter->outcomes.count &&
           (!question->summed_factor || !strcmp(question->summed_factor, factor));
}

/* A request that names a parameter is an integrator's. An exact fit has every state, those that a point rules
 * out among them. */
void request_held_out(Question *question, TypedModel *model, DeriveRequest *request) {
    const Study *study = question->study;
    request->summed = request->parameters;
    request->is_conditional = request->summed.count;
    if (request->is_conditional) return;
    if (!study->model->has_discrete || (study->draws && study->draws->is_exact)) return;
    const Hierarchy hierarchy = hierarchy_of(study->arena, model);
    for (int i = 0; i < hierarchy.parameters.count; i++) {
        const Varying *parameter = &hierarchy.parameters.items[i];
        if (!can_sum(question, parameter)) continue;
        question->summed_factor = parameter->factors.items[0];
        LIST_PUSH(study->arena, request->parameters, parameter->variable->name);
    }
    request->summed = request->parameters;
    request->is_conditional = question->summed_factor;
}

/* A product of probabilities, from which one can be taken out again even if it is zero. */
typedef struct {
    double log_rest;
    int64_t n_zeros;
} Product;

static Product times(Product product, double log_factor, int power) {
    if (log_factor == -INFINITY) return (Product){product.log_rest, product.n_zeros + power};
    return (Product){product.log_rest + power * log_factor, product.n_zeros};
}

static void add_product(double *log_total, Product product) {
    if (!product.n_zeros) log_total_add(log_total, product.log_rest);
}

typedef struct HeldOut {
    int64_t *levels;                /* of each point, from 0; negative if it has none */
    Product *products;              /* of each level, at one combination */
    double *log_with, *log_without; /* of each point: the sums for its level with it and without it */
} HeldOut;

static HeldOut *held_out_new(const Conditioner *it) {
    const Question *question = it->asker->question;
    HeldOut *held = ARENA_NEW(it->arena, HeldOut);
    *held = (HeldOut){
        ARENA_ARRAY(it->arena, int64_t, question->size), ARENA_ARRAY(it->arena, Product, it->rows.count),
        ARENA_ARRAY(it->arena, double, question->size), ARENA_ARRAY(it->arena, double, question->size)};
    for (int64_t i = 0; i < question->size; i++) held->levels[i] = -1;
    for (int s = 0; s < question->derived->subjects.count; s++) {
        const DataVariable *codes = codes_beside(
            question->data, question->derived->subjects.items[s].variable->name, question->summed_factor);
        for (int k = 0; codes && k < question->elements[s].count; k++)
            if (question->elements[s].items[k].slot >= 0)
                held->levels[question->elements[s].items[k].slot] = (int64_t)data_element(codes, k) - 1;
    }
    return held;
}

void asker_hold_out(Asker *asker, const double *powers) {
    if (asker->question->is_conditional) conditioner_of(asker)->powers = powers;
}

static bool is_kept(const Conditioner *it, int64_t point) { return !it->powers || it->powers[point] > 0; }

static void add_combination(const Conditioner *it) {
    const HeldOut *held = it->held_out;
    const double *points = it->asker->answer;
    const int64_t n_points = it->asker->question->size;
    for (int g = 0; g < it->rows.count; g++)
        held->products[g] = times((Product){0}, log(it->rows.items[g].weight), 1);
    for (int64_t i = 0; i < n_points; i++)
        if (held->levels[i] >= 0 && is_kept(it, i))
            held->products[held->levels[i]] = times(held->products[held->levels[i]], points[i], 1);
    for (int64_t i = 0; i < n_points; i++) {
        if (held->levels[i] < 0) continue;
        const Product kept = held->products[held->levels[i]];
        add_product(&held->log_with[i], is_kept(it, i) ? kept : times(kept, points[i], 1));
        add_product(&held->log_without[i], is_kept(it, i) ? times(kept, points[i], -1) : kept);
    }
}

/* A level's points may lie anywhere, so all are computed, whichever are wanted. */
bool hold_out_points(Conditioner *it, BmodError *error) {
    Asker *asker = it->asker;
    const int64_t first = asker->first_slot, end = asker->end_slot;
    if (!it->held_out) it->held_out = held_out_new(it);
    const HeldOut *held = it->held_out;
    asker->first_slot = 0;
    asker->end_slot = asker->question->size;
    for (int64_t i = 0; i < asker->end_slot; i++) held->log_with[i] = held->log_without[i] = -INFINITY;
    bool has_run = true;
    do {
        has_run = run_at_node(it, error);
        if (has_run) add_combination(it);
    } while (has_run && next_combination(it));
    asker->first_slot = first;
    asker->end_slot = end;
    for (int64_t i = first; i < end; i++)
        it->answer[i - first] =
            held->levels[i] < 0 ? asker->answer[i] : held->log_with[i] - held->log_without[i];
    return has_run;
}
