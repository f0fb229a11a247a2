/* The predictive check keeps to one scale, and the verdict says what its figures show. */
#include "tests/course/course.h"
#include "tests/report/pages.h"
#include "tests/support/test.h"

#include <math.h>
#include <string.h>

#define INPUTS "tests/faults/report/"
static const char shapes[] = INPUTS "shapes.csv";

static const char *new_path(void) {
    static int number;
    return test_path(arena_printf(test_arena(), "fit%d", ++number));
}

/* `option` may be NULL. */
static const Page *formula_page(const char *formula, const char *data, const char *family,
                                const char *option) {
    const char *fit = new_path();
    TestRun run = BMOD("formula", formula, data, "--family", family, "--model",
                       arena_printf(test_arena(), "%s.bmod", fit), "-o", fit, "--seed", "1", option);
    if (run.status) fail_msg("%s", run.err);
    return page_of(fit, NULL);
}

static const Page *model_page(const char *model, const char *data, const char *option) {
    const char *fit = new_path();
    TestRun run = BMOD("run", model, data, "-o", fit, "--seed", "1", option);
    if (run.status) fail_msg("%s", run.err);
    return page_of(fit, NULL);
}

static ItemKind mark_of(const Page *page) { return page->sections.items[0]->items.items[0].kind; }

static void assert_names(const Page *page, const char *misfit) {
    assert_contains(words_of(page, "Verdict"), misfit);
    assert_int_equal(mark_of(page), ITEM_BAD);
}

/* The residuals centre on zero and have about that sd, and the band holds about 90% of them. */
static void assert_residuals(const Page *page, const char *figure, const char *scale, double sd) {
    const Layer *dots = layer_of(page, figure, 0, "Observed"),
                *band = layer_of(page, figure, 0, "Simulated: 90%");
    double mean = 0, square = 0;
    for (int64_t i = 0; i < dots->count; i++)
        mean += dots->y[i] / (double)dots->count, square += dots->y[i] * dots->y[i] / (double)dots->count;
    assert_close(mean / sd, 0, 0.05);
    assert_close(sqrt(square) / sd, 1, 0.03);
    assert_close(band->high[band->count / 2] / sd, 1.645, 0.15);
    assert_close(band->low[band->count / 2] / sd, -1.645, 0.15);
    assert_contains(figure_of(page, figure)->panels.items[0]->x.label, scale);
    assert_contains(figure_of(page, figure)->panels.items[0]->y.label, scale);
}

/* Each sd is the root mean square of the residuals of R's lm or lmer. */
TEST(report_residuals_of_a_logged_outcome_are_on_the_log_scale) {
    const Page *page = formula_page("log(reaction) ~ days + (1 | subject)", "models/course/sleepstudy.csv",
                                    "gaussian", NULL);
    assert_residuals(page, "residuals-log-reaction", "log(reaction)", 0.09213);
    assert_close(*layer_of(page, "check-mean-of-log-reaction", 0, "Observed")->x, 5.681571, 1e-5);
}

TEST(report_residuals_follow_any_transform) {
    static const struct {
        const char *formula, *figure, *scale;
        double sd;
    } cases[] = {
        {"sqrt(positive) ~ x", "residuals-sqrt-positive", "sqrt(positive)", 0.2335},
        {"scale(positive) ~ x", "residuals-positive-mean-positive-sd-positive", "sd(positive)", 0.5191},
        {"I(positive / 1000) ~ x", "residuals-positive-1000", "positive / 1000", 0.002168},
        {"I(1 / positive) ~ x", "residuals-1-positive", "1 / positive", 0.005591},
        {"abs(bent) ~ x", "residuals-abs-bent", "abs(bent)", 1.099},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_residuals(formula_page(cases[i].formula, shapes, "gaussian", NULL), cases[i].figure,
                         cases[i].scale, cases[i].sd);
    assert_residuals(model_page(INPUTS "log10.stan", shapes, NULL), "residuals-log10-positive",
                     "log10(positive)", 0.04493);
}

TEST(report_residuals_of_a_mediated_outcome_take_the_mediator_as_observed) {
    const Page *page = model_page(INPUTS "mediation.bmod", shapes, NULL);
    assert_residuals(page, "residuals-mediated", "mediated", 0.299);
    assert_int_equal(mark_of(page), ITEM_GOOD);
}

TEST(report_says_when_it_averages_the_numbers_of_categories) {
    const Figure *figure =
        figure_of(formula_page("rating ~ x", shapes, "ordinal", NULL), "check-mean-of-rating");
    assert_contains(figure->panels.items[0]->x.label, "category number");
    assert_contains(figure->subtitle, "2 is '20'");
}

TEST(report_verdict_names_poor_calibration) {
    const Page *page = formula_page("correct ~ dose", INPUTS "acc.csv", "bernoulli", NULL);
    assert_names(page, "The calibration of correct is poor: 8 of 10");
    assert_contains(figure_of(page, "calibration-correct")->title, CELL_FLAG);
    assert_names(formula_page("peaked | trials(trials) ~ x", shapes, "binomial", NULL),
                 "The calibration of peaked is poor");
    page = formula_page("correct ~ dose + I(dose^2)", INPUTS "acc.csv", "bernoulli", NULL);
    assert_int_equal(mark_of(page), ITEM_GOOD);
}

TEST(report_verdict_names_residuals_that_bend_fan_or_scatter) {
    const Page *page = formula_page("bent ~ x", shapes, "gaussian", NULL);
    assert_names(page, "The residuals of bent bend");
    page = formula_page("fanned ~ x", shapes, "gaussian", NULL);
    assert_names(page, "The spread of the residuals of fanned changes");
    assert_null(strstr(words_of(page, "Verdict"), "bend"));
    assert_names(formula_page("scattered | trials(trials) ~ x", shapes, "binomial", NULL),
                 "The residuals of scattered are mostly larger");
}

TEST(report_verdict_names_a_wrong_shape_and_rows_outside_their_intervals) {
    assert_names(formula_page("split ~ 1", shapes, "gaussian", NULL),
                 "The distribution of split has another shape");
    assert_names(formula_page("even ~ 1", shapes, "poisson", NULL), "The counts of the values of even");
    assert_names(
        model_page(INPUTS "too_sure.bmod", test_file("y.csv", "y\n-1\n1\n-1.1\n1.1\n0\n-0.9\n0.9\n"), NULL),
        "y is outside its 90% interval in 6 of 7 rows");
}

/* In groups of three, the averaged probabilities follow the outcomes, and would look ill calibrated. */
TEST(report_does_not_accuse_right_models) {
    assert_int_equal(mark_of(formula_page("count ~ x", shapes, "poisson", NULL)), ITEM_GOOD);
    assert_int_equal(mark_of(formula_page("log(positive) ~ x", shapes, "gaussian", NULL)), ITEM_GOOD);
    const Page *page = formula_page("clustered ~ 1 + (1 | group)", shapes, "bernoulli", NULL);
    assert_null(strstr(figure_of(page, "calibration-clustered")->title, CELL_FLAG));
    assert_null(strstr(words_of(page, "Verdict"), "misses"));
}

TEST(report_gives_no_tick_beside_a_high_pareto_k) {
    const char *data = "y,x\n1.1,1\n1.8,2\n3.2,3\n3.9,4\n5.2,5\n5.8,6\n7.1,7\n8.1,8\n57,60\n";
    const Page *page = formula_page("y ~ x", test_file("d.csv", data), "gaussian", NULL);
    assert_contains(words_of(page, "Verdict"), "Pareto k is high at 1 point");
    assert_int_equal(mark_of(page), ITEM_OPEN);
}

TEST(report_gives_a_tick_where_high_pareto_k_is_usual) {
    const char *data = "y,se,school\n28,15,a\n8,10,b\n-3,16,c\n7,11,d\n-1,9,e\n1,11,f\n18,10,g\n12,18,h\n";
    const char *model = "y ~ normal(effect[school], se); effect[school] ~ normal(0, 20);";
    const Page *page = model_page(test_file("m.bmod", model), test_file("d.csv", data), NULL);
    assert_contains(words_of(page, "Leave-one-out"), "Pareto k is above");
    assert_int_equal(mark_of(page), ITEM_GOOD);
}

TEST(report_prints_a_verdict_that_is_open) {
    const TestRun run =
        BMOD("report", FIT("run", INPUTS "no_generator.stan", shapes), "-o", test_path("r.html"));
    assert_contains(run.out, "could not be checked in full");
}

TEST(report_gives_no_tick_for_a_check_that_was_not_made) {
    const Page *page = model_page(INPUTS "no_generator.stan", shapes, NULL);
    assert_contains(words_of(page, "Verdict"), "No data could be simulated");
    assert_int_equal(mark_of(page), ITEM_OPEN);
    page = model_page(INPUTS "vague.bmod", shapes, "--prior");
    assert_contains(words_of(page, "Verdict"), "some values of count are too large to compute");
    assert_int_equal(mark_of(page), ITEM_OPEN);
    page = model_page(test_file("m.bmod", "parameter m; m ~ normal(0, 1);"), shapes, NULL);
    assert_int_equal(mark_of(page), ITEM_GOOD);
}

TEST(report_checks_the_default_priors_of_a_count_regression) {
    const Page *page = formula_page("count ~ x", shapes, "poisson", "--prior");
    assert_null(strstr(words_of(page, "Prior predictive check"), "Not shown"));
    assert_true(figure_of(page, "check-mean-of-count")->panels.items[0]->x.is_log);
    assert_names(model_page(INPUTS "far_prior.bmod", shapes, "--prior"), "the prior all but rules out");
}
