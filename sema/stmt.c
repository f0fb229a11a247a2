/* Statements, and what each block allows. */
#include "parser/parser.h"
#include "sema/checker.h"

static void check_increment_place(Checker *checker, const Stmt *stmt, const char *what) {
    const Frame *frame = &checker->frame;
    if (frame->definition ? name_suffix(frame->definition->function->name) != SUFFIX_LP
                          : frame->block != BLOCK_MODEL)
        CHECK_ERROR(checker, stmt->span,
                    "'%s' is allowed only in the model block and functions whose names end in _lp", what);
}

/* Older programs have variables named `jacobian`. */
static void check_jacobian(Checker *checker, Stmt *stmt) {
    if (scope_find(checker, "jacobian")) {
        stmt->kind = STMT_ASSIGN;
        stmt->op = OPERATOR_ADD;
        stmt->left = ast_name(checker->arena, stmt->span, "jacobian");
        check_assignment(checker, stmt);
        return;
    }
    check_placement(checker, stmt->span, SUFFIX_JACOBIAN, "jacobian +=");
    check_numbers(checker, stmt->value, "what is added");
}

static void check_call_statement(Checker *checker, const Stmt *stmt) {
    Type type = check_expr(checker, stmt->value);
    if (type.base == BASE_VOID || type_is_error(type)) return;
    CHECK_ERROR(checker, stmt->span, "the result of '%s' is not used%s", stmt->value->text,
                suffix_has_variate(name_suffix(stmt->value->text)) ? "; put 'target +=' before it" : "");
}

static void check_loop_range(Checker *checker, const Stmt *stmt) {
    if (stmt->kind == STMT_FOR) {
        check_typed(checker, stmt->lower, TYPE_INT, "the start of a loop");
        check_typed(checker, stmt->upper, TYPE_INT, "the end of a loop");
        stmt->variable->type = TYPE_INT;
        return;
    }
    Type type = check_value(checker, stmt->value);
    if (!type_rank(type) && !type_is_error(type))
        CHECK_ERROR(checker, stmt->value->span,
                    "a loop runs over a range such as 1:N or a container, but this is %s",
                    type_name(checker->arena, type));
    stmt->variable->type = type_rank(type) ? type_element(type) : TYPE_ERROR;
}

static void check_loop(Checker *checker, const Stmt *stmt) {
    int n_outer = checker->frame.scope.count;
    if (stmt->kind == STMT_WHILE) {
        check_condition(checker, stmt->value);
    } else {
        check_loop_range(checker, stmt);
        scope_add(checker, stmt->variable, ACCESS_LOOP);
        check_typed(checker, stmt->shown_position, TYPE_INT, "a position");
    }
    checker->frame.n_loops++;
    check_stmt(checker, stmt->body);
    checker->frame.n_loops--;
    checker->frame.scope.count = n_outer;
}

static void check_return(Checker *checker, const Stmt *stmt) {
    if (!checker->frame.definition) {
        CHECK_ERROR(checker, stmt->span, "'return' is allowed only in a function");
        return;
    }
    Function *function = checker->frame.definition->function;
    bool is_void = function->result.base == BASE_VOID;
    if (is_void != !stmt->value) {
        CHECK_ERROR(checker, stmt->span, "'%s' %s", function->name,
                    is_void ? "is void, so it returns no value" : "must return a value");
        return;
    }
    if (is_void) return;
    Type type = check_value(checker, stmt->value);
    if (checker->frame.infers_result &&
        (function->result.base == BASE_ANY || type_converts(function->result, type)))
        function->result = type;
    if (!type_converts(type, function->result))
        CHECK_ERROR(checker, stmt->value->span, "'%s' returns %s, but this is %s", function->name,
                    type_name(checker->arena, function->result), type_name(checker->arena, type));
}

static void check_message(Checker *checker, const Stmt *stmt) {
    for (int i = 0; i < stmt->args.count; i++) {
        if (stmt->args.items[i]->kind == EXPR_STRING)
            check_expr(checker, stmt->args.items[i]);
        else
            check_value(checker, stmt->args.items[i]);
    }
}

static void check_scope(Checker *checker, StmtList statements) {
    int n_outer = checker->frame.scope.count;
    for (int i = 0; i < statements.count; i++) check_stmt(checker, statements.items[i]);
    checker->frame.scope.count = n_outer;
}

/* All that follows a jump lies one level deeper in the IR. */
static void count_jump(Checker *checker, const Stmt *stmt) {
    if (checker->frame.n_jumps++ == MAX_NESTING)
        CHECK_ERROR(checker, stmt->span,
                    "there are more than %d returns, breaks and continues here; move some to a function",
                    MAX_NESTING);
}

void check_stmt(Checker *checker, Stmt *stmt) {
    if (stmt->kind == STMT_RETURN || stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE)
        count_jump(checker, stmt);
    switch (stmt->kind) {
    case STMT_DECLARE: check_declaration(checker, stmt, false); break;
    case STMT_ASSIGN:
        check_assignment(checker, stmt);
        if (stmt->kind == STMT_ASSIGN) note_definition(checker, stmt->left->variable, stmt->value);
        break;
    case STMT_TILDE:
        check_increment_place(checker, stmt, "~");
        check_tilde(checker, stmt);
        break;
    case STMT_TARGET:
        check_increment_place(checker, stmt, "target +=");
        check_numbers(checker, stmt->value, "what is added");
        break;
    case STMT_JACOBIAN: check_jacobian(checker, stmt); break;
    case STMT_CALL: check_call_statement(checker, stmt); break;
    case STMT_IF:
        check_condition(checker, stmt->value);
        check_stmt(checker, stmt->body);
        if (stmt->otherwise) check_stmt(checker, stmt->otherwise);
        break;
    case STMT_FOR:
    case STMT_FOREACH:
    case STMT_WHILE: check_loop(checker, stmt); break;
    case STMT_BLOCK: check_scope(checker, stmt->statements); break;
    case STMT_BREAK:
    case STMT_CONTINUE:
        if (!checker->frame.n_loops)
            CHECK_ERROR(checker, stmt->span, "'%s' is allowed only in a loop",
                        stmt->kind == STMT_BREAK ? "break" : "continue");
        break;
    case STMT_RETURN: check_return(checker, stmt); break;
    case STMT_PRINT:
    case STMT_REJECT:
    case STMT_FATAL: check_message(checker, stmt); break;
    }
}

void check_block(Checker *checker, BlockKind block, StmtList statements) {
    checker->frame.block = block;
    if (block == BLOCK_MODEL) {
        check_scope(checker, statements);
        return;
    }
    for (int i = 0; i < statements.count; i++) {
        Stmt *stmt = statements.items[i];
        if (stmt->kind == STMT_DECLARE)
            check_declaration(checker, stmt, true);
        else if (block == BLOCK_DATA || block == BLOCK_PARAMETERS)
            CHECK_ERROR(checker, stmt->span, "the %s block holds only declarations; move this to %s",
                        block_name(block),
                        stmt->kind == STMT_TILDE
                            ? "the model block"
                            : arena_printf(checker->arena, "transformed %s", block_name(block)));
        else
            check_stmt(checker, stmt);
    }
}
