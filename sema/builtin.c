/* The types of the functions in ast/builtins.def. */
#include "sema/checker.h"

#include <string.h>

Builtin builtin_named(const char *name, bool from_library) {
    static const char *const spellings[] = {
#define BUILTIN(id, spelling) [BUILTIN_##id] = (spelling),
#include "ast/builtins.def"
#undef BUILTIN
    };
    for (int builtin = BUILTIN_NONE + 1; builtin < COUNT_OF(spellings); builtin++)
        if (strcmp(name, spellings[builtin]) == 0)
            return from_library || builtin < BUILTIN_SOLVER ? (Builtin)builtin : BUILTIN_NONE;
    return BUILTIN_NONE;
}

static Type result_of_one(Builtin builtin, Type arg) {
    bool is_container = type_rank(arg) > 0;
    if (arg.base == BASE_TUPLE && !(is_container && builtin_is_size(builtin))) return TYPE_ERROR;
    switch (builtin) {
    case BUILTIN_SIZE:
    case BUILTIN_NUM_ELEMENTS: return TYPE_INT;
    case BUILTIN_WITHOUT_JACOBIAN: return arg;
    case BUILTIN_DIMS: return (Type){.base = BASE_INT, .array_rank = 1};
    case BUILTIN_ROWS:
    case BUILTIN_COLS: return type_is_linear(arg) ? TYPE_INT : TYPE_ERROR;
    case BUILTIN_TO_VECTOR:
        return is_container ? (Type){BASE_VECTOR, 0, .is_complex = arg.is_complex} : TYPE_ERROR;
    case BUILTIN_TO_ROW_VECTOR:
        return is_container ? (Type){BASE_ROW_VECTOR, 0, .is_complex = arg.is_complex} : TYPE_ERROR;
    case BUILTIN_TO_ARRAY_1D:
        return is_container
                   ? (Type){arg.base == BASE_INT ? BASE_INT : BASE_REAL, 1, .is_complex = arg.is_complex}
                   : TYPE_ERROR;
    case BUILTIN_GET_REAL:
    case BUILTIN_GET_IMAG: return type_part(type_as_complex(arg, true), PART_REAL);
    default: return TYPE_ERROR;
    }
}

static bool all_convert(const Type *args, int n_args, Type wanted) {
    for (int i = 0; i < n_args; i++)
        if (!type_converts(args[i], wanted)) return false;
    return true;
}

/* A part that is left out is 0, and a single number serves for every element. */
static Type complex_of(const Type *parts, int count) {
    Type whole = type_as_complex(TYPE_REAL, true);
    for (int i = 0; i < count; i++) {
        if (i == N_COMPLEX_PARTS || !type_holds_numbers(parts[i])) return TYPE_ERROR;
        if (!type_rank(parts[i])) continue;
        if (type_rank(whole) && !type_converts(parts[i], whole)) return TYPE_ERROR;
        whole = type_as_complex(parts[i], true);
    }
    return whole;
}

Type builtin_result(Builtin builtin, const Type *args, int n_args) {
    if (builtin == BUILTIN_TO_COMPLEX) return complex_of(args, n_args);
    if (n_args == 0) return builtin == BUILTIN_TARGET ? TYPE_REAL : TYPE_ERROR;
    if (builtin == BUILTIN_IR_REAL || builtin == BUILTIN_IR_INT) {
        if (args[0].base != BASE_STRING || !all_convert(args + 1, n_args - 1, TYPE_REAL)) return TYPE_ERROR;
        return builtin == BUILTIN_IR_REAL ? TYPE_REAL : TYPE_INT;
    }
    if (!type_is_value(args[0])) return TYPE_ERROR;
    if (n_args == 1) return result_of_one(builtin, args[0]);
    if (builtin == BUILTIN_REP_ARRAY && n_args <= 4 && all_convert(args + 1, n_args - 1, TYPE_INT))
        return type_in_arrays(args[0], n_args - 1);
    if (builtin == BUILTIN_APPEND_ARRAY && n_args == 2 && args[0].array_rank) {
        if (type_converts(args[0], args[1])) return args[1];
        if (type_converts(args[1], args[0])) return args[0];
    }
    return TYPE_ERROR;
}
