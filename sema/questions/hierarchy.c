/* A hierarchy is written in one of two ways: the prior of the levels has parameters, or it is a fixed one
 * about 0, and the model multiplies these standard scores by a scale. */
#include "sema/questions/hierarchy.h"

#include "ast/query.h"
#include "sema/questions/deriver.h"

#include <string.h>

typedef struct {
    Deriver d; /* which writes nothing */
    Hierarchy hierarchy;
    VariableList scores; /* parameters with a fixed prior about 0, and values that are linear in them */
    bool has_grown;
} Finder;

static const char *name_of(const Expr *size) { return size->kind == EXPR_NAME ? size->text : NULL; }

static bool is_by_row(const Finder *f, const Variable *variable) {
    const SchemaFrame *frame =
        variable->sizes.count ? schema_frame(f->d.model->schema, name_of(variable->sizes.items[0])) : NULL;
    return frame && !frame->lacks && !frame->is_distinct;
}

static Varying *varying_of(const Finder *f, const Variable *variable) {
    for (int i = 0; i < f->hierarchy.parameters.count; i++)
        if (f->hierarchy.parameters.items[i].variable == variable) return &f->hierarchy.parameters.items[i];
    return NULL;
}

static const Term *prior_of(const Finder *f, const Variable *variable) {
    EACH_TERM(term, &f->d) {
        if (term->role == TERM_PRIOR && term->density && term->variates.items[0].anchor == variable)
            return term;
    }
    return NULL;
}

static VariableList reached_by(const Finder *f, Expr *expr, Follow follow) {
    return flow_reach(f->d.terms->flow, EXPRS(f->d.arena, expr), follow).variables;
}

/* As 0, [0, 0]', rep_vector(0, K) and zeros_vector(K) are. */
static bool is_zero(const Expr *expr) {
    double value = 0;
    if (ast_literal(expr, &value)) return value == 0;
    if (expr->kind == EXPR_CALL)
        return !strncmp(expr->text, "zeros_", strlen("zeros_")) ||
               (!strncmp(expr->text, "rep_", strlen("rep_")) && is_zero(expr->args.items[0]));
    bool are_all_zero = expr->kind == EXPR_ROW || expr->op == OPERATOR_TRANSPOSE;
    for (int i = 0; are_all_zero && i < expr->args.count; i++) are_all_zero = is_zero(expr->args.items[i]);
    return are_all_zero;
}

static bool is_about_zero(const Term *prior) {
    const Variable *variable = prior->variates.items[0].anchor;
    bool has_zero = !prior->density->args.count;
    for (int i = 0; i < prior->density->args.count; i++) has_zero |= is_zero(prior->density->args.items[i]);
    return has_zero && !variable->lower && !variable->upper;
}

/* Whether it stands bare after a likelihood's first argument, as sigma does in y ~ normal(mu, sigma). */
static bool is_noise_scale(const Finder *f, const Variable *variable) {
    EACH_TERM(term, &f->d) {
        for (int i = 1; is_simple_likelihood(term) && i < term->density->args.count; i++)
            if (term->density->args.items[i]->variable == variable) return true;
    }
    return false;
}

/* A prior such as normal(0, 10 * sigma) only takes its unit from the outcome's noise. */
static bool has_hyperparameters(const Finder *f, const Term *prior) {
    const VariableList inputs = flow_reach(f->d.terms->flow, prior->inputs, FOLLOW_CHOICES).variables;
    for (int i = 0; i < inputs.count; i++)
        if (inputs.items[i]->block == BLOCK_PARAMETERS && !is_noise_scale(f, inputs.items[i])) return true;
    return false;
}

static bool is_product(const Expr *expr) {
    return expr->op == OPERATOR_MUL || expr->op == OPERATOR_ELT_MUL ||
           (expr->kind == EXPR_CALL && !strcmp(expr->text, "dot_product"));
}

static bool is_quotient(const Expr *expr) { return expr->op == OPERATOR_DIV || expr->op == OPERATOR_ELT_DIV; }

static bool is_made_of_scores(const Finder *f, const Expr *expr) {
    Expr *const *args = expr->args.items;
    if (expr->kind == EXPR_NAME) return is_listed(f->scores, expr->variable);
    if (is_product(expr)) return is_made_of_scores(f, args[0]) != is_made_of_scores(f, args[1]);
    if (expr->kind == EXPR_INDEX || is_quotient(expr)) return is_made_of_scores(f, args[0]);
    bool are_all = expr->kind == EXPR_ROW || expr->op == OPERATOR_ADD || expr->op == OPERATOR_SUB ||
                   expr->op == OPERATOR_NEGATE || expr->op == OPERATOR_TRANSPOSE ||
                   (expr->kind == EXPR_CALL && !strcmp(expr->text, "mean"));
    for (int i = 0; are_all && i < expr->args.count; i++) are_all = is_made_of_scores(f, args[i]);
    return are_all;
}

static void add_derived_score(void *context, Stmt *stmt) {
    Finder *f = context;
    const Variable *variable = defined_by(stmt);
    if (!variable || !stmt->value || is_listed(f->scores, variable) || !is_made_of_scores(f, stmt->value))
        return;
    LIST_PUSH(f->d.arena, f->scores, (Variable *)variable);
    f->has_grown = true;
}

static bool shares_factor(const Varying *one, const Varying *other) {
    for (int i = 0; i < one->factors.count; i++)
        if (bmod_has_word(&other->factors, one->factors.items[i])) return true;
    return false;
}

/* A scale is made of continuous parameters, and is the same for all the rows and levels of the scores. */
static bool has_scale(const Finder *f, Expr *expr, const Varying *scores) {
    if (is_product(expr) || is_quotient(expr))
        return has_scale(f, expr->args.items[0], scores) || has_scale(f, expr->args.items[1], scores);
    const VariableList inputs = reached_by(f, expr, FOLLOW_VALUES);
    bool has_parameter = false;
    for (int i = 0; i < inputs.count; i++) {
        const Variable *input = inputs.items[i];
        if (input->block == BLOCK_DATA && ast_mentions(expr, input) && is_by_row(f, input)) return false;
        if (input->block != BLOCK_PARAMETERS) continue;
        const Varying *varying = varying_of(f, input);
        const Term *prior = prior_of(f, input);
        if (is_listed(f->scores, input) || (prior && is_discrete_prior(&f->d, prior)) ||
            (varying && (varying->is_by_row || shares_factor(varying, scores))))
            return false;
        has_parameter = true;
    }
    return has_parameter;
}

static void mark_scaled(void *context, Expr *expr) {
    Finder *f = context;
    const int n_sides = is_product(expr) ? 2 : is_quotient(expr);
    for (int side = 0; side < n_sides; side++) {
        if (!is_made_of_scores(f, expr->args.items[side])) continue;
        const VariableList inputs = reached_by(f, expr->args.items[side], FOLLOW_VALUES);
        for (int i = 0; i < inputs.count; i++) {
            Varying *varying = is_listed(f->scores, inputs.items[i]) ? varying_of(f, inputs.items[i]) : NULL;
            if (varying) varying->is_pooled |= has_scale(f, expr->args.items[!side], varying);
        }
    }
}

static void find_non_centred(Finder *f) {
    Stmt body = {.kind = STMT_BLOCK, .statements = f->d.terms->body};
    do {
        f->has_grown = false;
        visit_stmts(&body, add_derived_score, f);
    } while (f->has_grown);
    visit_exprs(&body, mark_scaled, f);
}

/* A reduction is a single value that is computed from something as long as the rows or levels. */
static void find_reduced(Finder *f) {
    ExprList inputs = {0};
    EACH_TERM(term, &f->d) exprs_append(f->d.arena, &inputs, term->inputs);
    const VariableList needed = flow_reach(f->d.terms->flow, inputs, FOLLOW_CHOICES).variables;
    for (int i = 0; i < needed.count; i++) {
        Variable *variable = needed.items[i];
        if (!variable->is_top_level || type_rank(variable->type) || variable->block == BLOCK_DATA) continue;
        const VariableList parts =
            reached_by(f, &(Expr){.kind = EXPR_NAME, .variable = variable}, FOLLOW_ANYTHING);
        for (int k = 0; k < parts.count; k++)
            LIST_PUSH(f->d.arena, f->hierarchy.reduced, parts.items[k]->name);
    }
}

/* Also through the priors of other parameters of the row, as a measurement depends on the class of its true
 * value. */
static bool depends_on(const Finder *f, const Term *term, const Variable *variable) {
    VariableList seen = flow_reach(f->d.terms->flow, term->inputs, FOLLOW_CHOICES).variables;
    for (int i = 0; i < seen.count; i++) {
        const Term *prior = is_by_row(f, seen.items[i]) ? prior_of(f, seen.items[i]) : NULL;
        const VariableList more =
            prior ? flow_reach(f->d.terms->flow, prior->inputs, FOLLOW_CHOICES).variables : (VariableList){0};
        for (int k = 0; k < more.count; k++)
            if (!is_listed(seen, more.items[k])) LIST_PUSH(f->d.arena, seen, more.items[k]);
    }
    return is_listed(seen, variable);
}

static void find_outcomes(const Finder *f, Varying *varying) {
    int n_terms = 0;
    EACH_TERM(term, &f->d) {
        if (!depends_on(f, term, varying->variable)) continue;
        varying->is_in_prior |= term->role != TERM_LIKELIHOOD;
        if (term->role != TERM_LIKELIHOOD) continue;
        n_terms++;
        for (int i = 0; i < term->outcomes.count; i++)
            LIST_PUSH(f->d.arena, varying->outcomes, term->outcomes.items[i]->name);
    }
    varying->is_shared = n_terms > 1;
}

typedef struct {
    const Finder *f;
    Varying *container;
} IndexSearch;

/* Finds k in a[k], and in r[1, k] where r is made from the container and is as long. */
static void add_positions(void *context, Expr *expr) {
    const IndexSearch *search = context;
    const Deriver *d = &search->f->d;
    const Variable *own = search->container->variable;
    const Variable *indexed = expr->kind == EXPR_INDEX ? expr->args.items[0]->variable : NULL;
    if (!indexed || !flow_reads(d->terms->flow, expr->args.items[0], own, FOLLOW_VALUES)) return;
    for (int i = 1; i < expr->args.count && i <= indexed->sizes.count; i++) {
        const Variable *index = ast_root(expr->args.items[i])->variable;
        const SchemaVariable *entry = index ? schema_variable(d->model->schema, index->name) : NULL;
        for (int k = 0; entry && entry->as == AS_NUMBER && k < own->sizes.count; k++)
            if (ast_expr_equal(own->sizes.items[k], indexed->sizes.items[i - 1]))
                LIST_PUSH(d->arena, search->container->factors, entry->column);
    }
}

/* The times of a series are no population that has a typical member. */
static bool is_series(const Finder *f, const Varying *it) {
    bool found = false;
    LIST_EACH (size, it->factors) {
        const SchemaFactor *factor = schema_factor(f->d.model->schema, *size);
        found |= factor && factor->is_series;
    }
    return found;
}

static void add_parameter(Finder *f, const Variable *variable) {
    Arena *arena = f->d.arena;
    Varying it = {variable, .is_by_row = is_by_row(f, variable)};
    for (int i = 0; i < variable->sizes.count; i++)
        if (schema_factor(f->d.model->schema, name_of(variable->sizes.items[i])))
            LIST_PUSH(arena, it.factors, variable->sizes.items[i]->text);
    it.is_container = !it.is_by_row && !it.factors.count;
    if (it.is_container && variable->sizes.count)
        visit_exprs(&(Stmt){.kind = STMT_BLOCK, .statements = f->d.terms->body}, add_positions,
                    &(IndexSearch){f, &it});
    if (!it.is_by_row && !it.factors.count) return;
    const Term *prior = prior_of(f, variable);
    if (prior) {
        const bool is_plain = check_plain_prior(&f->d, prior) && !is_sorted(variable);
        it.is_discrete = is_discrete_prior(&f->d, prior);
        it.is_pooled = has_hyperparameters(f, prior) && !is_series(f, &it);
        it.has_centre = is_plain && !it.is_discrete && has_centre(&f->d, prior);
        it.is_summable = is_plain && !it.is_container && has_nodes(&f->d, prior) && it.factors.count <= 1 &&
                         !bmod_has_word(&f->hierarchy.reduced, variable->sizes.items[0]->text);
        find_outcomes(f, &it);
        if (!it.is_pooled && !is_series(f, &it) && is_about_zero(prior))
            LIST_PUSH(arena, f->scores, (Variable *)variable);
    }
    LIST_PUSH(arena, f->hierarchy.parameters, it);
}

Hierarchy hierarchy_of(Arena *arena, TypedModel *model) {
    BmodError unused;
    Finder f = {.d = {arena, model, .terms = terms_find(arena, model), .error = &unused}};
    find_reduced(&f);
    const StmtList declarations = model->blocks[BLOCK_PARAMETERS];
    for (int i = 0; i < declarations.count; i++)
        if (declarations.items[i]->variable) add_parameter(&f, declarations.items[i]->variable);
    if (f.scores.count) find_non_centred(&f);
    return f.hierarchy;
}
