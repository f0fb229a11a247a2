/* Definitions of functions: their signatures, their bodies, and the cycles among them. */
#include "sema/checker.h"

/* Stan trusts a loop to run at least once. */
static bool never_falls_through(const Stmt *stmt, bool trusts_loops) {
    if (!stmt) return false;
    if (stmt->kind == STMT_IF)
        return never_falls_through(stmt->body, trusts_loops) &&
               never_falls_through(stmt->otherwise, trusts_loops);
    if (stmt->body && trusts_loops && never_falls_through(stmt->body, true)) return true;
    if (stmt->kind == STMT_WHILE)
        return stmt->value->kind == EXPR_INT && stmt->value->int_value &&
               !(ast_jumps(stmt->body) & JUMP_BREAK);
    for (int i = 0; i < stmt->statements.count; i++)
        if (never_falls_through(stmt->statements.items[i], trusts_loops)) return true;
    return stmt->kind == STMT_RETURN || stmt->kind == STMT_REJECT || stmt->kind == STMT_FATAL;
}

static void guard_end(Checker *checker, Function *function) {
    Arena *arena = checker->arena;
    if (!never_falls_through(function->body, true)) {
        CHECK_ERROR(checker, function->span, "'%s' can reach its end without returning a value",
                    function->name);
        return;
    }
    Expr *message =
        ast_string(arena, function->span, "this function reached its end without returning a value");
    Stmt *failure =
        AST_STMT(arena, .kind = STMT_FATAL, .span = function->span, .args = EXPRS(arena, message));
    check_stmt(checker, failure);
    LIST_PUSH(arena, function->body->statements, failure);
}

void check_function_body(Checker *checker, Definition *definition) {
    Function *function = definition->function;
    Frame outer = checker->frame;
    checker->frame = (Frame){.definition = definition, .infers_result = function->result.base == BASE_ANY};
    for (int i = 0; i < function->parameters.count; i++)
        scope_add(checker, function->parameters.items[i], ACCESS_ARGUMENT);
    check_stmt(checker, function->body);
    if (function->result.base != BASE_VOID && !never_falls_through(function->body, false))
        guard_end(checker, function);
    checker->frame = outer;
    LIST_PUSH(checker->arena, checker->unsearched, definition);
}

static void check_suffix(Checker *checker, const Function *function) {
    Suffix suffix = name_suffix(function->name);
    if (!suffix_has_variate(suffix)) return;
    const char *fault = NULL;
    if (suffix == SUFFIX_LUPDF || suffix == SUFFIX_LUPMF)
        fault = "cannot be defined; define the _lpdf or _lpmf function, which provides it";
    else if (suffix == SUFFIX_CDF)
        return; /* older programs give this ending to ordinary functions */
    else if (!type_equal(function->result, TYPE_REAL))
        fault = "must return a real";
    else if (function->parameters.count == 0)
        fault = "needs the variate as its first argument";
    else if (suffix == SUFFIX_LPDF && type_is_all_ints(function->parameters.items[0]->type))
        fault = "has an int variate, so its name must end in _lpmf";
    else if (suffix == SUFFIX_LPMF && !type_is_all_ints(function->parameters.items[0]->type))
        fault = "has a real variate, so its name must end in _lpdf";
    if (fault) CHECK_ERROR(checker, function->span, "'%s' %s", function->name, fault);
}

static bool same_parameters(const Function *a, const Function *b) {
    if (a->parameters.count != b->parameters.count) return false;
    for (int i = 0; i < a->parameters.count; i++)
        if (!type_equal(a->parameters.items[i]->type, b->parameters.items[i]->type)) return false;
    return true;
}

/* NULL if the function was declared before. */
static Definition *declare(Checker *checker, Function *function) {
    for (Definition *at = NULL; (at = table_next(checker, function->name, at));) {
        if (at->is_library || !same_parameters(at->function, function)) continue;
        if ((at->function->body && function->body) || !type_equal(at->function->result, function->result))
            CHECK_ERROR(checker, function->span, "'%s' is already defined for these arguments, on line %d",
                        function->name, span_position(at->function->span).line);
        if (!at->function->body) at->function = function;
        return NULL;
    }
    check_suffix(checker, function);
    return table_add(checker, function, false);
}

void check_user_functions(Checker *checker, FunctionList functions) {
    DefinitionList definitions = {0};
    for (int i = 0; i < functions.count; i++) {
        Definition *definition = declare(checker, functions.items[i]);
        if (definition) LIST_PUSH(checker->arena, definitions, definition);
    }
    for (int i = 0; i < definitions.count; i++) {
        Function *function = definitions.items[i]->function;
        LIST_PUSH(checker->arena, checker->user_functions, function);
        if (function->body)
            check_function_body(checker, definitions.items[i]);
        else
            CHECK_ERROR(checker, function->span, "'%s' is declared but never defined", function->name);
    }
}

static bool reaches_itself(Definition *start) {
    start->next_reached = NULL;
    for (Definition *at = start, *last = start; at; at = at->next_reached) {
        DefinitionList callees = at->callees;
        for (int j = 0; j < callees.count; j++) {
            Definition *callee = callees.items[j];
            if (callee == start) return true;
            if (callee->reached_from == start) continue;
            callee->reached_from = start;
            callee->next_reached = NULL;
            last = last->next_reached = callee;
        }
    }
    return false;
}

void mark_recursion(Checker *checker) {
    for (int i = 0; i < checker->unsearched.count; i++) {
        Definition *definition = checker->unsearched.items[i];
        definition->function->is_recursive = reaches_itself(definition);
    }
    checker->unsearched = (DefinitionList){0};
}
