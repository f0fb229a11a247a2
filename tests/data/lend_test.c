/* A model reads the loader's own cells where it can, and shares one copy where it cannot. */
#include "abi/lend.h"
#include "runtime/data/loader.h"
#include "tests/frontend/analyse.h"
#include "tests/support/model.h"

static void free_data(void *data) { bmod_data_free(data); }
static void free_instance(void *instance) { bmod_instance_free(instance); }

static const BmodInstance *instance_of(const char *source, const char *table) {
    const BmodModel *model = test_compile(source, (TestOptions){0});
    const char *path = test_file("d.csv", table);
    BmodError error;
    BmodData *data = bmod_data_load_for(
        model, &(BmodDataRequest){.paths = &path, .n_paths = 1, .drop_missing = true}, &error);
    test_defer(free_data, data);
    BmodInstance *instance = data ? bmod_instance_new(model, data, 1, &error) : NULL;
    if (!instance) fail_msg("%s", error.text);
    test_defer(free_instance, instance);
    return instance;
}

/* Borrows the variable once more, and holds it to the values and the padding that a model expects. */
static const double *borrowed(const BmodInstance *instance, const char *name, const double *expected) {
    const DataVariable *variable = variable_named(instance->data, name);
    assert_non_null(variable);
    BmodSlot state[2] = {[BMOD_LOANS_SLOT] = instance->state[BMOD_LOANS_SLOT]};
    BmodEvaluator evaluator = {.context.state = state, .instance = instance};
    assert_int_equal(bmod_rt_lend(&evaluator.context, name, variable->rank, variable->sizes,
                                  variable->rank == 2 ? BMOD_LEND_MATRICES : BMOD_LEND_REALS, 1),
                     BMOD_OK);
    const double *elements = state[1].pointer;
    assert_int_equal((uintptr_t)elements % 64, 0);
    assert_memory_equal(elements, expected, (size_t)variable_count(variable) * sizeof *elements);
    for (int i = 0; i < BMOD_PADDING; i++) assert_true(elements[variable_count(variable) + i] == 0);
    return elements;
}

static const char model[] = "data matrix X; parameter vector[2] b; y ~ normal(mu, 1); mu = X * b + z;";

TEST(lend_makes_no_copy_of_whole_columns_and_matrices) {
    const BmodInstance *instance = instance_of(model, "y,X.1,X.2,z\n1,2,3,4\n5,6,7,8\n");
    assert_ptr_equal(borrowed(instance, "z", (double[]){4, 8}),
                     variable_named(instance->data, "z")->column->cells);
    assert_ptr_equal(borrowed(instance, "X_2", (double[]){2, 6, 3, 7}),
                     variable_named(instance->data, "X_2")->column->parts.items[0]->cells);
}

TEST(lend_shares_one_copy_of_the_same_rows) {
    const BmodInstance *instance = instance_of(model, "y,X.1,X.2,z\n1,2,3,4\n0,0,0,NA\n5,6,7,8\n");
    assert_ptr_equal(borrowed(instance, "z", (double[]){4, 8}), borrowed(instance, "z_2", (double[]){4, 8}));
    assert_ptr_equal(borrowed(instance, "X_2", (double[]){2, 6, 3, 7}),
                     borrowed(instance, "X_3", (double[]){2, 6, 3, 7}));
}

TEST(lend_keeps_other_rows_apart) {
    const BmodInstance *instance = instance_of(model, "y,X.1,X.2,z\nNA,2,yes,4\n5,6,no,8\n");
    borrowed(instance, "X_2", (double[]){6, 0});
    borrowed(instance, "X_3", (double[]){2, 6, 1, 0});
}
