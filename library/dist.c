#include "analysis/dist/law.h"
#include "library/call.h"

#include <math.h>

static void release_family(void *family) { family_close(family); }

static bool solve(Call *call, DistFamily *family, const BmodDistOptions *options, BmodDistAnswer *answer) {
    const int count = family->unknowns.count;
    if (options->n_matches != count)
        return bmod_fail(call->error, "each unknown needs a quantile to match, but there are %d and %d",
                         count, options->n_matches);
    BmodWords names = {0};
    for (int i = 0; i < count; i++) {
        if (!(options->match_levels[i] > 0 && options->match_levels[i] < 1 &&
              isfinite(options->match_values[i])))
            return bmod_fail(call->error, "a match is a probability between 0 and 1, and a finite quantile");
        add_word(call, &names, family->unknowns.items[i].name);
    }
    const char *warning = NULL;
    if (count &&
        !match_quantiles(family, options->match_levels, options->match_values, &warning, call->error))
        return false;
    add_word(call, &call->warnings, warning);
    answer->unknowns = keep_texts(call, names);
    answer->solved = keep_numbers(call, family->unknown_values, count);
    answer->warnings = keep_texts(call, call->warnings);
    return true;
}

static void describe(const Call *call, const Law *law, const BmodSummaryRequest *request,
                     BmodDistAnswer *answer) {
    const Description of = law_describe(law, request->mass);
    double moments[N_MOMENTS], *quantiles = ARENA_ARRAY(call->kept, double, request->quantiles.count);
    for (Moment m = 0; m < N_MOMENTS; m++) moments[m] = of.is_undefined[m] ? NAN : of.moments[m];
    for (int i = 0; i < request->quantiles.count; i++)
        quantiles[i] = law_quantile(law, request->quantiles.items[i]);
    const BmodNumbers central =
        bmod_requested_levels(call->work, &(BmodSummaryRequest){.mass = request->mass});
    answer->estimate = (BmodEstimateRow){.name = keep_text(call, law->family->distribution->name),
                                         .mean = moments[MOMENT_MEAN],
                                         .sd = sqrt(moments[MOMENT_VARIANCE]),
                                         .median = law_quantile(law, 0.5),
                                         .mode = of.is_flat ? NAN : of.modes[0],
                                         .lower = law_quantile(law, central.items[0]),
                                         .upper = law_quantile(law, central.items[central.count - 1]),
                                         .hdi_lower = of.hdi[0],
                                         .hdi_upper = of.hdi[1],
                                         .rhat = NAN,
                                         .ess_bulk = NAN,
                                         .ess_tail = NAN,
                                         .mcse_mean = NAN,
                                         .mcse_sd = NAN,
                                         .quantiles = quantiles};
    answer->skewness = moments[MOMENT_SKEWNESS];
    answer->excess_kurtosis = moments[MOMENT_EXCESS_KURTOSIS];
}

static void evaluate_at(const Call *call, const Law *law, const double *at, int count,
                        BmodDistAnswer *answer) {
    double *density = ARENA_ARRAY(call->kept, double, 3 * count), *below = density + count,
           *above = below + count;
    for (int i = 0; i < count; i++) {
        density[i] = law_log_density(law, at[i]);
        below[i] = law_log_tail(law, at[i], false);
        above[i] = law_log_tail(law, at[i], true);
    }
    answer->log_density = density;
    answer->log_below = below;
    answer->log_above = above;
}

static bool dist(Call *call, const char *text, BmodDistOptions options, BmodDistAnswer *answer) {
    BmodSummaryRequest request;
    BmodNumbers between;
    if (options.n_at < 0 || options.draws < 0 || options.draws > BMOD_LARGEST_COUNT)
        return bmod_fail(call->error, "a count is out of range");
    if (!given_request(call, options.intervals, &request) ||
        !given_range(call, "between", options.between, &between))
        return false;
    Diags diags = {.arena = call->work};
    const uint64_t seed = bmod_choose_seed(options.seed ? (int64_t)*options.seed : -1);
    DistFamily *family = arena_defer(call->work, release_family, family_open(&diags, text, seed));
    if (!family) return diags_fail(&diags, call->error);
    if (!solve(call, family, &options, answer)) return false;
    Law law;
    if (!law_open(&law, family, &diags)) return diags_fail(&diags, call->error);
    describe(call, &law, &request, answer);
    evaluate_at(call, &law, options.at, options.n_at, answer);
    answer->log_between = between.count ? law_log_between(&law, between.items[0], between.items[1]) : NAN;
    double *draws = ARENA_ARRAY(call->kept, double, options.draws);
    for (int64_t i = 0; i < options.draws; i++) draws[i] = law_draw(&law);
    answer->draws = draws;
    return true;
}

const BmodDistAnswer *bmod_dist(const char *distribution, const BmodDistOptions *options, BmodError *error) {
    Call call = call_begin(sizeof(BmodDistAnswer), error);
    return call_end(&call, dist(&call, distribution, options ? *options : (BmodDistOptions){0}, call.result));
}
