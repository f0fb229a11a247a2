#include "runtime/sampler/modes/peaks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A chain crosses a shallower dip in the log density without noticing it. */
static const double least_dip = 1;
/* Where a dip is sought, as shares of the way. It is close to the narrower peak if the two are unlike. */
static const double ways_to_dip[] = {0.5, 0.2, 0.8, 0.05, 0.95};

/* Two climbs ended alike if their heights differ by less than this, and may be copies within the second. */
static const double same_height = 0.1, height_of_copies = 0.5;

/* A peak is too low to matter by this much, beyond what its guessed volume makes up. The guess is crude, and
 * its error grows with the dimension. */
static const double least_margin = 15, margin_a_dimension = 1;

/* A true top takes a few more iterations to meet the first. Copies are matched digit by digit. */
static const BmodPatience to_firm_top = {.most_gradients = 500, .gain_at_rest = 1e-7},
                          to_last_digit = {.most_gradients = 1500, .gain_at_rest = 1e-11};
/* Once tops that give way have cost both this many gradients and nanoseconds, the density is taken to have a
 * long ridge, and only the highest are tried. */
static const double most_wasted_gradients = 500, most_wasted_nanoseconds = 1e6;

/* Enough to follow half a circle that is a hundred times as wide as its ridge. */
enum { MOST_BISECTIONS = 4 };
static const double height_of_ridge = 0.01;

/* In sds of each coordinate: how far a top is pushed, and how near to its place it must come back. */
static const double push = 0.3, same_place = 0.003;
enum { PUSHES = 2 };

/* Each further one costs every later climb a search for a dip. */
enum { MOST_PEAKS = 48 };

static double height(const BmodClimb *climb) { return climb->top.point.log_density; }

static double log_volume(const BmodFoothold *foothold, int64_t dimension) {
    double sum = 0;
    for (int64_t i = 0; i < dimension; i++) sum += log(foothold->scale[i]);
    return sum;
}

static bool is_too_low(const BmodPeaks *peaks, const BmodClimb *climb) {
    const int64_t n = peaks->camp->plain->dimension;
    const double wider = climb->has_rested ? log_volume(&climb->top, n) - log_volume(peaks->standard, n) : 0;
    return height(climb) + fmax(0, wider) <
           peaks->standard->point.log_density - least_margin - margin_a_dimension * (double)n;
}

static void raise_standard(BmodPeaks *peaks, const BmodFoothold *foothold) {
    if (!peaks->standard || foothold->point.log_density > peaks->standard->point.log_density)
        peaks->standard = foothold;
}

/* Along the straight line under the scouts' maps. A point that the model rejects is a dip. */
static bool has_dip(const BmodPeaks *peaks, const BmodPoint *one, const BmodPoint *other) {
    BmodWalker *walker = peaks->camp->mapped;
    Arena *arena = arena_new();
    const int64_t n = walker->dimension;
    BmodPoint from = bmod_point_in(arena, n), to = bmod_point_in(arena, n), between = bmod_point_in(arena, n);
    bmod_copy_point(&from, one, n);
    bmod_copy_point(&to, other, n);
    bmod_enter_position(walker, &from);
    bmod_enter_position(walker, &to);
    bool is_found = false;
    for (int k = 0; k < COUNT_OF(ways_to_dip) && !is_found; k++) {
        for (int64_t i = 0; i < n; i++)
            between.position[i] = from.position[i] + ways_to_dip[k] * (to.position[i] - from.position[i]);
        is_found = bmod_evaluate(walker, &between) != BMOD_OK ||
                   between.log_density < fmin(from.log_density, to.log_density) - least_dip;
        if (fmax(fabs(between.log_density - from.log_density), fabs(to.log_density - from.log_density)) <
                same_height &&
            !is_found)
            break;
    }
    arena_free(arena);
    return is_found;
}

void bmod_relabel_climb(const BmodPeaks *peaks, const BmodRelabelling *relabelling, BmodClimb *climb) {
    BmodFoothold *const footholds[] = {&climb->foot, &climb->shoulder, &climb->top};
    for (int k = 0; relabelling && k < COUNT_OF(footholds); k++) {
        bmod_relabel(peaks->symmetry, relabelling, peaks->camp->plain->evaluator,
                     footholds[k]->point.position);
        bmod_relabel_scales(peaks->symmetry, relabelling, footholds[k]->scale);
    }
}

void bmod_align_climb(const BmodPeaks *peaks, const BmodFoothold *top, BmodClimb *climb) {
    if (peaks->symmetry->members.count == 1) return;
    Arena *arena = arena_new();
    const double *axis = bmod_cell_axis(arena, peaks->symmetry, top->point.position, top->scale);
    bmod_relabel_climb(peaks, bmod_way_into_cell(peaks->symmetry, axis, climb->top.point.position), climb);
    arena_free(arena);
}

static bool reaches(BmodPeaks *peaks, const BmodPeak *peak, BmodClimb *climb) {
    bmod_align_climb(peaks, &peak->best->top, climb);
    return !has_dip(peaks, &peak->best->top.point, &climb->top.point);
}

static bool is_level_with(const BmodPeak *peak, const BmodClimb *climb, double tolerance) {
    return fabs(height(peak->best) - height(climb)) < tolerance;
}

static double distance(const BmodFoothold *from, const BmodFoothold *to, int64_t dimension) {
    double sum = 0;
    for (int64_t i = 0; i < dimension; i++)
        sum += pow((to->point.position[i] - from->point.position[i]) / from->scale[i], 2);
    return sqrt(sum);
}

/* A top on a level ridge, as that of a ring or of loadings that can rotate, stays partly where it was pushed.
 * Its mirror images are no separate copies, and to fold them together would cut the posterior in half. */
static bool is_isolated(const BmodPeaks *peaks, const BmodFoothold *top) {
    const int64_t n = peaks->camp->plain->dimension;
    BmodFoothold pushed = bmod_foothold_in(peaks->arena, n);
    for (int k = 0; k < PUSHES; k++) {
        bmod_random_normals(&peaks->camp->plain->random, pushed.point.position, n);
        for (int64_t i = 0; i < n; i++) {
            pushed.point.position[i] =
                top->point.position[i] + push * top->scale[i] * pushed.point.position[i];
            pushed.scale[i] = top->scale[i];
        }
        bmod_climb_on(peaks->camp, to_last_digit, &pushed);
        if (fabs(pushed.point.log_density - top->point.log_density) < height_of_ridge &&
            distance(top, &pushed, n) > same_place * sqrt((double)n))
            return false;
    }
    return true;
}

/* Then the climb takes the peak's labels. */
static bool reaches_copy(BmodPeaks *peaks, const BmodPeak *peak, BmodClimb *climb) {
    BmodFoothold *top = &peak->best->top;
    if (!peak->best->has_rested || !climb->has_rested || !is_level_with(peak, climb, height_of_copies))
        return false;
    bmod_climb_on(peaks->camp, to_last_digit, top);
    if (!is_isolated(peaks, top)) return false;
    bmod_climb_on(peaks->camp, to_last_digit, &climb->top);
    const BmodRelabelling *relabelling = bmod_symmetry_learn(
        peaks->symmetry, peaks->camp->plain, top->point.position, top->scale, climb->top.point.position);
    bmod_relabel_climb(peaks, relabelling, climb);
    return relabelling && !has_dip(peaks, &top->point, &climb->top.point);
}

/* NULL if it reaches none. Those at its own height are the likeliest, and are tried first. */
static BmodPeak *peak_of(BmodPeaks *peaks, BmodClimb *climb) {
    BmodPeak *const first = peaks->peaks.items, *const end = first + peaks->peaks.count;
    for (int is_level = 1; is_level >= 0; is_level--)
        for (BmodPeak *peak = first; peak < end; peak++)
            if (is_level_with(peak, climb, height_of_copies) == is_level && reaches(peaks, peak, climb))
                return peak;
    return NULL;
}

/* Where the data leave a curve of equal tops, a climb from halfway between two of them ends on it, still
 * about halfway. Between separate peaks it goes to one of them. */
static bool share_ridge(const BmodPeaks *peaks, const BmodFoothold *one, const BmodFoothold *other,
                        int n_bisections) {
    if (fabs(one->point.log_density - other->point.log_density) > height_of_ridge) return false;
    if (!has_dip(peaks, &one->point, &other->point)) return true;
    if (n_bisections == MOST_BISECTIONS) return false;
    const int64_t n = peaks->camp->plain->dimension;
    BmodFoothold middle = bmod_foothold_in(peaks->arena, n);
    for (int64_t i = 0; i < n; i++) {
        middle.point.position[i] = (one->point.position[i] + other->point.position[i]) / 2;
        middle.scale[i] = one->scale[i];
    }
    return bmod_climb_on(peaks->camp, to_firm_top, &middle) &&
           distance(one, &middle, n) > distance(one, other, n) / 4 &&
           distance(other, &middle, n) > distance(other, one, n) / 4 &&
           share_ridge(peaks, one, &middle, n_bisections + 1) &&
           share_ridge(peaks, &middle, other, n_bisections + 1);
}

static BmodPeak *ridge_of(BmodPeaks *peaks, const BmodClimb *climb) {
    for (BmodPeak *peak = peaks->peaks.items; peak < peaks->peaks.items + peaks->peaks.count; peak++)
        if (share_ridge(peaks, &peak->best->top, &climb->top, 0)) return peak;
    return NULL;
}

static BmodPeak *original_of(BmodPeaks *peaks, BmodClimb *climb) {
    for (BmodPeak *peak = peaks->peaks.items; peak < peaks->peaks.items + peaks->peaks.count; peak++)
        if (reaches_copy(peaks, peak, climb)) return peak;
    return NULL;
}

/* One that has not rested takes over only if it shows that the best had stalled. */
static void join(BmodPeaks *peaks, BmodPeak *peak, BmodClimb *climb) {
    const bool is_alike = is_level_with(peak, climb, same_height);
    if (height(climb) > height(peak->best) + (climb->has_rested ? same_height : least_dip)) {
        peak->best = climb;
        peak->is_firm = false;
    }
    if (is_alike && peak->best->has_rested) raise_standard(peaks, &peak->best->top);
    LIST_PUSH(peaks->arena, peak->climbs, climb);
}

/* At a kink a climb never meets the test of rest, but gains nothing either. */
static void try_further(const BmodPeaks *peaks, BmodClimb *climb) {
    const double before = height(climb);
    const bool has_rested = bmod_climb_on(peaks->camp, to_firm_top, &climb->top);
    climb->has_rested = has_rested || (climb->has_rested && height(climb) < before + same_height);
}

static bool may_waste_more(const BmodPeaks *peaks) {
    const double cost_of_step = bmod_cost_of_step(peaks->symmetry->instance);
    return (double)peaks->n_wasted < fmax(most_wasted_gradients, most_wasted_nanoseconds / cost_of_step);
}

static bool is_highest(const BmodPeaks *peaks, const BmodClimb *climb) {
    for (int p = 0; p < peaks->peaks.count; p++)
        if (height(peaks->peaks.items[p].best) + least_dip >= height(climb)) return false;
    return true;
}

static void found_peak(BmodPeaks *peaks, BmodClimb *climb, bool is_firm) {
    BmodPeak peak = {climb, .is_firm = is_firm};
    LIST_PUSH(peaks->arena, peak.climbs, climb);
    LIST_PUSH(peaks->arena, peaks->peaks, peak);
}

/* For a climb that seems to have reached none of the peaks. Returns whether that holds up. */
static bool try_rival(BmodPeaks *peaks, BmodClimb *climb) {
    for (BmodPeak *peak = peaks->peaks.items; peak < peaks->peaks.items + peaks->peaks.count; peak++) {
        if (!peak->is_firm) try_further(peaks, peak->best);
        peak->is_firm = true;
    }
    try_further(peaks, climb);
    BmodPeak *known = peak_of(peaks, climb);
    if (!known && climb->has_rested) known = ridge_of(peaks, climb);
    const bool stands = !known && climb->has_rested;
    for (int p = 0; p < peaks->peaks.count; p++)
        peaks->is_rugged |= stands && peaks->peaks.items[p].best->has_rested;
    if (stands) known = original_of(peaks, climb);
    if (known)
        join(peaks, known, climb);
    else if (is_highest(peaks, climb) || (stands && peaks->peaks.count < MOST_PEAKS))
        found_peak(peaks, climb, true);
    return stands;
}

/* One that is too low is of interest only as the first sign of a rugged density. */
static void add(BmodPeaks *peaks, BmodClimb *climb) {
    const bool is_low = is_too_low(peaks, climb);
    if (is_low && (peaks->is_rugged || !climb->has_rested || !peaks->peaks.count)) return;
    BmodPeak *known = peak_of(peaks, climb);
    if (known) {
        join(peaks, known, climb);
    } else if (!peaks->peaks.count && climb->has_rested) {
        found_peak(peaks, climb, false);
    } else if (may_waste_more(peaks) || is_highest(peaks, climb)) {
        const int64_t before = peaks->camp->mapped->n_gradients;
        if (!try_rival(peaks, climb)) peaks->n_wasted += peaks->camp->mapped->n_gradients - before;
    }
}

static int by_height(const void *left, const void *right) {
    const double a = height(*(BmodClimb *const *)left), b = height(*(BmodClimb *const *)right);
    return (a < b) - (a > b);
}

static int by_height_of_best(const void *left, const void *right) {
    return by_height(&((const BmodPeak *)left)->best, &((const BmodPeak *)right)->best);
}

static void rank(BmodPeaks *peaks) {
    const BmodPeak *found = peaks->peaks.items;
    const int n_found = peaks->peaks.count;
    if (!n_found) return;
    qsort(peaks->peaks.items, (size_t)n_found, sizeof *found, by_height_of_best);
    peaks->peaks.items = NULL;
    peaks->peaks.count = 0;
    for (const BmodPeak *peak = found; peak < found + n_found; peak++) {
        if (is_too_low(peaks, peak->best))
            peaks->has_dropped |= peak->is_firm && peak->best->has_rested;
        else if (peak == found || peak->best->has_rested)
            LIST_PUSH(peaks->arena, peaks->peaks, *peak);
    }
}

/* Those that have rested come first, and then the highest, which set the standard for the rest. */
void bmod_peaks_add(BmodPeaks *peaks, BmodClimb *climbs, int count) {
    for (BmodClimb *climb = climbs; climb < climbs + count; climb++) {
        if (climb->failed) continue;
        raise_standard(peaks, &climb->foot);
        LIST_PUSH(peaks->arena, peaks->waiting, climb);
    }
    BmodClimb **waiting = peaks->waiting.items;
    const int n_waiting = peaks->waiting.count;
    if (!n_waiting) return;
    qsort(waiting, (size_t)n_waiting, sizeof(BmodClimb *), by_height);
    peaks->waiting.items = NULL;
    peaks->waiting.count = 0;
    for (int i = 0; i < n_waiting; i++) {
        if (waiting[i]->has_rested)
            add(peaks, waiting[i]);
        else
            LIST_PUSH(peaks->arena, peaks->waiting, waiting[i]);
    }
    if (peaks->peaks.count) {
        for (int i = 0; i < peaks->waiting.count; i++) add(peaks, peaks->waiting.items[i]);
        peaks->waiting.items = NULL;
        peaks->waiting.count = 0;
    }
    rank(peaks);
}
