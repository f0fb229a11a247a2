#include "cli/commands.h"

#include "runtime/options.h"

int command_dist(Arena *arena, int argc, char **argv) {
    (void)arena, (void)argc, (void)argv;
    return bmod_usage_error("bmod", "'dist' is not a command yet");
}
