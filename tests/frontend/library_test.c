#include "parser/parser.h"
#include "sema/checker.h"
#include "sema/modifiers.h"
#include "sema/stdlib.h"
#include "tests/frontend/analyse.h"

#include <string.h>

static const Type VECTOR = {.base = BASE_VECTOR}, MATRIX = {.base = BASE_MATRIX};

/* False for a function with an `any` parameter, which only a use can give a type. */
static bool natural_arguments(const Function *function, Type *types) {
    for (int i = 0; i < function->parameters.count; i++) {
        types[i] = function->parameters.items[i]->type;
        if (types[i].base == BASE_ANY) return false;
        if (types[i].base == BASE_REALS) types[i].base = BASE_VECTOR;
    }
    return true;
}

TEST(library_type_checks) {
    TypedModel *model = analysed("model { }");
    int n_checked = 0;
    library_define_all(model->checker);
    LIST_EACH (first, model->checker->definitions.values) {
        for (Definition *at = *first; at; at = at->next) {
            const Function *function = at->function;
            Type *types = ARENA_ARRAY(test_arena(), Type, function->parameters.count);
            Callee callee;
            if (!natural_arguments(function, types)) continue;
            if (!sema_resolve_library(model, function->name, types, function->parameters.count, &callee))
                fail_msg("%s", printed_diags(model->checker->diags));
            if (!at->instances.count)
                fail_msg("%s: another overload hides this one", span_location(test_arena(), function->span));
            n_checked++;
        }
    }
    assert_true(n_checked > 200);
}

/* A pattern is indexed under what it gives for a base. */
static const char *as_indexed(const char *name) {
    static const char *const bases[][2] = {{"__COUNTS", "(neg_binomial_2)"}, {"__REALS", "(beta)"}};
    for (int i = 0; i < COUNT_OF(bases); i++) {
        const char *mark = strstr(name, bases[i][0]);
        if (mark)
            return arena_printf(test_arena(), "%.*s%s%s", (int)(mark - name), name, bases[i][1],
                                mark + strlen(bases[i][0]));
    }
    return name;
}

/* The index cuts the text up by rules of its own. */
TEST(library_index_finds_all_that_the_parser_does) {
    const Checker *checker = analysed("model { }")->checker;
    for (const Source *source = stdlib_sources; source->name; source++) {
        const Program *program = parsed(source);
        LIST_EACH (distribution, program->distributions)
            assert_non_null(sema_find_distribution(checker, as_indexed((*distribution)->name)));
        LIST_EACH (function, program->functions) {
            const char *place = span_location(test_arena(), (*function)->span);
            const Definition *at = table_next(checker, as_indexed((*function)->name), NULL);
            while (at && !modifier_is_pattern((*function)->name) &&
                   strcmp(span_location(test_arena(), at->function->span), place) != 0)
                at = at->next;
            if (!at) fail_msg("%s is not in the index", place);
        }
    }
}

TEST(library_prints_back_to_itself) {
    for (const Source *source = stdlib_sources; source->name; source++) {
        const char *text = printed_program(parsed(source));
        assert_string_equal(printed_program(parsed(&(Source){source->name, text, strlen(text), true})), text);
    }
}

static Callee resolve(TypedModel *model, const char *name, const Type *args, int n_args) {
    Callee callee = {0};
    if (!sema_resolve_library(model, name, args, n_args, &callee)) fail_msg("no %s", name);
    return callee;
}

TEST(library_has_a_transform_for_each_constrained_type) {
    TypedModel *model = analysed("model { }");
    Arena *arena = test_arena();
    for (Constraint constraint = CONSTRAINT_SIMPLEX; constraint <= CONSTRAINT_COLUMN_STOCHASTIC_MATRIX;
         constraint++) {
        const char *name = constraint_name(constraint);
        Variable variable = {0};
        type_from_keyword(name, &variable);
        int n_sizes = type_rank(variable.type) - constraint_is_square(constraint);
        const Type args[] = {VECTOR, TYPE_INT, TYPE_INT};
        Callee forward = resolve(model, arena_printf(arena, "%s_jacobian", name), args,
                                 type_equal(variable.type, MATRIX) ? 1 + n_sizes : 1);
        assert_true(type_equal(forward.result, variable.type));
        Callee inverse = resolve(model, arena_printf(arena, "%s_unconstrain", name), &variable.type, 1);
        assert_true(type_equal(inverse.result, VECTOR));
        assert_true(type_equal(
            resolve(model, arena_printf(arena, "%s_free_size", name), args + 1, n_sizes).result, TYPE_INT));
        assert_true(type_equal(resolve(model, arena_printf(arena, "is_%s", name), &variable.type, 1).result,
                               TYPE_INT));
    }
}

static const char *body_of(const char *name, int n_reals) {
    const Type reals[] = {TYPE_REAL, TYPE_REAL, TYPE_REAL};
    Function *function = resolve(analysed("model { }"), name, reals, n_reals).function;
    return printed_program(&(Program){.functions = {&function, 1}});
}

TEST(library_checks_the_variate_only_in_the_density) {
    assert_contains(body_of("exponential_lpdf", 2),
                    "reject(\"exponential: y must be nonnegative, but is \", y)");
    assert_null(strstr(body_of("exponential_lcdf", 2), "y must be"));
    assert_contains(body_of("exponential_rng", 1), "if (!is_positive(beta))");
}

TEST(library_cdfs_are_constant_outside_the_support) {
    assert_contains(body_of("uniform_lcdf", 3), "if (y <= alpha) {\n      return negative_infinity();");
    assert_contains(body_of("uniform_lccdf", 3), "if (y >= beta) {\n      return negative_infinity();");
    assert_contains(body_of("normal_lcdf", 3), "if (y >= positive_infinity()) {\n      return 0.0;");
    assert_contains(body_of("normal_cdf", 3), "return exp(normal_lcdf(y | mu, sigma));");
}

TEST(library_describes_its_distributions) {
    const Checker *checker = analysed("model { }")->checker;
    const Distribution *binomial = sema_find_distribution(checker, "binomial");
    assert_int_equal(binomial->variate->type.base, BASE_INT);
    assert_string_equal(binomial->parameters.items[1]->domain, "probability");
    assert_string_equal(binomial->upper->text, "n");
    assert_null(sema_find_distribution(checker, "exp"));
}
