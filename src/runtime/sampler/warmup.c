#include "runtime/sampler/warmup.h"

#include "runtime/sampler/fisher.h"
#include "runtime/sampler/recentre.h"

#include <math.h>
#include <string.h>

enum { FEW_DIMENSIONS = 20, EARLY_DEPTH = 8, EXPLORING_DEPTH = 6 };
enum { LEAST_WINDOW = 3, MOST_REMEMBERED = 512, LEAST_REMEMBERED = 32, MEMORY_IN_VALUES = 1 << 24 };

/* Three steps of this length turn a standard normal just past a half circle, the cheapest orbit that NUTS
 * will accept. Longer steps would gain nothing, and come nearer the limit of stability. */
static const double longest_step = 1.1;

/* An error in energy that only a step too long for some region produces: a divergence, or nearly one. */
static const double rough_error = 10;

typedef struct {
    int64_t iteration;
    double *position, *gradient;
} Memory;

struct BmodWarmup {
    Arena *arena;
    BmodNuts *nuts;
    BmodCentring *centring; /* or NULL */
    BmodMetric *metric;
    BmodSamplerSettings settings;
    int64_t iteration, early_end, metric_end, next_fit, next_recentring;

    Memory *memories; /* a ring */
    double *scratch;  /* kept, since fresh pages cost more than a fit does */
    int64_t n_remembered, capacity;
    int64_t gradients_at_last_fit;

    double caution;          /* shrinks the shortfall from 1 of the target acceptance */
    int64_t n_since_fit;     /* the step's corrections fall as its inverse */
    double log_steps, count; /* for the mean that gives the last step */
};

int64_t bmod_default_warmup(int64_t dimension) { return dimension <= FEW_DIMENSIONS ? 300 : 500; }

BmodWarmup *bmod_warmup_new(BmodNuts *nuts, BmodCentring *centring, BmodMetric *metric,
                            const BmodSamplerSettings *settings) {
    Arena *arena = arena_new();
    BmodWarmup *warmup = ARENA_NEW(arena, BmodWarmup);
    int64_t capacity = (int64_t)fmax(
        LEAST_REMEMBERED, fmin(MOST_REMEMBERED, (double)MEMORY_IN_VALUES / 2 / (double)metric->stride));
    *warmup = (BmodWarmup){.arena = arena,
                           .nuts = nuts,
                           .centring = centring,
                           .metric = metric,
                           .settings = *settings,
                           .early_end = settings->n_warmup / 4,
                           .metric_end = settings->n_warmup - (settings->n_warmup + 3) / 4,
                           .next_fit = LEAST_WINDOW,
                           .memories = ARENA_ARRAY(arena, Memory, capacity),
                           .scratch = bmod_array_in(arena, 2 * capacity * metric->stride),
                           .capacity = capacity,
                           .caution = 1};
    if (centring) bmod_begin_centring(nuts, centring, metric);
    return warmup;
}

void bmod_warmup_free(BmodWarmup *warmup) {
    if (warmup) arena_free(warmup->arena);
}

bool bmod_find_step(BmodNuts *nuts, double *step, BmodError *error) {
    BmodTransition transition;
    for (*step = 1; *step > 1e-30; *step /= 3) {
        if (!bmod_nuts_transition(nuts, *step, 1, &transition, error)) return false;
        if (transition.accept > 0.5) break;
    }
    return true;
}

/* The metric is fitted to the later part of the iterations so far, which forgets the way in. */
static int64_t window_length(const BmodWarmup *warmup) {
    double share = warmup->iteration <= warmup->early_end ? 0.5 : 0.6;
    return (int64_t)fmax(2 * LEAST_WINDOW, share * (double)warmup->iteration);
}

static Memory *recall(const BmodWarmup *warmup, int64_t age) {
    return &warmup->memories[(warmup->n_remembered - 1 - age) % warmup->capacity];
}

/* A window longer than the ring is thinned to fit it. */
static void remember(BmodWarmup *warmup) {
    if (warmup->iteration % (1 + window_length(warmup) / warmup->capacity)) return;
    warmup->n_remembered++;
    Memory *memory = recall(warmup, 0);
    const size_t n = (size_t)warmup->metric->stride;
    if (!memory->position) {
        memory->position = bmod_array_in(warmup->arena, warmup->metric->stride);
        memory->gradient = bmod_array_in(warmup->arena, warmup->metric->stride);
    }
    memory->iteration = warmup->iteration;
    memcpy(memory->position, warmup->nuts->current.position, n * sizeof(double));
    memcpy(memory->gradient, warmup->nuts->current.gradient, n * sizeof(double));
}

/* Nanoseconds, very roughly: a fixed part, then the parameters, then the gradient at 3 GHz. */
static double cost_of_step(const BmodInstance *instance) {
    return 40 + 2 * (double)instance->dimension + instance->gradient_cycles / 3;
}

/* Less often than the metric, since every remembered draw must be rewritten. */
static void recentre(BmodWarmup *warmup, int n_recent) {
    if (!warmup->centring || warmup->iteration < warmup->next_recentring) return;
    double *positions[MOST_REMEMBERED], *gradients[MOST_REMEMBERED];
    BmodHistory history = {positions, gradients, 0, n_recent, warmup->iteration > warmup->early_end};
    for (; history.count < warmup->n_remembered && history.count < warmup->capacity; history.count++) {
        positions[history.count] = recall(warmup, history.count)->position;
        gradients[history.count] = recall(warmup, history.count)->gradient;
    }
    bmod_recentre(warmup->nuts, warmup->centring, &history);
    warmup->next_recentring = warmup->iteration + warmup->iteration / 2;
}

/* Of the current point and every remembered one. */
static void rewrite_points(BmodWarmup *warmup, double (*rewrite)(BmodBends *, double *, double *)) {
    BmodNuts *nuts = warmup->nuts;
    nuts->current.log_density += rewrite(&nuts->bends, nuts->current.position, nuts->current.gradient);
    for (int64_t age = 0; age < warmup->n_remembered && age < warmup->capacity; age++)
        rewrite(&nuts->bends, recall(warmup, age)->position, recall(warmup, age)->gradient);
}

/* The bends lie over the centring, so they come off while it changes. */
static void fit_maps(BmodWarmup *warmup, const BmodWindow *window) {
    BmodBends *bends = &warmup->nuts->bends;
    rewrite_points(warmup, bmod_bends_undo);
    bends->count = 0;
    recentre(warmup, window->count);
    if (!warmup->settings.as_written && warmup->iteration > warmup->early_end) bmod_fit_bends(bends, window);
    rewrite_points(warmup, bmod_bends_apply);
}

static void fit_metric(BmodWarmup *warmup) {
    double *positions[MOST_REMEMBERED], *gradients[MOST_REMEMBERED];
    BmodWindow window = {.positions = positions,
                         .gradients = gradients,
                         .scratch = warmup->scratch,
                         .cost_of_step = cost_of_step(warmup->nuts->evaluator->instance)};
    window.cost_of_draws =
        window.cost_of_step * (double)(warmup->nuts->n_gradients - warmup->gradients_at_last_fit);
    for (; window.count < warmup->n_remembered && window.count < warmup->capacity; window.count++) {
        const Memory *memory = recall(warmup, window.count);
        if (memory->iteration <= warmup->iteration - window_length(warmup) && window.count >= LEAST_WINDOW)
            break;
        positions[window.count] = memory->position;
        gradients[window.count] = memory->gradient;
    }
    if (window.count >= LEAST_WINDOW) {
        fit_maps(warmup, &window);
        bmod_fit_metric(warmup->metric, &window, warmup->settings.metric);
    }
    warmup->gradients_at_last_fit = warmup->nuts->n_gradients;
    warmup->n_since_fit = 0;
    warmup->next_fit = warmup->iteration + 1 + warmup->iteration / 4;
    if (warmup->next_fit + warmup->next_fit / 8 > warmup->metric_end) warmup->next_fit = warmup->metric_end;
}

/* Robbins-Monro on the log of the step. The shortfall of acceptance from 1 goes as the step squared, so
 * errors relative to the target's shortfall need the same gain whatever the target. */
static double correct_step(BmodWarmup *warmup, double step, const BmodTransition *transition) {
    bool is_early = warmup->iteration <= warmup->early_end;
    /* Bounded, since no step is short enough to cure a jump in the density. */
    if (warmup->iteration > 2 * warmup->early_end && transition->worst_error > rough_error)
        warmup->caution = fmax(0.25, 0.7 * warmup->caution);
    double wanted = is_early ? 0.2 : (1 - warmup->settings.target_accept) * warmup->caution;
    double shortfall = 1 - (is_early ? transition->accept : transition->symmetric_accept);
    double gain = is_early ? 0.3 : fmax(0.02, 1 / (6 + (double)warmup->n_since_fit++));
    return fmin(longest_step, step * exp(fmax(is_early ? -1.2 : -0.5, gain * (1 - shortfall / wanted))));
}

bool bmod_warmup_advance(BmodWarmup *warmup, double *step, BmodTransition *transition, BmodError *error) {
    const int64_t n_warmup = warmup->settings.n_warmup, iteration = ++warmup->iteration;
    const bool is_early = iteration <= warmup->early_end;
    int depth = (int)warmup->settings.max_depth;
    if (is_early && depth > EARLY_DEPTH) depth = EARLY_DEPTH;
    /* Many quick coordinates end a trajectory before a slow one has moved, and the metric never learns of it.
     */
    bool ignores_turns = is_early && warmup->metric->dimension > FEW_DIMENSIONS && iteration % 4 == 0;
    warmup->nuts->least_depth = ignores_turns ? EXPLORING_DEPTH : 0;
    /* A negative curvature makes the integrator lose energy on the way down, so that it is never refused. */
    warmup->nuts->curvature = is_early ? -1 : 1;
    if (!bmod_nuts_transition(warmup->nuts, bmod_jitter(warmup->nuts, *step), depth, transition, error))
        return false;

    *step = correct_step(warmup, *step, transition);
    if (iteration <= warmup->metric_end && transition->moved) remember(warmup);
    if (iteration <= warmup->metric_end && iteration == warmup->next_fit) fit_metric(warmup);
    if (iteration > warmup->metric_end + (n_warmup - warmup->metric_end) / 4) {
        warmup->log_steps += log(*step);
        warmup->count++;
    }
    if (iteration == n_warmup) *step = exp(warmup->log_steps / warmup->count);
    return true;
}
