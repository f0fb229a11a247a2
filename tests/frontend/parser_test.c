#include "ast/print.h"
#include "parser/parser.h"
#include "support/suggest.h"
#include "tests/frontend/analyse.h"

#include <string.h>

static const char *reprinted(const char *text) {
    return printed_program(parsed(source_named("m.bmod", text)));
}

TEST(parser_skips_byte_order_marks_and_other_spaces) {
    assert_string_equal(reprinted("\xEF\xBB\xBFx = 1; // one\r\ny\xC2\xA0= 2; /* two */\r\n"),
                        reprinted("x = 1; y = 2;"));
}

TEST(parser_explains_bad_bytes_and_endings) {
    static const Case cases[] = {
        {"\xFF\xFEy", "UTF-8"},
        {"y = 1 + \xFF;", "UTF-8"},
        {"`et\xe0` ~ normal(0, 1);", "this name is not UTF-8"},
        {"y = \"open;\n", "no closing quote"},
        {"// nothing", "this file holds no model"},
    };
    assert_one_error_each(cases, COUNT_OF(cases));
}

TEST(parser_reports_several_errors_in_order) {
    const char *report = complaints("model {\n  a = 1\n  b = ;\n  for (i in 1:2 { c = \xE2\x88\x92"
                                    "1; }\n}\n");
    static const char *const places[] = {"2:8: error", "3:7: error", "4:17: error", "4:23: error"};
    for (int i = 0; i < COUNT_OF(places); i++) {
        assert_contains(report, places[i]);
        report = strstr(report, places[i]) + strlen(places[i]);
    }
    assert_null(strstr(report, "error"));
}

static const char *repeated(const char *part, int count) {
    char *text = ARENA_ARRAY(test_arena(), char, strlen(part) * (size_t)count + 1), *end = text;
    for (int i = 0; i < count; i++) end = stpcpy(end, part);
    return text;
}

TEST(parser_limits_nesting) {
    Arena *arena = test_arena();
    analysed(arena_printf(arena, "model { target += 1%s; }", repeated(" + 1", MAX_NESTING - 1)));
    const Case cases[] = {
        {arena_printf(arena, "x = 1%s;", repeated(" + 1", 50000)), "levels deep"},
        {arena_printf(arena, "x = %s1;", repeated("(", 50000)), "levels deep"},
        {arena_printf(arena, "%sx = 1;", repeated("if (1) ", MAX_NESTING)), "levels deep"},
    };
    assert_one_error_each(cases, COUNT_OF(cases));
}

TEST(parser_includes_files_and_keeps_their_positions) {
    test_file("inner.stan", "\xEF\xBB\xBF// first\r\nb = 2;");
    test_file("outer file.stan", "a = 1;\n#include inner.stan\n");
    const Program *program =
        parsed(source_named(test_path("m.bmod"), "\n#include \"outer file.stan\" // both\n c = 3;"));
    assert_int_equal(remove(test_path("inner.stan")), 0);
    program = parsed(program->source);

    Stmt **statements = program->statements.items;
    assert_int_equal(program->statements.count, 3);
    assert_string_equal(span_location(test_arena(), statements[0]->span), "outer file.stan:1:1");
    assert_string_equal(span_location(test_arena(), statements[1]->span), "inner.stan:2:1");
    assert_string_equal(span_location(test_arena(), statements[2]->span), test_path("m.bmod:3:2"));
}

TEST(parser_refuses_missing_and_circular_includes) {
    test_file("loop.stan", "#include <loop.stan>");
    Diags *diags = new_diags();
    assert_null(parse_program(test_arena(), source_named(test_path("m.bmod"), "#include loop.stan"), diags));
    assert_null(
        parse_program(test_arena(), source_named(test_path("m.bmod"), "#include absent.stan"), diags));
    assert_contains(printed_diags(diags), "cannot include 'loop.stan': it includes itself");
    assert_contains(printed_diags(diags), "cannot include 'absent.stan': No such file");
}

TEST(diagnostics_underline_characters_and_disarm_controls) {
    assert_string_equal(complaints("\xEF\xBB\xBFmodel {\r\n\t/* \xC3\xA9\033[2J */ target += sigam;\r\n}"),
                        "m.bmod:2:24: error: 'sigam' is not declared\n"
                        "  \t/* \xC3\xA9?[2J */ target += sigam;\n"
                        "  \t                      ^~~~~\n");
}

TEST(suggestions_are_near_or_absent) {
    static const char *const names[] = {"x", "sigma", "sigma_y", "Age"};
    assert_string_equal(suggest_nearest("sigam", names, COUNT_OF(names)), "sigma");
    assert_string_equal(suggest_nearest("age", names, COUNT_OF(names)), "Age");
    assert_null(suggest_nearest("y", names, COUNT_OF(names)));
}
