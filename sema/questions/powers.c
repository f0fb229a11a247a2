#include "sema/questions/powers.h"

#include "ast/query.h"
#include "sema/questions/deriver.h"

/* The model's checker keeps the diagnostics, so they must last as long as it does. */
TypedModel *model_afresh(Arena *arena, const Source *source, Summing summing) {
    Diags *diags = ARENA_NEW(arena, Diags);
    diags->arena = arena;
    return sema_analyse_summing(arena, source, summing, diags);
}

typedef struct {
    Deriver d; /* first, for powers_of */
    const Derived *points;
    int64_t stride;
    bool replaces; /* the statement that is being written takes the term's place, and does not follow it */
} Powers;

static const Powers *powers_of(const Deriver *d) { return (const Powers *)d; }

static const Subject *log_lik_of(const Derived *points) {
    LIST_EACH (subject, points->subjects)
        if (subject->variable->block > BLOCK_PARAMETERS) return subject;
    return NULL;
}

bool points_are_written_out(const Derived *points) { return log_lik_of(points); }

/* -1 if there is none. */
static int subject_number(const Derived *points, const Variable *variable) {
    LIST_EACH (subject, points->subjects)
        if (variable && bmod_same_word(subject->variable->name, variable->name))
            return (int)(subject - points->subjects.items);
    return -1;
}

static bool is_of_points(const Derived *points, const Term *term) {
    return term->role == TERM_LIKELIHOOD && term->variates.count &&
           subject_number(points, term->variates.items[0].anchor) >= 0;
}

static Expr *power_at(const Powers *p, const Variable *subject, Expr *key) {
    Arena *arena = p->d.arena;
    const int number = subject_number(p->points, subject);
    return pattern_expr(arena, key->span, "$1[$2 + truncate_to_int(first_key($3))]",
                        EXPRS(arena, ast_name(arena, key->span, POWERS_NAME),
                              ast_int(arena, key->span, number * p->stride), key));
}

/* The usual power has an arm of its own, where the term is as the optimiser knows it. */
static Stmt *add_with_power(const Powers *p, Expr *power, Expr *value) {
    return pattern_stmts(p->d.arena, value->span,
                         p->replaces ? "if ($1 == 1) target += $2; else if ($1 > 0) target += $1 * $2;"
                                     : "if ($1 < 1) target += ($1 - 1) * $2;",
                         EXPRS(p->d.arena, power, value), NULL);
}

static Stmt *write_item(Deriver *d, const Item *item) {
    Expr *value = item_log_likelihood(d, item);
    return value
               ? add_with_power(powers_of(d), power_at(powers_of(d), item->variate->anchor, item->key), value)
               : NULL;
}

/* A term of several outcomes belongs to the first that the row has. */
static Stmt *write_term(Powers *p, const Term *term) {
    Deriver *d = &p->d;
    if (term->density) return each_item(d, term, write_item, false);
    Expr *value = EXPR_AT(d, term, type_rank(term->value->type) ? "sum(to_array_1d($1))" : "$1", term->value);
    const Variate *first = term->variates.items;
    Stmt *all = p->replaces && first->presence ? STMTS_AT(d, term, "target += $1;", value) : NULL;
    for (int i = first->presence ? term->variates.count : 1; i-- > 0;) {
        Expr *power = power_at(p, first[i].anchor, whole_item(d, term, &first[i]).key);
        all = if_present(d, &first[i], add_with_power(p, power, value), all);
    }
    return all;
}

static bool adds_only(const Deriver *d, const Term *term) {
    const Stmt *stmt = term->stmt;
    if (stmt->kind != STMT_TARGET) return stmt->kind == STMT_TILDE;
    const Addends addends = addends_of(d->arena, stmt->value);
    LIST_EACH (addend, addends)
        if (is_listed(d->terms->accumulators, addend->expr->variable)) return false;
    const Term *first = NULL, *end = terms_of(d->terms, stmt, &first);
    return end == first + 1;
}

/* A statement that adds something else too stays, and what it adds too much is taken away again. */
static void rewrite_terms(Powers *p) {
    Deriver *d = &p->d;
    EACH_TERM(term, d) {
        if (!is_of_points(p->points, term)) continue;
        Stmt *stmt = (Stmt *)term->stmt;
        p->replaces = adds_only(d, term);
        Stmt *written = write_term(p, term);
        if (!written) return;
        StmtList both = {0};
        if (!p->replaces) LIST_PUSH(d->arena, both, ast_clone_stmt(d->arena, stmt));
        LIST_PUSH(d->arena, both, written);
        *stmt = *ast_block(d->arena, stmt->span, both);
    }
}

/* The model's own statements get a scope of their own, since those of log_lik may use the same names. */
static StmtList less_log_lik(Powers *p) {
    Deriver *d = &p->d;
    const Variable *log_lik = NULL;
    for (BlockKind block = BLOCK_TRANSFORMED_PARAMETERS; block < BLOCK_COUNT; block++)
        LIST_EACH (stmt, d->model->blocks[block])
            if (block != BLOCK_MODEL && (*stmt)->kind == STMT_DECLARE &&
                bmod_same_word((*stmt)->variable->name, "log_lik"))
                log_lik = (*stmt)->variable;
    if (!log_lik) return d->model->blocks[BLOCK_MODEL];
    const Span span = log_lik->span;
    Expr *name = ast_name(d->arena, span, log_lik->name), *key = ast_name(d->arena, span, "key__");
    StmtList after = slice_block(d, d->model->blocks[BLOCK_GENERATED_QUANTITIES], log_lik);
    LIST_PUSH(
        d->arena, after,
        pattern_stmts(d->arena, span, "for (key__ in 1:num_elements($1)) { @ }", EXPRS(d->arena, name),
                      add_with_power(p, power_at(p, log_lik, key), element_by_key(d, log_lik, name, key))));
    return STMTS(d->arena, ast_block(d->arena, span, d->model->blocks[BLOCK_MODEL]),
                 ast_block(d->arena, span, after));
}

static Stmt *declare_powers(const Powers *p) {
    Arena *arena = p->d.arena;
    const Span span = {p->d.model->source, 0, 0};
    Variable *powers = ast_variable(arena, span, POWERS_NAME, (Type){.base = BASE_REAL, .array_rank = 1});
    powers->sizes = EXPRS(arena, ast_int(arena, span, p->stride * p->points->subjects.count));
    return AST_STMT(arena, .kind = STMT_DECLARE, .span = span, .variable = powers);
}

TypedModel *model_with_powers(Arena *arena, TypedModel *model, const Derived *points, int64_t stride,
                              BmodError *error) {
    Powers p = {{arena, model, .request = {DERIVE_POINTWISE}, .terms = terms_find(arena, model),
                 .derived = ARENA_NEW(arena, Derived), .error = error},
                points,
                .stride = stride};
    if (points_are_written_out(points))
        model->blocks[BLOCK_MODEL] = less_log_lik(&p);
    else
        rewrite_terms(&p);
    if (p.d.has_failed) return NULL;
    if (!model->has_discrete) model->blocks[BLOCK_GENERATED_QUANTITIES] = (StmtList){0};
    for (BlockKind block = BLOCK_DATA; block < BLOCK_COUNT; block++) {
        StmtList copies = {0};
        LIST_EACH (stmt, model->blocks[block]) LIST_PUSH(arena, copies, ast_clone_stmt(arena, *stmt));
        model->blocks[block] = copies;
    }
    LIST_PUSH(arena, model->blocks[BLOCK_DATA], declare_powers(&p));
    ast_append(arena, &model->blocks[BLOCK_TRANSFORMED_DATA], p.d.key_statements);
    return check_written(arena, model, error) ? model : NULL;
}

static bool is_leaf(Arena *arena, const TypedModel *model, const Terms *terms, const Derived *points,
                    const Variable *variable) {
    ExprList others = {0};
    int n_priors = 0;
    LIST_EACH (term, terms->terms) {
        exprs_append(arena, &others, term->controls);
        if (is_of_points(points, term)) continue;
        exprs_append(arena, &others, term->inputs);
        if (term->density && term->variates.items[0].anchor == variable)
            n_priors++;
        else
            LIST_EACH (variate, term->variates) LIST_PUSH(arena, others, variate->written);
    }
    LIST_EACH (stmt, model->blocks[BLOCK_PARAMETERS])
        if ((*stmt)->variable)
            exprs_append(arena, &others, EXPRS(arena, (*stmt)->variable->lower, (*stmt)->variable->upper));
    return n_priors == 1 && !reach_has(flow_reach(terms->flow, others, FOLLOW_CHOICES), variable);
}

BmodWords model_leaf_parameters(Arena *arena, TypedModel *model, const Derived *points) {
    const Terms *terms = terms_find(arena, model);
    BmodWords names = {0};
    LIST_EACH (stmt, model->blocks[BLOCK_PARAMETERS]) {
        const Variable *variable = (*stmt)->variable;
        if (variable && variable->sizes.count && !variable->constraint &&
            !bmod_has_word(&model->schema->discrete, variable->name) &&
            is_leaf(arena, model, terms, points, variable))
            LIST_PUSH(arena, names, variable->name);
    }
    return names;
}

/* The column, or NULL. */
static const char *predictor_of(const BmodSchema *schema, const Term *term) {
    if (term->stmt->kind != STMT_TILDE || term->outcomes.count != 1) return NULL;
    const char *column = schema_source_of(schema, term->outcomes.items[0]->name);
    LIST_EACH (frame, schema->frames)
        if (bmod_same_word(frame->lacks, column)) return column;
    return NULL;
}

BmodWords model_drop_predictors(Arena *arena, TypedModel *model) {
    const Terms *terms = terms_find(arena, model);
    BmodWords columns = {0};
    bool has_outcome = false;
    LIST_EACH (term, terms->terms)
        has_outcome |= term->role == TERM_LIKELIHOOD && !predictor_of(model->schema, term);
    LIST_EACH (term, terms->terms) {
        if (!has_outcome || term->role != TERM_LIKELIHOOD || !predictor_of(model->schema, term)) continue;
        LIST_PUSH(arena, columns, predictor_of(model->schema, term));
        *(Stmt *)term->stmt = *ast_block(arena, term->stmt->span, (StmtList){0});
    }
    return columns;
}

static bool has_moving_end(const Terms *terms, const Density *density, const Expr *end, Expr *cut) {
    const int position = end ? ast_parameter_named(end, density->distribution->parameters) : -1;
    return (cut && flow_varies(terms->flow, cut)) ||
           (position >= 0 && density->distribution->variate->type.base == BASE_REAL &&
            flow_varies(terms->flow, density->args.items[position]));
}

bool model_has_moving_support(Arena *arena, TypedModel *model) {
    const Terms *terms = terms_find(arena, model);
    LIST_EACH (term, terms->terms) {
        const Density *density = term->role == TERM_LIKELIHOOD ? term->density : NULL;
        if (density && density->distribution &&
            (has_moving_end(terms, density, density->distribution->lower, density->lower) ||
             has_moving_end(terms, density, density->distribution->upper, density->upper)))
            return true;
    }
    return false;
}
