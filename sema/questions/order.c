/* A model's statements may come in any order, but a simulation must draw each value before it uses it. */
#include "ast/query.h"
#include "sema/questions/deriver.h"

#include <string.h>

enum { READS = 1, WRITES = 2 };

typedef struct {
    BmodWords names; /* the replaced variables, then those declared among the statements */
    char *uses;      /* of each name by the statement being read */
} Names;

static void mark(const Names *names, const char *name, char use) {
    for (int i = 0; i < names->names.count; i++)
        if (!strcmp(names->names.items[i], name)) names->uses[i] = (char)(names->uses[i] | use);
}

static void mark_read(void *context, Expr *expr) {
    if (expr->kind == EXPR_NAME) mark(context, expr->text, READS);
}

static void mark_write(void *context, Stmt *stmt) {
    if (stmt->kind == STMT_ASSIGN) mark(context, ast_root(stmt->left)->text, WRITES);
}

static bool must_precede(const Deriver *d, const char *first, const char *second, int n_names,
                         bool is_earlier) {
    for (int i = 0; i < n_names; i++) {
        if (!first[i] || !second[i]) continue;
        if (i >= d->replaced.count ? is_earlier && (first[i] | second[i]) & WRITES
                                   : first[i] & WRITES && (is_earlier || !(second[i] & WRITES)))
            return true;
    }
    return false;
}

typedef struct {
    Deriver *d;
    StmtList statements, sorted;
    char **uses;
    int n_names;
    enum { UNSEEN, OPEN, PLACED } * states;
} Sorter;

static void place(Sorter *sorter, int number) {
    if (sorter->states[number] == OPEN)
        (void)REFUSE(
            sorter->d, sorter->statements.items[number]->span,
            "what this is drawn from depends on it in turn, so there is no order in which to draw them");
    if (sorter->states[number] != UNSEEN) return;
    sorter->states[number] = OPEN;
    for (int other = 0; other < sorter->statements.count; other++)
        if (other != number && must_precede(sorter->d, sorter->uses[other], sorter->uses[number],
                                            sorter->n_names, other < number))
            place(sorter, other);
    sorter->states[number] = PLACED;
    LIST_PUSH(sorter->d->arena, sorter->sorted, sorter->statements.items[number]);
}

StmtList in_dependency_order(Deriver *d, StmtList statements) {
    if (!d->replaced.count) return statements;
    Names names = {0};
    for (int i = 0; i < d->replaced.count; i++) LIST_PUSH(d->arena, names.names, d->replaced.items[i]->name);
    for (int i = 0; i < statements.count; i++)
        if (statements.items[i]->kind == STMT_DECLARE)
            LIST_PUSH(d->arena, names.names, statements.items[i]->variable->name);
    Sorter sorter = {d, statements, .uses = ARENA_ARRAY(d->arena, char *, statements.count),
                     .n_names = names.names.count,
                     .states = arena_alloc(d->arena, (size_t)statements.count, sizeof *sorter.states)};
    for (int i = 0; i < statements.count; i++) {
        Stmt *stmt = statements.items[i];
        names.uses = sorter.uses[i] = ARENA_ARRAY(d->arena, char, sorter.n_names);
        visit_exprs(stmt, mark_read, &names);
        visit_stmts(stmt, mark_write, &names);
        if (stmt->kind == STMT_DECLARE) mark(&names, stmt->variable->name, WRITES);
    }
    for (int i = 0; i < statements.count; i++) place(&sorter, i);
    return sorter.sorted;
}
