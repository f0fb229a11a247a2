#include "ast/print.h"
#include "parser/parser.h"
#include "support/suggest.h"
#include "tests/frontend/analyse.h"

#include <string.h>

static const char *reprinted(const char *text) {
    return printed_program(parsed(source_named("m.bmod", text)));
}

/* The printer puts in only the parentheses that are needed, so each pair shows how the text was grouped. */
TEST(parser_groups_as_stan_does) {
    static const Case cases[] = {
        {"(a + (b * c)) - d", "a + b * c - d"},
        {"a - (b - c)", "a - (b - c)"},
        {"-(a ^ (b ^ c))", "-a ^ b ^ c"},
        {"(-a) ^ 2", "(-a) ^ 2"},
        {"(a * b) .* c", "a * b .* c"},
        {"a * (b \\ c) * (d %/% 2)", "a * b \\ c * d %/% 2"},
        {"a || (b && (c == (d < 1)))", "a || b && c == d < 1"},
        {"a ? b : (c ? d : f)", "a ? b : c ? d : f"},
        {"-((a[1])')", "-a[1]'"},
        {"x[ , 2:, :n, a ? 1 : 2]", "x[:, 2:, :n, a ? 1 : 2]"},
        {"a<-1", "a < -1"},
        {"{1_000, 1e3, .5, 2.}", "{1000, 1000.0, 0.5, 2.0}"},
        {"normal_lpdf(y, 0, 1)", "normal_lpdf(y | 0, 1)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Program *program =
            parsed(source_named("m.bmod", arena_printf(test_arena(), "x = %s;", cases[i].text)));
        assert_string_equal(ast_expr_text(test_arena(), program->statements.items[0]->value),
                            cases[i].expected);
    }
}

TEST(parser_round_trips_both_forms) {
    static const char *const programs[] = {
        "data x;\n"
        "data matrix X;\n"
        "parameter real<lower=0> tau;\n"
        "parameter a[county];\n"
        "parameter array[subject] vector[2] u;\n"
        "`smokes now` == \"yes\" ~ bernoulli_logit(u[subject][1] + `for`);\n"
        "T ~ normal(model + data + parameter, array[row]) T[0, ];\n"
        "target = offset * multiplier;\n",

        "functions {\n"
        "  array[, ] real f(data real x, array[] vector v);\n"
        "  void g() {\n"
        "    return;\n"
        "  }\n"
        "}\n"
        "parameters {\n"
        "  array[2, N] vector<lower=-1, upper=(a > b ? a : b)>[K] v;\n"
        "  real<offset=m, multiplier=s> z;\n"
        "  corr_matrix[K] Omega;\n"
        "}\n"
        "model {\n"
        "  for (i in 1:N) {\n"
        "    T[i] .*= [1, 2]';\n"
        "    if (a) {\n"
        "      break;\n"
        "    } else if (b) {\n"
        "      continue;\n"
        "    } else {\n"
        "      reject(\"no: \", i);\n"
        "    }\n"
        "  }\n"
        "  {a, b} ~ std_normal();\n"
        "  while (1) {\n"
        "    target += target();\n"
        "  }\n"
        "}\n",
    };
    for (int i = 0; i < COUNT_OF(programs); i++) assert_string_equal(reprinted(programs[i]), programs[i]);
}

TEST(parser_reads_other_spellings_alike) {
    static const Case pairs[] = {
        {"real<lower=0> y[N, M];", "array[N, M] real<lower=0> y;"},
        {"parameter vector[2] u[subject];", "parameter array[subject] vector[2] u;"},
        {"functions { real[] f(int[,] x, vector[] v); }",
         "functions { array[] real f(array[,] int x, array[] vector v); }"},
        {"if (x<-1) y[i]<-x<-2; # old", "if (x < -1) y[i] = x < -2;"},
        {"increment_log_prob(x);", "target += x;"},
        {"real a = 1, b;", "real a = 1; real b;"},
        {"cholesky_factor_cov[K] L;", "cholesky_factor_cov[K, K] L;"},
        {"profile(\"part\") { x = 1; }", "{ x = 1; }"},
        {"\xEF\xBB\xBFx = 1; // one\r\ny\xC2\xA0= 2; /* two */\r\n", "x = 1; y = 2;"},
        {"/* #include \"absent\" */ x = 1; #included in the count", "x = 1;"},
    };
    for (int i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(reprinted(pairs[i].text), reprinted(pairs[i].expected));
}

TEST(parser_explains_mistakes) {
    static const Case cases[] = {
        {"y ~ normal(0, 1)\nz ~ normal(0, 1);", "1:17: error: missing ';'"},
        {"y ~ normal(0, 1)", "1:17: error: missing ';'"},
        {"data { int N }", "1:13: error: missing ';'"},
        {"data { int N;\nmodel { }", "1:6: error: this '{' is never closed"},
        {"model { for (i in 1:2) { }", "1:7: error: this '{' is never closed"},
        {"model { } }", "expected a statement, but found '}'"},
        {"y ~ normal(0, 1;", "expected ')', but found ';'"},
        {"y ~ normal(2 x, 1);", "is an operator or a comma missing?"},
        {"y ~ normal(mean = 0, 1);", "arguments have no names"},
        {"y ~ a + b * x;", "'~' is followed by a distribution"},
        {"y = sex == \xE2\x80\x9Cm\xE2\x80\x9D;", "1:12: error: curly quotes"},
        {"y = sex == 'm';", "text goes in double quotes"},
        {"y = \xE2\x88\x92"
         "1;",
         "type a plain '-'"},
        {"y = x ** 2;", "a power is written with '^'"},
        {"y = Sepal.Length;", "`Sepal.Length`"},
        {"y = gr\xC3\xB6\xC3\x9F"
         "e;",
         "in backquotes"},
        {"y = ordered;", "put it in backquotes"},
        {"y = \"open;\n", "no closing quote"},
        {"y = 1; /* open", "this comment is never closed"},
        {"y = a $ b;", "unexpected character '$'"},
        {"\xFF\xFEy", "UTF-8"},
        {"y = 1 + \xFF;", "UTF-8"},
        {"lp__ = 1;", "reserved"},
        {"y = 99999999999999999999;", "too large for an int"},
        {"paramters { real x; }", "did you mean 'parameters'?"},
        {"data { rael x; }", "did you mean 'real'?"},
        {"model { } data { }", "the data block must come before the model block"},
        {"model { } model { }", "there is already a model block"},
        {"model { } y ~ normal(0, 1);", "outside any block"},
        {"real f() { return 1; }", "inside 'functions { ... }'"},
        {"functions { real f(vector[2] x) { return 1; } }", "no sizes or constraints; write 'vector'"},
        {"data { vector x; }", "a declaration gives every size"},
        {"data { array[] int x; }", "a declaration gives every size"},
        {"data { matrix[2] x; }", "takes two sizes"},
        {"data { real[N] x; }", "array[N] real"},
        {"data { real<low=0> x; }", "but found 'low'"},
        {"data { real<lower=0, offset=1> x; }", "cannot be combined"},
        {"data { array[1,1,1,1,1,1,1] matrix[1,1] x; }", "at most 8 dimensions"},
        {"data { complex z; }", "complex numbers are not supported"},
        {"y = 2i;", "complex numbers are not supported"},
        {"data { array[2] tuple(int, real) t; }", "tuples are not supported"},
        {"y = (1, 2);", "tuples are not supported"},
        {"y = t.1;", "tuples are not supported"},
    };
    assert_one_error_each(cases, COUNT_OF(cases));
}

TEST(parser_reports_several_errors_in_order) {
    const char *report = complaints("model {\n  a = 1\n  b = ;\n  for (i in 1:2 { c = \xE2\x88\x92"
                                    "1; }\n}\n");
    static const char *const places[] = {"2:8: error", "3:7: error", "4:17: error", "4:23: error"};
    for (int i = 0; i < COUNT_OF(places); i++) {
        assert_contains(report, places[i]);
        report = strstr(report, places[i]) + strlen(places[i]);
    }
    assert_null(strstr(report, "error"));
}

static const char *repeated(const char *part, int count) {
    char *text = ARENA_ARRAY(test_arena(), char, strlen(part) * (size_t)count + 1), *end = text;
    for (int i = 0; i < count; i++) end = stpcpy(end, part);
    return text;
}

TEST(parser_limits_nesting) {
    Arena *arena = test_arena();
    analysed(arena_printf(arena, "model { target += 1%s; }", repeated(" + 1", MAX_NESTING - 1)));
    const Case cases[] = {
        {arena_printf(arena, "x = 1%s;", repeated(" + 1", 50000)), "levels deep"},
        {arena_printf(arena, "x = %s1;", repeated("(", 50000)), "levels deep"},
        {arena_printf(arena, "%sx = 1;", repeated("if (1) ", MAX_NESTING)), "levels deep"},
    };
    assert_one_error_each(cases, COUNT_OF(cases));
}

TEST(parser_includes_files_and_keeps_their_positions) {
    test_file("inner.stan", "\xEF\xBB\xBF// first\r\nb = 2;");
    test_file("outer file.stan", "a = 1;\n#include inner.stan\n");
    const Program *program =
        parsed(source_named(test_path("m.bmod"), "\n#include \"outer file.stan\" // both\n c = 3;"));
    assert_int_equal(remove(test_path("inner.stan")), 0);
    program = parsed(program->source);

    Stmt **statements = program->statements.items;
    assert_int_equal(program->statements.count, 3);
    assert_string_equal(span_location(test_arena(), statements[0]->span), "outer file.stan:1:1");
    assert_string_equal(span_location(test_arena(), statements[1]->span), "inner.stan:2:1");
    assert_string_equal(span_location(test_arena(), statements[2]->span), test_path("m.bmod:3:2"));
}

TEST(parser_refuses_missing_and_circular_includes) {
    test_file("loop.stan", "#include <loop.stan>");
    Diags *diags = new_diags();
    assert_null(parse_program(test_arena(), source_named(test_path("m.bmod"), "#include loop.stan"), diags));
    assert_null(
        parse_program(test_arena(), source_named(test_path("m.bmod"), "#include absent.stan"), diags));
    assert_contains(printed_diags(diags), "cannot include 'loop.stan': it includes itself");
    assert_contains(printed_diags(diags), "cannot include 'absent.stan': No such file");
}

TEST(diagnostics_underline_characters_and_disarm_controls) {
    assert_string_equal(complaints("\xEF\xBB\xBFmodel {\r\n\t/* \xC3\xA9\033[2J */ target += sigam;\r\n}"),
                        "m.bmod:2:24: error: 'sigam' is not declared\n"
                        "  \t/* \xC3\xA9?[2J */ target += sigam;\n"
                        "  \t                      ^~~~~\n");
}

TEST(suggestions_are_near_or_absent) {
    static const char *const names[] = {"x", "sigma", "sigma_y", "Age"};
    assert_string_equal(suggest_nearest("sigam", names, COUNT_OF(names)), "sigma");
    assert_string_equal(suggest_nearest("age", names, COUNT_OF(names)), "Age");
    assert_null(suggest_nearest("y", names, COUNT_OF(names)));
}
