/* The rows that a design with aliases can predict. Moving effect between an alias and the columns that
 * determine it changes no fitted row, but does change any row in which they do not determine it. */
#include "formula/draft.h"

static const char *with_term(Arena *arena, const char *sum, double weight, const char *column) {
    const char *size = written_number(arena, fabs(weight));
    const char *term = !column             ? size
                       : fabs(weight) == 1 ? column
                                           : arena_printf(arena, "%s * %s", size, column);
    if (!*sum) return arena_printf(arena, "%s%s", weight < 0 ? "-" : "", term);
    return arena_printf(arena, "%s %c %s", sum, weight < 0 ? '-' : '+', term);
}

static const char *relation_text(Draft *draft, const Alias *alias) {
    Arena *arena = draft->arena;
    const char *column = value_text(arena, alias->column.value, BINDS_SUM);
    const char *sum = alias->constant == 0 ? "" : with_term(arena, "", alias->constant, NULL);
    for (const AliasPart *part = alias->parts.items; part < alias->parts.items + alias->parts.count; part++)
        sum = with_term(arena, sum, part->weight, draft_column(draft, &part->column)->text);
    if (!*sum) sum = "0";
    if (alias->tolerance == 0) return arena_printf(arena, "%s == %s", column, sum);
    return arena_printf(arena, "abs(%s - (%s)) < %g", column, sum, alias->tolerance);
}

void draft_estimable(Draft *draft, const Design *design) {
    for (int i = 0; i < design->aliases.count; i++) {
        const Alias *alias = &design->aliases.items[i];
        const char *relation = relation_text(draft, alias);
        const int n_known = draft->relations.list.count;
        if (text_set_put(draft->arena, &draft->relations, relation) < n_known) continue;
        draft_line(draft, PART_ESTIMABLE, "%s = (%s);",
                   written_name(draft->arena, draft_name(draft, ESTIMABLE "_%s", alias->column.stem)),
                   relation);
    }
}
