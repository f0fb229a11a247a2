/* Points are left out by a copy of the model that takes a power for each. Where discrete parameters are
 * shared by several rows, the sampler's model has no term for a row, and the rows are taken out of the data
 * instead. */
#include "analysis/study/refit.h"

#include "analysis/draws/derived.h"
#include "analysis/draws/health.h"
#include "analysis/native.h"
#include "analysis/study/cache.h"
#include "runtime/data/loader.h"
#include "runtime/diagnostics/summary.h"
#include "runtime/fit/run.h"
#include "runtime/owned.h"
#include "runtime/sampler/driver.h"
#include "sema/questions/powers.h"

#include <math.h>

/* Two chains show whether they mix, and their draws put a point's error far below that of the sum. */
enum { REFIT_CHAINS = 2, REFIT_DRAWS = 1000 };
/* A chain that only wanders has a few effective draws, however long it is. */
enum { LEAST_MIXED_ESS = 25 };
/* Far from the numbers of a run's chains, and so from their random streams. */
enum { FIRST_CHAIN = 1 << 24 };

struct Refitter {
    const Question *points;
    int64_t stride; /* of the powers; 0 where rows are dropped */
    const BmodModel *code;
    BmodPlan plan;
    double *start; /* parameters; NULL where scouts must find the modes again */
    double cost_of_gradient;
};

static BmodData *data_copy(Arena *arena, const BmodData *original) {
    BmodData *data = arena_copy(arena, original, 1, sizeof *data);
    data->variables = (DataVariables){0};
    LIST_EACH (variable, original->variables) LIST_PUSH(arena, data->variables, *variable);
    return data;
}

/* Of the element with that key, less one. NULL keeps all. */
static double power_of(const Elements *elements, int64_t index, const double *powers) {
    const int64_t slot = index < elements->count ? elements->items[index].slot : -1;
    return powers && slot >= 0 ? powers[slot] : 1;
}

static const BmodData *data_with_powers(Arena *arena, const Refitter *refitter, const double *powers) {
    const Question *points = refitter->points;
    const int64_t count = refitter->stride * points->derived->subjects.count;
    Column *column = ARENA_NEW(arena, Column);
    *column = (Column){POWERS_NAME,      "the data",     .rank = 1,
                       .sizes = {count}, .count = count, .cells = bmod_array_in(arena, count)};
    for (int64_t i = 0; i < count; i++)
        column->cells[i] = power_of(&points->elements[i / refitter->stride], i % refitter->stride, powers);
    BmodData *data = data_copy(arena, points->study->data);
    LIST_PUSH(arena, data->variables, variable_of_column(POWERS_NAME, column));
    return data;
}

/* The rows of a frame are told by the outcome that it has, whose points are in the same order. */
static const Elements *points_in_frame(const Question *points, const SchemaFrame *frame) {
    LIST_EACH (subject, points->derived->subjects)
        if (frame->observes &&
            bmod_has_word(&frame->columns, schema_source_of(points->data->schema, subject->variable->name)))
            return &points->elements[subject - points->derived->subjects.items];
    return NULL;
}

static void drop_rows(Arena *arena, BmodData *data, const SchemaFrame *frame, const Elements *elements,
                      const double *powers) {
    int64_t *kept = ARENA_ARRAY(arena, int64_t, elements->count), count = 0;
    for (int64_t i = 0; i < elements->count; i++)
        if (power_of(elements, i, powers) > 0) kept[count++] = i;
    LIST_EACH (variable, data->variables) {
        if (bmod_same_word(variable->name, frame->size))
            *variable = variable_of_size(arena, frame->size, count);
        if (schema_frame_of(data->schema, schema_variable(data->schema, variable->name)) != frame) continue;
        int64_t *rows = ARENA_ARRAY(arena, int64_t, count + 1);
        for (int64_t i = 0; i < count; i++) rows[i] = rows_at(variable->rows, kept[i]);
        variable->rows = (Rows){count, rows};
        variable->sizes[0] = count;
    }
}

static const BmodData *data_without_rows(Arena *arena, const Question *points, const double *powers) {
    BmodData *data = data_copy(arena, points->study->data);
    LIST_EACH (frame, data->schema->frames)
        if (points_in_frame(points, frame))
            drop_rows(arena, data, frame, points_in_frame(points, frame), powers);
    return data;
}

/* The rows must serve the likelihood alone. */
static bool can_drop_rows(const Question *points, BmodError *error) {
    const BmodData *data = points->study->data;
    LIST_EACH (frame, data->schema->frames) {
        const Elements *elements = points_in_frame(points, frame);
        if (!elements) continue;
        bool is_free =
            !frame->reduces && column_cell(variable_named(data, frame->size)->column, 0) == elements->count;
        LIST_EACH (entry, data->schema->variables)
            is_free &= entry->target != frame - data->schema->frames.items;
        LIST_EACH (stmt, points->study->model->blocks[BLOCK_PARAMETERS])
            LIST_EACH (size, (*stmt)->variable->sizes) is_free &= !bmod_same_word((*size)->text, frame->size);
        if (!is_free)
            return bmod_fail(
                error,
                "the rows of line %d share a discrete parameter, and the model also uses them for "
                "something other than their likelihood",
                frame->line);
    }
    return true;
}

static const BmodData *data_for(Arena *arena, const Refitter *refitter, const double *powers) {
    return refitter->stride ? data_with_powers(arena, refitter, powers)
                            : data_without_rows(arena, refitter->points, powers);
}

static bool shares_discrete_parameters(const Question *points) {
    const BmodWords *discrete = &points->study->model->schema->discrete;
    LIST_EACH (stmt, points->derived->model.blocks[BLOCK_PARAMETERS])
        if ((*stmt)->variable && bmod_has_word(discrete, (*stmt)->variable->name)) return true;
    return false;
}

static bool compile(Refitter *refitter, BmodError *error) {
    const Question *points = refitter->points;
    Study *study = points->study;
    Arena *arena = study->arena;
    TypedModel *model = model_afresh(arena, study->source, SUM_ALL);
    if (shares_discrete_parameters(points))
        return can_drop_rows(points, error) && (refitter->code = native_load(arena, model, NULL, error));
    for (int s = 0; s < points->derived->subjects.count; s++)
        if (points->elements[s].count > refitter->stride) refitter->stride = points->elements[s].count;
    model = model_with_powers(arena, model, points->derived, refitter->stride, error);
    return model && (refitter->code = native_load(arena, model, data_for(arena, refitter, NULL), error));
}

/* As the fit was sampled, but saving nothing that is derived. */
static BmodPlan plan_like(const Study *study) {
    BmodPlan recorded, plan = bmod_default_plan();
    BmodError ignored;
    bmod_plan_read(study->arena, study->manifest, &recorded, &ignored);
    plan.sampler = recorded.sampler;
    plan.sampler.n_draws = REFIT_DRAWS;
    plan.n_chains = REFIT_CHAINS;
    if (plan.sampler.n_warmup < REFIT_DRAWS) plan.sampler.n_warmup = -1;
    if (plan.sampler.thin == 1) plan.sampler.thin = -1;
    LIST_EACH (parameter, study->cache->parameters)
        if (!plan.save.count) LIST_PUSH(study->arena, plan.save, parameter->name);
    return plan;
}

Refitter *refitter_new(const Question *points, BmodError *error) {
    Study *study = points->study;
    Refitter *refitter = ARENA_NEW(study->arena, Refitter);
    *refitter = (Refitter){points, .plan = plan_like(study)};
    if (!compile(refitter, error)) return NULL;
    BmodInstance *instance =
        bmod_instance_new(refitter->code, data_for(study->arena, refitter, NULL), study->seed, error);
    if (!instance) return NULL;
    refitter->cost_of_gradient = 1e-9 * bmod_cost_of_step(instance);
    bmod_instance_free(instance);
    if (!study->draws->modes_note && !study->draws->modes_warning) {
        refitter->start = bmod_array_in(study->arena, study->cache->n_parameters);
        study_parameters(study, study->n_draws - 1, refitter->start);
    }
    return refitter;
}

bool refitter_tempers(const Refitter *refitter) { return refitter->stride; }

double refitter_cost_of_fit(const Refitter *refitter) {
    const json_t *manifest = refitter->points->study->manifest;
    return refitter->cost_of_gradient * json_number_value(json_object_get(manifest, "gradient_evaluations"));
}

double refitter_cost(const Refitter *refitter) {
    const double for_starting = 2e-3, for_each_draw = 2e-6, n_draws = REFIT_CHAINS * REFIT_DRAWS;
    return for_starting + n_draws * for_each_draw +
           refitter_cost_of_fit(refitter) * n_draws / (double)refitter->points->study->n_draws;
}

static double *start_values(Arena *arena, const Refitter *refitter, const BmodInstance *instance) {
    double *values = bmod_array_in(arena, instance->n_values);
    LIST_EACH (variable, instance->variables) {
        const int64_t offset = study_parameter_offset(refitter->points->study, variable->name);
        if (variable->role == BMOD_PARAMETER && offset >= 0)
            memcpy(values + variable->offset, refitter->start + offset,
                   (size_t)variable->count * sizeof *values);
    }
    return values;
}

/* A flat prior may be all that a parameter has left, and lp__ would not show that it wanders off. */
static bool examine(const BmodDraws *draws, int n_threads, Refit *refit, BmodError *error) {
    const BmodSummary *summary =
        bmod_summarise_as(draws, &(BmodSummaryRequest){.shows_hidden = true}, n_threads, error);
    if (!summary) return false;
    refit->has_divergences = summary->total.n_divergent;
    LIST_EACH (estimate, summary->estimates)
        refit->is_unmixed |=
            !estimate->column->is_discrete &&
            (estimate->of[BMOD_RHAT] > UNMIXED_RHAT || estimate->of[BMOD_ESS_BULK] < LEAST_MIXED_ESS);
    return true;
}

/* A discrete parameter for each row has another size where rows are dropped, and no point needs it. */
static void keep_draws(const Study *study, const BmodRun *run, Refit *refit) {
    const BmodDraws *draws = run->fit->draws;
    refit->n_draws = count_draws(draws);
    refit->n_parameters = study->cache->n_parameters;
    refit->draws = bmod_array_in(refit->arena, refit->n_draws * refit->n_parameters);
    double *series = bmod_array_in(refit->arena, refit->n_draws);
    const Parameter *parameter = NULL;
    for (int c = 0, element = 0; c < draws->columns.count; c++, element++) {
        const char *name = draws->columns.items[c].variable;
        if (!parameter || !bmod_same_word(parameter->name, name)) {
            parameter = study_parameter(study, name);
            element = 0;
        }
        read_column(draws, c, series);
        for (int64_t s = 0; s < refit->n_draws; s++) {
            if (parameter && element < parameter->count)
                refit->draws[s * refit->n_parameters + parameter->offset + element] = series[s];
        }
    }
}

static bool goes_on(void *whole, const char *phase, double share) {
    (void)phase, (void)share;
    return !((const BmodProgress *)whole)->is_cancelled;
}

bool refit_run(const Refitter *refitter, RefitOrder order, Refit *refit, BmodError *error) {
    const Study *study = refitter->points->study;
    Arena *arena = arena_new();
    *refit = (Refit){.arena = arena_new()};
    BmodInstance *instance =
        bmod_own_instance(arena, bmod_instance_new(refitter->code, data_for(arena, refitter, order.powers),
                                                   study->seed, error));
    BmodPlan plan = refitter->plan;
    plan.first_chain = FIRST_CHAIN + order.number * plan.n_chains;
    plan.n_threads = order.n_threads;
    BmodRun run = {0};
    if (instance) instance->skips_unsaved = true;
    bool ok = instance && bmod_run_begin(&run, instance, &plan, error);
    bmod_own_fit(arena, run.fit);
    if (ok && refitter->start) run.start.values = start_values(arena, refitter, instance);
    run.is_muted = true;
    ok = ok && !bmod_run_chains(&run, 1, &(BmodProgress){goes_on, .context = order.progress}, error);
    ok = ok && examine(run.fit->draws, order.n_threads, refit, error);
    if (ok) keep_draws(study, &run, refit);
    arena_free(arena);
    return ok;
}

/* Slots rise with keys. */
static KeyRange *keys_of_slots(Arena *arena, const Question *question, int64_t first, int64_t end) {
    KeyRange *wanted = ARENA_ARRAY(arena, KeyRange, question->derived->subjects.count);
    for (int s = 0; s < question->derived->subjects.count; s++) {
        wanted[s].first = 1;
        for (int k = 0; k < question->elements[s].count; k++) {
            const int64_t slot = question->elements[s].items[k].slot;
            if (slot >= 0 && slot < first) wanted[s].first = k + 2;
            if (slot >= 0 && slot < end) wanted[s].last = k + 1;
        }
    }
    return wanted;
}

bool refit_ask(const Refit *refit, Asker *asker, const int64_t *points, int64_t count, double *series,
               int64_t stride, BmodError *error) {
    asker->first_slot = points[0];
    asker->end_slot = points[count - 1] + 1;
    asker->wanted = keys_of_slots(refit->arena, asker->question, asker->first_slot, asker->end_slot);
    for (int64_t s = 0; s < refit->n_draws; s++) {
        if (!asker_run(asker, refit->draws + s * refit->n_parameters, (uint64_t)s, error)) return false;
        for (int64_t i = 0; i < count; i++) series[i * stride + s] = asker->answer[points[i] - points[0]];
    }
    return true;
}
