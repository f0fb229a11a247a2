/* ast/names.h: how the language spells types, blocks and operators, and what a function's suffix means. */
#ifndef BMOD_AST_NAMES_H
#define BMOD_AST_NAMES_H

#include "ast/ast.h"

const char *base_name(BaseType base);
/* Such as "vector" or "complex_vector". */
const char *type_keyword(Type type);
/* Such as "array[,] real". */
const char *type_name(Arena *arena, Type type);
const char *block_name(BlockKind block);
const char *operator_name(Operator op);

/* The variable's base type and constraint from a keyword such as "vector" or "simplex". */
void type_from_keyword(const char *keyword, Variable *variable);
/* Whether the type is declared with one size for both rows and columns. */
bool constraint_is_square(Constraint constraint);

typedef enum {
    SUFFIX_NONE,
    SUFFIX_LPDF,
    SUFFIX_LUPDF,
    SUFFIX_LPMF,
    SUFFIX_LUPMF,
    SUFFIX_LCDF,
    SUFFIX_LCCDF,
    SUFFIX_CDF,
    SUFFIX_RNG,
    SUFFIX_LP,
    SUFFIX_JACOBIAN,
} Suffix;

Suffix name_suffix(const char *function_name);
/* Whether a call sets its first argument apart with a bar. */
static inline bool suffix_has_variate(Suffix suffix) { return suffix >= SUFFIX_LPDF && suffix <= SUFFIX_CDF; }

/* Whether a call draws a random number or adds to the target. */
static inline bool suffix_has_effect(Suffix suffix) { return suffix >= SUFFIX_RNG; }
/* The word that opens a member of the distribution, and ends its function's name: "lpdf", "rng"... */
const char *trait_name(Trait trait);
const char *member_name(const Distribution *distribution, Member member);

/* The list ends with NULL. */
bool name_is_among(const char *name, const char *const *names);
/* Whether the name can be written without backquotes. */
bool name_is_plain(const char *name);
/* The name without that ending; NULL if it has another. */
const char *name_without(Arena *arena, const char *name, const char *ending);

#endif
