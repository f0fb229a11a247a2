/* analysis/snippet.h: a piece of the language from a command line, and the small program built around it. */
#ifndef BMOD_ANALYSIS_SNIPPET_H
#define BMOD_ANALYSIS_SNIPPET_H

#include "runtime/instance.h"
#include "sema/sema.h"

/* Parses `opening`, the text and a semicolon as one statement, whose spans then point into the text alone.
 * Its `/` is real division. NULL if an error was added to `diags`. */
Stmt *snippet_parse(Diags *diags, const char *name, const char *opening, const char *text);

const char *span_text(Arena *arena, Span span);

/* Adds a declaration to one of the program's blocks. `sizes` has one for each index of the type. */
void snippet_declare(Arena *arena, Program *program, BlockKind block, Span span, const char *name, Type type,
                     const int64_t *sizes, Expr *value);

typedef struct {
    const BmodModel *code;
    BmodInstance *instance;
    BmodEvaluator *evaluator;
    double *point, *values; /* what `generate` reads and writes */
} Snippet;

/* NULL if an error was added to `diags`. Only the first is kept, since a program may repeat the text. */
TypedModel *snippet_check(Diags *diags, Program *program);

/* The caller unloads it, also after a failure. */
bool snippet_load(Snippet *snippet, Diags *diags, TypedModel *model, uint64_t seed, Span span);
void snippet_unload(Snippet *snippet);

#endif
