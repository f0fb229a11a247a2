#include "formula/scales.h"

#include "formula/overlaps.h"

/* Added to a count, so that none and all have a finite link. */
static const double half_event = 0.5;

/* The lognormal prior of a shape. It is in the hundreds or far more where a model fits closely, so the prior
 * spans several powers of ten. */
static const double least_log_shape = 2, log_shape_width = 4, least_count_shape_width = 2;

/* Below the first, an ordinal model's priors are wide enough as they are. Beyond the second the categories
 * are all but separated, and only the priors keep the coefficients finite. */
static const double least_stretch = 1.5, most_stretch = 5;

static const Value *linked(const Sample *sample, const Link *link, const Value *mean) {
    return link->apply ? value_mapped(sample, mean, link->opening, link->apply, link->closing) : mean;
}

static const Value *plus(const Sample *sample, const Value *value, double number) {
    return value_operation(sample, value, "+", value_constant(sample, number));
}

static const Value *less_offset(const Sample *sample, const Value *value, const Value *offset) {
    return offset ? value_operation(sample, value, "-", offset) : value;
}

static double summary(const Sample *sample, const char *function, const Value *value) {
    return value_call(sample, function, value)->numbers[0];
}

/* Each row's outcome on the scale of the linear predictor, or NULL where a row tells too little. */
static const Value *linked_outcome(const Sample *sample, const Response *response) {
    const Value *outcome = response->outcome;
    const Link *link = response->likelihood->link;
    if (response->family->is_of_logarithm) return linked(sample, &link_log, outcome);
    switch (response->family->outcome) {
    case OUTCOME_BINARY: return NULL;
    case OUTCOME_COUNT: return linked(sample, link, plus(sample, outcome, half_event));
    case OUTCOME_SUCCESSES:
        return linked(sample, link,
                      value_operation(sample, plus(sample, outcome, half_event), "/",
                                      plus(sample, response->trials, 2 * half_event)));
    default:
        return link == &link_log && summary(sample, "min", outcome) <= 0 ? NULL
                                                                         : linked(sample, link, outcome);
    }
}

/* The link of the outcome's mean, for each trial if it has them. */
static const Value *linked_mean(const Sample *sample, const Response *response) {
    const Link *link = response->likelihood->link;
    const Value *mean = value_call(sample, "mean", response->outcome);
    const Value *trials = response->trials ? value_call(sample, "mean", response->trials) : NULL;
    const Value *centre = linked(sample, link, trials ? value_operation(sample, mean, "/", trials) : mean);
    if (isfinite(centre->numbers[0]) || !family_is_discrete(response->family)) return centre;
    /* The event never happened, or always did. */
    const double n = (double)sample->rows.count, n_chances = n * (trials ? trials->numbers[0] : 1);
    const Value *events = value_constant(sample, round(n * mean->numbers[0]) + half_event);
    return linked(
        sample, link,
        value_operation(sample, events, "/", value_constant(sample, round(n_chances) + 2 * half_event)));
}

/* exp(offset), in its plainest form. */
static const Value *exposure_of(const Sample *sample, const Value *offset) {
    const Nodes offsets = sample->formula->offsets;
    return offsets.count == 1 && node_is_call(offsets.items[0], "log")
               ? value_of(sample, offsets.items[0]->args.items[0])
               : value_call(sample, "exp", offset);
}

/* The intercept that would give the outcome its mean, were there no predictors: exactly for counts, and
 * roughly for the rest if there is an offset. */
static const Value *centre_of(const Sample *sample, const Response *response, const Value *offset) {
    const Value *centre = linked_mean(sample, response);
    if (!offset) return centre;
    if (response->family->outcome != OUTCOME_COUNT)
        return less_offset(sample, centre, value_call(sample, "mean", offset));
    const Value *exposure = value_call(sample, "mean", exposure_of(sample, offset));
    return less_offset(sample, centre, value_call(sample, "log", exposure));
}

static bool identity_scales(const Sample *sample, const Value *outcome, bool has_constant, Scales *scales) {
    if (value_is_constant(sample, outcome))
        return bmod_fail(sample->error,
                         "the offset accounts for all of the outcome, so there is no spread to model");
    const char *spread = value_spread(sample, outcome, has_constant)->text;
    *scales = (Scales){value_call(sample, "mean", outcome), spread, spread};
    return true;
}

/* The link fixes the sd of a latent outcome's noise, so the whole spreads further the more that the
 * predictors explain of it. How much they explain of the categories' numbers is a guide. */
static Scales ordinal_scales(const Sample *sample, const Response *response, const Design *design) {
    const double stretch = fmin(1 / overlaps_unexplained(sample, design, response->outcome), most_stretch);
    return (Scales){.spread = stretch < least_stretch
                                  ? NULL
                                  : written_number(sample->arena, rounded_to_digits(stretch, 2))};
}

bool scales_of(const Sample *sample, const Response *response, const Value *offset, const Design *design,
               Scales *scales) {
    if (response->family->outcome == OUTCOME_CATEGORY) {
        *scales = ordinal_scales(sample, response, design);
        return true;
    }
    const bool has_constant = design->has_constant;
    const Value *rows = linked_outcome(sample, response);
    if (rows) rows = less_offset(sample, rows, offset);
    if (response->likelihood->link == &link_identity)
        return identity_scales(sample, rows, has_constant, scales);

    const Value *centre = centre_of(sample, response, offset);
    if (!isfinite(centre->numbers[0]))
        return bmod_fail(sample->error,
                         family_is_discrete(response->family)
                             ? "the offset is too far from 0 for a logarithm. Write offset(log(exposure))"
                             : "--link log needs an outcome whose mean is above 0");
    *scales = (Scales){centre, .noise = value_spread(sample, response->outcome, has_constant)->text};
    const Value *spreads[] = {rows ? value_spread(sample, rows, true) : NULL,
                              has_constant ? NULL : value_call(sample, "abs", centre)};
    double widest = 1;
    for (int i = 0; i < COUNT_OF(spreads); i++) {
        if (!spreads[i] || !(spreads[i]->numbers[0] > widest)) continue;
        widest = spreads[i]->numbers[0];
        scales->spread = spreads[i]->text;
    }
    return true;
}

const char *scales_noise_prior(const Sample *sample, const Response *response, const Scales *scales) {
    (void)response;
    return arena_printf(sample->arena, "exponential(1 / %s)", scales->noise);
}

/* About what the outcome alone suggests, which predictors only raise. */
static const char *prior_near(const Sample *sample, double shape) {
    return arena_printf(sample->arena, "lognormal(%g, %g)", fmax(least_log_shape, round(log(shape))),
                        log_shape_width);
}

/* A gamma's shape is mean^2 / variance. */
const char *scales_shape_prior(const Sample *sample, const Response *response, const Scales *scales) {
    (void)scales;
    const double mean = summary(sample, "mean", response->outcome),
                 sd = summary(sample, "sd", response->outcome);
    return prior_near(sample, mean / sd * mean / sd);
}

/* A beta's precision is about mean (1 - mean) / variance. */
const char *scales_precision_prior(const Sample *sample, const Response *response, const Scales *scales) {
    (void)scales;
    const double mean = summary(sample, "mean", response->outcome),
                 sd = summary(sample, "sd", response->outcome);
    return prior_near(sample, mean / sd * (1 - mean) / sd);
}

/* A negative binomial's shape matters up to the size of the counts, and no further. */
const char *scales_count_shape_prior(const Sample *sample, const Response *response, const Scales *scales) {
    (void)scales;
    const double width =
        fmax(least_count_shape_width, round(log(summary(sample, "mean", response->outcome)) / 2));
    return arena_printf(sample->arena, "lognormal(%g, %g)", least_log_shape, width);
}
