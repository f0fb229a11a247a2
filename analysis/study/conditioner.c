#include "analysis/study/conditioner.h"

#include "analysis/study/notes.h"

#include <string.h>

static _Thread_local Conditioner *running;

static Axis *axis_at(int64_t axis) {
    while (running->axes.count < axis) LIST_PUSH(running->arena, running->axes, ((Axis){.count = 1}));
    return &running->axes.items[axis - 1];
}

static Row *row_at(Conditioner *it, int64_t index) {
    while (it->rows.count <= index) LIST_PUSH(it->arena, it->rows, ((Row){.lattice = lattice_new()}));
    return &it->rows.items[index];
}

int64_t bmod_rt_given_node_rng(BmodContext *context, int64_t axis) {
    (void)context;
    return axis_at(axis)->node + 1;
}

double bmod_rt_given_score_rng(BmodContext *context, int64_t row, int64_t axis) {
    (void)context;
    Axis *own = axis_at(axis);
    if (!own->score) own->score = ++running->n_scores;
    return own->score > MOST_SCORES
               ? 0
               : lattice_score(&row_at(running, row - 1)->lattice, &running->node, own->score - 1);
}

int64_t bmod_rt_take_count_rng(BmodContext *context, int64_t axis, int64_t count) {
    (void)context;
    axis_at(axis)->count = count;
    return 0;
}

int64_t bmod_rt_take_weight_rng(BmodContext *context, int64_t row, double weight) {
    (void)context;
    row_at(running, row - 1)->weight = weight;
    return 0;
}

int64_t bmod_rt_take_evidence_rng(BmodContext *context, int64_t subject, double key, double log_density) {
    (void)context;
    if (subject != running->omitted && running->rows.count)
        running->rows.items[((int64_t)key - 1) % running->rows.count].log_evidence += log_density;
    return 0;
}

bool run_at_node(Conditioner *it, BmodError *error) {
    EACH_ROW(row, it) row->log_evidence = 0;
    if (!asker_generate(it->asker, it->stream, error)) return false;
    if (it->weigh) it->weigh(it);
    return true;
}

bool next_combination(const Conditioner *it) {
    for (int i = 0; i < it->axes.count; i++) {
        Axis *axis = &it->axes.items[i];
        if (++axis->node < axis->count) return true;
        axis->node = 0;
    }
    return false;
}

Conditioner *conditioner_of(Asker *asker) {
    if (asker->conditioner) return asker->conditioner;
    Arena *arena = arena_new();
    const DeriveKind kind = asker->question->kind;
    Conditioner *it = ARENA_NEW(arena, Conditioner);
    *it = (Conditioner){arena, asker, .simulates = kind != DERIVE_MEANS && kind != DERIVE_POINTWISE,
                        .answer = ARENA_ARRAY(arena, double, asker->question->size),
                        .fill = kind == DERIVE_POINTWISE ? hold_out_points : predict_given};
    return asker->conditioner = it;
}

void conditioner_free(Conditioner *conditioner) {
    if (conditioner) arena_free(conditioner->arena);
}

bool asker_condition(Asker *asker, uint64_t stream, BmodError *error) {
    Conditioner *it = running = conditioner_of(asker);
    it->stream = stream;
    it->random = bmod_random_new(asker->question->seed, (int64_t)~stream, BMOD_STREAM_SAMPLER);
    /* The first run shows what rows and axes there are. */
    if (!it->has_run && !run_at_node(it, error)) return false;
    it->has_run = true;
    if (!it->fill(it, error)) return false;
    memcpy(asker->answer, it->answer, (size_t)(asker->end_slot - asker->first_slot) * sizeof *it->answer);
    return true;
}
