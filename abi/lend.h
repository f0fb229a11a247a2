/* abi/lend.h: a model reads its containers of data where they are. One that needs another layout is
 * copied, once for all the variables that are the same rows of the same column. */
#ifndef BMOD_ABI_LEND_H
#define BMOD_ABI_LEND_H

#include "abi/model.h"

typedef enum { BMOD_LEND_INTS, BMOD_LEND_REALS, BMOD_LEND_MATRICES } BmodLayout;

/* A model that borrows keeps this slot of its state for the list of its loans. */
enum { BMOD_LOANS_SLOT = 0 };

/* Called by `prepare`. If the variable `name` has these sizes, points that slot of the state at its elements,
 * laid out as bmod_rt_read_* would. They are read-only, and live as long as the instance. Returns a
 * BmodStatus, with a message. */
int64_t bmod_rt_lend(BmodContext *context, const char *name, int64_t rank, const int64_t *sizes,
                     int64_t layout, int64_t slot);

#endif
