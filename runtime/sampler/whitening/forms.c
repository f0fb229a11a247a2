#include "runtime/sampler/whitening/forms.h"

#include <math.h>

/* Steps of reading forms: under a second, and some for each record of a long tape. */
enum { LEAST_WORK = 1 << 24, WORK_FOR_EACH_RECORD = 8 };
/* A hyperparameter's own recurrence is not followed further. */
enum { MOST_DEPTH = 400 };

/* A sum this small beside its latest term is rounding. */
static const double cancelled = 1e-11;

/* A multiple of a record, or of an element, that is yet to be taken apart. */
typedef struct {
    bool is_element;
    int number;
    BmodCoefficient coefficient;
} Pending;

typedef struct BmodGathering {
    LIST(Pending) pending;
    BmodForm form;
    LIST(int) earlier; /* for each part, the one before it that has the same element, or -1 */
    int most_pending, most_parts;
    BmodCoefficient **coefficients; /* of the records that have been asked for */
} Gathering;

BmodBasis bmod_basis_in(Arena *arena, const BmodTape *tape, const BmodRoles *roles, int n,
                        BmodExpressions *expressions) {
    BmodBasis basis = {arena,
                       tape,
                       roles,
                       expressions,
                       n,
                       .known = ARENA_ARRAY(arena, BmodForm *, tape->count),
                       .work = LEAST_WORK + (int64_t)WORK_FOR_EACH_RECORD * tape->count,
                       .gathering = ARENA_NEW(arena, Gathering)};
    basis.gathering->coefficients = ARENA_ARRAY(arena, BmodCoefficient *, tape->count);
    for (int i = 0; i <= n; i++) {
        const BmodRoles role = i < n ? roles[i] : (BmodRoles){.is_direct = true};
        LIST_PUSH(arena, basis.elements,
                  ((BmodElement){i, role.n_live_uses, role.is_direct, .latest_part = -1}));
    }
    return basis;
}

static BmodCoefficient coefficient_at(BmodBasis *basis, int record, int depth);

/* A function that the sampler cannot work out stays at the value that it had. */
static BmodCoefficient work_out(BmodBasis *basis, int record, int depth) {
    const BmodRecord *it = &basis->tape->records[record];
    BmodExpressions *all = basis->expressions;
    if (it->op == BMOD_TAPE_INPUT) return bmod_coordinate(all, record);
    if (it->op == BMOD_TAPE_OTHER) return bmod_constant(it->value);
    const BmodCoefficient a = coefficient_at(basis, it->a, depth + 1), constant = bmod_constant(it->constant);
    switch (it->op) {
    case BMOD_TAPE_SCALE: return bmod_times(all, constant, a);
    case BMOD_TAPE_SHIFT: return bmod_plus(all, constant, a);
    case BMOD_TAPE_RESIDUAL: return bmod_plus(all, constant, bmod_times(all, bmod_constant(-1), a));
    case BMOD_TAPE_ADD: return bmod_plus(all, a, coefficient_at(basis, it->b, depth + 1));
    case BMOD_TAPE_MULTIPLY: return bmod_times(all, a, coefficient_at(basis, it->b, depth + 1));
    default: return bmod_call(all, it->function, a);
    }
}

static BmodCoefficient coefficient_at(BmodBasis *basis, int record, int depth) {
    BmodCoefficient **known = &basis->gathering->coefficients[record];
    basis->expressions->has_failed |= depth > MOST_DEPTH;
    if (basis->expressions->has_failed) return bmod_constant(1);
    if (!*known) {
        const BmodCoefficient coefficient = work_out(basis, record, depth);
        *known = arena_copy(basis->arena, &coefficient, 1, sizeof coefficient);
    }
    return **known;
}

BmodCoefficient bmod_coefficient_of(BmodBasis *basis, int record) { return coefficient_at(basis, record, 0); }

/* The lists are emptied and filled again, so they grow only beyond their greatest length so far. */
static void defer(BmodBasis *basis, bool is_element, int number, BmodCoefficient coefficient) {
    Gathering *g = basis->gathering;
    const Pending pending = {is_element, number, coefficient};
    if (g->pending.count < g->most_pending) {
        g->pending.items[g->pending.count++] = pending;
        return;
    }
    LIST_PUSH(basis->arena, g->pending, pending);
    g->most_pending++;
}

static void add_part(BmodBasis *basis, int element, BmodCoefficient coefficient) {
    Gathering *g = basis->gathering;
    int *latest = &basis->elements.items[element].latest_part;
    for (int k = *latest; k >= 0; k = g->earlier.items[k]) {
        BmodCoefficient *sum = &g->form.items[k].coefficient;
        basis->work--;
        if (sum->expression != coefficient.expression) continue;
        sum->factor += coefficient.factor;
        if (fabs(sum->factor) < cancelled * fabs(coefficient.factor)) sum->factor = 0;
        return;
    }
    if (g->form.count == g->most_parts) {
        LIST_PUSH(basis->arena, g->form, (BmodPart){0});
        LIST_PUSH(basis->arena, g->earlier, 0);
        g->form.count = g->most_parts++;
    }
    g->form.items[g->form.count] = (BmodPart){element, coefficient};
    g->earlier.items[g->form.count] = *latest;
    *latest = g->form.count++;
}

static void defer_form(BmodBasis *basis, const BmodForm *form, BmodCoefficient multiple) {
    for (const BmodPart *part = form->items + form->count; part-- > form->items;)
        defer(basis, true, part->element, bmod_times(basis->expressions, multiple, part->coefficient));
}

static void take_apart(BmodBasis *basis, int record, BmodCoefficient multiple) {
    const BmodRecord *it = &basis->tape->records[record];
    BmodExpressions *all = basis->expressions;
    const BmodCoefficient constant = bmod_times(all, multiple, bmod_constant(it->constant));
    if (basis->roles[record].degree == BMOD_HYPER) {
        add_part(basis, basis->n, bmod_times(all, multiple, bmod_coefficient_of(basis, record)));
    } else if (basis->known[record]) {
        defer_form(basis, basis->known[record], multiple);
    } else if (it->op == BMOD_TAPE_INPUT) {
        defer(basis, true, record, multiple);
    } else if (it->op == BMOD_TAPE_SCALE) {
        defer(basis, false, it->a, constant);
    } else if (it->op == BMOD_TAPE_ADD) {
        defer(basis, false, it->b, multiple);
        defer(basis, false, it->a, multiple);
    } else if (it->op == BMOD_TAPE_MULTIPLY) {
        const int scaled = bmod_scaled_operand(it, basis->roles), scale = scaled == it->a ? it->b : it->a;
        defer(basis, false, scaled, bmod_times(all, multiple, bmod_coefficient_of(basis, scale)));
    } else {
        add_part(basis, basis->n, constant);
        defer(basis, false, it->a,
              bmod_times(all, multiple, bmod_constant(it->op == BMOD_TAPE_SHIFT ? 1 : -1)));
    }
}

BmodForm bmod_form_of(BmodBasis *basis, int record) {
    Gathering *g = basis->gathering;
    g->form.count = g->pending.count = 0;
    for (defer(basis, false, record, bmod_constant(1)); g->pending.count && --basis->work >= 0;) {
        const Pending next = g->pending.items[--g->pending.count];
        if (!next.is_element)
            take_apart(basis, next.number, next.coefficient);
        else if (basis->elements.items[next.number].definition.count)
            defer_form(basis, &basis->elements.items[next.number].definition, next.coefficient);
        else
            add_part(basis, next.number, next.coefficient);
    }
    BmodForm form = {g->form.items, 0};
    for (int k = 0; k < g->form.count; k++) {
        const BmodPart part = g->form.items[k];
        basis->elements.items[part.element].latest_part = -1;
        if (part.coefficient.factor != 0) form.items[form.count++] = part;
    }
    return form;
}

BmodForm bmod_merge_form(BmodBasis *basis, BmodForm form) {
    BmodForm merged = {ARENA_ARRAY(basis->arena, BmodPart, form.count), 0};
    for (const BmodPart *part = form.items; part < form.items + form.count; part++) {
        int *place = &basis->elements.items[part->element].latest_part;
        if (*place < 0 || part->element == basis->n) {
            *place = merged.count;
            merged.items[merged.count++] = *part;
            continue;
        }
        BmodCoefficient *sum = &merged.items[*place].coefficient;
        *sum = bmod_plus(basis->expressions, *sum, part->coefficient);
    }
    for (int k = 0; k < merged.count; k++) basis->elements.items[merged.items[k].element].latest_part = -1;
    return merged;
}
