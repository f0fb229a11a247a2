/* sema/short/expansion.h: what the steps of the expansion share. The first steps only annotate names and
 * terms (symbols.c, roles.c, support/); the last ones write the blocks from them (expand.c,
 * rewrite.c, tables.c). Every term keeps its own loop and rows. */
#ifndef BMOD_SEMA_SHORT_EXPANSION_H
#define BMOD_SEMA_SHORT_EXPANSION_H

#include "sema/checker.h"
#include "sema/describe.h"
#include "sema/schema.h"

typedef struct Symbol Symbol;
typedef struct SupportFindings SupportFindings; /* see support/support.h */
typedef LIST(Symbol *) Symbols;

/* See discrete/discrete.h. A set has a bit for each discrete parameter. */
typedef struct Discrete Discrete;
typedef struct SumGroup SumGroup;
typedef LIST(Discrete *) Discretes;
typedef uint64_t DiscreteSet;

/* What an expression has one value for: each row, each combination of the factors' levels, or nothing. */
typedef struct {
    bool is_rows;
    Symbols factors;
} Range;

static inline int range_rank(Range range) { return range.is_rows ? 1 : range.factors.count; }

/* The rows that one statement visits. Which table they lie in is found when the data are loaded. */
typedef struct RowSet {
    int index;
    SchemaFrame frame;
    struct RowSet *same_table; /* union-find; NULL at a root */
    bool has_lags;
} RowSet;

typedef enum { ROLE_DATA, ROLE_OUTCOME, ROLE_PARAMETER, ROLE_DERIVED } Role;
typedef enum { SIDE_LOWER, SIDE_UPPER, SIDE_COUNT } Side;

struct Symbol {
    const char *name;
    Span span;             /* of its declaration or definition, else of its first use */
    Variable *declaration; /* or NULL */
    Type type;             /* as declared, less the factors; BASE_VOID if left out */
    ExprList sizes;
    const Stmt *definition; /* its `~` or `=`, or NULL */
    Range range;
    bool is_indexed; /* the range is written in the source */

    Role role;
    bool is_depended_on;   /* by a `~`, outside reductions */
    bool is_needed;        /* by a `~` in any way */
    bool is_constant;      /* depends on the data alone */
    bool is_random;        /* calls an _rng function */
    DiscreteSet discretes; /* that it is or, through `=`, depends on */
    bool is_hidden, is_lagged;
    bool is_series;   /* a column whose `~` depends on its own earlier rows, or of which there is a lag */
    bool is_emitting; /* its definition is being written */
    Expr *start;      /* what a lag of it is where there is nothing earlier, or NULL */
    int mark;         /* for the step at work, from clear_marks on */

    /* Factors */
    bool is_factor;
    Symbol *same_levels; /* union-find; NULL at a root */
    const char *n_levels, *level;

    /* Parameters. The bounds are expressions of the short form. */
    Expr *bounds[SIDE_COUNT];
    bool is_narrowed[SIDE_COUNT]; /* beyond the prior's own support and truncation */
    bool is_bound_by_data;        /* as `rate` is in poisson(rate * exposure) */
    SupportFindings *findings;
    const char *narrowed_by;
    Discrete *discrete; /* or NULL */

    /* Data */
    bool is_whole; /* read as a declared variable is, not as a column */
    bool is_column, is_text, is_observed, is_required;
    bool is_in_clause, leaves_out_rows;
    SchemaCategories categories;
    BmodWords listed_levels;
    Symbol *missing_cells; /* the parameter that imputes a column, or NULL */
    Symbol *fills;         /* the reverse */

    RowSet *rows;       /* of a value stored per row; of a column's reductions */
    Variable *variable; /* once it is in the blocks */
};

/* Where an expression is being written. */
typedef struct {
    Range range;
    RowSet *rows;
    BlockKind block;
    bool allows_missing; /* rows with a missing outcome are left out */
    bool is_variate;
    bool is_clause;   /* columns are read as recorded, and new rows may lack them */
    bool is_optional; /* a missing value is NaN, and leaves its row in */
    bool is_imputed;  /* parameters stand for a column's missing values */
    SchemaLag lag;    /* columns are read in that row */
    bool has_start;
} Place;

/* A `~` statement. */
typedef struct {
    const Stmt *stmt;
    Symbol *variate; /* NULL where the left side is an expression */
    DiscreteSet discretes;
    Place place; /* once the blocks are being written */
} TildeTerm;

/* A reduction that runs within each level of the value that it helps to define. */
typedef struct {
    Span span;
    const Symbol *owner;
} LevelReduction;

typedef struct {
    Arena *arena;
    Checker *checker;
    TypedModel *model;
    Summing summing;
    Symbols symbols;
    Symbols defined; /* declared or defined, in the order of the source */
    LIST(TildeTerm) terms;
    LIST(LevelReduction) level_reductions;
    Discretes discretes;     /* each after those that its prior uses */
    LIST(SumGroup *) groups; /* the outermost */
    DiscreteSet summed;
    DiscreteSet bound; /* those whose states the code being written loops over */

    BmodSchema *schema;
    LIST(RowSet *) row_sets;
    TextMap names;   /* see names.c */
    Frame scope;     /* every variable so far, for finding types */
    const char *row; /* the variable of loops over rows */
    int depth, n_nodes;
    int bounds_version, n_walks, n_walk_steps; /* see support/support.h */
    bool is_too_large;
} Expansion;

/* Per-row values are written out where they are used, which a chain of definitions can make exponential. */
enum { MAX_NODES = 1 << 20 };

#define SHORT_ERROR(x, span, ...) CHECK_ERROR((x)->checker, span, __VA_ARGS__)

/* names.c */
Symbol *symbol_named(const Expansion *x, const char *name);
void add_symbol(Expansion *x, Symbol *symbol);
/* Claims a name for the blocks. False if it is claimed already. */
bool take_name(Expansion *x, const char *name);
const char *fresh_name(Expansion *x, const char *wish);
/* The name of a generated variable, by a key that says what it holds. */
const char *memo_find(const Expansion *x, const char *key);
void memo_add(Expansion *x, const char *key, const char *name);

/* symbols.c */
void collect_symbols(Expansion *x, StmtList statements);
/* NULL unless the expression is a name of the model. */
Symbol *symbol_of(const Expansion *x, const Expr *expr);
/* The same, with any indices peeled off. */
Symbol *symbol_under(const Expansion *x, const Expr *expr);
bool is_user_function(const Expansion *x, const char *name);
bool symbols_include(Symbols symbols, const Symbol *symbol);
/* In the arguments of each `~`, and in the definitions that those need. */
int count_needed_uses(const Expansion *x, const Symbol *symbol);
/* Those of them that match it with a number, as `k == 2` and `k != 2` do. */
int count_needed_matches(const Expansion *x, const Symbol *symbol);
void clear_marks(Expansion *x);
bool is_row_word(const Expansion *x, const Expr *expr);
static inline bool symbol_is_container(const Symbol *symbol) { return type_rank(symbol->type) > 0; }
static inline bool symbol_is_data(const Symbol *symbol) { return symbol->role <= ROLE_OUTCOME; }
/* A continuous parameter with one value. */
static inline bool is_single_parameter(const Symbol *symbol) {
    return symbol->role == ROLE_PARAMETER && !symbol->discrete && !range_rank(symbol->range) &&
           !symbol_is_container(symbol);
}
/* The value of a name defined by `=`, or NULL. */
static inline const Expr *symbol_value(const Symbol *symbol) {
    return symbol && symbol->definition && symbol->definition->kind == STMT_ASSIGN ? symbol->definition->value
                                                                                   : NULL;
}
/* The parts of a definition other than its left side; some are NULL. */
ExprList definition_inputs(const Expansion *x, const Stmt *stmt);
/* All the expressions that it is written with; some are NULL. */
ExprList statement_parts(const Expansion *x, const Stmt *stmt);
const char *source_text(const Expansion *x, Span span);

/* The calls that the first steps write, and that rewrite() reads. */
#define TABULATED "tabulated__"
#define PROCESS "process__"
#define ROW_LAG "row_lag__"
#define LEVEL_LAG "level_lag__"

static inline bool is_internal_call(const Expr *expr, const char *name) {
    return expr->kind == EXPR_CALL && expr->calls_library && bmod_same_word(expr->text, name);
}

/* smooths.c. The statements, and those that their smooths add. */
StmtList write_out_smooths(Expansion *x, StmtList statements);

/* bases.c. Here and in the next three files, a rewriting is NULL on failure. */
bool is_basis_call(const Expansion *x, const Expr *call);
Expr *rewrite_basis(Expansion *x, const Place *place, const Expr *call);
/* Those of [x, z], or the expression itself. */
ExprList coordinates_of(Arena *arena, const Expr *point);
/* 0 unless it is a plain number that may count a basis's columns. */
int count_written(const Expr *expr);

/* lags.c */
void read_lags(Expansion *x);
/* Its first argument is what is taken earlier. */
bool is_lag(const Expr *expr);
Expr *rewrite_lag(Expansion *x, const Place *place, const Expr *call, bool wants_int);
/* Adds the data with which a prediction hands each simulated outcome on to later rows. */
void link_lags(Expansion *x);

/* imputation.c */
void find_imputed(Expansion *x);
/* NULL where the column is read as it is. */
Expr *rewrite_imputed(Expansion *x, const Place *place, Symbol *column, Span span);

/* squares.c */
void name_squares(Expansion *x, StmtList statements);
bool is_correlate_call(const Expansion *x, const Expr *call);
Expr *rewrite_correlation(Expansion *x, const Place *place, const Expr *call);
/* Whether the right side of a `~` is a prior of all levels at once. */
bool is_field(const Expansion *x, const Expr *call);
Stmt *rewrite_field(Expansion *x, const TildeTerm *term);

/* annotations.c */
bool is_annotation(const Stmt *stmt);
/* Once all names are known. */
void read_annotation(Expansion *x, const Stmt *stmt);

/* slips.c */
/* Gives chains and the like their meaning, in place. */
void read_comparisons(Expansion *x, StmtList statements);
/* A call such as size(...), whatever its argument is. */
bool names_count(const Expr *expr);
/* Makes those of columns and of per-level parameters reductions, in place. */
void read_counts(Expansion *x);
void check_compared_sums(Expansion *x);

/* roles.c */
void assign_roles(Expansion *x);
/* All that a name's value or prior is written in terms of; some are NULL. */
ExprList symbol_inputs(const Expansion *x, const Symbol *symbol);
/* A call such as mean(...), whatever its argument ranges over. */
bool names_reduction(const Expr *expr);
bool expr_is_constant(const Expansion *x, const Expr *expr);

/* ranges.c */
void infer_ranges(Expansion *x);
Range range_of(Expansion *x, const Expr *expr);
Symbol *factor_root(Symbol *factor);
bool has_factor(Range range, const Symbol *factor);
/* Whether `a` has all the factors of `b`. */
bool covers(Range a, Range b);
/* `X * v` for a data matrix, which is taken a row at a time. */
bool is_row_product(const Expansion *x, const Expr *expr);

/* by_level.c */
void find_level_reductions(Expansion *x);
/* The value within whose levels the call runs, or NULL. */
const Symbol *reduced_by_level(const Expansion *x, const Expr *call);

/* missing_row.c */
void note_missing_rows(Expansion *x);

/* support/ */
void infer_supports(Expansion *x);
/* False unless it is a literal, perhaps negated or named. */
bool literal_value(const Expansion *x, const Expr *expr, double *value);
bool is_size_call(const Expr *expr);
/* A bound of a library distribution, in terms of the call's arguments, or NULL. */
Expr *support_bound(Expansion *x, const Expr *call, Side side);
void check_signs(Expansion *x);

/* tables.c */
typedef struct {
    SchemaLayout as;
    Symbol *column;
    const char *text;
    RowSet *target;
    bool is_int;
} DataUse;

/* Adds a top-level declaration. */
void add_variable(Expansion *x, BlockKind block, Variable *variable, Expr *value);
void add_loop_variable(Expansion *x, const char *name, Span span);
void declare_data(Expansion *x);
RowSet *row_set_new(Expansion *x, const char *owner, Span span);
Variable *variable_over(Expansion *x, const Place *place, const char *name, Span span, Type element,
                        ExprList sizes);
Expr *element_at(Expansion *x, const Place *place, const char *name, Span span);
Expr *use_data(Expansion *x, const Place *place, DataUse use, Span span);
Expr *use_whole(Expansion *x, Symbol *symbol, Span span);
/* The same for two places in which columns are read alike. */
const char *reading_key(const Expansion *x, const Place *place);
/* Good until a factor is added. */
SchemaFactor *schema_factor_now(const Expansion *x, const Symbol *factor);
void finish_schema(Expansion *x);

/* rewrite.c */
/* The expression in the block form, at one element of the place. Columns are read as ints if `wants_int`. */
Expr *rewrite(Expansion *x, const Place *place, const Expr *expr, bool wants_int);
/* Whether each overload of the function needs an int there, or, if `wants_int`, one gives an int for an int.
 */
bool argument_wants_int(const Expansion *x, const char *function, int n_args, int position, bool wants_int);
/* `indices` are those that pick the level; without them a name is at the level of its own factors. */
Expr *rewrite_stored(Expansion *x, const Place *place, Symbol *symbol, Expr *const *indices, Span span);
/* Complains of `name` if the place has no rows. */
bool has_rows(Expansion *x, const Place *place, const char *name, Span span);
Expr *factor_code(Expansion *x, const Place *place, Symbol *factor, Span span);

/* shapes.c */
/* A checked copy of a rewritten expression. Faults are left for the checker to report later. */
Expr *typed_copy(Expansion *x, const Expr *expr);
/* False where the sizes do not follow simply from those of the operands. */
bool infer_sizes(Expansion *x, const Expr *typed, ExprList *sizes);
/* Whether a rewritten expression uses only data, transformed data and the variables of loops. */
bool is_known_from_data(const Expansion *x, const Expr *expr);

/* terms.c */
/* Whether bounds narrow its prior, and that has no CDF to renormalise it with. */
bool is_cut_without_cdf(const Expansion *x, const Symbol *parameter);
/* Gives each `~` its plain form, in place: see sema/modifiers.h and sema/clauses.h. */
void read_tildes(Expansion *x, StmtList statements);
/* Sets the term's place and renormalises it; unless it is summed over, it then joins the model block. */
void emit_term(Expansion *x, TildeTerm *term);
/* The statement in the block form, at one element of the place. */
Stmt *rewrite_term(Expansion *x, const TildeTerm *term, const Place *place);

/* expand.c */
Place place_of(Expansion *x, Symbol *symbol, BlockKind block);
/* The number of its elements. */
Expr *count_of(Expansion *x, const Place *place, Span span);
/* The first passes over rows that lack the value of a lag. */
Stmt *loop_over(Expansion *x, const Place *place, Stmt *body);
Stmt *loop_over_all(Expansion *x, const Place *place, Stmt *body);
/* Puts a parameter or a derived value in the blocks, unless it is there. */
void emit_symbol(Expansion *x, Symbol *symbol);

/* reductions.c */
Expr *rewrite_reduction(Expansion *x, const Place *place, const Expr *call, Range range, bool wants_int);

/* report.c */
/* A continuous parameter's bounds. */
const char *bounds_text(Expansion *x, const Symbol *parameter);
void report_names(Expansion *x);
/* The model keeps the first revision that changes the posterior, or else the first. */
void record_revision(Expansion *x, Revision revision);

#endif
