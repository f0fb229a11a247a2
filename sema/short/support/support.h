/* sema/short/support/support.h: what values and signs a parameter can have. bounds.c starts from priors and
 * declarations. uses.c finds the arguments with a domain, and demands.c carries that down to the parameters,
 * helped by what values.c knows of the other operands. parity.c finds the changes of sign that no `~`
 * notices, for signs.c. */
#ifndef BMOD_SEMA_SHORT_SUPPORT_SUPPORT_H
#define BMOD_SEMA_SHORT_SUPPORT_SUPPORT_H

#include "sema/short/expansion.h"

#include <math.h>

/* Whether the ends belong to it does not matter to a density. */
typedef struct {
    double low, high;
} Interval;

#define ALL_REALS ((Interval){-INFINITY, INFINITY})
#define NONNEGATIVE ((Interval){0, INFINITY})

static inline Interval interval_between(double a, double b) { return (Interval){fmin(a, b), fmax(a, b)}; }
static inline Interval interval_meet(Interval a, Interval b) {
    return (Interval){fmax(a.low, b.low), fmin(a.high, b.high)};
}
static inline Interval interval_hull(Interval a, Interval b) {
    return (Interval){fmin(a.low, b.low), fmax(a.high, b.high)};
}
static inline Interval interval_negated(Interval a) { return (Interval){-a.high, -a.low}; }
static inline bool interval_within(Interval a, Interval b) { return a.low >= b.low && a.high <= b.high; }
static inline bool interval_is_point(Interval a) { return a.low == a.high && isfinite(a.low); }
/* 1 or -1 if it lies on one side of zero, else 0. */
static inline int interval_sign(Interval a) { return a.low >= 0 ? 1 : a.high <= 0 ? -1 : 0; }
/* The half line on that side of zero. */
static inline Interval interval_of_sign(int sign) {
    return sign ? interval_between(0, copysign(INFINITY, sign)) : ALL_REALS;
}

static inline bool operator_adds(Operator op) { return op == OPERATOR_ADD || op == OPERATOR_SUB; }
static inline bool operator_multiplies(Operator op) { return op == OPERATOR_MUL || op == OPERATOR_ELT_MUL; }
static inline bool operator_divides(Operator op) { return op == OPERATOR_DIV || op == OPERATOR_ELT_DIV; }

/* The walks follow definitions, which can make them very deep or exponentially long. No model that is meant
 * to be fitted comes near these limits, at which a walk learns nothing more. */
enum { MAX_WALK_DEPTH = 2000, MAX_WALK_STEPS = 1 << 22 };

/* If it is true, the caller lowers the Expansion's depth again when it has dealt with its node. */
static inline bool walk_enter(Expansion *x) {
    if (x->depth >= MAX_WALK_DEPTH || x->n_walk_steps >= MAX_WALK_STEPS) return false;
    x->depth++;
    x->n_walk_steps++;
    return true;
}

/* curves.c */
typedef enum { SYMMETRY_NONE, SYMMETRY_ODD, SYMMETRY_EVEN } Symmetry;

/* A function of one operand that is monotone, or is so on each side of zero. */
typedef struct {
    const Expr *operand;
    Interval domain;
    Symmetry symmetry;
    double (*function)(double), (*inverse)(double); /* NULL for these two: */
    double power;                                   /* operand ^ power, or 0 */
    double base;                                    /* base ^ operand, or 0 */
} MonotoneCurve;

bool curve_of(Expansion *x, const Expr *expr, MonotoneCurve *curve);
Interval curve_image(const MonotoneCurve *curve, Interval operand);
/* The least interval that holds each value of `operand` whose image lies in `wanted`. */
Interval curve_preimage(const MonotoneCurve *curve, Interval operand, Interval wanted);

/* values.c */
typedef struct {
    Interval interval; /* holds every element, whatever the data and the parameters within their bounds */
    bool is_scalar;    /* for certain, at one row or level */
} Values;

Values values_of(Expansion *x, const Expr *expr);
/* Whether `*` or `/` works element by element here, for certain. */
bool is_elementwise_product(Expansion *x, const Expr *expr);
Interval interval_product(Interval a, Interval b);

/* What the steps remember about a name. */
struct SupportFindings {
    Values values;
    int values_at;         /* the Expansion's bounds_version for which they hold */
    int parity, parity_at; /* for the Flip of that number */
    int searched_at;       /* the latest pass that looked through its value */
    /* Uses of single elements, as in tau[1]: which elements have a bound, and the loosest of those. */
    uint64_t positions[SIDE_COUNT];
    double loosest[SIDE_COUNT];
};

SupportFindings *findings_of(Expansion *x, Symbol *symbol);

/* calls.c */
/* NULL for a distribution of the user's. */
const Distribution *distribution_of(const Expansion *x, const Expr *call);
/* The value of a call of the user's function, if that is one `return` that calls no other of theirs. */
Expr *inlined_call(Expansion *x, const Expr *call);
/* The same for the density of a `~`. */
Expr *inlined_density(Expansion *x, const Stmt *tilde);
/* A call of the library's function of that name. */
bool calls_library(const Expansion *x, const Expr *expr, const char *name);

/* bounds.c */
bool takes_bounds(const Symbol *symbol);
/* `reason` follows the parameter's name in a note. Returns whether the bound changed. */
bool narrow(Expansion *x, Symbol *parameter, Side side, Expr *candidate, const char *reason);
/* Whether its bounds are numbers that leave it nothing. */
bool has_no_value(const Expansion *x, const Symbol *parameter);
Expr *number_expr(Expansion *x, Span span, double value);

/* uses.c */
typedef enum {
    REACH_BARE,    /* parameters that are arguments themselves, whose notes are the plainest */
    REACH_NUMBERS, /* through any expression, to bounds that are numbers */
    REACH_DATA,    /* also to bounds that depend on the data */
} UseReach;

void narrow_by_uses(Expansion *x, UseReach reach);

/* The arms of ?: within which an expression stands, the innermost first. */
typedef struct Guard {
    const Expr *condition;
    bool is_true;
    const struct Guard *outer;
} Guard;

/* That scale * expression + shift lie in `wanted`. The two are expressions of data, or NULL for 1 and 0. */
typedef struct {
    Interval wanted;
    Expr *scale, *shift;
    const Guard *guard;
    Span argument;
    const char *reason; /* as for `narrow` */
} Demand;

/* A parameter in a product of which no factor has a known sign. */
typedef struct {
    Symbol *parameter;
    Span argument;
    const char *reason;
} SignedFactor;

typedef struct {
    Expansion *x;
    UseReach reach;
    int pass;
    LIST(SignedFactor) signed_factors;
} Narrower;

void note_signed_factor(Narrower *n, const Expr *factor, const Demand *demand);

/* demands.c */
void demand_of(Narrower *n, const Expr *expr, Demand demand);

/* parity.c */
/* What changing the signs of some parameters does to an expression. */
typedef enum { PARITY_ABSENT, PARITY_EVEN, PARITY_ODD, PARITY_MIXED } Parity;

typedef struct {
    Symbols flipped;
    bool is_by_element; /* any of their elements may change sign, and not only all at once */
    bool is_squared;    /* set by the walk where one of them is squared, or the like */
    int number;
} Flip;

Flip flip_of(Expansion *x, Symbols flipped, bool is_by_element);
Parity parity_of(Expansion *x, Flip *flip, const Expr *expr);
/* That of all the model's arguments and bounds together, which is never odd. */
Parity parity_of_model(Expansion *x, Flip *flip);

/* signs.c */
/* Keeps positive each parameter that the model only squares. */
void narrow_even_uses(Expansion *x);
/* Those of every `~`: its scales, rates and shapes. */
ExprList positive_arguments(const Expansion *x);
/* Whether its prior runs over all reals, as normal(0, 1) does, and may be meant as the positive half. */
bool has_half_prior(Expansion *x, const Symbol *parameter);
/* Where negative values would be valid too. `reason` is as for `narrow`. */
void keep_positive(Expansion *x, Symbol *parameter, const char *reason);

/* components.c */
/* Keeps positive each parameter that is added to other variances under the root of a scale. */
void narrow_variance_components(Expansion *x);

#endif
