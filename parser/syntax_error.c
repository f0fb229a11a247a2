/* Says what is wrong at a token that the grammar cannot take. */
#include "parser.tab.h"
#include "support/suggest.h"

#include <string.h>

typedef struct {
    Parser *parser;
    const int *expected;
    int n_expected;
    Token found, previous;
} Fault;

static Span span_of(const Fault *fault, Token token) {
    return (Span){fault->parser->program->source, token.start, token.end};
}

static const char *text_of(const Fault *fault, Token token) {
    return parse_text(fault->parser, span_of(fault, token));
}

static bool expects(const Fault *fault, int kind) {
    for (int i = 0; i < fault->n_expected; i++)
        if (fault->expected[i] == kind) return true;
    return false;
}

static bool starts_line(const Fault *fault) {
    const char *gap = fault->parser->program->source->text + fault->previous.end;
    return strcspn(gap, "\r\n") < (size_t)(fault->found.start - fault->previous.end);
}

/* Parsing goes on as if the semicolon were there. Before a brace, the grammar's own recovery does that. */
static bool report_missing_semicolon(const Fault *fault) {
    int kind = fault->found.kind;
    if (!expects(fault, ';') || expects(fault, TOKEN_IF) || fault->parser->is_fragment) return false;
    if (kind != '}' && kind != TOKEN_END && !starts_line(fault)) return false;
    Span after = span_of(fault, (Token){.start = fault->previous.end, .end = fault->previous.end});
    PARSE_ERROR(fault->parser, after, "missing ';' at the end of this statement");
    if (kind != '}' && kind != '{' && kind != TOKEN_END) {
        fault->parser->next--;
        fault->parser->insert_semicolon = true;
    }
    return true;
}

static bool report_unclosed_brace(const Fault *fault) {
    if ((fault->found.kind != TOKEN_END && fault->found.kind != TOKEN_BLOCK) || !expects(fault, '}'))
        return false;
    int depth = 0;
    for (int i = fault->parser->next - 2; i >= 0; i--) {
        Token token = fault->parser->tokens.items[i];
        depth += (token.kind == '}') - (token.kind == '{');
        if (depth >= 0) continue;
        PARSE_ERROR(fault->parser, span_of(fault, token), "this '{' is never closed");
        fault->parser->next = fault->parser->tokens.count; /* whatever follows would be misread */
        return true;
    }
    return false;
}

/* A name followed by another name, or by a brace, is likely a mistyped keyword. */
static bool report_mistyped_keyword(const Fault *fault) {
    static const char *const blocks[] = {"functions", "data", "parameters", "model"};
    static const char *const types[] = {"int",       "real",    "vector",    "row_vector",
                                        "matrix",    "simplex", "ordered",   "transformed",
                                        "generated", "data",    "parameter", "return"};
    if (fault->previous.kind != TOKEN_NAME || !expects(fault, '~')) return false;
    const char *word = text_of(fault, fault->previous), *meant = NULL;
    if (fault->found.kind == '{') meant = suggest_nearest(word, blocks, COUNT_OF(blocks));
    if (fault->found.kind == TOKEN_NAME) meant = suggest_nearest(word, types, COUNT_OF(types));
    if (!meant || strcmp(word, meant) == 0) return false;
    PARSE_ERROR(fault->parser, span_of(fault, fault->previous), "'%s' is not a keyword; did you mean '%s'?",
                word, meant);
    return true;
}

static const char *expectation(const Fault *fault) {
    static const struct {
        int kind;
        const char *words;
    } by_priority[] = {{TOKEN_IF, "a statement"},
                       {TOKEN_INT, "a value"},
                       {TOKEN_TYPE, "a type"},
                       {TOKEN_NAME, "a name"},
                       {')', "')'"},
                       {']', "']'"},
                       {TOKEN_CLOSE_BOUNDS, "'>'"},
                       {'~', "'=' or '~'"},
                       {';', "';'"},
                       {'}', "'}'"},
                       {TOKEN_IN, "'in'"},
                       {'(', "'('"},
                       {'{', "'{'"},
                       {'=', "'='"},
                       {':', "':'"},
                       {',', "','"}};
    for (int i = 0; i < COUNT_OF(by_priority); i++)
        if (expects(fault, by_priority[i].kind))
            return by_priority[i].kind == ';' && fault->parser->is_fragment ? "the end"
                                                                            : by_priority[i].words;
    return "something else";
}

static const char *advice(const Fault *fault) {
    int kind = fault->found.kind;
    bool is_operand = kind == TOKEN_NAME || kind == TOKEN_INT || kind == TOKEN_REAL || kind == '(';
    if (kind == '=' && expects(fault, ')')) return "; arguments have no names, and a comparison is '=='";
    if (kind == '\'' && expects(fault, TOKEN_STRING)) return "; text goes in double quotes";
    if (kind == '|' && expects(fault, TOKEN_OR)) return "; 'or' is written '||'";
    if (kind == TOKEN_TYPE && expects(fault, TOKEN_NAME))
        return "; to use this word as a name, put it in backquotes";
    if (is_operand && expects(fault, '*') && !starts_line(fault))
        return "; is an operator or a comma missing?";
    return "";
}

static bool report_assignment_in_fragment(const Fault *fault) {
    if (!fault->parser->is_fragment || fault->found.kind != '=' || !expects(fault, ';')) return false;
    PARSE_ERROR(fault->parser, span_of(fault, fault->found), "a comparison is written '=='");
    return true;
}

static const char *finding(const Fault *fault) {
    if (fault->found.kind == TOKEN_END) return "the end of the file";
    const bool is_last = (size_t)fault->found.end == fault->parser->program->source->length;
    if (fault->parser->is_fragment && is_last) return "the end";
    return arena_printf(fault->parser->arena, "'%s'", text_of(fault, fault->found));
}

void parse_report_syntax(Parser *parser, const int *expected, int n_expected) {
    const Token *found = &parser->tokens.items[parser->next - 1];
    Fault fault = {parser, expected, n_expected, *found, parser->next > 1 ? found[-1] : (Token){0}};
    if (report_mistyped_keyword(&fault) || report_missing_semicolon(&fault) ||
        report_unclosed_brace(&fault) || report_assignment_in_fragment(&fault))
        return;
    PARSE_ERROR(parser, span_of(&fault, *found), "expected %s, but found %s%s", expectation(&fault),
                finding(&fault), advice(&fault));
}
