#include "runtime/sampler/warmup.h"

#include "runtime/sampler/fisher.h"
#include "runtime/sampler/pace.h"

#include <math.h>

/* Up to this many, a few draws fix the whole metric, and no direction can hide. */
enum { FEW_DIMENSIONS = 20, WARMUP_FOR_FEW = 300, WARMUP_FOR_MANY = 500 };

/* Early trajectories are cut short, since the metric that makes them long will soon be replaced. Every few
 * of them go on through their turns. */
enum { EARLY_DEPTH = 8, EXPLORING_DEPTH = 6, EXPLORING_PERIOD = 4 };

enum {
    LEAST_WINDOW = 3, /* draws, to say anything of a scale */
    /* The ring of draws takes about 128 MB at most, where there are very many parameters. */
    MOST_REMEMBERED = 512,
    LEAST_REMEMBERED = 32,
    MEMORY_IN_VALUES = 1 << 24,
};

/* The metric is fitted to this share of the iterations so far, the latest, which forgets the way in. */
static const double early_window_share = 0.5, window_share = 0.6;
/* It is fitted whenever their count has grown by a quarter, but not again just before its last fit. */
enum { FIT_GROWTH_DIVISOR = 4, LAST_FIT_DIVISOR = 8 };

/* The first step is shortened by this factor until one leapfrog step is more likely accepted than not. */
static const double first_step_factor = 3, first_step_accept = 0.5, shortest_step = 1e-30;

/* Robbins-Monro's gains, and the most by which the log of the step may fall at once. Early on the posterior
 * seems to change all the time, so the gain is high and fixed, and the acceptance may fall short of 1 by
 * more. Later it falls as 1 / (offset + iterations since the metric changed). */
static const double early_gain = 0.3, early_shortfall = 0.2, most_early_fall = 1.2;
static const double gain_offset = 6, least_gain = 0.02, most_fall = 0.5;

/* Each rough trajectory shrinks the wanted shortfall by this factor. That is bounded, since no step is short
 * enough to cure a jump in the density. */
static const double caution_factor = 0.7, most_caution = 0.25;

/* Three steps of this length turn a standard normal just past a half circle, the cheapest orbit that NUTS
 * will accept. Longer steps would gain nothing, and come nearer the limit of stability. */
static const double longest_step = 1.1;

/* An error in energy that only a step too long for some region produces: a divergence, or nearly one. */
static const double rough_error = 10;

typedef struct {
    int64_t iteration;
    BmodPoint point;
} Memory;

struct BmodWarmup {
    Arena *arena;
    BmodWalker *walker;
    BmodTuning *tuning;
    BmodSamplerSettings settings;
    /* The first quarter is early, and the metric is fixed for the last. */
    int64_t iteration, early_end, metric_end, next_fit;

    Memory *memories; /* a ring */
    double *scratch;  /* kept, since fresh pages cost more than a fit does */
    int64_t n_remembered, capacity;
    int64_t gradients_at_last_fit;

    double caution;          /* shrinks the shortfall from 1 of the target acceptance */
    int64_t n_since_fit;     /* the step's corrections fall as its inverse */
    double log_steps, count; /* for the mean that gives the last step */
    BmodOrbits orbits;
};

int64_t bmod_default_warmup(int64_t dimension) {
    return dimension <= FEW_DIMENSIONS ? WARMUP_FOR_FEW : WARMUP_FOR_MANY;
}

static int64_t start_of_last_quarter(int64_t length) { return length - (length + 3) / 4; }

BmodWarmup *bmod_warmup_new(BmodWalker *walker, BmodTuning *tuning, const BmodSamplerSettings *settings) {
    Arena *arena = arena_new();
    BmodMetric *metric = &tuning->metric;
    BmodWarmup *warmup = ARENA_NEW(arena, BmodWarmup);
    int64_t capacity = (int64_t)fmax(
        LEAST_REMEMBERED, fmin(MOST_REMEMBERED, (double)MEMORY_IN_VALUES / 2 / (double)metric->stride));
    *warmup = (BmodWarmup){.arena = arena,
                           .walker = walker,
                           .tuning = tuning,
                           .settings = *settings,
                           .early_end = settings->n_warmup / 4,
                           .metric_end = start_of_last_quarter(settings->n_warmup),
                           .next_fit = LEAST_WINDOW,
                           .memories = ARENA_ARRAY(arena, Memory, capacity),
                           .scratch = bmod_array_in(arena, 2 * capacity * metric->stride),
                           .capacity = capacity,
                           .caution = 1};
    if (!settings->as_written) bmod_begin_maps(walker);
    bmod_guess_spreads(walker, metric->scale);
    return warmup;
}

void bmod_warmup_free(BmodWarmup *warmup) {
    if (warmup) arena_free(warmup->arena);
}

bool bmod_find_step(BmodMove *move, BmodWalker *walker, BmodTuning *tuning, BmodError *error) {
    BmodTuning trial = *tuning;
    trial.max_depth = 1;
    BmodTransition transition;
    for (trial.step = 1; trial.step > shortest_step; trial.step /= first_step_factor) {
        if (!bmod_make_move(move, walker, &trial, &transition, error)) return false;
        if (transition.accept > first_step_accept) break;
    }
    tuning->step = trial.step;
    return true;
}

static bool is_early(const BmodWarmup *warmup) { return warmup->iteration <= warmup->early_end; }

static int64_t window_length(const BmodWarmup *warmup) {
    const double share = is_early(warmup) ? early_window_share : window_share;
    return (int64_t)fmax(2 * LEAST_WINDOW, share * (double)warmup->iteration);
}

static Memory *recall(const BmodWarmup *warmup, int64_t age) {
    return &warmup->memories[(warmup->n_remembered - 1 - age) % warmup->capacity];
}

static bool may_fit_again(const BmodWarmup *warmup) {
    return warmup->iteration <= warmup->metric_end || warmup->settings.may_extend_warmup;
}

/* A window longer than the ring is thinned to fit it. */
static void remember(BmodWarmup *warmup) {
    if (warmup->iteration % (1 + window_length(warmup) / warmup->capacity)) return;
    warmup->n_remembered++;
    Memory *memory = recall(warmup, 0);
    const int64_t stride = warmup->tuning->metric.stride;
    if (!memory->point.position) memory->point = bmod_point_in(warmup->arena, stride);
    memory->iteration = warmup->iteration;
    bmod_copy_point(&memory->point, &warmup->walker->current, stride);
}

static int count_remembered(const BmodWarmup *warmup) {
    return (int)(warmup->n_remembered < warmup->capacity ? warmup->n_remembered : warmup->capacity);
}

static void fit_maps(BmodWarmup *warmup, int n_recent) {
    BmodPoint draws[1 + MOST_REMEMBERED] = {warmup->walker->current};
    const int count = count_remembered(warmup);
    for (int age = 0; age < count; age++) draws[1 + age] = recall(warmup, age)->point;
    bmod_learn_maps(warmup->walker,
                    &(BmodHistory){draws, 1 + count, n_recent, warmup->iteration, !is_early(warmup)});
}

static void plan_next_fit(BmodWarmup *warmup) {
    warmup->next_fit = warmup->iteration + 1 + warmup->iteration / FIT_GROWTH_DIVISOR;
    if (warmup->next_fit + warmup->next_fit / LAST_FIT_DIVISOR > warmup->metric_end)
        warmup->next_fit = warmup->metric_end;
}

static void fit_metric(BmodWarmup *warmup) {
    double *positions[MOST_REMEMBERED], *gradients[MOST_REMEMBERED];
    BmodWindow window = {.positions = positions,
                         .gradients = gradients,
                         .scratch = warmup->scratch,
                         .cost_of_step = bmod_cost_of_mapped_step(warmup->walker)};
    window.cost_of_draws =
        window.cost_of_step * (double)(warmup->walker->n_gradients - warmup->gradients_at_last_fit);
    for (; window.count < count_remembered(warmup); window.count++) {
        const Memory *memory = recall(warmup, window.count);
        if (memory->iteration <= warmup->iteration - window_length(warmup) && window.count >= LEAST_WINDOW)
            break;
        positions[window.count] = memory->point.position;
        gradients[window.count] = memory->point.gradient;
    }
    if (window.count >= LEAST_WINDOW) {
        if (!warmup->settings.as_written) fit_maps(warmup, window.count);
        bmod_fit_metric(&warmup->tuning->metric, &window, warmup->settings.metric);
    }
    warmup->orbits = (BmodOrbits){0};
    warmup->gradients_at_last_fit = warmup->walker->n_gradients;
    warmup->n_since_fit = 0;
    plan_next_fit(warmup);
}

/* Robbins-Monro on the log of the step. The shortfall of acceptance from 1 goes as the step squared, so
 * errors relative to the target's shortfall need the same gain whatever the target. */
static double correct_step(BmodWarmup *warmup, double step, const BmodTransition *transition) {
    if (is_early(warmup)) {
        const double change = early_gain * (1 - (1 - transition->accept) / early_shortfall);
        return step * exp(fmax(-most_early_fall, change));
    }
    if (warmup->iteration > 2 * warmup->early_end && transition->worst_error > rough_error)
        warmup->caution = fmax(most_caution, caution_factor * warmup->caution);
    const double wanted = (1 - warmup->settings.target_accept) * warmup->caution;
    const double gain = fmax(least_gain, 1 / (gain_offset + (double)warmup->n_since_fit++));
    return step * exp(fmax(-most_fall, gain * (1 - (1 - transition->symmetric_accept) / wanted)));
}

static void tune_for_phase(BmodWarmup *warmup) {
    BmodTuning *tuning = warmup->tuning;
    tuning->max_depth = (int)warmup->settings.max_depth;
    tuning->least_depth = 0;
    tuning->curvature = 1;
    tuning->pace = (BmodPace){0};
    if (warmup->iteration == warmup->early_end + 1) bmod_allow_remedies(tuning);
    if (!is_early(warmup)) return;
    if (tuning->max_depth > EARLY_DEPTH) tuning->max_depth = EARLY_DEPTH;
    /* Many quick coordinates end a trajectory before a slow one has moved, and the metric never learns of it.
     */
    if (warmup->walker->dimension > FEW_DIMENSIONS && warmup->iteration % EXPLORING_PERIOD == 0)
        tuning->least_depth = EXPLORING_DEPTH;
    /* A negative curvature makes the integrator lose energy on the way down, so that it is never refused. */
    tuning->curvature = -1;
}

bool bmod_warmup_advance(BmodWarmup *warmup, BmodMove *move, BmodTransition *transition, BmodError *error) {
    const int64_t n_warmup = warmup->settings.n_warmup, iteration = ++warmup->iteration;
    double *step = &warmup->tuning->step;
    tune_for_phase(warmup);
    if (!bmod_make_jittered(move, warmup->walker, warmup->tuning, transition, error)) return false;

    bmod_review_halving(warmup->tuning, transition);
    *step = fmin(longest_step, correct_step(warmup, *step, transition));
    if (may_fit_again(warmup) && transition->moved) remember(warmup);
    if (iteration <= warmup->metric_end && iteration == warmup->next_fit) fit_metric(warmup);
    /* The step takes a while to suit the last metric. */
    if (iteration > warmup->metric_end + (n_warmup - warmup->metric_end) / 4) {
        warmup->log_steps += log(*step);
        warmup->count++;
        bmod_orbits_add(&warmup->orbits, transition);
    }
    if (iteration < n_warmup) return true;
    *step = exp(warmup->log_steps / warmup->count);
    bmod_choose_pace(warmup->tuning, &warmup->orbits, bmod_cost_of_mapped_step(warmup->walker));
    return true;
}

int64_t bmod_warmup_remaining(const BmodWarmup *warmup) {
    return warmup->settings.n_warmup - warmup->iteration;
}

void bmod_warmup_extend(BmodWarmup *warmup, int64_t n_more) {
    warmup->settings.n_warmup += n_more;
    warmup->metric_end = start_of_last_quarter(warmup->settings.n_warmup);
    warmup->log_steps = warmup->count = 0;
    plan_next_fit(warmup);
}
