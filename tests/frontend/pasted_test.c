/* Pasted characters that a file of cases would not show. */
#include "tests/frontend/analyse.h"

TEST(pasted_invisible_characters_change_nothing) {
    static const char *const texts[] = {
        "\ufeffy ~ normal(mu, 1);\r\nmu ~ normal(0, 1);\r\n",
        "y\u00a0~\u202fnormal(mu,\u20091);\u200b\rmu\u3000~ normal(0,\u2060 1);",
    };
    const char *clean = printed_model(analysed("y ~ normal(mu, 1);\nmu ~ normal(0, 1);\n"));
    for (int i = 0; i < COUNT_OF(texts); i++) assert_string_equal(printed_model(analysed(texts[i])), clean);
}

TEST(pasted_names_and_levels_can_hold_any_character) {
    const BmodSchema *written =
        analysed("`a``b` ~ normal(`eta\u0300` + (g == e\"say \\\"hi\\\"\\n\"), 1);")->schema;
    const BmodSchema *schema = bmod_schema_parse(test_arena(), bmod_schema_text(test_arena(), written));
    assert_non_null(schema_column(schema, "a`b"));
    assert_non_null(schema_column(schema, "et\u00e0"));
    assert_string_equal(schema_variable(schema, "g_equals")->text, "say \"hi\"\n");
}
