/* The page as Chromium shows it. A second page holds it in a frame, and writes out what it finds. */
#include "support/arena.h"
#include "tests/support/test.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A frame is 360 px wide even where a window cannot be. */
static const char probe[] =
    "<!DOCTYPE html><iframe src='page.html' width=360 height=800 frameborder=0></iframe><script>\n"
    "onload = () => {\n"
    "  const view = frames[0], page = view.document, all = query => [...page.querySelectorAll(query)];\n"
    "  const box = element => element.getBoundingClientRect();\n"
    "  const sticksOut = (a, b) => a.left < b.left - 1 || a.right > b.right + 1 || a.top < b.top - 1 ||\n"
    "      a.bottom > b.bottom + 1;\n"
    "  let saved = {};\n"
    "  view.HTMLAnchorElement.prototype.click = function() { saved = this; };\n"
    "  all('figure button')[0].click();\n"
    "  const svg = new DOMParser().parseFromString(decodeURIComponent(saved.href.split(',')[1]), "
    "'image/svg+xml');\n"
    "  document.body.textContent = 'FOUND' + JSON.stringify({\n"
    "    figures: all('figure').filter(f => box(f.firstChild).height > 80).map(f => f.dataset.name).join(' "
    "'),\n"
    "    elements: [...new Set(all('body *').map(e => e.localName))].sort().join(' '),\n"
    "    scripts: all('script').length,\n"
    "    ran: 'ran' in view,\n"
    "    labels: encodeURIComponent(all('svg text').map(e => e.textContent).join('\\n')),\n"
    "    handlers: all('*').filter(e => e.getAttributeNames().some(name => /^on/.test(name))).length,\n"
    "    references: all('[src], [*|href]').filter(e => !/^(#|data:)/.test(e.getAttribute('href'))).length "
    "+\n"
    "        view.performance.getEntriesByType('resource').length,\n"
    "    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,\n"
    "    cut: all('svg text').filter(e => sticksOut(box(e), box(e.ownerSVGElement))).length,\n"
    "    smallest: Math.min(...all('svg text').map(e => e.getAttribute('font-size') *\n"
    "        box(e.ownerSVGElement).width / e.ownerSVGElement.getAttribute('width'))),\n"
    "    paper: view.getComputedStyle(page.body).backgroundColor,\n"
    "    figurePaper: view.getComputedStyle(all('svg rect')[0]).fill,\n"
    "    file: saved.href.split(',')[1],\n"
    "    unlinked: all('section').filter(s => !page.querySelector(s.querySelector('h3 a').hash)).length,\n"
    "    saved: saved.download + ' ' + svg.documentElement.localName + ' ' +\n"
    "        svg.querySelector('rect').getAttribute('fill'),\n"
    "  });\n"
    "};\n"
    "</script>\n";

static void release(void *value) { json_decref(value); }

/* No name resolves, so the browser can reach nothing. Its sandbox does not start as root or in a container.
 */
static json_t *probe_page(bool is_dark) {
    Arena *arena = test_arena();
    TestRun run = TEST_RUN(
        "env", arena_printf(arena, "HOME=%s", test_path("")), "timeout", "300", "chromium", "--headless",
        "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files", "--hide-scrollbars",
        is_dark ? "--blink-settings=preferredColorScheme=0" : "--blink-settings=preferredColorScheme=1",
        arena_printf(arena, "--user-data-dir=%s", test_path("profile")), "--dump-dom",
        arena_printf(arena, "file://%s", test_file("probe.html", probe)));
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "FOUND{");
    json_t *found = json_loads(strstr(run.out, "FOUND{") + strlen("FOUND"), JSON_DISABLE_EOF_CHECK, NULL);
    assert_non_null(found);
    test_defer(release, found);
    return found;
}

static const char *text_of(const json_t *found, const char *key) {
    return json_string_value(json_object_get(found, key));
}

static double number_of(const json_t *found, const char *key) {
    assert_true(json_is_number(json_object_get(found, key)));
    return json_number_value(json_object_get(found, key));
}

static void write_page(void) {
    static const char *const levels[] = {
        "<script>ran=1</script>", "<img src=x onerror=ran=1>", "\"\"'></svg><b>&amp;",
        "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW"};
    const char *data = "y,x,g\n";
    for (int i = 0; i < 40; i++)
        data = arena_printf(test_arena(), "%s%g,%d,\"%s\"\n", data, i % 4 + 0.1 * i + 0.3 * (i * 7 % 5), i,
                            levels[i % 4]);
    const char *model = test_file("m.bmod", "// </pre><script>ran=1</script>\n"
                                            "y ~ normal(a[g] + b * x, s);\n"
                                            "a[g] ~ normal(0, 5); b ~ normal(0, 1); s ~ exponential(1);\n");
    const char *fit = test_path("<iframe src=x>");
    assert_int_equal(BMOD("run", model, test_file("d.csv", data), "-o", fit, "--seed", "1").status, 0);
    assert_int_equal(BMOD("report", fit, "-o", test_path("page.html")).status, 0);
}

/* Undoes encodeURIComponent. */
static const char *decoded(const char *text) {
    char *plain = arena_alloc(test_arena(), strlen(text) + 1, 1);
    for (char *end = plain; *text; text += *text == '%' ? 3 : 1)
        *end++ = (char)(*text == '%' ? strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text);
    return plain;
}

/* `saved` starts with its name. --figures replaces it, but not once it is edited. */
static void check_saved_figure(const char *saved, const char *content) {
    const char *name = arena_strndup(test_arena(), saved, strcspn(saved, " "));
    const char *fit = test_path("<iframe src=x>"), *page = test_path("page.html");
    test_file(name, arena_printf(test_arena(), "%s<!-- mine -->\n", content));
    assert_contains(BMOD("report", fit, "-o", page, "--figures", test_path("")).err, "has been edited");
    const char *path = test_file(name, content);
    if (!TEST_RUN("sh", "-c", "command -v rsvg-convert").status)
        assert_contains(TEST_RUN("rsvg-convert", "-f", "pdf", path).out, "%PDF");
    assert_int_equal(BMOD("report", fit, "-o", page, "--figures", test_path("")).status, 0);
}

TEST(report_in_a_browser) {
    if (TEST_RUN("sh", "-c", "command -v chromium").status) {
        print_message("There is no chromium, so the report was not opened in a browser.\n");
        skip();
    }
    write_page();
    const json_t *found = probe_page(false);
    static const char *const figures[] = {"density-b", "levels-a", "effect-y-by-x", "effect-y-by-g",
                                          "check-y",   "pareto-k", "chains-s",      "pair-"};
    for (int i = 0; i < COUNT_OF(figures); i++) assert_contains(text_of(found, "figures"), figures[i]);
    assert_string_equal(text_of(found, "elements"),
                        "a button code div figure g h1 h3 nav p path pre rect script section "
                        "svg table tbody td text th thead title tr");
    assert_contains(text_of(found, "labels"), "%0A%3Cscript%3Eran%3D1%3C%2Fscript%3E%0A");
    assert_true(json_is_false(json_object_get(found, "ran")));
    assert_close(number_of(found, "scripts"), 1, 0);
    assert_close(number_of(found, "handlers"), 0, 0);
    assert_close(number_of(found, "references"), 0, 0);
    assert_close(number_of(found, "overflow"), 0, 0);
    assert_close(number_of(found, "cut"), 0, 0);
    assert_close(number_of(found, "unlinked"), 0, 0);
    assert_true(number_of(found, "smallest") >= 10);
    assert_string_equal(text_of(found, "figurePaper"), "rgb(255, 255, 255)");

    found = probe_page(true);
    assert_string_equal(text_of(found, "paper"), "rgb(24, 28, 33)");
    assert_string_equal(text_of(found, "figurePaper"), text_of(found, "paper"));
    assert_contains(text_of(found, "saved"), ".svg svg #ffffff");
    check_saved_figure(text_of(found, "saved"), decoded(text_of(found, "file")));
}
