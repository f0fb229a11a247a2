/* The cases in this folder's files, which are parsed and checked but not run. `checks` lists what one can
 * expect. The report is the errors, warnings and notes about a case, as the file "m.bmod". */
#include "ast/names.h"
#include "ast/print.h"
#include "tests/frontend/analyse.h"
#include "tests/support/cases.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *place, *text;
    /* Set by `analyse`, if a check needs them. */
    const Diags *diags;
    const TypedModel *model;
    const char *report;
    /* What the latest check looked at, to show if it fails. */
    const char *seen;
} Subject;

static void analyse(Subject *it) {
    if (!it->diags) {
        Diags *diags = new_diags();
        it->model = sema_analyse(test_arena(), source_named("m.bmod", it->text), diags);
        it->diags = diags;
        it->report = printed_diags(diags);
    }
    it->seen = it->report;
}

static bool says(Subject *it, Expectation expected) {
    analyse(it);
    return strstr(it->report, expected.text);
}

static bool never_says(Subject *it, Expectation expected) { return !says(it, expected); }

static bool is_silent(Subject *it, Expectation expected) {
    analyse(it);
    return !strcmp(expected.text, "empty") && !*it->report;
}

static bool warns(Subject *it, Expectation expected) {
    expected.text = arena_printf(test_arena(), "warning: %s", expected.text);
    return says(it, expected);
}

static bool has_one_error(Subject *it, Expectation expected) {
    if (!says(it, expected) || it->diags->n_errors != 1) return false;
    const Diag *error = it->diags->list.items;
    while (error->level != DIAG_ERROR) error++;
    return span_position(error->span).line == expected.line;
}

static bool has_one_error_at_column(Subject *it, Expectation expected) {
    char *message = NULL;
    const long column = strtol(expected.text, &message, 10);
    expected.text = arena_printf(test_arena(), "m.bmod:%d:%ld: error%s", expected.line, column, message);
    return has_one_error(it, expected);
}

static bool has_type(Subject *it, Expectation expected) {
    analyse(it);
    if (!it->model) return false;
    const Stmt *print = it->model->blocks[BLOCK_GENERATED_QUANTITIES].items[0];
    it->seen = type_name(test_arena(), print->args.items[0]->type);
    return !strcmp(it->seen, expected.text);
}

static bool becomes(Subject *it, Expectation expected) {
    analyse(it);
    if (!it->model) return false;
    it->seen = printed_model(it->model);
    return strstr(it->seen, expected.text);
}

static const char *with_single_spaces(const char *text) {
    char *result = ARENA_ARRAY(test_arena(), char, strlen(text) + 1);
    for (size_t n = 0; *text; text++)
        if (*text != ' ' || !n || result[n - 1] != ' ') result[n++] = *text;
    return result;
}

static bool expands(Subject *it, Expectation expected) {
    analyse(it);
    if (!it->model) return false;
    char *printed = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&printed, &size);
    sema_print_model(it->model, out);
    sema_print_names(it->model, out);
    fclose(out);
    it->seen = with_single_spaces(printed);
    free(printed);
    return strstr(it->seen, expected.text);
}

static bool prints(Subject *it, Expectation expected) {
    it->seen =
        ast_expr_text(test_arena(), parsed(source_named(it->place, it->text))->statements.items[0]->value);
    return !strcmp(it->seen, expected.text);
}

static bool parses_as(Subject *it, Expectation expected) {
    it->seen = printed_program(parsed(source_named(it->place, it->text)));
    return !strcmp(it->seen, printed_program(parsed(source_named(it->place, expected.text))));
}

static const struct {
    const char *key;
    bool (*holds)(Subject *it, Expectation expected);
} checks[] = {
    {"error", has_one_error}, /* the only error is on this line, and the report holds the text */
    {"error at column", has_one_error_at_column}, /* the same for `COLUMN: start of the message` */
    {"warning", warns},                           /* a warning starts with the text */
    {"says", says},                               /* the report holds the text */
    {"never says", never_says},
    {"report", is_silent},    /* `report: empty` */
    {"type", has_type},       /* of what the generated quantities print first */
    {"becomes", becomes},     /* the checked model, printed, holds the text */
    {"expands", expands},     /* the same with the table of names after it, and runs of spaces as one */
    {"prints", prints},       /* the value of the first assignment, parsed and printed, is the text */
    {"parses as", parses_as}, /* the text is another spelling of the same program */
};

static bool holds(Subject *it, Expectation expected) {
    for (int i = 0; i < COUNT_OF(checks); i++)
        if (!strcmp(checks[i].key, expected.key)) return checks[i].holds(it, expected);
    it->seen = "There is no such key.";
    return false;
}

TEST_FILES(the_front_end_does_what_comments_say, "tests/frontend/*.bmod") {
    const FileCases cases = cases_in(path);
    int n_wrong = 0;
    for (int i = 0; i < cases.count; i++) {
        const FileCase *it = &cases.items[i];
        Subject subject = {.place = it->place, .text = framed(it->frame, it->code)};
        for (int j = 0; j < it->expectations.count; j++) {
            const Expectation expected = it->expectations.items[j];
            if (holds(&subject, expected)) continue;
            fprintf(stderr, "%s: expected \"%s: %s\", but saw:\n%s\n", it->place, expected.key, expected.text,
                    subject.seen);
            n_wrong++;
        }
    }
    assert_int_equal(n_wrong, 0);
}

TEST_FILES(a_program_prints_back_to_itself, "tests/frontend/printed/*.bmod") {
    const char *text = test_read(path);
    assert_true(*text);
    assert_string_equal(printed_program(parsed(source_named(path, text))), text);
}
