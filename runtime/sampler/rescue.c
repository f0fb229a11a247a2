#include "runtime/sampler/rescue.h"

#include <math.h>
#include <string.h>

/* A fault that outlasts these is the posterior's, and the diagnostics will name it. */
enum { MOST_RESTARTS = 3 };

/* Long enough for a chain to come back from a tail, and for the step to recover from a poor metric. */
enum { ITERATIONS_A_CHECK = 40 };

/* In spreads. The longest trajectory of such steps crosses a tenth of one. */
static const double frozen_step = 1e-4;

static void begin_check(BmodRescue *rescue) { rescue->log_density = rescue->step = -INFINITY; }

bool bmod_rescue_place(BmodRescue *rescue, int64_t id, BmodWalker *walker, BmodMetric *metric,
                       BmodError *error) {
    const uint64_t turn = (uint64_t)id - 1 + (uint64_t)rescue->n_restarts;
    const BmodFoothold *foothold = &rescue->base.footholds[turn % (uint64_t)rescue->base.count];
    rescue->n_watched = 0;
    begin_check(rescue);
    if (rescue->n_restarts) bmod_forget_maps(walker);
    memcpy(metric->scale, foothold->scale, (size_t)metric->dimension * sizeof *metric->scale);
    bmod_metric_set_directions(metric, 0, NULL, NULL);
    return bmod_evaluate_at(walker, foothold->point.position, &walker->current) == BMOD_OK ||
           bmod_explain(walker->evaluator, walker->current.position, error);
}

static bool is_stranded(BmodRescue *rescue, double step, double log_density) {
    rescue->log_density = fmax(rescue->log_density, log_density);
    rescue->step = fmax(rescue->step, step);
    if (++rescue->n_watched % ITERATIONS_A_CHECK) return false;
    const bool is_lost = rescue->step < frozen_step || rescue->log_density < rescue->base.least_log_density;
    begin_check(rescue);
    return is_lost;
}

bool bmod_needs_rescue(BmodRescue *rescue, const BmodTuning *tuning, const double *position,
                       double log_density) {
    if (!isfinite(log_density + bmod_sum_about(position, tuning->metric.dimension, 0))) return true;
    return rescue->n_restarts < MOST_RESTARTS && is_stranded(rescue, tuning->step, log_density);
}

bool bmod_rescue_count_restart(BmodRescue *rescue) { return ++rescue->n_restarts <= MOST_RESTARTS; }
