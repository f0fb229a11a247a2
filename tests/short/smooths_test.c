/* Bases, smooths, Gaussian processes and matrices over levels. */
#include "runtime/kernels/bases.h"
#include "tests/short/density.h"

#include <math.h>

static const char nine_rows[] = "x,y\n1,0\n2,0\n4,0\n5,0\n7,0\n8,0\n12,0\n13,0\n20,0\n";

/* The values are those of R 4.2's predict() for poly, bs and ns, within the fitted range and on both sides of
 * it. */
TEST(bases_are_those_of_r_also_in_new_rows) {
    static const struct {
        const char *column;
        double values[3];
    } cases[] = {
        {"poly(x, 3)[3]", {-1.500136959161, 0.147498791503, 4.147611488543}},
        {"bs(x, 5)[1]", {-3.186760030053, 0.616181517656, 0}},
        {"bs(x, 5, 3)[5]", {0, 0, 3.16842651367}},
        {"ns(x, 3)[1]", {0.159322792991, -0.135729488223, -0.764527320035}},
        {"ns(x, 3)[3]", {0.229026514924, -0.214919751760, 1.307241977450}},
    };
    for (int c = 0; c < COUNT_OF(cases); c++) {
        const char *model =
            arena_printf(test_arena(), "y ~ normal(%s, s); s ~ exponential(1);", cases[c].column);
        const Predicted got = predictions_for(fit_to_table(model, nine_rows), "x\n-1\n3\n25\n", true);
        for (int i = 0; i < 3; i++) assert_close(got.means[i], cases[c].values[i], 1e-10);
    }
}

/* The integral of one column's second derivative times another's is then in proportion to the identity. */
TEST(a_smooths_roughness_is_the_sum_of_its_squared_coefficients) {
    enum { N_FITTED = 500, N_STEPS = 2000, N_COLUMNS = 8 };
    Arena *arena = test_arena();
    const Dense x = dense_in(arena, N_FITTED, 1), grid = dense_in(arena, N_STEPS, 1),
                basis = dense_in(arena, N_STEPS, N_COLUMNS);
    for (int i = 0; i < N_FITTED; i++) AT(x, i, 0) = 1990 + 10 * pow(i / (N_FITTED - 1.0), 2);
    for (int i = 0; i < N_STEPS; i++) AT(grid, i, 0) = 1990 + 10 * i / (N_STEPS - 1.0);
    for (int is_cubic = 0; is_cubic < 2; is_cubic++) {
        assert_true((is_cubic ? basis_of_cubic_smooth : basis_of_thin_plate)(basis, x, grid));
        double products[N_COLUMNS][N_COLUMNS] = {0};
        for (int i = 1; i + 1 < N_STEPS; i++) {
            double bends[N_COLUMNS];
            for (int j = 0; j < N_COLUMNS; j++)
                bends[j] = AT(basis, i - 1, j) - 2 * AT(basis, i, j) + AT(basis, i + 1, j);
            for (int j = 0; j < N_COLUMNS; j++)
                for (int k = 0; k < N_COLUMNS; k++) products[j][k] += bends[j] * bends[k];
        }
        for (int j = 0; j < N_COLUMNS; j++)
            for (int k = 0; k < N_COLUMNS; k++) assert_close(products[j][k] / products[0][0], j == k, 0.002);
    }
}

TEST(a_smooth_is_its_basis_times_hidden_scores) {
    const char *point = "0.3,-0.2,0.9\n";
    const Density want =
        logp_at("parameter vector[3] z; z ~ normal(0, 1); y ~ normal(2 * smooth_basis(x, 5) * z, 1);",
                nine_rows, point);
    assert_same_density(logp_at("y ~ normal(smooth(x, 2, 5), 1);", nine_rows, point), want);
    assert_same_density(logp_at("y ~ normal(penalised(smooth_basis(x, 5), 2, 3), 1);", nine_rows, point),
                        want);
    assert_run_fails("y ~ normal(smooth(x, 2, 10), 1);", nine_rows, "smooth(x, 2, 10) has more knots than");
}

/* One value of 2 with unit noise leaves f(0) ~ normal(1, 1 / 2). At a distance d, k = exp(-d^2 / 2), and f
 * has the mean k and the variance 1 - k^2 / 2. The second row only widens the approximation's box. */
TEST(gaussian_processes_predict_new_points_given_the_fitted) {
    static const char *const models[] = {"y ~ normal(gp(x, 1, 1), 1);",
                                         "y ~ normal(approximate_gp(x, 1, 1, 40, 1.5), 1);",
                                         "y ~ normal(gp([x / 2, 0.5 * x], 1, sqrt(0.5)), 1);"};
    const double distances[] = {1, 0, 4};
    for (int m = 0; m < COUNT_OF(models); m++) {
        const Predicted got =
            predictions_for(fit_to_table(models[m], "x,y\n0,2\n8,NA\n"), "x\n1\n0\n4\n", true);
        for (int i = 0; i < 3; i++) {
            const double k = exp(-distances[i] * distances[i] / 2);
            assert_close(got.means[i], k, 0.06);
            assert_close(got.sds[i], sqrt(1 - k * k / 2), 0.05);
        }
    }
}

static Density with_matrix(const char *model, const char *matrix) {
    return logp_beside(model, "g,y\nb,1\nc,2\na,0\n", test_file("A.csv", matrix), "0.3,-0.2,0.9\n");
}

TEST(a_matrix_over_levels_is_matched_by_name) {
    const char *model = "y ~ normal(correlate(z[g], A), 1); z[g] ~ normal(0, 1);";
    const Density want =
        logp_at("data { vector[3] y; } parameters { vector[3] z; } model { z ~ normal(0, 1);"
                "y ~ normal(cholesky_decompose([[2, 1, 0], [1, 3, 0.5], [0, 0.5, 1]]) * z, 1); }",
                "y\n0\n1\n2\n", "0.3,-0.2,0.9\n");
    assert_same_density(with_matrix(model, "\"\",c,a,d,b\nc,1,0,0,0.5\na,0,2,0,1\nd,0,0,1,0\nb,0.5,1,0,3\n"),
                        want);
    assert_same_density(with_matrix(model, "name,c,b,a\na,0,1,2\nb,0.5,3,1\nc,1,0.5,0\n"), want);
    assert_same_density(with_matrix(model, "b,a,c\n3,1,0.5\n1,2,0\n0.5,0,1\n"), want);
    assert_run_fails(model, "g,y\na,1\n", "Give a file A.csv");
}

TEST(conditional_autoregressions_are_multivariate_normals) {
    static const char *const cases[][2] = {
        {"car(A, 2, 0.8)", "[[1, -0.8, 0], [-0.8, 2, -0.8], [0, -0.8, 1]]"},
        {"icar(A, 2)", "[[1, -1, 0], [-1, 2, -1], [0, -1, 1]] + inv_square(0.003)"},
    };
    for (int c = 0; c < COUNT_OF(cases); c++)
        assert_same_density(
            with_matrix(arena_printf(test_arena(), "y ~ normal(u[g], 1); u[g] ~ %s;", cases[c][0]),
                        "a,b,c\n0,1,0\n1,0,1\n0,1,0\n"),
            logp_at(
                arena_printf(test_arena(),
                             "data { vector[3] y; } parameters { vector[3] u; }"
                             "model { y ~ normal(u, 1); u ~ multi_normal_prec(zeros_vector(3), (%s) / 4); }",
                             cases[c][1]),
                "y\n0\n1\n2\n", "0.3,-0.2,0.9\n"));
}
