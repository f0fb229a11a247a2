/* codegen/toolchain.h: running the C compiler ($CC, or cc), with no shell in between. */
#ifndef BMOD_CODEGEN_TOOLCHAIN_H
#define BMOD_CODEGEN_TOOLCHAIN_H

#include "support/arena.h"
#include "support/error.h"

#include <stdio.h>

typedef LIST(const char *) Words;

void add_words(Arena *arena, Words *words, const char *const *added, int count);

/* A private temporary folder, or NULL; and its removal with the files in it. */
const char *scratch_new(Arena *arena, BmodError *error);
void scratch_remove(const char *folder);
/* For the handler of a signal that ends the process: stops the C compiler, and removes its folder. */
void toolchain_clear_away(void);

/* Closes a file that was opened for writing (or that could not be: NULL), and reports any failure. */
bool finish_file(FILE *file, const char *path, BmodError *error);

bool run_c_compiler(Arena *arena, const Words *arguments, BmodError *error);

#endif
