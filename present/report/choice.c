/* Which of a fit's quantities get a row or a figure. */
#include "present/report/fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MORE_WHEN_ASKED = 5 };

typedef struct {
    const BmodEstimate *estimate;
    double key;
    int length; /* of its variable */
    int place;  /* in the list that it was copied from */
} Candidate;

static double least_ess(const BmodEstimate *estimate) {
    return fmin(fmin(estimate->of[BMOD_ESS_BULK], estimate->of[BMOD_ESS_TAIL]), INFINITY);
}

double trouble_of(const Reported *fit, const BmodEstimate *estimate) {
    if (estimate->column->is_discrete) return 0;
    double disagreement = estimate->of[BMOD_RHAT] - bmod_rhat_limit(fit->summary);
    return disagreement > 0 ? 1 + disagreement
                            : fmax(0, 1 - least_ess(estimate) / bmod_ess_limit(fit->summary));
}

bool is_drawn(const Reported *fit, const BmodEstimate *estimate) {
    return (!estimate->is_constant || estimate->column->is_free) && isfinite(estimate->of[BMOD_Q50]) &&
           (!fit->is_wanted || fit->is_wanted[estimate->column - fit->draws->columns.items]);
}

static int by_key(const void *first, const void *second) {
    const Candidate *a = first, *b = second;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->estimate > b->estimate) - (a->estimate < b->estimate);
}

static void sort(Candidate *candidates, int count) {
    qsort(candidates, (size_t)count, sizeof *candidates, by_key);
}

/* The worst, with negative keys, may take two thirds of the places. Then the key of a variable's nth worst
 * element is n times its length, so that each variable has a turn before a long one has many. */
static Candidate *ranked(const Reported *fit, int most) {
    int count = fit->summary->estimates.count;
    Candidate *all = ARENA_ARRAY(fit->arena, Candidate, count), *next = all;
    Candidate *worst = ARENA_ARRAY(fit->arena, Candidate, count);
    for (const Elements *v = fit->variables.items; v < fit->variables.items + fit->variables.count; v++) {
        for (int i = 0; i < v->count; i++)
            next[i] = (Candidate){&v->elements[i], least_ess(&v->elements[i]), .length = v->count};
        sort(next, v->count);
        for (int i = 0; i < v->count; i++)
            next[i].key = v->count <= BMOD_SHORT_VARIABLE ? v->count : (i + 1.0) * v->count;
        next += v->count;
    }
    for (int i = 0; i < count; i++)
        worst[i] = (Candidate){all[i].estimate, -trouble_of(fit, all[i].estimate), .place = i};
    sort(worst, count);
    for (int i = 0; i < count && i < 2 * most / 3 && worst[i].key < 0; i++)
        all[worst[i].place].key = worst[i].key;
    sort(all, count);
    return all;
}

static Estimates in_order(const Reported *fit, Candidate *chosen, int count, bool worst_first) {
    for (int i = 0; i < count; i++)
        if (!worst_first || chosen[i].key >= 0) chosen[i].key = chosen[i].length > BMOD_SHORT_VARIABLE;
    sort(chosen, count);
    Estimates estimates = {0};
    for (int i = 0; i < count; i++) LIST_PUSH(fit->arena, estimates, chosen[i].estimate);
    return estimates;
}

Estimates choose_rows(const Reported *fit, int most) {
    int count = fit->summary->estimates.count;
    return in_order(fit, ranked(fit, most), count < most ? count : most, false);
}

/* Such as the two halves of a correlation matrix. */
static bool is_copy(const BmodEstimate *estimate, const Candidate *chosen, int count) {
    for (int i = 0; i < count; i++)
        if (!strcmp(estimate->column->variable, chosen[i].estimate->column->variable) &&
            estimate->of[BMOD_MEAN] == chosen[i].estimate->of[BMOD_MEAN] &&
            estimate->of[BMOD_SD] == chosen[i].estimate->of[BMOD_SD])
            return true;
    return false;
}

static int count_drawable(const Reported *fit) {
    int count = 0;
    for (int e = 0; e < fit->summary->estimates.count; e++)
        count += is_drawn(fit, &fit->summary->estimates.items[e]);
    return count;
}

/* Of a longer variable, only the element that mixes worst is drawn on its own, and those in trouble. */
Estimates choose_drawn(const Reported *fit, bool with_discrete, int most) {
    if (fit->is_wanted) most *= MORE_WHEN_ASKED;
    bool takes_any = fit->is_wanted || count_drawable(fit) <= most;
    Candidate *all = ranked(fit, most);
    int count = 0;
    for (int i = 0; i < fit->summary->estimates.count && count < most; i++) {
        const BmodEstimate *estimate = all[i].estimate;
        if (!is_drawn(fit, estimate) || (estimate->column->is_discrete && !with_discrete)) continue;
        if (takes_any || (all[i].key <= all[i].length && !is_copy(estimate, all, count)))
            all[count++] = all[i];
    }
    return in_order(fit, all, count, true);
}

void say_left_out(Section *section, const Reported *fit, int n_shown) {
    int n_drawable = count_drawable(fit);
    if (!n_shown)
        section_say(section, ITEM_OMISSION, "Not shown: no quantity of this kind varies.");
    else if (n_shown < n_drawable)
        section_say(
            section, ITEM_OMISSION,
            "This shows %d of %s quantities: any with poor diagnostics first, then short variables, and "
            "of a long one the element that mixes worst. --variables chooses others.",
            n_shown, grouped(fit->arena, n_drawable));
}
