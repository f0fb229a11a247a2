/* sema/questions/deriver.h: what the files that write a derived program share. All that they write is
 * unchecked.
 */
#ifndef BMOD_SEMA_QUESTIONS_DERIVER_H
#define BMOD_SEMA_QUESTIONS_DERIVER_H

#include "sema/pattern.h"
#include "sema/questions/derive.h"
#include "sema/questions/terms.h"

typedef struct {
    Arena *arena;
    TypedModel *model;
    DeriveRequest request;
    Terms *terms;
    Derived *derived;
    VariableList replaced;   /* data and parameters that the program overwrites, in copies of its own */
    VariableList varied;     /* those among them along which a slope is taken */
    VariableList keyed;      /* those that have a twin full of keys */
    StmtList outputs;        /* the declarations of a whole answer */
    StmtList key_statements; /* transformed data that make the twins */
    bool narrows;            /* loops over rows visit only those that are wanted */
    bool uses_own_points;    /* the program has a log_lik */
    bool has_failed;
    BmodError *error;
} Deriver;

/* Only the first refusal is kept. Always NULL. */
#define REFUSE(d, span, ...) \
    ((void)((d)->has_failed || refuse_at(span, (d)->error, __VA_ARGS__)), (d)->has_failed = true, NULL)

#define STMTS_AT(d, term, pattern, ...) \
    pattern_stmts((d)->arena, (term)->stmt->span, pattern, EXPRS((d)->arena, __VA_ARGS__), NULL)
#define EXPR_AT(d, term, pattern, ...) \
    pattern_expr((d)->arena, (term)->stmt->span, pattern, EXPRS((d)->arena, __VA_ARGS__))
#define EACH_TERM(term, d) \
    for (const Term *term = (d)->terms->terms.items; \
         (term) < (d)->terms->terms.items + (d)->terms->terms.count; (term)++)

/* derive.c. Checks all the blocks of a program that was written from a model. */
bool check_written(Arena *arena, const TypedModel *program, BmodError *error);

/* items.c */
/* Whether answers are about the data themselves, and not about a function of them on the left of `~`. */
bool is_on_data_scale(const Deriver *d, const Variate *variate);
/* The number of the variate's subject, which is added on first use. */
Expr *subject_of(Deriver *d, const Term *term, const Variate *variate);
int subject_add(Deriver *d, Subject subject);
/* The element with that key of `container`, which has the variable's shape. */
Expr *element_by_key(const Deriver *d, const Variable *variable, Expr *container, Expr *key);
/* The declared bound of that element, or NULL. */
Expr *bound_by_key(const Deriver *d, const Variable *variable, Expr *bound, Expr *key);

/* One of a density's independent items. */
typedef struct {
    const Term *term;
    const Variate *variate;
    Expr *subject;
    Expr *written, *raw, *key; /* all three are scalars, or containers of one shape */
    ExprList args;
} Item;

typedef Stmt *ItemWriter(Deriver *d, const Item *item);
/* For a term with a density and an anchor. A layout leaves out the arguments. */
Stmt *each_item(Deriver *d, const Term *term, ItemWriter *write, bool is_layout);
/* The whole of a variate as an item with no arguments. */
Item whole_item(Deriver *d, const Term *term, const Variate *variate);
/* `body` where the variate is present, and otherwise the other, which may be NULL. */
Stmt *if_present(const Deriver *d, const Variate *variate, Stmt *body, Stmt *otherwise);
/* `body` for each scalar of `values`, which it sees as value__, with key__. */
Stmt *each_element(const Deriver *d, const Item *item, Expr *values, Stmt *body);
/* The item's distribution's function with that ending, of `first` if that is not NULL, and the arguments. */
Expr *item_call(const Deriver *d, const Item *item, const char *ending, Expr *first);
/* Whether there is such a function. */
bool item_has(const Deriver *d, const Term *term, const char *ending);
/* Its log density, truncated to bounds that may be NULL. NULL on failure. */
Expr *item_log_density(Deriver *d, const Item *item, Expr *lower, Expr *upper);

/* slice.c */
/* What a term becomes, or NULL for nothing. */
typedef Stmt *TermWriter(Deriver *d, const Term *term);
/* The model's body with its terms rewritten, less all that these do not need. */
StmtList rewrite_body(Deriver *d, TermWriter *write);
/* The same, less also all that depends on parameters: both arms of such a branch are taken. */
StmtList rewrite_layout(Deriver *d, TermWriter *write);
/* The statements of a block that `variable` needs. */
StmtList slice_block(Deriver *d, StmtList block, const Variable *variable);

/* narrow.c */
typedef struct {
    Stmt **terms; /* what each has become; may be NULL */
    Reach variables;
} Kept;
typedef struct {
    const Stmt *loop;
    Expr *subject;
} NarrowLoop;
typedef LIST(NarrowLoop) NarrowLoops;
NarrowLoops find_narrow_loops(Deriver *d, StmtList statements, const Kept *kept);

/* order.c */
/* Sorts statements so that each replaced variable is written before it is read. */
StmtList in_dependency_order(Deriver *d, StmtList statements);

/* densities.c */
TermWriter write_total, write_pointwise, write_normaliser, write_marginal;

/* jacobians.c. The first two are NULL if there is nothing to add to total__. */
Stmt *add_jacobian_to_total(Deriver *d, const Item *item);
Stmt *add_jacobians_to_total(Deriver *d, const Term *term);
/* Whether it is made from the density of a transformed outcome, with no correction of the program's own. */
bool lacks_jacobian(const Deriver *d, Expr *expr);

/* layout.c */
TermWriter lay_out_term;

/* draws.c */
TermWriter write_draw;
/* Refuses unless the term is one distribution of data, which has a function with that ending, if any. */
bool check_outcome(Deriver *d, const Term *term, const char *ending, const char *needed);
/* `written` on the scale of the answer. */
Expr *as_answered(const Deriver *d, const Variate *variate, Expr *written);
/* Draws, centres or sums out the prior's parameter, if the request names it. */
TermWriter draw_parameter;
/* Puts value__ where later statements will read it. */
Stmt *store_value(const Deriver *d, const Item *item);
/* Of the function that gives the value of a typical group. */
const char *centre_ending(const Deriver *d, const Term *prior);
bool has_centre(const Deriver *d, const Term *prior);

/* moments.c */
TermWriter write_moment;

/* moments.c. What each_element calls key__, but as an int where it is one. */
Expr *element_key(const Deriver *d, const Item *item);

/* whole.c */
void save_whole_answer(Deriver *d, Stmt *answer);

/* observations.c */
/* For a layout: notes the item's limits and weight. NULL if it has no clauses. */
Stmt *list_observation(Deriver *d, const Item *item);
TermWriter write_completion;
Item without_weight(const Deriver *d, const Item *item);

/* expectations.c */
/* Whether the request asks for something other than the term's mean, and what that is for one item. */
bool has_own_expectation(const Deriver *d, const Term *term);
Expr *own_expectation(Deriver *d, const Item *item);
/* Has the answer give its slopes in place of its values. */
void ask_for_slopes(Deriver *d, Stmt *answer);

/* ranges.c */
/* The tighter of `bound`, which may be NULL, and that end of the distribution's support. */
Expr *end_of_range(const Deriver *d, const Item *item, Expr *bound, bool is_upper);
/* These three are NaN where the distribution has no such function. */
Expr *call_or_nan(const Deriver *d, const Item *item, const char *ending);
Expr *item_centre(const Deriver *d, const Item *item);
Expr *item_spread(const Deriver *d, const Item *item);
/* Its log density as written. At a node of summed parameters, a count beyond its range, as with fewer trials
 * than successes, is impossible and no error. NULL on failure. */
Expr *item_log_likelihood(Deriver *d, const Item *item);

/* truncated.c */
/* `then`, which sees the mean and variance of a truncated outcome as the vector moments__. */
Stmt *with_truncated_moments(Deriver *d, const Item *item, Stmt *then);

/* latents.c */
bool is_discrete_prior(const Deriver *d, const Term *prior);
/* Whether there is a rule for summing or integrating over it. */
bool has_nodes(const Deriver *d, const Term *prior);
/* What a summed parameter's prior, and an element of an outcome's mean or variance, become in `answer`. */
ItemWriter set_to_node;
Stmt *keep_moment(const Deriver *d, const Item *item, bool is_variance, Expr *value);
Stmt *over_all_nodes(const Deriver *d, Stmt *answer);
/* For a conditional answer: the whole of it, and an outcome's part with its log density where it is given. */
Stmt *at_given_node(const Deriver *d, Stmt *answer);
Stmt *with_evidence(Deriver *d, const Item *item, Stmt *answer);

/* chains.c */
/* Finds the outcomes on which outcomes depend. A simulation adds them to `replaced`. */
void find_chained_outcomes(Deriver *d);
/* Whether the data variable holds the same values as the outcome. */
bool is_copy_of(const Deriver *d, const Variable *variable, const Variable *outcome);
/* A likelihood that is one density of a variable. */
bool is_simple_likelihood(const Term *term);

/* priors.c */
/* Whether the term is a prior of one of the request's parameters. */
bool is_asked_about(const Deriver *d, const Term *term);
/* Refuses unless it is one of the library's densities, of a parameter whose constraint it respects. */
bool check_plain_prior(Deriver *d, const Term *term);
/* A parameter's declared bounds, narrowed by its constraint and the term's truncation; either may be NULL. */
void item_bounds(const Deriver *d, const Item *item, Expr **lower, Expr **upper);
bool is_sorted(const Variable *variable);

#endif
