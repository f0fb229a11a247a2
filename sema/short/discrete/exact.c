/* With no continuous parameter, the generated quantities begin with a table of all joint states. Its loop has
 * local variables with the model's own names. runtime/exact/exact.h says how it is read. */
#include "sema/short/discrete/discrete.h"

typedef struct {
    Expansion *x;
    Span span;
    Expr *n_states, *priors, *likelihoods;
    StmtList declarations, body;
} Table;

/* A random derived value has no single value in a state. */
static bool has_exact_posterior(const Expansion *x) {
    for (int i = 0; i < x->defined.count; i++) {
        const Symbol *symbol = x->defined.items[i];
        if (symbol->is_random || (symbol->role == ROLE_PARAMETER && !symbol->discrete)) return false;
    }
    return x->summing == SUM_ALL;
}

static void count_table(Table *t) {
    Expansion *x = t->x;
    Expr *product = ast_real(x->arena, t->span, 1);
    for (int i = 0; i < x->discretes.count; i++) {
        const Discrete *discrete = x->discretes.items[i];
        product = QUOTE_EXPR(x, t->span, range_rank(discrete->symbol->range) ? "$1 * $2 ^ $3" : "$1 * $2",
                             product, discrete->count, count_of(x, &prior_of(x, discrete)->place, t->span));
    }
    add_statements(x, BLOCK_TRANSFORMED_DATA,
                   QUOTE(x, t->span, "int $1 = $2 <= $3 ? to_int(round($2)) : 0;", t->n_states, product,
                         ast_int(x->arena, t->span, MAX_STATES)));
}

static Stmt *as_local(Expansion *x, const Stmt *stmt) {
    Stmt *copy = ast_clone_stmt(x->arena, stmt);
    if (copy->kind != STMT_DECLARE) return copy;
    const Variable *variable = copy->variable;
    copy->variable = ast_variable(x->arena, variable->span, variable->name, variable->type);
    copy->variable->sizes = variable->sizes;
    return copy;
}

/* The number of a state has a digit for each element of each parameter, the first the slowest. */
static void take_digits(Table *t, const Discrete *discrete) {
    Expansion *x = t->x;
    const Symbol *symbol = discrete->symbol;
    const TildeTerm *prior = prior_of(x, discrete);
    x->bound = discrete->bit;
    const StmtList element =
        QUOTE(x, symbol->span,
              "{ stride = stride %/% $1; int $2 = (state - 1) %/% stride % $1 + 1; $3 = $4; prior += $5; }",
              discrete->count, discrete->state, element_at(x, &prior->place, symbol->name, symbol->span),
              discrete_value(x, discrete), log_density_of(x, prior, &prior->place, NULL));
    x->bound = 0;
    LIST_PUSH(x->arena, t->body,
              as_local(x, AST_STMT(x->arena, .kind = STMT_DECLARE, .span = symbol->span,
                                   .variable = symbol->variable)));
    LIST_PUSH(x->arena, t->body, loop_over(x, &prior->place, element.items[0]));
}

static StmtList add_likelihood(const Table *t) {
    Expansion *x = t->x;
    StmtList statements = {0};
    for (int i = 0; i < x->terms.count; i++) {
        const TildeTerm *term = &x->terms.items[i];
        if (term->variate && term->variate->discrete) continue;
        const StmtList addition =
            QUOTE(x, term->stmt->span, "likelihood += $1;", log_density_of(x, term, &term->place, NULL));
        LIST_PUSH(x->arena, statements, loop_over(x, &term->place, addition.items[0]));
    }
    return statements;
}

static void declare_table(Table *t, const char *name, Type element, ExprList sizes) {
    Expansion *x = t->x;
    Variable *table = ast_variable(
        x->arena, t->span, name,
        (Type){element.base == BASE_INT ? BASE_REAL : element.base, .array_rank = element.array_rank + 1});
    LIST_PUSH(x->arena, table->sizes, ast_clone_expr(x->arena, t->n_states));
    for (int i = 0; i < sizes.count; i++)
        LIST_PUSH(x->arena, table->sizes, ast_clone_expr(x->arena, sizes.items[i]));
    table->is_unsaved = true;
    LIST_PUSH(x->arena, x->schema->internal, name);
    LIST_PUSH(x->arena, t->declarations,
              AST_STMT(x->arena, .kind = STMT_DECLARE, .span = t->span, .variable = table));
}

static void tabulate(Table *t, const Variable *variable, StmtList *copies) {
    Expansion *x = t->x;
    Expr *name = ast_name(x->arena, variable->span, variable->name);
    const Symbol *symbol = symbol_of(x, name);
    if (symbol && !symbol->discretes) return;
    if (!symbol || variable->is_unsaved) {
        LIST_PUSH(x->arena, x->schema->exact.outputs, ((SchemaTabulated){variable->name, NULL}));
        return;
    }
    Expr *table = name_after(x, symbol, "table");
    declare_table(t, table->text, variable->type, variable->sizes);
    LIST_PUSH(x->arena, x->schema->exact.outputs, ((SchemaTabulated){variable->name, table->text}));
    QUOTE_INTO(x, copies, variable->span, "$1[state] = $2;", table, name);
}

static void fill_body(Table *t, int first_derived) {
    Expansion *x = t->x;
    t->body = QUOTE(x, t->span, "int stride = $1; real prior = 0; real likelihood = 0;", t->n_states);
    bool has_impossible_states = false;
    for (int i = 0; i < x->discretes.count; i++) {
        take_digits(t, x->discretes.items[i]);
        has_impossible_states |= x->discretes.items[i]->has_moving_support;
    }
    StmtList rest = add_likelihood(t);
    const StmtList generated = x->model->blocks[BLOCK_GENERATED_QUANTITIES];
    for (int i = first_derived; i < generated.count; i++)
        LIST_PUSH(x->arena, rest, as_local(x, generated.items[i]));
    for (int i = 0; i < generated.count; i++)
        if (generated.items[i]->kind == STMT_DECLARE)
            tabulate(t, generated.items[i]->variable, i >= first_derived ? &rest : &t->body);
    if (has_impossible_states)
        rest = QUOTE_AROUND(x, t->span, rest,
                            "if (prior > negative_infinity()) { @ } else likelihood = not_a_number();", NULL);
    ast_append(x->arena, &t->body, rest);
    QUOTE_INTO(x, &t->body, t->span, "$1[state] = prior; $2[state] = likelihood;", t->priors, t->likelihoods);
}

void emit_exact_table(Expansion *x, int first_derived) {
    if (!has_exact_posterior(x)) return;
    x->schema->exact.is_possible = true;
    if (!x->discretes.count) return;
    const Span span = x->discretes.items[0]->symbol->span;
    Table t = {.x = x,
               .span = span,
               .n_states = ast_name(x->arena, span, fresh_name(x, "n_states")),
               .priors = ast_name(x->arena, span, fresh_name(x, "log_prior_table")),
               .likelihoods = ast_name(x->arena, span, fresh_name(x, "log_likelihood_table"))};
    count_table(&t);
    declare_table(&t, t.priors->text, TYPE_REAL, (ExprList){0});
    declare_table(&t, t.likelihoods->text, TYPE_REAL, (ExprList){0});
    fill_body(&t, first_derived);

    StmtList *generated = &x->model->blocks[BLOCK_GENERATED_QUANTITIES];
    ast_append(x->arena, &t.declarations,
               QUOTE_AROUND(x, span, t.body, "for (state in 1:$1) { @ }", t.n_states));
    ast_append(x->arena, &t.declarations, *generated);
    *generated = t.declarations;
    x->schema->exact.log_prior = t.priors->text;
    x->schema->exact.log_likelihood = t.likelihoods->text;
}
