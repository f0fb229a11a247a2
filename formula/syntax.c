#include "formula/syntax.h"

#include "support/number.h"
#include "support/unicode.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Source *source;
    Diags *diags;
    const char *at;
    int depth, n_nodes;
} Reader;

enum { LOOSEST = 1, NOT = 4, SIGN = 10, POWER = 11 };

/* A sign comes before any that it starts with. */
static const struct {
    const char *sign;
    int precedence;
    bool is_spaced;
} operators[] = {
    {"~", LOOSEST, true}, {"||", 2, true},   {"|", 2, true},   {"&&", 3, true},      {"&", 3, true},
    {"==", 5, true},      {"!=", 5, true},   {"<=", 5, true},  {">=", 5, true},      {"<", 5, true},
    {">", 5, true},       {"+", 6, true},    {"-", 6, true},   {"**", POWER, false}, {"*", 7, true},
    {"/", 7, false},      {"%in%", 8, true}, {"%%", 8, false}, {"%/%", 8, false},    {":", 9, false},
    {"^", POWER, false},
};

static Span span_from(const Reader *reader, const char *start) {
    const char *text = reader->source->text;
    return (Span){reader->source, (int)(start - text), (int)(reader->at - text)};
}

static Node *fail(Reader *reader, const char *message) {
    diag_add(reader->diags, DIAG_ERROR, span_from(reader, reader->at), "%s", message);
    return NULL;
}

static char peek(Reader *reader) {
    reader->at += strspn(reader->at, " \t\r\n");
    return *reader->at;
}

static bool take(Reader *reader, char sign) {
    const bool is_next = peek(reader) == sign;
    reader->at += is_next;
    return is_next;
}

static Node *fail_expecting(Reader *reader, const char *wanted) {
    const char next = peek(reader);
    if (next == '$') return fail(reader, "name the column alone, without '$'");
    if (next == '%') return fail(reader, "of R's operators with '%', formulas have only %in%, %% and %/%");
    if (next == '=') return fail(reader, "write '~' after the outcome, and '==' to compare");
    return fail(reader, arena_printf(reader->arena, "expected %s", wanted));
}

/* The node that was read since `start`. */
static Node *make(Reader *reader, const char *start, Node node) {
    if (++reader->n_nodes > FORMULA_MAX_NODES)
        return fail(reader,
                    arena_printf(reader->arena, "a formula may have at most %d names, numbers and signs",
                                 FORMULA_MAX_NODES));
    node.span = span_from(reader, start);
    if (!node.label) node.label = arena_strndup(reader->arena, start, (size_t)(reader->at - start));
    return arena_copy(reader->arena, &node, 1, sizeof node);
}

/* Typographic quotes, dashes and spaces, which start with these bytes, are no letters. */
static size_t name_length(const char *text) {
    const unsigned char *end = (const unsigned char *)text;
    while (isalnum(*end) || *end == '_' || *end == '.' ||
           (*end >= 0x80 && *end != 0xe2 && !(end[0] == 0xc2 && end[1] == 0xa0)))
        end++;
    return (size_t)((const char *)end - text);
}

/* NULL if the quote never closes. */
static const char *read_quoted(Reader *reader) {
    const char quote = *reader->at;
    const char *end = reader->at + 1;
    while (*end && *end != quote) end += *end == '\\' && end[1] ? 2 : 1;
    if (!*end) return NULL;
    char *text = ARENA_ARRAY(reader->arena, char, end - reader->at), *out = text;
    for (const char *in = reader->at + 1; in < end; in++) {
        static const char letters[] = "nrt\\\"'`", meanings[] = "\n\r\t\\\"'`";
        const char *escape = *in == '\\' ? strchr(letters, in[1]) : NULL;
        in += escape != NULL;
        *out++ = *(escape ? &meanings[escape - letters] : in);
    }
    reader->at = end + 1;
    return text;
}

/* R prints text in double quotes. */
static const char *text_label(const Reader *reader, const char *start, const char *text) {
    return strpbrk(text, "\"\\\n\r\t") ? arena_strndup(reader->arena, start, (size_t)(reader->at - start))
                                       : arena_printf(reader->arena, "\"%s\"", text);
}

static Node *read_text_or_name(Reader *reader) {
    const char *start = reader->at, *text = read_quoted(reader);
    if (!text) return fail(reader, "this quote is never closed");
    if (*start != '`')
        return make(reader, start, (Node){NODE_TEXT, .text = text, .label = text_label(reader, start, text)});
    if (!*text) return fail(reader, "a name cannot be empty");
    return make(reader, start, *node_of_column(reader->arena, text, (Span){0}));
}

static Node *read_number(Reader *reader) {
    const char *start = reader->at, *end = start + name_length(start);
    if ((end[-1] == 'e' || end[-1] == 'E') && (*end == '-' || *end == '+')) end += 1 + name_length(end + 1);
    double number = 0;
    const bool is_marked_whole = end[-1] == 'L';
    if (!number_parse(start, (size_t)(end - start - is_marked_whole), &number) || !isfinite(number))
        return fail(reader, "this is no number; a name that starts with a digit goes in backquotes");
    reader->at = end;
    return make(reader, start, (Node){NODE_NUMBER, .text = "", .number = number});
}

static Node *read_expression(Reader *reader, int least);

/* argument: [NAME '='] expression */
static Node *read_argument(Reader *reader) {
    Node *first = read_expression(reader, LOOSEST);
    if (!first || first->kind != NODE_NAME || !take(reader, '=')) return first;
    Node *value = read_expression(reader, LOOSEST);
    if (value) value->keyword = first->text;
    return value;
}

/* name_or_call: NAME ['(' [argument {',' argument}] ')'] */
static Node *read_name_or_call(Reader *reader) {
    const char *start = reader->at;
    reader->at += name_length(start);
    Node node = {NODE_NAME, .text = arena_strndup(reader->arena, start, (size_t)(reader->at - start))};
    node.label = node.text;
    if (!take(reader, '(')) return make(reader, start, node);
    const char *list = "";
    while (!take(reader, ')')) {
        if (node.args.count && !take(reader, ',')) return fail_expecting(reader, "',' or ')'");
        const Node *arg = read_argument(reader);
        if (!arg) return NULL;
        list = arena_printf(reader->arena, "%s%s%s%s%s", list, node.args.count ? ", " : "",
                            arg->keyword ? arg->keyword : "", arg->keyword ? " = " : "", arg->label);
        LIST_PUSH(reader->arena, node.args, arg);
    }
    node.kind = NODE_CALL;
    node.label = arena_printf(reader->arena, "%s(%s)", node.text, list);
    return make(reader, start, node);
}

/* wrapped: '(' expression ')' | ('-' | '+' | '!') expression */
static Node *read_wrapped(Reader *reader) {
    const char *start = reader->at++;
    const bool is_group = *start == '(';
    const Node *inner = read_expression(reader, is_group ? LOOSEST : *start == '!' ? NOT : SIGN);
    if (!inner) return NULL;
    if (is_group && !take(reader, ')')) return fail_expecting(reader, "an operator or ')'");
    Node node = {is_group ? NODE_PARENTHESES : NODE_OPERATOR, .text = arena_strndup(reader->arena, start, 1),
                 .label = arena_printf(reader->arena, "%c%s%s", *start, inner->label, is_group ? ")" : "")};
    LIST_PUSH(reader->arena, node.args, inner);
    return make(reader, start, node);
}

static Node *read_operand(Reader *reader) {
    const char next = peek(reader);
    if (next && strchr("(-+!", next)) return read_wrapped(reader);
    if (next && strchr("\"'`", next)) return read_text_or_name(reader);
    if (isdigit((unsigned char)reader->at[next == '.'])) return read_number(reader);
    return name_length(reader->at) ? read_name_or_call(reader)
                                   : fail_expecting(reader, "a column, a number or '('");
}

/* -1 if none comes next. */
static int next_operator(Reader *reader) {
    peek(reader);
    for (int i = 0; i < COUNT_OF(operators); i++)
        if (!strncmp(reader->at, operators[i].sign, strlen(operators[i].sign))) return i;
    return -1;
}

/* expression: operand {OPERATOR operand}, with no operator that binds less tightly than `least` */
static Node *read_expression(Reader *reader, int least) {
    if (reader->depth == FORMULA_MAX_NESTING)
        return fail(reader,
                    arena_printf(reader->arena, "a formula may nest at most %d deep", FORMULA_MAX_NESTING));
    reader->depth++;
    Node *left = read_operand(reader);
    for (int i = 0; left && (i = next_operator(reader)) >= 0 && operators[i].precedence >= least;) {
        reader->at += strlen(operators[i].sign);
        const Node *right =
            read_expression(reader, operators[i].precedence + (operators[i].precedence != POWER));
        if (!right) return NULL;
        const char *sign = operators[i].precedence == POWER ? "^" : operators[i].sign;
        Node node = {NODE_OPERATOR, .text = sign,
                     .label = arena_printf(reader->arena, operators[i].is_spaced ? "%s %s %s" : "%s%s%s",
                                           left->label, sign, right->label)};
        LIST_PUSH(reader->arena, node.args, left);
        LIST_PUSH(reader->arena, node.args, right);
        left = make(reader, reader->source->text + left->span.start, node);
    }
    reader->depth--;
    return left;
}

const Node *formula_syntax(Arena *arena, const char *text, Diags *diags) {
    const Source source = {.name = "formula", .text = text, .length = strlen(text)};
    Reader reader = {.arena = arena, .source = arena_copy(arena, &source, 1, sizeof source), diags, text};
    if (!text_is_utf8(text)) return fail(&reader, "the formula is not UTF-8 text");
    if (peek(&reader) == '~') return fail(&reader, "the outcome goes before the '~'");
    const Node *tree = read_expression(&reader, LOOSEST);
    if (tree && peek(&reader))
        return fail_expecting(&reader,
                              "an operator such as '+'; a name with spaces or signs goes in backquotes");
    return tree;
}

bool node_is_call(const Node *node, const char *function) {
    return node->kind == NODE_CALL && !strcmp(node->text, function);
}

bool node_is_operator(const Node *node, const char *sign, int n_operands) {
    return node->kind == NODE_OPERATOR && node->args.count == n_operands && !strcmp(node->text, sign);
}

double node_number(const Node *node) {
    const Node *const *args = node->args.items;
    if (node_is_operator(node, "-", 1)) return -node_number(args[0]);
    if (node_is_operator(node, "/", 2)) return node_number(args[0]) / node_number(args[1]);
    return node->kind == NODE_NUMBER ? node->number : NAN;
}

bool node_truth(const Node *node, bool *truth) {
    *truth = !strcmp(node->label, "TRUE") || !strcmp(node->label, "T");
    return *truth || !strcmp(node->label, "FALSE") || !strcmp(node->label, "F");
}

const Node *node_bare(const Node *node) {
    while (node->kind == NODE_PARENTHESES) node = node->args.items[0];
    return node;
}

bool node_is_column(const Node *node) {
    return node->kind == NODE_NAME && strcmp(node->label, "TRUE") && strcmp(node->label, "FALSE") &&
           strcmp(node->label, "pi") && strcmp(node->label, ".");
}

const char *name_on_one_line(Arena *arena, const char *name) {
    char *line = arena_printf(arena, "%s", name);
    for (char *at = line; (at = strpbrk(at, "\r\n"));) *at = ' ';
    return line;
}

const Node *node_of_column(Arena *arena, const char *header, Span span) {
    const char *name = name_on_one_line(arena, header);
    Node node = {NODE_NAME, span, .text = name, .label = name};
    if (name_length(name) < strlen(name) || isdigit((unsigned char)*name) || !node_is_column(&node))
        node.label = arena_printf(arena, "`%s`", name);
    return arena_copy(arena, &node, 1, sizeof node);
}

bool node_uses(const Node *node, const char *name) {
    for (int i = 0; i < node->args.count; i++)
        if (node_uses(node->args.items[i], name)) return true;
    return node->kind == NODE_NAME && !strcmp(node->text, name);
}

bool node_is_matrix(const Node *call, int position) {
    const char *keyword = call->args.items[position]->keyword;
    return keyword ? !strcmp(keyword, "cov") || !strcmp(keyword, "M")
                   : position == 0 && node_is_call(call, "car");
}

bool node_is_setting(const Node *call, int position) {
    static const char *const keywords[] = {"contr", "sigma", "scale", "cor", "raw", "id", "type", "bs"};
    const Node *argument = call->args.items[position];
    for (int i = 0; argument->keyword && i < COUNT_OF(keywords); i++)
        if (!strcmp(argument->keyword, keywords[i])) return true;
    if (node_is_call(call, "trunc"))
        return !strcmp(argument->label, "Inf") || !strcmp(argument->label, "-Inf");
    if (!argument->keyword && position == 1) return node_is_call(call, "C") || node_is_call(call, "se");
    return node_is_matrix(call, position);
}

void node_list_columns(Arena *arena, const Node *node, Nodes *names) {
    if (node_is_column(node)) LIST_PUSH(arena, *names, node);
    for (int i = 0; i < node->args.count; i++)
        if (!node_is_setting(node, i)) node_list_columns(arena, node->args.items[i], names);
}
