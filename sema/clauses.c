#include "sema/clauses.h"

#include "sema/checker.h"
#include "sema/pattern.h"

#include <string.h>

typedef enum { RIGHT_CENSORED, LEFT_CENSORED, INTERVAL_CENSORED, WEIGHTED, CLAUSE_COUNT } ClauseKind;

static const struct {
    const char *name, *usage;
    int n_args; /* of which a censoring may leave out the second */
} kinds[CLAUSE_COUNT] = {
    [RIGHT_CENSORED] = {"right_censored", "right_censored(status == 0)", 2},
    [LEFT_CENSORED] = {"left_censored", "left_censored(y <= 0)", 2},
    [INTERVAL_CENSORED] = {"interval_censored", "interval_censored(code == 2, upper)", 3},
    [WEIGHTED] = {"weighted", "weighted(w)", 1},
};

static ClauseKind kind_of(const Expr *clause) {
    ClauseKind kind = 0;
    while (kind < CLAUSE_COUNT && strcmp(kinds[kind].name, clause->text)) kind++;
    return kind;
}

static bool complete(Checker *checker, const Stmt *tilde, Expr *clause, bool is_seen[CLAUSE_COUNT]) {
    const ClauseKind kind = kind_of(clause);
    if (kind == CLAUSE_COUNT) {
        CHECK_ERROR(checker, clause->span,
                    "a distribution may be followed by T[low, high], right_censored(), left_censored(), "
                    "interval_censored() and weighted(), but not by '%s'; is a ';' missing before it?",
                    clause->text);
        return false;
    }
    if (kind != WEIGHTED && clause->args.count == kinds[kind].n_args - 1) {
        ExprList args =
            EXPRS(checker->arena, clause->args.items[0], ast_clone_expr(checker->arena, tilde->left));
        if (kind == INTERVAL_CENSORED) LIST_PUSH(checker->arena, args, clause->args.items[1]);
        clause->args = args;
    }
    const bool is_right = !is_seen[kind] && clause->args.count == kinds[kind].n_args;
    if (!is_right) CHECK_ERROR(checker, clause->span, "write this once, as in %s", kinds[kind].usage);
    is_seen[kind] = true;
    return is_right;
}

bool clauses_complete(Checker *checker, Stmt *tilde) {
    bool is_seen[CLAUSE_COUNT] = {0};
    LIST_EACH (clause, tilde->args)
        if (!complete(checker, tilde, *clause, is_seen)) return false;
    return true;
}

Clauses clauses_of(Arena *arena, const Stmt *tilde) {
    Clauses clauses = {0};
    for (int i = 0; tilde->kind == STMT_TILDE && i < tilde->args.count; i++) {
        const ClauseKind kind = kind_of(tilde->args.items[i]);
        Expr *const *args = tilde->args.items[i]->args.items;
        if (kind == WEIGHTED)
            clauses.weight = args[0];
        else
            LIST_PUSH(arena, clauses.censorings,
                      ((Censoring){args[0], kind == LEFT_CENSORED ? NULL : args[1],
                                   kind == RIGHT_CENSORED ? NULL : args[kinds[kind].n_args - 1]}));
    }
    return clauses;
}

#define AT_TILDE(pattern, ...) pattern_expr(arena, tilde->span, pattern, EXPRS(arena, __VA_ARGS__))

static Expr *applies(Arena *arena, const Stmt *tilde, const Censoring *censoring) {
    Expr *is_within = !censoring->above     ? AT_TILDE("$1 <= $2", tilde->left, censoring->at_most)
                      : !censoring->at_most ? AT_TILDE("$1 > $2", tilde->left, censoring->above)
                                            : AT_TILDE("$1 > $2 && $1 <= $3", tilde->left, censoring->above,
                                                       censoring->at_most);
    return AT_TILDE("censoring_flag($1) && (!" IS_SIMULATED "() || $2)", censoring->flag, is_within);
}

Expr *clauses_censor(Arena *arena, const Stmt *tilde) {
    Expr *any = ast_int(arena, tilde->span, 0);
    const Clauses clauses = clauses_of(arena, tilde);
    LIST_EACH (censoring, clauses.censorings)
        any = AT_TILDE("$1 || $2", any, applies(arena, tilde, censoring));
    return any;
}

static Expr *weighed(Arena *arena, const Stmt *tilde, Expr *value) {
    Expr *weight = clauses_of(arena, tilde).weight;
    return weight ? AT_TILDE("row_weight($1, " IS_SIMULATED "()) * $2", weight, value) : value;
}

Expr *clauses_density_part(Arena *arena, const Stmt *tilde, Expr *part) {
    if (clauses_of(arena, tilde).censorings.count)
        part = AT_TILDE("$1 ? 0 : $2", clauses_censor(arena, tilde), part);
    return weighed(arena, tilde, part);
}

/* log P(above < Y <= at_most), given that Y lies within the statement's truncation. */
static Expr *log_chance(const Checker *checker, const Stmt *tilde, Censoring range) {
    Arena *arena = checker->arena;
    const char *density = density_named(checker, tilde->value->text, TYPE_REAL);
    const bool is_int = name_suffix(density) == SUFFIX_LPMF;
    const bool has_exact_tails = sema_find_distribution(checker, tilde->value->text);
    if (range.above && range.at_most)
        range.at_most = AT_TILDE("interval_end($1, $2)", range.above, range.at_most);
    if (is_int && range.above) range.above = AT_TILDE("count_limit($1) + 1", range.above);
    if (is_int && range.at_most) range.at_most = AT_TILDE("count_limit($1)", range.at_most);

    Stmt part = *tilde;
    if (range.above)
        part.lower = tilde->lower ? AT_TILDE("max($1, $2)", range.above, tilde->lower) : range.above;
    if (range.at_most)
        part.upper = tilde->upper ? AT_TILDE("min($1, $2)", range.at_most, tilde->upper) : range.at_most;
    Expr *chance = tilde_log_mass(arena, &part, is_int, has_exact_tails, NULL);
    if (!tilde->lower && !tilde->upper) return chance;
    return AT_TILDE("$1 - $2", chance, tilde_log_mass(arena, tilde, is_int, has_exact_tails, NULL));
}

Expr *clauses_log_likelihood(Checker *checker, const Stmt *tilde, Expr *exact) {
    Arena *arena = checker->arena;
    Expr *value = exact;
    const Clauses clauses = clauses_of(arena, tilde);
    LIST_EACH (censoring, clauses.censorings)
        value = AT_TILDE("$1 ? $2 : $3", applies(arena, tilde, censoring),
                         log_chance(checker, tilde, *censoring), value);
    return weighed(arena, tilde, value);
}
