/* sema/sema.h: source text in either form to one typed model in the block form. Every expression of the
 * result has a type and every name is resolved. An int stands wherever a real may, also inside arrays;
 * lowering converts. Everything belongs to the arena. */
#ifndef BMOD_SEMA_SEMA_H
#define BMOD_SEMA_SEMA_H

#include "abi/schema.h"
#include "ast/ast.h"

#include <jansson.h>

typedef struct Checker Checker;

/* What one of the user's names is, in words. The last two may be NULL. */
typedef struct {
    const char *name, *role, *shape, *support, *note;
} NameInfo;

/* Text of the short form that meant something else when fits of versions 1 and 2 were made. */
typedef struct {
    const char *what; /* a clause; NULL if there is no such text */
    Span span;
    bool keeps_posterior; /* only a bound and a normalising constant differ, so old draws are still right */
} Revision;

typedef struct {
    const Source *source;
    StmtList blocks[BLOCK_COUNT]; /* that of BLOCK_FUNCTIONS is empty: functions are reached through calls */
    BmodSchema *schema;
    LIST(NameInfo) names;
    bool has_discrete; /* parameters; without any, every kind of Summing gives the same model */
    bool is_fragment;  /* made around a piece of text, so its failures at run time name no statement */
    Revision revision;
    Checker *checker;
} TypedModel;

/* NULL if errors were added to `diags`. */
TypedModel *sema_analyse(Arena *arena, const Source *source, Diags *diags);
/* The same for a tree, whether parsed or built, which it checks in place. */
TypedModel *sema_check(Arena *arena, Program *program, Diags *diags);

/* Which discrete parameters are summed out. Each of the others stands in the parameters block under its own
 * name, as unconstrained reals that take their values from a fit, and has its prior as an ordinary `~`. */
typedef enum {
    SUM_ALL, /* for sampling; as sema_analyse */
    SUM_NONE,
    SUM_ROWS, /* those with a value for each row; see Stmt.outcomes */
} Summing;

TypedModel *sema_analyse_summing(Arena *arena, const Source *source, Summing summing, Diags *diags);

/* Resolves a call to the library as if the library itself had made it, checking the definition on first
 * use. False, with no diagnostic, if nothing matches. */
bool sema_resolve_library(TypedModel *model, const char *name, const Type *args, int n_args, Callee *callee);

/* The first tuple or complex variable among the data and the parameters, which questions cannot be asked of;
 * or NULL. */
const Variable *sema_input_with_parts(const TypedModel *model);

/* The model in the block form, with the user's functions. */
void sema_print_model(const TypedModel *model, FILE *out);

/* Each name's role, shape and support, as a table or as a JSON array of objects. */
void sema_print_names(const TypedModel *model, FILE *out);
json_t *sema_names_json(const TypedModel *model);

/* The library's first declaration of that distribution, unchecked, or NULL. Clone what you take from it. */
const Distribution *sema_find_distribution(const Checker *checker, const char *name);

#endif
