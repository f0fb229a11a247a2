#include "cli/commands.h"

#include "runtime/commands/summary.h"

int command_summary(Arena *arena, int argc, char **argv) {
    BmodSummaryOptions options;
    const BmodOptionGroup groups[] = {bmod_summary_options(&options),
                                      bmod_interval_options(&options.intervals)};
    const BmodCommand command = {
        .name = "bmod summary",
        .operands = "FIT...",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Prints estimates, intervals and diagnostics. A FIT is a fit's directory, a Stan CSV file, or a\n"
            "CSV of draws with `chain` and `draw` columns; several are pooled.",
        .example = "first-fit --interval 0.89",
        .groups = groups,
        .n_groups = COUNT_OF(groups)};
    BmodWords fits = {0};
    int status = BMOD_EXIT_DONE;
    return bmod_parse_options(arena, &command, argc, argv, &fits, &status)
               ? bmod_command_summary(arena, &fits, &options)
               : status;
}
