/* ast/types.h: how types relate, and the parts of tuples and complex values.
 *
 * A complex value has two parts of its own shape: the real and the imaginary. A tuple's parts are its
 * members. An array of tuples has an array for each member, so the parts of `array[] tuple(int, vector)` are
 * `array[] int` and `array[] vector`. */
#ifndef BMOD_AST_TYPES_H
#define BMOD_AST_TYPES_H

#include "ast/ast.h"

enum { PART_REAL, PART_IMAGINARY, N_COMPLEX_PARTS };

/* 0 for a type of ints or reals. */
int type_count_parts(Type type);
Type type_part(Type type, int part);
Type type_tuple(Arena *arena, const Type *members, int count);
/* The most indices that reach a real in any part, where a complex number is an array of two. */
int type_deepest_rank(Type type);
/* Whether any of its numbers is an int, and whether all are. */
bool type_has_int(Type type);
bool type_is_all_ints(Type type);

/* Whether a variable can hold it. */
static inline bool type_is_value(Type type) { return type_holds_numbers(type) || type_has_parts(type); }
/* A vector, a row vector or a matrix. */
static inline bool type_is_linear(Type type) { return type.array_rank == 0 && type_rank(type) > 0; }

static inline Type type_in_arrays(Type type, int n_more) {
    type.array_rank += n_more;
    return type;
}

/* The same shape, of complex numbers or not. */
static inline Type type_as_complex(Type type, bool is_complex) {
    if (is_complex && type.base == BASE_INT) type.base = BASE_REAL;
    type.is_complex = is_complex;
    return type;
}

/* What a loop over the container yields. */
static inline Type type_element(Type type) {
    return type.array_rank ? type_in_arrays(type, -1) : type_as_complex(TYPE_REAL, type.is_complex);
}

enum { NO_PROMOTION = -1 };
/* The steps from int to real, and from real to complex, that make one type the other; or NO_PROMOTION. */
int type_promotions(Type from, Type to);
/* Whether a value of type `from` may stand where `to` is wanted. */
static inline bool type_converts(Type from, Type to) {
    return type_promotions(from, to) != NO_PROMOTION || type_is_error(from) || type_is_error(to);
}
/* The least type that both convert to, or BASE_ERROR. */
Type type_common(Arena *arena, Type a, Type b);

/* A new variable with the name, type and sizes of this one, and those of its members, but no constraints. */
Variable *variable_of_same_shape(Arena *arena, const Variable *variable);

#endif
