/* hosts/bridgestan/model.h: what the files of this folder share. */
#ifndef BMOD_HOSTS_BRIDGESTAN_MODEL_H
#define BMOD_HOSTS_BRIDGESTAN_MODEL_H

#include "hosts/bridgestan/bridgestan.h"
#include "runtime/fit/columns.h"

#include <pthread.h>

/* What one call works in. Callers' arrays have no padding, so they are copied to and from these. */
typedef struct BsWorkspace {
    struct BsWorkspace *next;
    BmodEvaluator *evaluator;
    double *point, *gradient, *log_density, *values;
} BsWorkspace;

/* The density with its Jacobian, or without; the latter is prepared when it is first wanted. */
typedef struct {
    pthread_mutex_t lock;
    BmodInstance *instance;
    BsWorkspace *idle;
} BsPool;

struct BsModel {
    Arena *arena;
    BmodData *data;
    const BmodInstance *instance;
    BsPool *pools; /* by `jacobian` */
    const char *name, *unconstrained_names;
    /* By `with_transformed` and `with_generated`. */
    BmodColumns columns[2][2];
    const char *names[2][2];
};

struct BsRng {
    BmodRandom random;
};

/* NULL on failure. */
BsWorkspace *bmod_bs_borrow(const BsModel *model, bool jacobian, BmodError *error);
/* Gives back the workspace, which may be NULL, and returns the status of a call. */
int bmod_bs_finish(const BsModel *model, BsWorkspace *workspace, bool ok, const BmodError *error,
                   char **message);

static inline BmodSource bmod_bs_json(const char *json) {
    return (BmodSource){.name = "the JSON text", .json = json};
}

#endif
