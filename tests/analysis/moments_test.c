/* Each closed form in stdlib/moments.bmod against the distribution's own generator. */
#include "analysis/study/question.h"
#include "parser/source.h"
#include "tests/course/course.h"

#include <math.h>

static const char *const continuous[] = {"std_normal()",
                                         "normal(1, 2)",
                                         "student_t(12, 1, 2)",
                                         "logistic(1, 2)",
                                         "gumbel(1, 2)",
                                         "double_exponential(1, 2)",
                                         "skew_double_exponential(1, 2, 0.3)",
                                         "skew_normal(1, 2, 3)",
                                         "exp_mod_normal(1, 2, 0.5)",
                                         "lognormal(1, 0.3)",
                                         "exponential(2)",
                                         "gamma(3, 2)",
                                         "inv_gamma(14, 2)",
                                         "chi_square(3)",
                                         "inv_chi_square(30)",
                                         "scaled_inv_chi_square(30, 2)",
                                         "weibull(2, 3)",
                                         "frechet(12, 2)",
                                         "rayleigh(2)",
                                         "loglogistic(2, 12)",
                                         "pareto(1, 14)",
                                         "pareto_type_2(1, 2, 14)",
                                         "beta(2, 3)",
                                         "beta_proportion(0.3, 5)",
                                         "uniform(1, 4)"};
static const char *const discrete[] = {"bernoulli(0.3)",
                                       "bernoulli_logit(1)",
                                       "binomial(9, 0.3)",
                                       "binomial_logit(9, 1)",
                                       "beta_binomial(9, 2, 3)",
                                       "hypergeometric(5, 7, 9)",
                                       "discrete_range(2, 6)",
                                       "poisson(3)",
                                       "poisson_log(1)",
                                       "neg_binomial(3, 0.5)",
                                       "neg_binomial_2(3, 2)",
                                       "neg_binomial_2_log(1, 2)",
                                       "beta_neg_binomial(3, 14, 9)",
                                       "yule_simon(14)"};

static void free_asker(void *asker) { asker_free(asker); }

static Asker *asker_of(Study *study, QuestionKind kind) {
    BmodError error;
    const Question *question = question_new(study, kind, NULL, &error);
    if (!question) fail_msg("%s", error.text);
    Asker *asker = asker_new(question);
    test_defer(free_asker, asker);
    return asker;
}

static void check_moments(const char *type, const char *const *distributions, int count) {
    enum { N_DRAWS = 40000 };
    Arena *arena = test_arena();
    const char *model = arena_printf(arena, "transformed data { array[%d] %s y = rep_array(1, %d); } model {",
                                     count, type, count);
    for (int i = 0; i < count; i++)
        model = arena_printf(arena, "%s y[%d] ~ %s;", model, i + 1, distributions[i]);
    BmodError error;
    Study *study = study_of_model(
        arena, source_read(arena, test_file("m.stan", arena_printf(arena, "%s }", model)), &error),
        (BmodDataRequest){0}, 1, &error);
    const double *means = ask(asker_of(study, ASK_MEANS), NULL, 0, &error);
    const double *variances = ask(asker_of(study, ASK_VARIANCES), NULL, 0, &error);
    Asker *outcomes = asker_of(study, ASK_OUTCOMES);
    double *first = ARENA_ARRAY(arena, double, count), *second = ARENA_ARRAY(arena, double, count);
    for (uint64_t draw = 0; draw < N_DRAWS; draw++) {
        const double *y = ask(outcomes, NULL, draw, &error);
        for (int i = 0; i < count; i++) {
            const double z = (y[i] - means[i]) / sqrt(variances[i]);
            first[i] += z / N_DRAWS;
            second[i] += z * z / N_DRAWS;
        }
    }
    /* Four standard errors, for a kurtosis of up to 26. */
    for (int i = 0; i < count; i++)
        if (!(fabs(first[i]) < 0.02 && fabs(second[i] - 1) < 0.1))
            fail_msg("%s: standardised draws have the moments %g and %g", distributions[i], first[i],
                     second[i]);
}

TEST(moments_agree_with_the_generators) {
    check_moments("real", continuous, COUNT_OF(continuous));
    check_moments("int", discrete, COUNT_OF(discrete));
}
