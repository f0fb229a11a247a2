#include "cli/commands.h"

#include "runtime/options.h"

int command_report(Arena *arena, int argc, char **argv) {
    (void)arena, (void)argc, (void)argv;
    return bmod_usage_error("bmod", "'report' is not a command yet");
}
