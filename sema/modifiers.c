#include "sema/modifiers.h"

#include "sema/checker.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const char *name, *suits, *example;
    const char *for_counts, *for_reals;    /* patterns; NULL where there is none */
    bool needs_zero_start, needs_unit_end; /* of a continuous base's support */
    int n_own;                             /* parameters */
} Modifier;

static const Modifier modifiers[] = {
    {"zero_inflated", "of counts from 0, or a continuous one", "poisson(lambda), zi", "zero_inflated__COUNTS",
     "hurdle__REALS", .n_own = 1},
    {"hurdle", "of counts from 0, or a continuous one", "poisson(lambda), hu", "hurdle__COUNTS",
     "hurdle__REALS", .n_own = 1},
    {"zero_one_inflated", "between 0 and 1", "beta(a, b), zoi, coi", NULL, "zero_one_inflated__REALS", true,
     true, .n_own = 2},
    {"shifted", "that is continuous and starts at 0", "lognormal(mu, sigma), shift", NULL, "shifted__REALS",
     true, .n_own = 1},
};

static const Modifier *modifier_named(const char *name) {
    for (int i = 0; i < COUNT_OF(modifiers); i++)
        if (!strcmp(modifiers[i].name, name)) return &modifiers[i];
    return NULL;
}

static bool is_number(const Expr *bound, double wanted) {
    double value = 0;
    return bound && ast_literal(bound, &value) && value == wanted;
}

/* NULL if the base does not suit. */
static const char *pattern_for(const Modifier *modifier, const Distribution *base) {
    if (!base || !base->parameters.count || !type_is_scalar(base->variate->type) || strchr(base->name, '('))
        return NULL;
    if (base->variate->type.base == BASE_INT) return is_number(base->lower, 0) ? modifier->for_counts : NULL;
    if (modifier->needs_zero_start && !is_number(base->lower, 0)) return NULL;
    return modifier->needs_unit_end && !is_number(base->upper, 1) ? NULL : modifier->for_reals;
}

bool modifier_flatten(Checker *checker, Expr *call) {
    const Modifier *modifier = modifier_named(call->text);
    if (!modifier || density_named(checker, call->text, TYPE_REAL)) return true;
    const Expr *inner = call->args.count ? call->args.items[0] : NULL;
    const Distribution *base =
        inner && inner->kind == EXPR_CALL ? sema_find_distribution(checker, inner->text) : NULL;
    if (!pattern_for(modifier, base) || call->args.count != 1 + modifier->n_own) {
        CHECK_ERROR(checker, call->span, "'%s' takes one of the library's distributions %s, as in %s(%s)",
                    modifier->name, modifier->suits, modifier->name, modifier->example);
        return false;
    }
    if (inner->args.count != base->parameters.count) {
        CHECK_ERROR(checker, inner->span, "'%s' takes %d argument%s", base->name, base->parameters.count,
                    base->parameters.count == 1 ? "" : "s");
        return false;
    }
    ExprList args = ast_exprs(checker->arena, inner->args.items, inner->args.count);
    for (int i = 1; i < call->args.count; i++) LIST_PUSH(checker->arena, args, call->args.items[i]);
    call->text = arena_printf(checker->arena, "%s(%s)", modifier->name, base->name);
    call->args = args;
    return true;
}

bool modifier_is_pattern(const char *name) { return strstr(name, "__COUNTS") || strstr(name, "__REALS"); }

bool modifier_read_name(Checker *checker, const char *name, Modified *modified) {
    Arena *arena = checker->arena;
    const char *opening = strchr(name, '('), *closing = opening ? strchr(opening, ')') : NULL;
    const Modifier *modifier =
        closing ? modifier_named(arena_strndup(arena, name, (size_t)(opening - name))) : NULL;
    if (!modifier) return false;
    const Distribution *base =
        sema_find_distribution(checker, arena_strndup(arena, opening + 1, (size_t)(closing - opening - 1)));
    *modified = (Modified){arena_strndup(arena, name, (size_t)(closing + 1 - name)),
                           pattern_for(modifier, base), closing + 1, base};
    return modified->pattern;
}

static const char *parameter_list(Arena *arena, const Distribution *base, bool has_types) {
    BmodWords words = {0};
    LIST_EACH (parameter, base->parameters) {
        const Variable *it = *parameter;
        LIST_PUSH(arena, words,
                  has_types ? arena_printf(arena, "%s %s %s", it->domain ? it->domain : "",
                                           type_name(arena, it->type), it->name)
                            : it->name);
    }
    return bmod_join(arena, &words, ", ");
}

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    return length;
}

const char *modifier_fill(Checker *checker, const Modified *modified, const char *text,
                          bool is_distribution) {
    static const char declared[] = "real BASE_PARAMETERS";
    Arena *arena = checker->arena;
    BmodWords pieces = {0};
    while (*text) {
        size_t length = starts_with(text, declared) ? strlen(declared) : word_length(text);
        length += !length;
        const char *word = arena_strndup(arena, text, length);
        text += length;
        if (strstr(word, "BASE_PARAMETERS")) {
            word = parameter_list(arena, modified->base, starts_with(word, declared));
        } else if (starts_with(word, "BASE_")) {
            word = arena_printf(arena, "%s%s", modified->base->name, word + strlen("BASE"));
            if (!is_distribution && !table_has(checker, word, true)) return NULL;
        } else if (starts_with(word, modified->pattern)) {
            word = arena_printf(arena, "`%s%s`", modified->distribution, word + strlen(modified->pattern));
        }
        LIST_PUSH(arena, pieces, word);
    }
    return bmod_join(arena, &pieces, "");
}

void modifier_inherit(const Modified *modified, Distribution *distribution) {
    for (Member member = 0; member < MEMBER_COUNT; member++)
        if (!modified->base->members[member]) distribution->members[member] = NULL;
    distribution->is[TRAIT_SUCCESSES] = modified->base->is[TRAIT_SUCCESSES];
    if (distribution->variate->type.base == BASE_INT) distribution->upper = modified->base->upper;
}
