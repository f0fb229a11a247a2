/* The variables in scope. A frame's list of them may be pushed to and cut short by anyone, so its index is a
 * tree that is never changed: each declaration makes a new one, which shares all but one path with the last.
 */
#include "sema/checker.h"

#include <string.h>

/* A digital search tree: each bit of a name's hash picks a branch. */
struct NameTree {
    const Variable *variable;
    int position; /* in the scope */
    const NameTree *branches[2];
};

static size_t name_hash(const char *name) { return text_hash(name, strlen(name)); }

static const NameTree *tree_with(Arena *arena, const NameTree *tree, size_t hash, const Variable *variable,
                                 int position) {
    NameTree *copy = ARENA_NEW(arena, NameTree);
    if (tree) *copy = *tree;
    if (tree && strcmp(tree->variable->name, variable->name)) {
        copy->branches[hash & 1] = tree_with(arena, tree->branches[hash & 1], hash >> 1, variable, position);
    } else {
        copy->variable = variable;
        copy->position = position;
    }
    return copy;
}

static bool is_indexed(const Frame *frame, int position) {
    return position < frame->index.count &&
           frame->index.items[position].last == frame->scope.items[position].variable;
}

const Binding *scope_find(const Checker *checker, const char *name) {
    const Frame *frame = &checker->frame;
    int i = frame->scope.count - 1;
    for (; i >= 0 && !is_indexed(frame, i); i--)
        if (!strcmp(frame->scope.items[i].variable->name, name)) return &frame->scope.items[i];
    const NameTree *tree = i >= 0 ? frame->index.items[i].names : NULL;
    for (size_t hash = name_hash(name); tree && strcmp(tree->variable->name, name); hash >>= 1)
        tree = tree->branches[hash & 1];
    return tree ? &frame->scope.items[tree->position] : NULL;
}

void scope_push(Arena *arena, Frame *frame, Binding binding) {
    LIST_PUSH(arena, frame->scope, binding);
    int i = frame->scope.count - 1;
    while (i > 0 && !is_indexed(frame, i - 1)) i--;
    for (frame->index.count = i; i < frame->scope.count; i++) {
        const Variable *variable = frame->scope.items[i].variable;
        const NameTree *before = i ? frame->index.items[i - 1].names : NULL;
        LIST_PUSH(arena, frame->index,
                  ((ScopeIndex){variable, tree_with(arena, before, name_hash(variable->name), variable, i)}));
    }
}

void scope_add(Checker *checker, Variable *variable, Access access) {
    const Binding *earlier = scope_find(checker, variable->name);
    if (earlier)
        CHECK_ERROR(checker, variable->span, "'%s' is already declared, on line %d", variable->name,
                    span_position(earlier->variable->span).line);
    if (!checker->is_generated && !strcmp(variable->name, "target"))
        CHECK_ERROR(checker, variable->span, "'target' is the log density, so it cannot name a variable");
    variable->block = checker->frame.block;
    scope_push(checker->arena, &checker->frame, (Binding){variable, access});
}
