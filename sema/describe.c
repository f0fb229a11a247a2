#include "sema/describe.h"

#include "ast/names.h"
#include "ast/print.h"
#include "ast/query.h"
#include "support/terminal.h"

#include <jansson.h>

static const char *sizes_text(Arena *arena, ExprList sizes, int first, int end) {
    const char *text = "";
    for (int i = first; i < end; i++)
        text = arena_printf(arena, "%s%s%s%s", text, i == first ? "[" : ", ",
                            ast_expr_text(arena, sizes.items[i]), i + 1 == end ? "]" : "");
    return text;
}

const char *shape_text(Arena *arena, Type type, ExprList sizes) {
    if (!sizes.count || type.base == BASE_TUPLE) return type_name(arena, type);
    const char *element = arena_printf(arena, "%s%s", type_keyword(type),
                                       sizes_text(arena, sizes, type.array_rank, sizes.count));
    return type.array_rank
               ? arena_printf(arena, "array%s %s", sizes_text(arena, sizes, 0, type.array_rank), element)
               : element;
}

const char *support_text(Arena *arena, const Expr *lower, const Expr *upper) {
    return arena_printf(arena, "%s%s, %s%s", lower ? "[" : "(", lower ? ast_expr_text(arena, lower) : "-inf",
                        upper ? ast_expr_text(arena, upper) : "inf", upper ? "]" : ")");
}

void describe_blocks(Arena *arena, TypedModel *model) {
    static const char *const roles[BLOCK_COUNT] = {[BLOCK_DATA] = "data",
                                                   [BLOCK_TRANSFORMED_DATA] = "constant",
                                                   [BLOCK_PARAMETERS] = "parameter",
                                                   [BLOCK_TRANSFORMED_PARAMETERS] = "derived",
                                                   [BLOCK_GENERATED_QUANTITIES] = "derived"};
    const Stmt terms = {.kind = STMT_BLOCK, .statements = model->blocks[BLOCK_MODEL]};
    for (BlockKind block = 0; block < BLOCK_COUNT; block++) {
        for (int i = 0; roles[block] && i < model->blocks[block].count; i++) {
            const Stmt *stmt = model->blocks[block].items[i];
            if (stmt->kind != STMT_DECLARE) continue;
            const Variable *variable = stmt->variable;
            NameInfo info = {variable->name, roles[block], shape_text(arena, variable->type, variable->sizes),
                             NULL, NULL};
            if (block <= BLOCK_TRANSFORMED_DATA && ast_has_on_left(&terms, STMT_TILDE, variable))
                info.role = "outcome";
            if (variable->constraint)
                info.support = constraint_name(variable->constraint);
            else if (variable->lower || variable->upper || block == BLOCK_PARAMETERS)
                info.support = support_text(arena, variable->lower, variable->upper);
            LIST_PUSH(arena, model->names, info);
        }
    }
}

json_t *sema_names_json(const TypedModel *model) {
    json_t *names = json_array();
    for (int i = 0; i < model->names.count; i++) {
        const NameInfo *info = &model->names.items[i];
        json_array_append_new(names,
                              json_pack("{ss ss ss ss? ss?}", "name", info->name, "role", info->role, "shape",
                                        info->shape, "support", info->support, "note", info->note));
    }
    return names;
}

enum { N_FIELDS = 5, GAP = 2 };

/* Row -1 is the heading. */
static const char *field(const TypedModel *model, int row, int column) {
    const NameInfo *info =
        row < 0 ? &(NameInfo){"name", "role", "shape", "support", NULL} : &model->names.items[row];
    const char *const fields[N_FIELDS] = {info->name, info->role, info->shape, info->support, info->note};
    return fields[column] ? fields[column] : "";
}

void sema_print_names(const TypedModel *model, FILE *out) {
    int widths[N_FIELDS] = {0};
    for (int row = -1; row < model->names.count; row++)
        for (int column = 0; column < N_FIELDS; column++)
            if (bmod_text_width(field(model, row, column)) > widths[column])
                widths[column] = bmod_text_width(field(model, row, column));
    for (int row = -1; row < model->names.count; row++) {
        int last = N_FIELDS - 1;
        while (last && !*field(model, row, last)) last--;
        for (int column = 0; column <= last; column++) {
            const char *text = field(model, row, column);
            bmod_print_text(out, text);
            if (column < last) fprintf(out, "%*s", widths[column] - bmod_text_width(text) + GAP, "");
        }
        fputc('\n', out);
    }
}
