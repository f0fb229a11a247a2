#include "runtime/sampler/whitening/whitening.h"

#include "runtime/sampler/price.h"
#include "runtime/sampler/whitening/approximate.h"

#include <math.h>

/* With fewer parameters, a run is over in the time that tracing would take. */
enum { LEAST_DIMENSION = 16 };
/* Of the recent draws, a lesson needs the first number and looks at no more than the second. */
enum { LEAST_DRAWS = 12, MOST_DRAWS = 32 };
/* Half the usual rate, since a circuit waits on memory and branches far more than compiled code does. */
static const double cycles_in_a_nanosecond = 1.5;
/* The choice of no plan. */
enum { AS_WRITTEN = -1 };

/* A price is the nanoseconds that an effective draw takes. Under this one, or so many gradients, no plan
 * could repay the making of it. */
static const double least_price = 3e4, least_gradients = 30;
/* Prices are rough, and a change costs some warm-up. Before the chain has settled they also blame the model
 * for what the metric will soon mend. */
static const double least_gain = 1.3, early_handicap = 5;

/* A chain that has settled and still takes more gradients than this for an effective draw has seen too little
 * to know how slow it is, and may be beyond what more effort can make sound. So its price grows as the
 * square. */
static const double most_trusted_gradients = 300;

typedef struct {
    BmodMap map;
    Arena *arena;
    const BmodInstance *instance;
    const BmodPlans *plans; /* NULL until they are needed, or if there are none */
    BmodApproximation approximation;
    BmodTuned tuned[BMOD_MOST_PLANS];
    int choice;
    double
        prices[1 + BMOD_MOST_PLANS]; /* as last measured, from AS_WRITTEN on; 0 for a choice not yet tried */
    int64_t last_iteration, gradients_after_lesson;
    double *position; /* the latest, in the model's coordinates */
} Whitening;

static BmodMap *make(Arena *arena, BmodEvaluator *evaluator) {
    Whitening *w = ARENA_NEW(arena, Whitening);
    *w = (Whitening){.arena = arena, .instance = evaluator->instance, .choice = AS_WRITTEN};
    return &w->map;
}

static bool find_plans(Whitening *w) {
    if (w->plans || w->instance->dimension < LEAST_DIMENSION) return w->plans;
    w->plans = bmod_plans_for(w->instance);
    if (!w->plans) return false;
    w->approximation = bmod_approximation_in(w->arena, w->plans->structure);
    for (int k = 0; k < w->plans->n_plans; k++) w->tuned[k] = bmod_tuned_in(w->arena, &w->plans->plans[k]);
    w->position = bmod_array_in(w->arena, w->instance->dimension);
    return true;
}

static const BmodPlan *plan_of(const BmodMap *map) {
    const Whitening *w = (const Whitening *)map;
    return map->is_active ? w->tuned[w->choice].plan : NULL;
}

int64_t bmod_whitening_count(const BmodMap *whitening) {
    return whitening->is_active ? plan_of(whitening)->n_whitened : 0;
}

bool bmod_is_whitened(const BmodMap *whitening, int64_t coordinate) {
    return whitening->is_active && plan_of(whitening)->is_whitened[coordinate];
}

static double cost_of_plan(const BmodPlan *plan) {
    return plan->inwards.circuit.cycles / cycles_in_a_nanosecond;
}

double bmod_whitening_cost(const BmodMap *whitening) {
    return whitening->is_active ? cost_of_plan(plan_of(whitening)) : 0;
}

static double cost_of_step(const Whitening *w, int choice) {
    return bmod_cost_of_step(w->instance) + (choice == AS_WRITTEN ? 0 : cost_of_plan(w->tuned[choice].plan));
}

static double price_of(const Whitening *w, double gradients, const BmodHistory *history) {
    const double doubt = history->is_settled ? fmax(1, gradients / most_trusted_gradients) : 1;
    return cost_of_step(w, w->choice) * gradients * doubt;
}

static const double *place(BmodMap *map, const double *position) {
    Whitening *w = (Whitening *)map;
    map->log_jacobian = bmod_run_forward(&w->tuned[w->choice].inwards, position, w->position);
    return w->position;
}

static void chain(BmodMap *map, double *gradient) {
    Whitening *w = (Whitening *)map;
    bmod_run_backward(&w->tuned[w->choice].inwards, gradient);
}

static void apply(BmodMap *map, double *position, double *gradient) {
    Whitening *w = (Whitening *)map;
    bmod_whiten(&w->tuned[w->choice], position, gradient);
}

static void undo(BmodMap *map, double *position, double *gradient) {
    Whitening *w = (Whitening *)map;
    bmod_unwhiten(&w->tuned[w->choice], position, gradient);
}

/* Of the draws since the last lesson, which were all made under one choice. */
static void measure_choice(Whitening *w, const BmodWalker *walker, const BmodHistory *history) {
    const int64_t n_transitions = history->iteration - w->last_iteration;
    const int count = (int)(n_transitions < history->n_recent ? n_transitions : history->n_recent);
    const double steps = (double)(walker->n_gradients - w->gradients_after_lesson) / (double)n_transitions;
    w->prices[w->choice + 1] =
        price_of(w, steps * bmod_measured_slowness(history->draws, count + 1, walker->dimension), history);
}

/* What a plan that has not been tried promises. Other priors are recentred, as they would be. */
static double guess_price(Whitening *w, BmodWalker *walker, const BmodPoint *draws, int count,
                          const BmodHistory *history) {
    Arena *arena = arena_new();
    BmodPoint *copies = bmod_copy_draws(arena, draws, count, count, walker->dimension);
    for (int k = 0; k < count; k++) apply(&w->map, copies[k].position, copies[k].gradient);
    BmodMap *centring = walker->maps[BMOD_CENTRING];
    centring->kind->learn(centring, walker,
                          &(BmodHistory){copies, count, count - 1, history->iteration, history->is_settled});
    centring->is_active = false;
    const double gradients =
        bmod_guessed_gradients(copies, count, walker->dimension, w->plans->structure->is_latent);
    arena_free(arena);
    return price_of(w, gradients, history);
}

static bool is_worth_a_look(const Whitening *w, const BmodHistory *history) {
    const double price = w->prices[AS_WRITTEN + 1] / (history->is_settled ? 1 : early_handicap);
    return price > least_price && price > least_gradients * cost_of_step(w, AS_WRITTEN);
}

static int choose_plan(Whitening *w, BmodWalker *walker, const BmodHistory *history) {
    BmodPoint draws[MOST_DRAWS];
    const int count = history->n_recent < MOST_DRAWS ? history->n_recent : MOST_DRAWS;
    for (int k = 0; k < count; k++) draws[k] = history->draws[1 + k * history->n_recent / count];
    bmod_approximate(walker, w->plans, draws, count, &w->approximation);

    const int current = w->choice;
    int best = current;
    double least = w->prices[current + 1] / (least_gain * (history->is_settled ? 1 : early_handicap));
    for (w->choice = AS_WRITTEN; w->choice < w->plans->n_plans; w->choice++) {
        w->map.is_active = w->choice != AS_WRITTEN;
        if (w->map.is_active) bmod_tune(&w->tuned[w->choice], &w->approximation);
        double price = w->prices[w->choice + 1];
        if (price == 0) price = guess_price(w, walker, draws, count, history);
        if (!(price < least)) continue;
        least = price;
        best = w->choice;
    }
    return best;
}

static void learn(BmodMap *map, BmodWalker *walker, const BmodHistory *history) {
    Whitening *w = (Whitening *)map;
    if (history->iteration - w->last_iteration >= LEAST_DRAWS && history->n_recent >= LEAST_DRAWS) {
        measure_choice(w, walker, history);
        if ((w->choice != AS_WRITTEN || is_worth_a_look(w, history)) && find_plans(w))
            w->choice = choose_plan(w, walker, history);
    }
    map->is_active = w->choice != AS_WRITTEN;
    for (int k = 0; map->is_active && k < history->count; k++)
        apply(map, history->draws[k].position, history->draws[k].gradient);
    w->last_iteration = history->iteration;
    w->gradients_after_lesson = walker->n_gradients;
}

static void exchange(BmodMap *map, BmodStateStream *stream) {
    Whitening *w = (Whitening *)map;
    map->is_active = bmod_exchange_integer(stream, map->is_active, 0, 1);
    if (map->is_active && !find_plans(w)) {
        map->is_active = false;
        stream->failed = true;
    }
    if (!map->is_active) return;
    const BmodStructure *structure = w->plans->structure;
    const int n_cells = structure->parts[BMOD_LEARNT_PART].starts[structure->n];
    bmod_exchange_marker(stream, n_cells);
    w->choice = (int)bmod_exchange_integer(stream, w->choice, 0, w->plans->n_plans - 1);
    bmod_exchange_words(stream, w->approximation.cells, n_cells);
    bmod_exchange_words(stream, w->approximation.means, structure->n);
    if (stream->is_reading) bmod_tune(&w->tuned[w->choice], &w->approximation);
}

/* A lesson takes gradients, and rewrites every remembered draw at several times the cost of one. */
const BmodMapKind bmod_whitening = {.make = make,
                                    .place = place,
                                    .chain = chain,
                                    .apply = apply,
                                    .undo = undo,
                                    .learn = learn,
                                    .rest = 0.5,
                                    .exchange = exchange};
