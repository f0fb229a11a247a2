/* support/colour.h: whether messages are coloured. */
#ifndef BMOD_SUPPORT_COLOUR_H
#define BMOD_SUPPORT_COLOUR_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static inline bool shows_colour(FILE *out) {
    const char *no_colour = getenv("NO_COLOR");
    return !(no_colour && *no_colour) && isatty(fileno(out));
}

#endif
