/* Declarations: their sizes, their bounds and their place. */
#include "sema/checker.h"

/* A part of the expression that can differ between draws, or NULL. */
static const Expr *varying_part(const Expr *expr) {
    if (!expr) return NULL;
    if (expr->variable && expr->variable->block >= BLOCK_PARAMETERS) return expr;
    if (expr->kind == EXPR_CALL && suffix_has_effect(name_suffix(expr->text))) return expr;
    for (int i = 0; i < expr->args.count; i++) {
        const Expr *part = varying_part(expr->args.items[i]);
        if (part) return part;
    }
    return NULL;
}

static void check_sizes(Checker *checker, const Variable *variable) {
    const bool lacks_members = variable->type.base == BASE_TUPLE && !variable->members.count;
    if (variable->sizes.count != type_rank(variable->type) || lacks_members)
        CHECK_ERROR(checker, variable->span, "'%s' needs its sizes", variable->name);
    for (int i = 0; i < variable->sizes.count; i++) {
        int n_errors = checker->diags->n_errors;
        check_typed(checker, variable->sizes.items[i], TYPE_INT, "a size");
        const Expr *part = varying_part(variable->sizes.items[i]);
        if (part && variable->is_top_level && checker->frame.block >= BLOCK_PARAMETERS)
            CHECK_ERROR(checker, part->span,
                        "the size of '%s' must be fixed by the data, but '%s' is not data", variable->name,
                        part->text);
        if (checker->diags->n_errors > n_errors && constraint_is_square(variable->constraint)) return;
    }
}

static void check_bound(Checker *checker, const Variable *variable, Expr *bound, const char *what) {
    if (!bound) return;
    Type type = check_value(checker, bound), scalar = variable->type.base == BASE_INT ? TYPE_INT : TYPE_REAL;
    if (type_converts(type, scalar) || type_converts(type, variable->type)) return;
    Arena *arena = checker->arena;
    CHECK_ERROR(checker, bound->span, "the %s of '%s' must be %s%s, but this is %s", what, variable->name,
                type_name(arena, scalar),
                type_rank(variable->type) ? arena_printf(arena, " or %s", type_name(arena, variable->type))
                                          : "",
                type_name(arena, type));
}

/* Its sizes and bounds, and those of its members. */
static void check_shape(Checker *checker, Variable *variable) {
    check_sizes(checker, variable);
    check_bound(checker, variable, variable->lower, "lower bound");
    check_bound(checker, variable, variable->upper, "upper bound");
    check_bound(checker, variable, variable->offset, "offset");
    check_bound(checker, variable, variable->multiplier, "multiplier");
    LIST_EACH (member, variable->members) {
        (*member)->is_top_level = variable->is_top_level;
        (*member)->block = checker->frame.block;
        check_shape(checker, *member);
    }
}

static bool is_constrained(const Variable *variable) {
    LIST_EACH (member, variable->members)
        if (is_constrained(*member)) return true;
    return variable->constraint || variable->lower || variable->upper || variable->offset ||
           variable->multiplier;
}

static void check_place(Checker *checker, const Stmt *stmt) {
    const Variable *variable = stmt->variable;
    BlockKind block = checker->frame.block;
    if (variable->qualifier && !variable->is_top_level)
        CHECK_ERROR(checker, stmt->span, "inside a block, a declaration starts with its type");
    else if (is_constrained(variable) && !variable->is_top_level)
        CHECK_ERROR(checker, variable->span,
                    "'%s' is a local variable, so it cannot have bounds or a constrained type",
                    variable->name);
    if (!variable->is_top_level) return;
    if (type_has_int(variable->type) && (block == BLOCK_PARAMETERS || block == BLOCK_TRANSFORMED_PARAMETERS))
        CHECK_ERROR(checker, variable->span,
                    "'%s' %s an int, but the %s block holds only continuous values%s", variable->name,
                    variable->members.count ? "holds" : "is", block_name(block),
                    block == BLOCK_PARAMETERS
                        ? "; the short form has discrete parameters, and sums them out (see docs/discrete.md)"
                        : "");
    if (stmt->value && (block == BLOCK_DATA || block == BLOCK_PARAMETERS))
        CHECK_ERROR(checker, stmt->value->span, "the %s block gives no values; define '%s' in transformed %s",
                    block_name(block), variable->name, block_name(block));
}

void check_declaration(Checker *checker, Stmt *stmt, bool is_top_level) {
    Variable *variable = stmt->variable;
    variable->is_top_level = is_top_level;
    check_place(checker, stmt);
    variable->takes_shape |= variable->type.base == BASE_ANY;
    if (variable->takes_shape) {
        if (!stmt->value) CHECK_ERROR(checker, variable->span, "an 'any' variable needs a value");
        variable->type = stmt->value ? check_value(checker, stmt->value) : TYPE_ERROR;
    } else {
        check_shape(checker, variable);
        if (stmt->value)
            check_typed(checker, stmt->value, variable->type,
                        arena_printf(checker->arena, "the value of '%s'", variable->name));
    }
    note_definition(checker, variable, stmt->value);
    scope_add(checker, variable, ACCESS_ASSIGNABLE);
}
