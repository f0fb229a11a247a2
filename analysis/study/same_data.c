/* Whether two fits are of the same outcomes. Their names, and the predictors, may differ. */
#include "analysis/study/cache.h"

#include "analysis/study/points.h"
#include "runtime/data/cells.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t row;
    double value;
    const Recorded *recorded; /* NULL where a block-form program may censor or weight it by hand */
    const char *label;        /* of a category that is text; else NULL */
} Observation;

typedef LIST(Observation) Observations;

static int compare_observations(const void *a, const void *b) {
    const Observation *x = a, *y = b;
    const int by_label = strcmp(x->label ? x->label : "", y->label ? y->label : "");
    if (x->row == y->row && by_label) return by_label;
    return x->row != y->row ? (x->row > y->row) - (x->row < y->row)
                            : (x->value > y->value) - (x->value < y->value);
}

/* A category is known by its label, or by the number that its label spells, and not by its position. */
static Observation labelled(Observation it, BmodWords labels) {
    if (!(it.value >= 1 && it.value <= labels.count)) return it;
    const char *label = labels.items[(int)it.value - 1];
    double number = 0;
    if (text_number(label, &number))
        it.value = number;
    else
        it.label = label;
    return it;
}

static Observations observations_of(const Question *question) {
    static const Recorded exact = {-INFINITY, INFINITY, 1};
    const Recorded *unless_stated = question->data->schema->columns.count ? &exact : NULL;
    Observations all = {0};
    for (int s = 0; s < question->derived->subjects.count; s++) {
        const Subject *subject = &question->derived->subjects.items[s];
        const BmodWords labels =
            subject->is_raw ? bmod_data_categories(question->data, subject->variable->name) : (BmodWords){0};
        for (const Element *it = question->elements[s].items, *end = it + question->elements[s].count;
             it < end; it++)
            if (it->weight)
                LIST_PUSH(question->study->arena, all,
                          labelled((Observation){it->row, it->observed,
                                                 it->observation ? it->observation : unless_stated, NULL},
                                   labels));
    }
    if (all.count) qsort(all.items, (size_t)all.count, sizeof *all.items, compare_observations);
    return all;
}

/* What a fit has as its outcome, if that is an expression that cannot be undone; else NULL. */
static const char *derived_outcome(const Question *question) {
    for (int s = 0; s < question->derived->subjects.count; s++)
        if (!question->derived->subjects.items[s].is_raw) return question->derived->subjects.items[s].name;
    return NULL;
}

static const char *advice_on_values(const Question *first, const Question *second) {
    const char *name = derived_outcome(first) ? derived_outcome(first) : derived_outcome(second);
    return !name
               ? ""
               : arena_printf(first->study->arena,
                              ". %s is an outcome in its own right, since it is no monotone function of one "
                              "column. Give both models the same left side",
                              name);
}

/* Programs that write files keep 15 digits. */
static bool differ(double a, double b) { return a != b && !(fabs(a - b) <= 1e-14 * fmin(fabs(a), fabs(b))); }

static bool same_clauses(Observation x, Observation y, BmodError *error) {
    if (!x.recorded || !y.recorded) return true;
    if (differ(x.recorded->weight, y.recorded->weight))
        return bmod_fail(
            error, "they are fits of different data: row %lld has the weight %g in one and %g in the other",
            (long long)x.row, x.recorded->weight, y.recorded->weight);
    return censored_side(*x.recorded) == censored_side(*y.recorded) ||
           bmod_fail(error, "they do not censor row %lld alike. Censor the same rows in both models",
                     (long long)x.row);
}

static bool same_observations(const Question *first, const Question *second, BmodError *error) {
    const Observations a = observations_of(first), b = observations_of(second);
    if (a.count != b.count)
        return bmod_fail(error,
                         "they are fits of different data: one has %d outcome values and the other %d. With "
                         "--drop-missing, other predictors may drop other rows; a lag with no `before` "
                         "leaves out the first; and a binomial has one value "
                         "for all the trials that a bernoulli lists",
                         a.count, b.count);
    for (int i = 0; i < a.count; i++) {
        const Observation x = a.items[i], y = b.items[i];
        if (x.row != y.row)
            return bmod_fail(error, "they are fits of different data: only one of them has row %lld",
                             (long long)(x.row < y.row ? x.row : y.row));
        if (!same_clauses(x, y, error)) return false;
        const bool are_labelled = x.label && y.label;
        if (are_labelled && strcmp(x.label, y.label))
            return bmod_fail(
                error,
                "they are fits of different data: the outcome in row %lld is %s in one and %s in the other",
                (long long)x.row, text_shown(first->study->arena, x.label),
                text_shown(first->study->arena, y.label));
        if (!are_labelled && !isnan(x.value - y.value) && differ(x.value, y.value))
            return bmod_fail(error,
                             "they are fits of different data: the outcome in row %lld is %.15g in one "
                             "and %.15g in the other%s",
                             (long long)x.row, x.value, y.value, advice_on_values(first, second));
    }
    return true;
}

double data_element(const DataVariable *variable, int64_t index) {
    return cell_number(
        column_cell(variable->column, variable_cell_index(variable, column_width(variable->column), index)));
}

/* Where the outcomes are not known, no data variable that both fits have may differ. */
static bool shared_data_agree(const Study *first, const Study *second, BmodError *error) {
    for (int i = 0; i < first->data->variables.count; i++) {
        const DataVariable *one = &first->data->variables.items[i],
                           *other = variable_named(second->data, one->name);
        const bool is_alike = other && one->rank == 1 && other->rank == 1 && one->sizes[0] == other->sizes[0];
        for (int64_t k = 0; is_alike && k < one->sizes[0]; k++)
            if (fabs(data_element(one, k) - data_element(other, k)) > 0)
                return bmod_fail(error, "they are fits of different data: '%s' differs", one->name);
    }
    return true;
}

bool question_same_points(const Question *first, const Question *second, BmodError *error) {
    const bool are_known = observations_of(first).count && observations_of(second).count;
    if (are_known && !same_observations(first, second, error)) return false;
    bool agree = first->size == second->size;
    for (int i = 0; first->outcomes.count == second->outcomes.count && i < first->outcomes.count; i++)
        agree &= first->outcomes.items[i].count == second->outcomes.items[i].count &&
                 (first->outcomes.count == 1 ||
                  !strcmp(first->outcomes.items[i].name, second->outcomes.items[i].name));
    if (!agree)
        return bmod_fail(error, "they do not split their data into the same points, in the same order");
    return are_known || shared_data_agree(first->study, second->study, error);
}

bool study_same_data(Study *first, Study *second, BmodError *error) {
    const Question *one = question_derive(first, DERIVE_OBSERVED, NULL, NULL, error);
    const Question *other = one ? question_derive(second, DERIVE_OBSERVED, NULL, NULL, error) : NULL;
    if (!other) return false;
    const bool are_known = observations_of(one).count || observations_of(other).count;
    return are_known ? same_observations(one, other, error) : shared_data_agree(first, second, error);
}

const char *question_point_name(Arena *arena, const Question *question, int64_t point) {
    int count = 0;
    const Outcome *outcomes = question_outcomes(question, &count);
    for (const Outcome *run = outcomes; run < outcomes + count; run++) {
        if (point < run->offset || point >= run->offset + run->count) continue;
        const int64_t row = run->rows ? run->rows[point - run->offset] : point - run->offset + 1;
        return count == 1 ? arena_printf(arena, "row %" PRId64, row)
                          : arena_printf(arena, "%s, row %" PRId64, run->name, row);
    }
    return arena_printf(arena, "point %" PRId64, point + 1);
}
