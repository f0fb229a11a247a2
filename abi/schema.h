/* abi/schema.h: what the compiler tells the runtime about a model, beside its code: how tables and JSON
 * become the data block, and what the outputs mean. All zeros describes a model that reads nothing.
 * Everything in a schema belongs to one arena. */
#ifndef BMOD_ABI_SCHEMA_H
#define BMOD_ABI_SCHEMA_H

#include "support/words.h"

/* A size or a bound. */
typedef struct {
    enum { EXTENT_ABSENT, EXTENT_INT, EXTENT_REAL, EXTENT_NAME, EXTENT_EXPRESSION } kind;
    double number;
    const char *name; /* of an earlier variable; NULL for any other kind */
} SchemaExtent;

typedef LIST(SchemaExtent) SchemaSizes;

typedef struct {
    SchemaExtent lower, upper;
} SchemaBounds;

static inline bool extent_is_number(SchemaExtent extent) {
    return extent.kind == EXTENT_INT || extent.kind == EXTENT_REAL;
}

/* Data that are read whole, as all of the block form's are. */
typedef struct {
    const char *name;
    SchemaSizes sizes;
    bool is_int;
    SchemaBounds bounds;
    bool is_by_row; /* the short form reads it beside columns */
} SchemaDeclared;

/* What a column's texts mean where it is read as a number. */
typedef enum {
    CATEGORIES_NONE,
    CATEGORIES_NOMINAL, /* their positions among its levels */
    CATEGORIES_ORDINAL, /* the same, but something must state their order */
} SchemaCategories;

/* What the short form reads from a table. */
typedef struct {
    const char *name;
    bool is_text;
    bool is_observed; /* on the left of a `~` */
    bool is_outcome;  /* observed, and nothing else needs it, so it may have missing values */
    bool is_imputed;  /* observed and needed, but parameters stand for its missing values */
    /* It only tells how an outcome is censored or weighted, so new rows need not have it. A missing value
     * leaves its row out of that likelihood, unless the column is optional. */
    bool only_qualifies, is_optional;
    bool is_matched;      /* with a number, as in `k == 2` */
    bool is_only_matched; /* and it has no other use */
    SchemaCategories categories;
    BmodWords levels; /* if the model lists them, every value is read as its position there */
    const char *hint; /* what else may be wrong if it is absent, or NULL */
} SchemaColumn;

/* Columns that share their levels. */
typedef struct {
    const char *size; /* the variable that counts the levels */
    BmodWords columns;
    bool is_series;    /* its levels are all the whole numbers from its first to its last */
    BmodWords squares; /* matrices with a row and a column for each level */
} SchemaFactor;

/* For each row, the one with the same levels of `groups` whose time is `steps` less. */
typedef struct {
    BmodWords groups;
    const char *time; /* a column, or NULL for the order of the rows */
    int steps;        /* 0 for the row itself */
    /* What is taken earlier is made of an outcome and more, as a residual is. It is then noise, which an
     * effect leaves out. */
    bool is_residual;
} SchemaLag;

/* The rows that one statement visits: those in which none of its columns is missing. If all of those are
 * single values there is one row, unless `counts_rows`. */
typedef struct {
    const char *size; /* the variable that counts the rows */
    BmodWords columns;
    int group; /* the frames of one group lie in one table */
    int line;
    bool is_labelled; /* an output has a value for each row */
    bool counts_rows;
    bool observes; /* it is a likelihood's */
    bool reduces;  /* it is a reduction's */
    /* The sizes of some factors. With any, it has rows only in a prediction that adds a level to one of them:
     * the new rows. */
    BmodWords new_levels_of;
    const char *lacks; /* if not NULL, it has only the fitted rows in which that column is missing */
    bool is_distinct;  /* it has one row for each combination of its columns' values: the fitted, then the new
                        */
} SchemaFrame;

/* Positions count from 1. */
typedef enum {
    AS_NUMBER,   /* the values of `column` */
    AS_CODE,     /* the position of each level of `column` */
    AS_EQUALS,   /* 1 where `column` has the level `text`, else 0 */
    AS_LEVEL,    /* the position of `text` among the levels of `column` */
    AS_POSITION, /* the position of each row in the frame `target` */
    AS_ORDINAL,  /* the position of each row in its table, dropped rows counted */
    AS_FILE_ROW, /* the number of each row in its file */
    AS_GAP,   /* the position of each row in the frame `target`, which lacks `column`; 0 if it has a value */
    AS_POINT, /* the position of each row's values in the frame `target`, which is distinct */
    AS_HAS_EARLIER, /* 1 where the lag finds a row */
    AS_USABLE,      /* 1 where all the frame's lags have their values, or a prediction will simulate them */
    AS_VISITS,      /* the positions of the frame's rows, each after those that its lags find */
    /* The position in `target` of the row whose lag finds this one, where a prediction is to simulate
     * `column` for it: positive if that is missing, negative if all the series is simulated. Else 0. */
    AS_LATER,
} SchemaLayout;

enum { SCHEMA_NO_FRAME = -1 };

/* A variable of the short form's data block. It lies over the rows of a frame, or else over the levels of
 * the factor columns `by`; with neither it is a single value. */
typedef struct {
    const char *name;
    SchemaLayout as;
    const char *column, *text; /* NULL where the layout has none */
    int frame, target;         /* positions in the schema's frames, or SCHEMA_NO_FRAME */
    BmodWords by;
    SchemaBounds bounds;
    SchemaLag lag;    /* the column is read in that row */
    bool has_start;   /* a row for which the lag finds none needs none */
    bool is_imputed;  /* in the fitted rows, a parameter stands for each missing value */
    bool is_recorded; /* for a clause: a missing value is NaN, and no simulation replaces it */
} SchemaVariable;

/* An output that has dimensions. A size that names a factor's or a frame's gives them labels. */
typedef struct {
    const char *name;
    SchemaSizes sizes;
} SchemaOutput;

/* An output that differs between the joint states of the discrete parameters. */
typedef struct {
    const char *name;
    const char *table; /* the output with a first index over the states, or NULL if there is none */
} SchemaTabulated;

/* For a model with no continuous parameter, whose posterior is a table. */
typedef struct {
    bool is_possible;
    /* Outputs with an element for each joint state, or with none if there are too many. NULL where there is
     * no parameter at all. A likelihood of NaN marks a state outside the support. */
    const char *log_prior, *log_likelihood;
    LIST(SchemaTabulated) outputs;
} SchemaExact;

typedef struct BmodSchema {
    LIST(SchemaDeclared) declared; /* in order */
    LIST(SchemaOutput) outputs;
    BmodWords internal; /* outputs that the compiler made for its own use */
    BmodWords hidden;   /* parameters that summaries leave out */

    /* These are the short form's. */
    LIST(SchemaColumn) columns;
    LIST(SchemaFactor) factors;
    LIST(SchemaFrame) frames;
    LIST(SchemaVariable) variables;
    BmodWords parameters;        /* names that no column may have */
    BmodWords discrete;          /* those of the discrete parameters */
    BmodWords reduced_factors;   /* the sizes of the factors over whose levels a reduction runs */
    BmodWords parameter_factors; /* the sizes of those for each of whose levels there is a parameter */
    BmodWords estimable; /* per-row values that are 0 in a row whose prediction the data do not identify */
    BmodWords notes;     /* sentences for the user */
    int rowless_line;    /* of a likelihood that has no frame, or 0 */
    SchemaExact exact;

    bool has_transformed_outcome;
    const char *log_jacobian; /* the output that makes the likelihood one of outcomes as recorded, or NULL */
    bool is_prior_only;       /* the program has no likelihood */
    bool is_built_for_prior;  /* the likelihood, if it is there, must be given no rows */
} BmodSchema;

/* The entry of that name, or for the last two of that size; else NULL. */
SchemaDeclared *schema_declared(const BmodSchema *schema, const char *name);
const SchemaColumn *schema_column(const BmodSchema *schema, const char *name);
const SchemaVariable *schema_variable(const BmodSchema *schema, const char *name);
const SchemaOutput *schema_output(const BmodSchema *schema, const char *name);
const SchemaTabulated *schema_tabulated(const BmodSchema *schema, const char *name);
const SchemaFactor *schema_factor(const BmodSchema *schema, const char *size);
const SchemaFrame *schema_frame(const BmodSchema *schema, const char *size);

/* NULL unless that column is a factor. */
const SchemaFactor *schema_factor_of(const BmodSchema *schema, const char *column);
/* NULL unless there is such a variable, and it lies over rows. */
const SchemaFrame *schema_frame_of(const BmodSchema *schema, const SchemaVariable *variable);
/* The column that a variable of the short form is made from, or else the name itself. */
const char *schema_source_of(const BmodSchema *schema, const char *name);
/* The variable with that layout over the frame, or NULL. A column that is not NULL must match too. */
const SchemaVariable *schema_laid_out(const BmodSchema *schema, const SchemaFrame *frame, SchemaLayout as,
                                      const char *column);
bool schema_same_lag(const SchemaLag *a, const SchemaLag *b);
/* Whether the frame has the rows of a likelihood, or of the parameters that go with them. */
bool schema_predicts(const BmodSchema *schema, const SchemaFrame *frame);

/* The JSON that a compiled model carries, and the schema again from that. Only the release that wrote the
 * text reads it: a fit keeps the model's source instead. */
const char *bmod_schema_text(Arena *arena, const BmodSchema *schema);
const BmodSchema *bmod_schema_parse(Arena *arena, const char *text);

#endif
