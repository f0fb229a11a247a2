/* support/diag.h: source files, positions in them, and the errors and warnings that point at them. */
#ifndef BMOD_SUPPORT_DIAG_H
#define BMOD_SUPPORT_DIAG_H

#include "support/arena.h"
#include "support/error.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *name;
    const char *text; /* NUL-terminated */
    size_t length;
    bool is_library;
} Source;

/* The bytes [start, end) of a source. */
typedef struct {
    const Source *source;
    int start, end;
} Span;

typedef struct {
    int line, column; /* from 1; columns count characters */
    const char *file; /* the source's name, or that of a file included in it; not NUL-terminated */
    int file_length;
} Position;

/* In a source whose includes were expanded, the line "#bmod-line 7 name" says that the next line is line 7
 * of that file or, with no name, of the source itself. */
#define LINE_MARKER "#bmod-line "

Position span_position(Span span);
/* "file:line:column" */
const char *span_location(Arena *arena, Span span);

/* Those two read the source from its start. For many spans of one source, its milestones save that. */
typedef struct Milestone Milestone;
const Milestone *source_milestones(Arena *arena, const Source *source);
const char *span_location_from(Arena *arena, const Milestone *milestones, Span span);

typedef enum { DIAG_ERROR, DIAG_WARNING, DIAG_NOTE } DiagLevel;

typedef struct {
    DiagLevel level;
    Span span;
    const char *message;
} Diag;

typedef struct {
    Arena *arena;
    LIST(Diag) list;
    int n_errors;
} Diags;

void diag_add(Diags *diags, DiagLevel level, Span span, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Makes the first error, with its place, the failure. Always returns false. */
bool diags_fail(const Diags *diags, BmodError *error);

/* Each as "file:line:column: error: message", then the source line and a caret. */
void diags_print(const Diags *diags, FILE *out);

#endif
