/* `(a, b) = value` becomes `{ any unpacked__ = value; a = unpacked__.1; b = unpacked__.2; }`. */
#include "sema/checker.h"

static void list_places(Arena *arena, Expr *left, ExprList *places) {
    if (left->kind != EXPR_TUPLE) LIST_PUSH(arena, *places, left);
    for (int i = 0; left->kind == EXPR_TUPLE && i < left->args.count; i++)
        list_places(arena, left->args.items[i], places);
}

/* Whether `whole` is the place, or the place is reached from it by indices and members. */
static bool lies_within(const Expr *place, const Expr *whole) {
    return ast_expr_equal(place, whole) ||
           (ast_root(place) != place && lies_within(place->args.items[0], whole));
}

bool indices_read(const Expr *place, const Expr *name) {
    for (; ast_root(place) != place; place = place->args.items[0])
        for (int i = 1; i < place->args.count; i++)
            if (ast_expr_contains(place->args.items[i], name)) return true;
    return false;
}

/* The outcome must not depend on the order in which the places are assigned. */
static void check_independent(Checker *checker, Expr *left) {
    ExprList places = {0};
    list_places(checker->arena, left, &places);
    LIST_EACH (place, places) {
        const Expr *name = ast_root(*place);
        for (int i = 0; name->kind == EXPR_NAME && i < places.count; i++) {
            const Expr *other = places.items[i];
            if (other == *place || !(lies_within(other, *place) || indices_read(other, name))) continue;
            CHECK_ERROR(checker, other->span,
                        "'%s' is assigned here and also used on the left of '='; write separate statements",
                        name->text);
            return;
        }
    }
}

void check_unpacking(Checker *checker, Stmt *stmt) {
    Arena *arena = checker->arena;
    const Span span = stmt->span;
    const ExprList places = stmt->left->args;
    const int n_outer = checker->frame.scope.count;
    if (stmt->op) CHECK_ERROR(checker, span, "a tuple is unpacked with a plain '='");
    check_independent(checker, stmt->left);

    Variable *whole =
        ast_variable(arena, span, arena_printf(arena, "unpacked%d__", n_outer), (Type){.base = BASE_ANY});
    whole->is_unpacked = true;
    StmtList steps = STMTS(
        arena, AST_STMT(arena, .kind = STMT_DECLARE, .span = span, .variable = whole, .value = stmt->value));
    check_stmt(checker, steps.items[0]);
    const Type type = whole->type;
    const bool fits = type.base == BASE_TUPLE && !type.array_rank && type_count_parts(type) == places.count;
    if (!fits && !type_is_error(type))
        CHECK_ERROR(checker, span, "cannot unpack %s into %d places", type_name(arena, type), places.count);
    for (int i = 0; fits && i < places.count; i++) {
        Expr *member = ast_expr(arena, EXPR_MEMBER, span, EXPRS(arena, ast_name(arena, span, whole->name)));
        member->int_value = i + 1;
        Stmt *step =
            AST_STMT(arena, .kind = STMT_ASSIGN, .span = span, .left = places.items[i], .value = member);
        check_stmt(checker, step);
        LIST_PUSH(arena, steps, step);
    }
    checker->frame.scope.count = n_outer;
    *stmt = *ast_block(arena, span, steps);
}
