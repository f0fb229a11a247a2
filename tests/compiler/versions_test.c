/* Which versions a built model gets, and which of them serves some data. */
#include "ir/versions.h"
#include "runtime/versions.h"
#include "tests/frontend/analyse.h"
#include "tests/support/model.h"

static const char *planned(const char *source, const char *json) {
    const TypedModel *model = analysed(source);
    BmodError error;
    const BmodWords versions =
        plan_versions(test_arena(), model, json ? test_load_json(model->schema, json, &error) : NULL);
    const char *all = "";
    for (int i = 0; i < versions.count; i++)
        all = arena_printf(test_arena(), "%s%s;", all, versions.items[i]);
    return all;
}

TEST(versions_follow_from_the_program_or_an_example) {
    const char *plain = "data { int N; int K; } parameters { simplex[K] p; matrix[N, N] A; }";
    assert_string_equal(planned(plain, NULL), "");
    assert_string_equal(planned(plain, "{\"N\": 100, \"K\": 4}"), "100 N\n4 K\n;4 K\n;");
    assert_string_equal(planned("data { int K; } parameters { array[K] simplex[K] p; }", NULL),
                        "2 K\n;3 K\n;");
    assert_string_equal(planned("data { int J; int M; } parameters { corr_matrix[M] R; matrix[J, M] z; }"
                                "model { for (j in 1:2) target += z[7, 1] + z[j, 4]; }",
                                NULL),
                        "4 M\n;");
}

TEST(versions_are_chosen_by_all_their_assumptions) {
    const BmodModel loose = {.assumptions = "4 K\n"},
                    tight = {.assumptions = "100 N\n4 K\n", .next_version = &loose};
    const BmodModel general = {.next_version = &tight};
    const BmodSchema *schema = analysed("data { int N; int K; }")->schema;
    BmodError error;
    assert_ptr_equal(bmod_version_for(&general, test_load_json(schema, "{\"N\": 100, \"K\": 4}", &error)),
                     &tight);
    assert_ptr_equal(bmod_version_for(&general, test_load_json(schema, "{\"N\": 10, \"K\": 4}", &error)),
                     &loose);
    assert_ptr_equal(bmod_version_for(&general, test_load_json(schema, "{\"N\": 100, \"K\": 3}", &error)),
                     &general);
}
