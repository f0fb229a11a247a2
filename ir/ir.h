/* ir/ir.h: a structured IR in single-assignment form.
 *
 * An instruction's value is visible to what follows it in its block, nested blocks included. Whatever
 * changes lives in a buffer, so there are no phi nodes. The top-level values of `prepare` are visible to
 * every other function: moving an instruction there is all it takes to do it once for all evaluations.
 * ops.def and marks.def say what operations and marks mean. Everything belongs to the module's arena. */
#ifndef BMOD_IR_IR_H
#define BMOD_IR_IR_H

#include "support/map.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
#define OP(id, spelling, arity, cost, class) OP_##id,
#include "ir/ops.def"
#undef OP
    OP_COUNT
} IrOp;

typedef enum { CLASS_PURE, CLASS_BUFFER, CLASS_WRITE, CLASS_REGION, CLASS_EFFECT, CLASS_OTHER } IrClass;

typedef struct {
    const char *spelling;
    int arity, cost;
    IrClass class;
} IrOpInfo;

extern const IrOpInfo ir_ops[OP_COUNT];

typedef enum {
#define MARK(id, spelling, ...) MARK_##id,
#include "ir/marks.def"
#undef MARK
    MARK_COUNT
} IrMark;

typedef struct {
    const char *spelling;
    IrOp ops[2]; /* that may carry it; the second is OP_CONST, which is in no block, if there is only one */
} IrMarkInfo;

extern const IrMarkInfo ir_marks[MARK_COUNT];

typedef enum { IR_VOID, IR_BOOL, IR_INT, IR_REAL, IR_TEXT } IrType;

enum { IR_MAX_RANK = 16, IR_PREFETCH_ELEMENTS = 64 };

typedef struct Ir Ir;
typedef struct IrBlock IrBlock;
typedef struct IrModule IrModule;
typedef LIST(Ir *) IrList;

struct Ir {
    IrOp op;
    IrType type; /* of a buffer: that of its elements */
    int id;
    int n_args;
    Ir **args;
    IrBlock *body, *otherwise;
    IrBlock *block;
    Ir *next;
    Ir *replacement;   /* set by ir_replace until ir_apply_replacements */
    int position, end; /* set by ir_number: `end` is the last position inside */
    Ir *prev;

    int64_t integer;
    double real;
    const char *text; /* a constant's; a callee's name; a check's message */
    const char *name; /* for dumps and the generated C */

    bool is_vector; /* has the module's number of lanes; of a cell: holds such a value */
    uint32_t marks; /* a bit for each IrMark */
};

struct IrBlock {
    int id;
    Ir *first, *last;
    Ir *owner; /* NULL for a function's body */
};

typedef enum {
    ENTRY_PREPARE,
    ENTRY_LOG_DENSITY,
    ENTRY_EXPLAIN,
    ENTRY_GENERATE,
    ENTRY_UNCONSTRAIN,
    ENTRY_TRACE,
    ENTRY_HESSIAN_TIMES,
    ENTRY_COUNT
} IrEntry;

/* Whether the function of that number runs for every gradient or every draw. */
static inline bool ir_is_hot(int function) {
    return function == ENTRY_LOG_DENSITY || function == ENTRY_GENERATE || function == ENTRY_HESSIAN_TIMES ||
           function >= ENTRY_COUNT;
}

/* Every function has the signature of a BmodEntry. */
enum { ARGUMENT_IN, ARGUMENT_OUT, ARGUMENT_OUT2, ARGUMENT_COUNT };

typedef struct {
    const char *name;
    IrBlock *body;
    int whole;              /* its own number, unless it is a piece of another */
    bool is_differentiated; /* autodiff turns it into its own adjoint */
    bool has_duals;         /* autodiff adds their derivatives, in lanes */
} IrFunction;

/* Where new instructions go: before `before`, or at the block's end. */
typedef struct {
    IrModule *module;
    IrBlock *block;
    Ir *before;
} IrBuilder;

/* Lets passes use the library's scalar functions without knowing the language. */
typedef struct {
    void *self;
    /* Emits the body of `name`, even if that is a primitive. NULL if the library has no such function. */
    Ir *(*expand)(void *self, IrBuilder *builder, const char *name, Ir *const *args, int n_args);
} IrLibrary;

/* A map from instructions or blocks, by id, to pointers. All zeros is the empty map. */
typedef Map IrMap;

struct IrModule {
    Arena *arena;
    LIST(IrFunction)
    functions; /* the entries in the order of IrEntry, the auxiliary functions, then pieces */
    int n_pieces;
    IrLibrary library;
    int lanes;
    bool wants_hessian;
    bool is_fine_grained; /* see ir/pipeline.h */
    int n_ids;
    char *room, *room_end; /* for the next instructions */
    Ir *dimension;         /* of the unconstrained point */
    int64_t n_slots, n_buffers;

    const char *source_name, *source, *schema;
    /* Of a built model: see abi/model.h. Versions are numbered from 0. */
    int version;
    const char *assumptions;
    const IrModule *next_version;
    IrMap constants; /* an IrList for each hash, so that equal constants are one instruction */
};

/* ir.c: nodes and blocks */

IrModule *ir_module_new(Arena *arena);
IrBlock *ir_add_function(IrModule *module, const char *name);
IrBlock *ir_block_new(IrModule *module, Ir *owner);
static inline IrBlock *ir_entry(const IrModule *module, IrEntry entry) {
    return module->functions.items[entry].body;
}

Ir *ir_int(IrModule *module, int64_t value);
Ir *ir_real(IrModule *module, double value);
Ir *ir_bool(IrModule *module, bool value);
Ir *ir_text(IrModule *module, const char *text);
Ir *ir_zero(IrModule *module, IrType type);
Ir *ir_undefined(IrModule *module);
bool ir_is_int(const Ir *value, int64_t constant);
bool ir_is_real(const Ir *value, double constant);
bool ir_is_bool(const Ir *value, bool constant);
bool ir_is_primitive(const Ir *value, const char *name);

void ir_insert(IrBuilder *builder, Ir *instruction);
void ir_remove(Ir *instruction);
void ir_move(IrBuilder *builder, Ir *instruction);
void ir_move_all(IrBuilder *builder, IrBlock *block);
/* Removes an instruction. Its users see `value` after ir_resolve_args or ir_apply_replacements. */
void ir_replace(Ir *instruction, Ir *value);
static inline Ir *ir_resolved(Ir *value) {
    while (value->replacement) value = value->replacement;
    return value;
}
void ir_resolve_args(Ir *instruction);
void ir_apply_replacements(IrBlock *block);

/* The next instruction under `root` in program order, entering regions. */
Ir *ir_walk_next(const IrBlock *root, const Ir *instruction);
/* Whether a value is defined by `region`: as its iteration, or anywhere inside. */
bool ir_is_within(const Ir *value, const Ir *region);
/* The statement of `block` that is or holds `instruction`, or NULL. */
Ir *ir_statement_in(const IrBlock *block, Ir *instruction);
/* The innermost loop around a block, or NULL. */
Ir *ir_enclosing_loop(const IrBlock *block);
/* Returns how many instructions there are. */
int ir_number(IrBlock *block);

/* These two allow the current instruction to be removed or moved. */
#define IR_EACH(it, block) \
    for (Ir *it = (block)->first, *it##_next = it ? it->next : NULL; it; \
         it = it##_next, it##_next = it ? it->next : NULL)
#define IR_EACH_REVERSED(it, block) \
    for (Ir *it = (block)->last, *it##_prev = it ? it->prev : NULL; it; \
         it = it##_prev, it##_prev = it ? it->prev : NULL)
/* All instructions in a block, or a statement and all in it, at any depth. The current one must stay. */
#define IR_WALK_BLOCK(it, root) for (Ir *it = (root)->first; it; it = ir_walk_next(root, it))
#define IR_WALK(it, statement) \
    for (Ir *it = (statement); it && it != (statement)->next; it = ir_walk_next((statement)->block, it))

static inline bool ir_has_mark(const Ir *it, IrMark mark) { return (it->marks & (1U << mark)) != 0; }
static inline void ir_mark(Ir *it, IrMark mark) { it->marks |= 1U << mark; }
static inline void ir_unmark(Ir *it, IrMark mark) { it->marks &= ~(1U << mark); }
static inline IrClass ir_class(const Ir *instruction) { return ir_ops[instruction->op].class; }
static inline bool ir_is_buffer(const Ir *value) { return ir_class(value) == CLASS_BUFFER; }
static inline bool ir_is_loop(const Ir *value) { return value->op == OP_FOR || value->op == OP_WHILE; }
static inline bool ir_is_access(const Ir *instruction) {
    return instruction->op == OP_LOAD || instruction->op == OP_STORE || instruction->op == OP_ACCUM;
}
static inline Ir *ir_stored_value(const Ir *write) { return write->args[write->n_args - 1]; }
static inline int ir_index_count(const Ir *access) {
    return access->n_args - (access->op == OP_LOAD ? 1 : 2);
}

int ir_rank(const Ir *buffer);
/* The sizes of an ALLOC, a VIEW or a RESULT. */
Ir **ir_sizes(const Ir *buffer);
static inline bool ir_is_cell(const Ir *buffer) { return buffer->op == OP_ALLOC && buffer->n_args == 1; }
/* Whether a value is there before any evaluation: a constant, or one from the top level of `prepare`. */
static inline bool ir_is_prepared(const IrModule *module, const Ir *value) {
    return value->op == OP_CONST || value->block == ir_entry(module, ENTRY_PREPARE);
}
/* Pure, and unable to trap whatever its operands. */
bool ir_is_speculatable(const Ir *instruction);

/* map.c */

static inline void *ir_map_get(const IrMap *map, intptr_t id) { return map_get(map, id); }
static inline void ir_map_set(Arena *arena, IrMap *map, intptr_t id, void *value) {
    map_set(arena, map, id, value);
}
/* In a map of values to their copies: the copy, or else the value itself. */
Ir *ir_copy_of(const IrMap *copies, Ir *value);
/* A map used as a set. Returns whether the value is new to it. */
bool ir_set_add(Arena *arena, IrMap *set, Ir *value);
static inline bool ir_set_has(const IrMap *set, const Ir *value) {
    return ir_map_get(set, value->id) != NULL;
}
bool ir_set_has_any(const IrMap *set, Ir *const *values, int count);
static inline bool ir_set_has_operand(const IrMap *set, const Ir *instruction) {
    return ir_set_has_any(set, instruction->args, instruction->n_args);
}
IrMap ir_values_used_twice(Arena *arena, IrBlock *function);

/* print.c and verify.c */

void ir_print(const IrModule *module, FILE *out);
/* NULL if the module is well formed; otherwise what is wrong. */
const char *ir_verify(IrModule *module);

#endif
