/* Users' names, levels and missing values, and data that do not suit a formula. */
#include "tests/formula/formulas.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define BRIEFLY "--chains=1", "--warmup=50", "--draws=50"
#define ROWS "1.2,3,a,1\n0.7,1,b,1\n2.9,4,c,2\n1.1,2,a,2\n3.5,6,b,3\n2.2,5,c,3\n0.4,0,a,4\n2.8,7,b,4\n"

static void assert_same_means(const json_t *got, const json_t *want, double tolerance) {
    const json_t *rows = json_object_get(got, "variables"), *others = json_object_get(want, "variables");
    assert_int_equal(json_array_size(rows), json_array_size(others));
    for (size_t i = 0; i < json_array_size(rows); i++)
        assert_close(number_at(json_array_get(rows, i), "mean"), number_at(json_array_get(others, i), "mean"),
                     tolerance);
}

static void assert_run_agrees(FormulaRun fitted, const char *data) {
    const json_t *again =
        BMOD_JSON("run", fitted.model, data, BRIEFLY, "--seed=1", "-o", fitted.fit, "--force");
    assert_same_means(again, fitted.summary, 0);
}

TEST(formula_takes_any_column_names) {
    static const struct {
        const char *header, *formula;
    } cases[] = {
        {"Kid score,età,in,for", "`Kid score` ~ età + `in` + (1 | `for`)"},
        {"sigma,mu,row,b_mu", "sigma ~ mu + row + (1 | b_mu)"},
        {"data,mean,real,model", "data ~ mean + real + (1 | model)"},
        {"lp__,Sepal.Length,2nd,target", "lp__ ~ Sepal.Length + `2nd` + (1 | target)"},
        {"pi,$eta,\"a\"\"*/b\",\"x`y\"", "`pi` ~ `$eta` + `a\"*/b` + (1 | `x\\`y`)"},
        {"\"Total\nscore\",x_rng,T,e", "total_score ~ x_rng + T + (1 | e)"},
    };
    const FormulaRun plain =
        FIT_FORMULA("y ~ x + f + (1 | g)", test_file("plain.csv", "y,x,f,g\n" ROWS), BRIEFLY);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *data = test_file("odd.csv", arena_printf(test_arena(), "%s\n" ROWS, cases[i].header));
        const FormulaRun fitted = FIT_FORMULA(cases[i].formula, data, BRIEFLY);
        assert_same_means(fitted.summary, plain.summary, 0);
        assert_run_agrees(fitted, data);
    }
}

TEST(formula_ignores_columns_named_like_its_parameters) {
    const char *data = test_file(
        "data.csv", "y,x,Sigma,b_x,r_g__Intercept,g\n1,2,0,0,0,a\n2,3,0,0,0,a\n4,1,0,0,0,b\n3,5,0,0,0,b\n");
    const FormulaRun fitted = FIT_FORMULA("y ~ x + (1 | g)", data, BRIEFLY);
    assert_true(MEAN(fitted, "sigma") > 0 && MEAN(fitted, "b_x") != 0);
}

TEST(formula_takes_any_levels) {
    static const char *const levels[] = {
        "a", "\"b \"\"x\"\"\"", "\"c\nd\"", "e\\n\\", "f */ // \033[0m", "g-1", "g.1", "é<5"};
    const char *odd = "y,f\n", *plain = "y,f\n";
    for (int i = 0; i < 3 * COUNT_OF(levels); i++) {
        odd = arena_printf(test_arena(), "%s%d,%s\n", odd, i * i % 11, levels[i % COUNT_OF(levels)]);
        plain = arena_printf(test_arena(), "%s%d,%c\n", plain, i * i % 11, 'a' + i % COUNT_OF(levels));
    }
    const char *data = test_file("odd.csv", odd);
    const FormulaRun fitted = FIT_FORMULA("y ~ f", data, BRIEFLY);
    assert_same_means(fitted.summary, FIT_FORMULA("y ~ f", test_file("plain.csv", plain), BRIEFLY).summary,
                      0);
    assert_run_agrees(fitted, data);
    assert_true(MEAN(fitted, "b_fé_lt_5") != 0);
    assert_null(strchr(fitted.run.err, '\033'));
}

static double log_density(FormulaRun printed, const char *data) {
    const char *point = test_file("point.csv", "1,0.3,-0.2,0.5,0.1\n");
    return number_at(BMOD_JSON("logp", printed.model, data, "--drop-missing", "--at", point),
                     "0/log_density");
}

TEST(formula_centres_and_scales_by_the_rows_that_count) {
    const char *clean = test_file("clean.csv", "y,x,f,g\n" ROWS);
    const char *gaps = test_file("gaps.csv", "y,x,f,g\nNA,90,c,1\n" ROWS "50,,b,2\n60,3,NA,2\n");
    const char *dropped = test_file("dropped.csv", "y,x,f,g\n" ROWS "50,,d,2\n");
    static const char *const formulas[] = {"y ~ x + f", "y ~ scale(x) + f + offset(x / 3)",
                                           "y ~ 0 + f + I(x > median(x)) "};
    for (int i = 0; i < COUNT_OF(formulas); i++) {
        const double want = log_density(PRINT_FORMULA(formulas[i], clean), clean);
        assert_close(log_density(PRINT_FORMULA(formulas[i], gaps, "--drop-missing"), gaps), want, 1e-10);
        assert_close(log_density(PRINT_FORMULA(formulas[i], dropped, "--drop-missing"), dropped), want,
                     1e-10);
    }
    assert_contains(PRINT_FORMULA("y ~ x", gaps).run.err, "--drop-missing");
}

TEST(formula_codes_outcomes_as_their_families_need) {
    const char *data = test_file("data.csv", "x,one,ill,said,rank,word,from0,tens,s,f,n\n"
                                             "1,0,fit,No,1,low,0,10,1,3,4\n2,1,ill,yes,3,high,2,50,2,0,2\n"
                                             "3,0,fit,no,2,mid,1,20,0,5,5\n4,1,ill,Yes,3,high,2,50,4,1,5\n"
                                             "5,1,ill,yes,1,low,0,10,3,3,6\n6,NA,NA,NA,NA,NA,NA,NA,0,1,1\n");
    static const struct {
        const char *family, *lefts[5];
    } cases[] = {
        {"bernoulli", {"one", "ill", "said", "ill != 'fit'", "factor(one)"}},
        {"ordinal",
         {"rank", "from0", "tens", "ordered(word, levels = c('low', 'mid', 'high'))",
          "factor(rank, 1:3, ordered = TRUE)"}},
        {"binomial",
         {"s | trials(n)", "cbind(s, n - s)", "cbind(s, f)", "s | trials(s + f)",
          "I(s / 10 * 10) | trials(n * 1.0)"}},
    };
    const char *point = test_file("two.csv", "0.4,-0.3\n"), *three = test_file("three.csv", "0.4,-0.3,0.2\n");
    for (int c = 0; c < COUNT_OF(cases); c++) {
        double first = 0;
        for (int i = 0; i < COUNT_OF(cases[c].lefts) && cases[c].lefts[i]; i++) {
            const FormulaRun printed = PRINT_FORMULA(arena_printf(test_arena(), "%s ~ x", cases[c].lefts[i]),
                                                     data, "--family", cases[c].family);
            assert_int_equal(printed.run.status, 0);
            const double density = number_at(
                BMOD_JSON("logp", printed.model, data, "--at", c == 1 ? three : point), "0/log_density");
            if (!i) first = density;
            assert_close(density, first, 1e-12);
        }
    }
}

TEST(formula_leaves_out_columns_that_tell_nothing) {
    const char *data = test_file(
        "data.csv", "y,x,twice,same,f,g\n1,1,2,0.1,a,u\n3,2,4,0.1,a,v\n2,4,8,0.1,b,u\n5,5,10,0.1,b,u\n"
                    "4,7,14,0.1,a,v\n6,8,16,0.1,a,u\n4,3,6,0.1,b,u\n2,9,18,0.1,a,v\n");
    const FormulaRun fitted = FIT_FORMULA("y ~ x + twice + same + f * g", data, BRIEFLY);
    assert_contains(fitted.run.err, "'twice' is left out: the columns before it determine it");
    assert_contains(fitted.run.err, "'same' is left out: it is the same in every row");
    assert_contains(fitted.run.err, "'fb:gv' is left out: it is 0 in every row");
    assert_same_means(fitted.summary, FIT_FORMULA("y ~ x + f + g", data, BRIEFLY).summary, 0);
    const FormulaRun wide = PRINT_FORMULA("y ~ factor(x) + g", data);
    assert_contains(wide.run.err, "more coefficients than rows");
    assert_contains(wide.run.out, "b_gv");
}

/* rstanarm's scales would hold these means near 0. */
TEST(formula_without_an_intercept_reaches_distant_means) {
    const char *data = test_file("data.csv", "y,g\n1000,a\n1001,a\n1002,a\n1003,b\n1004,b\n1005,b\n");
    assert_within(MEAN(FIT_FORMULA("y ~ 0 + g", data), "b_gb"), 1004, 0.1);
}

TEST(formula_takes_a_constant_offset) {
    const char *data = test_file("data.csv", "y\n30\n41\n35\n38\n");
    const double monthly = MEAN(FIT_FORMULA("y ~ offset(log(12))", data, "--family=poisson"), "b_Intercept");
    assert_within(monthly, log(3), 0.02);
}

TEST(formula_says_what_is_wrong) {
    const char *data = test_file(
        "data.csv", "y,x,f,one,two,k,p,typo,gap,same\n1.5,0,a,u,m,1,0.5,1,1,2\n2,1,b,u,w,2,1,2x,2,2\n"
                    "-1,3,c,u,m,2,0.2,3,NA,2\n4,2,a,u,w,1,0.1,4,4,2\n");
    static const char *const cases[][3] = {
        {"y ~ x +", "expected a column"},
        {"y + x", "expected '~'"},
        {"~ x", "outcome goes before"},
        {"y = x", "write '~'"},
        {"y ~ x ~ k", "one '~'"},
        {"y ~ my x", "backquotes"},
        {"y ~ `x", "never closed"},
        {"y ~ d$x", "without '$'"},
        {"y ~ 'x'", "in backquotes"},
        {"y ~ x^2", "write I(x^2)"},
        {"y ~ 2 * x", "I(2 * x)"},
        {"y ~ poly(k, 2)", "too few distinct values for 2 columns"},
        {"y ~ te(x)", "not supported"},
        {"y ~ log(x, 2)", "not supported"},
        {"y ~ x + 1 | f", "in parentheses"},
        {"y ~ x * (1 | f)", "only be added"},
        {"y ~ x - offset(k)", "only be added"},
        {"y ~ (1 | id || f)", "goes with '|'"},
        {"y ~ (1 | log(k))", "named by columns"},
        {"y ~ (1 | f) + (x | f)", "in two terms"},
        {"y | rate(k) ~ x", "can follow the outcome"},
        {"y ~ ordered(f)", "only an outcome"},
        {"y ~ factor(f, labels = 1:3)", "write factor(g)"},
        {"y ~ factor(f, levels = c('a', 'b'))", "does not list"},
        {"y ~ relevel(f, 'z')", "has no level 'z'"},
        {"y ~ xx", "no column 'xx'"},
        {"y ~ x - xx", "no column 'xx'"},
        {"y ~ x + y", "cannot also be a predictor"},
        {"y ~ one", "only the level 'u'"},
        {"y ~ (1 | one)", "only one level"},
        {"y ~ typo", "'2x' is not a number"},
        {"y ~ log(f)", "Compare text with a level"},
        {"y ~ log(x)", "row 2: 'log(x)' is infinite"},
        {"same ~ x", "same in every row"},
        {"two ~ x", "Use --family bernoulli"},
        {"f ~ x", "--family ordinal"},
        {"f ~ x", "needs two levels", "--family=bernoulli"},
        {"k ~ x", "needs 0 or 1", "--family=bernoulli"},
        {"f ~ x", "nothing tells the order", "--family=ordinal"},
        {"k ~ 0 + x", "cutpoints are its intercepts", "--family=ordinal"},
        {"y ~ x", "row 2: the outcome 'y' is 1.5", "--family=poisson"},
        {"y ~ x", "row 4", "--family=gamma"},
        {"p ~ x", "strictly between", "--family=beta"},
        {"x | trials(k) ~ 1", "3 successes in 2 trials"},
        {"k | trials(same) ~ 1", "only --family binomial", "--family=poisson"},
        {"k ~ 0", "nothing to estimate", "--family=poisson"},
        {"y ~ x", "takes --link identity or log", "--link=logit"},
        {"y ~ k", "needs factor()", "--reference=k=2"},
        {"y ~ x", "Did you mean 'sigma'?", "--prior-for=sigmas=flat"},
        {"y ~ x", "normal", "--prior-for=x=normal(1)"},
        {"y ~ x", "for the class cor", "--prior-for=x=lkj(2)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const FormulaRun refused = PRINT_FORMULA(cases[i][0], data, cases[i][2]);
        assert_contains(refused.run.err, cases[i][1]);
        assert_int_equal(refused.run.status, 1);
        assert_int_equal(access(refused.model, F_OK), -1);
    }
}

static const char *repeated(const char *text, int count) {
    char *all = ARENA_ARRAY(test_arena(), char, strlen(text) * (size_t)count + 1), *end = all;
    for (int i = 0; i < count; i++) end = stpcpy(end, text);
    return all;
}

TEST(formula_states_its_limits) {
    Arena *arena = test_arena();
    const char *rows = "y,x,id\n";
    for (int i = 0; i < 600; i++) rows = arena_printf(arena, "%s%d,%d,n%d\n", rows, i % 7, i, i);
    const char *data = test_file("data.csv", rows);
    assert_contains(PRINT_FORMULA(arena_printf(arena, "y ~ %sx", repeated("(", 5000)), data).run.err,
                    "at most 50 deep");
    assert_contains(PRINT_FORMULA(arena_printf(arena, "y ~ %sx", repeated("x + ", 5000)), data).run.err,
                    "at most 2000");
    assert_contains(PRINT_FORMULA("y ~ a*b*c*d*e*f*g*h*i*j*k*l*m*n*o*p*q*r*s*t*u*v*w", data).run.err,
                    "at most 512 terms");
    assert_contains(PRINT_FORMULA("y ~ id", data).run.err, "write (1 | id)");
}
