/* One grammar for the block form, the short form and the library: a flat list of blocks, definitions and
 * statements. A token carries only its span, from which the actions read its text. */
%require "3.8"
%define api.pure full
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%param {Parser *parser}

%code requires {
#include "parser/actions.h"
}

%code {
#define YYLLOC_DEFAULT(span, parts, n) \
    (span) = (Span){parser->program->source, (n) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end, \
                    YYRHSLOC(parts, n).end}

#define ARENA (parser->arena)
#define EXPR(kind, span, args) parse_expr(parser, ast_expr(ARENA, kind, span, args))
#define UNARY(span, op, a) parse_expr(parser, ast_unary(ARENA, span, OPERATOR_##op, a))
#define BINARY(span, op, a, b) parse_expr(parser, ast_binary(ARENA, span, OPERATOR_##op, a, b))
#define CALL(span, name, args) parse_expr(parser, ast_call(ARENA, span, parse_name(parser, name), args))
#define STMT(what, where, ...) \
    parse_stmt(parser, AST_STMT(ARENA, .kind = STMT_##what, .span = where, __VA_ARGS__))
#define LOOP_VARIABLE(name) ast_variable(ARENA, name, parse_name(parser, name), (Type){.base = BASE_INT})

static int yylex(YYSTYPE *value, Span *span, Parser *parser);
static void yyerror(const Span *span, Parser *parser, const char *message);
}

%token END 0
%token NAME INT REAL STRING TYPE BLOCK ARRAY DATA PARAMETER TRUNCATE CLAUSE PROFILE OPEN_BOUNDS CLOSE_BOUNDS
%token IMAGINARY TUPLE MEMBER_NUMBER
%token IF ELSE FOR IN WHILE BREAK CONTINUE RETURN UPDATE
%token PRIVATE DISTRIBUTION SUPPORT IS MEMBER /* in the library only */
%token INCLUDE ARROW                       /* gone before parsing */

%precedence THEN
%precedence ELSE
%right '?' ':'
%left OR
%left AND
%left EQ NE
%left '<' '>' LE GE
%left '+' '-'
%left '*' '/' '%' ELT_MUL ELT_DIV
%left '\\' INT_DIV
%precedence PREFIX
%right '^' ELT_POW
%precedence '\'' '[' MEMBER_NUMBER

%type <Expr *> expr maybe_expr index
%type <ExprList> exprs maybe_exprs sizes indices
%type <Stmt *> statement governed simple observed tilde braces declarator named body
%type <StmtList> entry entries maybe_entries declaration declarators
%type <Variable *> type element bounded bounds type_word parameter
%type <VariableList> types parameters maybe_parameters
%type <Function *> signature
%type <Distribution *> heading described members
%type <Qualifier> qualifier

%%

program
    : %empty
    | program item
    | program block
    | program members '}'
    ;

block
    : opening '{' items '}'       { parser->in_block = false; }
    | opening '{' items error '}' { parser->in_block = false; }
    ;

opening: BLOCK { parse_open_block(parser, @1); } ;

items: %empty | items item ;

item
    : entry                  { parse_add_statements(parser, $1); }
    | signature body         { parse_add_function(parser, $1, $2); }
    | PRIVATE signature body { $2->is_private = true; parse_add_function(parser, $2, $3); }
    ;

/* Functions and distributions */

signature: type NAME '(' maybe_parameters ')' { $$ = parse_signature(parser, $1, @2, $4); } ;

body: braces | ';' { $$ = NULL; } ;

maybe_parameters: parameters | %empty { $$ = (VariableList){0}; } ;

parameters
    : parameter                { $$ = (VariableList){0}; LIST_PUSH(ARENA, $$, $1); }
    | parameters ',' parameter { $$ = $1; LIST_PUSH(ARENA, $$, $3); }
    ;

parameter
    : type NAME      { $$ = parse_parameter(parser, $1, @2); }
    | DATA type NAME { $$ = parse_parameter(parser, $2, @3); $$->qualifier = QUALIFIER_DATA; }
    | NAME type NAME {
        $$ = parse_parameter(parser, $2, @3);
        $$->domain = parse_name(parser, @1);
        if (!@1.source->is_library) PARSE_ERROR(parser, @1, "expected a type, but found '%s'", $$->domain);
    }
    ;

heading
    : DISTRIBUTION NAME '(' parameter ')' '{' { $$ = parse_distribution(parser, @2, $4, (VariableList){0}); }
    | DISTRIBUTION NAME '(' parameter '|' parameters ')' '{' { $$ = parse_distribution(parser, @2, $4, $6); }
    ;

described
    : heading
    | described SUPPORT '[' maybe_expr ',' maybe_expr ']' ';' { $$ = $1; $$->lower = $4; $$->upper = $6; }
    | described SUPPORT type_word ';'                         { $$ = $1; $$->home = $3->constraint; }
    | described IS NAME ';'                                   { $$ = $1; parse_trait(parser, $$, @3, NULL); }
    | described IS NAME '(' expr ')' ';'                      { $$ = $1; parse_trait(parser, $$, @3, $5); }
    ;

members
    : described maybe_entries MEMBER braces { $$ = $1; $$->shared = $2; parse_member(parser, $$, @3, $4); }
    | members MEMBER braces                 { $$ = $1; parse_member(parser, $$, @2, $3); }
    ;

/* Declarations */

declaration
    : type declarators           { $$ = parse_declaration(parser, @$, QUALIFIER_NONE, $1, $2); }
    | qualifier type declarators { $$ = parse_declaration(parser, @$, $1, $2, $3); }
    | qualifier declarators      { $$ = parse_declaration(parser, @$, $1, &(Variable){0}, $2); }
    ;

qualifier: DATA { $$ = QUALIFIER_DATA; } | PARAMETER { $$ = QUALIFIER_PARAMETER; } ;

declarators
    : declarator                 { $$ = STMTS(ARENA, $1); }
    | declarators ',' declarator { $$ = $1; LIST_PUSH(ARENA, $$, $3); }
    ;

declarator: named | named '=' expr { $$ = $1; $$->value = $3; } ;

named
    : NAME               { $$ = parse_declarator(parser, @1, (ExprList){0}); }
    | NAME '[' exprs ']' { $$ = parse_declarator(parser, @1, $3); }
    ;

type: element | ARRAY '[' sizes ']' element { $$ = parse_array(parser, $5, $3); } ;

element
    : bounded
    | bounded '[' sizes ']'    { $$ = parse_sizes(parser, $1, $3); }
    | TUPLE '(' types ')'      { $$ = parse_tuple_type(parser, @$, $3, false); }
    | TUPLE '(' types ',' ')'  { $$ = parse_tuple_type(parser, @$, $3, true); }
    ;

types
    : type           { $$ = (VariableList){0}; LIST_PUSH(ARENA, $$, $1); }
    | types ',' type { $$ = $1; LIST_PUSH(ARENA, $$, $3); }
    ;

bounded: type_word | bounds CLOSE_BOUNDS ;

bounds
    : type_word OPEN_BOUNDS NAME '=' expr { $$ = $1; parse_bound(parser, $$, @3, $5); }
    | bounds ',' NAME '=' expr            { $$ = $1; parse_bound(parser, $$, @3, $5); }
    ;

type_word: TYPE { $$ = parse_type_word(parser, @1); } ;

sizes
    : maybe_expr           { $$ = EXPRS(ARENA, $1); }
    | sizes ',' maybe_expr { $$ = $1; LIST_PUSH(ARENA, $$, $3); }
    ;

/* Statements */

maybe_entries: entries | %empty { $$ = (StmtList){0}; } ;

entries: entry | entries entry { $$ = $1; ast_append(ARENA, &$$, $2); } ;

entry
    : declaration ';'
    | statement    { $$ = STMTS(ARENA, $1); }
    | error ';'    { $$ = (StmtList){0}; yyerrok; }
    | error braces { $$ = (StmtList){0}; }
    ;

braces
    : '{' '}'               { $$ = STMT(BLOCK, @$); }
    | '{' entries '}'       { $$ = STMT(BLOCK, @$, .statements = $2); }
    | '{' error '}'         { $$ = STMT(BLOCK, @$); }
    | '{' entries error '}' { $$ = STMT(BLOCK, @$, .statements = $2); }
    ;

statement
    : simple ';'
    | braces
    | ';'                                      { $$ = STMT(BLOCK, @$); }
    | PROFILE '(' STRING ')' braces            { $$ = $5; }
    | IF '(' expr ')' governed %prec THEN      { $$ = STMT(IF, @$, .value = $3, .body = $5); }
    | IF '(' expr ')' governed ELSE governed   { $$ = STMT(IF, @$, .value = $3, .body = $5, .otherwise = $7); }
    | WHILE '(' expr ')' governed              { $$ = STMT(WHILE, @$, .value = $3, .body = $5); }
    | FOR '(' NAME IN expr ')' governed {
        $$ = STMT(FOREACH, @$, .variable = LOOP_VARIABLE(@3), .value = $5, .body = $7);
    }
    | FOR '(' NAME IN expr ':' expr ')' governed {
        $$ = STMT(FOR, @$, .variable = LOOP_VARIABLE(@3), .lower = $5, .upper = $7, .body = $9);
    }
    ;

governed: statement | declaration ';' { $$ = STMT(BLOCK, @$, .statements = $1); } ;

simple
    : expr              { $$ = parse_call_statement(parser, @$, $1); }
    | expr '=' expr     { $$ = STMT(ASSIGN, @$, .left = $1, .value = $3); }
    | expr UPDATE expr  { $$ = parse_update(parser, @$, $1, @2, $3); }
    | BREAK             { $$ = STMT(BREAK, @$); }
    | CONTINUE          { $$ = STMT(CONTINUE, @$); }
    | RETURN maybe_expr { $$ = STMT(RETURN, @$, .value = $2); }
    | observed
    ;

observed
    : tilde
    | tilde TRUNCATE '[' maybe_expr ',' maybe_expr ']' { $$ = $1; $$->span = @$; $$->lower = $4; $$->upper = $6; }
    | observed CLAUSE '(' maybe_exprs ')' {
        $$ = $1;
        $$->span = @$;
        LIST_PUSH(ARENA, $$->args, CALL(((Span){@2.source, @2.start, @5.end}), @2, $4));
    }
    ;

tilde: expr '~' expr { $$ = parse_tilde(parser, @$, $1, $3); } ;

/* Expressions */

expr
    : INT                               { $$ = parse_int(parser, @1); }
    | REAL                              { $$ = parse_real(parser, @1); }
    | IMAGINARY                         { $$ = parse_imaginary(parser, @1); }
    | STRING                            { $$ = parse_string(parser, @1); }
    | NAME                              { $$ = ast_name(ARENA, @1, parse_name(parser, @1)); }
    | NAME '(' maybe_exprs ')'          { $$ = CALL(@$, @1, $3); }
    | NAME '(' expr '|' maybe_exprs ')' { $$ = CALL(@$, @1, ast_prepend(ARENA, $3, $5)); $$->has_bar = true; }
    | '(' expr ')'                      { $$ = $2; }
    | '(' expr ',' maybe_exprs ')'      { $$ = EXPR(EXPR_TUPLE, @$, ast_prepend(ARENA, $2, $4)); }
    | expr MEMBER_NUMBER                { $$ = parse_member_number(parser, @$, $1, @2); }
    | '{' exprs '}'                     { $$ = EXPR(EXPR_ARRAY, @$, $2); }
    | '[' maybe_exprs ']'               { $$ = EXPR(EXPR_ROW, @$, $2); }
    | expr '[' indices ']'              { $$ = EXPR(EXPR_INDEX, @$, ast_prepend(ARENA, $1, $3)); }
    | expr '?' expr ':' expr            { $$ = EXPR(EXPR_TERNARY, @$, EXPRS(ARENA, $1, $3, $5)); }
    | expr OR expr                      { $$ = BINARY(@$, OR, $1, $3); }
    | expr AND expr                     { $$ = BINARY(@$, AND, $1, $3); }
    | expr EQ expr                      { $$ = BINARY(@$, EQ, $1, $3); }
    | expr NE expr                      { $$ = BINARY(@$, NE, $1, $3); }
    | expr '<' expr                     { $$ = BINARY(@$, LT, $1, $3); }
    | expr LE expr                      { $$ = BINARY(@$, LE, $1, $3); }
    | expr '>' expr                     { $$ = BINARY(@$, GT, $1, $3); }
    | expr GE expr                      { $$ = BINARY(@$, GE, $1, $3); }
    | expr '+' expr                     { $$ = BINARY(@$, ADD, $1, $3); }
    | expr '-' expr                     { $$ = BINARY(@$, SUB, $1, $3); }
    | expr '*' expr                     { $$ = BINARY(@$, MUL, $1, $3); }
    | expr '/' expr                     { $$ = BINARY(@$, DIV, $1, $3); }
    | expr '%' expr                     { $$ = BINARY(@$, MOD, $1, $3); }
    | expr ELT_MUL expr                 { $$ = BINARY(@$, ELT_MUL, $1, $3); }
    | expr ELT_DIV expr                 { $$ = BINARY(@$, ELT_DIV, $1, $3); }
    | expr '\\' expr                    { $$ = BINARY(@$, LEFT_DIV, $1, $3); }
    | expr INT_DIV expr                 { $$ = BINARY(@$, INT_DIV, $1, $3); }
    | expr '^' expr                     { $$ = BINARY(@$, POW, $1, $3); }
    | expr ELT_POW expr                 { $$ = BINARY(@$, ELT_POW, $1, $3); }
    | '!' expr %prec PREFIX             { $$ = UNARY(@$, NOT, $2); }
    | '-' expr %prec PREFIX             { $$ = UNARY(@$, NEGATE, $2); }
    | '+' expr %prec PREFIX             { $$ = UNARY(@$, PLUS, $2); }
    | expr '\''                         { $$ = UNARY(@$, TRANSPOSE, $1); }
    ;

maybe_expr: expr | %empty { $$ = NULL; } ;

maybe_exprs: exprs | %empty { $$ = (ExprList){0}; } ;

exprs
    : expr           { $$ = EXPRS(ARENA, $1); }
    | exprs ',' expr { $$ = $1; LIST_PUSH(ARENA, $$, $3); }
    ;

indices
    : index             { $$ = EXPRS(ARENA, $1); }
    | indices ',' index { $$ = $1; LIST_PUSH(ARENA, $$, $3); }
    ;

index
    : expr
    | %empty                    { $$ = EXPR(EXPR_RANGE, @$, EXPRS(ARENA, NULL, NULL)); }
    | maybe_expr ':' maybe_expr { $$ = EXPR(EXPR_RANGE, @$, EXPRS(ARENA, $1, $3)); }
    ;

%%

static int yylex(YYSTYPE *value, Span *span, Parser *parser) {
    (void)value;
    if (parser->insert_semicolon) {
        parser->insert_semicolon = false;
        return ';';
    }
    Token token = parser->tokens.items[parser->next < parser->tokens.count ? parser->next++ : parser->next - 1];
    *span = (Span){parser->program->source, token.start, token.end};
    return token.kind;
}

/* Bison calls this only when its stack is full. */
static void yyerror(const Span *span, Parser *parser, const char *message) {
    (void)message;
    parse_report_depth(parser, *span);
}

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser) {
    yysymbol_kind_t symbols[YYNTOKENS];
    int kinds[YYNTOKENS];
    int n_symbols = yypcontext_expected_tokens(context, symbols, YYNTOKENS), n_kinds = 0;
    for (int i = 0; i < n_symbols; i++)
        for (int kind = 0; kind <= YYMAXUTOK; kind++)
            if (YYTRANSLATE(kind) == symbols[i]) kinds[n_kinds++] = kind;
    parse_report_syntax(parser, kinds, n_kinds);
    return 0;
}
