#include "sema/questions/restate.h"

#include "ast/query.h"
#include "sema/pattern.h"
#include "sema/questions/interval.h"

#include <string.h>

typedef struct {
    Arena *arena;
    TypedModel *model;
    Restatement how;
    Terms *terms;
    ModelSites sites;
    FunctionList rewritten; /* the model's own, whose bodies have been dealt with */
    BmodError *error;
} Restater;

/* A sum over discrete parameters lists its outcomes, and a transformed one would get a Jacobian. */
static void rename_outcomes(const Restater *r, const Expr *written, const Expr *raw) {
    for (int t = 0; t < r->terms->terms.count; t++) {
        const ExprList outcomes = r->terms->terms.items[t].stmt->outcomes;
        for (int i = 0; i < outcomes.count; i++)
            outcomes.items[i] = ast_replace(r->arena, outcomes.items[i], written, raw);
    }
}

static bool replace_site(const Restater *r, const Site *site, Expr *call) {
    ExprList neighbours =
        EXPRS(r->arena, site->variate.written, site->call, site->density->lower, site->density->upper);
    const Expr *raw = call->args.items[0];
    Expr *is_atom = r->how == RESTATE_MARKED && !type_rank(site->variate.written->type)
                        ? density_is_atom(r->arena, r->model, site->density, site->variate.written)
                        : NULL;
    if (is_atom) call = pattern_expr(r->arena, call->span, "$1 ? 0 : $2", EXPRS(r->arena, is_atom, call));
    if (site->tilde) {
        exprs_append(r->arena, &neighbours, site->tilde->args);
        call = clauses_log_likelihood(r->model->checker, site->tilde, call);
    }
    if (!check_beside(r->arena, r->model, call, neighbours, r->error)) return false;
    rename_outcomes(r, site->variate.written, raw);
    if (site->tilde)
        *site->tilde = (Stmt){.kind = STMT_TARGET, .span = site->tilde->span, .value = call};
    else
        *site->call = *call;
    return true;
}

/* True the first time only. */
static bool begin_function(Restater *r, const Function *function) {
    for (int i = 0; i < r->rewritten.count; i++)
        if (r->rewritten.items[i] == function) return false;
    LIST_PUSH(r->arena, r->rewritten, (Function *)function);
    return true;
}

static Expr *unscaled(const Variate *variate) {
    return variate->is_invertible ? variate->raw : variate->written;
}

static Expr *mark_of(const Restater *r, Span span, Expr *variate, const Density *density) {
    const char *pattern = !type_rank(variate->type) || (density && density->has_scalar_items)
                              ? "marked_lpdf($1)"
                          : density && density->is_sequence ? "marked_rows_lpdf($1)"
                                                            : "marked_whole_lpdf($1)";
    return pattern_expr(r->arena, span, pattern, EXPRS(r->arena, variate));
}

/* What the body of a density that the model writes out as a formula returns. */
typedef struct {
    Arena *arena;
    const Function *function;
    StmtList of_variate; /* the returns whose values may be computed from the variate */
} Returns;

static bool may_read_variate(const Function *function, const Expr *expr) {
    for (int i = 0; expr && i < expr->args.count; i++)
        if (may_read_variate(function, expr->args.items[i])) return true;
    return expr && expr->variable &&
           (expr->variable == function->parameters.items[0] ||
            !is_listed(function->parameters, expr->variable));
}

static void find_returns(void *context, Stmt *stmt) {
    Returns *returns = context;
    if (stmt->kind == STMT_RETURN && may_read_variate(returns->function, stmt->value))
        LIST_PUSH(returns->arena, returns->of_variate, stmt);
}

/* In `if (y == 0) return log(p); return ...;` the first is a probability. */
static bool mark_formula(Restater *r, const Site *site) {
    const Function *function = site->density->checked;
    Returns returns = {r->arena, function, {0}};
    visit_stmts(function->body, find_returns, &returns);
    if (!returns.of_variate.count)
        return replace_site(r, site, mark_of(r, site->call->span, unscaled(&site->variate), NULL));
    if (!begin_function(r, function)) return true;
    Variable *variate = function->parameters.items[0];
    Expr name = {.kind = EXPR_NAME, .text = variate->name, .type = variate->type, .variable = variate};
    for (int i = 0; i < returns.of_variate.count; i++) {
        Stmt *stmt = returns.of_variate.items[i];
        stmt->value = mark_of(r, name.span = stmt->span, &name, NULL);
        if (!check_beside(r->arena, r->model, stmt->value, EXPRS(r->arena, &name), r->error)) return false;
    }
    return true;
}

static bool mark_site(Restater *r, const Site *site) {
    if (site->measure != OF_DENSITY) return true;
    if (!site->is_users)
        return replace_site(r, site, mark_of(r, site->call->span, unscaled(&site->variate), site->density));
    const Sites within = sites_within(r->arena, r->model, site);
    if (!within.count) return mark_formula(r, site);
    const bool is_new = begin_function(r, site->density->checked);
    for (int i = 0; is_new && i < within.count; i++)
        if (!mark_site(r, &within.items[i])) return false;
    return true;
}

/* How often a function's body computes with its variate, other than to compare it or to take its density. */
typedef struct {
    const Variable *variate;
    int count;
} Uses;

static void count_uses(void *context, Expr *expr) {
    Uses *uses = context;
    uses->count += expr->variable == uses->variate;
    const bool compares = expr->op >= OPERATOR_EQ && expr->op <= OPERATOR_GE;
    const bool takes_first = expr->kind == EXPR_CALL && (suffix_has_variate(name_suffix(expr->text)) ||
                                                         builtin_is_size(expr->callee.builtin));
    for (int i = 0; i < expr->args.count && (compares || (takes_first && !i)); i++)
        uses->count -= ast_root(expr->args.items[i])->variable == uses->variate;
}

/* Whether the model's own density is a mixture of others, so that rounding those rounds it. */
static bool only_combines(const Restater *r, const Site *site) {
    const Function *function = site->density->checked;
    for (int i = 0; i < r->sites.of_parameters.count; i++)
        if (r->sites.of_parameters.items[i].density->checked == function) return false;
    Uses uses = {function->parameters.items[0], 0};
    visit_exprs(function->body, count_uses, &uses);
    return !uses.count && !site->density->lower && !site->density->upper &&
           unscaled(&site->variate) == site->variate.written;
}

static bool round_site(Restater *r, const Site *site, Rounding rounding) {
    if (site->measure != OF_DENSITY) return true;
    if (has_intervals(r->model, site))
        return replace_site(
            r, site, interval_call(r->arena, r->model, site, unscaled(&site->variate), rounding, r->how));
    if (site->is_users && only_combines(r, site)) {
        if (!begin_function(r, site->density->checked)) return true;
        const Sites within = sites_within(r->arena, r->model, site);
        for (int i = 0; i < within.count; i++)
            if (!round_site(r, &within.items[i], rounding)) return false;
        if (within.count) return true;
    }
    const char *name = site->density->name;
    return refuse_at(site->call->span, r->error, "'%s' has no CDF to find it with. %s", name,
                     site->is_users && site->density->has_scalar_items
                         ? arena_printf(r->arena, "Define %s_lcdf", name)
                         : "Use a distribution of single numbers that has one");
}

static const Rounding *rounding_of(const Restater *r, Roundings roundings, const Site *site) {
    if (!site->variate.anchor) return NULL;
    const char *name = schema_source_of(r->model->schema, site->variate.anchor->name);
    for (int i = 0; i < roundings.count; i++)
        if (!strcmp(roundings.items[i].outcome, name)) return &roundings.items[i];
    return NULL;
}

/* A formula of the outcome beside its density, such as a Jacobian, has no place in a probability. */
static bool check_roundable(const Restater *r, const Site *site) {
    const Variable *outcome = site->variate.anchor;
    const Span *formula = flow_varies(r->terms->flow, site->variate.written) ? &site->call->span : NULL;
    for (const Term *term = r->terms->terms.items; term < r->terms->terms.items + r->terms->terms.count;
         term++)
        if (term->role == TERM_LIKELIHOOD &&
            flow_reads(r->terms->flow, term->value, outcome, FOLLOW_FORMULAS))
            formula = &term->stmt->span;
    for (BlockKind block = BLOCK_TRANSFORMED_PARAMETERS; r->how == RESTATE_UNSCALED && block < BLOCK_COUNT;
         block++)
        for (int i = 0; i < r->model->blocks[block].count; i++) {
            Variable *own = r->model->blocks[block].items[i]->variable;
            if (own && !strcmp(own->name, "log_lik") &&
                flow_reads(r->terms->flow, &(Expr){.kind = EXPR_NAME, .variable = own}, outcome,
                           FOLLOW_FORMULAS))
                formula = &own->span;
        }
    return !formula || refuse_at(*formula, r->error,
                                 "this holds a formula of %s, of which bmod has no CDF. Write a distribution "
                                 "alone, with any transform in its variate",
                                 outcome->name);
}

bool model_restate(Arena *arena, TypedModel *model, Restatement how, Roundings roundings, BmodError *error) {
    Restater r = {arena, model, how, terms_find(arena, model), .error = error};
    r.sites = sites_of_model(arena, model, r.terms->flow);
    const Site *const first = r.sites.of_data.items, *const end = first + r.sites.of_data.count;
    for (const Site *site = first; site < end; site++)
        if (site->measure == OF_DENSITY && rounding_of(&r, roundings, site) && !check_roundable(&r, site))
            return false;
    for (const Site *site = first; site < end; site++) {
        const Rounding *rounding = rounding_of(&r, roundings, site);
        if (rounding ? !round_site(&r, site, *rounding) : how == RESTATE_MARKED && !mark_site(&r, site))
            return false;
    }
    return true;
}
