/* hosts/home/home.h: the programs of the folder that stands in for CmdStan. Its own files are in
 * packaging/cmdstan, and each calls `bmod home PROGRAM`. These take the words from that name on, and return
 * the exit status. */
#ifndef BMOD_HOSTS_HOME_HOME_H
#define BMOD_HOSTS_HOME_HOME_H

#include "hosts/cli/commands.h"
#include "support/diag.h"

Command home_stanc, home_stansummary, home_diagnose;

/* launcher.c. In place of a compiled model there is a script that holds the model's text, and runs this. */
Command home_launch;
bool save_launcher(Arena *arena, const Source *model, bool has_threads, const char *path, BmodError *error);

/* With every link followed. NULL on failure. */
const char *own_path(Arena *arena, BmodError *error);

#endif
