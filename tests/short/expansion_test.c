/* Other cases of the short form are in the files tests/frontend/short-*.bmod. */
#include "tests/frontend/analyse.h"

#include <jansson.h>

TEST(short_refuses_definitions_that_grow_without_bound) {
    const char *text = "parameter a; m0 = a * x; y ~ normal(m60, 1);";
    for (int i = 1; i <= 60; i++)
        text = arena_printf(test_arena(), "%s m%d = m%d + m%d;", text, i, i - 1, i - 1);
    assert_contains(complaints(text), "too large");
}

TEST(short_names_are_described_in_json) {
    json_t *names = sema_names_json(analysed("p ~ beta(1, 1); y ~ bernoulli(p);"));
    assert_int_equal(json_array_size(names), 2);
    assert_string_equal(json_string_value(json_object_get(json_array_get(names, 1), "support")), "[0, 1]");
    json_decref(names);
}

TEST(short_names_are_listed_as_text_and_in_line) {
    const char *text =
        "`gr\u00f6\u00dfe\033[2J` ~ normal(mu, 1); `\u9ad8\u3055` ~ normal(mu, 1); mu ~ normal(0, 1);";
    const TypedModel *model = sema_analyse(test_arena(), source_named("m.bmod", text), new_diags());
    char printed[512] = {0};
    FILE *out = fmemopen(printed, sizeof printed - 1, "w");
    sema_print_names(model, out);
    fclose(out);
    assert_contains(printed, "name       role");
    assert_contains(printed, "gr\u00f6\u00dfe?[2J  outcome");
    assert_contains(printed, "\u9ad8\u3055       outcome");
}
