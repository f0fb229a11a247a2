#include "ast/names.h"

#include <ctype.h>
#include <string.h>

static const char *const base_names[] = {
    [BASE_VOID] = "void",     [BASE_INT] = "int",           [BASE_REAL] = "real",
    [BASE_VECTOR] = "vector", [BASE_MATRIX] = "matrix",     [BASE_ROW_VECTOR] = "row_vector",
    [BASE_STRING] = "text",   [BASE_FUNCTION] = "function", [BASE_REALS] = "reals",
    [BASE_ANY] = "any",       [BASE_ERROR] = "unknown",     [BASE_TUPLE] = "tuple",
};

static const char *const complex_names[] = {[BASE_REAL] = "complex",
                                            [BASE_VECTOR] = "complex_vector",
                                            [BASE_ROW_VECTOR] = "complex_row_vector",
                                            [BASE_MATRIX] = "complex_matrix"};

static const struct {
    const char *name;
    BaseType base;
    bool is_square;
} constraints[] = {
    [CONSTRAINT_NONE] = {"", BASE_VOID, false},
    [CONSTRAINT_SIMPLEX] = {"simplex", BASE_VECTOR, false},
    [CONSTRAINT_ORDERED] = {"ordered", BASE_VECTOR, false},
    [CONSTRAINT_POSITIVE_ORDERED] = {"positive_ordered", BASE_VECTOR, false},
    [CONSTRAINT_UNIT_VECTOR] = {"unit_vector", BASE_VECTOR, false},
    [CONSTRAINT_SUM_TO_ZERO_VECTOR] = {"sum_to_zero_vector", BASE_VECTOR, false},
    [CONSTRAINT_SUM_TO_ZERO_MATRIX] = {"sum_to_zero_matrix", BASE_MATRIX, false},
    [CONSTRAINT_CHOLESKY_FACTOR_CORR] = {"cholesky_factor_corr", BASE_MATRIX, true},
    [CONSTRAINT_CHOLESKY_FACTOR_COV] = {"cholesky_factor_cov", BASE_MATRIX, false},
    [CONSTRAINT_CORR_MATRIX] = {"corr_matrix", BASE_MATRIX, true},
    [CONSTRAINT_COV_MATRIX] = {"cov_matrix", BASE_MATRIX, true},
    [CONSTRAINT_ROW_STOCHASTIC_MATRIX] = {"row_stochastic_matrix", BASE_MATRIX, false},
    [CONSTRAINT_COLUMN_STOCHASTIC_MATRIX] = {"column_stochastic_matrix", BASE_MATRIX, false},
};

const char *base_name(BaseType base) { return base_names[base]; }

const char *constraint_name(Constraint constraint) { return constraints[constraint].name; }

bool constraint_is_square(Constraint constraint) { return constraints[constraint].is_square; }

const char *type_keyword(Type type) {
    return type.is_complex ? complex_names[type.base] : base_name(type.base);
}

static const char *item_name(Arena *arena, Type type) {
    if (type.base != BASE_TUPLE) return type_keyword(type);
    const char *members = "";
    LIST_EACH (member, type.tuple->members)
        members = arena_printf(arena, "%s%s%s", members, *members ? ", " : "", type_name(arena, *member));
    return arena_printf(arena, "tuple(%s%s)", members, type.tuple->members.count == 1 ? "," : "");
}

const char *type_name(Arena *arena, Type type) {
    if (!type.array_rank) return item_name(arena, type);
    char *commas = ARENA_ARRAY(arena, char, type.array_rank);
    memset(commas, ',', (size_t)type.array_rank - 1);
    return arena_printf(arena, "array[%s] %s", commas, item_name(arena, type));
}

void type_from_keyword(const char *keyword, Variable *variable) {
    for (BaseType base = BASE_REAL; base <= BASE_MATRIX; base++) {
        if (strcmp(keyword, complex_names[base]) != 0) continue;
        variable->type = (Type){base, .is_complex = true};
        return;
    }
    for (int i = 0; i < COUNT_OF(base_names); i++) {
        if (strcmp(keyword, base_names[i]) != 0) continue;
        variable->type.base = (BaseType)i;
        return;
    }
    variable->type.base = BASE_ERROR;
    for (int i = 0; i < COUNT_OF(constraints); i++) {
        if (strcmp(keyword, constraints[i].name) != 0) continue;
        variable->type.base = constraints[i].base;
        variable->constraint = (Constraint)i;
    }
}

const char *block_name(BlockKind block) {
    static const char *const names[BLOCK_COUNT] = {
        "functions",           "data", "transformed data", "parameters", "transformed parameters", "model",
        "generated quantities"};
    return names[block];
}

const char *operator_name(Operator op) {
    static const char *const names[] = {
        [OPERATOR_NONE] = "",       [OPERATOR_OR] = "||",      [OPERATOR_AND] = "&&",
        [OPERATOR_EQ] = "==",       [OPERATOR_NE] = "!=",      [OPERATOR_LT] = "<",
        [OPERATOR_LE] = "<=",       [OPERATOR_GT] = ">",       [OPERATOR_GE] = ">=",
        [OPERATOR_ADD] = "+",       [OPERATOR_SUB] = "-",      [OPERATOR_MUL] = "*",
        [OPERATOR_DIV] = "/",       [OPERATOR_MOD] = "%",      [OPERATOR_INT_DIV] = "%/%",
        [OPERATOR_LEFT_DIV] = "\\", [OPERATOR_ELT_MUL] = ".*", [OPERATOR_ELT_DIV] = "./",
        [OPERATOR_POW] = "^",       [OPERATOR_ELT_POW] = ".^", [OPERATOR_NOT] = "!",
        [OPERATOR_NEGATE] = "-",    [OPERATOR_PLUS] = "+",     [OPERATOR_TRANSPOSE] = "'",
    };
    return names[op];
}

Suffix name_suffix(const char *function_name) {
    static const char *const endings[] = {
        [SUFFIX_LPDF] = "_lpdf",   [SUFFIX_LUPDF] = "_lupdf",       [SUFFIX_LPMF] = "_lpmf",
        [SUFFIX_LUPMF] = "_lupmf", [SUFFIX_LCDF] = "_lcdf",         [SUFFIX_LCCDF] = "_lccdf",
        [SUFFIX_CDF] = "_cdf",     [SUFFIX_JACOBIAN] = "_jacobian", [SUFFIX_RNG] = "_rng",
        [SUFFIX_LP] = "_lp",
    };
    const char *ending = strrchr(function_name, '_');
    for (int i = SUFFIX_LPDF; ending && i < COUNT_OF(endings); i++)
        if (strcmp(ending, endings[i]) == 0) return (Suffix)i;
    return SUFFIX_NONE;
}

const char *trait_name(Trait trait) {
    static const char *const names[TRAIT_COUNT] = {[TRAIT_FLAT] = "flat",
                                                   [TRAIT_NOMINAL] = "nominal",
                                                   [TRAIT_ORDINAL] = "ordinal",
                                                   [TRAIT_SUCCESSES] = "successes",
                                                   [TRAIT_BINOMIAL] = "binomial"};
    return names[trait];
}

const char *member_name(const Distribution *distribution, Member member) {
    static const char *const names[MEMBER_COUNT] = {"lpdf", "lcdf", "lccdf", "cdf", "rng"};
    return member == MEMBER_DENSITY && distribution->variate->type.base == BASE_INT ? "lpmf" : names[member];
}

bool name_is_among(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names)) names++;
    return *names;
}

bool name_is_plain(const char *name) {
    static const char *const keywords[] = {"if",    "else",     "for",    "in", "while",
                                           "break", "continue", "return", NULL};
    if (name_is_among(name, keywords)) return false;
    Variable typed = {0};
    type_from_keyword(name, &typed);
    const bool is_type = typed.type.base <= BASE_MATRIX && strcmp(name, "complex") != 0;
    if (is_type || !isalpha((unsigned char)*name)) return false;
    const char *end = name;
    while (isalnum((unsigned char)*end) || *end == '_') end++;
    return !*end && !(end - name > 2 && strcmp(end - 2, "__") == 0);
}

const char *name_without(Arena *arena, const char *name, const char *ending) {
    size_t length = strlen(name), cut = strlen(ending);
    if (length <= cut || strcmp(name + length - cut, ending) != 0) return NULL;
    return arena_strndup(arena, name, length - cut);
}
