/* Derives a question's program, and joins it to the fit's parameters and to its data. */
#include "analysis/study/cache.h"

#include "analysis/study/groups.h"
#include "analysis/study/points.h"
#include "runtime/owned.h"

#include <string.h>

/* For each position along a dimension of a parameter, the position that it had in the fit, or -1. */
static int64_t *fitted_positions(const Question *question, const Expr *extent, int64_t fitted_size,
                                 int64_t size) {
    int64_t *positions = ARENA_ARRAY(question->study->arena, int64_t, size);

    const bool is_known =
        extent->kind == EXPR_NAME && new_data_positions(question->data, extent->text, positions, size);
    if (!is_known && size != fitted_size) return NULL;
    for (int64_t i = 0; !is_known && i < size; i++) positions[i] = i;
    return positions;
}

/* Draws have the first index fastest. A point has arrays with the last fastest, and matrices by columns. */
static bool find_sources(Question *question, const Variable *declared, BmodError *error) {
    const BmodVariable *variable = bmod_instance_find(question->instance, declared->name);
    const Parameter *fitted = study_parameter(question->study, variable->name);
    const int rank = variable->rank;
    const bool is_matrix = declared->type.base == BASE_MATRIX;
    const int64_t *positions[MAX_RANK] = {0};
    int64_t strides[MAX_RANK] = {0};
    for (int64_t k = rank - 1, stride = 1; k >= 0; k--) {
        const int64_t d = is_matrix && k >= rank - 2 ? 2 * rank - 3 - k : k;
        strides[d] = stride;
        stride *= variable->sizes[d];
        positions[d] =
            fitted_positions(question, declared->sizes.items[d], fitted->sizes[d], variable->sizes[d]);
        if (!positions[d])
            return bmod_fail(error, "with these data, the parameter '%s' has another size than in the fit",
                             variable->name);
    }
    for (int64_t element = 0; element < variable->count; element++) {
        int64_t place = variable->free_offset, source = fitted->offset;
        for (int64_t d = 0, rest = element, stride = 1; d < rank;
             rest /= variable->sizes[d], stride *= fitted->sizes[d++]) {
            const int64_t index = rest % variable->sizes[d];
            place += index * strides[d];
            source = source < 0 || positions[d][index] < 0 ? -1 : source + positions[d][index] * stride;
        }
        question->sources[place] = source;
    }
    return true;
}

/* Those that have elements for new levels or new rows. */
static BmodWords parameters_to_draw(const Question *question, const TypedModel *model) {
    BmodWords names = {0};
    for (int i = 0; i < model->blocks[BLOCK_PARAMETERS].count; i++) {
        const Variable *variable = model->blocks[BLOCK_PARAMETERS].items[i]->variable;
        bool has_new = false;
        for (int d = 0; variable && d < variable->sizes.count; d++)
            has_new |= variable->sizes.items[d]->kind == EXPR_NAME &&
                       new_data_extends(question->data, variable->sizes.items[d]->text);
        if (has_new) LIST_PUSH(question->study->arena, names, variable->name);
    }
    return names;
}

static bool is_in_hierarchy(const Hierarchy *hierarchy, const char *name) {
    LIST_EACH (parameter, hierarchy->parameters) {
        if (!strcmp(parameter->variable->name, name)) return true;
    }
    return false;
}

/* A mean is over all that differs from row to row, so no row's own parameters may be left to one draw. */
static DeriveRequest request_for(const Question *question, TypedModel *model, const NewData *new_data) {
    Arena *arena = question->study->arena;
    DeriveRequest request = {question->kind,
                             .parameters = parameters_to_draw(question, model),
                             .expectation = question->expectation,
                             .slope_along = question->slope_along,
                             .completes = question->completes,
                             .is_whole = question->is_whole};
    if ((request.kind != DERIVE_MEANS && request.kind != DERIVE_VARIANCES) ||
        request.expectation == EXPECT_LOG_DENSITY)
        return request;
    const BmodWords new = request.parameters;
    const Groups *groups = new_data && new_data->grid ? new_data->grid->groups : NULL;
    const Hierarchy hierarchy = groups ? groups->hierarchy : hierarchy_of(arena, model);
    request.parameters = (BmodWords){0};
    LIST_EACH (name, new) {
        if (!is_in_hierarchy(&hierarchy, *name)) LIST_PUSH(arena, request.parameters, *name);
    }
    for (int i = 0; i < hierarchy.parameters.count; i++) {
        const Varying *it = &hierarchy.parameters.items[i];
        const char *name = it->variable->name;
        const bool is_new =
            bmod_has_word(&new, name) && (it->is_by_row || !groups || new_data->draws_new_levels);
        const bool is_typical = groups && groups_replace(groups, it);
        const bool is_population = is_typical && groups->choice == GROUPS_POPULATION;
        if (is_population && groups_are_alike(groups, it)) LIST_PUSH(arena, request.populations, name);
        if (is_typical && !it->is_discrete && !is_population)
            LIST_PUSH(arena, request.centred, name);
        else if (is_typical ||
                 (it->is_by_row && (is_new || (!new_data && it->is_summable && !it->is_shared))))
            LIST_PUSH(arena, request.summed, name);
        else if (!is_new)
            continue;
        LIST_PUSH(arena, request.parameters, name);
    }
    return request;
}

/* A model that keeps its discrete parameters may lay out its columns differently from the sampler's. */
static const BmodData *data_for(Study *study, TypedModel *model, DeriveKind kind, const NewData *new_data,
                                BmodError *error) {
    if (!derive_predicts(kind) && !strcmp(bmod_schema_text(study->arena, model->schema),
                                          bmod_schema_text(study->arena, study->model->schema)))
        return study->data;
    Grid *grid = new_data ? new_data->grid : NULL;
    if (grid) {
        grid->groups = ARENA_NEW(study->arena, Groups);
        grid->groups->choice = grid->choice;
        grid->groups->hierarchy = hierarchy_of(study->arena, model);
    }
    BmodData *data = derive_predicts(kind)
                         ? new_data_load(study, model, new_data ? new_data : &(NewData){0}, error)
                         : new_data_relaid(study, model, error);
    study_own_data(study, data);
    return data && (!grid || groups_lay_out(grid->groups, data, error)) ? data : NULL;
}

static void list_saved_runs(Question *question) {
    Arena *arena = question->study->arena;
    for (int s = 0; s < question->derived->subjects.count; s++) {
        const BmodVariable *saved = bmod_instance_find(question->instance, whole_answer_name(arena, s));
        SavedRun *last = NULL;
        for (int k = 0; saved && k < question->elements[s].count; k++) {
            const Element *element = &question->elements[s].items[k];
            const SavedRun run = {element->broken ? -1 : saved->offset + k, element->slot, 1};
            if (run.slot < 0) continue;
            if (last && last->source >= 0 && run.source == last->source + last->count &&
                run.slot == last->slot + last->count) {
                last->count++;
            } else {
                LIST_PUSH(arena, question->saved_runs, run);
                last = &question->saved_runs.items[question->saved_runs.count - 1];
            }
        }
    }
}

static bool lay_out(Question *question, BmodError *error) {
    Arena *arena = question->study->arena;
    question->sources = ARENA_ARRAY(arena, int64_t, question->instance->dimension);
    const StmtList parameters = question->derived->model.blocks[BLOCK_PARAMETERS];
    for (int i = 0; i < parameters.count; i++)
        if (parameters.items[i]->variable && !find_sources(question, parameters.items[i]->variable, error))
            return false;
    question->elements = ARENA_ARRAY(arena, Elements, question->derived->subjects.count);
    Asker *asker = asker_new(question);
    asker->is_laying_out = true;
    const bool is_laid_out =
        asker_run(asker, bmod_array_in(arena, question->study->cache->n_parameters), 0, error);
    asker_free(asker);
    if (!is_laid_out || !question_assign_slots(question, error)) return false;
    if (question->is_whole) list_saved_runs(question);
    return true;
}

/* Code is compiled for the single ints of its data, which are their sizes. */
static bool have_same_sizes(const BmodData *one, const BmodData *other) {
    LIST_EACH (variable, one->variables) {
        const DataVariable *twin = variable_named(other, variable->name);
        if (!twin || (!variable->rank && data_element(variable, 0) != data_element(twin, 0))) return false;
    }
    return true;
}

static bool compile(Question *question, TypedModel *model, const NewData *new_data, const char *parameter,
                    BmodError *error) {
    const DeriveKind kind = question->kind;
    DeriveRequest request = parameter ? (DeriveRequest){kind, .parameters = {&parameter, 1}}
                                      : request_for(question, model, new_data);
    if (new_data && derive_predicts(kind)) request_given(question, model, &request);
    if (kind == DERIVE_POINTWISE) request_held_out(question, model, &request);
    if (request.is_conditional && request.populations.count) {
        bmod_fail(error, "a prediction from a row's other outcomes cannot also be averaged over the "
                         "population of groups. Use --groups fitted or typical");
        return false;
    }
    question->is_conditional = request.is_conditional;
    Derived *derived = derive(question->study->arena, model, request, error);
    question->derived = derived;
    question->instance =
        derived ? study_compile(question->study, &derived->model, question->data, error) : NULL;
    return question->instance;
}

static bool share_code(Question *question, const Question *like, BmodError *error) {
    const Study *study = question->study;
    question->is_conditional = like->is_conditional;
    question->derived = like->derived;
    question->instance = bmod_own_instance(
        study->arena, bmod_instance_new(like->instance->model, question->data, study->seed, error));
    return question->instance;
}

/* `like` says what is asked. If it is a whole question already, its code may serve; if it has only data,
 * those do. */
static Question *make_question(const Question *like, const NewData *new_data, const char *parameter,
                               BmodError *error) {
    Study *study = like->study;
    const DeriveKind kind = like->kind;
    const bool sums_rows = kind == DERIVE_POINTWISE || kind == DERIVE_TOTALS;
    TypedModel *model = study_model(study, sums_rows ? SUM_ROWS : SUM_NONE, error);
    if (!model || study_count_parameters(study, error) < 0) return NULL;
    Question *question = ARENA_NEW(study->arena, Question);
    *question = (Question){
        .study = study,
        .kind = kind,
        .expectation = like->expectation,
        .slope_along = like->slope_along,
        .completes = like->completes,
        .is_whole = like->is_whole,
        .seed = like->seed,
        .data = like->data && !like->instance ? like->data : data_for(study, model, kind, new_data, error)};
    if (!question->data) return NULL;
    const bool shares_code =
        like->instance && like->derived && like->data && have_same_sizes(like->data, question->data);
    if (shares_code ? !share_code(question, like, error)
                    : !compile(question, model, new_data, parameter, error))
        return NULL;
    question->narrows_fully = question->derived->skips_unwanted && !question->derived->has_whole_loop &&
                              new_data_is_short(question->data);
    return lay_out(question, error) && (!new_data || question_mark_given(question, new_data, error))
               ? question
               : NULL;
}

Question *question_derive(Study *study, DeriveKind kind, const NewData *new_data, const char *parameter,
                          BmodError *error) {
    return make_question(&(Question){study, kind, .seed = study->seed}, new_data, parameter, error);
}

Question *question_expected(Study *study, Expectation expectation, const char *slope_along,
                            const NewData *new_data, BmodError *error) {
    return make_question(&(Question){study, DERIVE_MEANS, expectation, slope_along,
                                     .is_whole = new_data && new_data->grid, .seed = study->seed},
                         new_data, NULL, error);
}

Question *question_of_rows(const Question *question, const NewData *new_data, BmodError *error) {
    return make_question(question, new_data, NULL, error);
}

Question *question_log_densities(const Question *question, const NewData *new_data, BmodError *error) {
    if (question->is_conditional)
        return bmod_fail(error, "these rows' outcomes are predicted from each other"), NULL;
    return make_question(&(Question){question->study, DERIVE_MEANS, EXPECT_LOG_DENSITY,
                                     .data = question->data, .seed = question->seed},
                         new_data, NULL, error);
}

const Question *question_at(const Question *question, double value) {
    Question *copy = arena_copy(question->study->arena, question, 1, sizeof *question);
    copy->asked = value;
    return copy;
}

Question *question_new(Study *study, QuestionKind kind, const NewData *new_data, BmodError *error) {
    static const DeriveKind derived[] = {
        [ASK_TOTALS] = DERIVE_TOTALS,         [ASK_POINTWISE] = DERIVE_POINTWISE,
        [ASK_OUTCOMES] = DERIVE_OUTCOMES,     [ASK_MEANS] = DERIVE_MEANS,
        [ASK_PRIOR_DRAW] = DERIVE_PRIOR_DRAW, [ASK_VARIANCES] = DERIVE_VARIANCES,
        [ASK_REPLICAS] = DERIVE_REPLICAS,     [ASK_COMPLETIONS] = DERIVE_REPLICAS};
    const Question asked = {study, derived[kind], .completes = kind == ASK_COMPLETIONS, .seed = study->seed};
    Question *question = make_question(&asked, new_data, NULL, error);
    return question && (kind != ASK_PRIOR_DRAW || check_prior_draws(question, error)) ? question : NULL;
}

int64_t question_size(const Question *question) { return question->size; }

const Outcome *question_outcomes(const Question *question, int *count) {
    *count = question->outcomes.count;
    return question->outcomes.items;
}

void question_reseed(Question *question, uint64_t seed) { question->seed = seed; }

BmodWords question_notes(const Question *question) { return bmod_data_notes(question->data); }
