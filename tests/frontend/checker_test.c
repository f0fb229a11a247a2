#include "ast/names.h"
#include "ast/print.h"
#include "tests/frontend/analyse.h"

#include <string.h>

#define DATA \
    "data { int n; real x; vector[2] v; row_vector[2] r; matrix[2, 2] m; array[2] int ns; array[2] real " \
    "xs; " \
    "array[2, 2] vector[2] vs; } "
#define MODEL(statements) DATA "parameters { real p; } model { " statements " }"
#define FUNCTIONS(definitions) "functions { " definitions " } model { }"

static Expr *expression(const char *functions, const char *text) {
    const char *program = arena_printf(
        test_arena(), "functions { %s } " DATA "generated quantities { print(%s); }", functions, text);
    return analysed(program)->blocks[BLOCK_GENERATED_QUANTITIES].items[0]->args.items[0];
}

TEST(checker_infers_types) {
    static const Case cases[] = {
        {"n %/% 2 + 1", "int"},
        {"n ^ 2", "real"},
        {"x < 1 || x", "int"},
        {"n ? 1 : x", "real"},
        {"r * m * v", "real"},
        {"v * r", "matrix"},
        {"1 - v' / 2", "row_vector"},
        {"2 .^ v", "vector"},
        {"m[1]", "row_vector"},
        {"m[:, 1]", "vector"},
        {"m[ns, 1:2]", "matrix"},
        {"vs[1]", "array[] vector"},
        {"vs[:, 1, 2]", "array[] real"},
        {"{ns, xs}", "array[,] real"},
        {"[r, r]", "matrix"},
        {"[]", "row_vector"},
        {"exp(vs)", "array[,] vector"},
        {"exp(ns)", "array[] real"},
        {"abs(ns)", "array[] int"},
        {"lchoose(ns, v)", "vector"},
        {"is_nan(m)", "array[,] int"},
        {"sum(ns)", "int"},
        {"mean(ns)", "real"},
        {"head(r, 1)", "row_vector"},
        {"tail(vs, 1)", "array[,] vector"},
        {"normal_rng(0, 1)", "real"},
        {"binomial_rng(ns, r)", "array[] int"},
        {"rep_array(v, 1, 2)", "array[,] vector"},
        {"append_array(ns, xs)", "array[] real"},
        {"to_array_1d({ns})", "array[] int"},
        {"normal_id_glm_lupdf(v | m, 0, v, 1)", "real"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(type_name(test_arena(), expression("", cases[i].text)->type), cases[i].expected);
}

TEST(checker_chooses_how_to_broadcast) {
    assert_int_equal(expression("", "normal_lpdf(x | n, 1)")->callee.broadcast, BROADCAST_NONE);
    assert_int_equal(expression("", "normal_lpdf(xs | v, r)")->callee.broadcast, BROADCAST_SUM);
    assert_int_equal(expression("", "normal_cdf(v | 0, 1)")->callee.broadcast, BROADCAST_PRODUCT);
    assert_int_equal(expression("", "log_sum_exp(v, v)")->callee.broadcast, BROADCAST_MAP);
    assert_null(expression("", "v .* v")->callee.function);
    assert_string_equal(expression("", "m * v")->callee.function->name, "multiply");
}

TEST(checker_prefers_the_fewest_promotions) {
    const char *overloads = "int f(int a, real b) { return 1; } real f(real a, real b) { return 1; }";
    assert_int_equal(expression(overloads, "f(1, 1)")->type.base, BASE_INT);
    assert_int_equal(expression(overloads, "f(x, 1)")->type.base, BASE_REAL);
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

TEST(checker_rewrites_to_the_plain_form) {
    static const Case cases[] = {
        {MODEL("vector[2] w; w[1] += 2;"), "w[1] = w[1] + 2;"},
        {MODEL("if (x) target += get_lp();"), "if (x != 0.0) {\n    target += target();"},
        {MODEL("target += normal_log(x, 0, 1) + normal_ccdf_log(x, 0, 1);"),
         "normal_lpdf(x | 0, 1) + normal_lccdf("},
        {MODEL("real jacobian = 0; jacobian += 1;"), "jacobian = jacobian + 1;"},
        {"functions { real f_lpmf(array[] int y, int a, int b, real z) { return z; } } " MODEL(
             "target += reduce_sum(f_lupmf, ns, 1, p);"),
         "target += size(ns) > 0 ? f_lpmf(ns | 1, size(ns), p) : 0.0;"},
        {DATA "generated quantities { array[9] int c; c[poisson_rng(1)] += 1; }",
         "c[`index1__`] = c[`index1__`] + 1;"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_contains(printed_model(analysed(cases[i].text)), cases[i].expected);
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

TEST(checker_explains_bad_expressions) {
    static const Case cases[] = {
        {MODEL("real sigma; x ~ normal(sigam, sigam);"), "'sigam' is not declared; did you mean 'sigma'?"},
        {MODEL("target += pi;"), "did you mean 'pi()'?"},
        {MODEL("x ~ gaussian(0, 1);"), "did you mean 'normal'?"},
        {MODEL("x ~ normal_lpdf(0, 1);"), "did you mean 'normal'?"},
        {MODEL("n ~ bernouli(p);"), "did you mean 'bernoulli'?"},
        {MODEL("x ~ half_normal(1);"), "T[0, ]"},
        {MODEL("target += normal(x | 0, 1);"), "did you mean 'normal_lpdf'?"},
        {MODEL("target += num_element(v);"), "did you mean 'num_elements'?"},
        {MODEL("target += v(1);"), "is a variable, not a function"},
        {MODEL("x ~ normal(0);"),
         "normal takes 2 arguments, but 1 was given:\n    real y ~ normal(real mu, real sigma)"},
        {MODEL("x ~ poisson(1);"),
         "there is no real ~ poisson(int); there is:\n    int y ~ poisson(real lambda)"},
        {MODEL("m ~ normal(0, 1);"), "there is no matrix ~ normal(int, int)"},
        {MODEL("target += pow(v, r);"), "there is no pow(vector, row_vector)"},
        {MODEL("target += rows(xs);"), "there is no rows(array[] real)"},
        {MODEL("target += head(x, 1);"), "error: 'head' cannot take these arguments"},
        {MODEL("target += choose_real(1, 2, 3);"), "not a known function"},
        {MODEL("target += exp__d1(1, 2);"), "not a known function"},
        {MODEL("target += ir_real(\"sqrt\", 2);"), "not a known function"},
        {MODEL("target += dae(f, v);"), "DAE solvers are not supported"},
        {MODEL("target += v * v;"), "there is no vector * vector; '.*' works"},
        {MODEL("target += v + r;"), "transpose one"},
        {MODEL("target += xs + 1;"), "arrays have no arithmetic"},
        {MODEL("target += v ^ 2;"), "'.^' works"},
        {MODEL("target += x % 2;"), "it takes two ints"},
        {MODEL("target += v[x];"), "an index must be an int"},
        {MODEL("target += v[1, 1];"), "too many indices"},
        {MODEL("target += n ? v : r;"), "must have one type"},
        {MODEL("target += \"a\";"), "text is allowed only"},
        {MODEL("target += 3000000000;"), "an int is at most 2147483647"},
        {MODEL("if (v) { }"), "a condition must be a single number"},
        {MODEL("x ~ normal(0, 1) T[v, ];"), "this bound must be real"},
    };
    assert_one_error_each(cases, COUNT_OF(cases));
}

TEST(checker_holds_statements_to_their_blocks) {
    static const Case cases[] = {
        {"// nothing", "this file holds no model"},
        {MODEL("real x;"), "'x' is already declared, on line 1"},
        {MODEL("{ real a; } a = 1;"), "'a' is not declared"},
        {MODEL("real a;") "generated quantities { real b = a; }", "'a' is not declared"},
        {MODEL("p = 1;"), "'p' belongs to the parameters block"},
        {MODEL("for (i in 1:2) i = 1;"), "a loop's variable"},
        {MODEL("int k = 1.5;"), "the value of 'k' must be int, but this is real"},
        {MODEL("vector[2] w; w = r;"), "cannot assign row_vector to vector"},
        {MODEL("array[2, 2] int a; a[:][2] = ns;"), "must be in the last brackets"},
        {MODEL("exp(x) = 1;"), "only a variable"},
        {MODEL("real<lower=0> a;"), "cannot have bounds"},
        {MODEL("for (i in n) { }"), "a loop runs over a range"},
        {MODEL("for (i in 1:x) { }"), "the end of a loop must be int"},
        {MODEL("break;"), "only in a loop"},
        {MODEL("return;"), "only in a function"},
        {MODEL("normal_lpdf(x | 0, 1);"), "put 'target +=' before it"},
        {MODEL("target += normal_rng(0, 1);"), "'normal_rng' is allowed only in transformed data"},
        {MODEL("jacobian += 1;"), "allowed only in transformed parameters"},
        {DATA "generated quantities { x ~ normal(0, 1); }", "'~' is allowed only in the model block"},
        {DATA "generated quantities { int k = 1; vector[k] w; }", "must be fixed by the data"},
        {DATA "parameters { int k; }", "only continuous values"},
        {DATA "parameters { real<lower=v> a; }", "the lower bound of 'a' must be real"},
        {DATA "parameters { real a = 1; }", "define 'a' in transformed parameters"},
        {DATA "parameters { real a; a ~ normal(0, 1); }", "move this to the model block"},
    };
    assert_one_error_each(cases, COUNT_OF(cases));
}

TEST(checker_holds_functions_to_their_signatures) {
    static const Case cases[] = {
        {FUNCTIONS("real f(real a) { if (a > 0) return 1; }"), "can reach its end"},
        {FUNCTIONS("real f(real a) { while (1) { if (a > 0) break; } }"), "can reach its end"},
        {FUNCTIONS("int f() { return 1.5; }"), "'f' returns int, but this is real"},
        {FUNCTIONS("void f() { return 1; }"), "is void"},
        {FUNCTIONS("void f() { } real g() { return f(); }"), "'f' returns no value"},
        {FUNCTIONS("void f(real a) { a = 1; }"), "is an argument"},
        {FUNCTIONS("void f() { } void f() { }"), "already defined"},
        {FUNCTIONS("void f();"), "never defined"},
        {FUNCTIONS("real f_lpdf(int k) { return 0; }"), "must end in _lpmf"},
        {FUNCTIONS("real f_lupdf(real a) { return 0; }"), "cannot be defined"},
        {FUNCTIONS("void f() { target += 1; }"), "functions whose names end in _lp"},
        {FUNCTIONS("void f_lp() { } void g() { f_lp(); }"), "functions whose names end in _lp"},
        {FUNCTIONS("void f(int a, real b) { } void f(real a, int b) { f(1, 1); }"), "fit equally well"},
        {FUNCTIONS("real f_lpdf(real a) { return 0; } void g_lp() { 1 ~ f() T[0, ]; }"),
         "needs the function 'f_lccdf'"},
    };
    assert_one_error_each(cases, COUNT_OF(cases));
}

TEST(checker_warns_only_where_the_meaning_may_surprise) {
    assert_contains(complaints(MODEL("target += 1 / 2;")), "warning: dividing two ints");
    assert_contains(complaints(MODEL("real a = 0; for (i in 1:2) { if (a > 0) x ~ normal(0, 1); a = p; }")),
                    "warning: whether this runs depends on a parameter");
    assert_string_equal(
        complaints(MODEL("vector[2] w = p * v; if (x / 2 > size(w) %/% 2) x ~ normal(p, 1);")), "");
}

TEST(checker_reports_an_unfit_argument_that_the_short_form_has_tried) {
    assert_contains(complaints("y ~ normal(0, 1 / sort_asc(x));"), "'sort_asc' cannot take these arguments");
}
