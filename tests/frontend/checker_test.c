/* What only the checked tree shows. The cases that text can show are in this folder's .bmod files. */
#include "ast/print.h"
#include "tests/frontend/analyse.h"

#define DATA \
    "data { int n; real x; vector[2] v; row_vector[2] r; matrix[2, 2] m; " \
    "array[2] int ns; array[2] real xs; array[2, 2] vector[2] vs; } "
#define MODEL(statements) DATA "parameters { real p; } model { " statements " }"

static Expr *expression(const char *functions, const char *text) {
    const char *program = arena_printf(
        test_arena(), "functions { %s } " DATA "generated quantities { print(%s); }", functions, text);
    return analysed(program)->blocks[BLOCK_GENERATED_QUANTITIES].items[0]->args.items[0];
}

TEST(checker_chooses_how_to_broadcast) {
    assert_int_equal(expression("", "normal_lpdf(x | n, 1)")->callee.broadcast, BROADCAST_NONE);
    assert_int_equal(expression("", "normal_lpdf(xs | v, r)")->callee.broadcast, BROADCAST_SUM);
    assert_int_equal(expression("", "normal_cdf(v | 0, 1)")->callee.broadcast, BROADCAST_PRODUCT);
    assert_int_equal(expression("", "log_sum_exp(v, v)")->callee.broadcast, BROADCAST_MAP);
    assert_null(expression("", "v .* v")->callee.function);
    assert_string_equal(expression("", "m * v")->callee.function->name, "multiply");
}

TEST(checker_keeps_user_definitions_out_of_the_library) {
    const char *shadow = "real log1p(real a) { return a; }";
    assert_false(expression(shadow, "log1p(x)")->callee.function->span.source->is_library);
    const Expr *inner = expression(shadow, "log1m(x)")->callee.function->body->statements.items[0]->value;
    assert_string_equal(inner->text, "log1p");
    assert_true(inner->callee.function->span.source->is_library);
}

TEST(checker_marks_every_function_on_a_cycle) {
    const char *functions =
        "int b(int k); int a(int k) { return b(k) + c(k); } int b(int k) { return a(k); } "
        "int c(int k) { return b(k); } int d(int k) { return a(k); }";
    assert_true(expression(functions, "a(1)")->callee.function->is_recursive);
    assert_true(expression(functions, "c(1)")->callee.function->is_recursive);
    assert_false(expression(functions, "d(1)")->callee.function->is_recursive);
}

static const char *truncated_term(const char *statement) {
    const char *die = "functions { real die_lpmf(int k) { return 0; } real die_lcdf(int k) { return 0; } "
                      "real die_lccdf(int k) { return 0; } } ";
    const Expr *term = analysed(arena_printf(test_arena(), "%s" MODEL("%s"), die, statement))
                           ->blocks[BLOCK_MODEL]
                           .items[0]
                           ->term;
    assert_int_equal(term->args.count, term->callee.function->parameters.count);
    assert_int_equal(term->callee.broadcast,
                     type_rank(term->args.items[0]->type) ? BROADCAST_SUM : BROADCAST_NONE);
    return ast_expr_text(test_arena(), term->callee.function->body->statements.items[0]->value);
}

TEST(checker_normalises_truncations) {
    assert_string_equal(truncated_term("v ~ normal(0, 1) T[, 1];"),
                        "normal_lpdf(y | mu, sigma) - normal_lcdf(`upper__` | mu, sigma) + "
                        "(y > `upper__` ? negative_infinity() : 0.0)");
    assert_contains(truncated_term("n ~ die() T[1, ];"), "die_lpmf(k) - die_lccdf(`lower__` - 1)");
    assert_contains(truncated_term("n ~ die() T[1, 3];"),
                    "log_diff_exp(die_lcdf(`upper__`), die_lcdf(`lower__` - 1))");
}
