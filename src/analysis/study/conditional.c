/* Predictions given a row's other outcomes, where these share a parameter of the row. In each draw, the row's
 * parameters are weighed by their prior and the likelihood of what is given: at every combination of the
 * discrete ones, and on a lattice of the continuous ones. A mean is the weighted mean over those nodes, and a
 * simulation is that at one node, chosen by weight. One run of the program takes every row to its next node.
 */
#include "analysis/study/cache.h"

#include "analysis/study/lattice.h"
#include "analysis/study/notes.h"
#include "runtime/random.h"

#include <math.h>
#include <string.h>

enum {
    NO_SUBJECT = -1,
    MOST_MOVES = 12,         /* at one shape; each may shrink a lattice about eightfold */
    MOST_NODES = 40000,      /* past this, an integral is given up */
    MOST_EMPTY_NODES = 1500, /* a lattice this fine that finds no weight shows that there is none */
};

typedef struct {
    int64_t node, count; /* from 0; a continuous axis has just one */
    int score;           /* its place among the continuous ones from 1, or 0 */
} Axis;

typedef struct {
    int64_t slot, row;
    double at_lattice; /* the value so far, for this combination of the discrete parameters */
} Target;

typedef struct {
    Lattice lattice;
    bool is_wanted, is_open;
    double weight, log_evidence; /* at the latest node */
    double log_total;            /* over the combinations so far */
    double share;                /* of the latest node or combination in the answer */
    int64_t name;
} Row;

typedef struct Conditioner {
    Arena *arena;
    Asker *asker;
    uint64_t stream;
    BmodRandom random;
    bool simulates;
    LIST(Axis) axes;
    int n_scores;
    LIST(Row) rows;
    int omitted; /* the subject that is being predicted where it is given, and so is no evidence */
    LIST(Target) targets;
    LatticeNode node;
    double *answer;
} Conditioner;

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

#define EACH_ROW(row, it) \
    for (Row *row = (it)->rows.items; (row) < (it)->rows.items + (it)->rows.count; (row)++)
#define EACH_TARGET(target, it) \
    for (Target *target = (it)->targets.items; (target) < (it)->targets.items + (it)->targets.count; \
         (target)++)

static bool run_at_node(Conditioner *it, BmodError *error) {
    EACH_ROW(row, it) row->log_evidence = 0;
    return asker_generate(it->asker, it->stream, error);
}

/* A simulation takes the new part whole or not at all, and the same for all of a row's outcomes. */
static double share_taken(Conditioner *it, double share) {
    return it->simulates && share > 0 ? bmod_random_uniform(&it->random) < share : share;
}

/* Far out, a node's value may overflow where its weight has not quite underflowed. */
static void blend(double *value, double part, double share) {
    if (share > 1e-40) *value = share == 1 ? part : *value + share * (part - *value);
}

/* A simulation shifts its lattice at random, so that its parameters do not keep to a few values. */
static bool sweep(Conditioner *it, LatticeShape shape, BmodError *error) {
    EACH_ROW(row, it) {
        lattice_clear(&row->lattice);
        for (int i = 0; it->simulates && i < shape.rank; i++)
            row->lattice.shift[i] = bmod_random_uniform(&it->random) - 0.5;
    }
    for (int64_t number = 0, count = lattice_count(shape); number < count; number++) {
        it->node = lattice_node(shape, number);
        if (!run_at_node(it, error)) return false;
        EACH_ROW(row, it) {
            row->share = row->is_open ? share_taken(it, lattice_add(&row->lattice, shape, &it->node,
                                                                    log(row->weight) + row->log_evidence))
                                      : 0;
        }
        EACH_TARGET(target, it)
        blend(&target->at_lattice, it->asker->answer[target->slot], it->rows.items[target->row].share);
    }
    return true;
}

/* Adds the rows that have settled to the answer. Says whether any other has moved. */
static bool adapt(Conditioner *it, LatticeShape shape) {
    bool has_moved = false;
    EACH_ROW(row, it) {
        row->share = 0;
        if (!row->is_open) continue;
        const LatticeState state = lattice_adapt(&row->lattice, shape);
        if (state == LATTICE_SETTLED)
            row->share =
                share_taken(it, log_total_add(&row->log_total, lattice_log_integral(&row->lattice, shape)));
        row->is_open = state == LATTICE_EMPTY ? shape.rank && lattice_count(shape) < MOST_EMPTY_NODES
                                              : state != LATTICE_SETTLED;
        has_moved |= state == LATTICE_MOVED;
    }
    EACH_TARGET(target, it)
    blend(&it->answer[target->slot], target->at_lattice, it->rows.items[target->row].share);
    return has_moved;
}

static const Row *open_row(const Conditioner *it) {
    EACH_ROW(row, it) {
        if (row->is_open) return row;
    }
    return NULL;
}

static bool integrate(Conditioner *it, BmodError *error) {
    EACH_ROW(row, it) {
        row->lattice = lattice_new();
        row->is_open = row->is_wanted;
    }
    for (LatticeShape shape = lattice_shape(it->n_scores); open_row(it); shape = lattice_refined(shape)) {
        if (lattice_count(shape) > MOST_NODES)
            return bmod_fail(
                error,
                "what row %lld gives of its outcomes leaves its parameters a distribution that is too "
                "irregular to integrate. " REFIT_REMEDY,
                (long long)open_row(it)->name);
        bool has_moved = true;
        for (int move = 0; move < MOST_MOVES && has_moved; move++) {
            if (!sweep(it, shape, error)) return false;
            has_moved = adapt(it, shape);
        }
    }
    return true;
}

/* With the first axis fastest. False after the last, which leaves all at their first node. */
static bool next_combination(const Conditioner *it) {
    for (int i = 0; i < it->axes.count; i++) {
        Axis *axis = &it->axes.items[i];
        if (++axis->node < axis->count) return true;
        axis->node = 0;
    }
    return false;
}

static void find_targets(Conditioner *it) {
    const Question *question = it->asker->question;
    it->targets.count = 0;
    EACH_ROW(row, it) *row = (Row){.lattice = lattice_new(), .log_total = -INFINITY};
    for (int s = 0; s < question->derived->subjects.count; s++) {
        const bool is_evidence = question->derived->subjects.items[s].is_evidence;
        for (int k = 0; k < question->elements[s].count; k++) {
            const Element *element = &question->elements[s].items[k];
            if (element->slot < it->asker->first_slot || element->slot >= it->asker->end_slot ||
                it->omitted != (is_evidence && element->is_given ? s : NO_SUBJECT))
                continue;
            /* Keys have the row fastest. For an outcome of another table, any row will do. */
            const Target target = {element->slot - it->asker->first_slot, k % it->rows.count, 0};
            LIST_PUSH(it->arena, it->targets, target);
            it->rows.items[target.row].is_wanted = true;
            if (k < it->rows.count) it->rows.items[k].name = element->row;
        }
    }
}

static bool predict_targets(Conditioner *it, BmodError *error) {
    do
        if (!integrate(it, error)) return false;
    while (next_combination(it));
    EACH_ROW(row, it) {
        if (row->is_wanted && isinf(row->log_total))
            return bmod_fail(error,
                             "in some draws, no value of the parameters of row %lld could give its "
                             "outcomes. " REFIT_REMEDY,
                             (long long)row->name);
    }
    return true;
}

static Conditioner *conditioner_new(Asker *asker) {
    Arena *arena = arena_new();
    Conditioner *it = ARENA_NEW(arena, Conditioner);
    *it = (Conditioner){arena, asker, .simulates = asker->question->kind != DERIVE_MEANS,
                        .answer = ARENA_ARRAY(arena, double, asker->question->size)};
    return it;
}

void conditioner_free(Conditioner *conditioner) {
    if (conditioner) arena_free(conditioner->arena);
}

bool asker_condition(Asker *asker, uint64_t stream, BmodError *error) {
    const bool is_first = !asker->conditioner;
    if (is_first) asker->conditioner = conditioner_new(asker);
    Conditioner *it = running = asker->conditioner;
    it->stream = stream;
    it->random = bmod_random_new(asker->question->seed, (int64_t)~stream, BMOD_STREAM_SAMPLER);
    /* The first run shows what rows and axes there are. */
    if (is_first && !run_at_node(it, error)) return false;
    if (it->n_scores > MOST_SCORES)
        return bmod_fail(error,
                         "a prediction from a row's other outcomes can integrate over %d numbers a row, not "
                         "%d. " REFIT_REMEDY,
                         MOST_SCORES, it->n_scores);
    for (it->omitted = NO_SUBJECT; it->omitted < asker->question->derived->subjects.count; it->omitted++) {
        find_targets(it);
        if (it->targets.count && !predict_targets(it, error)) return false;
    }
    memcpy(asker->answer, it->answer, (size_t)(asker->end_slot - asker->first_slot) * sizeof *it->answer);
    return true;
}
