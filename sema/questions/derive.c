/* Puts a derived program together, and checks it like any other. */
#include "sema/questions/deriver.h"

#include "sema/checker.h"

#include <string.h>

static Stmt *free_declaration(const Deriver *d, const Variable *variable, const char *name, Expr *value) {
    Variable *free = ast_variable(d->arena, variable->span, name, variable->type);
    free->sizes = ast_clone_exprs(d->arena, variable->sizes);
    return AST_STMT(d->arena, .kind = STMT_DECLARE, .span = variable->span, .variable = free, .value = value);
}

static Variable *declared_in(const Deriver *d, BlockKind block, const char *name) {
    for (int i = 0; i < d->model->blocks[block].count; i++) {
        const Stmt *stmt = d->model->blocks[block].items[i];
        if (stmt->kind == STMT_DECLARE && !strcmp(stmt->variable->name, name)) return stmt->variable;
    }
    return NULL;
}

static const char *copy_name(const Deriver *d, const char *name) {
    return arena_printf(d->arena, "%s__copy", name);
}

static void rename_replaced(void *context, Expr *expr) {
    const Deriver *d = context;
    for (int i = 0; expr->kind == EXPR_NAME && i < d->replaced.count; i++)
        if (!strcmp(expr->text, d->replaced.items[i]->name)) expr->text = copy_name(d, expr->text);
}

static int add_own_subject(Deriver *d, const Variable *variable) {
    return subject_add(d, (Subject){variable, variable->name, .is_raw = true, .span = variable->span});
}

/* `pattern` for each element of a variable, with its subject as $1, its key as key__ and the element as $2.
 */
static Stmt *over_variable(Deriver *d, const Variable *variable, const char *pattern) {
    Arena *arena = d->arena;
    const Span span = variable->span;
    Expr *count = ast_int(arena, span, 1);
    for (int i = 0; i < variable->sizes.count; i++)
        count = ast_binary(arena, span, OPERATOR_MUL, count, variable->sizes.items[i]);
    Expr *element =
        element_by_key(d, variable, ast_name(arena, span, variable->name), ast_name(arena, span, "key__"));
    return pattern_stmts(arena, span, pattern,
                         EXPRS(arena, ast_int(arena, span, add_own_subject(d, variable)), element, count),
                         NULL);
}

static StmtList statements_for_output(Deriver *d, const Variable *output) {
    StmtList blocks = {0};
    ast_append(d->arena, &blocks, d->model->blocks[BLOCK_TRANSFORMED_PARAMETERS]);
    ast_append(d->arena, &blocks, d->model->blocks[BLOCK_GENERATED_QUANTITIES]);
    return slice_block(d, blocks, output);
}

static StmtList list_unidentified_rows(Deriver *d) {
    Arena *arena = d->arena;
    const BmodWords names = d->model->schema->estimable;
    StmtList lists = {0};
    d->narrows = false;
    for (int i = 0; i < names.count; i++) {
        const Variable *holds = declared_in(d, BLOCK_GENERATED_QUANTITIES, names.items[i]);
        StmtList list = statements_for_output(d, holds);
        LIST_PUSH(arena, list,
                  pattern_stmts(
                      arena, holds->span,
                      "for (key__ in 1:size($2)) if ($2[key__] == 0) note_gap_rng($1, key__);",
                      EXPRS(arena, ast_int(arena, holds->span, i), ast_name(arena, holds->span, holds->name)),
                      NULL));
        LIST_PUSH(arena, lists, ast_block(arena, holds->span, list));
        LIST_PUSH(arena, d->derived->relations, holds->name);
    }
    return lists;
}

static StmtList own_points(Deriver *d, const Variable *log_lik) {
    Stmt *notes = over_variable(
        d, log_lik,
        "for (key__ in first_wanted_rng($1):min($3, last_wanted_rng($1))) note_rng($1, key__, $2);");
    d->narrows = type_rank(log_lik->type) == 1;
    StmtList statements = statements_for_output(d, log_lik);
    LIST_PUSH(d->arena, statements, notes);
    return statements;
}

static void choose_parameters(Deriver *d) {
    const DeriveKind kind = d->request.kind;
    const StmtList declarations = d->model->blocks[BLOCK_PARAMETERS];
    for (int i = 0; i < declarations.count; i++) {
        Variable *variable = declarations.items[i]->variable;
        const bool is_chosen = variable && (kind == DERIVE_PRIOR_DRAW || kind == DERIVE_NORMALISER ||
                                            bmod_has_word(&d->request.parameters, variable->name));
        if (is_chosen) add_own_subject(d, variable);
        if (is_chosen && kind < DERIVE_NORMALISER) LIST_PUSH(d->arena, d->replaced, variable);
    }
}

static bool reads_outcome(const Deriver *d, ExprList exprs) {
    const Reach reach = flow_reach(d->terms->flow, exprs, FOLLOW_CHOICES);
    for (int i = 0; i < d->terms->outcomes.count; i++)
        if (reach_has(reach, d->terms->outcomes.items[i])) return true;
    return false;
}

static void describe_priors(Deriver *d) {
    EACH_TERM(term, d) {
        if (term->role != TERM_PRIOR) continue;
        const Reach reach = flow_reach(d->terms->flow, term->inputs, FOLLOW_CHOICES);
        const Variable *own = term->density ? term->variates.items[0].anchor : NULL;
        d->derived->has_prior_on_itself |= own && reach_has(reach, own);
        d->derived->has_prior_on_outcome |=
            reads_outcome(d, term->inputs) || reads_outcome(d, term->controls) ||
            (own && reads_outcome(d, EXPRS(d->arena, own->lower, own->upper)));
    }
}

static void list_copies(const Deriver *d, Subject *subject) {
    for (int i = 0; i < d->model->blocks[BLOCK_DATA].count; i++) {
        const Variable *variable = d->model->blocks[BLOCK_DATA].items[i]->variable;
        if (variable && is_copy_of(d, variable, subject->variable))
            LIST_PUSH(d->arena, subject->copies, variable->name);
    }
}

static StmtList write_answer(Deriver *d) {
    static TermWriter *const writers[] = {
        [DERIVE_TOTALS] = write_total,          [DERIVE_POINTWISE] = write_pointwise,
        [DERIVE_OUTCOMES] = write_draw,         [DERIVE_MEANS] = write_moment,
        [DERIVE_VARIANCES] = write_moment,      [DERIVE_PRIOR_DRAW] = write_draw,
        [DERIVE_NORMALISER] = write_normaliser, [DERIVE_MARGINAL] = write_marginal,
        [DERIVE_REPLICAS] = write_draw};
    const DeriveKind kind = d->request.kind;
    if (kind == DERIVE_OBSERVED) return (StmtList){0};
    if (!terms_check_known(d->terms, d->error)) d->has_failed = true;
    if (derive_predicts(kind)) find_chained_outcomes(d);
    d->narrows = d->derived->skips_unwanted =
        kind >= DERIVE_POINTWISE && kind <= DERIVE_VARIANCES && !d->replaced.count && !d->request.is_whole;
    if (d->has_failed) return (StmtList){0};
    StmtList statements =
        in_dependency_order(d, rewrite_body(d, d->request.completes ? write_completion : writers[kind]));
    for (int i = 0; kind == DERIVE_PRIOR_DRAW && i < d->replaced.count; i++)
        LIST_PUSH(d->arena, statements,
                  over_variable(d, d->replaced.items[i], "for (key__ in 1:$3) note_rng($1, key__, $2);"));
    return statements;
}

static Stmt *write_body(Deriver *d) {
    Arena *arena = d->arena;
    const Span span = {d->model->source, 0, 0};
    const Variable *log_lik = declared_in(d, BLOCK_GENERATED_QUANTITIES, "log_lik");
    if (!log_lik) log_lik = declared_in(d, BLOCK_TRANSFORMED_PARAMETERS, "log_lik");
    d->uses_own_points = d->request.kind == DERIVE_POINTWISE && log_lik && !d->model->schema->columns.count &&
                         !lacks_jacobian(d, &(Expr){.kind = EXPR_NAME, .variable = (Variable *)log_lik});
    choose_parameters(d);
    Stmt *answer = ast_block(arena, span, d->uses_own_points ? own_points(d, log_lik) : write_answer(d));
    if (d->request.summed.count && !d->has_failed)
        answer = (d->request.is_conditional ? at_given_node : over_all_nodes)(d, answer);
    if (d->request.slope_along) ask_for_slopes(d, answer);
    if (d->request.is_whole) save_whole_answer(d, answer);
    if (expects_categories(d->request.expectation) || d->request.expectation == EXPECT_SURVIVAL)
        answer = pattern_stmts(arena, span, "real asked__ = asked_value_rng(); @", (ExprList){0}, answer);
    visit_exprs(answer, rename_replaced, d);
    StmtList with_copies = {0};
    for (int i = 0; i < d->replaced.count; i++) {
        const Variable *variable = d->replaced.items[i];
        Expr *value = ast_name(arena, variable->span, variable->name);
        if (is_listed(d->varied, variable))
            value = ast_library_call(arena, span, "varied", EXPRS(arena, value));
        LIST_PUSH(arena, with_copies, free_declaration(d, variable, copy_name(d, variable->name), value));
    }
    LIST_PUSH(arena, with_copies, answer);

    StmtList layout =
        d->request.kind == DERIVE_TOTALS || d->has_failed ? (StmtList){0} : rewrite_layout(d, lay_out_term);
    if (d->uses_own_points)
        LIST_PUSH(arena, layout, over_variable(d, log_lik, "for (key__ in 1:$3) note_point_rng($1, key__);"));
    if (derive_predicts(d->request.kind)) ast_append(arena, &layout, list_unidentified_rows(d));
    return AST_STMT(arena, .kind = STMT_IF, .span = span,
                    .value = ast_library_call(arena, span, "is_laying_out_rng", (ExprList){0}),
                    .body = ast_block(arena, span, layout), .otherwise = ast_block(arena, span, with_copies));
}

/* Outcomes lose their bounds, which the stand-ins for missing values need not meet. */
static void write_blocks(Deriver *d, Stmt *body) {
    StmtList *blocks = d->derived->model.blocks;
    memset(blocks, 0, sizeof d->derived->model.blocks);
    for (BlockKind block = BLOCK_DATA; block <= BLOCK_PARAMETERS; block++) {
        for (int i = 0; i < d->model->blocks[block].count; i++) {
            const Stmt *stmt = d->model->blocks[block].items[i];
            const bool is_freed = stmt->kind == STMT_DECLARE &&
                                  (block == BLOCK_PARAMETERS ||
                                   (block == BLOCK_DATA && is_listed(d->terms->outcomes, stmt->variable)));
            LIST_PUSH(d->arena, blocks[block],
                      is_freed ? free_declaration(d, stmt->variable, stmt->variable->name, NULL)
                               : ast_clone_stmt(d->arena, stmt));
        }
    }
    ast_append(d->arena, &blocks[BLOCK_TRANSFORMED_DATA], d->key_statements);
    blocks[BLOCK_GENERATED_QUANTITIES] = d->outputs;
    LIST_PUSH(d->arena, blocks[BLOCK_GENERATED_QUANTITIES], body);
}

bool check_written(Arena *arena, const TypedModel *program, BmodError *error) {
    Checker *checker = program->checker;
    const Frame outer = checker->frame;
    Diags *const diags = checker->diags, own = {.arena = arena};
    checker->frame = (Frame){0};
    checker->diags = &own;
    for (BlockKind block = BLOCK_DATA; block < BLOCK_COUNT; block++)
        check_block(checker, block, program->blocks[block]);
    mark_recursion(checker);
    checker->frame = outer;
    checker->diags = diags;
    for (int i = 0; i < own.list.count; i++)
        if (own.list.items[i].level == DIAG_ERROR)
            return refuse_at(own.list.items[i].span, error, "this cannot be rewritten for the question (%s)",
                             own.list.items[i].message);
    return true;
}

/* Priors that depend on each other in a circle need not add up to 1, and drawing from them finds that out. */
static bool can_draw_in_order(Arena *arena, TypedModel *model, BmodError *error) {
    return derive(arena, model, (DeriveRequest){.kind = DERIVE_PRIOR_DRAW}, error);
}

Derived *derive(Arena *arena, TypedModel *model, DeriveRequest request, BmodError *error) {
    if (request.kind == DERIVE_NORMALISER && !can_draw_in_order(arena, model, error)) return NULL;
    Deriver d = {.arena = arena,
                 .model = model,
                 .request = request,
                 .terms = terms_find(arena, model),
                 .derived = ARENA_NEW(arena, Derived),
                 .error = error};
    d.derived->model = *model;
    EACH_TERM(term, &d) LIST_PUSH(arena, d.derived->positions, term->stmt->span);
    describe_priors(&d);
    write_blocks(&d, write_body(&d));
    for (int i = 0; request.kind == DERIVE_OUTCOMES && i < d.derived->subjects.count; i++)
        list_copies(&d, &d.derived->subjects.items[i]);
    return !d.has_failed && check_written(arena, &d.derived->model, error) ? d.derived : NULL;
}

BmodWords model_outcome_names(Arena *arena, TypedModel *model) {
    const Terms *terms = terms_find(arena, model);
    BmodWords names = {0};
    for (int i = 0; i < terms->outcomes.count; i++) LIST_PUSH(arena, names, terms->outcomes.items[i]->name);
    return names;
}
