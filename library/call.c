#include "library/call.h"

#include "support/terminal.h"

#include <math.h>

/* What comes before every result. */
typedef union {
    Arena *arena;
    max_align_t alignment;
} Head;

const char *bmod_version(void) { return BMOD_VERSION; }

void bmod_on_print(void (*print)(const char *text, size_t length)) { bmod_printer = print; }

void bmod_free(const void *result) {
    if (result) arena_free(((const Head *)result - 1)->arena);
}

Call call_begin(size_t size, BmodError *error) {
    Arena *kept = arena_new();
    Head *head = arena_alloc(kept, 1, sizeof *head + size);
    head->arena = kept;
    return (Call){arena_new(), kept, head + 1, .error = error};
}

const void *call_end(const Call *call, bool ok) {
    arena_free(call->work);
    if (!ok) arena_free(call->kept);
    return ok ? call->result : NULL;
}

const char *keep_text(const Call *call, const char *text) {
    return text ? arena_printf(call->kept, "%s", text) : NULL;
}

BmodTexts keep_texts(const Call *call, BmodWords words) {
    const char **texts = ARENA_ARRAY(call->kept, const char *, words.count + 1);
    for (int i = 0; i < words.count; i++) texts[i] = keep_text(call, words.items[i]);
    return texts;
}

const double *keep_numbers(const Call *call, const double *numbers, int64_t count) {
    return arena_copy(call->kept, numbers, (size_t)count, sizeof *numbers);
}

void add_word(const Call *call, BmodWords *words, const char *word) {
    if (word) LIST_PUSH(call->work, *words, word);
}

void take_warnings(Call *call, const Diags *diags) {
    for (int i = 0; i < diags->list.count; i++) {
        const Diag *diag = &diags->list.items[i];
        if (diag->level != DIAG_WARNING) continue;
        add_word(call, &call->warnings,
                 arena_printf(call->work, "%s: %s", span_location(call->work, diag->span), diag->message));
    }
}

BmodWords given_words(Arena *arena, BmodTexts texts) {
    BmodWords words = {0};
    for (; texts && *texts; texts++) LIST_PUSH(arena, words, arena_printf(arena, "%s", *texts));
    return words;
}

BmodDataOptions given_data(Arena *arena, const BmodInput *input) {
    BmodDataOptions options = {.paths = given_words(arena, input->paths),
                               .settings = given_words(arena, input->set),
                               .bindings = given_words(arena, input->bind),
                               .missing_codes = given_words(arena, input->na),
                               .encoding =
                                   input->encoding ? arena_printf(arena, "%s", input->encoding) : NULL,
                               .drop_missing = input->drop_missing};
    if (input->decimal) options.decimal = input->decimal == ',' ? BMOD_DECIMAL_COMMA : BMOD_DECIMAL_POINT;
    for (int i = 0; i < input->n_sources; i++) LIST_PUSH(arena, options.sources, input->sources[i]);
    return options;
}

bool gives_data(const BmodInput *input) {
    return input->n_sources || (input->paths && *input->paths) || (input->set && *input->set);
}

BmodProgress *progress_for(const Call *call, BmodListener listener) {
    BmodProgress *progress = ARENA_NEW(call->work, BmodProgress);
    progress->hear = listener.hear;
    progress->context = listener.context;
    return progress;
}

BmodSampling bmod_usual_sampling(void) {
    const BmodPlan plan = bmod_default_plan();
    return (BmodSampling){.seed = plan.seed,
                          .chains = plan.n_chains,
                          .first_chain = plan.first_chain,
                          .draws = plan.sampler.n_draws,
                          .warmup = plan.sampler.n_warmup,
                          .thin = plan.sampler.thin,
                          .max_depth = plan.sampler.max_depth,
                          .target_accept = plan.sampler.target_accept};
}

bool given_plan(const Call *call, const BmodSampling *options, BmodPlan *plan) {
    *plan = bmod_default_plan();
    if (!options) return true;
    plan->seed = options->seed;
    plan->n_chains = options->chains;
    plan->first_chain = options->first_chain;
    plan->n_threads = options->threads;
    plan->init = options->init;
    plan->save = given_words(call->work, options->save);
    plan->sampler.n_draws = options->draws;
    plan->sampler.n_warmup = options->warmup;
    plan->sampler.thin = options->thin;
    plan->sampler.max_depth = options->max_depth;
    plan->sampler.target_accept = options->target_accept;
    plan->sampler.as_written = options->as_written;
    if (options->metric) plan->sampler.metric = bmod_metric_named(options->metric);
    const char *fault = bmod_plan_fault(plan);
    return !fault || bmod_fail(call->error, "the sampling option '%s' is not valid", fault);
}

bool given_mass(const Call *call, double given, double *mass) {
    *mass = bmod_requested_mass(&(BmodSummaryRequest){.mass = given});
    return (given >= 0 && given < 1) ||
           bmod_fail(call->error, "an interval's mass lies between 0 and 1, and %g does not", given);
}

bool given_request(const Call *call, BmodIntervals intervals, BmodSummaryRequest *request) {
    *request = (BmodSummaryRequest){0};
    for (int i = 0; i < intervals.n_quantiles; i++) {
        const double level = intervals.quantiles[i];
        if (!(level >= 0 && level <= 1))
            return bmod_fail(call->error, "a quantile's level is from 0 to 1, and %g is not", level);
        LIST_PUSH(call->work, request->quantiles, level);
    }
    return given_mass(call, intervals.mass, &request->mass);
}

bool given_range(const Call *call, const char *name, const double *ends, BmodNumbers *range) {
    *range = (BmodNumbers){0};
    for (int i = 0; ends && i < 2; i++) LIST_PUSH(call->work, *range, ends[i]);
    return !ends || ends[0] <= ends[1] ||
           bmod_fail(call->error, "'%s' takes two numbers, the lower first", name);
}

/* A summary sorts and rounds its levels. */
static double quantile_near(const BmodSummary *summary, const BmodEstimate *estimate, double level) {
    const double *levels = summary->levels.items;
    int nearest = 0;
    for (int i = 1; i < summary->levels.count; i++)
        if (fabs(levels[i] - level) < fabs(levels[nearest] - level)) nearest = i;
    return estimate->quantiles[nearest];
}

const BmodEstimateRow *estimate_rows(const Call *call, const BmodSummary *summary, BmodIntervals intervals) {
    BmodEstimateRow *rows = ARENA_ARRAY(call->kept, BmodEstimateRow, summary->estimates.count);
    for (int e = 0; e < summary->estimates.count; e++) {
        const BmodEstimate *estimate = &summary->estimates.items[e];
        const double *of = estimate->of;
        double *quantiles = ARENA_ARRAY(call->kept, double, intervals.n_quantiles);
        for (int i = 0; i < intervals.n_quantiles; i++)
            quantiles[i] = quantile_near(summary, estimate, intervals.quantiles[i]);
        rows[e] = (BmodEstimateRow){.name = keep_text(call, estimate->column->shown),
                                    .mean = of[BMOD_MEAN],
                                    .sd = of[BMOD_SD],
                                    .median = of[BMOD_MEDIAN],
                                    .mode = of[BMOD_MODE],
                                    .lower = quantile_near(summary, estimate, (1 - summary->mass) / 2),
                                    .upper = quantile_near(summary, estimate, (1 + summary->mass) / 2),
                                    .hdi_lower = estimate->hdi[0],
                                    .hdi_upper = estimate->hdi[1],
                                    .rhat = of[BMOD_RHAT],
                                    .ess_bulk = of[BMOD_ESS_BULK],
                                    .ess_tail = of[BMOD_ESS_TAIL],
                                    .mcse_mean = of[BMOD_MCSE_MEAN],
                                    .mcse_sd = of[BMOD_MCSE_SD],
                                    .quantiles = quantiles};
    }
    return rows;
}
