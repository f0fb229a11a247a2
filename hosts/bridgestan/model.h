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

/* The readers of data take paths, so JSON text is given one. It lasts until `descriptor` is closed. */
typedef struct {
    int descriptor;
    char path[32];
} BsTextFile;
bool bmod_bs_text_file(const char *text, BsTextFile *file, BmodError *error);
/* Closes it, and returns `ok`. After a failure, it takes the path out of the message. */
bool bmod_bs_close_text(const BsTextFile *file, bool ok, BmodError *error);

#endif
