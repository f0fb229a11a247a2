#include "tests/frontend/analyse.h"

#include "ast/print.h"
#include "parser/parser.h"

#include <string.h>

const Source *source_named(const char *name, const char *text) {
    return arena_copy(test_arena(), &(Source){name, text, strlen(text), false}, 1, sizeof(Source));
}

Diags *new_diags(void) { return arena_copy(test_arena(), &(Diags){.arena = test_arena()}, 1, sizeof(Diags)); }

static FILE *open_output(void) {
    FILE *out = fopen(test_path("output"), "w");
    assert_non_null(out);
    return out;
}

static const char *close_output(FILE *out) {
    fclose(out);
    return test_read(test_path("output"));
}

const char *printed_diags(const Diags *diags) {
    FILE *out = open_output();
    diags_print(diags, out);
    return close_output(out);
}

const char *printed_program(const Program *program) {
    FILE *out = open_output();
    ast_print_program(program, out);
    return close_output(out);
}

const char *printed_model(const TypedModel *model) {
    FILE *out = open_output();
    sema_print_model(model, out);
    return close_output(out);
}

Program *parsed(const Source *source) {
    Diags *diags = new_diags();
    Program *program = parse_program(test_arena(), source, diags);
    if (!program) fail_msg("%s", printed_diags(diags));
    return program;
}

TypedModel *analysed(const char *text) {
    Diags *diags = new_diags();
    TypedModel *model = sema_analyse(test_arena(), source_named("m.bmod", text), diags);
    if (!model) fail_msg("%s", printed_diags(diags));
    return model;
}

const char *complaints(const char *text) {
    Diags *diags = new_diags();
    sema_analyse(test_arena(), source_named("m.bmod", text), diags);
    return printed_diags(diags);
}

void assert_one_error_each(const Case *cases, int n_cases) {
    for (int i = 0; i < n_cases; i++) {
        Diags *diags = new_diags();
        sema_analyse(test_arena(), source_named("m.bmod", cases[i].text), diags);
        const char *report = printed_diags(diags);
        if (diags->n_errors != 1 || !strstr(report, cases[i].expected))
            fail_msg("%s\nshould give only \"%s\", but gave:\n%s", cases[i].text, cases[i].expected, report);
    }
}
