#include "runtime/sampler/modes/symmetry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Enough for six components or nine factors. Every transition goes through all the members. */
enum { MOST_MEMBERS = 1000, MOST_VALUES_IN_MEMBERS = 1 << 20 };

/* Two values are the same if they differ by no more than this many times what the two tops' values do when
 * both are sorted. */
static const double mismatches_in_a_tie = 3;

/* A relabelling is tried at points this many spreads from a top, and must keep the density but for rounding.
 */
enum { N_TRIALS = 3 };
static const double trial_distance = 0.3, rounding = 1e-9;

/* In spreads. It splits a mode that some relabelling leaves in place. */
static const double tie_breaker = 1e-2;

typedef struct {
    double magnitude;
    int32_t index;
} Ranked;

static bool has_fewer_coordinates(const BmodVariable *variable) {
    return variable->role == BMOD_PARAMETER && variable->n_free != variable->count;
}

static BmodRelabelling identity_in(Arena *arena, int64_t size) {
    const BmodRelabelling identity = {ARENA_ARRAY(arena, int32_t, size), ARENA_ARRAY(arena, int8_t, size)};
    for (int32_t i = 0; i < size; i++) {
        identity.source[i] = i;
        identity.sign[i] = 1;
    }
    return identity;
}

BmodSymmetry *bmod_symmetry_new(Arena *arena, const BmodInstance *instance) {
    const int64_t n = instance->dimension, size = n + bmod_count_parameter_values(instance);
    BmodSymmetry *symmetry = ARENA_NEW(arena, BmodSymmetry);
    *symmetry = (BmodSymmetry){arena, instance, size, .is_shaped = ARENA_ARRAY(arena, bool, size)};
    for (int v = 0; v < instance->variables.count; v++) {
        const BmodVariable *variable = &instance->variables.items[v];
        if (!has_fewer_coordinates(variable)) continue;
        memset(symmetry->is_shaped + variable->free_offset, true, (size_t)variable->n_free);
        memset(symmetry->is_shaped + n + variable->offset, true, (size_t)variable->count);
    }
    LIST_PUSH(arena, symmetry->members, identity_in(arena, size));
    return symmetry;
}

static bool moves_any(const BmodRelabelling *relabelling, int64_t first, int64_t count) {
    for (int64_t i = first; i < first + count; i++)
        if (relabelling->source[i] != i || relabelling->sign[i] < 0) return true;
    return false;
}

bool bmod_symmetry_moves(const BmodSymmetry *symmetry, const BmodVariable *variable) {
    const bool is_shaped = has_fewer_coordinates(variable);
    const int64_t first =
        is_shaped ? symmetry->instance->dimension + variable->offset : variable->free_offset;
    for (int g = 0; g < symmetry->generators.count && variable->role == BMOD_PARAMETER; g++)
        if (moves_any(&symmetry->generators.items[g], first, variable->count)) return true;
    return false;
}

/* The coordinates, and then the declared values if they are wanted. A failure to generate can concern only
 * what is derived from those. */
static double *values_at(Arena *arena, BmodEvaluator *evaluator, const double *position, bool with_declared) {
    const BmodInstance *instance = evaluator->instance;
    double *values = bmod_array_in(arena, instance->dimension + instance->n_values);
    memcpy(values, position, (size_t)instance->dimension * sizeof *values);
    const bool was_muted = evaluator->muted;
    evaluator->muted = true;
    if (with_declared) bmod_generate(evaluator, position, values + instance->dimension, &(BmodError){0});
    evaluator->muted = was_muted;
    return values;
}

void bmod_relabel(const BmodSymmetry *symmetry, const BmodRelabelling *relabelling, BmodEvaluator *evaluator,
                  double *position) {
    Arena *arena = arena_new();
    const int64_t n = symmetry->instance->dimension;
    const bool moves_declared = moves_any(relabelling, n, symmetry->size - n);
    const double *before = values_at(arena, evaluator, position, false);
    for (int64_t i = 0; i < n; i++) position[i] = relabelling->sign[i] * before[relabelling->source[i]];
    if (moves_declared) {
        before = values_at(arena, evaluator, position, true);
        double *declared = bmod_array_in(arena, symmetry->instance->n_values),
               *point = bmod_array_in(arena, n);
        for (int64_t i = n; i < symmetry->size; i++)
            declared[i - n] = relabelling->sign[i] * before[relabelling->source[i]];
        const bool is_valid = bmod_unconstrain(evaluator, declared, point, &(BmodError){0});
        for (int64_t i = 0; i < n; i++)
            if (symmetry->is_shaped[i]) position[i] = is_valid ? point[i] : NAN;
    }
    arena_free(arena);
}

void bmod_relabel_scales(const BmodSymmetry *symmetry, const BmodRelabelling *relabelling, double *scale) {
    const int64_t n = symmetry->instance->dimension;
    double *before = memcpy(bmod_array_new(n), scale, (size_t)n * sizeof *scale);
    for (int64_t i = 0; i < n; i++) scale[i] = before[relabelling->source[i]];
    free(before);
}

static int by_magnitude(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    return a->magnitude != b->magnitude ? (a->magnitude > b->magnitude ? 1 : -1) : a->index - b->index;
}

static Ranked *rank(Arena *arena, const double *values, const int32_t *indices, int count) {
    Ranked *ranked = ARENA_ARRAY(arena, Ranked, count);
    for (int k = 0; k < count; k++) ranked[k] = (Ranked){fabs(values[indices[k]]), indices[k]};
    qsort(ranked, (size_t)count, sizeof *ranked, by_magnitude);
    return ranked;
}

/* Pairs those values of `one` and `other` by magnitude. Any that already agree keep their places. */
static void match(Arena *arena, const double *one, const double *other, int32_t *indices, int count,
                  const BmodRelabelling *relabelling) {
    const Ranked *to = rank(arena, one, indices, count), *from = rank(arena, other, indices, count);
    double tie = 0;
    for (int k = 0; k < count; k++)
        tie = fmax(tie, mismatches_in_a_tie * fabs(to[k].magnitude - from[k].magnitude));
    int n_moved = 0;
    for (int k = 0; k < count; k++) {
        const int32_t i = indices[k];
        if (fabs(fabs(one[i]) - fabs(other[i])) > tie)
            indices[n_moved++] = i;
        else if (one[i] * other[i] < 0 && fabs(one[i]) > tie)
            relabelling->sign[i] = -1;
    }
    to = rank(arena, one, indices, n_moved);
    from = rank(arena, other, indices, n_moved);
    for (int k = 0; k < n_moved; k++) {
        relabelling->source[to[k].index] = from[k].index;
        relabelling->sign[to[k].index] = one[to[k].index] * other[from[k].index] < 0 ? -1 : 1;
    }
}

static BmodRelabelling guess(Arena *arena, const BmodSymmetry *symmetry, BmodEvaluator *evaluator,
                             const double *one, const double *other) {
    const BmodRelabelling relabelling = identity_in(symmetry->arena, symmetry->size);
    const int64_t n = symmetry->instance->dimension;
    one = values_at(arena, evaluator, one, true);
    other = values_at(arena, evaluator, other, true);
    int32_t *indices = ARENA_ARRAY(arena, int32_t, symmetry->size);
    for (int is_declared = 0; is_declared < 2; is_declared++) {
        int count = 0;
        for (int32_t i = 0; i < symmetry->size; i++)
            if ((i >= n) == is_declared && symmetry->is_shaped[i] == is_declared) indices[count++] = i;
        match(arena, one, other, indices, count, &relabelling);
    }
    return relabelling;
}

static double log_density_at(BmodWalker *walker, const double *position) {
    return bmod_evaluate_at(walker, position, &walker->current) == BMOD_OK ? walker->current.log_density
                                                                           : NAN;
}

static bool agree(double one, double other) { return fabs(one - other) <= rounding * (1e3 + fabs(one)); }

static bool keeps_density(Arena *arena, const BmodSymmetry *symmetry, const BmodRelabelling *relabelling,
                          BmodWalker *walker, const double *top, const double *scale) {
    double *position = bmod_array_in(arena, walker->dimension);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        bmod_random_normals(&walker->random, position, walker->dimension);
        for (int64_t i = 0; i < walker->dimension; i++)
            position[i] = top[i] + trial_distance * fmin(1, scale[i]) * position[i];
        const double before = log_density_at(walker, position);
        bmod_relabel(symmetry, relabelling, walker->evaluator, position);
        if (!agree(before, log_density_at(walker, position))) return false;
    }
    return true;
}

/* Not every symmetry is a matter of labels. Reversing all the parameters is not. Nor is one that exchanges or
 * reverses values that have two modes each on their own, which shows in that one of them can go to the other
 * top without the rest, and the log density is then a sum of its part and theirs. */
static bool changes_labels(Arena *arena, const BmodRelabelling *relabelling, BmodWalker *walker,
                           const double *one, const double *scale, const double *other) {
    const int64_t n = walker->dimension;
    int64_t n_reversed = 0, furthest = 0;
    for (int64_t i = 0; i < n; i++) {
        n_reversed += relabelling->source[i] == i && relabelling->sign[i] < 0;
        if (fabs(one[i] - other[i]) / scale[i] > fabs(one[furthest] - other[furthest]) / scale[furthest])
            furthest = i;
    }
    if (n_reversed == n) return false;
    double *first = values_at(arena, walker->evaluator, one, false),
           *second = values_at(arena, walker->evaluator, other, false);
    BMOD_SWAP(first[furthest], second[furthest]);
    const double crossed = log_density_at(walker, first) + log_density_at(walker, second);
    return !(crossed > 2 * log_density_at(walker, one) - 1);
}

static bool is_member(const BmodSymmetry *symmetry, const BmodRelabelling *relabelling) {
    const size_t size = (size_t)symmetry->size;
    for (int m = 0; m < symmetry->members.count; m++) {
        const BmodRelabelling *member = &symmetry->members.items[m];
        if (!memcmp(member->sign, relabelling->sign, size) &&
            !memcmp(member->source, relabelling->source, size * sizeof *member->source))
            return true;
    }
    return false;
}

/* Multiplies every member by every generator, until nothing new comes. False if too much does. */
static bool close_group(BmodSymmetry *symmetry) {
    BmodRelabelling product = identity_in(symmetry->arena, symmetry->size);
    for (int m = 0; m < symmetry->members.count; m++)
        for (int g = 0; g < symmetry->generators.count; g++) {
            const BmodRelabelling first = symmetry->members.items[m], second = symmetry->generators.items[g];
            for (int64_t i = 0; i < symmetry->size; i++) {
                product.source[i] = first.source[second.source[i]];
                product.sign[i] = (int8_t)(second.sign[i] * first.sign[second.source[i]]);
            }
            if (is_member(symmetry, &product)) continue;
            const int count = symmetry->members.count;
            if (count == MOST_MEMBERS || count * symmetry->size > MOST_VALUES_IN_MEMBERS) return false;
            LIST_PUSH(symmetry->arena, symmetry->members, product);
            product = identity_in(symmetry->arena, symmetry->size);
        }
    return true;
}

static void add_generator(BmodSymmetry *symmetry, BmodRelabelling relabelling) {
    if (symmetry->is_too_large || is_member(symmetry, &relabelling)) return;
    LIST_PUSH(symmetry->arena, symmetry->generators, relabelling);
    const int n_before = symmetry->members.count;
    symmetry->is_too_large = !close_group(symmetry);
    if (symmetry->is_too_large) symmetry->members.count = n_before;
}

const BmodRelabelling *bmod_symmetry_learn(BmodSymmetry *symmetry, BmodWalker *walker, const double *one,
                                           const double *scale, const double *other) {
    Arena *arena = arena_new();
    const BmodRelabelling relabelling = guess(arena, symmetry, walker->evaluator, one, other);
    const bool is_found = moves_any(&relabelling, 0, symmetry->size) &&
                          keeps_density(arena, symmetry, &relabelling, walker, one, scale) &&
                          changes_labels(arena, &relabelling, walker, one, scale, other);
    arena_free(arena);
    if (!is_found) return NULL;
    add_generator(symmetry, relabelling);
    return arena_copy(symmetry->arena, &relabelling, 1, sizeof relabelling);
}

static double image(const BmodRelabelling *relabelling, const double *position, int64_t i) {
    return relabelling->sign[i] * position[relabelling->source[i]];
}

const BmodRelabelling *bmod_usual_labelling(const BmodSymmetry *symmetry, const double *position) {
    const BmodRelabelling *members = symmetry->members.items, *best = members;
    const int64_t n = symmetry->instance->dimension;
    for (const BmodRelabelling *member = members; member < members + symmetry->members.count; member++) {
        int64_t i = 0;
        while (i < n && image(member, position, i) == image(best, position, i)) i++;
        if (i == n) continue;
        const double value = image(member, position, i), rival = image(best, position, i);
        if (value == -rival ? value > 0 : value < rival) best = member;
    }
    return best;
}

/* Distances are in spreads, averaged over the group so that all images are measured alike. */
double *bmod_cell_axis(Arena *arena, const BmodSymmetry *symmetry, const double *centre,
                       const double *scale) {
    const int64_t n = symmetry->instance->dimension;
    double *axis = bmod_array_in(arena, n);
    for (int64_t i = 0; i < n; i++) {
        double variance = 0;
        for (int m = 0; m < symmetry->members.count; m++)
            variance += pow(scale[symmetry->members.items[m].source[i]], 2) / symmetry->members.count;
        axis[i] = (centre[i] + tie_breaker * sqrt(variance * (double)(i + 1) / (double)n)) / variance;
    }
    return axis;
}

const BmodRelabelling *bmod_way_into_cell(const BmodSymmetry *symmetry, const double *axis,
                                          const double *position) {
    const BmodRelabelling *best = NULL;
    double greatest_gain = 0;
    for (int m = 1; m < symmetry->members.count; m++) {
        const BmodRelabelling *member = &symmetry->members.items[m];
        double gain = 0;
        for (int64_t i = 0; i < symmetry->instance->dimension; i++)
            gain += axis[i] * (image(member, position, i) - position[i]);
        if (gain <= greatest_gain) continue;
        greatest_gain = gain;
        best = member;
    }
    return best;
}
