#include "runtime/diagnostics/summary.h"
#include "support/terminal.h"
#include "tests/support/test.h"

#include <pty.h>
#include <string.h>

static void release_draws(void *draws) { bmod_draws_free(draws); }

static const BmodSummary *summary_of(const BmodSummaryRequest *request) {
    BmodDraws *draws = bmod_draws_new();
    BmodError error;
    test_defer(release_draws, draws);
    bmod_draws_add_column(draws, "Intercept_centred", false);
    assert_true(bmod_draws_add_chain(draws, 1, 100, test_path(""), &error));
    for (int i = 0; i < 100; i++)
        bmod_draws_append(draws, draws->chains.items, (double[BMOD_BLOCK_WIDTH]){i * 37 % 100 / 7.0});
    return bmod_summarise_as(draws, request, 1, &error);
}

/* The first line on a terminal of that width, with single spaces. */
static const char *headings_at(unsigned short width, BmodSummaryRequest request) {
    int screen = -1, line = -1;
    if (openpty(&screen, &line, NULL, NULL, &(struct winsize){.ws_row = 24, .ws_col = width})) {
        print_message("This system has no pseudo-terminals, so narrow tables were not tried.\n");
        skip();
    }
    FILE *out = fdopen(line, "w"), *in = fdopen(screen, "r");
    bmod_summary_print_table(summary_of(&request), false, out);
    fflush(out);
    char text[200] = "";
    const bool has_line = fgets(text, sizeof text, in);
    fclose(out);
    fclose(in);
    assert_true(has_line && strcspn(text, "\r\n") <= width);
    const char *words = "";
    for (char *rest = text, *word; (word = strsep(&rest, " \r\n"));)
        if (*word) words = arena_printf(test_arena(), "%s%s%s", words, *words ? " " : "", word);
    return words;
}

TEST(summary_fits_a_narrow_terminal) {
    assert_string_equal(
        headings_at(150, (BmodSummaryRequest){0}),
        "variable mean sd mode 2.5% 50% 97.5% hdi95_lo hdi95_hi mcse ess_bulk ess_tail rhat histogram");
    assert_string_equal(headings_at(80, (BmodSummaryRequest){0}),
                        "variable mean sd 2.5% 50% 97.5% ess_bulk rhat histogram");
    assert_string_equal(headings_at(45, (BmodSummaryRequest){0}), "variable mean sd 2.5% 97.5%");
    assert_string_equal(headings_at(80, (BmodSummaryRequest){.mass = 0.8}),
                        "variable mean sd 10% 90% hdi80_lo hdi80_hi ess_bulk rhat");
}

TEST(summary_measures_wide_letters_and_accents) {
    assert_int_equal(bmod_text_width("b_東京"), 6);
    assert_int_equal(bmod_text_width("Zu\xcc\x88rich"), 6);
}
