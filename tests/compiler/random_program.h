/* tests/compiler/random_program.h: seeded programs that always run to the end, with their data. They mix
 * loops, branches, jumps, calls, overlapping assignments and repeated indices, on sizes from 0 to 17. */
#ifndef BMOD_TESTS_COMPILER_RANDOM_PROGRAM_H
#define BMOD_TESTS_COMPILER_RANDOM_PROGRAM_H

#include "support/arena.h"

const char *random_program(Arena *arena, unsigned seed);
/* Any program takes any of these. */
const char *random_data(Arena *arena, unsigned seed);

#endif
