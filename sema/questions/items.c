/* A term's variate, item by item and element by element. */
#include "sema/questions/deriver.h"

#include "sema/checker.h"

#include <string.h>

int subject_add(Deriver *d, Subject subject) {
    int number = 0;
    while (number < d->derived->subjects.count &&
           d->derived->subjects.items[number].variable != subject.variable)
        number++;
    if (number == d->derived->subjects.count) LIST_PUSH(d->arena, d->derived->subjects, subject);
    return number;
}

/* The short form has a variable for each way in which it lays out a column. */
static const char *column_name(const Deriver *d, const Variable *variable) {
    const SchemaVariable *entry = schema_variable(d->model->schema, variable->name);
    if (!entry) return variable->name;
    return entry->as == AS_NUMBER ? entry->column : NULL;
}

/* A mean does not survive a transform's inverse. But ints are only ever shifted or reflected, which it does.
 */
bool is_on_data_scale(const Deriver *d, const Variate *variate) {
    const bool goes_with_means = derive_predicts(d->request.kind) && d->request.kind != DERIVE_OUTCOMES;
    return variate->is_invertible &&
           (!goes_with_means || variate->written == variate->raw || variate->written->type.base == BASE_INT);
}

Expr *subject_of(Deriver *d, const Term *term, const Variate *variate) {
    const bool is_raw = is_on_data_scale(d, variate);
    const char *name = is_raw ? column_name(d, variate->anchor) : NULL;
    const Span text = term->stmt->kind == STMT_TILDE ? term->stmt->left->span : variate->written->span;
    if (!name)
        name = arena_strndup(d->arena, text.source->text + text.start, (size_t)(text.end - text.start));
    const Expr *zero = ast_int(d->arena, text, 0);
    const Subject subject = {
        .variable = variate->anchor,
        .name = name,
        .distribution = term->density ? term->density->distribution : NULL,
        .is_int = variate->written->type.base == BASE_INT &&
                  (!term->density || !strstr(term->density->function, "_lpdf")),
        .is_raw = is_raw,
        .span = term->stmt->span,
        .form = is_raw ? zero : expr_replacing(d->arena, variate->written, variate->raw, zero),
        .gives_total = term->density && term->density->needs_total,
        .parts = flow_reach(d->terms->flow, EXPRS(d->arena, is_raw ? NULL : variate->written), FOLLOW_VALUES)
                     .variables};
    const int number = subject_add(d, subject);
    const Subject *first = &d->derived->subjects.items[number];
    if (derive_predicts(d->request.kind) && term->role == TERM_LIKELIHOOD &&
        !ast_expr_equal(first->form, subject.form))
        (void)REFUSE(d, term->stmt->span,
                     "this is about %s, but other values of the same data are modelled as %s", name,
                     first->name);
    return ast_int(d->arena, text, number);
}

Expr *element_by_key(const Deriver *d, const Variable *variable, Expr *container, Expr *key) {
    const Span span = container->span;
    ExprList parts = EXPRS(d->arena, ast_clone_expr(d->arena, container));
    Expr *rest = pattern_expr(d->arena, span, "truncate_to_int($1) - 1", EXPRS(d->arena, key));
    for (int i = 0; i < variable->sizes.count; i++) {
        const ExprList holes = EXPRS(d->arena, rest, variable->sizes.items[i]);
        LIST_PUSH(
            d->arena, parts,
            pattern_expr(d->arena, span, i + 1 < variable->sizes.count ? "$1 % $2 + 1" : "$1 + 1", holes));
        rest = pattern_expr(d->arena, span, "$1 %/% $2", holes);
    }
    return parts.count > 1 ? ast_expr(d->arena, EXPR_INDEX, span, parts) : parts.items[0];
}

Expr *bound_by_key(const Deriver *d, const Variable *variable, Expr *bound, Expr *key) {
    return bound && type_rank(bound->type) ? element_by_key(d, variable, bound, key) : bound;
}

static Expr *twin_of(Deriver *d, const Variable *variable) {
    Arena *arena = d->arena;
    const Span span = variable->span;
    Expr *twin = ast_name(arena, span, arena_printf(arena, "%s__keys", variable->name));
    if (is_listed(d->keyed, variable)) return twin;
    LIST_PUSH(arena, d->keyed, (Variable *)variable);
    Variable *declared = ast_variable(arena, span, twin->text, variable->type);
    declared->sizes = ast_clone_exprs(arena, variable->sizes);
    LIST_PUSH(arena, d->key_statements,
              AST_STMT(arena, .kind = STMT_DECLARE, .span = span, .variable = declared));
    Expr *element = element_by_key(d, variable, twin, ast_name(arena, span, "key__"));
    LIST_PUSH(arena, d->key_statements,
              pattern_stmts(arena, span, "for (key__ in 1:num_elements($1)) $2 = key__;",
                            EXPRS(arena, twin, element), NULL));
    return twin;
}

/* A variable's key for each element of `part`, which is made of its elements. */
static Expr *keys_of(Deriver *d, const Variable *variable, const Expr *part) {
    const Expr *root = part;
    while (!root->variable) root = root->args.items[0];
    if (!type_rank(variable->type)) return ast_int(d->arena, part->span, 1);
    if (type_rank(variable->type) == 1 && !type_rank(part->type) && part->kind == EXPR_INDEX &&
        part->args.items[0] == root)
        return part->args.items[1];
    return expr_replacing(d->arena, part, root, twin_of(d, variable));
}

Item whole_item(Deriver *d, const Term *term, const Variate *variate) {
    return (Item){.term = term,
                  .variate = variate,
                  .subject = subject_of(d, term, variate),
                  .written = variate->written,
                  .raw = variate->raw,
                  .key = keys_of(d, variate->anchor, variate->raw)};
}

/* Has the value computed once, before the loop over items. */
static Expr *settled(const Deriver *d, StmtList *before, Expr *value) {
    if (value->kind == EXPR_NAME) return value;
    const char *name = arena_printf(d->arena, "part%d__", before->count);
    LIST_PUSH(d->arena, *before,
              AST_STMT(d->arena, .kind = STMT_DECLARE, .span = value->span,
                       .value = ast_clone_expr(d->arena, value),
                       .variable = ast_variable(d->arena, value->span, name, (Type){.base = BASE_ANY})));
    return ast_name(d->arena, value->span, name);
}

Stmt *each_item(Deriver *d, const Term *term, ItemWriter *write, bool is_layout) {
    const Density *density = term->density;
    const Variate *variate = &term->variates.items[0];
    Item item = {.term = term, .variate = variate, .subject = subject_of(d, term, variate)};
    if (!density->is_sequence) {
        item = whole_item(d, term, variate);
        item.args = density->args;
        return write(d, &item);
    }
    StmtList statements = {0};
    Expr *raw = settled(d, &statements, variate->raw);
    const bool is_whole = variate->raw->variable && density->has_scalar_items;
    item.raw = EXPR_AT(d, term, "$1[item__]", raw);
    item.written = variate->is_invertible
                       ? expr_replacing(d->arena, variate->written, variate->raw, item.raw)
                       : EXPR_AT(d, term, "$1[item__]", settled(d, &statements, variate->written));
    item.key = is_whole ? ast_name(d->arena, raw->span, "item__")
                        : EXPR_AT(d, term, "$1[item__]",
                                  settled(d, &statements, keys_of(d, variate->anchor, variate->raw)));
    for (int i = 0; i < density->args.count && !is_layout; i++) {
        /* What is drawn for one item may be an argument of the next. */
        Expr *arg = density->args.items[i];
        if (term->role != TERM_PRIOR || !flow_reads(d->terms->flow, arg, variate->anchor, FOLLOW_VALUES))
            arg = settled(d, &statements, arg);
        LIST_PUSH(d->arena, item.args,
                  density->per_item >> i & 1 ? EXPR_AT(d, term, "$1[item__]", arg) : arg);
    }
    Stmt *body = write(d, &item);
    if (!body) return NULL;
    const char *loop = is_whole && d->narrows && !is_layout
                           ? "for (item__ in first_wanted_rng($2):min(last_wanted_rng($2), size($1))) { @ }"
                           : "for (item__ in 1:size($1)) { @ }";
    LIST_PUSH(d->arena, statements,
              pattern_stmts(d->arena, term->stmt->span, loop, EXPRS(d->arena, raw, item.subject), body));
    return ast_block(d->arena, term->stmt->span, statements);
}

Stmt *if_present(const Deriver *d, const Variate *variate, Stmt *body, Stmt *otherwise) {
    if (!variate->presence) return body;
    return AST_STMT(d->arena, .kind = STMT_IF, .span = body->span,
                    .value = ast_clone_expr(d->arena, variate->presence), .body = body,
                    .otherwise = otherwise);
}

static bool is_scalar(const Item *item) {
    const Density *density = item->term->density;
    const bool is_whole = item->raw == item->variate->raw;
    return is_whole ? !type_rank(item->raw->type) : density->has_scalar_items;
}

Stmt *each_element(const Deriver *d, const Item *item, Expr *values, Stmt *body) {
    const char *pattern = is_scalar(item)
                              ? "real key__ = $1; real value__ = $2; @"
                              : "any keys__ = to_array_1d($1); any values__ = to_array_1d($2);"
                                "for (element__ in 1:size(keys__)) {"
                                "  real key__ = keys__[element__]; real value__ = values__[element__]; @"
                                "}";
    return pattern_stmts(d->arena, item->term->stmt->span, pattern, EXPRS(d->arena, item->key, values), body);
}

static Expr *call_of(const Deriver *d, const Item *item, const char *name, Expr *first) {
    ExprList args = {0};
    if (first) LIST_PUSH(d->arena, args, first);
    exprs_append(d->arena, &args, item->args);
    Expr *call = ast_call(d->arena, item->term->stmt->span, name, ast_clone_exprs(d->arena, args));
    call->calls_library = item->term->density->checked->span.source->is_library;
    return call;
}

Expr *item_call(const Deriver *d, const Item *item, const char *ending, Expr *first) {
    return call_of(d, item, arena_printf(d->arena, "%s_%s", item->term->density->name, ending), first);
}

bool item_has(const Deriver *d, const Term *term, const char *ending) {
    return table_has(d->model->checker, arena_printf(d->arena, "%s_%s", term->density->name, ending),
                     term->density->checked->span.source->is_library);
}

Expr *item_log_density(Deriver *d, const Item *item, Expr *lower, Expr *upper) {
    const Density *density = item->term->density;
    if (!lower && !upper) return call_of(d, item, density->function, item->written);
    const char *name = density_truncated(d->arena, d->model, density, lower, upper);
    if (!name)
        return REFUSE(d, item->term->stmt->span,
                      "it is cut off by bounds, and '%s' has no CDF to normalise it with", density->name);
    Expr *call = call_of(d, item, name, item->written);
    call->calls_library = false;
    if (lower) LIST_PUSH(d->arena, call->args, ast_clone_expr(d->arena, lower));
    if (upper) LIST_PUSH(d->arena, call->args, ast_clone_expr(d->arena, upper));
    return call;
}
