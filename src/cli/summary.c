#include "cli/commands.h"

#include "runtime/commands.h"

int command_summary(Arena *arena, int argc, char **argv) {
    BmodSummaryOptions options;
    const BmodOptionGroup group = bmod_summary_options(&options);
    const BmodCommand command = {
        .name = "bmod summary",
        .operands = "FIT...",
        .min_operands = 1,
        .max_operands = -1,
        .description =
            "Prints estimates, intervals and diagnostics. A FIT is a fit's directory, a Stan CSV file, or a\n"
            "CSV of draws with `chain` and `draw` columns; several are pooled.",
        .example = "first-fit --csv",
        .groups = &group,
        .n_groups = 1};
    BmodWords fits = {0};
    int status = BMOD_EXIT_DONE;
    return bmod_parse_options(arena, &command, argc, argv, &fits, &status)
               ? bmod_command_summary(&fits, &options)
               : status;
}
