#include "analysis/snippet.h"

#include "analysis/native.h"
#include "ast/build.h"
#include "parser/parser.h"

#include <string.h>

static int clamp(int place, size_t length) {
    return place < 0 ? 0 : place > (int)length ? (int)length : place;
}

static Span moved(Span span, const Source *text, int shift) {
    return (Span){text, clamp(span.start - shift, text->length), clamp(span.end - shift, text->length)};
}

static void adopt(Arena *arena, Expr *expr, const Source *text, int shift) {
    if (!expr) return;
    expr->span = moved(expr->span, text, shift);
    for (int i = 0; i < expr->args.count; i++) {
        Expr *arg = expr->args.items[i];
        adopt(arena, arg, text, shift);
        if (arg && i == 0 && expr->op == OPERATOR_DIV)
            expr->args.items[i] =
                ast_binary(arena, arg->span, OPERATOR_MUL, ast_real(arena, arg->span, 1), arg);
    }
}

static Source *source_new(Arena *arena, const char *name, const char *text) {
    return arena_copy(arena, &(Source){.name = name, .text = text, .length = strlen(text)}, 1,
                      sizeof(Source));
}

Stmt *snippet_parse(Diags *diags, const char *name, const char *opening, const char *text) {
    Arena *arena = diags->arena;
    const Source *own = source_new(arena, name, text);
    int shift = (int)strlen(opening);
    Diags found = {.arena = arena};
    Program *program =
        parse_fragment(arena, source_new(arena, name, arena_printf(arena, "%s%s\n;", opening, text)), &found);
    if (!program) {
        diag_add(diags, DIAG_ERROR, moved(found.list.items[0].span, own, shift), "%s",
                 found.list.items[0].message);
        return NULL;
    }
    if (program->statements.count > 1) {
        diag_add(diags, DIAG_ERROR, moved(program->statements.items[1]->span, own, shift),
                 "expected one %s, but there is more", name);
        return NULL;
    }
    Stmt *stmt = program->statements.items[0];
    stmt->span = moved(stmt->span, own, shift);
    Expr *const parts[] = {stmt->value, stmt->lower, stmt->upper};
    for (int i = 0; i < COUNT_OF(parts); i++) adopt(arena, parts[i], own, shift);
    return stmt;
}

void snippet_declare(Arena *arena, Program *program, BlockKind block, Span span, const char *name, Type type,
                     const int64_t *sizes, Expr *value) {
    Variable *variable = ast_variable(arena, span, name, type);
    for (int d = 0; d < type_rank(type); d++)
        LIST_PUSH(arena, variable->sizes, ast_int(arena, span, sizes[d]));
    program->source = span.source;
    program->has_block[block] = true;
    LIST_PUSH(arena, program->blocks[block],
              AST_STMT(arena, .kind = STMT_DECLARE, .span = span, .variable = variable, .value = value));
}

TypedModel *snippet_check(Diags *diags, Program *program) {
    Diags *found = arena_copy(diags->arena, &(Diags){.arena = diags->arena}, 1, sizeof(Diags));
    TypedModel *model = sema_check(diags->arena, program, found);
    for (int i = 0, n_errors = 0; !model && i < found->list.count; i++) {
        const Diag *diag = &found->list.items[i];
        n_errors += diag->level == DIAG_ERROR;
        if (n_errors == 1 && diag->level != DIAG_WARNING)
            diag_add(diags, diag->level, diag->span, "%s", diag->message);
    }
    if (model) model->is_fragment = true;
    return model;
}

bool snippet_load(Snippet *snippet, Diags *diags, TypedModel *model, uint64_t seed, Span span) {
    BmodError error;
    *snippet = (Snippet){.code = native_load(diags->arena, model, NULL, &error)};
    if (snippet->code) snippet->instance = bmod_instance_new(snippet->code, NULL, seed, &error);
    if (!snippet->instance) {
        diag_add(diags, DIAG_ERROR, span, "%s", error.text);
        return false;
    }
    snippet->evaluator = bmod_evaluator_new(snippet->instance, 1);
    snippet->point = bmod_array_in(diags->arena, snippet->instance->dimension);
    snippet->values = bmod_array_in(diags->arena, snippet->instance->n_values);
    return true;
}

void snippet_unload(Snippet *snippet) {
    bmod_evaluator_free(snippet->evaluator);
    bmod_instance_free(snippet->instance);
    *snippet = (Snippet){0};
}

const char *span_text(Arena *arena, Span span) {
    return arena_strndup(arena, span.source->text + span.start, (size_t)(span.end - span.start));
}
