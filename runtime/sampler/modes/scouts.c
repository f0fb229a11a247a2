#include "runtime/sampler/modes/scouts.h"

#include "support/parallel.h"

#include <math.h>
#include <string.h>

/* A climb that takes longer is on a long ridge or in a funnel. One that rests is within a tenth of an sd of
 * its top. */
static const BmodPatience to_top = {.most_gradients = 350, .gain_at_rest = 1e-3};

/* In nanoseconds. With cheaper steps, a climb takes less time than starting a thread does. */
static const double least_step_for_threads = 500;

typedef struct {
    BmodScouts *scouts;
    BmodClimb *climbs;
    BmodError *errors;
    bool *has_faulted;
} Round;

void bmod_recall_scouts(const BmodScouts *scouts) {
    for (const BmodCamp *camp = scouts->camps; camp < scouts->camps + scouts->n_threads; camp++) {
        if (camp->plain) bmod_walker_free(camp->plain);
        if (camp->mapped) bmod_walker_free(camp->mapped);
    }
}

static BmodWalker *new_walker(const BmodScouts *scouts) {
    BmodWalker *walker = bmod_walker_new(scouts->instance, 0, scouts->stop);
    walker->random = bmod_random_new(scouts->instance->seed, 0, BMOD_STREAM_SCOUTS);
    walker->evaluator->muted = true;
    return walker;
}

static BmodWalker *plain_walker(const BmodScouts *scouts, int worker) {
    BmodCamp *camp = &scouts->camps[worker];
    if (!camp->plain) camp->plain = new_walker(scouts);
    return camp->plain;
}

/* Each thread learns the same maps, from one point and one stream of random numbers. */
static BmodWalker *mapped_walker(const BmodScouts *scouts, int worker) {
    BmodCamp *camp = &scouts->camps[worker];
    if (camp->mapped) return camp->mapped;
    BmodWalker *walker = camp->mapped = new_walker(scouts);
    bmod_evaluate_at(walker, scouts->lesson->position, &walker->current);
    if (!scouts->as_written) bmod_begin_maps(walker);
    /* The lesson's own scout at least must be able to go on. */
    if (bmod_evaluate_at(walker, scouts->lesson->position, &walker->current) != BMOD_OK)
        bmod_forget_maps(walker);
    return walker;
}

/* Of every four later scouts, three start far away. */
static bool set_out(const BmodScouts *scouts, BmodWalker *walker, int number, BmodClimb *climb,
                    BmodError *error) {
    const int kind = number % (BMOD_FAR_START_COUNT + 1);
    climb->is_far = scouts->range && kind < BMOD_FAR_START_COUNT;
    walker->random = bmod_random_new(scouts->instance->seed, 1 + number, BMOD_STREAM_SCOUTS);
    return climb->is_far ? bmod_start_far(walker, scouts->range, (BmodFarStart)kind, &climb->foot.point)
                         : bmod_start_point(walker, scouts->start, &climb->foot.point, error);
}

static void reach_foot(void *shared, int64_t index, int worker) {
    const Round *round = shared;
    BmodWalker *walker = plain_walker(round->scouts, worker);
    BmodClimb *climb = &round->climbs[index];
    BmodError *error = &round->errors[index];
    walker->n_gradients = 0;
    climb->failed = !set_out(round->scouts, walker, round->scouts->n_sent + (int)index, climb, error);
    if (!climb->failed && !bmod_ascend(walker, &climb->foot, false, error))
        climb->failed = round->has_faulted[index] = true;
    climb->n_gradients = walker->n_gradients;
}

static void unmap_position(BmodWalker *walker, BmodPoint *point) {
    const double *position = bmod_model_position(walker, point->position, &(double){0});
    memmove(point->position, position, (size_t)walker->dimension * sizeof *position);
}

static void reach_top(void *shared, int64_t index, int worker) {
    const Round *round = shared;
    BmodClimb *climb = &round->climbs[index];
    if (climb->failed) return;
    BmodWalker *walker = mapped_walker(round->scouts, worker);
    walker->n_gradients = 0;
    climb->failed = bmod_evaluate_at(walker, climb->foot.point.position, &climb->top.point) != BMOD_OK;
    if (climb->failed) return;
    climb->foot.point.log_density = climb->top.point.log_density;
    memcpy(climb->top.scale, climb->foot.scale, (size_t)walker->dimension * sizeof(double));
    bmod_guess_spreads(walker, climb->top.scale);
    climb->has_rested = bmod_ascend_to_rest(walker, to_top, &climb->top, &climb->shoulder);
    unmap_position(walker, &climb->top.point);
    unmap_position(walker, &climb->shoulder.point);
    climb->n_gradients += walker->n_gradients;
}

bool bmod_climb_on(const BmodCamp *camp, BmodPatience patience, BmodFoothold *top) {
    const bool has_rested = bmod_evaluate_at(camp->mapped, top->point.position, &top->point) == BMOD_OK &&
                            bmod_ascend_to_rest(camp->mapped, patience, top, NULL);
    unmap_position(camp->mapped, &top->point);
    return has_rested;
}

/* NULL if all failed. */
static BmodClimb *highest(const Round *round, int count, bool at_top) {
    BmodClimb *best = NULL;
    for (BmodClimb *climb = round->climbs; climb < round->climbs + count; climb++) {
        if (climb->failed) continue;
        if (!best || (at_top ? climb->top.point.log_density > best->top.point.log_density
                             : climb->foot.point.log_density > best->foot.point.log_density))
            best = climb;
    }
    return best;
}

/* Later scouts may go where no chain would, so only those of the first round can end the run. */
static bool fail_with(BmodScouts *scouts, const BmodError *error) {
    *scouts->error = *error;
    return false;
}

static bool choose_lesson(const Round *round, int count) {
    BmodClimb *best = highest(round, count, false);
    for (int i = 0; i < count; i++)
        if (round->has_faulted[i]) return fail_with(round->scouts, &round->errors[i]);
    if (!best) return fail_with(round->scouts, &round->errors[0]);
    round->scouts->lesson = &best->foot.point;
    return true;
}

static void find_range(const Round *round, int count) {
    BmodScouts *scouts = round->scouts;
    const BmodClimb *best = highest(round, count, true);
    if (!best || scouts->start->values || scouts->start->radius != bmod_default_start.radius) return;
    BmodWalker *walker = new_walker(scouts);
    const BmodFoothold *home = best->has_rested ? &best->top : &best->foot;
    bmod_evaluate_at(walker, home->point.position, &walker->current);
    double *position = bmod_array_in(scouts->arena, walker->dimension);
    memcpy(position, home->point.position, (size_t)walker->dimension * sizeof *position);
    scouts->range = bmod_range_new(scouts->arena, walker, position);
    round->climbs[0].n_gradients += walker->n_gradients;
    bmod_walker_free(walker);
}

static Round new_round(BmodScouts *scouts, int count) {
    Arena *arena = scouts->arena;
    const int64_t n = scouts->instance->dimension;
    const Round round = {scouts, ARENA_ARRAY(arena, BmodClimb, count), ARENA_ARRAY(arena, BmodError, count),
                         ARENA_ARRAY(arena, bool, count)};
    for (int i = 0; i < count; i++)
        round.climbs[i] = (BmodClimb){.foot = bmod_foothold_in(arena, n),
                                      .shoulder = bmod_foothold_in(arena, n),
                                      .top = bmod_foothold_in(arena, n)};
    return round;
}

BmodClimb *bmod_send_scouts(BmodScouts *scouts, int count) {
    const bool is_first = !scouts->n_sent;
    const int n_workers =
        bmod_cost_of_step(scouts->instance) < least_step_for_threads ? 1 : scouts->n_threads;
    if (is_first) scouts->camps = ARENA_ARRAY(scouts->arena, BmodCamp, scouts->n_threads);
    Round round = new_round(scouts, count);
    bmod_run_jobs(count, n_workers, reach_foot, &round);
    if (is_first && !choose_lesson(&round, count)) return NULL;
    bmod_run_jobs(count, n_workers, reach_top, &round);
    if (is_first) find_range(&round, count);
    scouts->n_sent += count;
    for (int i = 0; i < count; i++) LIST_PUSH(scouts->arena, scouts->climbs, &round.climbs[i]);
    /* What the borrower draws must not depend on which scouts this thread took. */
    plain_walker(scouts, 0)->random =
        bmod_random_new(scouts->instance->seed, -scouts->n_sent, BMOD_STREAM_SCOUTS);
    mapped_walker(scouts, 0);
    return round.climbs;
}
