/* Makes the instances of the library's functions that a model uses. */
#include "sema/checker.h"

/* "positive", but "a simplex". */
static const char *article(const char *domain) {
    static const char *const adjectives[] = {
        "positive",  "nonnegative",        "finite", "binary", "ordered", "square", "positive_ordered",
        "symmetric", "finite_and_ordered", NULL};
    return name_is_among(domain, adjectives) ? "" : "a ";
}

/* if (!is_DOMAIN(name)) reject(...), in a loop over the elements where the predicate takes only those. */
static Stmt *domain_check(Checker *checker, const char *owner, const Variable *parameter, const char *name,
                          Type type) {
    Arena *arena = checker->arena;
    Span span = parameter->span;
    const char *predicate = arena_printf(arena, "is_%s", parameter->domain);
    Match match = overload_match(checker, predicate, &type, 1, true);
    if (type_rank(type) > 0 && (!match.definition || match.broadcast)) {
        Variable *element = ast_variable(arena, span, arena_printf(arena, "%s__element", name), TYPE_INT);
        return AST_STMT(arena, .kind = STMT_FOREACH, .span = span, .variable = element,
                        .value = ast_name(arena, span, name),
                        .body = domain_check(checker, owner, parameter, element->name, type_element(type)));
    }
    const char *message = arena_printf(arena, "%s: %s must be %s%s, but %s ", owner, parameter->name,
                                       article(parameter->domain), parameter->domain,
                                       type_equal(type, parameter->type) ? "is" : "holds");
    Stmt *reject =
        AST_STMT(arena, .kind = STMT_REJECT, .span = span,
                 .args = EXPRS(arena, ast_string(arena, span, message), ast_name(arena, span, name)));
    Expr *holds = ast_call(arena, span, predicate, EXPRS(arena, ast_name(arena, span, name)));
    return AST_STMT(arena, .kind = STMT_IF, .span = span,
                    .value = ast_unary(arena, span, OPERATOR_NOT, holds), .body = reject);
}

static void prepend_domain_checks(Checker *checker, const char *owner, Function *function) {
    StmtList statements = {0};
    for (int i = 0; i < function->parameters.count; i++) {
        const Variable *parameter = function->parameters.items[i];
        if (!parameter->domain) continue;
        LIST_PUSH(checker->arena, statements,
                  domain_check(checker, owner, parameter, parameter->name, parameter->type));
    }
    ast_append(checker->arena, &statements, function->body->statements);
    function->body->statements = statements;
}

static Type concrete_type(Type parameter, Type arg) {
    if (parameter.base == BASE_REALS)
        return (Type){.base = BASE_REAL, .array_rank = parameter.array_rank + 1};
    return parameter.base == BASE_ANY ? arg : parameter;
}

static bool serves(const Function *instance, const Function *pattern, const Type *args) {
    for (int i = 0; i < pattern->parameters.count; i++)
        if (!type_equal(instance->parameters.items[i]->type,
                        concrete_type(pattern->parameters.items[i]->type, args[i])))
            return false;
    return true;
}

/* The errors of this use may be thrown away, as when the short form tries out a type, so the next must find
 * them again. */
static void forget_instance(Definition *pattern, const Definition *instance) {
    int i = 0;
    while (pattern->instances.items[i] != instance) i++;
    pattern->instances.items[i] = pattern->instances.items[--pattern->instances.count];
}

Definition *library_instance(Checker *checker, Definition *pattern, const Type *args) {
    for (int i = 0; i < pattern->instances.count; i++)
        if (serves(pattern->instances.items[i]->function, pattern->function, args))
            return pattern->instances.items[i];

    Function *function = ast_clone_function(checker->arena, pattern->function);
    for (int i = 0; i < function->parameters.count; i++)
        function->parameters.items[i]->type = concrete_type(function->parameters.items[i]->type, args[i]);
    Definition *instance = ARENA_NEW(checker->arena, Definition);
    *instance = (Definition){.function = function, .is_library = true};
    LIST_PUSH(checker->arena, pattern->instances, instance);
    const int n_errors = checker->diags->n_errors;
    if (function->body) {
        prepend_domain_checks(checker, pattern->distribution ? pattern->distribution->name : function->name,
                              function);
        check_function_body(checker, instance);
    }
    if (checker->diags->n_errors > n_errors) forget_instance(pattern, instance);
    return instance;
}
