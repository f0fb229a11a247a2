/* Gives each value of an answer its place, once the program has listed the elements that it is about. */
#include "analysis/study/cache.h"

#include "analysis/study/data_rows.h"
#include "sema/questions/terms.h"

#include <math.h>

bool refuse_improper(const Subject *parameter, BmodError *error) {
    return refuse_at(parameter->variable->span, error,
                     "%s'%s' has a flat prior, which is improper. Give it a distribution",
                     type_rank(parameter->variable->type) ? "some or all of " : "", parameter->name);
}

static bool is_parameter(const Subject *subject) { return subject->variable->block == BLOCK_PARAMETERS; }

static bool check_counted_once(const Question *question, int number, BmodError *error) {
    const Subject *subject = &question->derived->subjects.items[number];
    const Elements *elements = &question->elements[number];
    const bool is_needed = question->kind == DERIVE_NORMALISER || question->kind < DERIVE_PRIOR_DRAW;
    const int64_t count = is_parameter(subject) ? bmod_instance_find(question->instance, subject->name)->count
                                                : elements->count;
    for (int64_t k = 0; k < count; k++) {
        const double weight = k < elements->count ? elements->items[k].weight : 0;
        if (weight && weight != 1)
            return refuse_at(subject->span, error, "a value of %s has %s", subject->name,
                             weight > 1 ? "more than one distribution"
                                        : "a distribution only for some values of the parameters");
        if (!weight && is_needed && is_parameter(subject)) return refuse_improper(subject, error);
    }
    return true;
}

static void place_parameters(Question *question) {
    question->size = question->study->cache->n_parameters;
    for (int s = 0; s < question->derived->subjects.count; s++) {
        const Parameter *parameter =
            study_parameter(question->study, question->derived->subjects.items[s].name);
        Elements *elements = &question->elements[s];
        while (elements->count < parameter->count) LIST_PUSH(question->study->arena, *elements, (Element){0});
        for (int k = 0; k < elements->count; k++) elements->items[k].slot = parameter->offset + k;
    }
}

static bool has_slot(const Question *question, const Element *element) {
    return question->kind == DERIVE_POINTWISE ? element->is_point : element->weight > 0;
}

/* A value is unknown where one of these variables is. */
static void forget_where_missing(const Question *question, VariableList variables, const Elements *elements) {
    LIST_EACH (variable, variables) {
        const DataRows part = data_rows_of(question->data, (*variable)->name);
        for (int k = 0; part.count == elements->count && k < elements->count; k++)
            if (data_row_is_missing(part, k)) elements->items[k].observed = NAN;
    }
}

/* NULL if none of the elements has one. `by_row` has gaps. */
static const Recorded *list_observations(Arena *arena, const Element *const *by_row, const Outcome *outcome) {
    Recorded *observations = NULL;
    for (int64_t i = 0; i < outcome->count && !observations; i++)
        if (by_row[outcome->rows[i]]->observation)
            observations = ARENA_ARRAY(arena, Recorded, outcome->count);
    for (int64_t i = 0; observations && i < outcome->count; i++) {
        const Recorded *own = by_row[outcome->rows[i]]->observation;
        observations[i] = own ? *own : (Recorded){-INFINITY, INFINITY, 1};
    }
    return observations;
}

/* Names each element by its row. Returns the table of the rows, or NULL. */
static const void *find_rows(const Question *question, int number) {
    const Subject *subject = &question->derived->subjects.items[number];
    const DataRows rows = subject->variable->block == BLOCK_DATA
                              ? data_rows_of(question->data, subject->variable->name)
                              : (DataRows){0};
    const Elements *elements = &question->elements[number];
    bool is_by_row = rows.table;
    for (int k = 0; k < elements->count; k++)
        is_by_row &= k < rows.count || !has_slot(question, &elements->items[k]);
    for (int k = 0; k < elements->count; k++) {
        elements->items[k].row = is_by_row && k < rows.count ? data_row_ordinal(rows, k) : k + 1;
        if (data_row_is_missing(rows, k)) elements->items[k].observed = NAN;
    }
    forget_where_missing(question, subject->parts, elements);
    forget_where_missing(question, subject->flags, elements);
    return is_by_row ? rows.table : NULL;
}

/* One run of the answer, for subjects that share their rows. */
static void add_outcome(Question *question, const int *members, int n_members) {
    Arena *arena = question->study->arena;
    const Subject *first = &question->derived->subjects.items[members[0]];
    Outcome outcome = {.name = first->name,
                       .distribution = first->distribution,
                       .is_int = first->is_int,
                       .offset = question->size};
    int64_t n_rows = 0;
    for (int m = 0; m < n_members; m++) {
        const Elements *elements = &question->elements[members[m]];
        for (int k = 0; k < elements->count; k++)
            if (elements->items[k].row > n_rows) n_rows = elements->items[k].row;
        if (m)
            outcome.name = arena_printf(arena, "%s, %s", outcome.name,
                                        question->derived->subjects.items[members[m]].name);
    }
    const Element **by_row = ARENA_ARRAY(arena, const Element *, n_rows + 1);
    for (int m = n_members - 1; m >= 0; m--)
        for (const Element *it = question->elements[members[m]].items,
                           *end = it + question->elements[members[m]].count;
             it < end; it++)
            if (has_slot(question, it)) by_row[it->row] = it;
    int64_t *slots = ARENA_ARRAY(arena, int64_t, n_rows + 1), *rows = ARENA_ARRAY(arena, int64_t, n_rows);
    double *observed = ARENA_ARRAY(arena, double, n_rows);
    const char **broken =
        question->derived->relations.count ? ARENA_ARRAY(arena, const char *, n_rows) : NULL;
    for (int64_t row = 1; row <= n_rows; row++) {
        if (!by_row[row]) continue;
        if (broken) broken[outcome.count] = by_row[row]->broken;
        slots[row] = outcome.offset + outcome.count;
        observed[outcome.count] = by_row[row]->weight ? by_row[row]->observed : NAN;
        rows[outcome.count++] = row;
    }
    for (int m = 0; m < n_members; m++)
        for (Element *it = question->elements[members[m]].items,
                     *end = it + question->elements[members[m]].count;
             it < end; it++)
            if (has_slot(question, it)) it->slot = slots[it->row];
    outcome.observed = observed;
    outcome.rows = rows;
    outcome.broken = broken;
    outcome.observations = list_observations(arena, by_row, &outcome);
    question->size += outcome.count;
    if (outcome.count) LIST_PUSH(arena, question->outcomes, outcome);
}

static bool place_outcomes(Question *question, BmodError *error) {
    const int n_subjects = question->derived->subjects.count;
    const void **tables = ARENA_ARRAY(question->study->arena, const void *, n_subjects);
    int *members = ARENA_ARRAY(question->study->arena, int, n_subjects);
    bool *is_placed = ARENA_ARRAY(question->study->arena, bool, n_subjects);
    for (int s = 0; s < n_subjects; s++) {
        is_placed[s] = is_parameter(&question->derived->subjects.items[s]);
        tables[s] = is_placed[s] ? NULL : find_rows(question, s);
    }
    for (int s = 0; s < n_subjects; s++) {
        int n_members = 0;
        for (int other = s; other < n_subjects && !is_placed[s]; other++)
            if (other == s || (question->kind == DERIVE_POINTWISE && tables[s] && tables[other] == tables[s]))
                members[n_members++] = other;
        for (int m = 0; m < n_members; m++) is_placed[members[m]] = true;
        if (n_members) add_outcome(question, members, n_members);
    }
    return question->size || question->kind == DERIVE_OBSERVED ||
           bmod_fail(error, "%s",
                     question->study->is_prior && question->kind == DERIVE_POINTWISE
                         ? "this fit is of the prior alone"
                         : "the model has no likelihood of any data");
}

/* Stand-ins fill the gaps in outcomes, and nothing may be predicted from them. */
static bool check_given(const Question *question, const Variable *variable, const char *role,
                        const char *otherwise, BmodError *error) {
    const DataRows rows = data_rows_of(question->data, variable->name);
    for (int64_t k = 0; k < rows.count; k++)
        if (data_row_is_missing(rows, k))
            return bmod_fail(error,
                             "the outcome %s %s, so this prediction needs it, but row %lld lacks it. Give it "
                             "a value there%s",
                             data_column_name(rows), role,
                             (long long)(rows.table ? data_row_ordinal(rows, k) : k + 1), otherwise);
    return true;
}

static bool check_all_given(const Question *question, BmodError *error) {
    const Derived *derived = question->derived;
    for (int i = 0; i < derived->givens.count; i++)
        if (!check_given(question, derived->givens.items[i], "is a predictor too",
                         question->kind == DERIVE_MEANS ? ", or simulate the outcomes in place of their means"
                                                        : "",
                         error))
            return false;
    for (const Subject *it = derived->subjects.items; it < derived->subjects.items + derived->subjects.count;
         it++)
        if (it->gives_total &&
            !check_given(question, it->variable, "gives its own number of trials", "", error))
            return false;
    return true;
}

bool question_assign_slots(Question *question, BmodError *error) {
    const DeriveKind kind = question->kind;
    for (int s = 0;
         kind != DERIVE_POINTWISE && kind != DERIVE_OBSERVED && s < question->derived->subjects.count; s++)
        if (!check_counted_once(question, s, error)) return false;
    switch (kind) {
    case DERIVE_TOTALS:
    case DERIVE_MARGINAL: question->size = 3; return true;
    case DERIVE_NORMALISER: question->size = question->derived->positions.count; return true;
    case DERIVE_PRIOR_DRAW: place_parameters(question); return true;
    default: return place_outcomes(question, error) && check_all_given(question, error);
    }
}
