/* hosts/cli/vary.h: `sensitivity --vary`. */
#ifndef BMOD_HOSTS_CLI_VARY_H
#define BMOD_HOSTS_CLI_VARY_H

#include "analysis/study/study.h"
#include "hosts/common/commands.h"

typedef struct {
    BmodWords variables, vary;
    const char *plot;
    bool all, json, strict;
} SensitivityOptions;

typedef struct {
    const char *name;
    BmodWords values; /* numbers, as they were written */
} Varied;

/* From the words of NAME=A,B,... */
bool parse_varied(Arena *arena, BmodWords words, Varied *varied);

/* Returns the exit status. */
int vary_and_report(Arena *arena, const Study *fit, const Varied *varied, const SensitivityOptions *options);

#endif
