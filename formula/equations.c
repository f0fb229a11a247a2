#include "formula/equations.h"

#include <math.h>

enum { MOST_OUTCOMES = 20 };

static const char *const addition_names[ADDITION_COUNT] = {
    [ADDITION_TRIALS] = "trials",   [ADDITION_CENS] = "cens", [ADDITION_TRUNC] = "trunc",
    [ADDITION_WEIGHTS] = "weights", [ADDITION_SE] = "se",     [ADDITION_MI] = "mi",
    [ADDITION_DEC] = "dec",         [ADDITION_BHAZ] = "bhaz"};

/* One bf(), with what was added to it. */
typedef struct {
    const Node *main, *family;
    Nodes others; /* sigma ~ x, or sigma = 1 */
    bool is_nonlinear;
} Bundle;

typedef struct {
    Arena *arena;
    Diags *diags;
    Formula *formula;
    BmodWords columns;
    LIST(Bundle) bundles;
} Collector;

const ParameterFormula *equation_parameter(const Equation *equation, const char *name) {
    for (int i = 0; i < equation->parameters.count; i++)
        if (!strcmp(equation->parameters.items[i].name, name)) return &equation->parameters.items[i];
    return NULL;
}

const Equation *formula_equation_of(const Formula *formula, const char *column) {
    for (int i = 0; i < formula->equations.count; i++) {
        const Node *outcome = formula->equations.items[i].outcome;
        if (node_is_column(outcome) && !strcmp(outcome->text, column)) return &formula->equations.items[i];
    }
    return NULL;
}

static Nodes summands_of(Arena *arena, const Node *node) {
    Nodes summands = {0};
    const bool is_sum = node_is_operator(node, "+", 2);
    if (is_sum) summands = summands_of(arena, node->args.items[0]);
    LIST_PUSH(arena, summands, is_sum ? node->args.items[1] : node);
    return summands;
}

static void read_truth(Collector *it, const Node *node, bool *truth) {
    if (!node_truth(node, truth)) COMPLAIN(it, node, "expected TRUE or FALSE");
}

static void read_arguments(Collector *it, const Node *call, Bundle *bundle) {
    for (int i = 0; i < call->args.count; i++) {
        const Node *arg = call->args.items[i];
        if (bmod_same_word(arg->keyword, "nl"))
            read_truth(it, arg, &bundle->is_nonlinear);
        else if (bmod_same_word(arg->keyword, "family"))
            bundle->family = arg;
        else if (node_is_operator(arg, "~", 2) && !bundle->main)
            bundle->main = arg;
        else if (node_is_operator(arg, "~", 2) || (arg->keyword && isfinite(node_number(arg))))
            LIST_PUSH(it->arena, bundle->others, arg);
        else
            COMPLAIN(it, arg, "%s takes formulas, constants such as sigma = 1, family and nl", call->text);
    }
    if (!bundle->main) COMPLAIN(it, call, "expected a formula, as in bf(y ~ x, sigma ~ z)");
}

/* part: FORMULA | bf(...) | lf(...) | set_rescor(FLAG) | FAMILY(...) */
static void read_part(Collector *it, const Node *part) {
    Bundle *last = it->bundles.count ? &it->bundles.items[it->bundles.count - 1] : NULL;
    if (node_is_operator(part, "~", 2)) {
        LIST_PUSH(it->arena, it->bundles, ((Bundle){.main = part}));
    } else if (node_is_call(part, "bf") || node_is_call(part, "brmsformula")) {
        Bundle bundle = {0};
        read_arguments(it, part, &bundle);
        LIST_PUSH(it->arena, it->bundles, bundle);
    } else if (!last || part->kind != NODE_CALL) {
        COMPLAIN(it, part,
                 last ? "expected bf(), as in bf(y ~ x) + bf(z ~ x)" : "expected '~', as in 'y ~ x + z'");
    } else if (node_is_call(part, "lf")) {
        read_arguments(it, part, last);
    } else if (node_is_call(part, "set_rescor")) {
        it->formula->states_rescor = it->formula->has_rescor = true;
        if (part->args.count) read_truth(it, part->args.items[0], &it->formula->has_rescor);
    } else if (last->family) {
        COMPLAIN(it, part, "the formula before this has a family already");
    } else {
        last->family = part;
    }
}

static void read_addition(Collector *it, const Node *call, Equation *equation) {
    int kind = 0;
    while (kind < ADDITION_COUNT && !node_is_call(call, addition_names[kind])) kind++;
    if (kind == ADDITION_COUNT)
        COMPLAIN(it, call, "'%s' is not supported. These can follow the outcome: %s", call->label,
                 bmod_join(it->arena, &(BmodWords){(const char **)addition_names, ADDITION_COUNT}, ", "));
    else if (equation->additions[kind])
        COMPLAIN(it, call, "%s() is given twice", call->text);
    else if (kind == ADDITION_TRIALS && (call->args.count != 1 || equation->trials || equation->failures))
        COMPLAIN(it, call, "write y | trials(n), or else cbind(successes, failures)");
    else
        equation->additions[kind] = call;
    if (kind == ADDITION_TRIALS && call->args.count) equation->trials = call->args.items[0];
}

/* y, or cbind(successes, failures) */
static void read_outcome(const Node *outcome, Equation *equation) {
    equation->outcome = outcome;
    if (!node_is_call(outcome, "cbind") || outcome->args.count != 2) return;
    const Node *failures = node_bare(outcome->args.items[1]);
    equation->outcome = outcome->args.items[0];
    if (node_is_operator(failures, "-", 2) &&
        !strcmp(failures->args.items[1]->label, equation->outcome->label))
        equation->trials = failures->args.items[0];
    else
        equation->failures = failures;
}

static void add_parameter(Collector *it, const Node *at, ParameterFormula parameter, Equation *equation) {
    if (equation_parameter(equation, parameter.name)) COMPLAIN(it, at, "%s has two formulas", parameter.name);
    LIST_PUSH(it->arena, equation->parameters, parameter);
}

/* `a + b ~ x` gives each of the two that formula. */
static void read_parameters(Collector *it, const Node *node, BmodWords others, Equation *equation) {
    if (!node_is_operator(node, "~", 2)) {
        add_parameter(it, node, (ParameterFormula){node->keyword, .constant = node}, equation);
        return;
    }
    const Nodes names = summands_of(it->arena, node->args.items[0]);
    const RightSide side = right_side_of(it->arena, node->args.items[1], others, it->diags);
    for (int i = 0; i < names.count; i++) {
        if (!node_is_column(names.items[i]))
            COMPLAIN(it, names.items[i],
                     "expected a parameter's name. Another outcome has a bf() of its own");
        add_parameter(it, names.items[i], (ParameterFormula){names.items[i]->text, .side = side}, equation);
    }
}

static void add_equation(Collector *it, Equation equation, const Node *outcome, Nodes additions) {
    read_outcome(outcome, &equation);
    for (int i = 0; i < additions.count; i++) read_addition(it, additions.items[i], &equation);
    for (int i = 0; i < it->formula->equations.count; i++)
        if (!strcmp(it->formula->equations.items[i].outcome->label, equation.outcome->label))
            COMPLAIN(it, outcome, "this outcome has two formulas");
    if (it->formula->equations.count == MOST_OUTCOMES)
        COMPLAIN(it, outcome, "a formula may have at most %d outcomes", MOST_OUTCOMES);
    LIST_PUSH(it->arena, it->formula->equations, equation);
}

static void add_equations(Collector *it, const Bundle *bundle) {
    const Node *left = bundle->main->args.items[0], *right = bundle->main->args.items[1];
    if (node_is_operator(left, "~", 2)) COMPLAIN(it, left, "a formula has one '~'");
    BmodWords others = {0};
    for (int i = 0; i < it->columns.count; i++)
        if (!node_uses(left, it->columns.items[i])) LIST_PUSH(it->arena, others, it->columns.items[i]);
    Equation shared = {left, .family = bundle->family, .curve = bundle->is_nonlinear ? right : NULL};
    if (!shared.curve) shared.side = right_side_of(it->arena, right, others, it->diags);
    for (int i = 0; i < bundle->others.count; i++)
        read_parameters(it, bundle->others.items[i], others, &shared);

    const bool has_additions = node_is_operator(left, "|", 2);
    const Nodes additions = has_additions ? summands_of(it->arena, left->args.items[1]) : (Nodes){0};
    const Node *outcome = has_additions ? left->args.items[0] : left;
    const Nodes outcomes =
        node_is_call(outcome, "mvbind") && outcome->args.count ? outcome->args : (Nodes){&outcome, 1};
    for (int i = 0; i < outcomes.count; i++) add_equation(it, shared, outcomes.items[i], additions);
}

const Formula *formula_terms(Arena *arena, const Node *tree, BmodWords columns, Diags *diags) {
    Collector it = {arena, diags, ARENA_NEW(arena, Formula), .columns = columns};
    it.formula->tree = tree;
    const Nodes parts = summands_of(arena, tree);
    for (int i = 0; i < parts.count; i++) read_part(&it, parts.items[i]);
    for (int i = 0; i < it.bundles.count && !diags->n_errors; i++) add_equations(&it, &it.bundles.items[i]);
    return diags->n_errors ? NULL : it.formula;
}
