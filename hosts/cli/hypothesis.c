#include "hosts/cli/commands.h"
#include "present/hypothesis/findings.h"

#include "analysis/hypothesis/hypothesis.h"
#include "hosts/common/summary.h"
#include "runtime/fit/read.h"
#include "support/path.h"
#include "support/terminal.h"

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
    int status = bmod_finish_summary(inquiry->inputs, options->strict);
    if (inquiry->saved.study && inquiry->saved.study->is_prior)
        bmod_print_warning("This fit was run with --prior, so these figures ignore the data.");
    return status;
}

static int inquire(Inquiry *inquiry, BmodWords operands, const HypothesisOptions *options) {
    BmodError error;
    bool is_fit = is_directory(operands.items[0]);
    Study *study = inquiry->saved.study = is_fit ? study_open(operands.items[0], &error) : NULL;
    BmodDraws *bare = is_fit ? NULL : bmod_read_draws(&(BmodWords){operands.items, 1}, &error);
    inquiry->saved.draws = study ? study->draws : bare;
    if (!inquiry->saved.draws) return bmod_print_error(&error);
    int status = inquiry_answer(inquiry, (BmodWords){operands.items + 1, operands.count - 1})
                     ? report(inquiry, options)
                     : BMOD_EXIT_FAULT;
    diags_print(inquiry->diags, stderr);
    inquiry_release(inquiry);
    bmod_draws_free(bare);
    study_close(study);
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
    Inquiry inquiry = {.saved = {.arena = arena}, .diags = &(Diags){.arena = arena}};
    status = bmod_request_intervals(arena, name, &options.intervals, &inquiry.request);
    if (!status) status = bmod_parse_range(arena, name, "rope", options.rope, &inquiry.rope);
    return status ? status : inquire(&inquiry, operands, &options);
}
