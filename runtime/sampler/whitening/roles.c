#include "runtime/sampler/whitening/roles.h"

#include <stdlib.h>

/* A set of parameters, the largest in the lowest bit. */
typedef uint64_t Set;
enum { MOST_PARAMETERS = 64 };

/* A shorter recurrence is as well written out in full. */
enum { LEAST_LINKS = 8 };

typedef struct {
    /* Those that a record depends on; those that it is linear in; and those in which it is at most quadratic.
     */
    Set all, linear, quadratic;
} Dependence;

typedef struct {
    int count;
    const BmodVariable *by_size[MOST_PARAMETERS];
    Set scaled, scaling, bare; /* the last are arguments of functions, as constrained ones are */
} Census;

static bool sort_parameters(const BmodInstance *instance, Census *census) {
    for (int k = 0; k < instance->variables.count; k++) {
        const BmodVariable *variable = &instance->variables.items[k];
        if (!variable->n_free) continue;
        if (census->count == MOST_PARAMETERS) return false;
        int place = census->count++;
        for (; place && census->by_size[place - 1]->n_free < variable->n_free; place--)
            census->by_size[place] = census->by_size[place - 1];
        census->by_size[place] = variable;
    }
    return true;
}

static int64_t largest(const Census *census, Set set) {
    return set ? census->by_size[__builtin_ctzll(set)]->n_free : 0;
}

static void note_product(Census *census, Dependence value, Dependence scale) {
    const Set scaled = value.quadratic & ~scale.all;
    if (largest(census, scaled) < 2 || largest(census, scaled) < largest(census, scale.all)) return;
    census->scaled |= scaled & -scaled;
    census->scaling |= scale.all;
}

static Dependence follow(Census *census, const BmodTape *tape, const BmodRecord *it, const Dependence *of) {
    const Dependence a = of[it->a], b = it->b < 0 ? (Dependence){0} : of[it->b];
    const Set all = a.all | b.all;
    switch (it->op) {
    case BMOD_TAPE_ADD:
        return (Dependence){all, all & ~(a.all & ~a.linear) & ~(b.all & ~b.linear),
                            all & ~(a.all & ~a.quadratic) & ~(b.all & ~b.quadratic)};
    case BMOD_TAPE_MULTIPLY:
        note_product(census, a, b);
        note_product(census, b, a);
        return (Dependence){all, (a.linear & ~b.all) | (b.linear & ~a.all),
                            (a.quadratic & ~b.all) | (b.quadratic & ~a.all) | (a.linear & b.linear)};
    case BMOD_TAPE_FUNCTION:
    case BMOD_TAPE_OTHER:
        if (tape->records[it->a].op == BMOD_TAPE_INPUT) census->bare |= a.all;
        return (Dependence){all, 0, 0};
    default: return a;
    }
}

static bool mark_latent_inputs(const BmodInstance *instance, const BmodTape *tape, BmodRoles *roles) {
    Census census = {0};
    if (!sort_parameters(instance, &census)) return false;
    Dependence *of = bmod_resize(NULL, tape->count, sizeof *of);
    for (int k = 0; k < census.count; k++)
        for (int64_t i = 0; i < census.by_size[k]->n_free; i++)
            of[census.by_size[k]->free_offset + i] = (Dependence){1ULL << k, 1ULL << k, 1ULL << k};
    for (int i = (int)instance->dimension; i < tape->count; i++)
        of[i] = follow(&census, tape, &tape->records[i], of);
    Set partners = 0;
    for (int i = 0; i < tape->count; i++)
        if (of[i].linear & census.scaled) partners |= of[i].linear;
    const Set latent = census.scaled | (partners & ~census.scaling & ~census.bare);
    for (int i = 0; i < instance->dimension; i++)
        roles[i].degree = of[i].all & latent ? BMOD_AFFINE : BMOD_HYPER;
    free(of);
    return latent != 0;
}

static BmodDegree degree_of(BmodTapeOp op, BmodDegree a, BmodDegree b) {
    const BmodDegree higher = a > b ? a : b;
    if (op == BMOD_TAPE_FUNCTION || op == BMOD_TAPE_OTHER) return higher ? BMOD_NONLINEAR : BMOD_HYPER;
    if (op == BMOD_TAPE_MULTIPLY && a && b) return higher == BMOD_AFFINE ? BMOD_QUADRATIC : BMOD_NONLINEAR;
    return a == BMOD_QUADRATIC || b == BMOD_QUADRATIC ? BMOD_QUADRATIC : higher;
}

static void count_use(uint8_t *count) { *count += *count < UINT8_MAX; }

/* A constant that is taken from a bare parameter is the location of its prior, and no outcome. */
static void find_degrees(const BmodTape *tape, int first, BmodRoles *roles) {
    for (int i = first; i < tape->count; i++) {
        const BmodRecord *it = &tape->records[i];
        const BmodRoles a = roles[it->a], b = it->b < 0 ? (BmodRoles){0} : roles[it->b];
        roles[i].degree = degree_of(it->op, a.degree, b.degree);
        roles[i].is_residual = roles[i].degree == BMOD_AFFINE &&
                               (a.is_residual || b.is_residual || it->op == BMOD_TAPE_RESIDUAL ||
                                (it->op == BMOD_TAPE_SHIFT && it->a >= first));
        count_use(&roles[it->a].n_uses);
        if (it->b >= 0 && it->b != it->a) count_use(&roles[it->b].n_uses);
    }
}

/* A residual's scale is the likelihood's, and says nothing of how the latent values are best measured. */
static void mark_predictor(const BmodTape *tape, BmodRoles *roles, int i) {
    for (const BmodRecord *it = &tape->records[i];
         roles[i].is_residual && (it->op == BMOD_TAPE_SCALE || it->op == BMOD_TAPE_MULTIPLY);
         it = &tape->records[i])
        i = it->op == BMOD_TAPE_SCALE ? it->a : bmod_scaled_operand(it, roles);
    if (!roles[i].is_predictor) count_use(&roles[i].n_live_uses);
    roles[i].is_predictor = true;
}

static void pass_to_operand(const BmodTape *tape, BmodRoles *roles, int i, int operand) {
    const BmodRecord *it = &tape->records[i];
    if (operand < 0 || roles[operand].degree == BMOD_HYPER) return;
    if (roles[i].degree == BMOD_AFFINE) {
        if (roles[i].n_live_uses) count_use(&roles[operand].n_live_uses);
        return;
    }
    const bool is_product = it->op == BMOD_TAPE_MULTIPLY && roles[it->a].degree && roles[it->b].degree;
    const bool is_bent = it->op == BMOD_TAPE_FUNCTION || it->op == BMOD_TAPE_OTHER ||
                         (is_product && roles[i].degree == BMOD_NONLINEAR);
    const bool is_in_rest = roles[i].is_in_rest || is_bent;
    roles[operand].is_in_rest |= is_in_rest;
    if (roles[operand].degree == BMOD_AFFINE && (is_in_rest || (is_product && roles[operand].is_residual)))
        mark_predictor(tape, roles, operand);
}

/* Goes back from the target. What does not reach it, as a transformed parameter may not, is of no interest.
 */
static void find_predictors(const BmodTape *tape, int first, BmodRoles *roles) {
    bool *is_needed = (bool *)bmod_array_new(tape->count / (int)sizeof(double));
    for (int i = tape->count - 1; i >= first; i--) {
        const BmodRecord *it = &tape->records[i];
        if (!is_needed[i] && it->op != BMOD_TAPE_TARGET) continue;
        is_needed[it->a] = true;
        if (it->b >= 0) is_needed[it->b] = true;
        pass_to_operand(tape, roles, i, it->a);
        if (it->b != it->a) pass_to_operand(tape, roles, i, it->b);
    }
    free(is_needed);
}

static void raise_to(uint8_t *links, int count) {
    if (count > *links) *links = count < LEAST_LINKS ? count : LEAST_LINKS;
}

static bool is_live(BmodRoles role) { return role.degree == BMOD_AFFINE && role.n_live_uses; }

/* A link is a record with several uses. Counts the links on the longest paths to and from each record. */
static void find_chains(Arena *arena, const BmodTape *tape, int first, BmodRoles *roles) {
    uint8_t *before = ARENA_ARRAY(arena, uint8_t, tape->count),
            *after = ARENA_ARRAY(arena, uint8_t, tape->count);
    for (int i = first; i < tape->count; i++) {
        const BmodRecord *it = &tape->records[i];
        if (!is_live(roles[i])) continue;
        raise_to(&before[i], before[it->a] + (roles[i].n_live_uses > 1));
        if (it->b >= 0) raise_to(&before[i], before[it->b] + (roles[i].n_live_uses > 1));
    }
    for (int i = tape->count - 1; i >= 0; i--) {
        const BmodRecord *it = &tape->records[i];
        if (!is_live(roles[i])) continue;
        const bool is_link = i >= first && roles[i].n_live_uses > 1;
        roles[i].is_chained = is_link && before[i] + after[i] >= LEAST_LINKS;
        roles[i].is_direct |= roles[i].is_predictor;
        const int operands[] = {it->a, it->b};
        for (int k = 0; k < COUNT_OF(operands) && operands[k] >= 0; k++) {
            raise_to(&after[operands[k]], after[i] + is_link);
            roles[operands[k]].is_direct |=
                roles[i].is_direct && !roles[i].is_chained && it->op != BMOD_TAPE_MULTIPLY;
        }
    }
}

BmodRoles *bmod_find_roles(Arena *arena, const BmodInstance *instance, const BmodTape *tape) {
    BmodRoles *roles = ARENA_ARRAY(arena, BmodRoles, tape->count);
    if (!tape->count || !mark_latent_inputs(instance, tape, roles)) return NULL;
    const int first = (int)instance->dimension;
    find_degrees(tape, first, roles);
    find_predictors(tape, first, roles);
    find_chains(arena, tape, first, roles);
    return roles;
}
