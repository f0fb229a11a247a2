/* support/error_record.h: a fault, in words and by its place. It is part of bmod.h. */
#ifndef BMOD_SUPPORT_ERROR_RECORD_H
#define BMOD_SUPPORT_ERROR_RECORD_H

#include <stdint.h>

typedef struct {
    char text[2048];  /* the whole message, which names the place too */
    char file[256];   /* the model or the data at fault; empty if the fault has no place */
    int line, column; /* in a model, from 1; or 0 */
    int64_t row;      /* of a table, from 1; or 0 */
} BmodError;

#endif
