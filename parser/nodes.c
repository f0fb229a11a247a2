/* Names, literals and statements from the text of their tokens. */
#include "ast/names.h"
#include "parser/actions.h"
#include "parser/parser.h"
#include "support/number.h"
#include "support/unicode.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 1000 };

const char *parse_text(Parser *parser, Span span) {
    return arena_strndup(parser->arena, span.source->text + span.start, (size_t)(span.end - span.start));
}

static const char *unquoted(Parser *parser, Span span) {
    return parse_text(parser, (Span){span.source, span.start + 1, span.end - 1});
}

/* A doubled backquote stands for one. */
static const char *backquoted_name(Parser *parser, Span span) {
    char *name = ARENA_ARRAY(parser->arena, char, span.end - span.start), *end = name;
    for (const char *at = unquoted(parser, span); *at; at += 1 + (*at == '`')) *end++ = *at;
    if (!text_is_utf8(name)) PARSE_ERROR(parser, span, "this name is not UTF-8; save the model as UTF-8");
    return text_composed(parser->arena, name);
}

const char *parse_name(Parser *parser, Span span) {
    const char *text = span.source->text;
    if (text[span.start] == '`') return backquoted_name(parser, span);
    if (span.end - span.start > 2 && text[span.end - 1] == '_' && text[span.end - 2] == '_')
        PARSE_ERROR(parser, span, "names that end in '__' are reserved");
    return parse_text(parser, span);
}

static const char *without_separators(Parser *parser, Span span) {
    char *digits = ARENA_ARRAY(parser->arena, char, span.end - span.start + 1), *end = digits;
    for (const char *at = span.source->text + span.start; at < span.source->text + span.end; at++)
        if (*at != '_' && *at != 'i') *end++ = *at;
    return digits;
}

Expr *parse_int(Parser *parser, Span span) {
    errno = 0;
    long long value = strtoll(without_separators(parser, span), NULL, 10);
    if (errno) PARSE_ERROR(parser, span, "this is too large for an int; add '.0' to make it a real");
    return ast_int(parser->arena, span, value);
}

Expr *parse_real(Parser *parser, Span span) {
    const char *digits = without_separators(parser, span);
    double value = 0;
    if (!number_parse(digits, strlen(digits), &value))
        PARSE_ERROR(parser, span, "this number is outside the range of a real");
    return ast_real(parser->arena, span, value);
}

Expr *parse_imaginary(Parser *parser, Span span) {
    Arena *arena = parser->arena;
    return ast_library_call(arena, span, "to_complex",
                            EXPRS(arena, ast_int(arena, span, 0), parse_real(parser, span)));
}

Expr *parse_member_number(Parser *parser, Span span, Expr *tuple, Span number) {
    Expr *member = ast_expr(parser->arena, EXPR_MEMBER, span, EXPRS(parser->arena, tuple));
    member->int_value = strtoll(parse_text(parser, number) + strlen("."), NULL, 10);
    return parse_expr(parser, member);
}

static const char *unescaped(Parser *parser, Span span) {
    json_t *string = json_loads(parse_text(parser, span) + strlen("e"), JSON_DECODE_ANY, NULL);
    if (!string)
        PARSE_ERROR(parser, span,
                    "e\"...\" holds UTF-8 with the escapes of JSON, such as \\\", \\\\ and \\n");
    const char *text = arena_printf(parser->arena, "%s", string ? json_string_value(string) : "");
    json_decref(string);
    return text;
}

Expr *parse_string(Parser *parser, Span span) {
    const bool has_escapes = span.source->text[span.start] == 'e';
    return ast_string(parser->arena, span, (has_escapes ? unescaped : unquoted)(parser, span));
}

Expr *parse_expr(Parser *parser, Expr *expr) {
    if (expr->kind == EXPR_CALL && expr->args.count > MOST_ARGUMENTS)
        PARSE_ERROR(parser, expr->span, "a call can have at most %d arguments", MOST_ARGUMENTS);
    for (int i = 0; i < expr->args.count; i++) {
        const Expr *arg = expr->args.items[i];
        if (arg && arg->height >= expr->height) expr->height = arg->height + 1;
    }
    if (expr->height < MAX_NESTING) return expr;
    parse_report_depth(parser, expr->span);
    return ast_int(parser->arena, expr->span, 0);
}

static void rise_above(Stmt *stmt, const Stmt *child) {
    if (child && child->height >= stmt->height) stmt->height = child->height + 1;
}

Stmt *parse_stmt(Parser *parser, Stmt *stmt) {
    rise_above(stmt, stmt->body);
    rise_above(stmt, stmt->otherwise);
    for (int i = 0; i < stmt->statements.count; i++) rise_above(stmt, stmt->statements.items[i]);
    if (stmt->height >= MAX_NESTING) parse_report_depth(parser, stmt->span);
    return stmt;
}

Stmt *parse_update(Parser *parser, Span span, Expr *left, Span sign, Expr *value) {
    sign.end--;
    const char *spelling = parse_text(parser, sign);
    Operator op = OPERATOR_ADD;
    while (strcmp(operator_name(op), spelling) != 0) op++;
    Stmt *stmt = AST_STMT(parser->arena, .kind = STMT_ASSIGN, .span = span, .value = value);
    bool adds_to_name = op == OPERATOR_ADD && left->kind == EXPR_NAME;
    if (adds_to_name && strcmp(left->text, "target") == 0) {
        stmt->kind = STMT_TARGET;
    } else if (adds_to_name && strcmp(left->text, "jacobian") == 0) {
        stmt->kind = STMT_JACOBIAN;
    } else {
        stmt->op = op;
        stmt->left = left;
    }
    return stmt;
}

Stmt *parse_tilde(Parser *parser, Span span, Expr *left, Expr *right) {
    if (right->kind != EXPR_CALL)
        PARSE_ERROR(parser, right->span,
                    "'~' is followed by a distribution, as in 'y ~ normal(a + b * x, sigma);'");
    return AST_STMT(parser->arena, .kind = STMT_TILDE, .span = span, .left = left, .value = right);
}

Stmt *parse_call_statement(Parser *parser, Span span, Expr *call) {
    static const struct {
        const char *name;
        StmtKind kind;
    } messages[] = {{"print", STMT_PRINT}, {"reject", STMT_REJECT}, {"fatal_error", STMT_FATAL}};

    if (call->kind != EXPR_CALL) {
        PARSE_ERROR(parser, span, "this value is not used; a statement needs '=', '~' or 'target +='");
        return ast_block(parser->arena, span, (StmtList){0});
    }
    for (int i = 0; i < COUNT_OF(messages); i++)
        if (strcmp(call->text, messages[i].name) == 0)
            return AST_STMT(parser->arena, .kind = messages[i].kind, .span = span, .args = call->args);
    if (strcmp(call->text, "increment_log_prob") == 0 && call->args.count == 1)
        return AST_STMT(parser->arena, .kind = STMT_TARGET, .span = span, .value = call->args.items[0]);
    return AST_STMT(parser->arena, .kind = STMT_CALL, .span = span, .value = call);
}
