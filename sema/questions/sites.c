#include "sema/questions/sites.h"

#include "sema/checker.h"
#include "sema/questions/deriver.h"

typedef struct {
    Arena *arena;
    const TypedModel *model;
    Sites all;
} Search;

static Measure measure_of(const Density *density) {
    if (density->suffix != SUFFIX_LPDF) return density->suffix == SUFFIX_LCDF ? OF_LOWER_TAIL : OF_UPPER_TAIL;
    const bool is_of_ints = density->checked->parameters.items[0]->type.base == BASE_INT;
    return is_of_ints || name_suffix(density->function) >= SUFFIX_LPMF ? OF_MASS : OF_DENSITY;
}

static void add_site(Search *search, Stmt *tilde, Expr *call) {
    Density *density = density_of(search->arena, search->model, call, tilde ? tilde->left : NULL);
    if (!density) return;
    if (tilde) density->lower = tilde->lower, density->upper = tilde->upper;
    LIST_PUSH(search->arena, search->all,
              ((Site){tilde, call, variate_of(tilde ? tilde->left : call->args.items[0]), density,
                      measure_of(density), !span_is_library(density->checked->span)}));
}

static void search_expr(void *search, Expr *expr) {
    if (expr->kind == EXPR_CALL && suffix_has_variate(name_suffix(expr->text))) add_site(search, NULL, expr);
}

static void search_stmt(void *search, Stmt *stmt) {
    if (stmt->kind == STMT_TILDE)
        add_site(search, stmt, stmt->value);
    else
        visit_exprs(&(Stmt){.value = stmt->value}, search_expr, search);
}

ModelSites sites_of_model(Arena *arena, const TypedModel *model, Flow *flow) {
    Search search = {.arena = arena, .model = model};
    for (BlockKind block = BLOCK_TRANSFORMED_PARAMETERS; block < BLOCK_COUNT; block++)
        visit_stmts(&(Stmt){.kind = STMT_BLOCK, .statements = model->blocks[block]}, search_stmt, &search);
    ModelSites sites = {0};
    for (const Site *site = search.all.items; site < search.all.items + search.all.count; site++) {
        const Variable *anchor = site->variate.anchor;
        if (anchor ? anchor->block < BLOCK_PARAMETERS : !flow_varies(flow, site->variate.written))
            LIST_PUSH(arena, sites.of_data, *site);
        else
            LIST_PUSH(arena, sites.of_parameters, *site);
    }
    return sites;
}

Sites sites_within(Arena *arena, const TypedModel *model, const Site *site) {
    const Function *function = site->density->checked;
    Search search = {.arena = arena, .model = model};
    if (site->is_users && !function->is_recursive) visit_stmts(function->body, search_stmt, &search);
    Sites sites = {0};
    for (const Site *inner = search.all.items; inner < search.all.items + search.all.count; inner++)
        if (ast_mentions(inner->variate.written, function->parameters.items[0]))
            LIST_PUSH(arena, sites, *inner);
    return sites;
}

static void bind_variable(void *context, Expr *expr) {
    Checker *checker = context;
    if (expr->variable && !scope_find(checker, expr->variable->name))
        scope_push(checker->arena, &checker->frame, (Binding){expr->variable, ACCESS_ARGUMENT});
}

bool check_beside(Arena *arena, TypedModel *model, Expr *expr, ExprList neighbours, BmodError *error) {
    Checker *checker = model->checker;
    const Frame outer = checker->frame;
    Diags *const diags = checker->diags, own = {.arena = arena};
    checker->frame = (Frame){.block = BLOCK_MODEL};
    checker->diags = &own;
    visit_exprs(&(Stmt){.args = neighbours}, bind_variable, checker);
    check_expr(checker, expr);
    mark_recursion(checker);
    checker->frame = outer;
    checker->diags = diags;
    for (int i = 0; i < own.list.count; i++)
        if (own.list.items[i].level == DIAG_ERROR)
            return refuse_at(expr->span, error, "this cannot be rewritten (%s)", own.list.items[i].message);
    return true;
}
