/* ir/pipeline.h: a typed model to the IR that the back ends take. */
#ifndef BMOD_IR_PIPELINE_H
#define BMOD_IR_PIPELINE_H

#include "ir/ir.h"
#include "runtime/data/data.h"
#include "sema/sema.h"
#include "support/error.h"

typedef struct {
    int lanes;
    const BmodData *data;    /* if not NULL, the code is for these sizes only */
    const char *assumptions; /* likewise, for a version of a built model: see abi/model.h */
    /* Optimisations to leave out, by name and separated by commas, or "all"; NULL for none. */
    const char *disabled;
    /* Stop after the last pass of this name, or "lower"; NULL to finish. */
    const char *stop_after;
    bool omits_jacobian;     /* `jacobian +=` adds nothing, in the library's transforms too */
    bool wants_hessian;      /* see abi/model.h */
    bool is_fine_grained;    /* for tests: even short functions and loops are cut, split and run in blocks */
    bool verifies_each_pass; /* otherwise only the result */
} PipelineOptions;

/* Each pass once, in the order in which they first run: those that can be left out, or the others. */
typedef LIST(const char *) PassNames;
PassNames pipeline_pass_names(Arena *arena, bool are_required);

/* Whether each name in the list is that of an optimisation. */
bool pipeline_knows(Arena *arena, const char *list, BmodError *error);

bool pipeline_disables(const char *list, const char *name);

/* NULL on failure: an unknown pass to stop after, or a fault of the compiler's own. */
IrModule *pipeline_run(Arena *arena, TypedModel *model, const PipelineOptions *options, BmodError *error);

#endif
