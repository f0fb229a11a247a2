%option reentrant noyywrap nounput noinput nodefault never-interactive 8bit warn
%option extra-type="Lexer *"

%top{
#include "lexer/lexer.h"
#include "parser.tab.h"
#include "support/unicode.h"

typedef struct {
    Span span; /* of the latest match */
    Span comment;
    Diags *diags;
    bool has_given_up; /* on the rest of the text */
} Lexer;
}

%{
#define YY_USER_ACTION \
    yyextra->span.start = yyextra->span.end; \
    yyextra->span.end += yyleng;
#define COMPLAIN(...) diag_add(yyextra->diags, DIAG_ERROR, yyextra->span, __VA_ARGS__)
%}

%x COMMENT

DIGITS       [0-9]+(_[0-9]+)*
EXPONENT     [eE][+-]?{DIGITS}
REAL         ({DIGITS}\.{DIGITS}?|\.{DIGITS}){EXPONENT}?|{DIGITS}{EXPONENT}
NAME         [A-Za-z][A-Za-z0-9_]*
BLANK        [ \t\r\n\f\v]
/* The byte-order mark, and Unicode's spaces: no-break, of a fixed width, or of none. */
WIDE_BLANK   \xEF\xBB\xBF|\xC2\xA0|\xE2\x80[\x80-\x8B\xAF]|\xE2\x81[\x9F\xA0]|\xE3\x80\x80
CURLY_QUOTE  \xE2\x80[\x9C\x9D\x9E]
WIDE_LETTER  [\xC3-\xDF][\x80-\xBF]|[\xE0\xE1\xE4-\xEE][\x80-\xBF]{2}|\xE3[\x81-\xBF][\x80-\xBF]

%%

{BLANK}+|{WIDE_BLANK}           { }
"//"[^\r\n]*                    { }
"#include"[ \t]*[\"<][^\r\n]*   |
"#include"[ \t]+[^\r\n]*        { return TOKEN_INCLUDE; }
"#"[^\r\n]*                     { }

"/*"              { yyextra->comment = yyextra->span; BEGIN(COMMENT); }
<COMMENT>"*/"     { BEGIN(INITIAL); }
<COMMENT>[^*]+|\* { }
<COMMENT><<EOF>>  {
    diag_add(yyextra->diags, DIAG_ERROR, yyextra->comment, "this comment is never closed with '*/'");
    yyextra->has_given_up = true;
    return TOKEN_YYerror;
}

"if"       { return TOKEN_IF; }
"else"     { return TOKEN_ELSE; }
"for"      { return TOKEN_FOR; }
"in"       { return TOKEN_IN; }
"while"    { return TOKEN_WHILE; }
"break"    { return TOKEN_BREAK; }
"continue" { return TOKEN_CONTINUE; }
"return"   { return TOKEN_RETURN; }

void|int|real|(row_|unit_|sum_to_zero_)?vector|simplex|(positive_)?ordered |
(corr_|cov_|sum_to_zero_|row_stochastic_|column_stochastic_)?matrix        |
complex_(vector|row_vector|matrix)                                         |
cholesky_factor_(corr|cov)                                                 { return TOKEN_TYPE; }

{NAME}|`([^`\r\n\0]|``)+` { return TOKEN_NAME; }
{DIGITS}                  { return TOKEN_INT; }
{REAL}                    { return TOKEN_REAL; }
({DIGITS}|{REAL})i        { return TOKEN_IMAGINARY; }
\"[^\"\r\n\0]*\"|e\"([^\"\\\r\n\0]|\\[^\r\n\0])*\" { return TOKEN_STRING; }

"||"  { return TOKEN_OR; }
"&&"  { return TOKEN_AND; }
"=="  { return TOKEN_EQ; }
"!="  { return TOKEN_NE; }
"<="  { return TOKEN_LE; }
">="  { return TOKEN_GE; }
"%/%" { return TOKEN_INT_DIV; }
".*"  { return TOKEN_ELT_MUL; }
"./"  { return TOKEN_ELT_DIV; }
".^"  { return TOKEN_ELT_POW; }
"<-"  { return TOKEN_ARROW; }
[-+*/]=|\.[*/]=                { return TOKEN_UPDATE; }
[-+*/%\\^'!<>=~?:;,|(){}\[\]]  { return yytext[0]; }

\"[^\"\r\n\0]*     { COMPLAIN("this text has no closing quote on its line"); return TOKEN_YYerror; }
{CURLY_QUOTE}([^\"\r\n\xE2]*({CURLY_QUOTE}|\"))? {
    COMPLAIN("curly quotes come from a word processor; type straight ones (\")");
    return TOKEN_STRING;
}
\xE2\x80[\x98\x99\xB2] {
    COMPLAIN("curly quotes come from a word processor; type \" around text, or ' to transpose");
    return '\'';
}
\xE2\x88\x92|\xE2\x80[\x90-\x94] { COMPLAIN("'%s' is a typographic dash; type a plain '-'", yytext); return '-'; }
\xE2\x88\xBC|\xCB\x9C            { COMPLAIN("'%s' is a typographic tilde; type a plain '~'", yytext); return '~'; }
\xC3\x97|\xE2\x88\x97|\xC2\xB7   { COMPLAIN("'%s' is a typographic sign; type '*' to multiply", yytext); return '*'; }
\xE2\x89[\xA0\xA4\xA5]           { COMPLAIN("'%s' is a typographic sign; type '<=', '>=' or '!='", yytext); return TOKEN_NE; }
"**"                             { COMPLAIN("a power is written with '^'"); return '^'; }
"%*%"                            { COMPLAIN("a matrix product is written with '*'"); return '*'; }
{NAME}?({WIDE_LETTER}[A-Za-z0-9_]*)+|{NAME}(\.{NAME})+|_[A-Za-z0-9_]+ {
    COMPLAIN("a name is an ASCII letter and then letters, digits or '_'; write any other in backquotes: `%s`",
             yytext);
    return TOKEN_NAME;
}
[!-~]|[\xC2-\xDF][\x80-\xBF]|[\xE0-\xEF][\x80-\xBF]{2}|[\xF0-\xF4][\x80-\xBF]{3} {
    const char *at = yytext;
    if (yyleng == 1)
        COMPLAIN("unexpected character '%s'", yytext);
    else
        COMPLAIN("unexpected character '%s' (U+%04X)", yytext, (unsigned)text_next_character(&at, at + yyleng));
    return TOKEN_YYerror;
}
. {
    COMPLAIN("unexpected byte 0x%02X; a model must be saved as plain UTF-8 text", (unsigned char)yytext[0]);
    yyextra->has_given_up = true;
    return TOKEN_YYerror;
}

%%

TokenList lex_source(Arena *arena, const Source *source, Diags *diags) {
    Lexer lexer = {.span = {.source = source}, .diags = diags};
    yyscan_t scanner = NULL;
    yylex_init_extra(&lexer, &scanner);
    yy_scan_bytes(source->text, (int)source->length, scanner);
    TokenList tokens = {0};
    while (!lexer.has_given_up && tokens.count <= MOST_TOKENS) {
        const int kind = yylex(scanner);
        if (kind == TOKEN_END) break;
        LIST_PUSH(arena, tokens, ((Token){kind, lexer.span.start, lexer.span.end}));
    }
    yylex_destroy(scanner);
    int end = tokens.count ? tokens.items[tokens.count - 1].end : 0;
    LIST_PUSH(arena, tokens, ((Token){TOKEN_END, end, end}));
    return tokens;
}
