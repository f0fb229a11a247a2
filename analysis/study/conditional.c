/* Predictions given a row's other outcomes, where these share a parameter of the row. In each draw, the row's
 * parameters are weighed by their prior and the likelihood of what is given: at every combination of the
 * discrete ones, and on a lattice of the continuous ones. A mean is the weighted mean over those nodes, and a
 * simulation is that at one node, chosen by weight. One run of the program takes every row to its next node.
 */
#include "analysis/study/conditioner.h"

#include <math.h>

enum {
    NO_SUBJECT = -1,
    MOST_MOVES = 12,         /* at one shape; each may shrink a lattice about eightfold */
    MOST_NODES = 40000,      /* past this, an integral is given up */
    MOST_EMPTY_NODES = 1500, /* a lattice this fine that finds no weight shows that there is none */
};

#define EACH_TARGET(target, it) \
    for (Target *target = (it)->targets.items; (target) < (it)->targets.items + (it)->targets.count; \
         (target)++)

/* A simulation takes the new part whole or not at all, and the same for all of a row's outcomes. */
static double share_taken(Conditioner *it, double share) {
    return it->simulates && share > 0 ? bmod_random_uniform(&it->random) < share : share;
}

/* Far out, a node's value may overflow where its weight has not quite underflowed. */
static void blend(double *value, double part, double share) {
    if (share > 1e-40) *value = share == 1 ? part : *value + share * (part - *value);
}

/* A simulation shifts its lattice at random, so that its parameters do not keep to a few values. */
static bool sweep(Conditioner *it, LatticeShape shape, BmodError *error) {
    EACH_ROW(row, it) {
        lattice_clear(&row->lattice);
        for (int i = 0; it->simulates && i < shape.rank; i++)
            row->lattice.shift[i] = bmod_random_uniform(&it->random) - 0.5;
    }
    for (int64_t number = 0, count = lattice_count(shape); number < count; number++) {
        it->node = lattice_node(shape, number);
        if (!run_at_node(it, error)) return false;
        EACH_ROW(row, it) {
            row->share = row->is_open ? share_taken(it, lattice_add(&row->lattice, shape, &it->node,
                                                                    log(row->weight) + row->log_evidence))
                                      : 0;
        }
        EACH_TARGET(target, it)
        blend(&target->at_lattice, it->asker->answer[target->slot], it->rows.items[target->row].share);
    }
    return true;
}

/* Adds the rows that have settled to the answer. Says whether any other has moved. */
static bool adapt(Conditioner *it, LatticeShape shape) {
    bool has_moved = false;
    EACH_ROW(row, it) {
        row->share = 0;
        if (!row->is_open) continue;
        const LatticeState state = it->is_rough && lattice_is_adequate(&row->lattice, shape)
                                       ? LATTICE_SETTLED
                                       : lattice_adapt(&row->lattice, shape);
        if (state == LATTICE_SETTLED)
            row->share =
                share_taken(it, log_total_add(&row->log_total, lattice_log_integral(&row->lattice, shape)));
        row->is_open = state == LATTICE_EMPTY ? shape.rank && lattice_count(shape) < MOST_EMPTY_NODES
                                              : state != LATTICE_SETTLED;
        has_moved |= state == LATTICE_MOVED;
    }
    EACH_TARGET(target, it)
    blend(&it->answer[target->slot], target->at_lattice, it->rows.items[target->row].share);
    return has_moved;
}

static const Row *open_row(const Conditioner *it) {
    EACH_ROW(row, it) {
        if (row->is_open) return row;
    }
    return NULL;
}

bool integrate_rows(Conditioner *it, int64_t most_nodes, BmodError *error) {
    EACH_ROW(row, it) {
        row->lattice = lattice_new();
        row->is_open = row->is_wanted;
    }
    for (LatticeShape shape = lattice_shape(it->n_scores); open_row(it) && lattice_count(shape) <= most_nodes;
         shape = lattice_refined(shape)) {
        bool has_moved = true;
        for (int move = 0; move < MOST_MOVES && has_moved; move++) {
            if (!sweep(it, shape, error)) return false;
            has_moved = adapt(it, shape);
        }
    }
    return true;
}

static void find_targets(Conditioner *it) {
    const Question *question = it->asker->question;
    it->targets.count = 0;
    EACH_ROW(row, it) *row = (Row){.lattice = lattice_new(), .log_total = -INFINITY};
    for (int s = 0; s < question->derived->subjects.count; s++) {
        const bool is_evidence = question->derived->subjects.items[s].is_evidence;
        for (int k = 0; k < question->elements[s].count; k++) {
            const Element *element = &question->elements[s].items[k];
            if (element->slot < it->asker->first_slot || element->slot >= it->asker->end_slot ||
                it->omitted != (is_evidence && element->is_given ? s : NO_SUBJECT))
                continue;
            /* Keys have the row fastest. For an outcome of another table, any row will do. */
            const Target target = {element->slot - it->asker->first_slot, k % it->rows.count, 0};
            LIST_PUSH(it->arena, it->targets, target);
            it->rows.items[target.row].is_wanted = true;
            if (k < it->rows.count) it->rows.items[k].name = element->row;
        }
    }
}

static bool predict_targets(Conditioner *it, BmodError *error) {
    do {
        if (!integrate_rows(it, MOST_NODES, error)) return false;
        if (open_row(it))
            return bmod_fail(
                error,
                "what row %lld gives of its outcomes leaves its parameters a distribution that is too "
                "irregular to integrate. " REFIT_REMEDY,
                (long long)open_row(it)->name);
    } while (next_combination(it));
    EACH_ROW(row, it) {
        if (row->is_wanted && isinf(row->log_total))
            return bmod_fail(error,
                             "in some draws, no value of the parameters of row %lld could give its "
                             "outcomes. " REFIT_REMEDY,
                             (long long)row->name);
    }
    return true;
}

bool predict_given(Conditioner *it, BmodError *error) {
    const Asker *asker = it->asker;
    if (it->n_scores > MOST_SCORES)
        return bmod_fail(error,
                         "a prediction from a row's other outcomes can integrate over %d numbers a row, not "
                         "%d. " REFIT_REMEDY,
                         MOST_SCORES, it->n_scores);
    for (it->omitted = NO_SUBJECT; it->omitted < asker->question->derived->subjects.count; it->omitted++) {
        find_targets(it);
        if (it->targets.count && !predict_targets(it, error)) return false;
    }
    return true;
}
