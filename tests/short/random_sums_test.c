/* Seeded random models of single, per-level and per-row discrete parameters, against a plain enumeration of
 * every joint state. */
#include "tests/course/course.h"
#include "tests/short/density.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>
#include <math.h>
#include <stdbool.h>

enum { N_MODELS = 24, N_PARAMETERS = 4, N_OUTCOMES = 2, N_ROWS = 3, N_LEVELS = 2 };

typedef enum { SINGLE, PER_LEVEL, PER_ROW, N_RANGES } Range;
typedef enum { BERNOULLI, CATEGORICAL, BINOMIAL, RANGE, LISTED, N_PRIORS } Prior;

static const int level_of_row[N_ROWS] = {1, 0, 1};
static const int n_elements[N_RANGES] = {1, N_LEVELS, N_ROWS};
static const int n_values[N_PRIORS] = {2, 3, 3, 2, 3};
static const double values[N_PRIORS][3] = {{0, 1}, {1, 2, 3}, {0, 1, 2}, {-1, 0}, {-0.5, 0.25, 2}};

typedef struct {
    Range range;
    Prior prior;
    int parent; /* an earlier parameter that its prior uses, or -1 */
    double slopes[N_OUTCOMES];
} Parameter;

typedef struct {
    Parameter parameters[N_PARAMETERS];
    double outcomes[N_OUTCOMES][N_ROWS]; /* NaN where missing */
} Model;

static Model random_model(gsl_rng *rng) {
    Model model;
    for (int p = 0; p < N_PARAMETERS; p++) {
        Parameter *parameter = &model.parameters[p];
        parameter->range = (Range)gsl_rng_uniform_int(rng, p ? N_RANGES : PER_ROW);
        parameter->prior = (Prior)gsl_rng_uniform_int(rng, N_PRIORS);
        parameter->parent = (int)gsl_rng_uniform_int(rng, (unsigned long)p + 1) - 1;
        if (parameter->parent >= 0 && model.parameters[parameter->parent].range > parameter->range)
            parameter->parent = -1;
        for (int o = 0; o < N_OUTCOMES; o++) parameter->slopes[o] = 0.5 * (double)gsl_rng_uniform_int(rng, 3);
    }
    for (int o = 0; o < N_OUTCOMES; o++)
        for (int n = 0; n < N_ROWS; n++)
            model.outcomes[o][n] = n != o && gsl_rng_uniform(rng) < 0.3 ? NAN : gsl_ran_gaussian(rng, 2);
    return model;
}

static const char *name_of(const Model *model, int p) {
    static const char *const indices[] = {"", "[g]", "[row]"};
    return p < 0 ? "0" : arena_printf(test_arena(), "d%d%s", p, indices[model->parameters[p].range]);
}

static const char *prior_text(Prior prior, const char *eta) {
    Arena *arena = test_arena();
    switch (prior) {
    case BERNOULLI: return arena_printf(arena, "bernoulli_logit(%s)", eta);
    case CATEGORICAL: return arena_printf(arena, "categorical_logit([0, %s, 1])", eta);
    case BINOMIAL: return arena_printf(arena, "binomial(2, inv_logit(%s))", eta);
    case RANGE: return "discrete_range(-1, 0)";
    default: return arena_printf(arena, "discrete([-0.5, 0.25, 2], [exp(%s), 0, 2])", eta);
    }
}

static double prior_chance(Prior prior, double eta, int state) {
    const double odds = exp(eta), chance = odds / (1 + odds);
    switch (prior) {
    case BERNOULLI: return gsl_ran_bernoulli_pdf((unsigned)state, chance);
    case CATEGORICAL: return (double[]){1, odds, M_E}[state] / (1 + odds + M_E);
    case BINOMIAL: return gsl_ran_binomial_pdf((unsigned)state, chance, 2);
    case RANGE: return 0.5;
    default: return (double[]){odds, 0, 2}[state] / (odds + 2);
    }
}

/* `u` is the statement that defines u. */
static const char *model_text(const Model *model, const char *u) {
    Arena *arena = test_arena();
    const char *text = u;
    for (int p = 0; p < N_PARAMETERS; p++) {
        const Parameter *parameter = &model->parameters[p];
        const char *eta = arena_printf(arena, "u - %s", name_of(model, parameter->parent));
        text =
            arena_printf(arena, "%s\n%s ~ %s;", text, name_of(model, p), prior_text(parameter->prior, eta));
    }
    for (int o = 0; o < N_OUTCOMES; o++) {
        text = arena_printf(arena, "%s\ny%d ~ normal(mu%d, 1.5); mu%d = u", text, o, o, o);
        for (int p = 0; p < N_PARAMETERS; p++)
            if (model->parameters[p].slopes[o] != 0 || (!o && model->parameters[p].slopes[1] == 0))
                text = arena_printf(arena, "%s + %g * %s", text, model->parameters[p].slopes[o],
                                    name_of(model, p));
        text = arena_printf(arena, "%s;", text);
    }
    return text;
}

static const char *table_text(const Model *model) {
    const char *text = "g,y0,y1";
    for (int n = 0; n < N_ROWS; n++) {
        text = arena_printf(test_arena(), "%s\n%d", text, level_of_row[n] + 1);
        for (int o = 0; o < N_OUTCOMES; o++)
            text = isnan(model->outcomes[o][n])
                       ? arena_printf(test_arena(), "%s,NA", text)
                       : arena_printf(test_arena(), "%s,%.17g", text, model->outcomes[o][n]);
    }
    return text;
}

typedef struct {
    const Model *model;
    double u;
    double values[N_PARAMETERS][N_ROWS];
    double evidence, moments[N_PARAMETERS]; /* of each parameter's last element */
} Enumeration;

/* Of parameter p, for an element of that range. */
static double value_at(const Enumeration *e, int p, Range range, int element) {
    const Range own = p < 0 ? SINGLE : e->model->parameters[p].range;
    return p < 0 ? 0 : e->values[p][own == range ? element : own == SINGLE ? 0 : level_of_row[element]];
}

static void add_state(Enumeration *e, double chance) {
    for (int o = 0; o < N_OUTCOMES; o++)
        for (int n = 0; n < N_ROWS; n++) {
            double residual = e->model->outcomes[o][n] - e->u;
            for (int p = 0; p < N_PARAMETERS; p++)
                residual -= e->model->parameters[p].slopes[o] * value_at(e, p, PER_ROW, n);
            if (!isnan(residual)) chance *= gsl_ran_gaussian_pdf(residual, 1.5);
        }
    e->evidence += chance;
    for (int p = 0; p < N_PARAMETERS; p++)
        e->moments[p] += chance * e->values[p][n_elements[e->model->parameters[p].range] - 1];
}

static void enumerate_from(Enumeration *e, int p, int element, double chance) {
    if (p == N_PARAMETERS) {
        add_state(e, chance);
        return;
    }
    const Parameter *parameter = &e->model->parameters[p];
    const bool is_last = element + 1 == n_elements[parameter->range];
    const double eta = e->u - value_at(e, parameter->parent, parameter->range, element);
    for (int state = 0; state < n_values[parameter->prior]; state++) {
        e->values[p][element] = values[parameter->prior][state];
        enumerate_from(e, p + is_last, is_last ? 0 : element + 1,
                       chance * prior_chance(parameter->prior, eta, state));
    }
}

static Enumeration enumerate(const Model *model, double u) {
    Enumeration e = {.model = model, .u = u};
    enumerate_from(&e, 0, 0, 1);
    return e;
}

static void check_density(const Model *model, double u) {
    const Density got = logp_at(model_text(model, "parameter u;"), table_text(model),
                                arena_printf(test_arena(), "%.17g\n", u));
    const double step = 1e-5;
    assert_close(got.values[0], log(enumerate(model, u).evidence), 1e-11);
    assert_close(got.values[1],
                 log(enumerate(model, u + step).evidence / enumerate(model, u - step).evidence) / (2 * step),
                 1e-7);
}

/* From the exact table or, where a random derived value rules that out, from 4000 independent draws. */
static void check_posterior(const Model *model, bool is_drawn) {
    const char *text = model_text(model, is_drawn ? "u = 0.25; noise = normal_rng(0, 1);" : "u = 0.25;");
    const json_t *summary = BMOD_JSON("run", test_file("m.bmod", text), test_file("d.csv", table_text(model)),
                                      "--seed", "1", "--force", "-o", test_path("fit"));
    const Enumeration want = enumerate(model, 0.25);
    assert_close(number_at(summary, "log_evidence"), log(want.evidence), 1e-11);
    for (int p = 0; p < N_PARAMETERS; p++) {
        static const char *const last[] = {"", "[2]", "[3]"};
        const char *name = arena_printf(test_arena(), "d%d%s", p, last[model->parameters[p].range]);
        assert_within(statistic_of(summary, name, "mean"), want.moments[p] / want.evidence,
                      is_drawn ? 4.5 * statistic_of(summary, name, "sd") / sqrt(4000) : 1e-11);
    }
}

static void free_rng(void *rng) { gsl_rng_free(rng); }

TEST(discrete_random_models_match_an_enumeration) {
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    test_defer(free_rng, rng);
    for (unsigned long seed = 1; seed <= N_MODELS; seed++) {
        gsl_rng_set(rng, seed);
        const Model model = random_model(rng);
        if (seed % 3)
            check_density(&model, gsl_ran_gaussian(rng, 1));
        else
            check_posterior(&model, seed % 2);
    }
}
