/* abi/model.h: all that passes between compiled models and the runtime. Both back ends emit a BmodModel
 * named `bmod_model`, and call nothing but libm and functions named bmod_rt_*. */
#ifndef BMOD_ABI_MODEL_H
#define BMOD_ABI_MODEL_H

#include <stdint.h>

/* Vector code reads up to this many elements past the end of any array, and may write back what it read.
 * Every array given to a model has that much spare room, and is best aligned to 64 bytes. */
enum { BMOD_PADDING = 16 };

typedef enum {
    BMOD_OK,
    BMOD_REJECT, /* this point is outside the model's domain: routine for a sampler */
    BMOD_FAULT,  /* the model is wrong (an index out of range, say): the run ends */
} BmodStatus;

typedef union {
    int64_t integer;
    double real;
    void *pointer;
} BmodSlot;

/* Storage for one array. Its elements are 8 bytes each. All zeros is the empty buffer. */
typedef struct {
    void *elements;
    int64_t capacity; /* less the padding */
} BmodBuffer;

/* The head of the runtime's evaluation context; one serves one thread. */
typedef struct {
    BmodSlot *state;     /* n_slots values: written by `prepare`, then shared and read-only */
    BmodBuffer *buffers; /* n_buffers of this context's own. Those that `prepare` fills must outlive all */
    const struct BmodModel *model; /* which its own code never reads */
} BmodContext;

/* Returns a BmodStatus. Arguments that an entry does not use may be NULL. */
typedef int64_t BmodEntry(BmodContext *context, const double *in, double *out, double *out2);

typedef struct BmodModel {
    const char *source_name;
    const char *source; /* the text of the model */
    const char *schema; /* see abi/schema.h */
    int64_t n_slots;
    int64_t n_buffers;
    /* Reads and checks the data, does all that depends on them alone, and declares the variables. */
    BmodEntry *prepare;
    /* in: unconstrained point; out: gradient; out2[0]: log density. It may fail with no message, and a
     * value that is not finite also means rejection: `explain` gives the reason. */
    BmodEntry *log_density;
    /* in: unconstrained point; out2[0]: log density. Slow, but fails with a message that names the
     * statement and element, also where a term is not finite. */
    BmodEntry *explain;
    /* in: unconstrained point; out: every declared variable, in order, the first index fastest. */
    BmodEntry *generate;
    /* in: the parameters, laid out as `generate` writes them; out: the unconstrained point. */
    BmodEntry *unconstrain;
    /* in: a handle for each value of an unconstrained point. See abi/trace.h. */
    BmodEntry *trace;
    /* in: an unconstrained point; out2: a vector, which it only reads; out: the Hessian times that. It
     * rejects, with no message, wherever it cannot be exact, and always unless the compiler was asked for it.
     */
    BmodEntry *hessian_times;
    BmodEntry *const *auxiliaries; /* see abi/kernel.h */
    uint64_t extensions;           /* that the processor must have: see abi/processor.h */
    /* A built model may have further versions, each right only for data whose single ints have certain
     * values. Those are its assumptions, a line of "VALUE NAME" for each. The first version has none. */
    const char *assumptions;
    const struct BmodModel *next_version;
} BmodModel;

typedef enum {
    BMOD_PARAMETER,
    BMOD_TRANSFORMED_PARAMETER,
    BMOD_GENERATED_QUANTITY,
    BMOD_UNSAVED, /* derived, and saved only when --save names it */
} BmodRole;

/* Makes room for `count` elements and the padding, keeping the content and zeroing the new room. Growth is
 * geometric. Returns the elements, or NULL with a message. */
void *bmod_rt_reserve(BmodContext *context, BmodBuffer *buffer, int64_t count);

/* Zeroes the whole of the context's buffer of that number. */
void bmod_rt_clear(BmodContext *context, int64_t buffer);

/* The next three append to the context's message. In a format, each "{}" stands for the next argument,
 * which is a double, and "{{" for a brace.
 *
 * A directive shows what only the data can supply. It is "{", a sign, names that each end in a newline, and
 * one more newline. It takes an argument, a position from 1. The signs are:
 * - '#': the name is a size. Shows the position, and its label if it has one: 2 ('control').
 * - '=': the same, but the label alone if there is one.
 * - '@': the names are variables. Shows where their values at that position come from, and what they are:
 *   " (d.csv, row 5: y = -3, x = 2)". */
void bmod_rt_append(BmodContext *context, const char *format, ...);
/* The model is about to return a failure; `format` goes before whatever was appended. */
void bmod_rt_fail(BmodContext *context, const char *format, ...);
/* Writes the message as a line of the model's output, and clears it. */
void bmod_rt_print(BmodContext *context);

/* Copy the data variable `name`, the last index fastest, if it has these `rank` sizes. Return a BmodStatus,
 * with a message. */
int64_t bmod_rt_read_reals(BmodContext *context, const char *name, int64_t rank, const int64_t *sizes,
                           double *out);
int64_t bmod_rt_read_ints(BmodContext *context, const char *name, int64_t rank, const int64_t *sizes,
                          int64_t *out);

/* Called by `prepare` for each variable that `generate` writes, in order. `n_free` is the number of
 * unconstrained values that it takes: 0 unless it is a parameter. */
void bmod_rt_declare(BmodContext *context, const char *name, int64_t role, int64_t is_int, int64_t n_free,
                     int64_t rank, const int64_t *sizes);

/* Called by `prepare` with a rough count of the cycles that `log_density` takes. */
void bmod_rt_declare_cost(BmodContext *context, double cycles);

/* What `prepare` asks, where the choice was left open: the factor of each `jacobian +=`, 1 or 0. */
double bmod_rt_jacobian_weight(BmodContext *context);

/* Whether `generate` must write the BMOD_UNSAVED variables. */
int64_t bmod_rt_wants_unsaved(BmodContext *context);

/* Generators, from the context's stream. The library has checked the arguments. */
double bmod_rt_std_uniform_rng(BmodContext *context); /* in (0, 1) */
double bmod_rt_raw_normal_rng(BmodContext *context);
double bmod_rt_std_gamma_rng(BmodContext *context, double shape);
int64_t bmod_rt_raw_poisson_rng(BmodContext *context, double rate);
int64_t bmod_rt_raw_binomial_rng(BmodContext *context, int64_t trials, double chance);

#endif
