#include "runtime/sampler/whitening/plan.h"

#include "runtime/sampler/walker.h"

#include <math.h>

/* A latent parameter of up to this size goes in the border, as intercepts and fixed effects do. */
enum { MOST_IN_BORDER_PARAMETER = 16 };

/* No stage takes more products than this, and this many for each nanosecond of a step without it. */
static const double products_always_afforded = 60000, products_for_each_nanosecond = 30;
/* Two factors share a stage if that takes at most this multiple of their own products. The plan with one
 * stage is not tried beyond the second multiple. */
static const double most_for_merging = 2, most_for_one_stage = 6;

/* A factor's stage integrates out a fixed effect if the factor could explain this share of its column. */
static const double least_projection = 0.15;

typedef struct {
    BmodInts states;
    BmodStage stage;
} Factor;

typedef struct {
    Arena *arena;
    const BmodStructure *structure;
    int64_t most_products;
    BmodInts border;
    LIST(Factor) factors;
} Planner;

/* Its prior is not quadratic and yet follows a scale, which recentring deals with. */
static bool has_other_prior(const BmodInstance *instance, int variable) {
    for (const BmodPrior *prior = instance->priors.items;
         prior < instance->priors.items + instance->priors.count; prior++)
        if (prior->variable == variable)
            return prior->family != BMOD_NORMAL && prior->family != BMOD_STANDARDISED;
    return false;
}

static void append_all(Arena *arena, BmodInts *list, BmodInts more) {
    for (int k = 0; k < more.count; k++) LIST_PUSH(arena, *list, more.items[k]);
}

/* The sum of the sizes of a row's cells in the parts from `first` on, at each column. */
static void add_usual_row(const BmodStructure *structure, int row, double sign, double *sums) {
    for (int part = BMOD_DATA_PART; part < BMOD_PART_COUNT; part++)
        BMOD_EACH_CELL (cell, &structure->parts[part], row)
            sums[cell->column] =
                sign ? sums[cell->column] + bmod_usual_value(structure, cell->coefficient) : 0;
}

/* Those of the border that the states' prior has, or that the data confound with them. */
static BmodInts border_for(const Planner *p, BmodInts states) {
    const BmodStructure *structure = p->structure;
    double *row = ARENA_ARRAY(p->arena, double, structure->n + 1),
           *explained = ARENA_ARRAY(p->arena, double, structure->n + 1);
    for (const int *i = states.items; i < states.items + states.count; i++) {
        add_usual_row(structure, *i, 1, row);
        for (const int *b = p->border.items; row[*i] > 0 && b < p->border.items + p->border.count; b++)
            explained[*b] += row[*b] * row[*b] / row[*i];
        add_usual_row(structure, *i, 0, row);
        BMOD_EACH_CELL (cell, &structure->parts[BMOD_PRIOR_PART], *i) explained[cell->column] = INFINITY;
    }
    BmodInts border = {0};
    for (const int *b = p->border.items; b < p->border.items + p->border.count; b++) {
        add_usual_row(structure, *b, 1, row);
        if (explained[*b] > least_projection * row[*b]) LIST_PUSH(p->arena, border, *b);
        add_usual_row(structure, *b, 0, row);
    }
    return border;
}

static bool make_factor(const Planner *p, BmodInts states, int64_t most_products, Factor *factor) {
    factor->states = states;
    const bool is_made = bmod_order_stage(p->arena, p->structure, states, border_for(p, states),
                                          most_products, &factor->stage);
    factor->stage.is_marginal = true;
    return is_made;
}

static bool share_a_prior(const Planner *p, BmodInts a, BmodInts b) {
    bool *is_in_b = ARENA_ARRAY(p->arena, bool, p->structure->n + 1);
    for (int k = 0; k < b.count; k++) is_in_b[b.items[k]] = true;
    for (int k = 0; k < a.count; k++)
        BMOD_EACH_CELL (cell, &p->structure->parts[BMOD_PRIOR_PART], a.items[k])
            if (is_in_b[cell->column]) return true;
    return false;
}

/* It joins the earlier factors with which it shares a prior, or fills in little, as nested ones do. */
static void add_factor(Planner *p, BmodInts states) {
    Factor new;
    if (!make_factor(p, states, p->most_products, &new)) return;
    int n_kept = 0;
    for (int k = 0; k < p->factors.count; k++) {
        const Factor old = p->factors.items[k];
        BmodInts both = {0};
        append_all(p->arena, &both, old.states);
        append_all(p->arena, &both, new.states);
        const double apart = (double)(old.stage.n_products + new.stage.n_products);
        const double most = share_a_prior(p, new.states, old.states) ? INFINITY : most_for_merging * apart;
        Factor merged;
        if (make_factor(p, both, (int64_t)fmin(most, (double)p->most_products), &merged))
            new = merged;
        else
            p->factors.items[n_kept++] = old;
    }
    p->factors.count = n_kept;
    LIST_PUSH(p->arena, p->factors, new);
}

static void sort_parameters(Planner *p, const BmodInstance *instance) {
    LIST(BmodInts) large = {0};
    for (int k = 0; k < instance->variables.count; k++) {
        const BmodVariable *variable = &instance->variables.items[k];
        if (!variable->n_free || !p->structure->is_latent[variable->free_offset] ||
            has_other_prior(instance, k))
            continue;
        BmodInts states = {0};
        for (int i = 0; i < variable->n_free; i++)
            LIST_PUSH(p->arena, states, (int)variable->free_offset + i);
        if (states.count <= MOST_IN_BORDER_PARAMETER)
            append_all(p->arena, &p->border, states);
        else
            LIST_PUSH(p->arena, large, states);
    }
    for (int k = 0; k < large.count; k++) add_factor(p, large.items[k]);
}

/* A map of the fixed effects alone would be linear, and the metric does as well. */
static bool follows_a_scale(const BmodStructure *structure, const bool *is_whitened) {
    for (int i = 0; i < structure->n; i++)
        BMOD_EACH_CELL (cell, &structure->parts[BMOD_PRIOR_PART], i)
            if (is_whitened[i] && cell->column == i && cell->coefficient.expression != BMOD_ONE) return true;
    return false;
}

static void make_plans(Arena *arena, Planner *p, BmodPlans *plans) {
    const BmodStructure *structure = p->structure;
    BmodStages stages = {0};
    BmodInts sparse = {0};
    BmodStage last, whole;
    if (!bmod_order_stage(p->arena, structure, sparse, p->border, p->most_products, &last)) return;
    double in_stages = (double)last.n_products;
    for (const Factor *factor = p->factors.items; factor < p->factors.items + p->factors.count; factor++) {
        append_all(p->arena, &sparse, factor->states);
        LIST_PUSH(p->arena, stages, factor->stage);
        in_stages += (double)factor->stage.n_products;
    }
    LIST_PUSH(p->arena, stages, last);
    bool *is_whitened = ARENA_ARRAY(arena, bool, structure->n + 1);
    for (int k = 0; k < sparse.count; k++) is_whitened[sparse.items[k]] = true;
    for (int k = 0; k < p->border.count; k++) is_whitened[p->border.items[k]] = true;
    if (!follows_a_scale(structure, is_whitened)) return;

    const double most = fmin((double)p->most_products, most_for_one_stage * in_stages);
    const bool has_whole = bmod_order_stage(p->arena, structure, sparse, p->border, (int64_t)most, &whole);
    if (has_whole)
        plans->plans[plans->n_plans++] =
            bmod_construct_plan(arena, structure, is_whitened, (BmodStages){&whole, 1});
    if (!has_whole || (double)whole.n_products > most_for_merging * in_stages)
        plans->plans[plans->n_plans++] = bmod_construct_plan(arena, structure, is_whitened, stages);
    plans->states = bmod_construct_plan(arena, structure, structure->is_latent, (BmodStages){0});
}

static const BmodPlans *find_plans(Arena *arena, const BmodInstance *instance) {
    BmodPlans *plans = ARENA_NEW(arena, BmodPlans);
    plans->structure = bmod_find_structure(arena, instance);
    if (!plans->structure) return NULL;
    const double most = products_always_afforded + products_for_each_nanosecond * bmod_cost_of_step(instance);
    Planner p = {.arena = arena_new(), .structure = plans->structure, .most_products = (int64_t)most};
    sort_parameters(&p, instance);
    make_plans(arena, &p, plans);
    arena_free(p.arena);
    return plans->n_plans ? plans : NULL;
}

const BmodPlans *bmod_plans_for(const BmodInstance *instance) {
    BmodLazy *lazy = instance->whitenings;
    pthread_mutex_lock(&lazy->lock);
    if (!lazy->arena) {
        lazy->arena = arena_new();
        lazy->value = find_plans(lazy->arena, instance);
    }
    pthread_mutex_unlock(&lazy->lock);
    return lazy->value;
}
