/* runtime/data/timeline.h: the row that a lag finds for each of a frame's. A prediction's rows go on from the
 * fitted ones. */
#ifndef BMOD_RUNTIME_DATA_TIMELINE_H
#define BMOD_RUNTIME_DATA_TIMELINE_H

#include "runtime/data/frames.h"

enum { NO_ROW = -1 };

/* Where a row's earlier row is. */
typedef struct {
    int64_t row;    /* an index in a table, or NO_ROW */
    bool is_fitted; /* that of the fit, where other rows are predicted */
    bool is_lost;   /* there was one, but it was dropped */
} Earlier;

struct Lagging {
    SchemaLag lag;
    const BmodData *source;
    const Table *table;
    bool is_cut;      /* the rows are an effect's, and have no earlier ones */
    Earlier *earlier; /* by index in the table */
    double *times;    /* likewise */
};

static inline int64_t count_indices(const Table *table) { return table ? table->n_rows : 1; }

/* NULL on failure, which a gap or a tie in time is. */
const Lagging *lagging_of(Frames *f, const FrameRows *frame, const SchemaLag *lag);
/* The fitted table, unless it is the frame's own; else NULL. */
const Table *table_before(const FrameRows *frame, const SchemaLag *lag);

#endif
