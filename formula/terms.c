#include "formula/terms.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Diags *diags;
    RightSide *side;
    BmodWords others; /* what `.` stands for */
    TermSet *terms;
} Expander;

/* How an expression is joined to the whole. */
typedef enum { ADDED, REMOVED, MULTIPLIED } Standing;

static Product product_of(Product a, Product b) {
    for (int i = 0; i < COUNT_OF(a.words); i++) a.words[i] |= b.words[i];
    return a;
}

static int product_order(Product product) {
    int order = 0;
    for (int i = 0; i < COUNT_OF(product.words); i++) order += __builtin_popcountll(product.words[i]);
    return order;
}

static bool includes(Products terms, Product product) {
    for (int i = 0; i < terms.count; i++)
        if (!memcmp(&terms.items[i], &product, sizeof product)) return true;
    return false;
}

static void complain_of_size(Expander *x, const Node *node) {
    COMPLAIN(x, node, "a formula may have at most %d terms", FORMULA_MAX_COEFFICIENTS);
}

static void add_term(Expander *x, const Node *node, Products *terms, Product product) {
    if (x->diags->n_errors || includes(*terms, product)) return;
    if (terms->count == FORMULA_MAX_COEFFICIENTS) complain_of_size(x, node);
    LIST_PUSH(x->arena, *terms, product);
}

static Products joined(Expander *x, const Node *node, Products left, Products right) {
    for (int i = 0; i < right.count; i++) add_term(x, node, &left, right.items[i]);
    return left;
}

static Products crossed(Expander *x, const Node *node, Products left, Products right) {
    Products terms = {0};
    for (int i = 0; i < left.count; i++)
        for (int k = 0; k < right.count; k++)
            add_term(x, node, &terms, product_of(left.items[i], right.items[k]));
    return terms;
}

static Products without(Expander *x, Products left, Products right) {
    Products terms = {0};
    for (int i = 0; i < left.count; i++)
        if (!includes(right, left.items[i])) LIST_PUSH(x->arena, terms, left.items[i]);
    return terms;
}

/* Each of `inner` within all of `outer` at once. */
static Products nested(Expander *x, const Node *node, Products inner, Products outer) {
    Product all = {0};
    for (int i = 0; i < outer.count; i++) all = product_of(all, outer.items[i]);
    return crossed(x, node, (Products){&all, 1}, inner);
}

static Products variable_term(Expander *x, const Node *node) {
    Nodes *variables = &x->terms->variables;
    Products terms = {0};
    int index = 0;
    while (index < variables->count && strcmp(variables->items[index]->label, node->label)) index++;
    if (index == FORMULA_MAX_COEFFICIENTS) {
        complain_of_size(x, node);
        return terms;
    }
    if (index == variables->count) LIST_PUSH(x->arena, *variables, node);
    Product product = {0};
    product.words[index / 64] = UINT64_C(1) << index % 64;
    LIST_PUSH(x->arena, terms, product);
    return terms;
}

static Products other_columns(Expander *x, const Node *dot) {
    Products terms = {0};
    for (int i = 0; i < x->others.count; i++) {
        const Node *column = node_of_column(x->arena, x->others.items[i], dot->span);
        terms = joined(x, dot, terms, variable_term(x, column));
    }
    return terms;
}

static Products expand(Expander *x, const Node *node, Standing standing);

static void expand_into(Expander x, const Node *node, TermSet *terms) {
    *terms = (TermSet){.has_intercept = true, .varies_by_group = terms != &x.side->population};
    x.terms = terms;
    const Products found = expand(&x, node, ADDED);
    for (int order = 1; terms->terms.count < found.count; order++)
        for (int i = 0; i < found.count; i++)
            if (product_order(found.items[i]) == order) LIST_PUSH(x.arena, terms->terms, found.items[i]);
}

static bool is_bar(const Node *node) {
    return node_is_operator(node, "|", 2) || node_is_operator(node, "||", 2);
}

static void add_factor(Expander *x, const Node *factor, GroupTerm *group) {
    if ((node_is_call(factor, "factor") || node_is_call(factor, "as.factor")) && factor->args.count == 1)
        factor = factor->args.items[0];
    if (!node_is_column(factor))
        COMPLAIN(x, factor,
                 "groups are named by columns, as in (1 | a/b). A '|' that means 'or' goes in I(), "
                 "as in I(k == 1 | k == 2)");
    LIST_PUSH(x->arena, group->factors, factor);
}

/* (x | a/b) is (x | a) + (x | a:b). */
static void add_nested_groups(Expander *x, const Node *node, GroupTerm group) {
    TermSet by;
    expand_into(*x, node, &by);
    if (!by.terms.count) COMPLAIN(x, node, "expected the column that names the groups");
    for (int t = 0; t < by.terms.count; t++) {
        group.factors = (Nodes){0};
        for (int v = 0; v < by.variables.count; v++)
            if (product_has(&by.terms.items[t], v)) add_factor(x, by.variables.items[v], &group);
        LIST_PUSH(x->arena, x->side->groups, group);
    }
}

static void add_groups(Expander *x, const Node *bar) {
    const Node *effects = bar->args.items[0], *by = bar->args.items[1];
    GroupTerm group = {.is_correlated = !strcmp(bar->text, "|")};
    if (is_bar(effects)) {
        if (!group.is_correlated || !node_is_operator(effects, "|", 2))
            COMPLAIN(x, bar, "an ID makes effects correlated, so it goes with '|', as in (x | p | g)");
        group.id = effects->args.items[1]->label;
        effects = effects->args.items[0];
    }
    expand_into(*x, effects, &group.effects);
    if (!group.effects.terms.count && !group.effects.has_intercept)
        COMPLAIN(x, effects, "nothing here can vary by group");
    if (!node_is_call(by, "gr") && !node_is_call(by, "mm")) {
        add_nested_groups(x, by, group);
        return;
    }
    group.call = by;
    for (int i = 0; i < by->args.count; i++)
        if (!by->args.items[i]->keyword) add_factor(x, by->args.items[i], &group);
    LIST_PUSH(x->arena, x->side->groups, group);
}

static bool is_special(const Node *node) {
    static const char *const names[] = {"s", "t2", "gp", "ar", "car"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (node_is_call(node, names[i])) return true;
    return false;
}

static void add_special(Expander *x, const Node *node) {
    for (int i = 0; i < x->side->specials.count; i++)
        if (!strcmp(x->side->specials.items[i]->label, node->label)) return;
    LIST_PUSH(x->arena, x->side->specials, node);
}

/* An offset, a special term or a group term, which the algebra passes over. */
static void set_aside(Expander *x, const Node *node, Standing standing) {
    if (standing != ADDED || x->terms->varies_by_group)
        COMPLAIN(x, node, "'%s' can only be added to the whole formula, with '+'%s", node->label,
                 node_is_call(node, "s") ? ". For a smooth at each level, write s(x, by = g)" : "");
    else if (node->kind == NODE_PARENTHESES)
        add_groups(x, node->args.items[0]);
    else if (is_special(node))
        add_special(x, node);
    else if (node->args.count != 1)
        COMPLAIN(x, node, "offset takes one argument");
    else
        LIST_PUSH(x->arena, x->side->offsets, node->args.items[0]);
}

/* (a + b + c)^2 has every product of up to two of them. */
static Products powered(Expander *x, const Node *node) {
    const Node *exponent = node->args.items[1];
    const Products base = expand(x, node->args.items[0], MULTIPLIED);
    if (exponent->kind != NODE_NUMBER || exponent->number < 1 ||
        exponent->number != floor(exponent->number) || base.count < 2)
        COMPLAIN(x, node, "'^' crosses terms, as in (a + b + c)^2; for a power, write I(%s)", node->label);
    Products terms = base;
    for (int i = 1; i < exponent->number && i < base.count; i++) terms = crossed(x, node, base, terms);
    return terms;
}

static Standing opposite(Standing standing) {
    return standing == ADDED ? REMOVED : standing == REMOVED ? ADDED : MULTIPLIED;
}

/* Its operator is one of arithmetic or logic that has no meaning for terms. */
static bool is_one_variable(const Node *node) {
    return node->kind == NODE_OPERATOR && !strchr("+-^:*/|~", *node->text) && strcmp(node->text, "%in%");
}

static Products expand_parentheses(Expander *x, const Node *node, Standing standing) {
    const Node *inner = node->args.items[0];
    return is_one_variable(inner) ? variable_term(x, inner) : expand(x, inner, standing);
}

/* The sum that a condition outside parentheses has swallowed, as in y ~ a + b > 3, or NULL. */
static const Node *swallowed_sum(const Node *node) {
    if (node_is_operator(node, "+", 2)) return node;
    for (int i = 0; node->kind == NODE_OPERATOR && i < node->args.count; i++) {
        const Node *sum = swallowed_sum(node->args.items[i]);
        if (sum) return sum;
    }
    return NULL;
}

static Products expand_operator(Expander *x, const Node *node, Standing standing) {
    const char *sign = node->text;
    const Node *first = node->args.items[0], *last = node->args.items[node->args.count - 1];
    if (*sign == '+' || *sign == '-') {
        const Products left = node->args.count == 2 ? expand(x, first, standing) : (Products){0};
        return *sign == '+' ? joined(x, node, left, expand(x, last, standing))
                            : without(x, left, expand(x, last, opposite(standing)));
    }
    if (*sign == '^') return powered(x, node);
    if (is_bar(node))
        COMPLAIN(x, node,
                 "a group term goes in parentheses, as in y ~ x + (1 | g). For a model of the zeros, write "
                 "bf(y ~ x, zi ~ z), or hu ~ z for a hurdle");
    if (*sign == '~') COMPLAIN(x, node, "a formula has one '~'");
    if (is_one_variable(node) && swallowed_sum(node))
        COMPLAIN(x, node,
                 "'%s' takes in all of '%s', which makes this one term. Put each condition in I(), as in a + "
                 "I(b > 3)",
                 sign, swallowed_sum(node)->label);
    if (is_one_variable(node)) return variable_term(x, node);
    const Products left = expand(x, first, MULTIPLIED), right = expand(x, last, MULTIPLIED);
    if (!left.count || !right.count) COMPLAIN(x, node, "one side of '%s' has no term left", sign);
    if (*sign == ':') return crossed(x, node, left, right);
    if (*sign == '%') return nested(x, node, left, right);
    if (*sign == '/') return joined(x, node, left, nested(x, node, right, left));
    const Products products = crossed(x, node, left, right);
    return joined(x, node, joined(x, node, left, right), products);
}

static Products expand(Expander *x, const Node *node, Standing standing) {
    if (node_is_call(node, "offset") || is_special(node) ||
        (node->kind == NODE_PARENTHESES && is_bar(node->args.items[0]))) {
        set_aside(x, node, standing);
        return (Products){0};
    }
    switch (node->kind) {
    case NODE_PARENTHESES: return expand_parentheses(x, node, standing);
    case NODE_OPERATOR: return expand_operator(x, node, standing);
    case NODE_NAME: return strcmp(node->label, ".") ? variable_term(x, node) : other_columns(x, node);
    case NODE_CALL: return variable_term(x, node);
    case NODE_TEXT: COMPLAIN(x, node, "a column's name goes in backquotes, not in quotes"); break;
    case NODE_NUMBER:
        if (standing == MULTIPLIED || (node->number != 0 && node->number != 1))
            COMPLAIN(x, node,
                     "only 0 and 1 are terms, for the intercept; arithmetic goes in I(), as in I(2 * x)");
        x->terms->has_intercept = (node->number == 1) == (standing == ADDED);
        break;
    }
    return (Products){0};
}

RightSide right_side_of(Arena *arena, const Node *node, BmodWords others, Diags *diags) {
    RightSide side = {0};
    expand_into((Expander){arena, diags, &side, .others = others}, node, &side.population);
    return side;
}

bool terms_use(const TermSet *terms, int variable) {
    for (int i = 0; i < terms->terms.count; i++)
        if (product_has(&terms->terms.items[i], variable)) return true;
    return false;
}

bool term_has_margin(const TermSet *terms, int term, int variable) {
    Product margin = terms->terms.items[term];
    margin.words[variable / 64] &= ~(UINT64_C(1) << variable % 64);
    for (int i = 0; i < term; i++) {
        const Product earlier = terms->terms.items[i];
        if (product_order(product_of(earlier, margin)) == product_order(earlier)) return true;
    }
    return !product_order(margin);
}
