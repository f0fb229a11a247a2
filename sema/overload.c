/* Chooses among a name's overloads: the one whose arguments need the cheapest conversions. */
#include "sema/checker.h"

#include <limits.h>
#include <string.h>

enum {
    NO_FIT = -1,
    COST_OF_LIBRARY = 1, /* so that the user's function wins a tie */
    COST_OF_PROMOTION = 2,
    COST_OF_REALS = 64,
    COST_OF_ANY = 128,
    COST_OF_BROADCAST = 4096,
    COST_OF_COMPLEX_FORM = 1 << 20, /* so that the library does not make complex what it can keep real */
};

static int plain_cost(Type arg, Type parameter) {
    if (!type_is_value(arg)) return NO_FIT;
    if (parameter.base == BASE_ANY)
        return arg.array_rank >= parameter.array_rank ? COST_OF_ANY - 2 * parameter.array_rank : NO_FIT;
    if (parameter.base == BASE_REALS)
        return type_holds_numbers(arg) && type_rank(arg) == parameter.array_rank + 1 &&
                       arg.base != BASE_MATRIX
                   ? COST_OF_REALS
                   : NO_FIT;
    const int steps = type_promotions(arg, parameter);
    return steps == NO_PROMOTION ? NO_FIT : steps * COST_OF_PROMOTION;
}

static Type scalar_of(Type type) {
    return type.base == BASE_INT ? TYPE_INT : type_as_complex(TYPE_REAL, type.is_complex);
}

static bool is_number(Type type) { return type_is_scalar(type_as_complex(type, false)); }

/* As function_is_scalar, but the numbers may be complex. */
static bool maps_numbers(const Function *function) {
    LIST_EACH (parameter, function->parameters)
        if (!is_number((*parameter)->type)) return false;
    return is_number(function->result);
}

/* Containers that are mapped together must be of one kind, except that ints can only come in arrays. */
static bool join_shape(Type *shape, Type arg) {
    if (type_rank(*shape) == 0 || (shape->base == BASE_INT && type_rank(*shape) == type_rank(arg)))
        *shape = arg;
    return type_equal(*shape, arg) || (arg.base == BASE_INT && type_rank(*shape) == type_rank(arg));
}

static int mapped_cost(Type arg, Type parameter, Match *match) {
    const Type shape = type_as_complex(arg, false);
    if (!type_holds_numbers(shape) || !type_rank(shape) || !join_shape(&match->shape, shape)) return NO_FIT;
    match->broadcast = BROADCAST_MAP;
    return plain_cost(scalar_of(arg), parameter);
}

/* An argument of a distribution may be a row vector for a vector, and may be a sequence of what is wanted. */
static int sequence_cost(Type arg, Type parameter, Suffix suffix, Match *match) {
    if (arg.base == BASE_ROW_VECTOR && parameter.base == BASE_VECTOR) {
        arg.base = BASE_VECTOR;
        if (type_equal(arg, parameter)) return 0;
    }
    if (!type_holds_numbers(arg) || !(arg.array_rank || type_rank(arg) == 1)) return NO_FIT;
    match->broadcast = suffix == SUFFIX_RNG   ? BROADCAST_MAP
                       : suffix == SUFFIX_CDF ? BROADCAST_PRODUCT
                                              : BROADCAST_SUM;
    return parameter.base == BASE_ANY ? NO_FIT : plain_cost(type_element(arg), parameter);
}

static bool is_transform(const char *name) {
    const char *ending = strrchr(name, '_');
    return name_suffix(name) == SUFFIX_JACOBIAN ||
           (ending && (strcmp(ending, "_constrain") == 0 || strcmp(ending, "_unconstrain") == 0));
}

/* A transform of a vector or matrix also takes an array of them. */
static int items_cost(Type arg, Type parameter, Match *match) {
    if (arg.array_rank == 0 || !type_is_linear(parameter)) return NO_FIT;
    match->broadcast = BROADCAST_MAP;
    match->shape = arg;
    arg.array_rank = 0;
    return plain_cost(arg, parameter);
}

static int broadcast_cost(Type arg, Type parameter, Match *match) {
    const Function *function = match->definition->function;
    if (!match->definition->is_library) return NO_FIT;
    /* A log CDF whose total is not 1 is summed like any other. */
    Suffix suffix = strstr(function->name, "cdf_unnorm") ? SUFFIX_LCDF : name_suffix(function->name);
    /* A density that is written out for a whole sequence would count it once for each item of another. */
    if (suffix_has_variate(suffix) && !match->definition->distribution && !function_is_scalar(function))
        return NO_FIT;
    int cost = NO_FIT;
    if (suffix_has_variate(suffix) || suffix == SUFFIX_RNG)
        cost = sequence_cost(arg, parameter, suffix, match);
    else if (maps_numbers(function))
        cost = mapped_cost(arg, parameter, match);
    else if (is_transform(function->name))
        cost = items_cost(arg, parameter, match);
    return cost == NO_FIT ? NO_FIT : cost + COST_OF_BROADCAST;
}

static int total_cost(const Type *args, int n_args, Match *match) {
    VariableList parameters = match->definition->function->parameters;
    if (parameters.count != n_args) return NO_FIT;
    int total = match->definition->is_library ? COST_OF_LIBRARY : 0;
    for (int i = 0; i < n_args; i++) {
        int cost = plain_cost(args[i], parameters.items[i]->type);
        if (cost == NO_FIT) cost = broadcast_cost(args[i], parameters.items[i]->type, match);
        if (cost == NO_FIT) return NO_FIT;
        total += cost;
        if (match->definition->is_library && parameters.items[i]->type.is_complex)
            total |= COST_OF_COMPLEX_FORM;
    }
    return total;
}

static Match cheapest(const Checker *checker, const char *name, const Type *args, int n_args,
                      bool from_library) {
    Match best = {0};
    int best_cost = INT_MAX;
    for (Definition *at = NULL; (at = table_next(checker, name, at));) {
        Match match = {.definition = at};
        int cost = table_is_visible(at, from_library) ? total_cost(args, n_args, &match) : NO_FIT;
        if (cost == best_cost && !at->is_library) best.is_ambiguous = true;
        if (cost == NO_FIT || cost >= best_cost) continue;
        best = match;
        best_cost = cost;
    }
    return best;
}

/* These are linear in all their arguments but the ints, so their real forms serve for each part in turn. */
static const char *const linear_functions[] = {"add_diag",    "append_col", "append_row",
                                               "block",       "col",        "diag_matrix",
                                               "diagonal",    "rep_matrix", "rep_row_vector",
                                               "rep_vector",  "row",        "sub_col",
                                               "sub_row",     "sum",        "symmetrize_from_lower_tri",
                                               "to_array_2d", "to_matrix",  "trace",
                                               NULL};

static Type *real_parts(Arena *arena, const Type *args, int n_args) {
    Type *parts = ARENA_ARRAY(arena, Type, n_args);
    for (int i = 0; i < n_args; i++) parts[i] = type_as_complex(args[i], false);
    return parts;
}

Match overload_match(const Checker *checker, const char *name, const Type *args, int n_args,
                     bool from_library) {
    Match match = cheapest(checker, name, args, n_args, from_library);
    if (match.definition || !name_is_among(name, linear_functions)) return match;
    match = cheapest(checker, name, real_parts(checker->arena, args, n_args), n_args, true);
    match.broadcast = BROADCAST_PARTS;
    return match;
}

static Type mapped_result(Type result, Type shape) {
    if (result.is_complex) return type_as_complex(shape, true);
    if (type_rank(shape) == 0)
        return (Type){.base = result.base, .array_rank = result.array_rank + 1}; /* of items */
    if (type_is_linear(result)) return (Type){.base = result.base, .array_rank = shape.array_rank};
    if (result.base == BASE_REAL && shape.base != BASE_INT) return shape;
    return (Type){.base = result.base, .array_rank = type_rank(shape)};
}

Callee overload_use(Checker *checker, Match match, const Type *args) {
    Definition *definition = match.definition;
    if (match.broadcast == BROADCAST_PARTS)
        args = real_parts(checker->arena, args, definition->function->parameters.count);
    if (definition->is_library) definition = library_instance(checker, definition, args);
    if (checker->frame.definition) LIST_PUSH(checker->arena, checker->frame.definition->callees, definition);
    Type result = definition->function->result;
    if (match.broadcast == BROADCAST_MAP) result = mapped_result(result, match.shape);
    if (match.broadcast == BROADCAST_PARTS) result = type_as_complex(result, true);
    return (Callee){.function = definition->function, .broadcast = match.broadcast, .result = result};
}
