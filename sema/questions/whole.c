/* Answers that a program saves as its own variables. With no call for each value, its loops run in lanes. */
#include "sema/questions/deriver.h"

#include <string.h>

const char *whole_answer_name(Arena *arena, int subject) {
    return arena_printf(arena, "answer%d__", subject);
}

static void save_in_place_of_note(void *context, Stmt *stmt) {
    const Deriver *d = context;
    if (stmt->kind != STMT_CALL || strcmp(stmt->value->text, "note_rng")) return;
    Expr *const *args = stmt->value->args.items;
    Expr *answer = ast_name(d->arena, stmt->span, whole_answer_name(d->arena, (int)args[0]->int_value));
    *stmt = *pattern_stmts(d->arena, stmt->span, "$1[key_index($2)] = $3;",
                           EXPRS(d->arena, answer, args[1], args[2]), NULL);
}

void save_whole_answer(Deriver *d, Stmt *answer) {
    visit_stmts(answer, save_in_place_of_note, d);
    for (int s = 0; s < d->derived->subjects.count; s++) {
        const Variable *outcome = d->derived->subjects.items[s].variable;
        if (outcome->block == BLOCK_PARAMETERS) continue;
        Variable *saved = ast_variable(d->arena, outcome->span, whole_answer_name(d->arena, s),
                                       (Type){.base = BASE_VECTOR});
        saved->sizes =
            EXPRS(d->arena,
                  pattern_expr(d->arena, outcome->span, type_rank(outcome->type) ? "num_elements($1)" : "1",
                               EXPRS(d->arena, ast_name(d->arena, outcome->span, outcome->name))));
        LIST_PUSH(d->arena, d->outputs,
                  AST_STMT(d->arena, .kind = STMT_DECLARE, .span = outcome->span, .variable = saved));
    }
}
