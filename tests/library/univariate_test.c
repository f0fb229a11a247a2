/* Holds each univariate distribution and scalar function to its table, in vector code and in plain code. */
#include "tests/frontend/analyse.h"
#include "tests/library/table.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

#define DISTRIBUTIONS "tests/library/distributions.txt"
#define FUNCTIONS "tests/library/functions.txt"

static const char *const settings[] = {NULL, "all"};

/* The CDF's column comes from that of its logarithm. */
static void list_members(const Group *group, Call calls[MAX_VALUES]) {
    const char *endings[] = {group->types[0] == 'i' ? "lpmf" : "lpdf", "lcdf", "lccdf", "cdf"};
    for (int i = 0; i < MAX_VALUES; i++)
        calls[i] = (Call){TEXT("%s_%s", group->name, endings[i]), group, i, .floor = i == 0};
    for (int i = 0; i < group->rows.count; i++)
        group->rows.items[i].values[3] = exp(group->rows.items[i].values[1]);
}

/* Draws, put through the CDF, are uniform. A count is spread evenly over its own step. */
static const char *uniform_draws(const Group *group) {
    const char *parameters = table_arguments(group, 0, 1), *name = group->name;
    const char *at_y = TEXT("y%s%s", *parameters ? " | " : "", parameters);
    bool is_int = group->types[0] == 'i';
    return TEXT(
        "generated quantities { vector[N] u; for (n in 1:N) { %s y = %s_rng(%s); u[n] = %s_cdf(%s)%s; } }",
        is_int ? "int" : "real", name, parameters, name, at_y,
        is_int ? TEXT(" - uniform_rng(0, 1) * exp(%s_lpmf(%s))", name, at_y) : "");
}

/* Kolmogorov and Smirnov's statistic, which passes 2.3 once in 20,000 times. */
static int check_draws(TestModel *model, const Call *calls, const Row *row) {
    enum { N_DRAWS = 300 * N_SLOTS };
    double *u = ARENA_ARRAY(test_arena(), double, N_DRAWS),
           *point = table_point_at(model, calls, MAX_VALUES, row);
    for (int i = 0; i < N_DRAWS; i += N_SLOTS) {
        if (test_generate(model, point) != BMOD_OK) fail_msg("%s: %s", row->line, model->error.text);
        memcpy(u + i, test_drawn(model, "u"), N_SLOTS * sizeof *u);
    }
    gsl_sort(u, 1, N_DRAWS);
    for (int i = 0; i < N_DRAWS; i++) {
        if (fabs(u[i] - (i + 0.5) / N_DRAWS) * sqrt(N_DRAWS) < 2.3) continue;
        print_error("the draws do not follow the CDF: %s\n", row->line);
        return 1;
    }
    return 0;
}

static int check_generator(TestModel *model, const Call *calls, const Group *group) {
    int n_faults = 0;
    assert_int_equal(group->rows.items[0].mark, '~');
    for (const Row *row = group->rows.items; row < group->rows.items + group->rows.count; row++) {
        if (row->mark == '~') n_faults += check_draws(model, calls, row);
        if (row->mark == '!' &&
            test_generate(model, table_point_at(model, calls, MAX_VALUES, row)) == BMOD_OK)
            fail_msg("the generator does not reject %s", row->line);
    }
    return n_faults;
}

TEST(univariate_distributions_match_their_table) {
    Table table = table_read(DISTRIBUTIONS);
    int n_faults = 0;
    for (const Group *group = table.items; group < table.items + table.count; group++) {
        Call calls[MAX_VALUES];
        list_members(group, calls);
        for (int i = 0; i < COUNT_OF(settings); i++) {
            const char *source = table_source(calls, MAX_VALUES, i ? "" : uniform_draws(group));
            TestModel *model = table_model(source, settings[i]);
            n_faults += table_check(model, calls, MAX_VALUES, 1e-10);
            if (i == 0) n_faults += check_generator(model, calls, group);
        }
    }
    assert_int_equal(n_faults, 0);
}

static Call *list_functions(Table table) {
    Call *calls = ARENA_ARRAY(test_arena(), Call, table.count);
    for (int i = 0; i < table.count; i++) calls[i] = (Call){.function = table.items[i].name, &table.items[i]};
    return calls;
}

TEST(univariate_functions_match_their_table) {
    enum { PER_MODEL = 16 };
    Table table = table_read(FUNCTIONS);
    const Call *calls = list_functions(table);
    int n_faults = 0;
    for (int first = 0; first < table.count; first += PER_MODEL) {
        int count = table.count - first < PER_MODEL ? table.count - first : PER_MODEL;
        const char *source = table_source(calls + first, count, "");
        for (int i = 0; i < COUNT_OF(settings); i++)
            n_faults += table_check(table_model(source, settings[i]), calls + first, count, 1e-12);
    }
    assert_int_equal(n_faults, 0);
}

static bool is_in_scalar_file(const Function *function) {
    static const char *const files[] = {"/primitives.bmod", "/scalars.bmod", "/gamma.bmod",
                                        "/normal.bmod",     "/special.bmod", "/distributions/"};
    for (int i = 0; i < COUNT_OF(files); i++)
        if (strstr(function->span.source->name, files[i])) return true;
    return false;
}

/* A density with no CDF is listed among the functions. */
TEST(univariate_tables_leave_nothing_out) {
    Table distributions = table_read(DISTRIBUTIONS), functions = table_read(FUNCTIONS);
    DefinitionList all = library_definitions(analysed("model { }"));
    int n_found = 0;
    for (int i = 0; i < all.count; i++) {
        const Function *function = all.items[i]->function;
        const Distribution *distribution = all.items[i]->distribution;
        const char *types = scalar_types(function);
        if (distribution && strstr(function->name, "_rng")) continue;
        if (distribution && !distribution->members[MEMBER_LCDF]) distribution = NULL;
        if (!types || function->is_private || strstr(function->name, "__")) continue;
        if (distribution ? !strstr(function->name, "_lp") : !is_in_scalar_file(function)) continue;
        if (!table_find(distribution ? distributions : functions,
                        distribution ? distribution->name : function->name, types))
            fail_msg("%s(%s) is not in its table", function->name, types);
        n_found++;
    }
    assert_int_equal(n_found, distributions.count + functions.count);
}

/* A private primitive is tested through its callers, so each must have one among the tables. */
TEST(univariate_tables_reach_every_primitive) {
    Table distributions = table_read(DISTRIBUTIONS), functions = table_read(FUNCTIONS);
    int n_calls = functions.count + MAX_VALUES * distributions.count, n_partials = 0;
    Call *calls = ARENA_ARRAY(test_arena(), Call, n_calls);
    memcpy(calls, list_functions(functions), (size_t)functions.count * sizeof *calls);
    for (int i = 0; i < distributions.count; i++)
        list_members(&distributions.items[i], calls + functions.count + MAX_VALUES * i);
    DefinitionList all = library_definitions(analysed(table_source(calls, n_calls, "")));
    for (int i = 0; i < all.count; i++) {
        const char *partial = all.items[i]->function->name, *mark = strstr(partial, "__d");
        if (!mark) continue;
        const char *primitive = TEXT("%.*s", (int)(mark - partial), partial);
        bool is_reached = false;
        for (int j = 0; j < all.count; j++)
            is_reached |=
                all.items[j]->instances.count && strcmp(all.items[j]->function->name, primitive) == 0;
        if (!is_reached) fail_msg("nothing in the tables calls %s", primitive);
        n_partials++;
    }
    assert_true(n_partials > 0);
}
