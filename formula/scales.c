#include "formula/scales.h"

#include "formula/overlaps.h"

/* Added to a count, so that none and all have a finite link. */
static const double half_event = 0.5;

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
        return link == &link_log && value_summary(sample, "min", outcome) <= 0
                   ? NULL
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
    return offset->function == log ? offset->operands[0] : value_call(sample, "exp", offset);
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
    scales->centre = value_call(sample, "mean", outcome);
    scales->noise = value_spread(sample, outcome, has_constant);
    scales->spread = scales->noise->text;
    return true;
}

/* The link fixes the sd of a latent outcome's noise, so the whole spreads further the more that the
 * predictors explain of it. How much they explain of the categories' numbers is a guide. */
static const char *ordinal_spread(const Sample *sample, const Response *response, const Design *design) {
    const double stretch = fmin(1 / overlaps_unexplained(sample, design, response->outcome), most_stretch);
    return stretch < least_stretch ? NULL : written_number(sample->arena, rounded_to_digits(stretch, 2));
}

static bool scales_of_mean(const Sample *sample, const Response *response, const Value *offset,
                           const Design *design, Scales *scales) {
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
    scales->centre = centre;
    scales->noise = value_spread(sample, response->outcome, has_constant);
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

static bool is_apart(const Family *family, double number) {
    return (number == 0 && family->has_zeros) || (number == 1 && family->has_ones);
}

/* The value in the rows whose outcome is not treated apart. Its reductions are written as numbers. */
static const Value *interior_of(const Sample *sample, const Response *response, const Value *value,
                                int64_t *count) {
    double *numbers = NULL;
    const Value *interior =
        value_new(sample, (Value){value->text, value->binds, .is_latent = true}, &numbers);
    *count = 0;
    for (int64_t i = 0; i < sample->rows.count; i++)
        if (!is_apart(response->family, response->outcome->numbers[i]))
            numbers[(*count)++] = value->numbers[i];
    return interior;
}

bool scales_of(const Sample *whole, const Response *response, const Value *offset, const Design *design,
               Scales *scales) {
    const Family *family = response->family;
    Sample sample = *whole;
    Response inner = *response;
    if (family->has_zeros) {
        inner.outcome = interior_of(whole, response, response->outcome, &sample.rows.count);
        if (offset) offset = interior_of(whole, response, offset, &sample.rows.count);
        if (value_is_constant(&sample, inner.outcome))
            return bmod_fail(whole->error, "the family %s needs an outcome with two values or more beside %s",
                             family->name, family->has_ones ? "0 and 1" : "0");
    }
    *scales = (Scales){.mean = value_summary(&sample, "mean", inner.outcome),
                       .sd = value_summary(&sample, "sd", inner.outcome),
                       .least = value_call(&sample, "min", inner.outcome)};
    if (family->outcome == OUTCOME_CATEGORY) {
        scales->spread = ordinal_spread(&sample, response, design);
    } else if (family->set_scales) {
        family->set_scales(&sample, inner.outcome, scales);
        if (offset)
            scales->centre = less_offset(&sample, scales->centre, value_call(&sample, "mean", offset));
    } else {
        return scales_of_mean(&sample, &inner, offset, design, scales);
    }
    return true;
}

void scales_about_zero(const Sample *sample, const Value *outcome, Scales *scales) {
    (void)outcome;
    scales->centre = value_constant(sample, 0);
}

/* The baseline adds up to 1 over the times, so this is the log of a constant hazard's total. */
void scales_of_hazard(const Sample *sample, const Value *outcome, Scales *scales) {
    scales->centre = value_call(sample, "log",
                                value_operation(sample, value_call(sample, "max", outcome), "/",
                                                value_call(sample, "mean", outcome)));
}

/* The shift is unknown, and so is the spread of the logarithm of what is left. One unit allows for any. */
void scales_of_shifted_log(const Sample *sample, const Value *outcome, Scales *scales) {
    scales->centre = value_call(
        sample, "log", value_operation(sample, value_call(sample, "mean", outcome), "-", scales->least));
    scales->noise = value_constant(sample, 1);
}

/* A diffusion with unit noise moves about sqrt(t) in the time t, and so does a drift of 1 / sqrt(t). */
void scales_of_drift(const Sample *sample, const Value *outcome, Scales *scales) {
    scales_about_zero(sample, outcome, scales);
    scales->spread = written_roughly(sample->arena, 1 / sqrt(scales->mean - scales->least->numbers[0]));
}
