/* Expected values with some parameters summed or integrated out against their priors. Each has a value for
 * each row, and rows are independent. So the program runs once for each combination of nodes, with every row
 * at the same node but with a weight of its own, and ends with the weighted means. stdlib/quadrature.bmod has
 * the rules. A conditional answer leaves the choice of nodes, and the sums, to its caller. */
#include "sema/questions/deriver.h"

bool is_discrete_prior(const Deriver *d, const Term *prior) {
    return prior->variates.items[0].written->type.base == BASE_INT || item_has(d, prior, "_values");
}

bool has_nodes(const Deriver *d, const Term *prior) {
    return prior->density->has_scalar_items || item_has(d, prior, "_at_score");
}

static bool is_summed(const Deriver *d, const Term *term) {
    return term->role == TERM_PRIOR && term->density && term->variates.items[0].anchor &&
           bmod_has_word(&d->request.summed, term->variates.items[0].anchor->name);
}

static bool is_population(const Deriver *d, const Variable *variable) {
    return bmod_has_word(&d->request.populations, variable->name);
}

/* How many of its first indices tell the row. A population's rows are the combinations of its factors'
 * levels. The block form does not say which index is that of the rows, so its points take each element for a
 * row. */
static int count_row_indices(const Deriver *d, const Variable *variable) {
    const ExprList sizes = variable->sizes;
    if (d->request.kind == DERIVE_POINTWISE && !d->model->schema->columns.count) return sizes.count;
    int count = sizes.count > 0;
    while (is_population(d, variable) && count < sizes.count && sizes.items[count]->kind == EXPR_NAME &&
           schema_factor(d->model->schema, sizes.items[count]->text))
        count++;
    return count;
}

static Expr *product_of_sizes(const Deriver *d, const Variable *variable, int first, int end) {
    Expr *product = ast_int(d->arena, variable->span, 1);
    for (int i = first; i < end; i++)
        product = ast_binary(d->arena, variable->span, OPERATOR_MUL, product, variable->sizes.items[i]);
    return product;
}

static Expr *leading_size(const Deriver *d, const Variable *variable) {
    return product_of_sizes(d, variable, 0, count_row_indices(d, variable));
}

static Expr *count_per_row(const Deriver *d, const Variable *variable) {
    return product_of_sizes(d, variable, count_row_indices(d, variable), variable->sizes.count);
}

/* `body`, and then the row's weight multiplied by weight__. All rows share that of a population. */
static Stmt *then_weigh(const Deriver *d, const Term *term, Stmt *body) {
    const char *pattern = is_population(d, term->variates.items[0].anchor)
                              ? "real weight__ = 1; @ if (row__ == 1) shared_weight__ *= weight__;"
                              : "real weight__ = 1; @ weights__[row__] *= weight__;";
    return pattern_stmts(d->arena, term->stmt->span, pattern, (ExprList){0}, body);
}

/* Each number that a row has is one dimension of the sum. These are those of the priors before `end`. */
static Expr *count_dimensions(const Deriver *d, const Term *end, bool counts_discrete) {
    Expr *count = ast_int(d->arena, (Span){d->model->source, 0, 0}, 0);
    for (const Term *term = d->terms->terms.items; term < end; term++)
        if (is_summed(d, term) && (counts_discrete || !is_discrete_prior(d, term)))
            count = EXPR_AT(d, term, "$1 + $2", count, count_per_row(d, term->variates.items[0].anchor));
    return count;
}

/* `body` with the row and the dimension of the element that has this key, as row__ and axis__. It sets
 * weight__. */
static Stmt *at_element(const Deriver *d, const Term *term, Expr *key, Stmt *body) {
    return pattern_stmts(d->arena, term->stmt->span,
                         "int row__ = (truncate_to_int($1) - 1) % $2 + 1;"
                         "int axis__ = $3 + (truncate_to_int($1) - 1) %/% $2 + 1; @",
                         EXPRS(d->arena, key, leading_size(d, term->variates.items[0].anchor),
                               count_dimensions(d, term, true)),
                         then_weigh(d, term, body));
}

/* The prior's density at at__. A truncation that has no CDF is left to the division by the total weight. */
static Expr *density_at_node(Deriver *d, const Item *item, Expr *lower, Expr *upper) {
    Item at_node = *item;
    at_node.written = ast_name(d->arena, item->term->stmt->span, "at__");
    const bool has_cdf = item->term->density->distribution->members[MEMBER_LCDF];
    return EXPR_AT(d, item->term, "exp($1)",
                   item_log_density(d, &at_node, has_cdf ? lower : NULL, has_cdf ? upper : NULL));
}

/* The standard score of the node along axis__. */
static Expr *score_of_node(const Deriver *d, const Term *term) {
    return EXPR_AT(
        d, term, d->request.is_conditional ? "given_score_rng(row__, axis__)" : "rule__[1, nodes__[axis__]]",
        NULL);
}

static Expr *weight_of_score(const Deriver *d, const Term *term) {
    return d->request.is_conditional ? EXPR_AT(d, term, "score_weight($1)", score_of_node(d, term))
                                     : EXPR_AT(d, term, "rule__[2, nodes__[axis__]]", NULL);
}

/* Declares at__, and sets weight__ to that of the node. */
static Stmt *scalar_node(Deriver *d, const Item *item, Stmt *then) {
    const Term *term = item->term;
    const Span span = term->stmt->span;
    Expr *lower = NULL, *upper = NULL;
    item_bounds(d, item, &lower, &upper);
    if (item_has(d, term, "_values"))
        return pattern_stmts(
            d->arena, span,
            "any listed__ = $1; n_nodes__[axis__] = size(listed__);"
            "real at__ = listed__[nodes__[axis__]];"
            "weight__ = $2[nodes__[axis__]]; @",
            EXPRS(d->arena, item_call(d, item, "_values", NULL), item_call(d, item, "_chances", NULL)), then);
    if (!lower && !upper && item_has(d, term, "_at_score"))
        return pattern_stmts(d->arena, span,
                             "n_nodes__[axis__] = fineness__; real score__ = $2;"
                             "real at__ = $1; weight__ = $3; @",
                             EXPRS(d->arena,
                                   item_call(d, item, "_at_score", ast_name(d->arena, span, "score__")),
                                   score_of_node(d, term), weight_of_score(d, term)),
                             then);
    ExprList holes = EXPRS(d->arena, end_of_range(d, item, lower, false), end_of_range(d, item, upper, true),
                           density_at_node(d, item, lower, upper));
    if (is_discrete_prior(d, term))
        return pattern_stmts(d->arena, span,
                             "int first__ = truncate_to_int(ceil($1));"
                             "int count__ = truncate_to_int(floor($2)) - first__ + 1;"
                             "n_nodes__[axis__] = max(n_nodes__[axis__], count__);"
                             "int at__ = first__ + min(nodes__[axis__], count__) - 1;"
                             "weight__ = nodes__[axis__] > count__ ? 0 : $3; @",
                             holes, then);
    exprs_append(
        d->arena, &holes,
        EXPRS(d->arena, item_centre(d, item), item_spread(d, item),
              EXPR_AT(d, term, d->request.is_conditional ? "1" : "count_stretched_nodes(fineness__)", NULL),
              EXPR_AT(d, term,
                      d->request.is_conditional ? "stretch_of_score($1)"
                                                : "stretch_of_node(nodes__[axis__], n_nodes__[axis__])",
                      score_of_node(d, term))));
    return pattern_stmts(d->arena, span,
                         "n_nodes__[axis__] = $6;"
                         "vector[2] node__ = stretched_node($7, $4, $5, $1, $2);"
                         "real at__ = node__[1]; weight__ = node__[2] * $3; @",
                         holes, then);
}

Stmt *set_to_node(Deriver *d, const Item *item) {
    const Term *term = item->term;
    const Span span = term->stmt->span;
    if (!has_nodes(d, term))
        return REFUSE(d, span, "this prediction must integrate over this, and bmod has no rule for '%s'. %s",
                      term->density->name,
                      d->request.is_conditional ? REFIT_REMEDY : "Simulate the outcome instead");
    const Variable *own = term->variates.items[0].anchor;
    if (is_population(d, own) && reach_has(flow_reach(d->terms->flow, term->inputs, FOLLOW_CHOICES), own))
        return REFUSE(d, span, "these levels depend on each other, so they are no population of groups");
    if (term->density->has_scalar_items) {
        Stmt *put = each_element(d, item, ast_name(d->arena, span, "at__"), store_value(d, item));
        return at_element(d, term, item->key, scalar_node(d, item, put));
    }
    Stmt *score = STMTS_AT(d, term,
                           "n_nodes__[axis__] = fineness__;"
                           "scores__[part__] = $1;"
                           "weight__ = $2;",
                           score_of_node(d, term), weight_of_score(d, term));
    Stmt *scores = pattern_stmts(d->arena, span,
                                 "any parts__ = $1; vector[size(parts__)] scores__;"
                                 "for (part__ in 1:size(parts__)) { @ }",
                                 EXPRS(d->arena, item->key),
                                 at_element(d, term, EXPR_AT(d, term, "parts__[part__]", NULL), score));
    Expr *value = item_call(d, item, "_at_score", ast_name(d->arena, span, "scores__"));
    LIST_PUSH(d->arena, scores->statements, each_element(d, item, value, store_value(d, item)));
    return scores;
}

/* One of the vectors, by key, that the program keeps for each outcome. */
static Expr *kept_for(const Deriver *d, const char *what, int64_t subject) {
    return ast_name(d->arena, d->derived->subjects.items[subject].span,
                    arena_printf(d->arena, "%s%d__", what, (int)subject));
}

Stmt *keep_moment(const Deriver *d, const Item *item, bool is_variance, Expr *value) {
    return STMTS_AT(d, item->term, "$1[key_index($3)] = $2;",
                    kept_for(d, is_variance ? "variances" : "means", item->subject->int_value), value,
                    element_key(d, item));
}

typedef struct {
    StmtList before, after_each, after_all;
} Sums;

/* Var y = E(Var(y | z) + E(y | z)^2) - (E y)^2. */
static void add_sums(const Deriver *d, int subject, Sums *sums) {
    static const char *const names[] = {"means", "variances", "totals", "firsts", "seconds"};
    Arena *arena = d->arena;
    const Variable *variable = d->derived->subjects.items[subject].variable;
    const Span span = d->derived->subjects.items[subject].span;
    Expr *count = product_of_sizes(d, variable, 0, variable->sizes.count);
    ExprList holes = {0};
    for (int i = 0; i < COUNT_OF(names); i++) {
        LIST_PUSH(arena, holes, kept_for(d, names[i], subject));
        LIST_PUSH(
            arena, sums->before,
            AST_STMT(arena, .kind = STMT_DECLARE, .span = span,
                     .variable = ast_variable(arena, span, holes.items[i]->text, (Type){.base = BASE_ANY}),
                     .value = pattern_expr(arena, span, "zeros_vector($1)", EXPRS(arena, count))));
    }
    exprs_append(arena, &holes,
                 EXPRS(arena, count, leading_size(d, variable), ast_int(arena, span, subject)));
    LIST_PUSH(arena, sums->after_each,
              pattern_stmts(
                  arena, span,
                  "for (key__ in 1:$6) {"
                  "  real weight__ = shared_weight__ * weights__[min((key__ - 1) % $7 + 1, size(weights__))];"
                  "  if (!is_negligible(weight__)) {"
                  "    $3[key__] += weight__; $4[key__] += weight__ * $1[key__];"
                  "    $5[key__] += weight__ * ($2[key__] + square($1[key__]));"
                  "  }"
                  "}",
                  holes, NULL));
    const char *notes = d->request.kind == DERIVE_MEANS
                            ? "for (key__ in 1:$6) note_rng($8, key__, $4[key__] / $3[key__]);"
                            : "for (key__ in 1:$6) note_rng($8, key__, $5[key__] / $3[key__] - "
                              "square($4[key__] / $3[key__]));";
    LIST_PUSH(arena, sums->after_all, pattern_stmts(arena, span, notes, holes, NULL));
}

static Expr *count_rows(const Deriver *d, Span span) {
    Expr *n_rows = ast_int(d->arena, span, 1);
    EACH_TERM(term, d) {
        if (is_summed(d, term) && !is_population(d, term->variates.items[0].anchor))
            n_rows = EXPR_AT(d, term, "max($1, $2)", n_rows, leading_size(d, term->variates.items[0].anchor));
    }
    return n_rows;
}

Stmt *over_all_nodes(const Deriver *d, Stmt *answer) {
    Arena *arena = d->arena;
    const Span span = answer->span;
    const Term *end = d->terms->terms.items + d->terms->terms.count;
    Sums sums = {.after_each = STMTS(arena, answer)};
    for (int s = 0; s < d->derived->subjects.count; s++)
        if (d->derived->subjects.items[s].variable->block != BLOCK_PARAMETERS) add_sums(d, s, &sums);
    LIST_PUSH(arena, sums.before,
              pattern_stmts(arena, span,
                            "any nodes__ = rep_array(1, $1); any n_nodes__ = nodes__;"
                            "int fineness__ = count_score_nodes($2); any rule__ = score_rule(fineness__);"
                            "int has_more__ = 1;"
                            "while (has_more__) {"
                            "  any weights__ = ones_vector($3); real shared_weight__ = 1; @"
                            "  nodes__ = next_nodes(nodes__, n_nodes__); has_more__ = max(nodes__) > 1;"
                            "}",
                            EXPRS(arena, count_dimensions(d, end, true), count_dimensions(d, end, false),
                                  count_rows(d, span)),
                            ast_block(arena, span, sums.after_each)));
    ast_append(arena, &sums.before, sums.after_all);
    return ast_block(arena, span, sums.before);
}

/* With a fineness of 1, only the discrete axes have more than one node. */
Stmt *at_given_node(const Deriver *d, Stmt *answer) {
    const Term *end = d->terms->terms.items + d->terms->terms.count;
    return pattern_stmts(d->arena, answer->span,
                         "any nodes__ = rep_array(1, $1); any n_nodes__ = nodes__; int fineness__ = 1;"
                         "for (axis__ in 1:$1) nodes__[axis__] = given_node_rng(axis__);"
                         "any weights__ = ones_vector($2); @"
                         "for (axis__ in 1:$1) note_count_rng(axis__, n_nodes__[axis__]);"
                         "for (row__ in 1:$2) note_weight_rng(row__, weights__[row__]);",
                         EXPRS(d->arena, count_dimensions(d, end, true), count_rows(d, answer->span)),
                         answer);
}

Stmt *with_evidence(Deriver *d, const Item *item, Stmt *answer) {
    if (!d->request.is_conditional) return answer;
    const Term *term = item->term;
    const VariableList inputs = flow_reach(d->terms->flow, term->inputs, FOLLOW_CHOICES).variables;
    bool *is_evidence = &d->derived->subjects.items[item->subject->int_value].is_evidence;
    for (int i = 0; i < inputs.count; i++)
        *is_evidence |= bmod_has_word(&d->request.summed, inputs.items[i]->name);
    Expr *density = *is_evidence ? item_log_likelihood(d, item) : NULL;
    if (!density) return answer;
    return pattern_stmts(d->arena, answer->span,
                         "if (is_given_rng($1, first_key($2))) note_evidence_rng($1, first_key($2), $3); @",
                         EXPRS(d->arena, item->subject, item->key, density), answer);
}
