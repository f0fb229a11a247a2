#include "ast/types.h"

#include "ast/build.h"

int type_count_parts(Type type) {
    if (type.base == BASE_TUPLE) return type.tuple->members.count;
    return type.is_complex ? N_COMPLEX_PARTS : 0;
}

Type type_part(Type type, int part) {
    return type.is_complex ? type_as_complex(type, false)
                           : type_in_arrays(type.tuple->members.items[part], type.array_rank);
}

Type type_tuple(Arena *arena, const Type *members, int count) {
    Tuple *tuple = ARENA_NEW(arena, Tuple);
    for (int i = 0; i < count; i++) {
        if (type_is_error(members[i])) return TYPE_ERROR;
        LIST_PUSH(arena, tuple->members, members[i]);
    }
    return (Type){BASE_TUPLE, .tuple = tuple};
}

int type_deepest_rank(Type type) {
    int deepest = type_rank(type) + type.is_complex;
    for (int i = 0; i < type_count_parts(type); i++) {
        const int rank = type_deepest_rank(type_part(type, i));
        if (rank > deepest) deepest = rank;
    }
    return deepest;
}

bool type_has_int(Type type) {
    for (int i = 0; i < type_count_parts(type); i++)
        if (type_has_int(type_part(type, i))) return true;
    return type.base == BASE_INT;
}

bool type_is_all_ints(Type type) {
    for (int i = 0; i < type_count_parts(type); i++)
        if (!type_is_all_ints(type_part(type, i))) return false;
    return type.base == BASE_INT || type.base == BASE_TUPLE;
}

static bool are_tuples_of_one_shape(Type a, Type b) {
    return a.base == BASE_TUPLE && b.base == BASE_TUPLE && a.array_rank == b.array_rank &&
           type_count_parts(a) == type_count_parts(b);
}

int type_promotions(Type from, Type to) {
    if (are_tuples_of_one_shape(from, to)) {
        int total = 0;
        for (int i = 0; i < type_count_parts(from); i++) {
            const int steps = type_promotions(type_part(from, i), type_part(to, i));
            if (steps == NO_PROMOTION) return NO_PROMOTION;
            total += steps;
        }
        return total;
    }
    const bool becomes_real = from.base == BASE_INT && to.base == BASE_REAL;
    if ((from.base != to.base && !becomes_real) || from.base == BASE_TUPLE ||
        from.array_rank != to.array_rank || (from.is_complex && !to.is_complex))
        return NO_PROMOTION;
    return becomes_real + (to.is_complex && !from.is_complex);
}

bool type_equal(Type a, Type b) { return type_promotions(a, b) == 0; }

Type type_common(Arena *arena, Type a, Type b) {
    if (type_is_error(a) || type_is_error(b)) return TYPE_ERROR;
    if (type_converts(a, b)) return b;
    if (type_converts(b, a)) return a;
    if (!are_tuples_of_one_shape(a, b)) return TYPE_ERROR;
    const int count = type_count_parts(a);
    Type *members = ARENA_ARRAY(arena, Type, count);
    for (int i = 0; i < count; i++)
        members[i] = type_common(arena, a.tuple->members.items[i], b.tuple->members.items[i]);
    const Type common = type_tuple(arena, members, count);
    return type_is_error(common) ? common : type_in_arrays(common, a.array_rank);
}

Variable *variable_of_same_shape(Arena *arena, const Variable *variable) {
    Variable *copy = ast_variable(arena, variable->span, variable->name, variable->type);
    copy->sizes = ast_clone_exprs(arena, variable->sizes);
    copy->takes_shape = variable->takes_shape;
    LIST_EACH (member, variable->members)
        LIST_PUSH(arena, copy->members, variable_of_same_shape(arena, *member));
    return copy;
}
