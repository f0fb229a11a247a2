/* runtime/commands/summary.h: the ending that `run` shares with `summary`. */
#ifndef BMOD_RUNTIME_COMMANDS_SUMMARY_H
#define BMOD_RUNTIME_COMMANDS_SUMMARY_H

#include "runtime/commands.h"
#include "runtime/summary/summary.h"

/* Prints the warnings after the results, and returns the exit status. */
int bmod_finish_summary(const BmodSummary *summary, bool strict);

#endif
