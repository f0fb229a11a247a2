/* Copies of the model's statements that keep only what some of its terms need. */
#include "ast/types.h"
#include "sema/questions/series.h"

typedef struct {
    Deriver *d;
    Kept kept;
    bool is_layout;
    NarrowLoops loops;
} Slicer;

static void push(const Slicer *s, StmtList *list, Stmt *stmt) {
    if (stmt) LIST_PUSH(s->d->arena, *list, stmt);
}

static void slice_into(const Slicer *s, const Stmt *stmt, StmtList *out);

static bool has_effect(const Stmt *stmt) {
    if (!stmt) return false;
    for (int i = 0; i < stmt->statements.count; i++)
        if (has_effect(stmt->statements.items[i])) return true;
    return stmt->kind == STMT_ASSIGN || stmt->kind == STMT_CALL || has_effect(stmt->body) ||
           has_effect(stmt->otherwise);
}

static Stmt *slice_scope(const Slicer *s, const Stmt *stmt) {
    StmtList statements = {0};
    if (stmt && stmt->kind != STMT_BLOCK) slice_into(s, stmt, &statements);
    for (int i = 0; stmt && stmt->kind == STMT_BLOCK && i < stmt->statements.count; i++)
        slice_into(s, stmt->statements.items[i], &statements);
    return statements.count ? ast_block(s->d->arena, stmt->span, statements) : NULL;
}

static void narrow(const Slicer *s, const Stmt *original, Stmt *copy) {
    Arena *arena = s->d->arena;
    for (const NarrowLoop *it = s->loops.items; it < s->loops.items + s->loops.count; it++) {
        if (it->loop != original) continue;
        copy->lower = pattern_expr(arena, copy->span, "max($1, first_wanted_rng($2))",
                                   EXPRS(arena, copy->lower, it->subject));
        copy->upper = pattern_expr(arena, copy->span, "min($1, last_wanted_rng($2))",
                                   EXPRS(arena, copy->upper, it->subject));
    }
}

static Stmt *without_body(const Slicer *s, const Stmt *stmt) {
    Stmt head = *stmt;
    head.body = head.otherwise = NULL;
    return ast_clone_stmt(s->d->arena, &head);
}

static void slice_compound(const Slicer *s, const Stmt *stmt, StmtList *out) {
    Stmt *body = slice_scope(s, stmt->body), *otherwise = slice_scope(s, stmt->otherwise);
    if (stmt->kind == STMT_IF ? !body && !otherwise : !has_effect(body)) return;
    if (s->is_layout && flow_any_varies(s->d->terms->flow, stmt_controls(s->d->arena, stmt))) {
        if (stmt->kind != STMT_IF)
            (void)REFUSE(s->d, stmt->span, "the terms that this loop adds depend on the parameters");
        push(s, out, has_effect(body) ? body : NULL);
        push(s, out, has_effect(otherwise) ? otherwise : NULL);
        return;
    }
    Stmt *copy = without_body(s, stmt);
    copy->body = body ? body : ast_block(s->d->arena, stmt->span, (StmtList){0});
    copy->otherwise = otherwise;
    narrow(s, stmt, copy);
    visit_in_order(s->d, copy);
    push(s, out, copy);
}

static void slice_definition(const Slicer *s, const Stmt *stmt, StmtList *out) {
    const Variable *variable = defined_by(stmt);
    if (!reach_has(s->kept.variables, variable)) return;
    const bool has_value = !s->is_layout || !flow_variable_varies(s->d->terms->flow, variable);
    if (!has_value && stmt->kind == STMT_ASSIGN) return;
    Stmt *copy = ast_clone_stmt(s->d->arena, stmt);
    if (!has_value) copy->value = NULL;
    if (stmt->variable) {
        copy->variable = variable_of_same_shape(s->d->arena, variable);
        if (!variable->sizes.count && type_rank(variable->type))
            copy->variable->type = (Type){.base = BASE_ANY};
    }
    push(s, out, copy);
}

static void slice_into(const Slicer *s, const Stmt *stmt, StmtList *out) {
    for (const Term *term = NULL, *end = terms_of(s->d->terms, stmt, &term); term < end && s->kept.terms;
         term++)
        push(s, out, s->kept.terms[term - s->d->terms->terms.items]);
    if (stmt->kind == STMT_DECLARE || stmt->kind == STMT_ASSIGN) slice_definition(s, stmt, out);
    if (stmt->kind == STMT_BLOCK) push(s, out, slice_scope(s, stmt));
    if (stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) push(s, out, without_body(s, stmt));
    if (stmt->body) slice_compound(s, stmt, out);
}

static StmtList slice_all(Slicer *s, StmtList statements) {
    if (!s->is_layout) s->loops = find_narrow_loops(s->d, statements, &s->kept);
    StmtList out = {0};
    for (int i = 0; i < statements.count; i++) slice_into(s, statements.items[i], &out);
    return out;
}

static StmtList rewrite(Deriver *d, TermWriter *write, bool is_layout) {
    Arena *arena = d->arena;
    Slicer slicer = {d, .kept.terms = ARENA_ARRAY(arena, Stmt *, d->terms->terms.count),
                     .is_layout = is_layout};
    ExprList needs = {0};
    EACH_TERM(term, d) {
        Stmt *written = is_layout ? write(d, term) : with_forecast(d, term, write(d, term));
        slicer.kept.terms[term - d->terms->terms.items] = written;
        if (!written) continue;
        exprs_append(arena, &needs, term->controls);
        exprs_append(arena, &needs, term->stmt->args);
        if (!is_layout) exprs_append(arena, &needs, term->inputs);
        for (int i = 0; i < term->variates.count; i++)
            exprs_append(arena, &needs,
                         EXPRS(arena, term->variates.items[i].written, term->variates.items[i].presence));
    }
    slicer.kept.variables = flow_reach(d->terms->flow, needs, FOLLOW_ANYTHING);
    return slice_all(&slicer, d->terms->body);
}

StmtList rewrite_body(Deriver *d, TermWriter *write) { return rewrite(d, write, false); }

StmtList rewrite_layout(Deriver *d, TermWriter *write) { return rewrite(d, write, true); }

StmtList slice_block(Deriver *d, StmtList block, const Variable *variable) {
    Expr name = {.kind = EXPR_NAME, .variable = (Variable *)variable};
    const Reach needed = flow_reach(d->terms->flow, EXPRS(d->arena, &name), FOLLOW_ANYTHING);
    return slice_all(&(Slicer){.d = d, .kept.variables = needed}, block);
}
