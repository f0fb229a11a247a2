/* ir/lower/lowerer.h: what the files of this folder share. */
#ifndef BMOD_IR_LOWER_LOWERER_H
#define BMOD_IR_LOWER_LOWERER_H

#include "abi/model.h"
#include "ast/names.h"
#include "ast/query.h"
#include "ast/types.h"
#include "ir/build.h"
#include "ir/lower/lower.h"

typedef struct Lowerer Lowerer;
typedef struct Value Value;
typedef struct PriorTerm PriorTerm;
typedef struct Slope Slope;

/* Where one index of a source comes from: `start`, plus index number `from` of the derived value (unless
 * that is negative), which first goes through `lookup` if there is one. */
typedef struct {
    Ir *start;
    int from;
    Value *lookup;
} Axis;

typedef Ir *ComputeElement(Lowerer *l, const Value *value, Ir *const *indices);

/* A value of the language. A container is a recipe for its elements, which emits no code until they are
 * asked for; so `a + b * x` is stored nowhere. Indices count from 0. */
struct Value {
    enum { VALUE_SCALAR, VALUE_STORED, VALUE_REINDEXED, VALUE_COMPUTED, VALUE_PARTS } kind;
    Type type;
    int rank;
    Ir *sizes[MAX_RANK];
    const char *name;        /* of the variable that it is or is part of, for messages */
    bool is_data;            /* known not to depend on parameters; set for variables and arguments only */
    const IrBlock *unset_in; /* of a variable that may hold unset ints: the block that declares it */

    Ir *ir; /* SCALAR: the value, where an int may be a bool. STORED: the buffer, with matrices by columns */
    Value **operands; /* REINDEXED: the source. COMPUTED: as `compute` wants. PARTS: see ast/types.h */
    int n_operands;
    Axis *axes; /* REINDEXED: one per index of the source */
    ComputeElement *compute;
    const void *detail;    /* COMPUTED: as `compute` wants */
    bool is_read_in_place; /* COMPUTED: by a load from what never changes, so a copy would gain nothing */
    Value *diagonal;       /* of a matrix that is known to have zeros elsewhere; or NULL */
};

/* A value that arrives by one of several paths. */
typedef struct Merge {
    Type type;
    struct Merge *parts; /* if the type has any, in place of the rest */
    Ir *buffer;
    Ir *size_cells[MAX_RANK];
} Merge;

typedef struct Loop {
    struct Loop *outer;
    Ir *is_skipping; /* cell: the rest of this iteration is passed over */
    Ir *is_running;  /* cell, where the loop may end early */
} Loop;

static inline bool is_generator(const Function *function) {
    return name_suffix(function->name) == SUFFIX_RNG;
}

/* A function body being lowered. */
typedef struct {
    Loop *loop;
    Ir *has_returned; /* cell, or NULL where the only return is the last statement */
    Merge merge;
    Value *result;
} CallFrame;

/* A loop of the user's, or a vectorised call, whose position messages show. */
typedef struct LoopPlace {
    const struct LoopPlace *outer;
    const char *label; /* a format that shows `value`, or NULL */
    Ir *value;
    const char *origin; /* one that shows the data at `position`, or NULL */
    Ir *position;
} LoopPlace;

typedef struct {
    const Function *function;
    int number;         /* in the module; its adjoint comes next */
    const Slope *slope; /* if it is to be compiled for the solver of an ODE */
} Auxiliary;

/* What the uses of a matrix that markov.c describes have shown. */
typedef struct {
    bool is_dense, is_multiplied;
} MarkovNeeds;

struct Lowerer {
    Arena *arena;
    IrModule *module;
    TypedModel *model;
    LowerOptions options;
    Ir *jacobian_weight; /* 1 or 0, where each instance chooses; else NULL */
    Ir *term_weight;     /* of what is being added to the target, or NULL */
    IrBuilder b;
    IrEntry entry; /* ENTRY_COUNT in an auxiliary function */
    IrMap bindings;
    LIST(Auxiliary) auxiliaries;
    CallFrame *frame;
    Ir *target;                       /* cell: the log density so far, or NULL where it is not kept */
    Ir *added_to_target;              /* cell: what an auxiliary function has added */
    const Callee *summed_into_target; /* that of the right side of the latest `target +=` or `~` */
    const Expr *increment;            /* that right side, while it is being lowered */
    const Expr *merely_copied;        /* an int that may be unset, since it is only stored or printed */
    LIST(const PriorTerm *) prior_terms;
    IrMap flattened;     /* by a flat copy: the buffer that it was made from */
    IrMap *markov_needs; /* kept from one lowering of the model to the next */
    bool must_repeat;    /* they have changed, so this lowering is of no use */

    bool omits_checks; /* inside a primitive, and in the trace */
    Span statement;    /* the user's, that is being lowered */
    const LoopPlace *place;
    const char *where;           /* the statement's position, once a message has needed it */
    const Milestone *milestones; /* of the model's source */

    int depth;          /* of the statements and expressions being lowered, through inlined calls */
    int n_open_calls;   /* of the user's functions, being inlined */
    int n_nested_calls; /* inlined since the outermost of those began */
    bool has_outlined;  /* some call was not inlined, for the size of the code */
};

static inline IrType element_type(Type type) { return type.base == BASE_INT ? IR_INT : IR_REAL; }
static inline Ir *int_constant(const Lowerer *l, int64_t value) { return ir_int(l->module, value); }

/* value.c */
Value *value_scalar(Lowerer *l, Ir *ir);
Value *value_computed(Lowerer *l, Type type, Ir *const *sizes, ComputeElement *compute,
                      Value *const *operands, int n_operands);
/* A buffer's sizes or indices, from a value's. */
void storage_order(Type type, Ir *const *logical, Ir **stored);
Value *value_stored(Lowerer *l, Type type, Ir *const *sizes, Ir *buffer);
Value *value_allocate(Lowerer *l, Type type, Ir *const *sizes, Ir *initial);
/* The part at some leading indices. */
Value *value_part(Lowerer *l, Value *value, Ir *const *indices, int n_indices);
Value *value_reindexed(Lowerer *l, Value *source, Type type, Ir *const *sizes, const Axis *axes);
Value *value_transposed(Lowerer *l, Value *value, Type type);
/* The same elements under a type of the same rank, to which they are promoted. */
Value *value_retyped(Lowerer *l, Value *value, Type type);
/* A value that lies in a flat buffer from `start` on, in storage order. */
Value *value_unpacked(Lowerer *l, Type type, Ir *const *sizes, Ir *buffer, Ir *start);
/* Of the value's element type. */
Ir *value_element(Lowerer *l, const Value *value, Ir *const *indices);
/* A value of rank 0 as `type`. */
Ir *value_as(Lowerer *l, const Value *value, IrType type);
Ir *value_count(Lowerer *l, const Value *value);
/* Reads a scalar now, and stores a container unless reading it again costs nothing. */
Value *value_settle(Lowerer *l, Value *value);
Value *value_copy(Lowerer *l, const Value *value, Type type);
/* All the elements, in storage order, under a type of rank 1. */
Value *value_flattened(Lowerer *l, Value *container, Type type);
/* The shapes must agree, and the two must not overlap. */
void value_assign(Lowerer *l, const Value *to, const Value *from);
void value_pack(Lowerer *l, const Value *value, Ir *buffer, Ir *start);
/* Loops over every element in storage order; `indices` are in the value's. Returns what ir_close takes. */
Ir *open_elements(Lowerer *l, const Value *value, Ir **indices);
void close_elements(Lowerer *l, Ir *outermost);

Merge merge_begin(Lowerer *l, Type type);
void merge_set(Lowerer *l, const Merge *merge, Value *value);
Value *merge_end(Lowerer *l, const Merge *merge);

/* parts.c: tuples and complex values. Those of value.c's functions that neither give nor pack single elements
 * take these too. */
Value *value_of_parts(Lowerer *l, Type type, Value *const *parts);
/* Room for the parts of a value of that type. */
Value **new_parts(Lowerer *l, Type type);
/* The imaginary part of a real value is zero. */
Value *value_component(Lowerer *l, Value *value, int part);
Value *parts_reindexed(Lowerer *l, const Value *source, Type type, Ir *const *sizes, const Axis *axes);
/* A single number in every place of a container of that shape. */
Value *value_filled(Lowerer *l, Value *number, Type type, Ir *const *sizes);
/* As check_same_sizes, for two values of one type and for all their parts. */
void check_same_shape(Lowerer *l, const Value *a, const Value *b, const char *what);
/* With the declared sizes, and not yet set. */
Value *allocate_declared(Lowerer *l, const Variable *variable);

/* data.c */
void read_data(Lowerer *l, const Stmt *declaration, const BmodData *known);
Ir *size_array(Lowerer *l, Ir *const *sizes, int rank);

/* layout.c: where a variable's numbers lie in a draw, and in the unconstrained point, from `start` on. */
/* For a variable of ints or reals. */
Value *place_in_draw(Lowerer *l, Type type, Ir *const *sizes, Ir *draw, Ir *start);
/* The rest are for a variable that has parts. */
void parts_write_to_draw(Lowerer *l, const Variable *variable, Value *value, Ir *draw, Ir *start);
Ir *parts_count(Lowerer *l, const Variable *variable, Value *value, bool is_unconstrained);
Value *parts_read_from_draw(Lowerer *l, const Variable *variable, Ir *draw, Ir *start);
/* Tells the runtime the name of each of its columns, after its declaration. */
void parts_name_columns(Lowerer *l, const Variable *variable, Value *value);
void parts_check_constraints(Lowerer *l, const Variable *variable);
Value *parts_constrain(Lowerer *l, const Variable *parameter, Ir *point, Ir *start);
void parts_unconstrain(Lowerer *l, const Variable *parameter, Value *value, Ir *point, Ir *start);

/* check.c. In a format each "{}" shows the next of `values`. */
/* A user's text with its braces doubled, so that it is no format, and '?' for a terminal's controls. */
const char *message_literal(Lowerer *l, const char *text);
void lower_set_statement(Lowerer *l, Span span);
void check_that(Lowerer *l, Ir *condition, BmodStatus status, const char *format, Ir *const *values,
                int n_values);
/* An index from 1 to one from 0. */
Ir *check_index(Lowerer *l, const Value *container, int dimension, Ir *index);
void check_same_sizes(Lowerer *l, Ir *const *sizes, Ir *const *others, int rank, const char *what);
Ir *count_as_real(Lowerer *l, Ir *const *sizes, int rank);
/* The count of elements must fit an int. */
void check_count(Lowerer *l, Ir *const *sizes, int rank);
/* A term of the log density must be finite. */
void check_term(Lowerer *l, Ir *term);
Ir *check_int_range(Lowerer *l, Ir *value);
/* Adds to the message that is being written. `value` may be NULL. */
void message_append(Lowerer *l, const char *format, Ir *value);
/* A print, reject or fatal_error. */
void lower_message(Lowerer *l, const Stmt *stmt);

/* unset.c */
enum { UNSET_INT = INT32_MIN };
/* After a declaration, whose value may be NULL. */
void note_unset(Lowerer *l, const Variable *variable, const Expr *value);
void note_assigned(Lowerer *l, const Stmt *assignment);
/* `value` is that of the expression, and each of its elements is about to be used. */
void check_is_set(Lowerer *l, const Expr *expr, const Value *value);
bool call_uses_every_element(const Expr *call);

/* places.c. A new place lies within the current one. */
LoopPlace place_of_loop(Lowerer *l, const Stmt *loop, Ir *position);
/* At that first index of the containers, some of which may be NULL. */
LoopPlace place_of_element(Lowerer *l, Value *const *containers, int count, Ir *index);
/* Formats for before and after a message at the current place. They add the values that they show to `args`.
 */
const char *place_labels(Lowerer *l, IrList *args);
const char *place_origin(Lowerer *l, IrList *args);

/* expr.c */
void bind_variable(Lowerer *l, const Variable *variable, Value *value);
Value *bound_value(const Lowerer *l, const Variable *variable);
/* The same, but NULL if it has none. */
Value *find_binding(const Lowerer *l, const Variable *variable);
Value *lower_expr(Lowerer *l, const Expr *expr);
Ir *lower_scalar(Lowerer *l, const Expr *expr, IrType type);
/* A variable or part of one, not yet read. */
Value *lower_place(Lowerer *l, const Expr *expr);
bool expr_is_data(const Lowerer *l, const Expr *expr);

/* call.c */
/* A value that knows whether it is data. */
Value *lower_argument(Lowerer *l, const Expr *expr);
Value *lower_call(Lowerer *l, const Expr *expr);
Value *apply_callee(Lowerer *l, const Callee *callee, Value *const *args, int n_args);
/* A library function that the compiler itself relies on. */
Callee library_callee(Lowerer *l, const char *name, const Type *types, int n_args);
Value *call_library(Lowerer *l, const char *name, Value *const *args, int n_args);
Value *inline_body(Lowerer *l, const Function *function, Value *const *args);
Ir *expand_library_function(void *lowerer, IrBuilder *builder, const char *name, Ir *const *args, int n_args);

/* builtin.c */
Value *lower_builtin(Lowerer *l, const Expr *expr);

/* dense.c */
Value *call_dense_kernel(Lowerer *l, const char *name, Value *const *args, int n_args);

/* markov.c. The first two give the result of a call of the library or of an operator, or NULL to leave it to
 * the caller. The next two return whether they have bound the variable. */
Value *markov_call(Lowerer *l, const Function *function, Value *const *args);
Value *markov_operate(Lowerer *l, Operator op, Value *x, Value *y);
bool markov_declare(Lowerer *l, const Variable *variable, const Value *value);
bool markov_assign(Lowerer *l, const Variable *variable, const Value *value);
/* To a variable that one of those has bound. */
void markov_store(Lowerer *l, const Value *matrix, Ir *const *indices, Ir *element);

/* packed.c: calls that are not inlined. A value that has parts travels as one vector, which holds them
 * packed. */
/* Whether the callee is told that a derivative in this value may be wanted. */
bool packed_varies(const Lowerer *l, const Value *value);
/* The packed value at `*at`, which moves to the next. Sizes that are not NULL in `known` are not read. */
Value *unpack_with_sizes(Lowerer *l, Type type, Ir *const *known, Ir *buffer, Ir **at);
Value *call_kernel(Lowerer *l, const char *name, bool has_effect, Type result, Value *const *args,
                   int n_args);
/* An argument with the parts that its parameter has, as it must be before it is packed. */
Value *as_parameter(Lowerer *l, Value *arg, const Variable *parameter);
Value *call_auxiliary(Lowerer *l, const Function *function, Value *const *args);
/* The number of a function in the model's table of auxiliary functions. */
int auxiliary_number(Lowerer *l, const Function *function);
void lower_auxiliaries(Lowerer *l);

/* hierarchy.c */
/* Sees each call that is inlined, with its scalar arguments evaluated. */
void note_prior(Lowerer *l, const Function *function, Value *const *args);
/* After all other functions. */
void lower_priors(Lowerer *l);

/* slope.c */
bool slope_reads_time(const Function *function);
/* As auxiliary_number, for an ODE's function and arguments like these. Sets `*form` to its BmodOdeForm. */
int slope_number(Lowerer *l, const Function *function, Value *const *args, Ir **form);
/* Adds its two functions to the module, unless it calls something that the tangent pass cannot follow. */
bool lower_slope(Lowerer *l, const Auxiliary *auxiliary);

/* solver.c */
Value *lower_solver(Lowerer *l, const Expr *call);

/* stmt.c */
void lower_statements(Lowerer *l, const StmtList *statements);
void lower_statement(Lowerer *l, const Stmt *stmt);
/* Whether a return lies anywhere but at the very end of a function's body. */
bool returns_early(const Stmt *body);
void lower_sizes(Lowerer *l, const Variable *variable, Ir **sizes);
void add_to_target(Lowerer *l, Ir *term);

/* loop.c */
void lower_for(Lowerer *l, const Stmt *stmt);
void lower_while(Lowerer *l, const Stmt *stmt);

/* unsaved.c */
void split_off_unsaved(Lowerer *l, const StmtList *block, StmtList *always, StmtList *on_request);

/* constraint.c */
void check_constraints(Lowerer *l, const Variable *variable);
/* Each takes a parameter's declared sizes. */
Ir *free_count(Lowerer *l, const Variable *parameter, Ir *const *sizes);
Value *constrain(Lowerer *l, const Variable *parameter, Ir *const *sizes, Ir *point, Ir *start);
void unconstrain(Lowerer *l, const Variable *parameter, Value *value, Ir *point, Ir *start);

#endif
