/* A formula's expressions as values. */
#include "formula/conditions.h"
#include "formula/factors.h"
#include "runtime/data/cells.h"

static const Value *translate(const Sample *sample, const Node *node);

static const Value *refuse(const Sample *sample, const Node *node, const char *reason) {
    bmod_fail(sample->error, "in the formula, %s: %s", text_shown(sample->arena, node->label), reason);
    return NULL;
}

static const Value *translate_name(const Sample *sample, const Node *node) {
    if (!strcmp(node->label, ".")) return refuse(sample, node, "the dot stands for terms, not for a number");
    if (!strcmp(node->label, "pi")) return value_everywhere(sample, "pi()", M_PI);
    if (!node_is_column(node)) return value_constant(sample, !strcmp(node->label, "TRUE"));
    for (int i = 0; i < sample->stand_ins.count; i++)
        if (!strcmp(sample->stand_ins.items[i].name, node->text)) return sample->stand_ins.items[i].value;
    if (!sample_names(sample, node->text)) return refuse(sample, node, "no column is expected here");
    const Column *column = sample_column(sample, node->text);
    const char *advice =
        arena_printf(sample->arena, "Compare text with a level, as in (%s == \"level\")", node->label);
    const Column *converted = column_as_numbers(sample->arena, column, advice, sample->error);
    if (!converted && !column_is_labels(column))
        bmod_reword(sample->error, "%s. If the column holds categories, write factor(%s)",
                    sample->error->text, node->label);
    if (!converted) return NULL;
    double *numbers = NULL;
    const Value *value = value_new(sample,
                                   (Value){written_name(sample->arena, node->text), BINDS_ATOM,
                                           .is_logical = column_is_yes_no(column), .is_column = true,
                                           .uses_outcome = bmod_has_word(&sample->outcome_names, node->text)},
                                   &numbers);
    for (int64_t i = 0; i < sample->rows.count; i++)
        numbers[i] = column_cell(converted, rows_at(sample->rows, i));
    return value;
}

static const Value *translate_equality(const Sample *sample, const Node *member, const Node *choice) {
    if (choice->kind == NODE_TEXT)
        return node_is_column(member) && sample_names(sample, member->text)
                   ? column_has_level(sample, member, choice->text)
                   : refuse(sample, member, "only a column can be compared with text");
    const Value *left = translate(sample, member), *right = left ? translate(sample, choice) : NULL;
    return right ? value_operation(sample, left, "==", right) : NULL;
}

/* The members of c("a", "b") or c(1:3, 7), or the node itself. */
static void list_choices(Arena *arena, const Node *node, Nodes *choices) {
    BmodWords range = {0};
    if (node_is_call(node, "c")) {
        for (int i = 0; i < node->args.count; i++) list_choices(arena, node->args.items[i], choices);
    } else if (node_is_operator(node, ":", 2) && list_levels(arena, node, &range)) {
        for (int i = 0; i < range.count; i++) {
            Node number = {NODE_NUMBER, node->span, .text = "", .label = range.items[i]};
            text_number(number.label, &number.number);
            LIST_PUSH(arena, *choices, arena_copy(arena, &number, 1, sizeof number));
        }
    } else {
        LIST_PUSH(arena, *choices, node);
    }
}

/* g %in% c("a", "b") */
static const Value *translate_membership(const Sample *sample, const Node *member, const Node *set) {
    Nodes choices = {0};
    list_choices(sample->arena, node_bare(set), &choices);
    const Value *any = NULL;
    for (int i = 0; i < choices.count; i++) {
        if (node_is_column(choices.items[i]))
            return refuse(sample, set,
                          "%in% takes a list of values. To compare two columns row by row, use ==");
        const Value *is_choice = translate_equality(sample, member, choices.items[i]);
        if (!is_choice) return NULL;
        any = any ? value_operation(sample, any, "|", is_choice) : is_choice;
    }
    return any ? any : refuse(sample, member, "c() lists nothing to compare it with");
}

static const Value *negation(const Sample *sample, const Value *value) {
    return value ? value_operation(sample, value, "==", value_constant(sample, 0)) : NULL;
}

static const Value *translate_sign(const Sample *sample, const Node *node) {
    const Value *operand = translate(sample, node->args.items[0]);
    if (!operand || *node->text == '+') return operand;
    if (*node->text == '!') return negation(sample, operand);
    Value negative = *value_operation(sample, value_constant(sample, 0), "-", operand);
    negative.text = arena_printf(sample->arena, "-%s", value_text(sample->arena, operand, BINDS_POWER));
    negative.binds = BINDS_SIGN;
    return arena_copy(sample->arena, &negative, 1, sizeof negative);
}

/* R's %/% rounds down, and its %% has the sign of the divisor. */
static const Value *whole_division(const Sample *sample, const Value *left, const char *sign,
                                   const Value *right) {
    const Value *quotient = value_call(sample, "floor", value_operation(sample, left, "/", right));
    if (!strcmp(sign, "%/%")) return quotient;
    return value_operation(sample, left, "-", value_operation(sample, right, "*", quotient));
}

static const Value *translate_operator(const Sample *sample, const Node *written) {
    if (written->args.count == 1) return translate_sign(sample, written);
    const char *slip = condition_slip(sample->arena, written);
    if (slip) return refuse(sample, written, slip);
    const Node *node = condition_as_meant(sample->arena, written);
    const Node *first = node->args.items[0], *second = node->args.items[1];
    const bool is_equal = !strcmp(node->text, "==");
    if (!strcmp(node->text, "%in%")) return translate_membership(sample, first, second);
    if ((is_equal || !strcmp(node->text, "!=")) && (first->kind == NODE_TEXT || second->kind == NODE_TEXT)) {
        const Value *equal = first->kind == NODE_TEXT ? translate_equality(sample, second, first)
                                                      : translate_equality(sample, first, second);
        return is_equal ? equal : negation(sample, equal);
    }
    const bool divides = *node->text == '%';
    if (!divides && !value_has_operator(node->text))
        return refuse(sample, node,
                      arena_printf(sample->arena, "'%s' is no operator on columns", node->text));
    const Value *left = translate(sample, first), *right = left ? translate(sample, second) : NULL;
    return right ? (divides ? whole_division : value_operation)(sample, left, node->text, right) : NULL;
}

static const Value *translate_choice(const Sample *sample, const Node *call) {
    const Value *parts[3];
    for (int i = 0; i < COUNT_OF(parts); i++) {
        parts[i] = translate(sample, call->args.items[i]);
        if (!parts[i]) return NULL;
    }
    const Value *test = value_as_condition(sample, parts[0]);
    const char *text =
        arena_printf(sample->arena, "(%s ? %s : %s)", test->text, parts[1]->text, parts[2]->text);
    const bool uses_outcome = test->uses_outcome || parts[1]->uses_outcome || parts[2]->uses_outcome;
    double *numbers = NULL;
    const Value *value =
        value_new(sample,
                  (Value){text, BINDS_ATOM, .uses_outcome = uses_outcome,
                          .is_latent = test->is_latent || parts[1]->is_latent || parts[2]->is_latent,
                          .operands = {test, parts[1], parts[2]}},
                  &numbers);
    for (int64_t i = 0; i < sample->rows.count; i++)
        numbers[i] = isnan(test->numbers[i]) ? NAN : parts[test->numbers[i] != 0 ? 1 : 2]->numbers[i];
    return value;
}

static const Value *refuse_call(const Sample *sample, const Node *call) {
    static const char *const terms[] = {"poly", "bs", "ns", "s", "t2", "gp", "mo", "me", "mi", "ar", "car"};
    for (int i = 0; i < COUNT_OF(terms); i++)
        if (node_is_call(call, terms[i])) return refuse(sample, call, "this is a whole term, and no number");
    if (node_is_call(call, "Surv"))
        return refuse(
            sample, call,
            "write time | cens(status == 0) ~ x, where cens() marks the censored rows, and not the events");
    if (node_makes_factor(call)) return refuse(sample, call, "a factor is a whole term, and no number");
    return refuse(
        sample, call,
        "this call is not supported. Formulas have I, factor, relevel, C, offset, poly, bs, ns, s, t2, gp, "
        "mo, me, mi, "
        "ar, car, ifelse(test, a, b), and with "
        "one argument scale, as.numeric, mean, sd, median, min, max and functions such as log and sqrt");
}

static const Value *translate_call(const Sample *sample, const Node *call) {
    for (int i = 0; i < call->args.count; i++)
        if (call->args.items[i]->keyword) return refuse_call(sample, call);
    if (node_is_call(call, "ifelse") && call->args.count == 3) return translate_choice(sample, call);
    const bool is_cast = node_is_call(call, "as.numeric"), is_scale = node_is_call(call, "scale");
    if (call->args.count != 1 ||
        !(is_cast || is_scale || node_is_call(call, "I") || value_has_function(call->text)))
        return refuse_call(sample, call);
    const Value *argument = translate(sample, call->args.items[0]);
    if (!argument || node_is_call(call, "I")) return argument;
    if (argument->is_latent && (is_scale || value_has_reduction(call->text)))
        return refuse(sample, call, "this takes columns, and no parameters");
    if (is_scale) return value_standardised(sample, argument);
    if (!is_cast) return value_call(sample, call->text, argument);
    Value *number = arena_copy(sample->arena, argument, 1, sizeof *argument);
    number->is_logical = false;
    return number;
}

static const Value *translate(const Sample *sample, const Node *node) {
    switch (node->kind) {
    case NODE_NAME: return translate_name(sample, node);
    case NODE_NUMBER: return value_constant(sample, node->number);
    case NODE_CALL: return translate_call(sample, node);
    case NODE_OPERATOR: return translate_operator(sample, node);
    case NODE_PARENTHESES: return translate(sample, node->args.items[0]);
    case NODE_TEXT: break;
    }
    return refuse(sample, node, "text can only be compared with a column, by == or !=");
}

const Value *value_with_gaps(const Sample *sample, const Node *node) { return translate(sample, node); }

bool value_check_finite(const Sample *sample, const Value *value, const char *label) {
    for (int64_t i = 0; i < sample->rows.count; i++)
        if (!isfinite(value->numbers[i]))
            return sample_fail(sample, i, "%s is %s, so the row cannot be fitted",
                               text_shown(sample->arena, label),
                               isnan(value->numbers[i]) ? "undefined" : "infinite");
    return true;
}

const Value *value_of(const Sample *sample, const Node *node) {
    const Value *value = translate(sample, node);
    return value && value_check_finite(sample, value, node->label) ? value : NULL;
}

static const Value *value_from_zero(const Sample *sample, const Node *node, bool may_be_zero) {
    const Value *value = value_of(sample, node);
    for (int64_t i = 0; value && i < sample->rows.count; i++) {
        if (value->numbers[i] > 0 || (may_be_zero && value->numbers[i] == 0)) continue;
        sample_fail(sample, i, "%s is %.15g, but must be %s", text_shown(sample->arena, node->label),
                    value->numbers[i], may_be_zero ? "0 or more" : "above 0");
        return NULL;
    }
    return value;
}

const Value *value_above_zero(const Sample *sample, const Node *node) {
    return value_from_zero(sample, node, false);
}
const Value *value_not_below_zero(const Sample *sample, const Node *node) {
    return value_from_zero(sample, node, true);
}
