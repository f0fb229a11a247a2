/* runtime/instance.h: a compiled model joined to its data, and the evaluators that run it.
 *
 * An instance is read-only once made. Each thread evaluates it through an evaluator of its own. Every array
 * passed here comes from runtime/memory.h, for the padding. */
#ifndef BMOD_RUNTIME_INSTANCE_H
#define BMOD_RUNTIME_INSTANCE_H

#include "abi/model.h"
#include "abi/prior.h"
#include "runtime/data/data.h"
#include "runtime/memory.h"
#include "runtime/random.h"
#include "runtime/unsolved.h"

#include <pthread.h>

typedef struct {
    const char *name;
    BmodRole role;
    bool is_int;
    bool is_discrete; /* a discrete parameter, though it is drawn among the generated quantities */
    int rank;
    const int64_t *sizes;
    int64_t offset, count;       /* its place in what `generate` writes */
    int64_t free_offset, n_free; /* its place in the unconstrained point */
    /* A tuple or a complex variable is one vector. These follow its name in those of its columns:
     * ".2:1.real". */
    LIST(const char *) element_endings;
} BmodVariable;

typedef struct BmodEvaluator BmodEvaluator;

/* Something that the first thread to need it works out for all. */
typedef struct {
    pthread_mutex_t lock;
    Arena *arena; /* that holds the value; NULL until it has been worked out */
    const void *value;
} BmodLazy;

typedef struct {
    const BmodModel *model;
    const BmodData *data;
    uint64_t seed;
    LIST(BmodVariable) variables;
    LIST(BmodPrior) priors;
    int64_t dimension;      /* of the unconstrained point */
    int64_t n_values;       /* that `generate` writes */
    double gradient_cycles; /* the compiler's estimate, or 0 */
    bool skips_unsaved;     /* set before any evaluator is made: `generate` may leave those variables out */
    bool omits_jacobian;
    Arena *arena;
    BmodSlot *state;
    BmodEvaluator *preparer; /* owns the buffers that `prepare` filled */
    BmodLazy *whitenings;    /* see runtime/sampler/whitening/plan.h */
} BmodInstance;

/* The recursive calls that an adjoint will repeat: see kernels/recursion.c. */
typedef struct {
    BmodBuffer reals;
    int64_t length;
    int64_t expected, expected_end; /* the records of the calls that the running adjoint has still to make */
    int n_open_adjoints;
} BmodCallLog;

enum { BMOD_SCRATCH_BUFFERS = 8 };

struct BmodEvaluator {
    BmodContext context; /* first, for bmod_evaluator_of */
    BmodEntry *log_density;
    const BmodInstance *instance;
    BmodInstance *preparing; /* the instance, while `prepare` runs */
    BmodRandom random;
    char *message; /* not terminated */
    size_t message_length, message_capacity;
    size_t cause_length; /* of the message's end, which the innermost auxiliary function wrote */
    BmodBuffer **frames; /* the buffers of auxiliary functions, by depth of call */
    int n_frames, depth;
    BmodCallLog calls;
    BmodBuffer scratch[BMOD_SCRATCH_BUFFERS]; /* for the kernel that is running */
    struct BmodRowTable *row_tables;          /* while `prepare` runs */
    int64_t n_row_tables;
    struct BmodTape *tape; /* while `trace` runs */
    BmodUnsolved unsolved;
    bool has_run_solver; /* whose time, unlike the rest of a density's, depends on the point */
    bool muted;          /* drops what the model prints */
};

static inline BmodEvaluator *bmod_evaluator_of(BmodContext *context) { return (BmodEvaluator *)context; }

/* For a bmod_rt_* function: appends the error to the context's message, and returns BMOD_FAULT. */
int64_t bmod_fault(BmodContext *context, const BmodError *error);

/* Runs `prepare`, whose random numbers depend on the seed alone. `data` must outlive the instance, and may
 * be NULL if the model reads none. NULL on failure. */
BmodInstance *bmod_instance_new(const BmodModel *model, const BmodData *data, uint64_t seed,
                                BmodError *error);
/* The same, but the density leaves out the Jacobian. For a model that was compiled for no particular data. */
BmodInstance *bmod_instance_without_jacobian(const BmodModel *model, const BmodData *data, uint64_t seed,
                                             BmodError *error);
void bmod_instance_free(BmodInstance *instance);

const char *bmod_role_name(BmodRole role);

/* How many of the values that `generate` writes are the parameters', which come first. */
int64_t bmod_count_parameter_values(const BmodInstance *instance);
/* NULL if the model declares no such variable. */
const BmodVariable *bmod_instance_find(const BmodInstance *instance, const char *name);
/* What to call an element of the unconstrained point: `sigma`, `a[3]`, `L (unconstrained value 2)`. */
const char *bmod_coordinate_name(Arena *arena, const BmodInstance *instance, int64_t coordinate);

/* The model's random numbers depend on the instance's seed and `chain`. */
BmodEvaluator *bmod_evaluator_new(const BmodInstance *instance, int64_t chain);
void bmod_evaluator_free(BmodEvaluator *evaluator);

/* The sampler's path: no message, and no check that the results are finite. */
static inline BmodStatus bmod_log_density(BmodEvaluator *evaluator, const double *point, double *gradient,
                                          double *log_density) {
    evaluator->message_length = 0;
    return (BmodStatus)evaluator->log_density(&evaluator->context, point, gradient, log_density);
}

/* The same, but a density or gradient that is not finite is BMOD_REJECT. */
BmodStatus bmod_log_density_checked(BmodEvaluator *evaluator, const double *point, double *gradient,
                                    double *log_density);

/* That check, of what an evaluation gave. */
BmodStatus bmod_unless_not_finite(const BmodEvaluator *evaluator, BmodStatus status, const double *gradient,
                                  double log_density);

/* Says why bmod_log_density_checked fails at this point. Slow. Always returns false, as bmod_fail does. */
bool bmod_explain(BmodEvaluator *evaluator, const double *point, BmodError *error);

/* Writes the instance's n_values. After a failure, those that the model did not reach are NaN. */
BmodStatus bmod_generate(BmodEvaluator *evaluator, const double *point, double *values, BmodError *error);

bool bmod_unconstrain(BmodEvaluator *evaluator, const double *values, double *point, BmodError *error);

/* Takes the message so far as the next of the `element_endings` of the variable last declared. */
void bmod_rt_name_element(BmodContext *context);

/* Frees the tables of abi/rows.h, once `prepare` has returned. */
void bmod_rows_release(BmodContext *context);

#endif
