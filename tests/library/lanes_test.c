/* Holds each version of a primitive for vector code to libm, over the whole range of doubles. */
#include "runtime/random.h"
#include "runtime/special/special.h"
#include "tests/frontend/analyse.h"
#include "tests/library/table.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    long double (*exact)(long double x), (*exact_of_two)(long double x, long double y);
    double floor, ulps; /* the error is in units of the last place of the larger of `floor` and the result */
} Lanes;

/* By the recurrence and the asymptotic series. Other arguments are left to the scalar function. */
static long double exact_digamma(long double x) {
    if (!(x > 1e-300 && x < 1e300)) return bmod_rt_scalar_polygamma(0, (double)x);
    long double steps = 0;
    for (int k = 0; k < 200; k++) steps += 1 / (x + k);
    x += 200;
    long double s = 1 / (x * x);
    return logl(x) - 0.5L / x - s * (1 / 12.0L - s * (1 / 120.0L - s / 252)) - steps;
}

static const Lanes versions[] = {
    {"exp", expl, .ulps = 2},
    {"log", logl, .ulps = 3},
    {"log1p", log1pl, .ulps = 3},
    {"expm1", expm1l, .ulps = 3},
    {"tanh", tanhl, .ulps = 4},
    {"lgamma", lgammal, .floor = 16, .ulps = 4},
    {"digamma", exact_digamma, .floor = 4, .ulps = 4},
    {"sin", sinl, .ulps = 3},
    {"cos", cosl, .ulps = 3},
    {"atan", atanl, .ulps = 3},
    {"power", .exact_of_two = powl, .ulps = 64},
};

enum { N_POINTS = 40000 };

/* Edges and their neighbours, then in turn any bits at all, moderate numbers, and those near 0, 1 and -1. */
static void fill_points(double *x) {
    static const double edges[] = {0,      INFINITY, NAN,   DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 1e-310,   1,
                                   2,      8,        1e300, 1e-300,  708.4,   709.78,       709.79,   745.13,
                                   745.14, 40,       0.5,   M_SQRT2, M_LN2,   M_LN2 / 2,    M_SQRT1_2};
    int count = 0;
    for (int i = 0; i < COUNT_OF(edges); i++) {
        const double near[] = {edges[i], nextafter(edges[i], 0), nextafter(edges[i], INFINITY)};
        for (int j = 0; j < 2 * COUNT_OF(near); j++) x[count++] = j % 2 ? -near[j / 2] : near[j / 2];
    }
    BmodRandom random = bmod_random_new(1, 0, BMOD_STREAM_MODEL);
    for (int i = count; i < N_POINTS; i++) {
        uint64_t bits = bmod_random_bits(&random);
        double u = 2 * bmod_random_uniform(&random) - 1;
        if (i % 4 == 0) memcpy(x + i, &bits, sizeof bits);
        if (i % 4 == 1) x[i] = 760 * u;
        if (i % 4 == 2) x[i] = 12 * u;
        if (i % 4 == 3) x[i] = i % 3 - 1 + ldexp(u, -(int)(bits % 60));
    }
}

static void check_version(const Lanes *version) {
    TestModel *model =
        TEST_MODEL(TEXT("data { int N; } parameters { vector[N] x, y, w; }\n"
                        "model { for (n in 1:N) target += w[n] * %s(x[n]%s); }",
                        version->exact ? version->name : "pow", version->exact ? "" : ", y[n]"),
                   .data = TEXT("{\"N\": %d}", N_POINTS));
    double *x = ARENA_ARRAY(test_arena(), double, 3 * N_POINTS), *y = x + N_POINTS;
    fill_points(x);
    for (int i = 0; i < N_POINTS; i++) y[i] = x[i % 3 ? (7 * i + i / 4) % N_POINTS : i / 3 % 199];
    assert_int_equal(test_evaluate(model, x), BMOD_OK);
    for (int i = 0; i < N_POINTS; i++) {
        double got = model->gradient[2 * N_POINTS + i];
        double want = (double)(version->exact ? version->exact(x[i]) : version->exact_of_two(x[i], y[i]));
        double ulp = fmax(DBL_EPSILON * fmax(version->floor, fabs(want)), DBL_TRUE_MIN);
        if (isfinite(want) ? fabs(got - want) <= version->ulps * ulp
                           : got == want || (isnan(got) && isnan(want)))
            continue;
        fail_msg("%s at %.17g, %.17g is %.17g, not %.17g", version->name, x[i], y[i], got, want);
    }
}

TEST(univariate_lanes_agree_with_libm) {
    DefinitionList all = library_definitions(analysed("model { }"));
    int n_checked = 0;
    for (int i = 0; i < all.count; i++) {
        const char *name = all.items[i]->function->name;
        if (!strstr(name, "__lanes")) continue;
        const Lanes *version = NULL;
        for (int j = 0; j < COUNT_OF(versions); j++)
            if (strcmp(name, TEXT("%s__lanes", versions[j].name)) == 0) version = versions + j;
        if (version)
            check_version(version);
        else
            fail_msg("%s has no test", name);
        n_checked++;
    }
    assert_int_equal(n_checked, COUNT_OF(versions));
}

TEST(univariate_lanes_keep_whole_powers_exact) {
    TestModel *model = TEST_MODEL("data { int N; } parameters { real p; }\n"
                                  "model { for (n in 1:N) target += pow(n, p) != n * n * n; }",
                                  .data = "{\"N\": 1000}");
    assert_int_equal(test_evaluate(model, (double[]){3}), BMOD_OK);
    assert_close(model->log_density, 0, 0);
}
