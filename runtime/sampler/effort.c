#include "runtime/sampler/effort.h"

#include "runtime/sampler/mixing.h"

#include <math.h>

/* Points in the watched stretch. With fewer than the least, noise would decide. */
enum { LEAST_WATCHED = 60, MOST_WATCHED = 250 };

/* The metric has settled once it has seen some sixty independent points, which takes this many transitions
 * for each that a draw needs. */
enum { ADAPTING_FOR_EACH_TRANSITION = 120 };

/* The bound on the work. Nor does thinning take the mean steps of a draw past those of one trajectory at the
 * depth limit. */
enum { MOST_WARMUP_GROWTH = 4, MOST_TRIALS = 2, MOST_THIN = 32 };

/* A chain that needs this many times the most thinning would gain nothing from it. Its posterior is likely
 * to be improper, and the sooner the user is told the better. */
static const double hopeless_multiple = 5;

/* A chain that came to a trial has tails that a short stretch flatters. It has also paid so much for warm-up
 * that more transitions raise its ESS by more than its time. */
static const double margin_after_trial = 1.6;

/* A chain that needs more than this spacing, as it seems while the tuning changes, goes to a trial. Many
 * well-mixed chains show as much, and their trial then clears them. */
static const double suspicious_spacing = 1.1;

/* A trial that meets no slow tail says little against an earlier stretch that did. So that
 * still counts, less what changes of tuning add to it even for a well-mixed chain. */
static const double excess_while_tuning = 0.8;

/* A stretch measures a spacing well up to this many times its own. */
static const double reach = 4;

struct BmodEffort {
    Arena *arena;
    BmodWalker *walker;
    BmodSamplerSettings settings;
    int64_t n_adapted;
    int n_trials;
    double needed_before; /* by the stretch before the latest */

    BmodStretch *stretch; /* NULL if there is nothing to decide, or too little to go by */
    int length;
    int64_t spacing;
    int64_t gradients_before; /* the stretch */
};

BmodEffort *bmod_effort_new(BmodWalker *walker, const BmodSamplerSettings *settings) {
    Arena *arena = arena_new();
    BmodEffort *effort = ARENA_NEW(arena, BmodEffort);
    const int64_t half = settings->n_warmup / 2;
    *effort = (BmodEffort){arena,
                           walker,
                           *settings,
                           settings->n_warmup,
                           .length = half < MOST_WATCHED ? (int)half : MOST_WATCHED,
                           .spacing = 1};
    if ((settings->may_extend_warmup || settings->thin < 0) && effort->length >= LEAST_WATCHED)
        effort->stretch = bmod_stretch_new(arena, walker->evaluator->instance, effort->length);
    return effort;
}

void bmod_effort_skip_adapting(BmodEffort *effort) { effort->n_trials = effort->settings.may_extend_warmup; }

void bmod_effort_free(BmodEffort *effort) {
    if (effort) arena_free(effort->arena);
}

void bmod_effort_watch(BmodEffort *effort, int64_t n_left, const double *position) {
    const int64_t index = effort->length - 1 - n_left / effort->spacing;
    if (!effort->stretch || n_left % effort->spacing || index < 0) return;
    if (!index) effort->gradients_before = effort->walker->n_gradients;
    bmod_stretch_record(effort->stretch, (int)index, position);
}

static double steps_in_a_transition(const BmodEffort *effort) {
    return (double)(effort->walker->n_gradients - effort->gradients_before) /
           (double)((effort->length - 1) * effort->spacing);
}

static int64_t within(double value, double most) { return (int64_t)fmax(1, fmin(round(value), floor(most))); }

/* Half the spacing that seems needed shows both whether less would do and whether more is needed. */
static void space_next_stretch(BmodEffort *effort, double needed, double most) {
    effort->spacing = within(floor(needed / 2), most);
}

static bool should_adapt_further(const BmodEffort *effort, double needed) {
    return effort->settings.may_extend_warmup && !effort->n_trials &&
           effort->n_adapted < MOST_WARMUP_GROWTH * effort->settings.n_warmup &&
           (double)effort->n_adapted < ADAPTING_FOR_EACH_TRANSITION * needed;
}

/* What was seen while the tuning changed is only a suspicion. */
static bool should_try(const BmodEffort *effort, double needed, double most_thin) {
    if (!effort->settings.may_extend_warmup || effort->settings.thin >= 0 || effort->n_trials == MOST_TRIALS)
        return false;
    const double spacing = (double)effort->spacing;
    if (!effort->n_trials)
        return most_thin >= 2 &&
               (needed > suspicious_spacing || effort->n_adapted > effort->settings.n_warmup);
    return needed > reach * spacing && 2 * spacing <= most_thin / 2;
}

BmodStage bmod_effort_next_stage(BmodEffort *effort) {
    const BmodSamplerSettings *settings = &effort->settings;
    BmodStage stage = {BMOD_STAGE_DRAW, .thin = bmod_least_thin(settings)};
    if (!effort->stretch) return stage;
    const double needed = (double)effort->spacing * bmod_stretch_needed_spacing(effort->stretch);
    const double most_thin =
        fmin(MOST_THIN, ldexp(1, (int)settings->max_depth) / steps_in_a_transition(effort));
    const double tried = margin_after_trial * fmax(needed, effort->needed_before - excess_while_tuning);
    if (settings->thin < 0) stage.thin = within(effort->n_trials ? tried : needed, most_thin);
    effort->needed_before = needed;

    if (should_adapt_further(effort, needed)) {
        stage.kind = BMOD_STAGE_ADAPT;
        stage.length = effort->n_adapted;
        effort->n_adapted += stage.length;
        space_next_stretch(effort, needed, (double)stage.length / effort->length);
    } else if (should_try(effort, needed, most_thin)) {
        space_next_stretch(effort, needed, most_thin / 2);
        stage.kind = BMOD_STAGE_TRY;
        stage.length = effort->length * effort->spacing;
        effort->n_trials++;
    } else if (needed > hopeless_multiple * most_thin) {
        stage.thin = bmod_least_thin(settings);
    }
    return stage;
}
