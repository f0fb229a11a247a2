/* Statements, definitions and programs as text. */
#include "ast/print.h"

#include "ast/names.h"

static void print_stmt(const Stmt *stmt, int depth, FILE *out);

static void indent(int depth, FILE *out) { fprintf(out, "%*s", 2 * depth, ""); }

static void print_between(const char *before, const Expr *expr, const char *after, FILE *out) {
    fputs(before, out);
    ast_print_expr(expr, out);
    fputs(after, out);
}

static void print_sizes(ExprList sizes, int first, int end, FILE *out) {
    fputc('[', out);
    ast_print_list(sizes, first, end, out);
    fputc(']', out);
}

static void print_bounds(const Variable *variable, FILE *out) {
    static const char *const names[] = {"lower", "upper", "offset", "multiplier"};
    const Expr *bounds[] = {variable->lower, variable->upper, variable->offset, variable->multiplier};
    int n_printed = 0;
    for (int i = 0; i < COUNT_OF(bounds); i++) {
        if (!bounds[i]) continue;
        fprintf(out, "%s%s=", n_printed++ ? ", " : "<", names[i]);
        ast_print_bound(bounds[i], out);
    }
    if (n_printed) fputc('>', out);
}

static void print_type(const Variable *variable, FILE *out);

static void print_members(const Variable *tuple, FILE *out) {
    const int count = tuple->type.tuple->members.count;
    for (int i = 0; i < count; i++) {
        const Variable unsized = {.type = tuple->type.tuple->members.items[i]};
        fputs(i ? ", " : "(", out);
        print_type(tuple->members.count ? tuple->members.items[i] : &unsized, out);
    }
    fputs(count == 1 ? ",)" : ")", out);
}

static void print_type(const Variable *variable, FILE *out) {
    int rank = variable->type.array_rank, n_sizes = variable->sizes.count;
    if (rank) {
        fputs("array[", out);
        for (int i = 0; i < rank; i++)
            print_between(i ? ", " : "", i < n_sizes ? variable->sizes.items[i] : NULL, "", out);
        fputs("] ", out);
    }
    fputs(variable->constraint ? constraint_name(variable->constraint) : type_keyword(variable->type), out);
    if (variable->type.base == BASE_TUPLE) print_members(variable, out);
    print_bounds(variable, out);
    if (n_sizes > rank)
        print_sizes(variable->sizes, rank, n_sizes - constraint_is_square(variable->constraint), out);
}

static void print_variable(const Variable *variable, FILE *out) {
    bool has_type = variable->type.base != BASE_VOID;
    if (variable->qualifier) fputs(variable->qualifier == QUALIFIER_DATA ? "data " : "parameter ", out);
    if (variable->domain) fprintf(out, "%s ", variable->domain);
    if (has_type) print_type(variable, out);
    if (has_type) fputc(' ', out);
    ast_print_name(variable->name, out);
    if (!has_type && variable->sizes.count) print_sizes(variable->sizes, 0, variable->sizes.count, out);
}

static void print_lines(StmtList statements, int depth, FILE *out) {
    for (int i = 0; i < statements.count; i++) {
        indent(depth, out);
        print_stmt(statements.items[i], depth, out);
        fputc('\n', out);
    }
}

static void print_braces(StmtList statements, int depth, FILE *out) {
    fputs("{\n", out);
    print_lines(statements, depth + 1, out);
    indent(depth, out);
    fputc('}', out);
}

/* Whether analysis made it from `(a, b) = value`. */
static bool is_unpacking(const Stmt *stmt) {
    const Variable *first = stmt->statements.count ? stmt->statements.items[0]->variable : NULL;
    return first && first->is_unpacked;
}

static void print_unpacked(const Stmt *stmt, FILE *out) {
    ast_print_expr(stmt->left, out);
    for (int i = 1; i < stmt->statements.count; i++) {
        fputs(i == 1 ? "(" : ", ", out);
        print_unpacked(stmt->statements.items[i], out);
    }
    if (stmt->statements.count) fputs(stmt->statements.count == 2 ? ",)" : ")", out);
}

static void print_block(const Stmt *stmt, int depth, FILE *out) {
    if (is_unpacking(stmt)) {
        print_unpacked(stmt, out);
        print_between(" = ", stmt->statements.items[0]->value, ";", out);
    } else {
        print_braces(stmt->statements, depth, out);
    }
}

/* Always in braces, so that no `else` can change its `if`. */
static void print_body(Stmt *body, int depth, FILE *out) {
    print_braces(body->kind == STMT_BLOCK && !is_unpacking(body) ? body->statements : (StmtList){&body, 1},
                 depth, out);
}

static void print_interval(const Expr *lower, const Expr *upper, FILE *out) {
    print_between("[", lower, ", ", out);
    print_between("", upper, "]", out);
}

static void print_message(const char *word, ExprList args, FILE *out) {
    fprintf(out, "%s(", word);
    ast_print_list(args, 0, args.count, out);
    fputs(");", out);
}

static void print_if(const Stmt *stmt, int depth, FILE *out) {
    print_between("if (", stmt->value, ") ", out);
    print_body(stmt->body, depth, out);
    if (!stmt->otherwise) return;
    fputs(" else ", out);
    if (stmt->otherwise->kind == STMT_IF)
        print_if(stmt->otherwise, depth, out);
    else
        print_body(stmt->otherwise, depth, out);
}

static void print_for(const Stmt *stmt, int depth, FILE *out) {
    fputs("for (", out);
    ast_print_name(stmt->variable->name, out);
    Expr *ends[] = {stmt->lower, stmt->upper};
    Expr range = {.kind = EXPR_RANGE, .args = {ends, 2}};
    print_between(" in ", stmt->kind == STMT_FOR ? &range : stmt->value, ") ", out);
    print_body(stmt->body, depth, out);
}

static void print_tilde(const Stmt *stmt, FILE *out) {
    ast_print_expr(stmt->left, out);
    print_between(" ~ ", stmt->value, "", out);
    if (stmt->lower || stmt->upper) {
        fputs(" T", out);
        print_interval(stmt->lower, stmt->upper, out);
    }
    LIST_EACH (clause, stmt->args) print_between(" ", *clause, "", out);
    fputc(';', out);
}

static void print_stmt(const Stmt *stmt, int depth, FILE *out) {
    switch (stmt->kind) {
    case STMT_DECLARE:
        print_variable(stmt->variable, out);
        print_between(stmt->value ? " = " : "", stmt->value, ";", out);
        break;
    case STMT_ASSIGN:
        ast_print_expr(stmt->left, out);
        fprintf(out, " %s", operator_name(stmt->op));
        print_between("= ", stmt->value, ";", out);
        break;
    case STMT_WHILE:
        print_between("while (", stmt->value, ") ", out);
        print_body(stmt->body, depth, out);
        break;
    case STMT_TILDE: print_tilde(stmt, out); break;
    case STMT_TARGET: print_between("target += ", stmt->value, ";", out); break;
    case STMT_JACOBIAN: print_between("jacobian += ", stmt->value, ";", out); break;
    case STMT_CALL: print_between("", stmt->value, ";", out); break;
    case STMT_IF: print_if(stmt, depth, out); break;
    case STMT_FOR:
    case STMT_FOREACH: print_for(stmt, depth, out); break;
    case STMT_BLOCK: print_block(stmt, depth, out); break;
    case STMT_BREAK: fputs("break;", out); break;
    case STMT_CONTINUE: fputs("continue;", out); break;
    case STMT_RETURN: print_between(stmt->value ? "return " : "return", stmt->value, ";", out); break;
    case STMT_PRINT: print_message("print", stmt->args, out); break;
    case STMT_REJECT: print_message("reject", stmt->args, out); break;
    case STMT_FATAL: print_message("fatal_error", stmt->args, out); break;
    }
}

static void print_parameters(VariableList parameters, FILE *out) {
    for (int i = 0; i < parameters.count; i++) {
        if (i) fputs(", ", out);
        print_variable(parameters.items[i], out);
    }
    fputc(')', out);
}

static void print_function(const Function *function, int depth, FILE *out) {
    indent(depth, out);
    if (function->is_private) fputs("private ", out);
    print_type(&(Variable){.type = function->result}, out);
    fputc(' ', out);
    ast_print_name(function->name, out);
    fputc('(', out);
    print_parameters(function->parameters, out);
    fputc(function->body ? ' ' : ';', out);
    if (function->body) print_body(function->body, depth, out);
    fputc('\n', out);
}

static void print_distribution(const Distribution *distribution, FILE *out) {
    fprintf(out, "distribution %s(", distribution->name);
    print_variable(distribution->variate, out);
    if (distribution->parameters.count) fputs(" | ", out);
    print_parameters(distribution->parameters, out);
    fputs(" {\n  support ", out);
    print_interval(distribution->lower, distribution->upper, out);
    fputs(";\n", out);
    if (distribution->home) fprintf(out, "  support %s;\n", constraint_name(distribution->home));
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
        if (distribution->is[trait]) fprintf(out, "  is %s;\n", trait_name(trait));
    if (distribution->centre) {
        fputs("  is symmetric(", out);
        ast_print_expr(distribution->centre, out);
        fputs(");\n", out);
    }
    print_lines(distribution->shared, 1, out);
    for (Member member = 0; member < MEMBER_COUNT; member++) {
        if (!distribution->members[member]) continue;
        fprintf(out, "  %s ", member_name(distribution, member));
        print_body(distribution->members[member], 1, out);
        fputc('\n', out);
    }
    fputs("}\n", out);
}

void ast_print_program(const Program *program, FILE *out) {
    bool in_block = program->functions.count && !(program->source && program->source->is_library);
    if (in_block) fputs("functions {\n", out);
    for (int i = 0; i < program->functions.count; i++)
        print_function(program->functions.items[i], in_block, out);
    if (in_block) fputs("}\n", out);
    for (int i = 0; i < program->distributions.count; i++)
        print_distribution(program->distributions.items[i], out);
    for (BlockKind block = BLOCK_DATA; block < BLOCK_COUNT; block++) {
        if (!program->has_block[block] && !program->blocks[block].count) continue;
        fprintf(out, "%s ", block_name(block));
        print_braces(program->blocks[block], 0, out);
        fputc('\n', out);
    }
    print_lines(program->statements, 0, out);
}
