/* sema/checker.h: what the files that check the block form share. Internal to sema/. A node that has been
 * complained about gets the type BASE_ERROR, about which nothing more is said. */
#ifndef BMOD_SEMA_CHECKER_H
#define BMOD_SEMA_CHECKER_H

#include "ast/build.h"
#include "ast/names.h"
#include "ast/query.h"
#include "ast/solvers.h"
#include "ast/types.h"
#include "sema/sema.h"
#include "support/map.h"

typedef struct Definition Definition;
typedef LIST(Definition *) DefinitionList;

/* One overload. A user's function is checked in place. A library function is only a pattern: each use
 * gets an instance, which is a checked copy with concrete types. */
struct Definition {
    Function *function;
    bool is_library;
    const Distribution *distribution; /* that this is a member of, or NULL */
    Definition *next;                 /* of the same name */
    DefinitionList instances;
    DefinitionList callees;
    const Definition *reached_from; /* the mark of the search for recursion */
    Definition *next_reached;       /* in its queue */
};

typedef enum { ACCESS_ASSIGNABLE, ACCESS_ARGUMENT, ACCESS_LOOP } Access;

typedef struct {
    Variable *variable;
    Access access;
} Binding;

typedef struct NameTree NameTree;

/* The names in a scope that ends with `last`. */
typedef struct {
    const Variable *last;
    const NameTree *names;
} ScopeIndex;

/* Where the statement being checked stands. */
typedef struct {
    BlockKind block;
    Definition *definition; /* NULL outside functions */
    bool infers_result;
    LIST(Binding) scope;
    LIST(ScopeIndex) index;           /* beside `scope`, as far as scope_push has seen it */
    LIST(const char *) unknown_names; /* already reported */
    int n_loops;
    int n_jumps; /* statements so far that return, break or continue */
    int n_open_reduce_sums;
} Frame;

struct Checker {
    Arena *arena;
    Diags *diags;
    TextMap definitions; /* the first of each name */
    TextMap library;     /* what is yet to join those: see library_index.c */
    FunctionList user_functions;
    DefinitionList unsearched;         /* checked, but not yet searched for recursion */
    LIST(const Variable *) precisions; /* see precision.c */
    ExprList scales;
    bool
        is_short; /* the model is in the short form, whose own statements have no tuples or complex numbers */
    bool is_generated; /* the compiler wrote the blocks, so rules that only follow Stan do not apply */
    Frame frame;
};

#define CHECK_ERROR(checker, span, ...) diag_add((checker)->diags, DIAG_ERROR, span, __VA_ARGS__)

static inline bool checker_in_library(const Checker *checker) {
    return checker->frame.definition && checker->frame.definition->is_library;
}

/* table.c */
Definition *table_add(Checker *checker, Function *function, bool is_library);
/* The overload of that name after `previous`, or the first if that is NULL. */
Definition *table_next(const Checker *checker, const char *name, const Definition *previous);
bool table_is_visible(const Definition *definition, bool from_library);
bool table_has(const Checker *checker, const char *name, bool from_library);

/* library_index.c */
void library_index(Checker *checker);
/* Adds the library's overloads of that name to the table, unless they are there. table_next calls it. */
void library_define(Checker *checker, const char *name);
void library_define_all(Checker *checker);

/* library.c */
/* The checked instance of a library function for arguments of these types. */
Definition *library_instance(Checker *checker, Definition *pattern, const Type *args);

/* distribution.c */
/* Adds its function of that name to the table, if it has one. */
void distribution_define(Checker *checker, const Distribution *distribution, const char *name);

/* overload.c */
typedef struct {
    Definition *definition; /* NULL if nothing matches */
    Broadcast broadcast;
    Type shape;        /* under BROADCAST_MAP, the type of a container argument */
    bool is_ambiguous; /* between two of the user's functions */
} Match;

Match overload_match(const Checker *checker, const char *name, const Type *args, int n_args,
                     bool from_library);
Callee overload_use(Checker *checker, Match match, const Type *args);

/* builtin.c */
Builtin builtin_named(const char *name, bool from_library);
/* BASE_ERROR, with no diagnostic, if the arguments do not fit. */
Type builtin_result(Builtin builtin, const Type *args, int n_args);

/* function.c */
void check_user_functions(Checker *checker, FunctionList functions);
void check_function_body(Checker *checker, Definition *definition);
void mark_recursion(Checker *checker);

/* call.c */
void check_call(Checker *checker, Expr *call);
/* For a call whose arguments are checked. In messages, `tilde_name` stands for a density used with `~`. */
void resolve_call(Checker *checker, Expr *call, const char *tilde_name);
Type *types_of(Checker *checker, ExprList args);
/* The function that `~ name(...)` means, or NULL. */
const char *density_named(const Checker *checker, const char *name, Type variate);
/* Reports `what` unless it stands where a function with this suffix may be called. */
void check_placement(Checker *checker, Span span, Suffix suffix, const char *what);

/* solver.c */
void check_solver_call(Checker *checker, Expr *call, const Solver *solver);

/* explain.c */
void explain_unknown_variable(Checker *checker, const Expr *name);
void explain_unknown_function(Checker *checker, const Expr *call);
void explain_unknown_distribution(Checker *checker, const Expr *call);
void explain_mismatch(Checker *checker, const Expr *call, const char *tilde_name);

/* expr.c. check_expr allows any type; check_value what a variable can hold; check_numbers only ints,
 * reals and their containers. */
Type check_numbers(Checker *checker, Expr *expr, const char *what);
Type check_expr(Checker *checker, Expr *expr);
Type check_value(Checker *checker, Expr *expr);
/* `what` names the expression's role, as in "a size". NULL passes. */
void check_typed(Checker *checker, Expr *expr, Type wanted, const char *what);
/* Leaves an int: a real x becomes x != 0. */
void check_condition(Checker *checker, Expr *expr);

/* operator.c */
Type check_unary(Checker *checker, Expr *expr);
Type check_binary(Checker *checker, Expr *expr);

/* scope.c */
const Binding *scope_find(const Checker *checker, const char *name);
/* Adds to any frame, with no check. */
void scope_push(Arena *arena, Frame *frame, Binding binding);
void scope_add(Checker *checker, Variable *variable, Access access);

/* declare.c */
void check_declaration(Checker *checker, Stmt *stmt, bool is_top_level);

/* assign.c */
void check_assignment(Checker *checker, Stmt *stmt);

/* unpack.c: `(a, b) = value`, which becomes a block. */
void check_unpacking(Checker *checker, Stmt *stmt);
/* Whether the name stands in any index of a variable's part. */
bool indices_read(const Expr *place, const Expr *name);

/* stmt.c */
void check_stmt(Checker *checker, Stmt *stmt);
void check_block(Checker *checker, BlockKind block, StmtList statements);

/* tilde.c */
void check_tilde(Checker *checker, Stmt *stmt);
/* An unchecked call of `point` and the statement's arguments. */
Expr *tilde_call_at(Arena *arena, const Stmt *tilde, const char *function, Expr *point);
/* log P(lower <= Y <= upper) for a truncated statement, unchecked. The library's distributions have tails
 * that are both exact in log space. With a `body`, what is needed twice is declared there. */
Expr *tilde_log_mass(Arena *arena, const Stmt *tilde, bool is_int, bool has_exact_tails, StmtList *body);

/* precision.c: warns where a normal's scale looks like a precision. Both take checked nodes. */
void note_definition(Checker *checker, const Variable *variable, const Expr *value);
void note_scale(Checker *checker, const Stmt *tilde);

/* dependence.c */
void warn_of_dependent_branches(Checker *checker, const TypedModel *model);

#endif
