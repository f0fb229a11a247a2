#include "present/plot/markup.h"
#include "present/plot/plot.h"
#include "present/plot/scale.h"
#include "runtime/random.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *svg_of(const Figure *figure) {
    BmodError error;
    assert_true(figure_save(figure, test_path("figure.svg"), &error));
    return test_read(test_path("figure.svg"));
}

static const char *ticks_of(Axis axis) {
    Scale scale = scale_of(&(Panel){.x = axis}, true);
    scale.axis = &axis;
    scale_choose_ticks(test_arena(), &scale, 300, true);
    const char *joined = "";
    for (int t = 0; t < scale.ticks.count; t++)
        joined = arena_printf(test_arena(), "%s%s%s", joined, t ? " " : "", scale.ticks.items[t].text);
    return joined;
}

TEST(plot_ticks_are_round_and_distinct) {
    assert_string_equal(ticks_of((Axis){.low = 0, .high = 1}), "0 0.2 0.4 0.6 0.8 1.0");
    assert_string_equal(ticks_of((Axis){.low = -13, .high = 17}), "−10 −5 0 5 10 15");
    assert_string_equal(ticks_of((Axis){.low = -0.2, .high = 2.2, .is_whole = true}), "0 1 2");
    assert_string_equal(ticks_of((Axis){.low = 1000.001, .high = 1000.005}),
                        "1000.001 1000.002 1000.003 1000.004 1000.005");
    assert_string_equal(ticks_of((Axis){.low = 0, .high = 2e-9}), "0 5e−10 1e−9 1.5e−9 2e−9");
    assert_string_equal(ticks_of((Axis){.low = 0.01, .high = 100, .is_log = true}), "0.01 0.1 1 10 100");
    assert_string_equal(ticks_of((Axis){.low = 1, .high = 50, .is_log = true}), "1 2 5 10 20 50");
    assert_string_equal(ticks_of((Axis){.high = 1, .ticks = (double[]){0.25, 0.75}, .n_ticks = 2}),
                        "0.25 0.75");
    assert_contains(ticks_of((Axis){.high = 1, .ticks = (double[]){0.25, 0.26}, .n_ticks = 2}), "0.2 0.4");
    assert_string_equal(ticks_of((Axis){.low = 0.5, .high = 2, .is_log = true}), "0.5 1 2");
}

TEST(plot_text_stays_text) {
    Figure *figure = figure_new(test_arena(), "</title><script>\"&'");
    const char *levels[] = {"caf\xe9", "a\x01z\xef\xbf\xbf", "東京 é"};
    figure_add_panel(figure, NULL, (Axis){0}, (Axis){.categories = levels, .n_categories = 3});
    const char *svg = svg_of(figure);
    assert_null(strstr(svg, "<script"));
    assert_contains(svg, "&#60;/title&#62;&#60;script&#62;&#34;&#38;&#39;");
    assert_contains(svg, ">caf\uFFFD<");
    assert_contains(svg, ">a\uFFFDz\uFFFD<");
    assert_contains(svg, ">東京 é<");
}

TEST(plot_long_text_keeps_its_ends) {
    const char *text = text_shortened(test_arena(), "effect_of_the_treatment[placebo, week 12]", 10, 100);
    assert_true(text_width(text, 10) <= 100);
    assert_memory_equal(text, "effect", 6);
    assert_contains(text, "k 12]");
    Lines lines = text_wrapped(test_arena(), "one two three four", 10, 60);
    assert_int_equal(lines.count, 2);
    assert_string_equal(lines.items[1], "three four");
}

/* Follows every path's moves and lines. */
static void assert_paths_within(const char *svg, double width, double height) {
    for (const char *at = svg; (at = strstr(at, " d=\""));) {
        double x = 0, y = 0;
        for (at += 4; *at != '"';) {
            char command = *at++, *end = (char *)at;
            double first = command == 'z' ? 0 : strtod(at, &end);
            if (command == 'M') x = first, y = strtod(end, &end);
            if (command == 'l') x += first, y += strtod(end, &end);
            assert_true(x >= 0 && x <= width && y >= 0 && y <= height);
            at = end;
        }
    }
}

TEST(plot_any_numbers_stay_inside_the_figure) {
    static const double odd[] = {0,     1,        1 + 2e-16, -3,  1e-320,   1e-300,
                                 1e300, -1.7e308, 1e9,       NAN, INFINITY, -INFINITY};
    BmodRandom random = bmod_random_new(1, 1, BMOD_STREAM_MODEL);
    for (int trial = 0; trial < 600; trial++) {
        double v[14];
        for (int i = 0; i < COUNT_OF(v); i++) v[i] = odd[bmod_random_bits(&random) % COUNT_OF(odd)];
        Figure *figure = figure_new(test_arena(), NULL);
        Panel *panel =
            figure_add_panel(figure, NULL, (Axis){.low = v[12], .high = v[13], .is_log = trial % 5 == 0},
                             (Axis){.is_log = trial % 7 == 0, .is_whole = trial % 11 == 0});
        PLOT(panel, (Mark)(trial % (MARK_Y_SPANS + 1)), trial / 12 % 4, v, v + 3, v + 6, v + 9,
             .label = "key");
        const char *svg = svg_of(figure);
        assert_null(strstr(svg, "nan"));
        assert_null(strstr(svg, "inf"));
        assert_paths_within(svg, figure->panel_width, figure->panel_height + 30);
    }
}

TEST(plot_lines_are_cut_at_the_panel) {
    Figure *figure = figure_new(test_arena(), NULL);
    figure->panel_width = 120, figure->panel_height = 144;
    const Axis unit = {.low = 0, .high = 1, .is_bare = true};
    PLOT(figure_add_panel(figure, NULL, unit, unit), MARK_LINE, 2, (double[]){-1, 3}, .y = (double[]){0, 2});
    assert_contains(svg_of(figure), "\"M8 62l100 -50\"");
}

TEST(plot_saving_replaces_only_figures_and_reports_failure) {
    Figure *figure = figure_new(test_arena(), "Twice");
    BmodError error;
    svg_of(figure);
    assert_contains(svg_of(figure), "Twice");
    const char *data = test_file("data.svg", "<svg/>");
    assert_false(figure_save(figure, data, &error));
    assert_contains(error.text, "never replaced");
    assert_string_equal(test_read(data), "<svg/>");
    assert_false(figure_can_save(test_path("no/such.svg"), &error));
    assert_contains(error.text, "No such file");
    assert_false(figure_save(figure, "/dev/full", &error));
    assert_contains(error.text, "No space left");
}

TEST(plot_spans_cross_an_axis_of_categories) {
    Figure *figure = figure_new(test_arena(), NULL);
    figure->panel_width = 120;
    const char *levels[] = {"a", "b", "c"};
    Panel *panel = figure_add_panel(figure, NULL, (Axis){.low = 0, .high = 1},
                                    (Axis){.categories = levels, .n_categories = 3, .is_bare = true});
    PLOT(panel, MARK_X_SPANS, 1, .low = &(double){0.5}, .high = &(double){INFINITY});
    assert_contains(svg_of(figure), "\"M58 12l50 0l0 51l-50 0z\"");
}
