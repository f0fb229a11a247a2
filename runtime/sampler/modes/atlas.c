#include "runtime/sampler/modes/atlas.h"

#include "runtime/sampler/modes/peaks.h"
#include "runtime/sampler/modes/pilots.h"

#include <assert.h>
#include <math.h>

enum { SCOUTS_A_ROUND = 4, LEAST_SCOUTS = 8 };

/* Scouts are sent until they number this many, or have spent both the gradients and the nanoseconds. */
typedef struct {
    int n_scouts;
    double n_gradients, nanoseconds;
} Budget;

/* A run takes 20,000 gradients at the very least, and compiling takes 10 ms. A density that has shown no
 * second peak pays a small share of that. One that has is worth searching, and more so while that finds new
 * peaks. */
static const Budget for_smooth = {96, 1000, 1e6}, for_rugged = {128, 2000, 5e6},
                    for_unexplored = {512, 12000, 3e7};

/* A lighter mode hardly shows in the estimates. */
static const double least_heavy_weight = 0.02;

/* Draws are below a start by about half the dimension, or by more where a hierarchical scale grows. Feet may
 * be some way down a funnel. */
static const double least_fall = 30, fall_from_top = 4, fall_from_foot = 20;

bool bmod_wants_atlas(const BmodInstance *instance, const BmodSamplerSettings *settings,
                      const BmodStart *start) {
    return instance->dimension && settings->n_warmup && !settings->is_fixed && !settings->is_untuned &&
           start->radius > 0 && !bmod_start_is_whole(instance, start);
}

int bmod_count_heavy_modes(const BmodAtlas *atlas) {
    int count = 1;
    while (count < atlas->n_modes && atlas->modes[count].log_weight > log(least_heavy_weight)) count++;
    return count;
}

bool bmod_atlas_is_divided(const BmodAtlas *atlas) {
    return atlas->n_modes > 1 || atlas->symmetry->generators.count;
}

/* If some peak was reached only once, others were probably missed (Good 1953). */
static const Budget *budget_for(const BmodPeaks *peaks) {
    if (!peaks->is_rugged) return &for_smooth;
    for (int p = 0; p < peaks->peaks.count; p++)
        if (peaks->peaks.items[p].climbs.count == 1) return &for_unexplored;
    return &for_rugged;
}

static bool has_budget(const BmodScouts *scouts, const BmodPeaks *peaks, int64_t n_gradients) {
    const Budget *budget = budget_for(peaks);
    if (peaks->peaks.count && scouts->n_sent < LEAST_SCOUTS) return true;
    return scouts->n_sent < budget->n_scouts &&
           (double)n_gradients <
               fmax(budget->n_gradients, budget->nanoseconds / bmod_cost_of_step(scouts->instance));
}

static bool explore(BmodAtlas *atlas, BmodScouts *scouts, BmodPeaks *peaks) {
    while (has_budget(scouts, peaks, atlas->n_gradients)) {
        BmodClimb *climbs = bmod_send_scouts(scouts, SCOUTS_A_ROUND);
        if (!climbs) return false;
        const BmodCamp *camp = peaks->camp = scouts->camps;
        camp->plain->n_gradients = camp->mapped->n_gradients = 0;
        bmod_peaks_add(peaks, climbs, SCOUTS_A_ROUND);
        atlas->n_gradients += camp->plain->n_gradients + camp->mapped->n_gradients;
        for (int i = 0; i < SCOUTS_A_ROUND; i++) atlas->n_gradients += climbs[i].n_gradients;
        if (scouts->stop && *scouts->stop) break;
    }
    return true;
}

static double log_density_at(const BmodPeaks *peaks, const BmodFoothold *foothold) {
    BmodWalker *walker = peaks->camp->plain;
    const bool is_finite = bmod_evaluate_at(walker, foothold->point.position, &walker->current) == BMOD_OK;
    return is_finite ? walker->current.log_density : -INFINITY;
}

static BmodMode mode_at(const BmodPeaks *peaks, const BmodFoothold *top, BmodBase base,
                        double fall_a_dimension) {
    base.least_log_density = log_density_at(peaks, base.footholds) - least_fall -
                             fall_a_dimension * (double)peaks->camp->plain->dimension;
    const BmodFrame *frame =
        bmod_frame_along_axes(peaks->arena, peaks->camp->plain->dimension, top->point.position, top->scale);
    return (BmodMode){.base = base,
                      .frame = frame,
                      .log_weight = top->point.log_density + frame->log_volume,
                      .top = top->point.position,
                      .axis = bmod_cell_axis(peaks->arena, peaks->symmetry, top->point.position, top->scale)};
}

/* The top of a model that is written non-centred is far along a ridge from its mass, so in many dimensions
 * chains start from the shoulders of different climbs. But those may be nearer to some other peak. */
static BmodMode mode_of(const BmodPeaks *peaks, const BmodPeak *peak) {
    const BmodClimb *best = peak->best;
    if (!best->has_rested) return mode_at(peaks, &best->foot, (BmodBase){&best->foot, 1, 0}, fall_from_foot);
    if (peaks->is_rugged || peaks->camp->plain->dimension <= BMOD_MOST_DIMENSIONS_FOR_TOPS)
        return mode_at(peaks, &best->top, (BmodBase){&best->top, 1, 0}, fall_from_top);
    LIST(BmodFoothold) shoulders = {0};
    LIST_PUSH(peaks->arena, shoulders, best->shoulder);
    for (int i = 0; i < peak->climbs.count; i++) {
        const BmodClimb *climb = peak->climbs.items[i];
        if (climb != best && climb->has_rested && !climb->is_far)
            LIST_PUSH(peaks->arena, shoulders, climb->shoulder);
    }
    return mode_at(peaks, &best->top, (BmodBase){shoulders.items, shoulders.count, 0}, fall_from_top);
}

/* With no climb at rest, nothing is known of modes. Chains start from the feet of different climbs, so that
 * R-hat may show if there are several. */
static BmodMode unknown_mode(const BmodPeaks *peaks, const BmodScouts *scouts) {
    assert(peaks->standard); /* since some scout of the first round set out */
    const double least = peaks->standard->point.log_density - least_fall -
                         fall_from_foot * (double)scouts->instance->dimension;
    LIST(BmodFoothold) feet = {0};
    for (int i = 0; i < scouts->climbs.count; i++) {
        const BmodClimb *climb = scouts->climbs.items[i];
        if (!climb->failed && !climb->is_far && climb->foot.point.log_density > least)
            LIST_PUSH(peaks->arena, feet, climb->foot);
    }
    if (!feet.count) LIST_PUSH(peaks->arena, feet, *peaks->standard);
    return mode_at(peaks, feet.items, (BmodBase){feet.items, feet.count, 0}, fall_from_foot);
}

static void label_alike(const BmodPeaks *peaks) {
    BmodClimb *highest = peaks->peaks.items[0].best;
    if (!peaks->symmetry->generators.count) return;
    bmod_relabel_climb(peaks, bmod_usual_labelling(peaks->symmetry, highest->top.point.position), highest);
    for (int p = 1; p < peaks->peaks.count; p++)
        bmod_align_climb(peaks, &highest->top, peaks->peaks.items[p].best);
}

static bool differs_between_modes(const BmodAtlas *atlas, int64_t i) {
    const BmodMode *first = atlas->modes;
    const double spread = bmod_frame_spread(first->frame, i);
    for (const BmodMode *mode = first + 1; mode < first + atlas->n_modes; mode++)
        if (fabs(mode->top[i] - first->top[i]) > spread) return true;
    return false;
}

static void add_shifts(BmodAtlas *atlas) {
    const int64_t n = atlas->symmetry->instance->dimension;
    double *scale = bmod_array_in(atlas->arena, n);
    for (BmodMode *mode = atlas->modes; mode < atlas->modes + atlas->n_modes; mode++) {
        for (int64_t i = 0; i < n; i++)
            scale[i] = differs_between_modes(atlas, i) ? bmod_frame_spread(mode->frame, i) : 1;
        mode->shift = bmod_frame_along_axes(atlas->arena, n, mode->top, scale);
    }
}

static void choose_modes(BmodAtlas *atlas, const BmodScouts *scouts, const BmodPeaks *peaks) {
    const int count = peaks->peaks.count < BMOD_MOST_MODES ? peaks->peaks.count : BMOD_MOST_MODES;
    if (!count || (count == 1 && !peaks->peaks.items[0].best->has_rested)) {
        atlas->modes[atlas->n_modes++] = unknown_mode(peaks, scouts);
        return;
    }
    atlas->has_lesser_peaks = peaks->has_dropped;
    label_alike(peaks);
    BmodMode candidates[BMOD_MOST_MODES];
    for (int p = 0; p < count; p++) candidates[p] = mode_of(peaks, &peaks->peaks.items[p]);
    if (count == 1)
        atlas->modes[atlas->n_modes++] = candidates[0];
    else
        bmod_send_pilots(atlas, candidates, count, scouts->as_written, scouts->n_threads, scouts->stop);
    if (atlas->n_modes == 1) return;
    add_shifts(atlas);
    atlas->is_incomplete = peaks->peaks.count > count && bmod_count_heavy_modes(atlas) == count;
}

BmodAtlas *bmod_atlas_new(const BmodInstance *instance, bool as_written, const BmodStart *start,
                          int n_threads, const atomic_bool *stop, BmodError *error) {
    Arena *arena = arena_new();
    BmodAtlas *atlas = ARENA_NEW(arena, BmodAtlas);
    BmodScouts scouts = {arena, instance, start, as_written, n_threads, stop, .error = error};
    BmodPeaks peaks = {.arena = arena, .symmetry = bmod_symmetry_new(arena, instance)};
    *atlas = (BmodAtlas){.arena = arena, .symmetry = peaks.symmetry};
    const bool ok = explore(atlas, &scouts, &peaks);
    if (ok) choose_modes(atlas, &scouts, &peaks);
    bmod_recall_scouts(&scouts);
    if (!ok) arena_free(arena);
    return ok ? atlas : NULL;
}

void bmod_atlas_free(BmodAtlas *atlas) {
    if (atlas) arena_free(atlas->arena);
}
