#include "sema/sema.h"

#include "ast/print.h"
#include "parser/parser.h"
#include "sema/checker.h"
#include "sema/describe.h"
#include "sema/schema.h"
#include "sema/short/short.h"

#include <string.h>

static TypedModel *check_program(Arena *arena, Program *program, Summing summing, bool is_parsed,
                                 Diags *diags) {
    int n_errors = diags->n_errors;
    Checker *checker = ARENA_NEW(arena, Checker);
    checker->arena = arena;
    checker->diags = diags;
    library_index(checker);
    check_user_functions(checker, program->functions);

    TypedModel *model = ARENA_NEW(arena, TypedModel);
    model->source = program->source;
    model->checker = checker;
    /* A file of functions alone is a model with nothing in it. */
    bool is_short =
        program_is_short(program) && !(program->has_block[BLOCK_FUNCTIONS] && !program->statements.count);
    checker->is_short = is_short;
    checker->is_generated = is_short || !is_parsed;
    memcpy(model->blocks, program->blocks, sizeof model->blocks);
    bool is_expanded = !is_short || short_expand(model, program->statements, summing);
    for (BlockKind block = BLOCK_DATA; is_expanded && block < BLOCK_COUNT; block++)
        check_block(checker, block, model->blocks[block]);
    if (is_short) short_drop_repeated_diags(diags);
    if (diags->n_errors > n_errors) return NULL;
    mark_recursion(checker);
    if (is_short) return model;
    warn_of_dependent_branches(checker, model);
    model->schema = schema_of_blocks(arena, model->blocks);
    describe_blocks(arena, model);
    return model;
}

TypedModel *sema_check(Arena *arena, Program *program, Diags *diags) {
    return check_program(arena, program, SUM_ALL, false, diags);
}

TypedModel *sema_analyse(Arena *arena, const Source *source, Diags *diags) {
    return sema_analyse_summing(arena, source, SUM_ALL, diags);
}

TypedModel *sema_analyse_summing(Arena *arena, const Source *source, Summing summing, Diags *diags) {
    Program *program = parse_program(arena, source, diags);
    if (!program) return NULL;
    if (program_is_short(program) && !program->statements.count && !program->has_block[BLOCK_FUNCTIONS]) {
        diag_add(diags, DIAG_ERROR, (Span){program->source, 0, 0}, "this file holds no model");
        return NULL;
    }
    return check_program(arena, program, summing, true, diags);
}

bool sema_resolve_library(TypedModel *model, const char *name, const Type *args, int n_args, Callee *callee) {
    Checker *checker = model->checker;
    int n_errors = checker->diags->n_errors;
    Match match = overload_match(checker, name, args, n_args, true);
    if (match.definition) {
        *callee = overload_use(checker, match, args);
        mark_recursion(checker);
        return checker->diags->n_errors == n_errors;
    }
    Builtin builtin = builtin_named(name, true);
    *callee = (Callee){.builtin = builtin, .result = builtin_result(builtin, args, n_args)};
    return !type_is_error(callee->result);
}

const Variable *sema_input_with_parts(const TypedModel *model) {
    static const BlockKind inputs[] = {BLOCK_DATA, BLOCK_PARAMETERS};
    for (int i = 0; i < COUNT_OF(inputs); i++)
        LIST_EACH (stmt, model->blocks[inputs[i]])
            if ((*stmt)->kind == STMT_DECLARE && type_has_parts((*stmt)->variable->type))
                return (*stmt)->variable;
    return NULL;
}

void sema_print_model(const TypedModel *model, FILE *out) {
    Program program = {.source = model->source, .functions = model->checker->user_functions};
    memcpy(program.blocks, model->blocks, sizeof program.blocks);
    program.has_block[BLOCK_MODEL] = true;
    ast_print_program(&program, out);
}

const Distribution *sema_find_distribution(const Checker *checker, const char *name) {
    static const char *const endings[] = {"lpdf", "lpmf"};
    for (int i = 0; i < COUNT_OF(endings); i++) {
        const char *density = arena_printf(checker->arena, "%s_%s", name, endings[i]);
        for (Definition *at = NULL; (at = table_next(checker, density, at));)
            if (at->distribution) return at->distribution;
    }
    return NULL;
}
