#include "formula/conditions.h"

#include <string.h>

static bool is_binary(const Node *node, const char *first_letters) {
    return node->kind == NODE_OPERATOR && node->args.count == 2 && strchr(first_letters, *node->text);
}

static bool is_comparison(const Node *node) { return is_binary(node, "<>=!"); }
static bool is_logic(const Node *node) { return is_binary(node, "|&"); }
static bool is_chain(const Node *node) { return is_comparison(node) && is_comparison(node->args.items[0]); }

static bool names_no_column(Arena *arena, const Node *node) {
    Nodes names = {0};
    node_list_columns(arena, node, &names);
    return !names.count;
}

static const Node *operator_node(const Node *whole, Arena *arena, const Node *left, const char *sign,
                                 const Node *right) {
    Node node = {NODE_OPERATOR, whole->span, .text = sign,
                 .label = arena_printf(arena, "%s %s %s", left->label, sign, right->label)};
    LIST_PUSH(arena, node.args, left);
    LIST_PUSH(arena, node.args, right);
    return arena_copy(arena, &node, 1, sizeof node);
}

const Node *condition_as_meant(Arena *arena, const Node *node) {
    const Node *left = node->args.items[0], *right = node->args.items[1];
    if (is_logic(node) && node->text[1]) return operator_node(node, arena, left, node->text + 1, right);
    if (!is_chain(node)) return node;
    return operator_node(node, arena, left, "&",
                         operator_node(node, arena, left->args.items[1], node->text, right));
}

/* Only a chain that runs one way has a single reading. */
static const char *chain_slip(Arena *arena, const Node *chain) {
    const Node *first = chain->args.items[0];
    if (*chain->text == *first->text && strchr("<>", *chain->text)) return NULL;
    return arena_printf(arena, "this can be read in two ways. Write %s, or (%s) %s %s",
                        condition_as_meant(arena, chain)->label, first->label, chain->text,
                        chain->args.items[1]->label);
}

/* k == 1 | 2, where the 2 is a condition of its own, and always true. */
static const char *logic_slip(Arena *arena, const Node *logic) {
    const Node *left = logic->args.items[0], *right = logic->args.items[1];
    const bool ends_bare = names_no_column(arena, right);
    if (!ends_bare && !names_no_column(arena, left)) return NULL;
    const Node *bare = ends_bare ? right : left, *other = node_bare(ends_bare ? left : right);
    if (bare->kind == NODE_NAME && strcmp(bare->label, "pi")) return NULL; /* TRUE or FALSE */
    while (is_logic(other)) {
        const Node *nearest = other->args.items[ends_bare];
        if (names_no_column(arena, nearest)) return logic_slip(arena, other);
        other = node_bare(nearest);
    }
    const char *advice = "k == 1 | k == 2, or k %in% c(1, 2)";
    if (is_comparison(other)) {
        const bool is_reversed = names_no_column(arena, other->args.items[0]);
        const char *column = other->args.items[is_reversed]->label,
                   *value = other->args.items[!is_reversed]->label;
        const char *membership = arena_printf(arena, "%s %%in%% c(%s, %s)", column, value, bare->label);
        if (*other->text == '=')
            advice = membership;
        else if (*other->text == '!')
            advice = arena_printf(arena, "!(%s)", membership);
        else
            advice = arena_printf(arena, "%s %c %s %c %s", other->label, *logic->text, column,
                                  (*other->text == '<') == is_reversed ? '<' : '>', bare->label);
    }
    return arena_printf(arena, "each side of '%s' must be a whole condition, and %s is none. Write %s",
                        logic->text, bare->label, advice);
}

/* k == c(1, 2), for which R compares the rows with 1 and 2 in turn. */
static const char *list_slip(Arena *arena, const Node *comparison) {
    const Node *left = comparison->args.items[0], *right = node_bare(comparison->args.items[1]);
    if (!strchr("=!", *comparison->text) || !(node_is_call(right, "c") || node_is_operator(right, ":", 2)))
        return NULL;
    return arena_printf(arena,
                        *comparison->text == '=' ? "for any of several values, write %s %%in%% %s"
                                                 : "for none of several values, write !(%s %%in%% %s)",
                        left->label, right->label);
}

const char *condition_slip(Arena *arena, const Node *node) {
    if (is_chain(node)) return chain_slip(arena, node);
    if (is_comparison(node)) return list_slip(arena, node);
    return is_logic(node) ? logic_slip(arena, node) : NULL;
}
