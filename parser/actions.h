/* parser/actions.h: the parser's state, and what the rules of parser.y do. Internal to this folder. */
#ifndef BMOD_PARSER_ACTIONS_H
#define BMOD_PARSER_ACTIONS_H

#include "ast/build.h"
#include "lexer/lexer.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Program *program;
    TokenList tokens;
    int next;              /* the index of the token to be read */
    bool insert_semicolon; /* before that token, having reported it missing */
    bool is_fragment;
    bool is_too_deep;
    bool in_block;
    BlockKind block; /* the latest one opened */
} Parser;

#define PARSE_ERROR(parser, span, ...) diag_add((parser)->diags, DIAG_ERROR, span, __VA_ARGS__)

/* parser.c */
void parse_report_depth(Parser *parser, Span span);
void parse_open_block(Parser *parser, Span words);
void parse_add_statements(Parser *parser, StmtList statements);
void parse_add_function(Parser *parser, Function *function, Stmt *body);

/* include.c: NULL after an error. */
const Source *parse_expand_includes(Arena *arena, const Source *source, Diags *diags);

/* syntax_error.c: reports the token just read, given the kinds that could have stood there. */
void parse_report_syntax(Parser *parser, const int *expected, int n_expected);

/* nodes.c */
const char *parse_text(Parser *parser, Span span);
const char *parse_name(Parser *parser, Span span);
Expr *parse_int(Parser *parser, Span span);
Expr *parse_real(Parser *parser, Span span);
Expr *parse_imaginary(Parser *parser, Span span);
Expr *parse_member_number(Parser *parser, Span span, Expr *tuple, Span number);
Expr *parse_string(Parser *parser, Span span);
/* These two finish a node whose children are finished, holding it to MAX_NESTING. */
Expr *parse_expr(Parser *parser, Expr *expr);
Stmt *parse_stmt(Parser *parser, Stmt *stmt);
Stmt *parse_update(Parser *parser, Span span, Expr *left, Span sign, Expr *value);
Stmt *parse_tilde(Parser *parser, Span span, Expr *left, Expr *right);
Stmt *parse_call_statement(Parser *parser, Span span, Expr *call);

/* declarations.c. A type is held as a variable with no name, and NULL for each size left out. */
Variable *parse_type_word(Parser *parser, Span word);
void parse_bound(Parser *parser, Variable *type, Span word, Expr *value);
Variable *parse_sizes(Parser *parser, Variable *type, ExprList sizes);
Variable *parse_array(Parser *parser, Variable *element, ExprList sizes);
Variable *parse_tuple_type(Parser *parser, Span span, VariableList members, bool ends_in_comma);
Stmt *parse_declarator(Parser *parser, Span name, ExprList old_array_sizes);
StmtList parse_declaration(Parser *parser, Span span, Qualifier qualifier, const Variable *type,
                           StmtList declarators);
Variable *parse_parameter(Parser *parser, const Variable *type, Span name);
Function *parse_signature(Parser *parser, const Variable *result, Span name, VariableList parameters);
Distribution *parse_distribution(Parser *parser, Span name, Variable *variate, VariableList parameters);
/* `argument` may be NULL. */
void parse_trait(Parser *parser, Distribution *distribution, Span word, Expr *argument);
void parse_member(Parser *parser, Distribution *distribution, Span word, Stmt *body);

#endif
