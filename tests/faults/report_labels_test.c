/* Names in figures are whole, and distinct ones stay distinct. */
#include "present/plot/labels.h"
#include "tests/support/test.h"

#include <string.h>

/* All the texts of a figure, run together without spaces, since a line may end at any. */
static const char *letters_of(const char *path) {
    const char *svg = test_read(path);
    char *letters = arena_alloc(test_arena(), strlen(svg) + 1, 1), *end = letters;
    for (const char *at = svg; (at = strstr(at, "<text"));)
        for (at = strchr(at, '>') + 1; *at != '<'; at++)
            if (*at != ' ') *end++ = *at;
    assert_null(strstr(letters, "…"));
    return letters;
}

TEST(long_names_are_whole_in_the_figures_of_every_command) {
    const char *fit = test_path("fit"), *figure = test_path("figure.svg");
    const char *four = "b_conditionMindfulness_training_4_weeks_follow_up",
               *eight = "b_conditionMindfulness_training_8_weeks_follow_up";
    TestRun run = BMOD("formula", "score ~ condition", "tests/faults/report/lev.csv", "--model",
                       test_path("m.bmod"), "-o", fit, "--seed", "1");
    assert_contains(run.out, eight);
    assert_int_equal(BMOD("report", fit, "-o", test_path("page.html"), "--figures", test_path("f")).status,
                     0);
    assert_null(strstr(test_read(test_path("page.html")), "…"));
    const char *letters = letters_of(test_path("f/effect-score-by-condition.svg"));
    assert_contains(letters, "Mindfulnesstraining4weeksfollow-up");
    assert_contains(letters, "Mindfulnesstraining8weeksfollow-up");

    assert_int_equal(BMOD("sensitivity", fit, "--plot", figure).status, 0);
    assert_contains(letters_of(figure), four);
    assert_contains(letters_of(figure), eight);
    const char *claim = arena_printf(test_arena(), "%s-%s", four, eight);
    assert_int_equal(BMOD("hypothesis", fit, claim, "--plot", figure).status, 0);
    assert_contains(letters_of(figure), claim);
}

static TickLabels labels_of(const char *const *names, int count, bool is_x) {
    const Panel panel = {.x = {.categories = names, .n_categories = count}};
    Scale scale = scale_of(&panel, true);
    scale_choose_ticks(test_arena(), &scale, 300, true);
    return is_x ? labels_below(test_arena(), &scale, 300, 40) : labels_beside(test_arena(), &scale, 150);
}

static const char *joined(Lines lines) {
    const char *text = "";
    for (int i = 0; i < lines.count; i++) text = arena_printf(test_arena(), "%s%s", text, lines.items[i]);
    return text;
}

TEST(very_long_labels_are_shortened_only_while_they_stay_distinct) {
    const char *names[3];
    for (int i = 0; i < 3; i++)
        names[i] = arena_printf(test_arena(), "%c%0200d%d%0200d", i < 2 ? 'a' : 'b', 0, i, 0);
    const TickLabels labels = labels_of(names, 3, false);
    assert_string_equal(joined(labels.texts[0]), names[0]);
    assert_string_equal(joined(labels.texts[1]), names[1]);
    assert_contains(joined(labels.texts[2]), "…");
    assert_true(labels.width <= 150);
}

TEST(labels_below_an_axis_wrap_or_turn_and_never_overlap) {
    const char *few[] = {"Strongly disagree with it", "Neither", "Strongly agree with it"};
    TickLabels labels = labels_of(few, 3, true);
    assert_int_equal(labels.angle, 0);
    assert_true(labels.width <= 100);
    const char *many[8];
    for (int i = 0; i < 8; i++)
        many[i] = arena_printf(test_arena(), "Electroencephalography_%d_weeks_afterwards", i);
    labels = labels_of(many, 8, true);
    assert_int_equal(labels.angle, -90);
    assert_true(labels.width <= 300 / 8.0);
    for (int i = 0; i < 8; i++) assert_string_equal(joined(labels.texts[i]), many[i]);
}

TEST(an_axis_title_stays_whole_however_long) {
    const char *title = arena_printf(test_arena(), "a%0400dz", 0), *path = test_path("figure.svg");
    for (int is_y = 0; is_y < 2; is_y++) {
        Figure *figure = figure_new(test_arena(), NULL);
        figure_add_panel(figure, NULL, (Axis){.label = is_y ? NULL : title},
                         (Axis){.label = is_y ? title : NULL});
        BmodError error;
        assert_true(figure_save(figure, path, &error));
        assert_contains(letters_of(path), title);
    }
}
