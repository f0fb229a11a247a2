/* What was inferred about each name, in the user's terms. */
#include "ast/print.h"
#include "sema/short/discrete/discrete.h"

static const char *range_text(Expansion *x, Range range) {
    const char *text = range.is_rows ? "per row" : NULL;
    for (int i = 0; i < range.factors.count; i++)
        text = arena_printf(x->arena, "%s%s%s", i ? text : "per level of ", i ? " and " : "",
                            range.factors.items[i]->name);
    return text;
}

static const char *shape_of(Expansion *x, const Symbol *symbol) {
    if (symbol->is_factor) return "factor";
    if (symbol->is_whole) return shape_text(x->arena, symbol->type, symbol->sizes);
    if (symbol_is_data(symbol) && !symbol->is_indexed) return symbol->is_text ? "text column" : "column";
    const char *range = range_text(x, symbol->range);
    const char *element = "real";
    if (!symbol_is_data(symbol)) {
        const Variable *variable = symbol->variable;
        const int rank = range_rank(symbol->range);
        const Type type =
            variable->type.array_rank < rank
                ? TYPE_REAL
                : (Type){.base = variable->type.base, .array_rank = variable->type.array_rank - rank};
        ExprList sizes = symbol->sizes;
        for (int i = rank; !symbol->declaration && i < variable->sizes.count; i++)
            LIST_PUSH(x->arena, sizes, variable->sizes.items[i]);
        element = shape_text(x->arena, type, sizes);
    }
    return range ? arena_printf(x->arena, "%s %s", element, range) : element;
}

const char *bounds_text(Expansion *x, const Symbol *parameter) {
    return parameter->is_bound_by_data
               ? "what the data allow"
               : support_text(x->arena, parameter->bounds[SIDE_LOWER], parameter->bounds[SIDE_UPPER]);
}

static const char *support_of(Expansion *x, const Symbol *symbol) {
    const Variable *declared = symbol->declaration;
    if (declared && declared->constraint) return constraint_name(declared->constraint);
    if (symbol->discrete && symbol->discrete->is_listed) return "listed values";
    if (symbol->discrete)
        return arena_printf(x->arena, "%s to %s", ast_expr_text(x->arena, symbol->bounds[SIDE_LOWER]),
                            ast_expr_text(x->arena, symbol->bounds[SIDE_UPPER]));
    if (symbol->role == ROLE_PARAMETER) return bounds_text(x, symbol);
    return declared && (declared->lower || declared->upper)
               ? support_text(x->arena, declared->lower, declared->upper)
               : NULL;
}

void report_names(Expansion *x) {
    static const char *const role_names[] = {"data", "outcome", "parameter", "derived"};
    static const Role order[] = {ROLE_OUTCOME, ROLE_DATA, ROLE_PARAMETER, ROLE_DERIVED};
    for (int k = 0; k < COUNT_OF(order); k++) {
        const Symbols symbols = order[k] >= ROLE_PARAMETER ? x->defined : x->symbols;
        for (int i = 0; i < symbols.count; i++) {
            const Symbol *symbol = symbols.items[i];
            if (symbol->role != order[k] || symbol->fills) continue;
            const char *note = symbol->narrowed_by;
            if (symbol->role == ROLE_PARAMETER && !symbol->definition) note = "has a flat prior";
            if (symbol->missing_cells) note = "is imputed where it is missing";
            if (symbol->discrete) note = "is discrete, and is summed out";
            if (symbol->role == ROLE_DERIVED && (symbol->range.is_rows || symbol->is_hidden))
                note = "is saved only with --save";
            LIST_PUSH(x->arena, x->model->names,
                      ((NameInfo){symbol->name, role_names[symbol->role], shape_of(x, symbol),
                                  support_of(x, symbol), note}));
        }
    }
}

void record_revision(Expansion *x, Revision revision) {
    const Revision kept = x->model->revision;
    if (!kept.what || (kept.keeps_posterior && !revision.keeps_posterior)) x->model->revision = revision;
}
