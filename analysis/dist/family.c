#include "analysis/dist/family.h"

#include "ast/build.h"
#include "ast/names.h"
#include "parser/parser.h"
#include "sema/modifiers.h"
#include "sema/stdlib.h"
#include "support/suggest.h"

#include <math.h>
#include <string.h>

/* The program's parameters are these two and then the unknowns. No name that a user can type has a backquote.
 */
enum { VARIATE, PART, FIRST_UNKNOWN };
static const char variate_name[] = "`x", part_name[] = "`part";

static bool is_univariate(const Distribution *distribution) {
    Type type = distribution->variate->type;
    return (type.base == BASE_INT || type.base == BASE_REAL) && !type.array_rank &&
           distribution->members[MEMBER_DENSITY] && !modifier_is_pattern(distribution->name);
}

DistributionList univariate_distributions(Arena *arena) {
    DistributionList list = {0};
    Diags diags = {.arena = arena};
    for (const Source *source = stdlib_sources; source->name; source++) {
        const Program *program =
            strstr(source->text, "distribution ") ? parse_program(arena, source, &diags) : NULL;
        for (int i = 0; program && i < program->distributions.count; i++) {
            const Distribution *distribution = program->distributions.items[i];
            if (is_univariate(distribution)) LIST_PUSH(arena, list, distribution);
        }
    }
    return list;
}

/* Of several with one name, the one with that many parameters. */
static const Distribution *find_distribution(Diags *diags, const Expr *call) {
    DistributionList all = univariate_distributions(diags->arena);
    const Distribution *found = NULL;
    Suggestion suggestion = {.typed = call->text};
    for (int i = 0; i < all.count; i++) {
        bool is_named = strcmp(all.items[i]->name, call->text) == 0;
        if (is_named && (!found || all.items[i]->parameters.count == call->args.count)) found = all.items[i];
        suggest_consider(&suggestion, all.items[i]->name);
    }
    if (!found && suggestion.best)
        diag_add(diags, DIAG_ERROR, call->span, "'%s' is not a univariate distribution; did you mean '%s'?",
                 call->text, suggestion.best);
    else if (!found)
        diag_add(diags, DIAG_ERROR, call->span,
                 "'%s' is not a univariate distribution; 'bmod dist' lists them", call->text);
    return found;
}

static void find_unknowns(DistFamily *family, const Expr *expr, const char *domain) {
    if (!expr) return;
    for (int i = 0; i < expr->args.count; i++) find_unknowns(family, expr->args.items[i], NULL);
    if (expr->kind != EXPR_NAME) return;
    for (int i = 0; i < family->unknowns.count; i++)
        if (strcmp(family->unknowns.items[i].name, expr->text) == 0) return;
    LIST_PUSH(family->arena, family->unknowns, ((Unknown){expr->text, domain, expr->span}));
}

/* Some densities take more arguments than their distribution has; those are reals. */
static const Variable *parameter_at(const DistFamily *family, int position) {
    static const Variable extra = {.type = {.base = BASE_REAL}};
    const VariableList *parameters = &family->distribution->parameters;
    return position < parameters->count ? parameters->items[position] : &extra;
}

static void add_equal_weights(Arena *arena, Expr *call) {
    Expr *size =
        ast_call(arena, call->span, "size", EXPRS(arena, ast_clone_expr(arena, call->args.items[0])));
    LIST_PUSH(arena, call->args, ast_call(arena, call->span, "ones_vector", EXPRS(arena, size)));
}

static bool settle_arguments(DistFamily *family, Diags *diags, Expr *call, bool is_bare) {
    const VariableList *parameters = &family->distribution->parameters;
    for (int i = 0; is_bare && i < parameters->count; i++)
        LIST_PUSH(family->arena, call->args, ast_name(family->arena, call->span, parameters->items[i]->name));
    for (int i = 0; i < call->args.count; i++) {
        Expr *arg = call->args.items[i];
        const Variable *parameter = parameter_at(family, i);
        bool is_whole = arg->kind == EXPR_REAL && arg->real_value == floor(arg->real_value) &&
                        arg->real_value <= INT32_MAX;
        if (parameter->type.base == BASE_INT && is_whole) /* as in 1e6 */
            *arg = *ast_int(family->arena, arg->span, (int64_t)arg->real_value);
        if (parameter->type.base != BASE_REAL && arg->kind == EXPR_NAME) {
            diag_add(diags, DIAG_ERROR, arg->span, "give a value for %s's '%s': only a real can be unknown",
                     call->text, parameter->name);
            return false;
        }
        find_unknowns(family, arg, parameter->domain);
    }
    find_unknowns(family, family->written->lower, NULL);
    find_unknowns(family, family->written->upper, NULL);
    return true;
}

static Expr *variate(const DistFamily *family) {
    Arena *arena = family->arena;
    Span span = family->written->value->span;
    Expr *x = ast_name(arena, span, variate_name);
    return family->is_discrete ? ast_call(arena, span, "to_int", EXPRS(arena, x)) : x;
}

static Expr *member_call(const DistFamily *family, Member member) {
    Arena *arena = family->arena;
    const Expr *call = family->written->value;
    if (!family->distribution->members[member]) return ast_real(arena, call->span, NAN);
    ExprList args = {0};
    if (member != MEMBER_RNG) LIST_PUSH(arena, args, variate(family));
    for (int i = 0; i < call->args.count; i++)
        LIST_PUSH(arena, args, ast_clone_expr(arena, call->args.items[i]));
    return ast_call(arena, call->span,
                    arena_printf(arena, "%s_%s", call->text, member_name(family->distribution, member)),
                    args);
}

static Expr *bound_or(const DistFamily *family, const Expr *bound, double otherwise) {
    return bound ? ast_clone_expr(family->arena, bound)
                 : ast_real(family->arena, family->written->span, otherwise);
}

static Expr *end_of_support(const DistFamily *family, const Expr *end, double otherwise) {
    const Expr *call = family->written->value;
    return bound_or(
        family,
        ast_with_arguments(family->arena, end, family->distribution->parameters, call->args, call->span),
        otherwise);
}

static const char *argument_name(const DistFamily *family, int position) {
    return arena_printf(family->arena, "argument %d", position + 1);
}

static ExprList list_parts(const DistFamily *family) {
    Arena *arena = family->arena;
    Span span = family->written->span;
    if (!family->is_listed) return EXPRS(arena, ast_int(arena, span, 0), ast_int(arena, span, 0));
    const Expr *list = family->written->value->args.items[0];
    Expr *position = ast_call(arena, span, "to_int", EXPRS(arena, variate(family)));
    return EXPRS(arena, ast_call(arena, span, "size", EXPRS(arena, ast_clone_expr(arena, list))),
                 ast_expr(arena, EXPR_INDEX, span, EXPRS(arena, ast_clone_expr(arena, list), position)));
}

/* part == 0 ? density : part == 1 ? ..., in the order of FamilyPart. */
static Expr *chosen_part(const DistFamily *family) {
    Arena *arena = family->arena;
    const Stmt *written = family->written;
    ExprList parts =
        EXPRS(arena, member_call(family, MEMBER_DENSITY), member_call(family, MEMBER_LCDF),
              member_call(family, MEMBER_LCCDF), member_call(family, MEMBER_RNG),
              end_of_support(family, family->distribution->lower, -INFINITY),
              end_of_support(family, family->distribution->upper, INFINITY),
              bound_or(family, written->lower, -INFINITY), bound_or(family, written->upper, INFINITY));
    ExprList of_list = list_parts(family);
    for (int i = 0; i < of_list.count; i++) LIST_PUSH(arena, parts, of_list.items[i]);
    for (int i = 0; i < written->value->args.count; i++)
        LIST_PUSH(arena, parts, ast_name(arena, written->span, argument_name(family, i)));
    Expr *choice = ast_real(arena, written->span, NAN);
    for (int i = parts.count - 1; i >= 0; i--) {
        Expr *is_chosen =
            ast_binary(arena, written->span, OPERATOR_EQ, ast_name(arena, written->span, part_name),
                       ast_int(arena, written->span, i));
        choice =
            ast_expr(arena, EXPR_TERNARY, written->span, EXPRS(arena, is_chosen, parts.items[i], choice));
    }
    return choice;
}

/* The model block gives the density's slope, and the checker's usual words for wrong arguments. */
static Program *write_program(const DistFamily *family) {
    Arena *arena = family->arena;
    const Type real = {.base = BASE_REAL};
    Span span = family->written->span;
    Program *program = ARENA_NEW(arena, Program);
    snippet_declare(arena, program, BLOCK_PARAMETERS, span, variate_name, real, NULL, NULL);
    snippet_declare(arena, program, BLOCK_PARAMETERS, span, part_name, real, NULL, NULL);
    for (int i = 0; i < family->unknowns.count; i++)
        snippet_declare(arena, program, BLOCK_PARAMETERS, span, family->unknowns.items[i].name, real, NULL,
                        NULL);
    program->blocks[BLOCK_MODEL] =
        STMTS(arena, AST_STMT(arena, .kind = STMT_TILDE, .span = span, .left = variate(family),
                              .value = ast_clone_expr(arena, family->written->value)));
    for (int i = 0; i < family->written->value->args.count; i++) {
        const Expr *arg =
            type_rank(parameter_at(family, i)->type) ? NULL : family->written->value->args.items[i];
        snippet_declare(arena, program, BLOCK_GENERATED_QUANTITIES, span, argument_name(family, i), real,
                        NULL, bound_or(family, arg, NAN));
    }
    snippet_declare(arena, program, BLOCK_GENERATED_QUANTITIES, span, "`answer", real, NULL,
                    chosen_part(family));
    return program;
}

DistFamily *family_open(Diags *diags, const char *text, uint64_t seed) {
    Arena *arena = diags->arena;
    bool is_bare = name_is_plain(text);
    Stmt *written =
        snippet_parse(diags, "distribution", "y ~ ", is_bare ? arena_printf(arena, "%s()", text) : text);
    const Distribution *distribution = written ? find_distribution(diags, written->value) : NULL;
    if (!distribution) return NULL;
    DistFamily *family = ARENA_NEW(arena, DistFamily);
    *family =
        (DistFamily){.arena = arena,
                     .distribution = distribution,
                     .written = written,
                     .is_discrete = distribution->variate->type.base == BASE_INT,
                     .is_listed = strcmp(distribution->name, "discrete") == 0 && written->value->args.count,
                     .has_tails = distribution->members[MEMBER_LCDF] && distribution->members[MEMBER_LCCDF],
                     .has_generator = distribution->members[MEMBER_RNG]};
    if (family->is_listed && written->value->args.count == 1) add_equal_weights(arena, written->value);
    if (!settle_arguments(family, diags, written->value, is_bare)) return NULL;
    TypedModel *model = snippet_check(diags, write_program(family));
    if (!model || !snippet_load(&family->snippet, diags, model, seed, written->span)) {
        family_close(family);
        return NULL;
    }
    family->unknown_values = family->snippet.point + FIRST_UNKNOWN;
    return family;
}

void family_close(DistFamily *family) {
    if (family) snippet_unload(&family->snippet);
}

double family_evaluate(DistFamily *family, int part, double x) {
    const Snippet *snippet = &family->snippet;
    snippet->point[VARIATE] = x;
    snippet->point[PART] = part;
    BmodStatus status = bmod_generate(snippet->evaluator, snippet->point, snippet->values, &family->error);
    return status == BMOD_OK ? snippet->values[snippet->instance->n_values - 1] : NAN;
}

double family_slope(DistFamily *family, double x) {
    const Snippet *snippet = &family->snippet;
    double log_density[1 + BMOD_PADDING] = {0};
    snippet->point[VARIATE] = x;
    BmodStatus status = bmod_log_density(snippet->evaluator, snippet->point, snippet->values, log_density);
    return status == BMOD_OK ? snippet->values[VARIATE] : NAN;
}
