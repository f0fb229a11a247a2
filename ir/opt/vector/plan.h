/* ir/opt/vector/plan.h: how a loop would run with one iteration in each lane. Inner loops and branches stay
 * as they are, with the lanes in step; a branch on which the lanes may differ runs both ways, under a mask,
 * and a loop runs as often as any lane needs. */
#ifndef BMOD_IR_OPT_VECTOR_PLAN_H
#define BMOD_IR_OPT_VECTOR_PLAN_H

#include "ir/opt/passes.h"

typedef struct {
    IrModule *module;
    Ir *loop;
    IrAccesses accesses;
    IrMap varying; /* values, and the loop's own buffers, that differ between lanes */
    IrMap masked;  /* instructions under a branch that does */
} Plan;

/* How the lanes of an access lie in memory. */
typedef enum {
    LANES_UNIFORM,     /* all at one element */
    LANES_CONSECUTIVE, /* also each lane's copy of one of the loop's own buffers */
    LANES_TRANSPOSED,  /* consecutive in a copy of the data with another order of dimensions */
    LANES_SCATTERED,
} LaneLayout;

/* False if the loop cannot run in lanes. */
bool plan_loop(IrModule *module, Ir *loop, Plan *plan);

static inline bool plan_varies(const Plan *plan, const Ir *value) {
    return ir_set_has(&plan->varying, value);
}
/* An int that is one more in each lane than in the one before. */
bool plan_is_consecutive(const Plan *plan, const Ir *value);
/* `dimension` receives the last one whose index varies. */
LaneLayout plan_layout(const Plan *plan, const Ir *access, int *dimension);
/* For an addition to one element by all lanes: the inner loops that choose the element, outermost first, if
 * its indices follow from those alone. Returns their number, or -1. */
int plan_reduction_loops(const Plan *plan, const Ir *accum, Ir **loops);

static inline bool is_logarithm(const Ir *value) {
    return ir_is_primitive(value, "log") || ir_is_primitive(value, "log1p");
}

/* choices.c. The number of elements that the lanes of an access choose among, if they are few; or 0. */
int plan_choices(const Plan *plan, const Ir *access);
/* Returns whether there were any, in which case the plan is out of date. */
bool spell_out_choices(const Plan *plan);

/* log_product.c: appends to `chosen` the loops that it adds. */
void sum_logs_by_products(const Plan *plan, IrList *chosen);

/* widen.c: replaces the loop. `transposed` caches the copies of data. */
void widen_loop(const Plan *plan, IrMap *transposed);

#endif
