#include "sema/questions/terms.h"

#include "ast/build.h"
#include "sema/checker.h"

typedef struct {
    Arena *arena;
    TypedModel *model;
    Terms *terms;
    VariableList loops; /* the variables of those around the statement */
    ExprList controls;
} Finder;

/* The kinds of variate in an expression. */
enum { OF_DATA = 1, OF_PARAMETERS = 2, OF_CONSTANTS = 4, OF_BOTH = 8 };

static int kind_of_variate(const Finder *f, Expr *variate) {
    const Reach values = flow_reach(f->terms->flow, EXPRS(f->arena, variate), FOLLOW_VALUES);
    const bool has_data = reach_find(values, BLOCK_DATA);
    if (reach_find(values, BLOCK_PARAMETERS)) return has_data ? OF_BOTH : OF_PARAMETERS;
    if (flow_varies(f->terms->flow, variate)) return OF_BOTH;
    return has_data || variate_of(variate).anchor ? OF_DATA : OF_CONSTANTS;
}

static bool is_tail(const Expr *call) { return name_suffix(call->text) >= SUFFIX_LCDF; }

/* A tail probability at a literal, or one that is constant, only normalises something else. */
static int kinds_in(const Finder *f, Expr *expr) {
    const ExprList calls = flow_densities(f->terms->flow, expr);
    int kinds = 0;
    for (int i = 0; i < calls.count; i++) {
        const Expr *call = calls.items[i];
        const int kind = kind_of_variate(f, call->args.items[0]);
        if (!is_tail(call) || (kind != OF_CONSTANTS && flow_varies(f->terms->flow, call))) kinds |= kind;
    }
    return kinds;
}

static bool is_negative(const Expr *expr) {
    if (expr->op == OPERATOR_NEGATE) return !is_negative(expr->args.items[0]);
    return (expr->op == OPERATOR_MUL || expr->op == OPERATOR_DIV) &&
           is_negative(expr->args.items[0]) != is_negative(expr->args.items[1]);
}

/* As in `- normal_lccdf(L | mu, sigma)`, where L is the bound of a truncation and no observation. */
static bool is_normaliser(const Finder *f, Expr *addend) {
    const ExprList calls = flow_densities(f->terms->flow, addend);
    for (int i = 0; i < calls.count; i++)
        if (!is_tail(calls.items[i])) return false;
    return is_negative(addend);
}

static int kinds_of_addend(const Finder *f, Expr *addend) {
    return is_normaliser(f, addend) ? 0 : kinds_in(f, addend);
}

static TermRole role_of_kinds(int kinds) {
    if (kinds == OF_PARAMETERS) return TERM_PRIOR;
    return kinds & (OF_PARAMETERS | OF_BOTH) ? TERM_UNKNOWN : TERM_LIKELIHOOD;
}

/* With no variate to go by, a term is prior only if data have no part in it at all. */
static TermRole role_of_formula(const Finder *f, const Stmt *stmt, Expr *value) {
    ExprList all = ast_exprs(f->arena, f->controls.items, f->controls.count);
    LIST_PUSH(f->arena, all, value);
    const Reach reach = flow_reach(f->terms->flow, all, FOLLOW_CHOICES);
    if (!reach_find(reach, BLOCK_PARAMETERS)) return TERM_CONSTANT;
    const bool has_data = reach_find(reach, BLOCK_DATA) || reach_find(reach, BLOCK_TRANSFORMED_DATA);
    return has_data && stmt->kind != STMT_JACOBIAN ? TERM_UNKNOWN : TERM_PRIOR;
}

static bool is_in_scope(const Finder *f, const Expr *expr) {
    for (int i = 0; expr && i < expr->args.count; i++)
        if (!is_in_scope(f, expr->args.items[i])) return false;
    return !expr || !expr->variable || expr->variable->is_top_level || is_listed(f->loops, expr->variable);
}

static void add_variate(const Finder *f, Term *term, Expr *written, bool is_here, bool is_of_tail) {
    Variate variate = variate_of(written);
    variate.is_tail = is_of_tail;
    if (is_here)
        LIST_PUSH(f->arena, term->variates, variate);
    else
        term->has_other_variates = true;
    if (variate.anchor && variate.anchor->block < BLOCK_PARAMETERS &&
        !is_listed(term->outcomes, variate.anchor))
        LIST_PUSH(f->arena, term->outcomes, (Variable *)variate.anchor);
}

/* Those of tail probabilities count only where there is no density, as for a censored row. */
static void add_variates_in(const Finder *f, Term *term) {
    const ExprList calls = flow_densities(f->terms->flow, term->value);
    for (int tails = 0; tails <= 1 && !term->variates.count && !term->has_other_variates; tails++) {
        for (int i = 0; i < calls.count; i++) {
            Expr *variate = calls.items[i]->args.items[0];
            if (is_tail(calls.items[i]) == tails && kind_of_variate(f, variate) != OF_CONSTANTS)
                add_variate(f, term, variate, is_in_scope(f, variate), tails);
        }
    }
}

static Term *add_term(const Finder *f, const Stmt *stmt, TermRole role, Expr *value) {
    LIST_PUSH(f->arena, f->terms->terms,
              ((Term){.stmt = stmt,
                      .role = role,
                      .value = value,
                      .inputs = EXPRS(f->arena, value),
                      .controls = ast_exprs(f->arena, f->controls.items, f->controls.count)}));
    return &f->terms->terms.items[f->terms->terms.count - 1];
}

static void set_density(const Finder *f, Term *term, Density *density, Expr *variate) {
    term->density = density;
    term->inputs = ast_exprs(f->arena, density->args.items, density->args.count);
    LIST_PUSH(f->arena, term->inputs, density->lower);
    LIST_PUSH(f->arena, term->inputs, density->upper);
    add_variate(f, term, variate, true, density->suffix != SUFFIX_LPDF);
}

static bool add_margins(const Finder *f, const Stmt *stmt) {
    const ExprList outcomes = listed_outcomes(stmt);
    const Density *joint = outcomes.count ? density_of(f->arena, f->model, stmt->value, stmt->left) : NULL;
    for (int i = 0; joint && i < outcomes.count; i++) {
        Density *margin = density_of_margin(f->arena, f->model, joint, i);
        if (!margin) return false;
        Term *term = add_term(f, stmt, TERM_LIKELIHOOD, NULL);
        set_density(f, term, margin, outcomes.items[i]);
        term->inputs = ast_exprs(f->arena, joint->args.items, joint->args.count);
    }
    return joint;
}

static Term *add_tilde(const Finder *f, const Stmt *stmt) {
    Term *term = add_term(f, stmt, role_of_kinds(kind_of_variate(f, stmt->left)), NULL);
    Density *density = density_of(f->arena, f->model, stmt->value, stmt->left);
    density->lower = stmt->lower;
    density->upper = stmt->upper;
    density->clauses = clauses_of(f->arena, stmt);
    set_density(f, term, density, stmt->left);
    return term;
}

static void add_value(const Finder *f, const Stmt *stmt, TermRole role, Expr *value) {
    Term *term = add_term(f, stmt, role, value);
    Density *density = role <= TERM_LIKELIHOOD ? density_of(f->arena, f->model, value, NULL) : NULL;
    if (density && kinds_in(f, value))
        set_density(f, term, density, value->args.items[0]);
    else
        add_variates_in(f, term);
}

static Expr *signed_addend(Arena *arena, Addend addend) {
    return addend.is_negated ? ast_unary(arena, addend.expr->span, OPERATOR_NEGATE, addend.expr)
                             : addend.expr;
}

/* A likelihood stays whole, since its addends are about the same rows. Any other sum is split. */
static void add_sum(const Finder *f, const Stmt *stmt) {
    const Addends all = addends_of(f->arena, stmt->value);
    ExprList parts = {0};
    Expr *whole = NULL;
    int kinds = 0;
    for (int i = 0; i < all.count; i++) {
        if (is_listed(f->terms->accumulators, all.items[i].expr->variable)) continue;
        Expr *part = signed_addend(f->arena, all.items[i]);
        LIST_PUSH(f->arena, parts, part);
        kinds |= kinds_of_addend(f, part);
        whole = whole ? ast_binary(f->arena, stmt->span, OPERATOR_ADD, whole, part) : part;
    }

    if (kinds && role_of_kinds(kinds) == TERM_LIKELIHOOD) {
        add_value(f, stmt, TERM_LIKELIHOOD, whole);
        return;
    }
    for (int i = 0; i < parts.count; i++) {
        const int own = kinds_of_addend(f, parts.items[i]);
        TermRole role = own ? role_of_kinds(own) : role_of_formula(f, stmt, parts.items[i]);
        if (!own && role == TERM_UNKNOWN && kinds == OF_PARAMETERS) role = TERM_PRIOR;
        if (!own && role == TERM_PRIOR && kinds & OF_DATA) role = TERM_UNKNOWN;
        if (own)
            add_value(f, stmt, role, parts.items[i]);
        else
            add_term(f, stmt, role, parts.items[i]);
    }
}

static void find_hidden(void *context, Expr *expr) {
    const Suffix suffix = expr->kind == EXPR_CALL ? name_suffix(expr->text) : SUFFIX_NONE;
    *(bool *)context |=
        suffix == SUFFIX_LP || suffix == SUFFIX_JACOBIAN || expr->callee.builtin == BUILTIN_TARGET;
}

static bool hides_terms(const Stmt *stmt) {
    bool hides = false;
    Stmt own = {.left = stmt->left, .value = stmt->value, .args = stmt->args};
    visit_exprs(&own, find_hidden, &hides);
    return hides;
}

static bool adds_to_target(const Finder *f, const Stmt *stmt) {
    if (stmt->kind == STMT_TARGET || stmt->kind == STMT_JACOBIAN) return true;
    return is_listed(f->terms->accumulators,
                     stmt->kind == STMT_ASSIGN ? stmt->left->variable : stmt->variable);
}

static Expr *checked_here(const Finder *f, const Expr *expr) {
    Checker *checker = f->model->checker;
    const int n_outer = checker->frame.scope.count;
    for (int i = 0; i < f->loops.count; i++)
        scope_push(f->arena, &checker->frame, (Binding){f->loops.items[i], ACCESS_LOOP});
    Expr *copy = ast_clone_expr(f->arena, expr);
    check_expr(checker, copy);
    checker->frame.scope.count = n_outer;
    return copy;
}

static void find_in(Finder *f, const Stmt *stmt) {
    if (!stmt) return;
    if (hides_terms(stmt)) {
        add_term(f, stmt, TERM_UNKNOWN, NULL);
    } else if (stmt->outcomes.count) {
        Term *term = add_term(f, stmt, TERM_LIKELIHOOD, stmt->value);
        for (int i = 0; i < stmt->outcomes.count; i++) {
            Expr *outcome = checked_here(f, stmt->outcomes.items[i]);
            const bool may_be_missing = stmt->outcomes.count > 1 && outcome->kind == EXPR_TERNARY;
            add_variate(f, term, may_be_missing ? outcome->args.items[1] : outcome, true, false);
            term->variates.items[i].presence = may_be_missing ? outcome->args.items[0] : NULL;
        }
    } else if (stmt->kind == STMT_TILDE) {
        if (!add_margins(f, stmt)) add_tilde(f, stmt);
    } else if (adds_to_target(f, stmt)) {
        add_sum(f, stmt);
    }
    const int n_loops = f->loops.count, n_controls = f->controls.count;
    exprs_append(f->arena, &f->controls, stmt_controls(f->arena, stmt));
    if (stmt->body && stmt->variable) LIST_PUSH(f->arena, f->loops, stmt->variable);
    find_in(f, stmt->body);
    find_in(f, stmt->otherwise);
    for (int i = 0; i < stmt->statements.count; i++) find_in(f, stmt->statements.items[i]);
    f->loops.count = n_loops;
    f->controls.count = n_controls;
}

static void add_implicit_priors(Finder *f) {
    VariableList with_priors = {0};
    for (const Term *term = f->terms->terms.items; term < f->terms->terms.items + f->terms->terms.count;
         term++)
        for (int i = 0; i < term->variates.count; i++)
            LIST_PUSH(f->arena, with_priors, (Variable *)term->variates.items[i].anchor);
    Checker *checker = f->model->checker;
    Diags *const diags = checker->diags;
    for (int i = 0; i < f->model->blocks[BLOCK_PARAMETERS].count; i++) {
        const Variable *variable = f->model->blocks[BLOCK_PARAMETERS].items[i]->variable;
        Stmt *prior = variable && !is_listed(with_priors, variable) ? flat_prior(f->arena, variable) : NULL;
        if (!prior) continue;
        checker->diags = &(Diags){.arena = f->arena};
        check_tilde(checker, prior);
        if (checker->diags->n_errors) continue;
        LIST_PUSH(f->arena, f->terms->body, prior);
        add_tilde(f, prior)->is_implicit = true;
    }
    checker->diags = diags;
}

/* A constant that is added only for some values of an outcome is part of that outcome's probability. */
static void settle_outcomes(Arena *arena, Terms *terms) {
    Term *const first = terms->terms.items, *const end = first + terms->terms.count;
    for (const Term *term = first; term < end; term++)
        for (int i = 0; i < term->outcomes.count; i++)
            LIST_PUSH(arena, terms->outcomes, term->outcomes.items[i]);
    for (Term *term = first; term < end; term++) {
        if (term->role != TERM_CONSTANT) continue;
        const Reach choices = flow_reach(terms->flow, term->controls, FOLLOW_CHOICES);
        for (int i = 0; i < terms->outcomes.count; i++)
            if (reach_has(choices, terms->outcomes.items[i]) &&
                !flow_reads(terms->flow, term->value, terms->outcomes.items[i], FOLLOW_VALUES))
                term->role = TERM_LIKELIHOOD;
    }
}

Terms *terms_find(Arena *arena, TypedModel *model) {
    Terms *terms = ARENA_NEW(arena, Terms);
    terms->flow = flow_new(arena, model);
    ast_append(arena, &terms->body, model->blocks[BLOCK_TRANSFORMED_PARAMETERS]);
    ast_append(arena, &terms->body, model->blocks[BLOCK_MODEL]);
    terms->accumulators = find_accumulators(arena, terms->body);
    Finder finder = {.arena = arena, .model = model, .terms = terms};
    for (int i = 0; i < terms->body.count; i++) find_in(&finder, terms->body.items[i]);
    settle_outcomes(arena, terms);
    add_implicit_priors(&finder);
    return terms;
}

const Term *terms_of(const Terms *terms, const Stmt *stmt, const Term **first) {
    const Term *term = terms->terms.items, *end = term + terms->terms.count;
    while (term < end && term->stmt != stmt) term++;
    *first = term;
    while (term < end && term->stmt == stmt) term++;
    return term;
}

bool terms_check_known(const Terms *terms, BmodError *error) {
    for (int i = 0; i < terms->terms.count; i++) {
        const Term *term = &terms->terms.items[i];
        if (term->role != TERM_UNKNOWN) continue;
        return refuse_at(term->stmt->span, error,
                         "bmod cannot tell whether this is prior or likelihood, since %s",
                         hides_terms(term->stmt) ? "a function adds it to the target"
                         : term->density || term->variates.count || term->has_other_variates
                             ? "it is a distribution of both data and parameters. Put the data alone on the "
                               "left, as in y ~ shifted(lognormal(mu, sigma), ndt); missing cells need a `~` "
                               "apart from the observed ones, which the short form writes"
                             : "it is not written as a distribution of something");
    }
    return true;
}
