/* ir/opt/rows/nest.h: a nest of loops and branches on data that leads to one block of terms. Each run of that
 * block is a row, and the rows may be taken in any order. */
#ifndef BMOD_IR_OPT_ROWS_NEST_H
#define BMOD_IR_OPT_ROWS_NEST_H

#include "ir/opt/passes.h"

enum { MAX_NEST_DEPTH = 6, MAX_FACTORS = 6 };

/* A product in a linear form; with a loop, the sum of such products over its iterations. */
typedef struct {
    bool is_negative;
    Ir *columns[MAX_FACTORS]; /* the factors that are data of the row */
    Ir *others[MAX_FACTORS];
    int n_columns, n_others;
    Ir *loop;
} Product;

typedef LIST(Product) LinearForm;

/* A TARGET of factor * (scale * form)^2, where the scale is the product of `scale.others`. */
typedef struct {
    Ir *target;
    double factor;
    Product scale;
    LinearForm form;
} Square;

typedef struct {
    IrModule *module;
    IrBlock *path[MAX_NEST_DEPTH]; /* from the outermost loop's body to the block of terms */
    int depth;
    const IrMap *data; /* values that do not depend on parameters */
    IrMap of_row;      /* values and buffers that depend on the path's loops */
    IrMap of_column;   /* those that depend on a real that is data of the row */
    IrMap uses;
    LIST(Square) squares; /* empty unless the row's reals occur only in these */
    Ir *group;            /* otherwise: the index that most loads of parameters share, or NULL */
    bool is_grouped;      /* rows have a group, so a chunk may hold several */
} Nest;

/* nest.c */
/* Adds to `data` the statement's values that do not depend on parameters. */
void find_data(IrModule *module, IrMap *data, Ir *statement);
/* Whether a region can be a step of a path. */
bool can_lead_to_rows(IrModule *module, const IrMap *data, Ir *region);
/* For a nest that has no effect outside `leaf`. False if its rows cannot be described. */
bool nest_analyse(IrModule *module, const IrMap *data, Ir *loop, IrBlock *leaf, Nest *nest);
static inline Ir *nest_loop(const Nest *nest) { return nest->path[0]->owner; }
static inline IrBlock *nest_leaf(const Nest *nest) { return nest->path[nest->depth - 1]; }
bool nest_is_on_path(const Nest *nest, const Ir *region);
/* Whether `user` takes a value of the row's data into the part that depends on parameters. */
bool nest_consumes(const Nest *nest, const Ir *user, const Ir *value);

/* arms.c */
/* How many of a block's statements are or hold effects. */
int count_acting(const IrBlock *block);
/* Returns a copy of the loop, put before it. */
Ir *gather_into_arms(IrModule *module, IrMap *data, Ir *loop);

/* counts.c: returns the new loop, or NULL. */
Ir *separate_counts(IrModule *module, Ir *loop);

/* squares.c: fills in `squares`. */
void nest_find_squares(Nest *nest);

/* rebuild.c. The first makes the nest describe its rows to `table` instead; it comes after the second, which
 * emits the loop over `n_chunks` chunks. */
void nest_describe_rows(const Nest *nest, Ir *table);
void nest_emit_chunks(const Nest *nest, IrBuilder b, Ir *table, Ir *n_chunks);
/* The chunks' calls for their data, which are not yet marked as belonging in `prepare`. */
bool is_row_field(const Ir *instruction);
/* A call to abi/rows.h, which `prepare` will make. */
Ir *call_rows(IrBuilder *b, const char *name, IrType type, Ir *const *args, int n_args);

#endif
