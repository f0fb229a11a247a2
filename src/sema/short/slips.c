/* What people write first, where Stan's reading of it would be a model that nobody means. */
#include "ast/comparisons.h"
#include "sema/short/expansion.h"

static void read_comparisons_in(Expansion *x, Expr *expr) {
    if (!expr) return;
    const char *slip = comparison_slip(x->arena, expr);
    if (slip) {
        SHORT_ERROR(x, expr->span, "%s", slip);
        return;
    }
    if (comparison_unchain(x->arena, expr))
        record_revision(x, (Revision){arena_printf(x->arena, "'%s' now has its everyday meaning",
                                                   source_text(x, expr->span)),
                                      expr->span, .keeps_posterior = false});
    for (int i = 0; i < expr->args.count; i++) read_comparisons_in(x, expr->args.items[i]);
}

void read_comparisons(Expansion *x, StmtList statements) {
    for (int i = 0; i < statements.count; i++) {
        const ExprList parts = statement_parts(x, statements.items[i]);
        for (int k = 0; k < parts.count; k++) read_comparisons_in(x, parts.items[k]);
    }
}
