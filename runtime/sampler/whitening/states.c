/* Undoes what a model has done to its standard scores: puts states in the place of shocks, and effects in
 * that of z. The precision is sparse in those, and the likelihood's curvature does not follow the
 * hyperparameters. */
#include "runtime/sampler/whitening/forms.h"

/* A link of a recurrence replaces only an element that it all but uses up: a shock, or a slope that also
 * feeds the next slope. */
enum { MOST_USES_OF_SHOCK = 2 };

static bool varies(const BmodBasis *basis, const BmodPart *part) {
    return part->element != basis->n && part->coefficient.expression != BMOD_ONE;
}

/* What the data already see must stay. */
static bool is_replaceable(const BmodBasis *basis, const BmodPart *part) {
    return !basis->elements.items[part->element].is_direct &&
           bmod_keeps_sign(basis->expressions, part->coefficient);
}

/* Makes the form an element, in the place of one of its parts. Returns that element. */
static int replace(BmodBasis *basis, BmodForm form, const BmodPart *old, int n_uses, bool is_direct) {
    BmodExpressions *all = basis->expressions;
    const int new = basis->elements.count;
    const BmodCoefficient inverse = bmod_call(all, BMOD_RECIPROCAL, old->coefficient),
                          negated = bmod_times(all, inverse, bmod_constant(-1));
    BmodForm definition = {ARENA_ARRAY(basis->arena, BmodPart, form.count), 1};
    definition.items[0] = (BmodPart){new, inverse};
    for (const BmodPart *part = form.items; part < form.items + form.count; part++)
        if (part != old)
            definition.items[definition.count++] =
                (BmodPart){part->element, bmod_times(all, negated, part->coefficient)};
    BmodElement *element = &basis->elements.items[old->element];
    element->definition = definition;
    LIST_PUSH(basis->arena, basis->elements,
              ((BmodElement){element->place, n_uses, is_direct, .latest_part = -1}));
    LIST_PUSH(basis->arena, basis->steps, old->element);
    return new;
}

static void remember(BmodBasis *basis, int record, BmodForm form) {
    form.items = arena_copy(basis->arena, form.items, (size_t)form.count, sizeof *form.items);
    basis->known[record] = arena_copy(basis->arena, &form, 1, sizeof form);
}

/* Replaces the part that is least used elsewhere by the whole record. */
static bool make_state(BmodBasis *basis, int record, BmodForm form, int most_uses) {
    const BmodPart *best = NULL;
    for (const BmodPart *part = form.items; part < form.items + form.count; part++) {
        const int n_uses = basis->elements.items[part->element].n_uses;
        if (n_uses > most_uses || !is_replaceable(basis, part)) continue;
        best = part;
        most_uses = n_uses;
    }
    if (!best) return false;
    const BmodRoles role = basis->roles[record];
    BmodPart whole = {replace(basis, form, best, role.n_live_uses, role.is_direct), bmod_constant(1)};
    remember(basis, record, (BmodForm){&whole, 1});
    return true;
}

/* Takes the hyperparameters out of a record's coefficients, and says whether that could be done. Each scaled
 * element absorbs its scale. Where some cannot, as when one effect leans on another, the record is a state.
 */
static bool absorb_scales(BmodBasis *basis, int record) {
    const BmodForm form = bmod_merge_form(basis, bmod_form_of(basis, record));
    const BmodPart *end = form.items + form.count;
    for (const BmodPart *part = form.items; part < end; part++)
        if (varies(basis, part) && !is_replaceable(basis, part))
            return make_state(basis, record, form, UINT8_MAX);
    for (BmodPart *part = form.items; part < end; part++)
        if (varies(basis, part)) replace(basis, (BmodForm){part, 1}, part, 0, true);
    return true;
}

static void settle(BmodBasis *basis, int record, bool *is_scaled) {
    if (is_scaled[record] && basis->roles[record].is_direct)
        is_scaled[record] = !absorb_scales(basis, record);
}

/* An effect is complete when it meets a predictor's data, or a term that has no scale, or has several uses.
 */
static void visit(BmodBasis *basis, int record, bool *is_scaled) {
    const BmodRecord *it = &basis->tape->records[record];
    const BmodRoles *roles = basis->roles, role = roles[record];
    if (it->op == BMOD_TAPE_SCALE && it->constant != -1) settle(basis, it->a, is_scaled);
    if (it->op == BMOD_TAPE_ADD && roles[it->a].degree == roles[it->b].degree &&
        is_scaled[it->a] != is_scaled[it->b])
        settle(basis, is_scaled[it->a] ? it->a : it->b, is_scaled);
    is_scaled[record] = it->op == BMOD_TAPE_MULTIPLY || is_scaled[it->a] || (it->b >= 0 && is_scaled[it->b]);
    if (role.is_chained &&
        make_state(basis, record, bmod_merge_form(basis, bmod_form_of(basis, record)), MOST_USES_OF_SHOCK))
        is_scaled[record] = false;
    if (role.n_live_uses > 1 || role.is_predictor) settle(basis, record, is_scaled);
    /* So that a record with several uses is taken apart once. */
    if (role.n_uses > 1 && !basis->known[record]) {
        const BmodForm form = bmod_form_of(basis, record);
        remember(basis, record, role.n_live_uses ? form : bmod_merge_form(basis, form));
    }
}

void bmod_choose_states(BmodBasis *basis) {
    bool *is_scaled = ARENA_ARRAY(basis->arena, bool, basis->tape->count);
    for (int i = basis->n; i < basis->tape->count && !bmod_basis_has_failed(basis); i++)
        if (basis->roles[i].degree == BMOD_AFFINE && basis->tape->records[i].op != BMOD_TAPE_TARGET)
            visit(basis, i, is_scaled);
}
