/* Runs the grammar, and puts each item of a source in its place in the program. */
#include "parser/parser.h"

#include "ast/names.h"
#include "parser.tab.h"
#include "parser/bugs.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FUNCTIONS = 5000 };

void parse_report_depth(Parser *parser, Span span) {
    if (!parser->is_too_deep)
        PARSE_ERROR(parser, span, "this is more than %d levels deep; split it into several statements",
                    MAX_NESTING);
    parser->is_too_deep = true;
}

static BlockKind block_kind(const char *words) {
    switch (words[0]) {
    case 'f': return BLOCK_FUNCTIONS;
    case 'd': return BLOCK_DATA;
    case 'p': return BLOCK_PARAMETERS;
    case 'm': return BLOCK_MODEL;
    case 'g': return BLOCK_GENERATED_QUANTITIES;
    default: return words[strlen(words) - 1] == 'a' ? BLOCK_TRANSFORMED_DATA : BLOCK_TRANSFORMED_PARAMETERS;
    }
}

void parse_open_block(Parser *parser, Span words) {
    BlockKind block = block_kind(parse_text(parser, words));
    if (parser->program->has_block[block])
        PARSE_ERROR(parser, words, "there is already a %s block", block_name(block));
    else if (block < parser->block)
        PARSE_ERROR(parser, words, "the %s block must come before the %s block", block_name(block),
                    block_name(parser->block));
    parser->program->has_block[block] = parser->in_block = true;
    parser->block = block;
}

void parse_add_statements(Parser *parser, StmtList statements) {
    if (!statements.count) return;
    const Stmt *first = statements.items[0];
    if (first->kind == STMT_BLOCK && !first->statements.count) return;
    Program *program = parser->program;
    if (parser->in_block && parser->block == BLOCK_FUNCTIONS)
        PARSE_ERROR(parser, first->span, "the functions block holds only definitions of functions");
    else if (parser->in_block && first->variable && first->variable->qualifier)
        PARSE_ERROR(parser, first->span, "inside a block, a declaration starts with its type");
    else if (!parser->in_block && first->variable && type_has_parts(first->variable->type))
        PARSE_ERROR(parser, first->span,
                    "a tuple or a complex variable is declared in a block or a function");
    else
        ast_append(parser->arena, parser->in_block ? &program->blocks[parser->block] : &program->statements,
                   statements);
}

void parse_add_function(Parser *parser, Function *function, Stmt *body) {
    if (!function->span.source->is_library && !(parser->in_block && parser->block == BLOCK_FUNCTIONS))
        PARSE_ERROR(parser, function->span, "a function must be defined inside 'functions { ... }'");
    if (parser->program->functions.count == MOST_FUNCTIONS)
        PARSE_ERROR(parser, function->span, "a model can have at most %d functions", MOST_FUNCTIONS);
    function->body = body;
    LIST_PUSH(parser->arena, parser->program->functions, function);
}

bool program_is_short(const Program *program) {
    for (int block = BLOCK_DATA; block < BLOCK_COUNT; block++)
        if (program->has_block[block]) return false;
    return true;
}

/* The lexer finishes before the grammar starts, but their complaints are read best in the text's order. */
static int compare_places(const void *a, const void *b) {
    return ((const Diag *)a)->span.start - ((const Diag *)b)->span.start;
}

/* A model from BUGS has no semicolons, so it fails before its distributions are looked up. */
static void note_bugs(Parser *parser) {
    for (int i = 1; i < parser->tokens.count; i++) {
        const Token *token = &parser->tokens.items[i];
        if (token[-1].kind != '~' || token->kind != TOKEN_NAME) continue;
        const Span span = {parser->program->source, token->start, token->end};
        const char *advice = bugs_advice(parser->arena, parse_text(parser, span));
        if (advice) diag_add(parser->diags, DIAG_NOTE, span, "%s", advice);
    }
}

static bool has_room(Parser *parser, TokenList tokens) {
    if (tokens.count - 1 <= MOST_TOKENS) return true;
    const Token *first = &tokens.items[MOST_TOKENS];
    PARSE_ERROR(
        parser, ((Span){parser->program->source, first->start, first->end}),
        "the model is over %d names, numbers and signs long; use loops, and put values in a data file",
        MOST_TOKENS);
    return false;
}

static Program *parse(Arena *arena, const Source *source, bool is_fragment, Diags *diags) {
    int n_errors = diags->n_errors, first = diags->list.count;
    source = parse_expand_includes(arena, source, diags);
    if (!source) return NULL;
    Program *program = ARENA_NEW(arena, Program);
    program->source = source;

    Arena *scratch = arena_new();
    Parser parser = {.arena = arena, .diags = diags, .program = program, .is_fragment = is_fragment};
    const TokenList tokens = lex_source(scratch, source, diags);
    if (has_room(&parser, tokens)) {
        parser.tokens = lex_in_context(scratch, source, tokens);
        yyparse(&parser);
    }
    if (diags->n_errors > n_errors) note_bugs(&parser);
    arena_free(scratch);
    if (diags->list.count > first)
        qsort(diags->list.items + first, (size_t)(diags->list.count - first), sizeof(Diag), compare_places);

    if (diags->n_errors == n_errors && program->statements.count && !program_is_short(program))
        PARSE_ERROR(&parser, program->statements.items[0]->span,
                    "this is outside any block; a program that has blocks keeps everything inside them");
    return diags->n_errors == n_errors ? program : NULL;
}

Program *parse_program(Arena *arena, const Source *source, Diags *diags) {
    return parse(arena, source, false, diags);
}

Program *parse_fragment(Arena *arena, const Source *source, Diags *diags) {
    return parse(arena, source, true, diags);
}
