/* `[y1[n], y2[n]]' ~ multi_normal(...)` is a term for each outcome, whose density is that outcome's margin.
 * So each has its own expected value. The first stands for the whole in densities and simulations. */
#include "sema/pattern.h"
#include "sema/questions/terms.h"

#include <string.h>

ExprList listed_outcomes(const Stmt *tilde) {
    const Expr *list = tilde->left->op == OPERATOR_TRANSPOSE ? tilde->left->args.items[0] : tilde->left;
    bool are_data = list->kind == EXPR_ROW && !tilde->args.count;
    for (int i = 0; are_data && i < list->args.count; i++) {
        const Variate variate = variate_of(list->args.items[i]);
        are_data = type_is_scalar(variate.written->type) && variate.anchor &&
                   variate.anchor->block < BLOCK_PARAMETERS;
    }
    return are_data ? list->args : (ExprList){0};
}

Density *density_of_margin(Arena *arena, TypedModel *model, const Density *joint, int position) {
    /* The last two arguments are the mean and a matrix, $2, from which the scale at $1 follows. */
    static const struct {
        const char *joint, *margin, *scale;
    } margins[] = {
        {"multi_normal", "normal", "sqrt($2[$1, $1])"},
        {"multi_normal_cholesky", "normal", "norm2($2[$1])"},
        {"multi_student_t", "student_t", "sqrt($2[$1, $1])"},
        {"multi_student_t_cholesky", "student_t", "norm2($2[$1])"},
    };
    for (int i = 0; joint->distribution && !joint->per_item && i < COUNT_OF(margins); i++) {
        if (strcmp(margins[i].joint, joint->name)) continue;
        const int count = joint->args.count;
        const Span span = joint->args.items[0]->span;
        Expr *index = ast_int(arena, span, position + 1);
        Density *margin = ARENA_NEW(arena, Density);
        *margin = (Density){arena_printf(arena, "%s_lpdf", margins[i].margin),
                            margins[i].margin,
                            SUFFIX_LPDF,
                            .distribution = sema_find_distribution(model->checker, margins[i].margin),
                            .args = ast_exprs(arena, joint->args.items, count),
                            .has_scalar_items = true,
                            .joint = joint,
                            .position = position};
        margin->args.items[count - 2] =
            pattern_expr(arena, span, "$2[$1]", EXPRS(arena, index, joint->args.items[count - 2]));
        margin->args.items[count - 1] =
            pattern_expr(arena, span, margins[i].scale, EXPRS(arena, index, joint->args.items[count - 1]));
        Callee callee;
        sema_resolve_library(model, margin->function, (Type[]){TYPE_REAL, TYPE_REAL, TYPE_REAL, TYPE_REAL},
                             count + 1, &callee);
        margin->checked = callee.function;
        return margin;
    }
    return NULL;
}
