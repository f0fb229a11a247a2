/* Words and signs whose meaning depends on their neighbours. Settling them here keeps the grammar LALR(1). */
#include "lexer/lexer.h"
#include "parser.tab.h"

#include <string.h>

/* In the sizes of an array. Past this the search for their end gives up, or it would be quadratic. */
enum { MOST_OPEN_BRACKETS = 64 };

typedef struct {
    const Source *source;
    TokenList in, out;
    int at;
    int tuple_end; /* the position of the parenthesis that closes the latest outermost tuple type */

    /* Since the last ';' */
    int depth; /* of parentheses and brackets */
    bool in_bounds, after_tilde, in_value;
    int bounds_depth;
} Context;

static Token peek(const Context *context, int ahead) {
    int at = context->at + ahead;
    return context->in.items[at < context->in.count ? at : context->in.count - 1];
}

static int previous_kind(const Context *context) {
    return context->out.count ? context->out.items[context->out.count - 1].kind : ';';
}

static bool spells(const Context *context, int ahead, const char *word) {
    Token token = peek(context, ahead);
    size_t length = (size_t)(token.end - token.start);
    return length == strlen(word) && memcmp(context->source->text + token.start, word, length) == 0;
}

static bool is_word(const Context *context, int ahead) {
    return peek(context, ahead).kind == TOKEN_NAME || peek(context, ahead).kind == TOKEN_TYPE;
}

/* How far ahead the bracket or parenthesis closes that opens with the next token. */
static int closing(const Context *context) {
    int ahead = 1;
    for (int depth = 0;; ahead++) {
        int kind = peek(context, ahead).kind;
        depth += (kind == '(' || kind == '[') - (kind == ')' || kind == ']');
        if (depth == 0 || depth > MOST_OPEN_BRACKETS || kind == ';' || kind == TOKEN_END) return ahead;
    }
}

/* The count of words in the name of a block that starts here, or 0. */
static int block_words(const Context *context) {
    if (peek(context, 1).kind == '{')
        return spells(context, 0, "functions") || spells(context, 0, "data") ||
               spells(context, 0, "parameters") || spells(context, 0, "model");
    if (spells(context, 0, "transformed"))
        return spells(context, 1, "data") || spells(context, 1, "parameters") ? 2 : 0;
    return spells(context, 0, "generated") && spells(context, 1, "quantities") ? 2 : 0;
}

static int library_word(const Context *context) {
    int next = peek(context, 1).kind;
    if (next == '{') return TOKEN_MEMBER;
    if ((next == '[' || is_word(context, 1)) && spells(context, 0, "support")) return TOKEN_SUPPORT;
    if (!is_word(context, 1)) return TOKEN_NAME;
    if (spells(context, 0, "is")) return TOKEN_IS;
    if (spells(context, 0, "reals") || spells(context, 0, "any")) return TOKEN_TYPE;
    if (spells(context, 0, "private")) return TOKEN_PRIVATE;
    return spells(context, 0, "distribution") ? TOKEN_DISTRIBUTION : TOKEN_NAME;
}

/* `complex` is a name like any other, except where a type must stand. */
static bool is_complex_type(const Context *context) {
    const bool ends_member = peek(context, 1).kind == ',' || peek(context, 1).kind == ')';
    return spells(context, 0, "complex") &&
           (is_word(context, 1) || (context->at < context->tuple_end && ends_member));
}

/* Whether a number such as .2 picks a member of the tuple before it. */
static bool is_member_number(const Context *context, Token token) {
    const char *text = context->source->text + token.start;
    if (token.kind != TOKEN_REAL || *text != '.' ||
        strspn(text + 1, "0123456789") + 1 != (size_t)(token.end - token.start))
        return false;
    const int previous = previous_kind(context);
    if (previous == ')') return context->out.items[context->out.count - 1].end == token.start;
    return previous == TOKEN_NAME || previous == TOKEN_MEMBER_NUMBER || previous == ']';
}

static int word_kind(const Context *context) {
    int next = peek(context, 1).kind;
    if (next == '(' && spells(context, 0, "tuple")) return TOKEN_TUPLE;
    if (is_complex_type(context)) return TOKEN_TYPE;
    if (next == '[' && spells(context, 0, "array") && is_word(context, closing(context) + 1))
        return TOKEN_ARRAY;
    if (next == '[' && context->after_tilde && context->depth == 0 && previous_kind(context) == ')' &&
        spells(context, 0, "T"))
        return TOKEN_TRUNCATE;
    if (next == '(' && context->after_tilde && context->depth == 0 &&
        (previous_kind(context) == ')' || previous_kind(context) == ']'))
        return TOKEN_CLAUSE;
    if (next == '(' && peek(context, 2).kind == TOKEN_STRING && spells(context, 0, "profile"))
        return TOKEN_PROFILE;
    if (is_word(context, 1) && spells(context, 0, "data")) return TOKEN_DATA;
    if (is_word(context, 1) && spells(context, 0, "parameter")) return TOKEN_PARAMETER;
    return context->source->is_library ? library_word(context) : TOKEN_NAME;
}

/* Reads one word, or the several that make one token. */
static Token read_word(Context *context) {
    Token token = peek(context, 0);
    int count = block_words(context);
    token.kind = count ? TOKEN_BLOCK : word_kind(context);
    if (token.kind == TOKEN_TUPLE && context->at >= context->tuple_end)
        context->tuple_end = context->at + closing(context);
    if (count > 1 && peek(context, count - 1).kind != TOKEN_END) context->at += count - 1;
    token.end = peek(context, 0).end;
    return token;
}

static int sign_kind(Context *context, int kind) {
    switch (kind) {
    case ';':
        context->depth = 0;
        context->in_bounds = context->after_tilde = context->in_value = false;
        return kind;
    case '(':
    case '[': context->depth++; return kind;
    case ')':
    case ']': context->depth--; return kind;
    case '~': context->after_tilde = context->in_value = true; return kind;
    case '=':
    case TOKEN_UPDATE:
    case TOKEN_RETURN: context->in_value = true; return kind;
    case TOKEN_ARROW: context->in_value = true; return '=';
    case '<':
        if (previous_kind(context) != TOKEN_TYPE) return kind;
        context->in_bounds = true;
        context->bounds_depth = context->depth;
        return TOKEN_OPEN_BOUNDS;
    case '>':
        if (!context->in_bounds || context->depth != context->bounds_depth) return kind;
        context->in_bounds = context->in_value = false;
        return TOKEN_CLOSE_BOUNDS;
    default: return kind;
    }
}

/* In `simplex vector theta`, the first word is a domain. */
static bool is_domain(const Context *context) {
    return context->source->is_library &&
           (peek(context, 1).kind == TOKEN_TYPE || spells(context, 1, "array"));
}

TokenList lex_in_context(Arena *arena, const Source *source, TokenList tokens) {
    Context context = {.source = source, .in = tokens};
    for (; context.at < tokens.count; context.at++) {
        Token token = tokens.items[context.at];
        if (token.kind == TOKEN_NAME) {
            token = read_word(&context);
        } else if (is_member_number(&context, token)) {
            token.kind = TOKEN_MEMBER_NUMBER;
        } else if (token.kind == TOKEN_TYPE && is_domain(&context)) {
            token.kind = TOKEN_NAME;
        } else if (token.kind == TOKEN_ARROW && (context.depth > 0 || context.in_value)) {
            LIST_PUSH(arena, context.out, ((Token){'<', token.start, token.start + 1}));
            token = (Token){'-', token.start + 1, token.end};
        } else {
            token.kind = sign_kind(&context, token.kind);
        }
        LIST_PUSH(arena, context.out, token);
    }
    return context.out;
}
