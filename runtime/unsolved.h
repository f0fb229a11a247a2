/* runtime/unsolved.h: the points of a density that were rejected because an integral, a root or an ODE could
 * not be computed. Unlike the model's own rejections, these may cut away part of the posterior. */
#ifndef BMOD_RUNTIME_UNSOLVED_H
#define BMOD_RUNTIME_UNSOLVED_H

#include "support/arena.h"

#include <stdint.h>

typedef struct {
    int64_t count;
    const char *format; /* of the latest message, in which {} stands for `shown` */
    double shown;
} BmodUnsolved;

void bmod_unsolved_add(BmodUnsolved *total, BmodUnsolved more);
/* For a count above 0. */
const char *bmod_unsolved_warning(Arena *arena, BmodUnsolved unsolved);

#endif
