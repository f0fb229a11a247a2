/* abi/processor.h: the instructions that a compiled model may need, beyond those of every processor. */
#ifndef BMOD_ABI_PROCESSOR_H
#define BMOD_ABI_PROCESSOR_H

#include "support/error.h"

#include <stdint.h>

/* A bit for each extension that a compiler might use unasked. */
typedef uint64_t BmodExtensions;

BmodExtensions bmod_extensions_here(void);
/* Those of x86-64-vN; none for level 1 or for another architecture. */
BmodExtensions bmod_extensions_of_level(int level);

/* Fails, naming what this processor lacks. */
bool bmod_check_extensions(BmodExtensions needed, BmodError *error);

#endif
