/* What follows an outcome, held to likelihoods that are worked out here; and the messages for misuse. */
#include "tests/formula/formulas.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

static const char *table(void) {
    return test_file("data.csv", "y,x,code,word,upper,w,k,f,gap\n"
                                 "1.5,1,0,none,NA,2,1,a,1\n2.5,2,1,right,NA,0.5,3,b,NA\n"
                                 "0.5,3,-1,left,NA,1,2,c,2\n1,4,2,interval,3,3,7,a,5\n");
}

/* The intercept is 1 and any sigma is 2, and they have no prior density. */
static double log_likelihood(const char *left, const char *family) {
    const char *formula = arena_printf(test_arena(), "bf(%s ~ 1%s)", left, family ? "" : ", sigma = -4 / -2");
    const FormulaRun printed = PRINT_FORMULA(formula, table(), "--prior-for=Intercept=flat", family);
    assert_int_equal(printed.run.status, 0);
    return number_at(BMOD_JSON("logp", printed.model, table(), "--at", test_file("at.csv", "1\n")),
                     "0/log_density");
}

static double log_normal(double y, double sd) { return log(gsl_ran_gaussian_pdf(y - 1, sd)); }
static double below(double y) { return gsl_cdf_gaussian_P(y - 1, 2); }

TEST(formula_additions_give_their_likelihoods) {
    static const double y[] = {1.5, 2.5, 0.5, 1}, w[] = {2, 0.5, 1, 3}, k[] = {1, 3, 2, 7};
    const double censored[] = {log_normal(y[0], 2), log(1 - below(y[1])), log(below(y[2])),
                               log(below(3) - below(y[3]))};
    double plain = 0, weighted = 0, right = 0, truncated = 0, known = 0, joined = 0, counted = 0;
    for (int i = 0; i < COUNT_OF(y); i++) {
        plain += censored[i];
        weighted += w[i] * censored[i];
        right += i == 1 ? censored[i] : log_normal(y[i], 2);
        truncated += log_normal(y[i], 2) - log(below(i + 2) - below(0));
        known += log_normal(y[i], w[i]);
        joined += log_normal(y[i], hypot(w[i], 2));
        counted += log(gsl_ran_poisson_pdf((unsigned)k[i], M_E)) - log1p(-exp(-M_E));
    }
    assert_close(log_likelihood("y | cens(code, upper)", NULL), plain, 1e-10);
    assert_close(log_likelihood("y | cens(word, y2 = upper)", NULL), plain, 1e-10);
    assert_close(log_likelihood("y | weights(w) + cens(code, upper)", NULL), weighted, 1e-10);
    assert_close(log_likelihood("y | cens(f == 'b')", NULL), right, 1e-10);
    assert_close(log_likelihood("y | trunc(ub = x + 1, lb = 0)", NULL), truncated, 1e-10);
    assert_close(log_likelihood("y | se(w)", "--family=gaussian"), known, 1e-10);
    assert_close(log_likelihood("y | se(w, sigma = TRUE)", NULL), joined, 1e-10);
    assert_close(log_likelihood("k | trunc(1, Inf)", "--family=poisson"), counted, 1e-10);
}

TEST(formula_names_the_row_or_term_of_a_misuse) {
    static const char *const cases[][3] = {
        {"y | cens(ifelse(k > 3, k, 0)) ~ x", "row 5: the censoring code 'ifelse(k > 3, k, 0)' is 7"},
        {"y | cens(f) ~ x", "row 2: the censoring code is 'a'"},
        {"y | cens(code) ~ x", "row 5: the code 2 means an interval"},
        {"y | cens(code, y - 1) ~ x", "row 5: the interval's upper end"},
        {"f | cens(code) ~ x", "categorical does not take this", "--family=categorical"},
        {"y | trunc(lb = 1) ~ x", "row 4: the outcome is 0.5"},
        {"y | trunc(low = 1) ~ x", "The form is trunc(lb, ub)"},
        {"y | weights(code) ~ x", "row 4: 'code' is -1, but must be 0 or more"},
        {"y | weights(w) + weights(x) ~ x", "given twice"},
        {"y | se(x - 1) ~ x", "row 2: 'x - 1' is 0, but must be above 0"},
        {"y ~ x", "needs the decisions", "--family=wiener"},
        {"y | dec(k) ~ x", "row 3: the decision 'k'", "--family=wiener"},
        {"k ~ x", "needs the trials", "--family=beta_binomial"},
        {"code ~ x", "numbers from 0 up", "--family=hurdle_gamma"},
        {"bf(y ~ x, phi ~ x)", "whose family gaussian has sigma"},
        {"bf(y ~ x, sigma ~ x, sigma ~ 1)", "two formulas"},
        {"bf(y ~ a * x, a ~ 1)", "no column 'a'"},
        {"bf(y ~ x, nl = TRUE)", "a curve has from 1"},
        {"bf(y ~ x, family = normal)", "'normal' is no family"},
        {"bf(y ~ x) + bf(y ~ w)", "two formulas"},
        {"bf(y ~ x) + bf(k ~ x, family = poisson) + set_rescor(TRUE)", "'k' is not gaussian"},
        {"bf(y ~ gap) + bf(gap ~ x)", "mi(gap)"},
        {"y ~ mi(gap)", "needs a formula of its own"},
        {"y ~ mo(w)", "row 3: 'mo(w)' needs whole numbers"},
        {"y ~ mo(f)", "nothing tells the order"},
        {"y ~ s(x, k = 5)", "'s(x, k = 5)': k is 5, but there are only 4 distinct values"},
        {"y ~ s(x, bs = 'ps')", "bs must be \"tp\" or \"cr\""},
        {"y ~ f:s(x)", "s(x, by = g)"},
        {"y ~ log(s(x))", "a whole term"},
        {"y ~ gp(x, by = f)", "'by' is not supported"},
        {"k ~ ar(x)", "gaussian or student", "--family=poisson"},
        {"y ~ (1 | mm(f))", "two columns or more"},
        {"y ~ C(f, helmert)", "contr must be"},
        {"y ~ x", "for the class b", "--prior-for=sigma=horseshoe(1)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const FormulaRun refused = PRINT_FORMULA(cases[i][0], table(), cases[i][2]);
        assert_contains(refused.run.err, cases[i][1]);
        assert_int_equal(refused.run.status, 1);
    }
}
