#include "sema/questions/series.h"

static const SchemaFrame *frame_of_item(const Deriver *d, const Item *item) {
    return schema_frame_of(d->model->schema, schema_variable(d->model->schema, item->variate->anchor->name));
}

static Expr *at_key(const Deriver *d, const Item *item, const SchemaVariable *entry) {
    return EXPR_AT(d, item->term, "$1[$2]", ast_name(d->arena, item->term->stmt->span, entry->name),
                   item->key);
}

static Expr *later_row(const Deriver *d, const Item *item, const Variable *copy) {
    const BmodSchema *schema = d->model->schema;
    const SchemaVariable *lagged = schema_variable(schema, copy->name);
    if (!lagged || !lagged->lag.steps || !is_copy_of(d, copy, item->variate->anchor)) return NULL;
    LIST_EACH (entry, schema->variables)
        if (entry->as == AS_LATER && entry->target == lagged->frame &&
            schema_frame_of(schema, entry) == frame_of_item(d, item) &&
            schema_same_lag(&entry->lag, &lagged->lag))
            return at_key(d, item, entry);
    return NULL;
}

Stmt *store_for_later(const Deriver *d, const Item *item, const Variable *copy) {
    Expr *later = later_row(d, item, copy);
    if (!later) return NULL;
    if (d->request.kind == DERIVE_OUTCOMES) later = EXPR_AT(d, item->term, "abs($1)", later);
    return STMTS_AT(d, item->term,
                    copy->type.base == BASE_INT ? "if ($1 > 0) $2[$1] = truncate_to_int(value__);"
                                                : "if ($1 > 0) $2[$1] = value__;",
                    later, ast_name(d->arena, item->term->stmt->span, copy->name));
}

static Stmt *forecast_item(Deriver *d, const Item *item) {
    const Span span = item->term->stmt->span;
    StmtList stores = {0};
    Expr *is_needed = ast_int(d->arena, span, 0);
    LIST_EACH (copy, d->replaced) {
        Expr *later = later_row(d, item, *copy);
        if (!later) continue;
        is_needed = EXPR_AT(d, item->term, "$1 || $2 > 0", is_needed, later);
        LIST_PUSH(d->arena, stores, store_for_later(d, item, *copy));
    }
    if (!stores.count) return NULL;
    return pattern_stmts(d->arena, span, "if ($1) { @ }", EXPRS(d->arena, is_needed),
                         draw_for(d, item, ast_block(d->arena, span, stores)));
}

Stmt *with_forecast(Deriver *d, const Term *term, Stmt *written) {
    if (!written || !derive_predicts(d->request.kind) || d->request.kind == DERIVE_OUTCOMES ||
        !is_simple_likelihood(term) || term->density->is_sequence || !item_has(d, term, "rng"))
        return written;
    Stmt *forecast = each_item(d, term, forecast_item, false);
    return forecast ? ast_block(d->arena, written->span, STMTS(d->arena, written, forecast)) : written;
}

void visit_in_order(const Deriver *d, Stmt *loop) {
    const BmodSchema *schema = d->model->schema;
    if (!derive_predicts(d->request.kind) || loop->kind != STMT_FOR || loop->upper->kind != EXPR_NAME) return;
    const SchemaVariable *visits =
        schema_laid_out(schema, schema_frame(schema, loop->upper->text), AS_VISITS, NULL);
    if (!visits) return;
    Stmt *row =
        AST_STMT(d->arena, .kind = STMT_DECLARE, .span = loop->span, .variable = loop->variable,
                 .value = pattern_expr(d->arena, loop->span, "$1[visit__]",
                                       EXPRS(d->arena, ast_name(d->arena, loop->span, visits->name))));
    loop->variable = ast_variable(d->arena, loop->span, "visit__", TYPE_INT);
    loop->body = ast_block(d->arena, loop->span, STMTS(d->arena, row, loop->body));
    loop->shown_position = NULL;
}

Expr *imputed_or(const Deriver *d, const Item *item, Expr *drawn) {
    const BmodSchema *schema = d->model->schema;
    const SchemaVariable *own = schema_variable(schema, item->variate->anchor->name);
    const SchemaVariable *gap =
        own ? schema_laid_out(schema, frame_of_item(d, item), AS_GAP, own->column) : NULL;
    for (int i = 0; gap && i < d->model->blocks[BLOCK_PARAMETERS].count; i++) {
        const Variable *cells = d->model->blocks[BLOCK_PARAMETERS].items[i]->variable;
        if (cells->sizes.count &&
            bmod_same_word(cells->sizes.items[0]->text, schema->frames.items[gap->target].size))
            return EXPR_AT(d, item->term, "$1 > 0 ? $2[$1] : $3", at_key(d, item, gap),
                           ast_name(d->arena, drawn->span, cells->name), drawn);
    }
    return drawn;
}
