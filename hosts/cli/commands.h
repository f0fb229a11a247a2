/* hosts/cli/commands.h: each command of `bmod` takes the words from its own name on, and returns the exit
 * status.
 */
#ifndef BMOD_HOSTS_CLI_COMMANDS_H
#define BMOD_HOSTS_CLI_COMMANDS_H

#include "support/arena.h"

typedef int Command(Arena *arena, int argc, char **argv);

Command command_run, command_build, command_check, command_logp, command_optimize, command_summary;
Command command_formula, command_hypothesis, command_predict, command_effects, command_compare,
    command_evidence;
Command command_sensitivity, command_calibrate, command_report, command_dist, command_home;

#endif
