/* Finds the names of a model, with their declarations and definitions. */
#include "sema/short/expansion.h"

#include <string.h>

static Symbol *intern(Expansion *x, const char *name, Span span) {
    Symbol *symbol = symbol_named(x, name);
    if (symbol) return symbol;
    symbol = ARENA_NEW(x->arena, Symbol);
    *symbol = (Symbol){.name = name, .span = span};
    add_symbol(x, symbol);
    return symbol;
}

Symbol *symbol_of(const Expansion *x, const Expr *expr) {
    return expr && expr->kind == EXPR_NAME ? symbol_named(x, expr->text) : NULL;
}

Symbol *symbol_under(const Expansion *x, const Expr *expr) { return symbol_of(x, ast_root(expr)); }

bool symbols_include(Symbols symbols, const Symbol *symbol) {
    for (int i = 0; i < symbols.count; i++)
        if (symbols.items[i] == symbol) return true;
    return false;
}

typedef bool IsUse(const Expansion *x, const Expr *expr, const Symbol *symbol);

static int count_in(const Expansion *x, const Expr *expr, const Symbol *symbol, IsUse *is_use) {
    if (!expr) return 0;
    int count = is_use(x, expr, symbol);
    for (int i = 0; i < expr->args.count; i++) count += count_in(x, expr->args.items[i], symbol, is_use);
    return count;
}

static int count_needed(const Expansion *x, const Symbol *symbol, IsUse *is_use) {
    int count = 0;
    for (int i = 0; i < x->terms.count; i++)
        count += count_in(x, x->terms.items[i].stmt->value, symbol, is_use);
    for (int i = 0; i < x->defined.count; i++)
        if (x->defined.items[i]->is_needed)
            count += count_in(x, symbol_value(x->defined.items[i]), symbol, is_use);
    return count;
}

static bool is_name_of(const Expansion *x, const Expr *expr, const Symbol *symbol) {
    return symbol_of(x, expr) == symbol;
}

static bool is_match_of(const Expansion *x, const Expr *expr, const Symbol *symbol) {
    for (int i = 0; (expr->op == OPERATOR_EQ || expr->op == OPERATOR_NE) && i < 2; i++)
        if (is_name_of(x, expr->args.items[i], symbol))
            return literal_value(x, expr->args.items[!i], &(double){0});
    return false;
}

int count_needed_uses(const Expansion *x, const Symbol *symbol) {
    return count_needed(x, symbol, is_name_of);
}

int count_needed_matches(const Expansion *x, const Symbol *symbol) {
    return count_needed(x, symbol, is_match_of);
}

void clear_marks(Expansion *x) {
    for (int i = 0; i < x->symbols.count; i++) x->symbols.items[i]->mark = 0;
}

/* A model that declares or defines `row` has it as an ordinary name. */
bool is_row_word(const Expansion *x, const Expr *expr) {
    return expr && expr->kind == EXPR_NAME && !strcmp(expr->text, "row") && !symbol_named(x, "row");
}

const char *source_text(const Expansion *x, Span span) {
    return arena_strndup(x->arena, span.source->text + span.start, (size_t)(span.end - span.start));
}

ExprList definition_inputs(const Expansion *x, const Stmt *stmt) {
    ExprList inputs = EXPRS(x->arena, stmt->lower, stmt->upper);
    if (stmt->kind == STMT_ASSIGN) LIST_PUSH(x->arena, inputs, stmt->value);
    for (int i = 0; stmt->kind == STMT_TILDE && i < stmt->value->args.count; i++)
        LIST_PUSH(x->arena, inputs, stmt->value->args.items[i]);
    return inputs;
}

bool is_user_function(const Expansion *x, const char *name) {
    for (int i = 0; i < x->checker->user_functions.count; i++)
        if (!strcmp(x->checker->user_functions.items[i]->name, name)) return true;
    return false;
}

static void collect_uses(Expansion *x, const Expr *expr) {
    if (!expr) return;
    if (expr->kind == EXPR_NAME && !is_row_word(x, expr) && !is_user_function(x, expr->text))
        intern(x, expr->text, expr->span);
    for (int i = 0; i < expr->args.count; i++) collect_uses(x, expr->args.items[i]);
}

static Symbol *introduce(Expansion *x, const char *name, Span span) {
    Symbol *symbol = intern(x, name, span);
    if (symbol->declaration || symbol->definition) return symbol;
    symbol->span = span;
    LIST_PUSH(x->arena, x->defined, symbol);
    return symbol;
}

static void define(Expansion *x, Symbol *symbol, const Stmt *stmt) {
    const Stmt *earlier = symbol->definition;
    if (!earlier) {
        symbol->definition = stmt;
        return;
    }
    const char *remedy = "";
    if (stmt->left->kind == EXPR_INDEX || earlier->left->kind == EXPR_INDEX)
        remedy = "; one statement defines all levels. To treat one apart, multiply by an indicator, as in "
                 "'a[g] * (g != \"control\")'";
    else if (earlier->kind != stmt->kind)
        remedy = "; to model an expression of data, put it on the left, as in 'log(y) ~ ...'";
    SHORT_ERROR(x, stmt->left->span, "'%s' is already defined, on line %d%s", symbol->name,
                span_position(earlier->span).line, remedy);
}

/* The factors of `vector[2] u[subject]` are the sizes that follow the name. Data have no factors. */
static int count_factors(const Variable *variable) {
    int count = 0;
    while (variable->qualifier != QUALIFIER_DATA && count < variable->sizes.count &&
           variable->sizes.items[count]->span.start > variable->span.start)
        count++;
    return count;
}

static void declare(Expansion *x, const Stmt *stmt) {
    Variable *variable = stmt->variable;
    Symbol *symbol = introduce(x, variable->name, variable->span);
    if (symbol->declaration) {
        SHORT_ERROR(x, variable->span, "'%s' is already declared, on line %d", symbol->name,
                    span_position(symbol->declaration->span).line);
        return;
    }
    const int n_factors = count_factors(variable);
    symbol->declaration = variable;
    symbol->type = (Type){.base = variable->type.base, .array_rank = variable->type.array_rank - n_factors};
    for (int i = n_factors; i < variable->sizes.count; i++)
        LIST_PUSH(x->arena, symbol->sizes, variable->sizes.items[i]);
    if (symbol->type.base == BASE_VOID && symbol->type.array_rank) symbol->type.base = BASE_REAL;
    if (!variable->qualifier && !stmt->value)
        SHORT_ERROR(x, stmt->span,
                    "outside a block, a declaration starts with 'data' or 'parameter', or gives a value");
    if (variable->qualifier != QUALIFIER_DATA && symbol->sizes.count != type_rank(symbol->type))
        SHORT_ERROR(x, variable->span, "'%s' needs its sizes, as in 'vector[3]'", symbol->name);
    if (stmt->value)
        define(x, symbol,
               AST_STMT(x->arena, .kind = STMT_ASSIGN, .span = stmt->span, .value = stmt->value,
                        .left = ast_name(x->arena, variable->span, variable->name)));
}

static void add_definition(Expansion *x, const Stmt *stmt) {
    const Expr *name = stmt->left->kind == EXPR_INDEX ? stmt->left->args.items[0] : stmt->left;
    Symbol *symbol = name->kind == EXPR_NAME ? introduce(x, name->text, name->span) : NULL;
    /* An element or a row of declared data is an expression like any other. */
    if (symbol && name != stmt->left && symbol_is_container(symbol) && stmt->kind == STMT_TILDE &&
        symbol->declaration->qualifier == QUALIFIER_DATA)
        symbol = NULL;
    if (symbol) define(x, symbol, stmt);
    if (stmt->kind == STMT_TILDE)
        LIST_PUSH(x->arena, x->terms, ((TildeTerm){.stmt = stmt, .variate = symbol}));
    else if (stmt->op)
        SHORT_ERROR(x, stmt->span, "the short form defines each name once, with a plain '='");
    else if (!symbol)
        SHORT_ERROR(x, stmt->left->span, "the left of '=' is a name, perhaps indexed by factors%s",
                    stmt->left->kind == EXPR_CALL
                        ? "; put the inverse of a link on the right, as in 'p = inv_logit(a + b * x)' or "
                          "'rate = exp(a + b * x)'"
                        : "");
    else if (symbol->declaration && symbol->declaration->qualifier)
        SHORT_ERROR(x, name->span, "'%s' is declared as %s, so '=' cannot define it", symbol->name,
                    symbol->declaration->qualifier == QUALIFIER_DATA ? "data" : "a parameter");
}

ExprList statement_parts(const Expansion *x, const Stmt *stmt) {
    const Variable *variable = stmt->kind == STMT_DECLARE ? stmt->variable : &(Variable){0};
    ExprList parts = EXPRS(x->arena, stmt->left, stmt->value, stmt->lower, stmt->upper, variable->lower,
                           variable->upper, variable->offset, variable->multiplier);
    for (int i = 0; i < variable->sizes.count; i++) LIST_PUSH(x->arena, parts, variable->sizes.items[i]);
    LIST_EACH (clause, stmt->args) LIST_PUSH(x->arena, parts, *clause);
    return parts;
}

static void collect_statement_uses(Expansion *x, const Stmt *stmt) {
    const ExprList parts = statement_parts(x, stmt);
    for (int i = 0; i < parts.count; i++) collect_uses(x, parts.items[i]);
}

static void sort_by_position(Symbols symbols) {
    for (int i = 1; i < symbols.count; i++) {
        Symbol *moved = symbols.items[i];
        int k = i;
        for (; k && symbols.items[k - 1]->span.start > moved->span.start; k--)
            symbols.items[k] = symbols.items[k - 1];
        symbols.items[k] = moved;
    }
}

void collect_symbols(Expansion *x, StmtList statements) {
    for (int i = 0; i < statements.count; i++) {
        const Stmt *stmt = statements.items[i];
        if (stmt->kind == STMT_DECLARE) declare(x, stmt);
    }
    for (int i = 0; i < statements.count; i++) {
        const Stmt *stmt = statements.items[i];
        const bool is_empty = stmt->kind == STMT_BLOCK && !stmt->statements.count;
        if (is_annotation(stmt)) continue;
        if (stmt->kind == STMT_TILDE || stmt->kind == STMT_ASSIGN)
            add_definition(x, stmt);
        else if (stmt->kind != STMT_DECLARE && !is_empty)
            SHORT_ERROR(x, stmt->span,
                        "the short form has only '~', '=' and declarations; this statement needs "
                        "the block form, or a function in a 'functions' block");
    }
    LIST_EACH (stmt, statements) {
        if (!is_annotation(*stmt))
            collect_statement_uses(x, *stmt);
        else if ((*stmt)->kind == STMT_ASSIGN)
            collect_uses(x, (*stmt)->value);
    }
    LIST_EACH (stmt, statements)
        if (is_annotation(*stmt)) read_annotation(x, *stmt);
    sort_by_position(x->defined);
}
