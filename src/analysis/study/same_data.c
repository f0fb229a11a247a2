/* Whether two fits are of the same outcomes. Their names, and the predictors, may differ. */
#include "analysis/study/cache.h"

#include "runtime/data/loader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t row;
    double value;
} Observation;

typedef LIST(Observation) Observations;

static int compare_observations(const void *a, const void *b) {
    const Observation *x = a, *y = b;
    return x->row != y->row ? (x->row > y->row) - (x->row < y->row)
                            : (x->value > y->value) - (x->value < y->value);
}

static Observations observations_of(const Question *question) {
    Observations all = {0};
    for (int s = 0; s < question->derived->subjects.count; s++)
        for (const Element *it = question->elements[s].items, *end = it + question->elements[s].count;
             it < end; it++)
            if (it->weight) LIST_PUSH(question->study->arena, all, ((Observation){it->row, it->observed}));
    if (all.count) qsort(all.items, (size_t)all.count, sizeof *all.items, compare_observations);
    return all;
}

static bool same_observations(const Question *first, const Question *second, BmodError *error) {
    const Observations a = observations_of(first), b = observations_of(second);
    if (a.count != b.count)
        return bmod_fail(error,
                         "they are fits of different data: one has %d outcome values and the other %d. With "
                         "--drop-missing, other predictors may drop other rows",
                         a.count, b.count);
    for (int i = 0; i < a.count; i++) {
        const Observation x = a.items[i], y = b.items[i];
        if (x.row != y.row)
            return bmod_fail(error, "they are fits of different data: only one of them has row %lld",
                             (long long)(x.row < y.row ? x.row : y.row));
        /* Programs that write files keep 15 digits. */
        if (fabs(x.value - y.value) > 1e-14 * fabs(x.value))
            return bmod_fail(error,
                             "they are fits of different data: the outcome in row %lld is %.15g in one "
                             "and %.15g in the other",
                             (long long)x.row, x.value, y.value);
    }
    return true;
}

static double element_of(const DataVariable *variable, int64_t index) {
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
            if (fabs(element_of(one, k) - element_of(other, k)) > 0)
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
