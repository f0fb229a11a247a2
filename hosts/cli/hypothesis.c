#include "hosts/cli/commands.h"
#include "present/hypothesis/findings.h"

#include "analysis/hypothesis/hypothesis.h"
#include "hosts/cli/numbers.h"
#include "runtime/owned.h"

static const char name[] = "bmod hypothesis";

typedef struct {
    BmodWords rope;
    BmodIntervalOptions intervals;
    const char *plot;
    bool json, strict;
} HypothesisOptions;

#define FIELD(name) offsetof(HypothesisOptions, name)

static const BmodOption hypothesis_options[] = {
    {"rope", BMOD_OPTION_NAMES, FIELD(rope), "LO,HI",
     .help = "how likely each quantity is below, inside and above this"},
    {"plot", BMOD_OPTION_TEXT, FIELD(plot), "FILE.svg", .help = "draw each answer"},
    {"json", BMOD_OPTION_FLAG, FIELD(json), .help = "print an object for each expression, at full precision"},
    {"strict", BMOD_OPTION_FLAG, FIELD(strict), .help = "exit with status 1 if there is a warning"},
};

static int report(const Inquiry *inquiry, const HypothesisOptions *options) {
    bool has_quantity = false;
    for (int f = 0; f < inquiry->findings.count; f++)
        has_quantity |= inquiry->findings.items[f].kind == FINDING_QUANTITY;
    if (inquiry->rope.count && !has_quantity)
        return bmod_usage_error(name, "--rope applies to a quantity such as 'delta', not to a comparison");
    if (options->plot) {
        BmodError error;
        const Figure *figure = inquiry_figure(inquiry);
        if (!figure) return BMOD_EXIT_FAULT;
        if (!figure_save(figure, options->plot, &error)) return bmod_print_error(&error);
    }
    if (options->json)
        bmod_print_json(inquiry_json(inquiry));
    else
        inquiry_print(inquiry, stdout);
    const int status = bmod_finish_with_warnings(&inquiry->inputs->warnings, options->strict);
    if (inquiry_caveat(inquiry)) bmod_print_warning(inquiry_caveat(inquiry));
    return status;
}

static int inquire(Arena *arena, Inquiry *inquiry, BmodWords operands, const HypothesisOptions *options) {
    BmodError error;
    const BmodFit *fit = bmod_own_fit(arena, bmod_fit_read(&(BmodWords){operands.items, 1}, &error));
    if (!fit || !inquiry_open(inquiry, arena, fit, &error)) return bmod_print_error(&error);
    const int status = inquiry_answer(inquiry, (BmodWords){operands.items + 1, operands.count - 1})
                           ? report(inquiry, options)
                           : BMOD_EXIT_FAULT;
    diags_print(inquiry->diags, stderr);
    return status;
}

int command_hypothesis(Arena *arena, int argc, char **argv) {
    HypothesisOptions options = {0};
    const BmodOptionGroup groups[] = {
        {"Hypotheses", hypothesis_options, COUNT_OF(hypothesis_options), &options},
        bmod_interval_options(&options.intervals)};
    const BmodCommand command = {
        .name = name,
        .operands = "FIT 'EXPRESSION'...",
        .min_operands = 2,
        .max_operands = -1,
        .description =
            "Evaluates expressions of the saved variables in every draw. A condition such as 'delta > 0' "
            "gets\n"
            "its probability, a quantity such as 'exp(b)' its estimates, and 'delta == 0' a Bayes factor.\n"
            "FIT is a fit's directory or a CSV file of draws. Put -- before an expression that starts with "
            "-.",
        .example = "groups-fit 'mu[positive] - mu[negative] > 1'",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords operands = {0};
    int status = BMOD_EXIT_DONE;
    if (!bmod_parse_options(arena, &command, argc, argv, &operands, &status)) return status;
    Inquiry inquiry = {0};
    status = bmod_request_intervals(arena, name, &options.intervals, &inquiry.request);
    if (!status) status = bmod_parse_range(arena, name, "rope", options.rope, &inquiry.rope);
    return status ? status : inquire(arena, &inquiry, operands, &options);
}
