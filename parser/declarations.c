/* Types and what is declared with them. The grammar has one rule for sized and unsized types alike; each use
 * says here which it needs. */
#include "ast/names.h"
#include "ast/types.h"
#include "parser/actions.h"

#include <string.h>

Variable *parse_type_word(Parser *parser, Span word) {
    Variable *type = ast_variable(parser->arena, word, NULL, (Type){0});
    type_from_keyword(parse_text(parser, word), type);
    return type;
}

static const char *keyword(const Variable *type) {
    return type->constraint ? constraint_name(type->constraint) : type_keyword(type->type);
}

static Expr **bound_named(Variable *type, const char *name) {
    if (strcmp(name, "lower") == 0) return &type->lower;
    if (strcmp(name, "upper") == 0) return &type->upper;
    if (strcmp(name, "offset") == 0) return &type->offset;
    return strcmp(name, "multiplier") == 0 ? &type->multiplier : NULL;
}

void parse_bound(Parser *parser, Variable *type, Span word, Expr *value) {
    const char *name = parse_text(parser, word);
    Expr **bound = bound_named(type, name);
    if (!bound) {
        PARSE_ERROR(parser, word, "expected 'lower', 'upper', 'offset' or 'multiplier', but found '%s'",
                    name);
        return;
    }
    if (*bound) PARSE_ERROR(parser, word, "'%s' is given twice", name);
    *bound = value;
    bool is_affine = type->offset || type->multiplier;
    if (type->constraint || type->type.is_complex || (is_affine && type->type.base == BASE_INT))
        PARSE_ERROR(parser, word, "the type %s cannot have '%s'", keyword(type), name);
    else if (is_affine && (type->lower || type->upper))
        PARSE_ERROR(parser, word, "bounds cannot be combined with 'offset' or 'multiplier'");
}

static int count_given(ExprList sizes) {
    int count = 0;
    for (int i = 0; i < sizes.count; i++) count += sizes.items[i] != NULL;
    return count;
}

Variable *parse_array(Parser *parser, Variable *element, ExprList sizes) {
    element->type.array_rank += sizes.count;
    for (int i = 0; i < element->sizes.count; i++) LIST_PUSH(parser->arena, sizes, element->sizes.items[i]);
    element->sizes = sizes;
    if (type_deepest_rank(element->type) > MAX_RANK)
        PARSE_ERROR(parser, element->span, "a variable can have at most %d dimensions", MAX_RANK);
    return element;
}

Variable *parse_sizes(Parser *parser, Variable *type, ExprList sizes) {
    if (!count_given(sizes)) return parse_array(parser, type, sizes); /* the removed `real[] x` */
    bool is_square = constraint_is_square(type->constraint);
    int wanted = is_square ? 1 : type_rank(type->type);
    if (sizes.count == 1 && type->constraint == CONSTRAINT_CHOLESKY_FACTOR_COV) {
        wanted = 1;
        is_square = true;
    }
    if (type->type.base == BASE_ERROR) return type;
    if (wanted == 0) {
        PARSE_ERROR(parser, type->span, "the type %s has no size; an array is declared as 'array[N] %s x;'",
                    keyword(type), keyword(type));
    } else if (sizes.count != wanted) {
        PARSE_ERROR(parser, type->span, "the type %s takes %s", keyword(type),
                    wanted == 1 ? "one size" : "two sizes: rows and columns");
    }
    if (is_square) LIST_PUSH(parser->arena, sizes, ast_clone_expr(parser->arena, sizes.items[0]));
    type->sizes = sizes;
    return type;
}

Variable *parse_tuple_type(Parser *parser, Span span, VariableList members, bool ends_in_comma) {
    if (members.count == 1 && !ends_in_comma)
        PARSE_ERROR(parser, span, "a tuple of one member has a comma after it, as in 'tuple(real,)'");
    Type *types = ARENA_ARRAY(parser->arena, Type, members.count);
    for (int i = 0; i < members.count; i++) {
        types[i] = members.items[i]->type;
        if (types[i].base == BASE_VOID)
            PARSE_ERROR(parser, members.items[i]->span, "a tuple cannot hold void");
    }
    Variable *tuple =
        ast_variable(parser->arena, span, NULL, type_tuple(parser->arena, types, members.count));
    tuple->members = members;
    return tuple;
}

Stmt *parse_declarator(Parser *parser, Span name, ExprList old_array_sizes) {
    Variable *variable = ast_variable(parser->arena, name, parse_name(parser, name), (Type){0});
    variable->sizes = old_array_sizes;
    return AST_STMT(parser->arena, .kind = STMT_DECLARE, .variable = variable);
}

static void check_sized(Parser *parser, const Variable *type, Qualifier qualifier) {
    LIST_EACH (member, type->members) check_sized(parser, *member, qualifier);
    int given = count_given(type->sizes);
    if (type->type.base == BASE_ERROR || (qualifier && !given)) return;
    if (type->type.base == BASE_VOID)
        PARSE_ERROR(parser, type->span, "a variable cannot be void");
    else if (given < type->sizes.count || (given == type->type.array_rank && given < type_rank(type->type)))
        PARSE_ERROR(parser, type->span,
                    "a declaration gives every size, as in 'vector[N] x;' or 'array[N] int y;'");
}

static void give_name(Arena *arena, Variable *variable, const char *name) {
    variable->name = name;
    for (int i = 0; i < variable->members.count; i++)
        give_name(arena, variable->members.items[i], arena_printf(arena, "%s.%d", name, i + 1));
}

StmtList parse_declaration(Parser *parser, Span span, Qualifier qualifier, const Variable *type,
                           StmtList declarators) {
    check_sized(parser, type, qualifier);
    for (int i = 0; i < declarators.count; i++) {
        Stmt *stmt = declarators.items[i];
        Variable *variable = ast_clone_variable(parser->arena, type);
        if (!count_given(variable->sizes)) variable->sizes = (ExprList){0};
        give_name(parser->arena, variable, stmt->variable->name);
        variable->span = stmt->variable->span;
        variable->qualifier = qualifier;
        if (stmt->variable->sizes.count) parse_array(parser, variable, stmt->variable->sizes);
        stmt->variable = variable;
        stmt->span = span;
    }
    return declarators;
}

static Type unsized(Parser *parser, const Variable *type) {
    LIST_EACH (member, type->members) unsized(parser, *member);
    if (type->constraint || count_given(type->sizes) || type->lower || type->upper || type->offset ||
        type->multiplier)
        PARSE_ERROR(parser, type->span, "a function's types have no sizes or constraints; write '%s'",
                    type_name(parser->arena, type->type));
    return type->type;
}

Variable *parse_parameter(Parser *parser, const Variable *type, Span name) {
    if (type->type.base == BASE_VOID) PARSE_ERROR(parser, type->span, "an argument cannot be void");
    return ast_variable(parser->arena, name, parse_name(parser, name), unsized(parser, type));
}

Function *parse_signature(Parser *parser, const Variable *result, Span name, VariableList parameters) {
    if (result->type.base == BASE_VOID && result->type.array_rank)
        PARSE_ERROR(parser, result->span, "an array cannot hold void");
    Function *function = ARENA_NEW(parser->arena, Function);
    *function = (Function){.name = parse_name(parser, name),
                           .span = name,
                           .result = unsized(parser, result),
                           .parameters = parameters};
    return function;
}

Distribution *parse_distribution(Parser *parser, Span name, Variable *variate, VariableList parameters) {
    Distribution *distribution = ARENA_NEW(parser->arena, Distribution);
    *distribution = (Distribution){
        .name = parse_name(parser, name), .span = name, .variate = variate, .parameters = parameters};
    LIST_PUSH(parser->arena, parser->program->distributions, distribution);
    return distribution;
}

void parse_trait(Parser *parser, Distribution *distribution, Span word, Expr *argument) {
    const char *name = parse_text(parser, word);
    Trait trait = 0;
    while (trait < TRAIT_COUNT && strcmp(name, trait_name(trait)) != 0) trait++;
    if (argument && strcmp(name, "symmetric") == 0)
        distribution->centre = argument;
    else if (!argument && trait < TRAIT_COUNT)
        distribution->is[trait] = true;
    else
        PARSE_ERROR(parser, word, "a distribution has no such trait");
}

void parse_member(Parser *parser, Distribution *distribution, Span word, Stmt *body) {
    const char *name = parse_text(parser, word);
    for (Member member = 0; member < MEMBER_COUNT; member++) {
        if (strcmp(name, member_name(distribution, member)) != 0 || distribution->members[member]) continue;
        distribution->members[member] = body;
        return;
    }
    PARSE_ERROR(parser, word, "a distribution has at most one each of %s, lcdf, lccdf, cdf and rng",
                member_name(distribution, MEMBER_DENSITY));
}
