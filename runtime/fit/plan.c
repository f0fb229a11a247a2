#include "runtime/fit/plan.h"

#include "runtime/fit/comments.h"
#include "runtime/fit/directory.h"
#include "runtime/fit/manifest.h"
#include "support/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const metrics[] = {"auto", "diag", "low-rank", "dense"};

/* The whole numbers among the manifest's options. */
static const struct {
    const char *key;
    size_t offset;
    int64_t least, most;
} counts[] = {
    {"chains", offsetof(BmodPlan, n_chains), 1, BMOD_MOST_CHAINS},
    {"first_chain", offsetof(BmodPlan, first_chain), 1, BMOD_LARGEST_COUNT},
    {"draws", offsetof(BmodPlan, sampler.n_draws), 1, BMOD_LARGEST_COUNT},
    {"warmup", offsetof(BmodPlan, sampler.n_warmup), -1, BMOD_LARGEST_COUNT},
    {"max_depth", offsetof(BmodPlan, sampler.max_depth), 1, BMOD_DEPTH_LIMIT},
};

BmodPlan bmod_default_plan(void) {
    return (BmodPlan){bmod_default_settings(), .seed = -1, .n_chains = BMOD_DEFAULT_CHAINS, .first_chain = 1};
}

uint64_t bmod_choose_seed(int64_t seed) { return seed < 0 ? arc4random() >> 1 : (uint64_t)seed; }

BmodMetricKind bmod_metric_named(const char *name) {
    BmodMetricKind kind = 0;
    while (kind < COUNT_OF(metrics) && strcmp(name, metrics[kind])) kind++;
    return kind;
}

const char *bmod_plan_fault(const BmodPlan *plan) {
    for (int i = 0; i < COUNT_OF(counts); i++) {
        const int64_t value = *(const int64_t *)((const char *)plan + counts[i].offset);
        if (value < counts[i].least || value > counts[i].most) return counts[i].key;
    }
    if (!(plan->sampler.target_accept > 0 && plan->sampler.target_accept < 1)) return "target_accept";
    if (plan->n_threads < 0 || plan->n_threads > BMOD_MOST_THREADS) return "threads";
    if (plan->sampler.thin > BMOD_THIN_LIMIT) return "thin";
    if (plan->sampler.metric >= COUNT_OF(metrics)) return "metric";
    return (double)plan->seed > BMOD_SEED_MAX ? "seed" : NULL;
}

bool bmod_plan_start(Arena *arena, const BmodPlan *plan, const BmodInstance *instance, BmodStart *start,
                     BmodError *error) {
    const char *text = plan->init_values;
    if (!bmod_start_parse(arena, instance, text ? NULL : plan->init, start, error)) return false;
    if (!text) return true;
    start->values = bmod_array_in(arena, instance->n_values);
    for (int64_t i = 0; i < instance->n_values; i++) {
        const size_t length = strcspn(text, ",");
        if (!number_parse(text, length, &start->values[i])) start->values[i] = NAN;
        text += length + (text[length] == ',');
    }
    return true;
}

json_t *bmod_plan_record(Arena *arena, const BmodPlan *plan, const BmodInstance *instance,
                         const BmodStart *start) {
    const BmodSamplerSettings *settings = &plan->sampler;
    return json_pack(
        "{sI sI sI sI sb so sf sI ss sb so? ss* sb}", "chains", (json_int_t)plan->n_chains, "first_chain",
        (json_int_t)plan->first_chain, "draws", (json_int_t)settings->n_draws, "warmup",
        (json_int_t)settings->n_warmup, "may_extend_warmup", settings->may_extend_warmup, "thin",
        settings->thin < 0 ? json_null() : json_integer(bmod_least_thin(settings)), "target_accept",
        settings->target_accept, "max_depth", (json_int_t)settings->max_depth, "metric",
        metrics[settings->metric], "as_written", settings->as_written, "init", json_string(plan->init),
        "init_values",
        start->values ? bmod_numbers_text(arena, start->values, bmod_count_parameter_values(instance), ",")
                      : NULL,
        "prior", plan->prior);
}

static const char *text_in(Arena *arena, const json_t *options, const char *key) {
    const char *text = json_string_value(json_object_get(options, key));
    return text ? arena_printf(arena, "%s", text) : NULL;
}

static bool read_count(const json_t *value, int64_t *count) {
    *count = json_integer_value(value);
    return json_is_integer(value) && *count >= 0;
}

/* Keeps a change to the plan if it was read and is valid, and otherwise undoes it and notes its key. */
static void adopt(BmodPlan *plan, BmodPlan *changed, bool is_read, const char *key, const char **invalid) {
    if (is_read && !bmod_plan_fault(changed))
        *plan = *changed;
    else if (!*invalid)
        *invalid = key;
    *changed = *plan;
}

bool bmod_plan_read(Arena *arena, const json_t *manifest, BmodPlan *plan, BmodError *error) {
    const json_t *options = json_object_get(manifest, "options");
    BmodPlan changed = *plan = bmod_default_plan();
    if (bmod_manifest_states(manifest)) return bmod_fail(error, "it is exact, so there is nothing to add");
    const char *invalid = NULL, *metric = text_in(arena, options, "metric");
    adopt(plan, &changed, read_count(json_object_get(manifest, "seed"), &changed.seed), "seed", &invalid);
    for (int i = 0; i < COUNT_OF(counts); i++) {
        int64_t *count = (int64_t *)((char *)&changed + counts[i].offset);
        adopt(plan, &changed, read_count(json_object_get(options, counts[i].key), count), counts[i].key,
              &invalid);
    }
    changed.sampler.target_accept = json_number_value(json_object_get(options, "target_accept"));
    adopt(plan, &changed, true, "target_accept", &invalid);
    if (metric) changed.sampler.metric = bmod_metric_named(metric);
    adopt(plan, &changed, metric, "metric", &invalid);
    /* Fits from before there was a choice have no such key, and made one transition for each draw. */
    const json_t *thin = json_object_get(options, "thin");
    changed.sampler.thin = thin ? -1 : 1;
    adopt(plan, &changed, !thin || json_is_null(thin) || read_count(thin, &changed.sampler.thin), "thin",
          &invalid);

    plan->sampler.may_extend_warmup = json_is_true(json_object_get(options, "may_extend_warmup"));
    plan->sampler.as_written = json_is_true(json_object_get(options, "as_written"));
    plan->prior = bmod_manifest_is_prior(manifest);
    plan->init = text_in(arena, options, "init");
    plan->init_values = text_in(arena, options, "init_values");
    plan->save = bmod_manifest_variables(arena, manifest);
    return !invalid || bmod_fail(error, "its " BMOD_FIT_MANIFEST " has no valid '%s'", invalid);
}
