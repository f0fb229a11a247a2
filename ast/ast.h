/* ast/ast.h: the syntax tree of both forms of the language and of the library. Nodes live in the
 * compilation's arena. Fields under "Analysis" are zero until sema/ fills them in. */
#ifndef BMOD_AST_AST_H
#define BMOD_AST_AST_H

#include "support/arena.h"
#include "support/diag.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Variable Variable;
typedef struct Function Function;
typedef LIST(Expr *) ExprList;
typedef LIST(Stmt *) StmtList;
typedef LIST(Variable *) VariableList;
typedef LIST(Function *) FunctionList;

typedef enum {
    BASE_VOID,
    BASE_INT,
    BASE_REAL,
    BASE_VECTOR,
    BASE_ROW_VECTOR,
    BASE_MATRIX,
    BASE_TUPLE,
    BASE_STRING,
    BASE_FUNCTION,
    BASE_REALS, /* library only: an argument that is any one-dimensional container, seen as array[] real */
    BASE_ANY,   /* library only: inferred at each use */
    BASE_ERROR, /* already reported; silences follow-on complaints */
} BaseType;

typedef struct Tuple Tuple;

typedef struct {
    BaseType base;
    int array_rank;
    bool is_complex;    /* with a base from BASE_REAL to BASE_MATRIX */
    const Tuple *tuple; /* of BASE_TUPLE */
} Type;

struct Tuple {
    LIST(Type) members;
};

#define TYPE_INT ((Type){.base = BASE_INT})
#define TYPE_REAL ((Type){.base = BASE_REAL})
#define TYPE_ERROR ((Type){.base = BASE_ERROR})

enum { MAX_RANK = 8 };

/* The number of indices that reach a scalar. */
static inline int type_rank(Type type) {
    if (type.base == BASE_MATRIX) return type.array_rank + 2;
    return type.array_rank + (type.base == BASE_VECTOR || type.base == BASE_ROW_VECTOR);
}

bool type_equal(Type a, Type b);
static inline bool type_is_error(Type type) { return type.base == BASE_ERROR; }
/* Tuples and complex values, and arrays of them, are made of simpler parts: see ast/types.h. */
static inline bool type_has_parts(Type type) { return type.base == BASE_TUPLE || type.is_complex; }
/* Ints or reals. */
static inline bool type_holds_numbers(Type type) {
    return type.base >= BASE_INT && type.base <= BASE_MATRIX && !type.is_complex;
}
static inline bool type_is_scalar(Type type) { return type_holds_numbers(type) && type_rank(type) == 0; }

/* Functions that need the compiler's knowledge of shapes or bits. All others are in stdlib/. */
typedef enum {
    BUILTIN_NONE,
#define BUILTIN(id, spelling) BUILTIN_##id,
#include "ast/builtins.def"
#undef BUILTIN
} Builtin;

/* How a function extends to arguments with more dimensions than its parameters. Those leading dimensions
 * must agree between the arguments that have them. */
typedef enum {
    BROADCAST_NONE,
    BROADCAST_MAP,     /* a container of results: exp(v), normal_rng(mu, 1) */
    BROADCAST_SUM,     /* _lpdf, _lpmf, _lcdf, _lccdf */
    BROADCAST_PRODUCT, /* _cdf */
    BROADCAST_PARTS,   /* no extra dimensions, but a call for the real parts and one for the imaginary */
} Broadcast;

/* The outcome of overload resolution: a function with concrete types and a checked body, or a builtin. */
typedef struct {
    Function *function;
    Builtin builtin;
    Broadcast broadcast;
    Type result;
} Callee;

typedef enum {
    OPERATOR_NONE,
    OPERATOR_OR,
    OPERATOR_AND,
    OPERATOR_EQ,
    OPERATOR_NE,
    OPERATOR_LT,
    OPERATOR_LE,
    OPERATOR_GT,
    OPERATOR_GE,
    OPERATOR_ADD,
    OPERATOR_SUB,
    OPERATOR_MUL,
    OPERATOR_DIV,
    OPERATOR_MOD,
    OPERATOR_INT_DIV,
    OPERATOR_LEFT_DIV,
    OPERATOR_ELT_MUL,
    OPERATOR_ELT_DIV,
    OPERATOR_POW,
    OPERATOR_ELT_POW,
    OPERATOR_NOT,
    OPERATOR_NEGATE,
    OPERATOR_PLUS,
    OPERATOR_TRANSPOSE,
} Operator;

typedef enum {
    EXPR_INT,
    EXPR_REAL,
    EXPR_STRING,
    EXPR_NAME,
    EXPR_CALL,    /* name(args) */
    EXPR_UNARY,   /* op args[0] */
    EXPR_BINARY,  /* args[0] op args[1] */
    EXPR_TERNARY, /* args[0] ? args[1] : args[2] */
    EXPR_INDEX,   /* args[0][args[1], ...]; an index is an int, an array of ints or a range */
    EXPR_RANGE,   /* args[0]:args[1] as an index; either may be NULL */
    EXPR_ARRAY,   /* {args} */
    EXPR_ROW,     /* [args] */
    EXPR_TUPLE,   /* (args) */
    EXPR_MEMBER,  /* args[0].int_value, counting from 1 */
} ExprKind;

struct Expr {
    ExprKind kind;
    Span span;
    Operator op;
    int64_t int_value;
    double real_value;
    const char *text; /* a name, or the content of a string */
    ExprList args;
    bool calls_library; /* a generated call, resolved as if the library had made it */
    bool has_bar;       /* after a call's first argument */
    int height;         /* of a parsed tree, which the parser limits */

    /* Analysis */
    Type type;
    Variable *variable; /* EXPR_NAME of a variable */
    /* EXPR_CALL; EXPR_NAME of a function; and each operator that is not plain elementwise arithmetic
     * (matrix products and divisions, powers), which then means a call with the operands as arguments. */
    Callee callee;
};

typedef enum {
    CONSTRAINT_NONE, /* bounds, offset and multiplier are held apart */
    CONSTRAINT_SIMPLEX,
    CONSTRAINT_ORDERED,
    CONSTRAINT_POSITIVE_ORDERED,
    CONSTRAINT_UNIT_VECTOR,
    CONSTRAINT_SUM_TO_ZERO_VECTOR,
    CONSTRAINT_SUM_TO_ZERO_MATRIX,
    CONSTRAINT_CHOLESKY_FACTOR_CORR,
    CONSTRAINT_CHOLESKY_FACTOR_COV,
    CONSTRAINT_CORR_MATRIX,
    CONSTRAINT_COV_MATRIX,
    CONSTRAINT_ROW_STOCHASTIC_MATRIX,
    CONSTRAINT_COLUMN_STOCHASTIC_MATRIX,
} Constraint;

/* The type's keyword, such as "simplex". */
const char *constraint_name(Constraint constraint);

typedef enum {
    BLOCK_FUNCTIONS,
    BLOCK_DATA,
    BLOCK_TRANSFORMED_DATA,
    BLOCK_PARAMETERS,
    BLOCK_TRANSFORMED_PARAMETERS,
    BLOCK_MODEL,
    BLOCK_GENERATED_QUANTITIES,
    BLOCK_COUNT,
} BlockKind;

/* The word before a declaration of the short form, or `data` before a function's parameter. */
typedef enum { QUALIFIER_NONE, QUALIFIER_DATA, QUALIFIER_PARAMETER } Qualifier;

/* A declared variable, a loop variable or a function's parameter. */
struct Variable {
    const char *name;
    Span span;
    Type type;
    /* One per index, arrays first; a square type holds its size twice. Empty for loop variables, function
     * parameters and `any` locals, which take the shape of their value. */
    ExprList sizes;
    Constraint constraint;
    Expr *lower, *upper, *offset, *multiplier;
    const char *domain; /* library parameters: the predicate that an argument must meet, or NULL */
    /* With a qualifier the type may be left out (BASE_VOID), and so may its sizes. `vector[2] u[subject]`
     * is an array whose first size is the name `subject`. */
    Qualifier qualifier;
    VariableList members; /* of a declared tuple: each one's sizes and constraints, named as in "t.2" */
    bool takes_shape;     /* from its value: it was declared `any` */
    bool is_unpacked; /* it holds the right side of `(a, b) = ...`, in a block that then assigns to each */

    /* Analysis */
    BlockKind block;
    bool is_top_level;         /* declared directly in its block; never so in the model block */
    bool is_assigned;          /* stands on the left of an assignment, besides any initial value */
    bool is_unsaved;           /* a top-level derived value that is saved with the draws only on request */
    bool depends_on_parameter; /* as far as sema/dependence.c follows it, for its warning */
};

typedef enum {
    STMT_DECLARE,  /* variable [= value]; `real a, b;` is two of these */
    STMT_ASSIGN,   /* left = value; analysis turns `a += b` into `a = a + b` */
    STMT_TILDE,    /* left ~ value T[lower, upper] args; value and each clause in args is an EXPR_CALL */
    STMT_TARGET,   /* target += value */
    STMT_JACOBIAN, /* jacobian += value */
    STMT_CALL,     /* value; */
    STMT_IF,       /* if (value) body [else otherwise] */
    STMT_FOR,      /* for (variable in lower:upper) body */
    STMT_FOREACH,  /* for (variable in value) body */
    STMT_WHILE,    /* while (value) body */
    STMT_BLOCK,    /* { statements }; also the empty statement and profile blocks */
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN, /* return [value] */
    STMT_PRINT,  /* print(args) */
    STMT_REJECT, /* reject(args) */
    STMT_FATAL,  /* fatal_error(args) */
} StmtKind;

struct Stmt {
    StmtKind kind;
    Span span;
    Variable *variable;
    Operator op; /* of a compound assignment */
    Expr *left, *value, *lower, *upper;
    Stmt *body, *otherwise;
    StmtList statements;
    ExprList args;
    int height; /* of a parsed tree, which the parser limits */
    /* A generated STMT_TARGET, in a loop over rows, that adds the row's likelihood with its discrete
     * parameters summed out: the outcomes that it is the likelihood of. Never checked. */
    ExprList outcomes;

    /* Analysis */
    Expr *term; /* STMT_TILDE: the real that the statement adds to the target, truncation included */
    /* STMT_FOR, optional: an int that run-time messages show in place of the loop variable's value. A loop
     * over the usable rows of a table gives the row's number in the file. */
    Expr *shown_position;
    const char *shown_factor; /* STMT_FOR, optional: the column over whose levels it runs, for messages */
};

struct Function {
    const char *name;
    Span span;
    Type result;
    VariableList parameters;
    Stmt *body;      /* NULL for a library function that is written in C */
    bool is_private; /* hidden from users, and not a function of Stan */

    /* Analysis */
    bool is_recursive; /* lies on a cycle of calls */
};

typedef enum { MEMBER_DENSITY, MEMBER_LCDF, MEMBER_LCCDF, MEMBER_CDF, MEMBER_RNG, MEMBER_COUNT } Member;

/* What a distribution says of itself with `is`. */
typedef enum {
    TRAIT_FLAT,      /* its density is constant on its support */
    TRAIT_NOMINAL,   /* of categories that have no order */
    TRAIT_ORDINAL,   /* of categories in order */
    TRAIT_SUCCESSES, /* among as many trials as its first parameter says */
    TRAIT_BINOMIAL,  /* those trials are independent, with one chance */
    TRAIT_COUNT
} Trait;

/* A `distribution` of the library (docs/library.md). */
typedef struct {
    const char *name;
    Span span;
    Variable *variate;
    VariableList parameters;
    Expr *lower, *upper; /* of the support, in terms of the parameters; NULL where it is unbounded */
    Constraint home;     /* of a container: the constraint within which its total is 1 */
    Expr *centre;        /* about which it is symmetric, in terms of the parameters; or NULL */
    bool is[TRAIT_COUNT];
    StmtList shared; /* run before each member */
    Stmt *members[MEMBER_COUNT];
} Distribution;

/* One source, parsed. */
typedef struct {
    const Source *source;
    FunctionList functions;
    LIST(Distribution *) distributions;
    bool has_block[BLOCK_COUNT];
    StmtList blocks[BLOCK_COUNT]; /* that of BLOCK_FUNCTIONS is empty */
    StmtList statements;          /* those outside any block: the short form */
} Program;

#endif
