/* The multivariate generators, by the means of statistics of their draws. */
#include "tests/support/model.h"

#include <math.h>

static const char program[] =
    "functions {\n"
    "  matrix moments(vector x) { return append_col(x, x * x'); }\n"
    "  vector marks(int y) { return one_hot_vector(3, y); }\n"
    "  vector correlations(matrix R) { return [R[2, 1], R[3, 1], R[3, 2], R[2, 1]^2, R[3, 1]^2, R[3, 2]^2]'; "
    "}\n"
    "  matrix pair(array[] int z) { return one_hot_vector(2, z[1]) * one_hot_row_vector(2, z[2]); }\n"
    "  vector rises(vector cdf) { return append_row(cdf, 1) - append_row(0, cdf); }\n"
    "}\n"
    "transformed data {\n"
    "  matrix[3, 3] L = [[1.5, 0, 0], [-0.8, 1, 0], [0.4, 0.7, 0.6]];\n"
    "  matrix[3, 3] S = L * L';\n"
    "  vector[3] mu = [1, -2, 0.5]';\n"
    "  vector[3] p = [0.2, 0.5, 0.3]';\n"
    "  vector[2] c = [-0.5, 1]';\n"
    "  matrix[2, 2] Gamma = [[0.9, 0.1], [0.3, 0.7]];\n"
    "  matrix[2, 2] paths = ([0.4 * 1, 0.6 * 2]' * [3, 4]) .* Gamma;\n"
    "}\n"
    "generated quantities {\n%s}\n";

TEST(generators_of_containers_have_their_moments) {
    static const struct {
        const char *statistic, *mean;
        int size;
    } cases[] = {
        {"marks(categorical_rng(p))", "p", 3},
        {"marks(categorical_logit_rng(log([1, 0, 3]')))", "[0.25, 0, 0.75]", 3},
        {"marks(ordered_logistic_rng(0.3, c))", "rises(inv_logit(c - 0.3))", 3},
        {"marks(ordered_probit_rng(0.3, c))", "rises(Phi(c - 0.3))", 3},
        {"moments(to_vector(multinomial_rng(p, 7)))", "append_col(7 * p, 7 * diag_matrix(p) + 42 * p * p')",
         12},
        {"multinomial_logit_rng(log(p) + 3, 7)", "7 * p", 3},
        {"moments(dirichlet_rng(2 * p))", "append_col(p, (diag_matrix(p) + 2 * p * p') / 3)", 12},
        {"dirichlet_multinomial_rng(2 * p, 7)", "7 * p", 3},
        {"moments(multi_normal_rng(mu, S))", "append_col(mu, S + mu * mu')", 12},
        {"moments(multi_normal_cholesky_rng({p', mu'}, L)[2])", "append_col(mu, S + mu * mu')", 12},
        {"moments(multi_student_t_rng(10, mu, S))", "append_col(mu, 1.25 * S + mu * mu')", 12},
        {"wishart_rng(4.5, S)", "4.5 * S", 9},
        {"inverse(inv_wishart_rng(4.5, S))", "4.5 * inverse(S)", 9},
        {"tcrossprod(inv_wishart_cholesky_rng(12, L))", "S / 8", 9},
        {"correlations(lkj_corr_rng(3, 1.5))", "[0, 0, 0, 0.2, 0.2, 0.2]", 6},
        {"pair(hmm_latent_rng(log([[1, 3], [2, 4]]), Gamma, [0.4, 0.6]'))", "paths / sum(paths)", 4},
        {"bernoulli_logit_glm_rng(L, mu, p)", "inv_logit(mu + L * p)", 3},
    };
    enum { N_DRAWS = 20000 };
    const char *declared = "";
    for (int i = 0; i < COUNT_OF(cases); i++)
        declared = arena_printf(test_arena(), "%svector[%d] error%d = to_vector(%s) - to_vector(%s);\n",
                                declared, cases[i].size, i, cases[i].statistic, cases[i].mean);
    TestModel *model = TEST_MODEL(arena_printf(test_arena(), program, declared), 0);
    int64_t count = model->instance->n_values;
    double *sums = ARENA_ARRAY(test_arena(), double, count),
           *squares = ARENA_ARRAY(test_arena(), double, count);
    for (int draw = 0; draw < N_DRAWS; draw++) {
        if (test_generate(model, NULL) != BMOD_OK) fail_msg("%s", model->error.text);
        for (int64_t k = 0; k < count; k++) {
            sums[k] += model->draw[k];
            squares[k] += model->draw[k] * model->draw[k];
        }
    }
    for (int i = 0, k = 0; i < COUNT_OF(cases); i++)
        for (int element = 1; element <= cases[i].size; element++, k++)
            if (!(fabs(sums[k]) <= 4 * sqrt(squares[k])))
                fail_msg("element %d of %s is off by %g", element, cases[i].statistic, sums[k] / N_DRAWS);
}
